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
# float32 brings a quadrature's change down to this many times `tol`, and float64 does the rest.
ROUGH_TOL_FACTOR = 100
# The relative change of a mode that rounding alone can cause, by bytes per number.
ROUNDING = {size: 32 * float(np.finfo(f"f{size}").eps) for size in (4, 8)}


def solve(
    spectra: Array,
    scales: Array,
    modes: Array,
    *,
    n_modes: int,
    alpha: float,
    tau: float,
    tol: float,
    max_iter: int,
) -> tuple[Array, Array, Array]:
    """Fill ``modes[:, :n_modes]`` with the modes' coefficients times `scales`, by rising centre.

    `spectra` is ``(n_signals, n_times)`` and is overwritten. Return whether each signal
    converged, its centres in cycles per sample, and its number of rounds.
    """
    n_signals, n_times = spectra.shape
    nyquist = 0.5 * math.sqrt(alpha)
    n_cells = 8 * math.ceil(nyquist * CELLS_PER_WIDTH / 8)
    if tau > 0 or n_times < 4 * n_cells:
        n_cells = 0
    tol = max(tol, n_modes * ROUNDING[spectra.itemsize] ** 2)
    converged = np.empty(n_signals, bool)
    centres = np.empty((n_signals, n_modes))
    rounds = np.empty(n_signals, np.int64)
    results = (modes, converged, centres, rounds)
    _solve_rows(spectra, scales, *results, nyquist, n_cells, tau, tol, max_iter)
    return converged, centres, rounds


@jit
def _solve_rows(
    spectra: Array,
    scales: Array,
    all_modes: Array,
    converged: Array,
    all_centres: Array,
    all_rounds: Array,
    nyquist: float,
    n_cells: int,
    tau: float,
    tol: float,
    max_iter: int,
) -> None:
    """Solve one signal after another, beginning on a quadrature unless `n_cells` is 0."""
    n_times, n_modes = spectra.shape[1], all_centres.shape[1]
    spacing = nyquist / n_times
    grid = np.empty(n_times, spectra.dtype)
    for i in range(n_times):
        grid[i] = i * spacing

    for row in range(len(spectra)):
        spectrum, modes, centres = spectra[row], all_modes[row], all_centres[row]
        for k in range(n_modes):
            centres[k] = k * (nyquist / n_modes)
        if n_cells:
            early = _approach(spectrum, spacing, n_cells, centres, tol, max_iter)
            _settle_modes(spectrum, grid, modes, centres)
        else:
            early = 0
            modes.fill(0)
        converged[row], late = _iterate(spectrum, grid, modes, centres, tau, tol, max_iter - early)
        all_rounds[row] = early + late
        _sort_modes(modes, centres)
        scale = scales[row]
        for k in range(n_modes):
            centres[k] /= 2 * nyquist
            for i in range(n_times):
                modes[k, i] *= scale


@jit
def _approach(
    spectrum: Array, spacing: float, n_cells: int, centres: Array, tol: float, limit: int
) -> int:
    """Move the centres to where they settle on a quadrature, and return the rounds taken."""
    residual, nodes = _quadrature(spectrum, spacing, n_cells)
    modes = np.zeros((len(centres), len(nodes)))
    no_ascent, rough_rounds = 0.0, 0
    # float32 is twice as fast, but its rounding must not decide on which round to stop.
    if spectrum.itemsize == 4:
        real = spectrum.dtype
        rough_modes = modes.astype(real)
        rough = (residual.astype(real), nodes.astype(real), rough_modes)
        _, rough_rounds = _iterate(*rough, centres, no_ascent, ROUGH_TOL_FACTOR * tol, limit)
        for k in range(len(centres)):
            for i in range(len(nodes)):
                modes[k, i] = rough_modes[k, i]
                residual[i] -= rough_modes[k, i]
    _, rounds = _iterate(residual, nodes, modes, centres, no_ascent, tol, limit - rough_rounds)
    return rough_rounds + rounds


@jit
def _sort_modes(modes: Array, centres: Array) -> None:
    """Sort by rising centre, in place. Few modes are ever out of order."""
    for unsorted in range(1, len(centres)):
        for k in range(unsorted, 0, -1):
            if centres[k] < centres[k - 1]:
                centres[k], centres[k - 1] = centres[k - 1], centres[k]
                for i in range(modes.shape[1]):
                    modes[k, i], modes[k - 1, i] = modes[k - 1, i], modes[k, i]


