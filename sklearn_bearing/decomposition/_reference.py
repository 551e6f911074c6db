"""Thin calls to vmdpy and PyEMD, with the signatures of our own solvers."""

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.extras import import_extra

VMDPY_ROUNDS = 499


def solve_with_vmdpy(
    signals: Array,
    scales: Array,
    modes: Array,
    *,
    n_modes: int,
    alpha: float,
    tau: float,
    tol: float,
) -> tuple[Array, Array, Array]:
    """Fill ``modes[:, :n_modes]``; return who converged, the centres and the rounds."""
    vmdpy = import_extra("vmdpy", extra="reference")
    n_signals, n_times = signals.shape
    centres = np.tile(np.arange(n_modes) * 0.5 / n_modes, (n_signals, 1))
    rounds = np.ones(n_signals, int)
    modes[:, :n_modes] = 0
    for row in np.flatnonzero(signals.any(axis=1)):
        # vmdpy drops the last sample of an odd length.
        even = np.pad(signals[row].astype(np.float64), (0, n_times % 2), mode="edge")
        found, _, path = vmdpy.VMD(even, alpha, tau, n_modes, False, 1, tol)
        order = path[-1].argsort()
        modes[row, :n_modes] = found[order, :n_times] * scales[row]
        centres[row] = path[-1, order]
        rounds[row] = len(path)
    return rounds < VMDPY_ROUNDS, centres, rounds


def solve_with_pyemd(
    signals: Array, scales: Array, modes: Array, *, n_modes: int, n_sifts: int | None
) -> Array:
    """Fill ``modes[:, :n_modes]``. PyEMD does not tell of its cap, so all count as converged."""
    sifter = import_extra("PyEMD", extra="reference").EMD(FIXE=n_sifts or 0)
    modes[:, :n_modes] = 0
    for row in np.flatnonzero(signals.any(axis=1)):
        # Its stop rule divides by the IMF, which may hold exact zeros.
        with np.errstate(divide="ignore", invalid="ignore"):
            sifter.emd(signals[row].astype(np.float64), max_imf=n_modes)
        imfs, _ = sifter.get_imfs_and_residue()
        modes[row, : len(imfs)] = imfs * scales[row]
    return np.ones(len(signals), bool)
