"""VMD on DCT-II coefficients.

A mirrored signal's FFT is its DCT-II up to a phase, and VMD's filters are real, so the
iteration needs only real numbers. Frequencies here are multiplied by ``sqrt(alpha)``, which
makes a mode's filter ``1 / (1 + (f - centre) ** 2)``.

Without dual ascent, each frequency of a mode is the signal's coefficient times a smooth gain,
so the centres feel the signal only through its power spectrum. Most rounds therefore run on a
short quadrature of that spectrum, and only the last few on every coefficient.
"""

import math

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.jit import jit

# Quadrature cells per half-width of a mode's filter.
CELLS_PER_WIDTH = 5.6


def solve(
    spectra: Array,
    modes: Array,
    *,
    n_modes: int,
    alpha: float,
    tau: float,
    tol: float,
    max_iter: int,
) -> tuple[Array, Array, Array]:
    """Fill ``modes[:, :n_modes]`` with the modes' coefficients, in no set order.

    `spectra` is ``(n_signals, n_times)`` and is overwritten. Return whether each signal
    converged, its centres in cycles per sample, and its number of rounds.
    """
    n_signals, n_times = spectra.shape
    stretch = math.sqrt(alpha)
    grid = np.arange(n_times) * (0.5 * stretch / n_times)
    centres = np.tile(np.arange(n_modes) * (0.5 * stretch / n_modes), (n_signals, 1))
    rounds = np.zeros(n_signals, np.int64)
    tol = max(tol, n_modes * (32 * float(np.finfo(spectra.dtype).eps)) ** 2)
    n_cells = 8 * math.ceil(0.5 * stretch * CELLS_PER_WIDTH / 8)
    fine_grid = grid.astype(spectra.dtype)[np.newaxis]

    if tau == 0 and n_times >= 4 * n_cells:
        # Always in float64: rounding must not decide on which round the long approach stops.
        nodes, amplitudes = np.empty((2, n_signals, 2 * n_cells))
        _quadrature(spectra, grid, nodes, amplitudes)
        coarse = np.zeros((n_signals, n_modes, 2 * n_cells))
        _iterate(amplitudes, nodes, coarse, centres, rounds, 0.0, tol, max_iter)
        _settle_modes(spectra, fine_grid[0], modes, centres)
    else:
        modes[:, :n_modes] = 0
    converged = _iterate(spectra, fine_grid, modes, centres, rounds, tau, tol, max_iter)
    return converged, centres / stretch, rounds


@jit
def _quadrature(spectra: Array, grid: Array, nodes: Array, amplitudes: Array) -> None:
    """Replace each cell of the power spectrum by the two lines that keep its first four moments."""
    n_signals, n_times = spectra.shape
    n_cells = nodes.shape[1] // 2
    for row in range(n_signals):
        for cell in range(n_cells):
            start, stop = cell * n_times // n_cells, (cell + 1) * n_times // n_cells
            origin = grid[start]
            power = first = second = third = 0.0
            for i in range(np.uint64(start), np.uint64(stop)):
                offset = grid[i] - origin
                weight = np.float64(spectra[row, i]) * spectra[row, i]
                power += weight
                first += weight * offset
                second += weight * offset * offset
                third += weight * offset * offset * offset
            inverse = 1 / power if power > 1e-200 else 0.0
            mean = first * inverse
            variance = second * inverse - mean * mean
            below, above, share = 0.0, 0.0, 0.5
            if variance > 1e-9:
                skew = (third * inverse - mean * (3 * variance + mean * mean)) / (2 * variance)
                reach = np.sqrt(skew * skew + variance)
                below, above = skew - reach, skew + reach
                share = above / (2 * reach)
            nodes[row, 2 * cell] = origin + mean + below
            nodes[row, 2 * cell + 1] = origin + mean + above
            amplitudes[row, 2 * cell] = np.sqrt(power * share)
            amplitudes[row, 2 * cell + 1] = np.sqrt(power * (1 - share))


@jit
def _settle_modes(residuals: Array, grid: Array, modes: Array, centres: Array) -> None:
    """Split spectra into the modes and residual that the iteration reaches at fixed centres.

    There ``mode = residual / (f - centre) ** 2``, and modes plus residual make the spectrum.
    """
    real = residuals.dtype.type
    n_signals, n_times = residuals.shape
    total = np.empty(n_times, residuals.dtype)
    for row in range(n_signals):
        for i in range(n_times):
            total[i] = 1
        for k in range(centres.shape[1]):
            centre = real(centres[row, k])
            for i in range(n_times):
                distance = grid[i] - centre
                weight = real(1) / (distance * distance + real(1e-18))
                modes[row, k, i] = weight
                total[i] += weight
        for i in range(n_times):
            residuals[row, i] /= total[i]
        for k in range(centres.shape[1]):
            for i in range(n_times):
                modes[row, k, i] *= residuals[row, i]


@jit
def _iterate(
    residuals: Array,
    grids: Array,
    modes: Array,
    centres: Array,
    rounds: Array,
    tau: float,
    tol: float,
    max_iter: int,
) -> Array:
    """Update each signal's modes and centres in turn, until their relative change is small.

    `residuals` holds the spectra less the modes, plus the multiplier of the dual ascent.
    `grids` has one row for all signals, or one for each.
    """
    real = residuals.dtype.type
    n_signals, n_times = residuals.shape
    converged = np.empty(n_signals, np.bool_)
    multiplier = np.empty(n_times, residuals.dtype)
    for row in range(n_signals):
        residual, grid = residuals[row], grids[row % len(grids)]
        for i in range(n_times):
            multiplier[i] = 0
        # Settled modes stand still for one round, as only then do their centres move.
        earliest = rounds[row] + 2
        converged[row] = False
        while rounds[row] < max_iter and not converged[row]:
            change = 0.0
            for k in range(centres.shape[1]):
                centre = real(centres[row, k])
                energy = moment = step = real(0)
                for i in range(n_times):
                    old = modes[row, k, i]
                    target = residual[i] + old
                    distance = grid[i] - centre
                    new = target / (real(1) + distance * distance)
                    modes[row, k, i] = new
                    residual[i] = target - new
                    energy += new * new
                    moment += new * new * distance
                    step += (new - old) * (new - old)
                if energy > 0:
                    centres[row, k] = np.float64(centre) + moment / energy
                    change += step / energy
            if tau > 0:
                for i in range(n_times):
                    ascent = real(tau / 2) * (residual[i] - multiplier[i])
                    multiplier[i] += ascent
                    residual[i] += ascent
            rounds[row] += 1
            converged[row] = change <= tol and rounds[row] >= earliest
    return converged
