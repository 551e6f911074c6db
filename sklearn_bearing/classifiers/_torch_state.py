"""Touch torch's global state without leaving a trace, and settle batch norm."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from joblib import effective_n_jobs
from torch import Tensor, nn

_GLOBAL_GENERATOR = threading.RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generator, from which layers draw their first weights, for one thread."""
    with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def repeatable_on(device: str | torch.device, seed: int) -> Iterator[None]:
    """Make a CUDA device current, seeded and deterministic, for one thread at a time."""
    if torch.device(device).type != "cuda":
        yield
        return
    with _GLOBAL_GENERATOR, torch.cuda.device(device), torch.random.fork_rng(devices=[device]):
        torch.cuda.manual_seed(seed)
        was_deterministic = torch.backends.cudnn.deterministic
        torch.backends.cudnn.deterministic = True
        try:
            yield
        finally:
            torch.backends.cudnn.deterministic = was_deterministic


@contextmanager
def training_threads(n_jobs: int | None) -> Iterator[None]:
    """Fix the thread count, on which rounding depends, and skip slow denormal numbers."""
    n_threads = torch.get_num_threads()
    # torch cannot be asked for this setting, but it shows in any arithmetic of the thread.
    flushes_denormals = sys.float_info.min / 2 == 0
    torch.set_num_threads(1 if n_jobs is None else effective_n_jobs(n_jobs))
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(flushes_denormals)
        torch.set_num_threads(n_threads)


def batch_norms(module: nn.Module) -> list[nn.BatchNorm1d | nn.BatchNorm2d | nn.BatchNorm3d]:
    """List a module's batch-norm layers."""
    kinds = nn.BatchNorm1d | nn.BatchNorm2d | nn.BatchNorm3d
    return [each for each in module.modules() if isinstance(each, kinds)]


def measure_batch_norm(module: nn.Module, batches: Iterable[Tensor]) -> None:
    """Replace the batch-norm statistics by their mean over `batches`, with dropout off."""
    module.eval()
    norms = batch_norms(module)
    if not norms:
        return
    momenta = [norm.momentum for norm in norms]
    for norm in norms:
        norm.reset_running_stats()
        norm.momentum = None
        norm.train()
    with torch.no_grad():
        for batch in batches:
            module(batch)
    for norm, momentum in zip(norms, momenta, strict=True):
        norm.momentum = momentum
    module.eval()
