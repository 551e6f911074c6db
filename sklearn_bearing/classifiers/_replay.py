"""Record a training step on a CUDA device once, and replay it for every later batch.

Our networks are small, so a GPU spends most of a step waiting for Python to launch its hundreds
of kernels. A CUDA graph launches them all in one call.
"""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn

from sklearn_bearing import networks
from sklearn_bearing.classifiers._batches import Batch

Step = Callable[[Batch], dict[str, Tensor]]

_KNOWN_LAYERS = (f"{networks.__name__}.", "torch.nn.modules.")


def is_replayable(network: nn.Module) -> bool:
    """Tell whether a network is on a CUDA device, and known to run the same kernels in each step.

    A replay runs no Python, so a user's own layer could lose a branch or a random draw unseen.
    """
    return all(each.is_cuda for each in network.parameters()) and runs_only_known_code(network)


def runs_only_known_code(network: nn.Module) -> bool:
    """Tell whether a network is one of our architectures, with no layer of anyone else's."""
    kind = type(network)
    is_ours = kind is not networks.Network and kind.__module__.startswith(networks.__name__)
    return is_ours and all(
        type(layer).__module__.startswith(_KNOWN_LAYERS) for layer in network.modules()
    )


class ReplayedSteps:
    """Stands in for `step`, which leaves a batch's gradients in `network`.

    What a call returns is overwritten by the next. The optimiser stays outside the recording, so
    that its rate can change.
    """

    def __init__(self, step: Step, network: nn.Module) -> None:
        self.step, self.weights = step, list(network.parameters())
        self.recordings: dict[int, _Recording | None] = {}

    def __call__(self, batch: Batch) -> dict[str, Tensor]:
        size = len(batch[1])
        if size not in self.recordings:
            # The first batch of a size plans its convolutions and FFTs, which cannot be recorded.
            self.recordings[size] = None
            return self.step(batch)
        recording = self.recordings[size] or _Recording(self.step, batch, self.weights)
        self.recordings[size] = recording
        return recording.replay(batch)


class _Recording:
    """A step's kernels, and the tensors that they read and write."""

    def __init__(self, step: Step, batch: Batch, weights: list[nn.Parameter]) -> None:
        self.inputs = {name: values.clone() for name, values in batch[0].items()}
        self.targets = batch[1].clone()
        self.graph = torch.cuda.CUDAGraph()
        stream = _recording_stream(self.targets.device)
        # Other threads may go on predicting.
        with torch.cuda.graph(self.graph, stream=stream, capture_error_mode="thread_local"):
            self.outputs = step((self.inputs, self.targets))
        self.gradients = [(weight, weight.grad) for weight in weights]

    def replay(self, batch: Batch) -> dict[str, Tensor]:
        for name, values in batch[0].items():
            self.inputs[name].copy_(values)
        self.targets.copy_(batch[1])
        self.graph.replay()
        for weight, gradient in self.gradients:
            weight.grad = gradient
        return self.outputs


@cache
def _recording_stream(device: torch.device) -> torch.cuda.Stream:
    """Return one stream for every fit, since each new one keeps a workspace on the device."""
    return torch.cuda.Stream(device)
