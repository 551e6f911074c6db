"""Convolutions rearranged for speed. Each equals its plain torch form, and has its weights.

CPU convolutions are fast with many channels, stored last, at stride 1. Signals therefore travel
as channels-last images of one row, ``(batch, channels, 1, times)``, and a convolution with few
channels or a stride is first folded into one with more channels.
"""

import torch
from scipy.fft import next_fast_len
from torch import Tensor, nn
from torch.nn import functional as F


def same_padding(kernel_size: int, stride: int = 1, length: int = 0) -> tuple[int, int]:
    """Return the zeros before and after a signal that give ``ceil(length / stride)`` outputs."""
    total = max(kernel_size - (length % stride or stride), 0)
    return total // 2, total - total // 2


class SignalConv(nn.Conv1d):
    """``Conv1d`` on one-row images. The kernel must be a multiple of the stride.

    Without `padding`, the output has ``ceil(length / stride)`` points ("same").
    """

    def __init__(
        self, n_in: int, n_out: int, kernel_size: int, stride: int = 1, padding: int | None = None
    ) -> None:
        super().__init__(n_in, n_out, kernel_size, stride)
        self.zeros = padding

    def forward(self, x: Tensor) -> Tensor:
        """Map ``(batch, n_in, 1, length)`` to ``(batch, n_out, 1, new length)``."""
        (kernel_size,), (stride,), length = self.kernel_size, self.stride, x.shape[-1]
        before, after = same_padding(kernel_size, stride, length)
        if self.zeros is not None:
            before = self.zeros
            after = before - (length + 2 * before) % stride
        if stride == 1 and before == after:
            return F.conv2d(x, self.weight.unsqueeze(2), self.bias, padding=(0, before))
        steps = F.pad(x.permute(0, 2, 3, 1), (0, 0, before, after))
        folded = steps.reshape(x.shape[0], 1, -1, stride * self.in_channels).permute(0, 3, 1, 2)
        weight = self.weight.transpose(1, 2).reshape(self.out_channels, 1, -1, folded.shape[1])
        return F.conv2d(folded, weight.permute(0, 3, 1, 2), self.bias)


class NarrowImageConv(nn.Conv2d):
    """``Conv2d`` with "same" padding, for narrow images: each row becomes the channels."""

    def __init__(self, n_in: int, n_out: int, kernel_size: int) -> None:
        super().__init__(n_in, n_out, kernel_size)

    def forward(self, x: Tensor) -> Tensor:
        """Map ``(batch, n_in, height, width)`` to ``(batch, n_out, height, width)``."""
        batch, _, height, width = x.shape
        size = self.kernel_size[0]
        before, after = same_padding(size)
        rows = F.pad(x.permute(0, 2, 3, 1).reshape(batch, 1, height, -1), (0, 0, before, after))
        # Output column j sees the kernel shifted by j: a banded matrix for each kernel row.
        shifts = F.pad(self.weight, (width - 1 - before, width - 1 - after)).unfold(3, width, 1)
        weight = shifts.flip(3).permute(3, 0, 2, 4, 1).reshape(-1, 1, size, rows.shape[-1])
        assert self.bias is not None
        out = F.conv2d(
            rows.permute(0, 3, 1, 2), weight.permute(0, 3, 1, 2), self.bias.repeat(width)
        )
        return out.permute(0, 2, 3, 1).reshape(batch, height, width, -1).permute(0, 3, 1, 2)


class LongConv(nn.Conv1d):
    """``Conv1d`` to one channel, unpadded, through the FFT: for kernels of hundreds of points."""

    def __init__(self, n_in: int, kernel_size: int) -> None:
        super().__init__(n_in, 1, kernel_size)

    def forward(self, x: Tensor) -> Tensor:
        """Map ``(batch, n_in, 1, length)`` to ``(batch, 1, 1, length - kernel_size + 1)``."""
        size = next_fast_len(x.shape[-1], real=True)
        response = torch.fft.rfft(self.weight.unsqueeze(2), size).conj()
        spectrum = (torch.fft.rfft(x, size) * response).sum(1, keepdim=True)
        n_valid = x.shape[-1] - self.kernel_size[0] + 1
        return torch.fft.irfft(spectrum, size)[..., :n_valid] + self.bias