@jit
def _quadrature(spectrum: Array, spacing: float, n_cells: int) -> tuple[Array, Array]:
    """Replace each cell of the power spectrum by the two lines that keep its first four moments.

    Return the lines' amplitudes and frequencies.
    """
    origins, moments = np.empty(n_cells), np.empty((4, n_cells))
    stop = 0
    for cell in range(n_cells):
        start, stop = stop, (cell + 1) * len(spectrum) // n_cells
        power = first = second = third = 0.0
        for i in range(stop - start):
            offset = i * spacing
            weight = np.float64(spectrum[np.uint64(start + i)]) ** 2
            power += weight
            first += weight * offset
            second += weight * offset * offset
            third += weight * offset * offset * offset
        origins[cell] = start * spacing
        moments[0, cell], moments[1, cell] = power, first
        moments[2, cell], moments[3, cell] = second, third

    amplitudes, nodes = np.empty(2 * n_cells), np.empty(2 * n_cells)
    for cell in range(n_cells):
        power = moments[0, cell]
        inverse = 1 / power if power > 1e-200 else 0.0
        mean = moments[1, cell] * inverse
        variance = moments[2, cell] * inverse - mean * mean
        below, above, share = 0.0, 0.0, 0.5
        if variance > 1e-9:
            third = moments[3, cell] * inverse - mean * (3 * variance + mean * mean)
            skew = third / (2 * variance)
            reach = np.sqrt(skew * skew + variance)
            below, above = skew - reach, skew + reach
            share = above / (2 * reach)
        nodes[cell] = origins[cell] + mean + below
        nodes[n_cells + cell] = origins[cell] + mean + above
        amplitudes[cell] = np.sqrt(power * share)
        amplitudes[n_cells + cell] = np.sqrt(power * (1 - share))
    return amplitudes, nodes


@jit
def _settle_modes(residual: Array, grid: Array, modes: Array, centres: Array) -> None:
    """Split a spectrum into the modes and residual that the iteration reaches at fixed centres.

    There ``mode = residual / (f - centre) ** 2``, and modes plus residual make the spectrum.
    Each centre then moves to the middle of its mode's power, as after any round.
    """
    real = residual.dtype.type
    total = np.ones(len(grid), residual.dtype)
    for k in range(len(centres)):
        centre = real(centres[k])
        for i in range(len(grid)):
            distance = grid[i] - centre
            weight = real(1) / (distance * distance + real(1e-18))
            modes[k, i] = weight
            total[i] += weight
    for i in range(len(grid)):
        residual[i] /= total[i]
    for k in range(len(centres)):
        centre = real(centres[k])
        energy = moment = real(0)
        for i in range(len(grid)):
            modes[k, i] = new = modes[k, i] * residual[i]
            energy += new * new
            moment += new * new * (grid[i] - centre)
        if energy > 0:
            centres[k] = np.float64(centre) + moment / energy


@jit
def _iterate(
    residual: Array, grid: Array, modes: Array, centres: Array, tau: float, tol: float, limit: int
) -> tuple[bool, int]:
    """Update the modes and centres in turn. Return whether they settled, and the rounds taken.

    `residual` holds the spectrum less the modes, plus the multiplier of the dual ascent.
    """
    real = residual.dtype.type
    multiplier = np.zeros(len(grid) if tau > 0 else 0, residual.dtype)
    for rounds in range(1, limit + 1):
        change = 0.0
        for k in range(len(centres)):
            centre = real(centres[k])
            energy = moment = step = real(0)
            for i in range(len(grid)):
                old = modes[k, i]
                target = residual[i] + old
                distance = grid[i] - centre
                new = target / (real(1) + distance * distance)
                modes[k, i] = new
                residual[i] = target - new
                energy += new * new
                moment += new * new * distance
                step += (new - old) * (new - old)
            if energy > 0:
                centres[k] = np.float64(centre) + moment / energy
                change += step / energy
        for i in range(len(multiplier)):
            ascent = real(tau / 2) * (residual[i] - multiplier[i])
            multiplier[i] += ascent
            residual[i] += ascent
        if change <= tol:
            return True, rounds
    return False, limit
