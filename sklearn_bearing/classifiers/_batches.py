"""Training rows, served as whole batches."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.augmentation import Augmenter

Batch = tuple[dict[str, Tensor], Tensor]

# The class index of a window from a new condition, as in scikit-learn's semi-supervised learning.
UNLABELLED = -1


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
        self.windows = torch.from_numpy(windows).to(device if augmenter is None else "cpu")
        self.targets = torch.from_numpy(targets).to(device)
        self.weights = torch.from_numpy(weights).to(device)
        self.device, self.rng, self.augmenter = device, rng, augmenter
        # Batches are of even size, and batch norm needs two rows in each.
        self.n_batches = max(1, min(-(-len(windows) // batch_size), len(windows) // 2))

    def __len__(self) -> int:
        return len(self.windows)

    def __iter__(self) -> Iterator[Batch]:
        order = np.arange(len(self)) if self.rng is None else self.rng.permutation(len(self))
        on_host = np.array_split(order, self.n_batches)
        on_device = torch.from_numpy(order).to(self.device).tensor_split(self.n_batches)
        for host_rows, rows in zip(on_host, on_device, strict=True):
            if self.rng is None or self.augmenter is None:
                # Indexed with the channels last, as they are stored, a window is one run of memory.
                windows = self.windows.mT.index_select(0, rows).mT
            else:
                drawn = self.augmenter.draw(self.windows.numpy()[host_rows], self.rng)
                windows = torch.from_numpy(drawn).to(self.device, torch.float32, non_blocking=True)
            yield {"windows": windows, "weights": self.weights[rows]}, self.targets[rows]
