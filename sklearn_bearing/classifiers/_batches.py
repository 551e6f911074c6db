"""Training rows, served as whole batches."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.augmentation import Augmenter

Batch = tuple[dict[str, Tensor], Tensor]


class Rows(Dataset[Batch]):
    """Scaled windows with their class indices and weights, which yield batches on `device`.

    Slicing out a batch is several times faster than a ``DataLoader`` collating single rows.
    With `rng`, batches are shuffled and augmented afresh on each pass. The rows move to the
    device once. Only windows that await an augmenter, which is NumPy, move batch by batch.
    """

    def __init__(
        self,
        windows: Array,
        targets: Array,
        weights: Array,
        batch_size: int,
        device: str | torch.device,
        rng: np.random.Generator | None = None,
        augmenter: Augmenter | None = None,
    ) -> None:
        self.device, self.rng, self.augmenter = device, rng, augmenter
        self.windows = self._store(windows)
        self.targets = torch.from_numpy(targets).to(device)
        self.weights = torch.from_numpy(weights).to(device)
        self.unlabelled: Tensor | None = None
        # Batches are of even size, and batch norm needs two rows in each.
        self.n_batches = max(1, min(-(-len(windows) // batch_size), len(windows) // 2))

    def add_unlabelled(self, windows: Array) -> None:
        """Give each training batch as many of these windows as it has rows, drawn at random."""
        self.unlabelled = self._store(windows)

    def __len__(self) -> int:
        return len(self.windows)

    def __iter__(self) -> Iterator[Batch]:
        order = np.arange(len(self)) if self.rng is None else self.rng.permutation(len(self))
        for rows in np.array_split(order, self.n_batches):
            on_device = self._send(rows)
            inputs = {"windows": self._draw(self.windows, rows), "weights": self.weights[on_device]}
            if self.rng is not None and self.unlabelled is not None:
                others = self.rng.integers(len(self.unlabelled), size=len(rows))
                inputs["unlabelled"] = self._draw(self.unlabelled, others)
            yield inputs, self.targets[on_device]

    def _store(self, windows: Array) -> Tensor:
        return torch.from_numpy(windows).to(self.device if self.augmenter is None else "cpu")

    def _send(self, values: Array) -> Tensor:
        return torch.from_numpy(values).to(self.device, non_blocking=True)

    def _draw(self, windows: Tensor, rows: Array) -> Tensor:
        if self.rng is None or self.augmenter is None:
            # Indexed with the channels last, as they are stored, a window is one run of memory.
            return windows.mT.index_select(0, self._send(rows)).mT
        return self._send(self.augmenter.draw(windows.numpy()[rows], self.rng)).float()
