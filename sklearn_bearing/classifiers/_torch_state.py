"""Touch torch's global state without leaving a trace, and settle batch norm."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from joblib import effective_n_jobs
from torch import Tensor, nn

_GLOBAL_GENERATOR = threading.Lock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generator, from which layers draw their first weights, for one thread."""
    with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def training_threads(n_jobs: int | None) -> Iterator[None]:
    """Fix the thread count, on which rounding depends, and skip slow denormal numbers."""
    before = torch.get_num_threads()
    torch.set_num_threads(1 if n_jobs is None else effective_n_jobs(n_jobs))
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


def measure_batch_norm(module: nn.Module, batches: Iterable[Tensor]) -> None:
    """Replace the batch-norm statistics by their mean over `batches`, with dropout off."""
    module.eval()
    norms = [each for each in module.modules() if isinstance(each, nn.BatchNorm1d | nn.BatchNorm2d)]
    for norm in norms:
        norm.reset_running_stats()
        norm.momentum = None
        norm.train()
    with torch.no_grad():
        for batch in batches:
            module(batch)
    module.eval()
