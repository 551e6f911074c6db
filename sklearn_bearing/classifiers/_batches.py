"""Training rows, served as whole batches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.augmentation import Augmenter

Batch = tuple[dict[str, Tensor], Tensor]


@dataclass
class Rows(Dataset[Batch]):
    """Scaled windows with their class indices and weights.

    Slicing out a batch is several times faster than a ``DataLoader`` collating single rows.
    With `rng`, batches are shuffled and augmented afresh on each pass.
    """

    windows: Array
    targets: Array
    weights: Array
    batch_size: int
    rng: np.random.Generator | None = None
    augmenter: Augmenter | None = None

    def __len__(self) -> int:
        return len(self.windows)

    @property
    def n_batches(self) -> int:
        """Batches in a pass. They are of even size, and batch norm needs two rows in each."""
        return max(1, min(-(-len(self) // self.batch_size), len(self) // 2))

    def __iter__(self) -> Iterator[Batch]:
        order = np.arange(len(self)) if self.rng is None else self.rng.permutation(len(self))
        for rows in np.array_split(order, self.n_batches):
            windows = self.windows[rows]
            if self.rng is not None and self.augmenter is not None:
                windows = self.augmenter.draw(windows, self.rng)
            inputs = {
                "windows": torch.from_numpy(windows),
                "weights": torch.from_numpy(self.weights[rows]),
            }
            yield inputs, torch.from_numpy(self.targets[rows])
