"""Find the operating conditions among a class's windows, and store a template of each."""

from numbers import Integral

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.blas import one_blas_thread
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.params import Interval, StrOptions
from sklearn_bearing.classifiers._scaling import scale_windows
from sklearn_bearing.networks import SpectralTemplates

N_TEMPLATES = [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})]

# Of each class. More would sharpen no template, and clustering takes their square.
_MAX_WINDOWS = 1000
_WINDOWS_PER_TEMPLATE = 16


@one_blas_thread()
def learn_templates(
    templates: SpectralTemplates, windows: Array, targets: Array, n_templates: int | str
) -> None:
    """Add up to `n_templates` spectra for each class index in `targets`. Negative ones are skipped.

    A mean over several speeds would blur the lines, so each class is clustered first.
    """
    if isinstance(n_templates, str):
        n_templates = int(np.clip(40 // templates.n_classes, 2, 10))
    spectra, labels = [], []
    for target in np.unique(targets[targets >= 0]):
        rows = np.flatnonzero(targets == target)
        spread = np.linspace(0, len(rows) - 1, min(len(rows), _MAX_WINDOWS)).astype(int)
        power = _periodograms(templates, windows[rows[spread]])
        conditions = _cluster(power.numpy(force=True), n_templates)
        for condition in np.unique(conditions):
            spectra.append(_mean_spectrum(templates, power[conditions == condition]))
            labels.append(target)
    templates.add(torch.stack(spectra), torch.tensor(labels))


def centred(block: Array) -> Tensor:
    """Return 3-D windows as a float32 tensor, each without its own offset and gain."""
    deviation = block.std(axis=-1, keepdims=True, dtype=float)
    offset = block.mean(axis=-1, keepdims=True, dtype=float)
    return torch.from_numpy(scale_windows(block, offset, np.where(deviation > 0, deviation, 1)))


def _periodograms(templates: SpectralTemplates, windows: Array) -> Tensor:
    def measure(block: Array, _: slice) -> Tensor:
        return templates.periodogram(centred(block).to(templates.spectra.device))

    return torch.cat(map_blocks(measure, windows))


def _cluster(power: Array, most: int) -> Array:
    n_clusters = min(most, len(power) // _WINDOWS_PER_TEMPLATE)
    if n_clusters < 2:
        return np.zeros(len(power), dtype=int)
    # The root keeps the strongest line from deciding alone.
    roots = np.sqrt(np.sqrt(power)).reshape(len(power), -1)
    directions, sizes, _ = randomized_svd(roots - roots.mean(axis=0), 8, n_iter=2, random_state=0)
    return fcluster(linkage(directions * sizes, "ward"), n_clusters, "maxclust")


def _mean_spectrum(templates: SpectralTemplates, power: Tensor) -> Tensor:
    mean = power.mean(0)
    # The smooth shape counts as two more windows, since the peaks of a few are mostly chance.
    return torch.lerp(mean, templates.smooth(mean), 2 / (len(power) + 2))
