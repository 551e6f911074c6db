"""Sifting, in float64. Nothing is allocated after the start of a call.

Maxima and minima alternate, so one list holds both. Envelope 0 runs through its even entries
and envelope 1 through its odd ones. Indices are unsigned in the hot loops, where numba would
otherwise test each for being negative.
"""

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.jit import jit

MAX_SIFTS = 1000
# The stop rule: the share of the energy that a last sift may remove, and how many extrema
# excuse one on the wrong side of zero. Without the excuse, sifts would grow with the length.
ENERGY_SHARE = 0.2
EXTREMA_PER_EXCEPTION = 2000
# What is left of a unit-variance signal below this mean square is rounding error.
NEGLIGIBLE_POWER = 1e-20
N_MIRRORED = 4
ONE = np.uint64(1)


def solve(signals: Array, modes: Array, *, n_modes: int, n_sifts: int | None) -> Array:
    """Fill ``modes[:, :n_modes]`` with IMFs, and return whether each signal met the stop rule."""
    n_times = signals.shape[1]
    n_knots = n_times // 2 + N_MIRRORED + 2
    workspace = (
        np.empty(n_times, np.int64),
        np.empty(2, np.int64),
        np.empty((2, 2, n_knots)),
        np.empty((4, 2, n_knots)),
        np.empty((2, n_knots, 5)),
        np.zeros((n_times, 2), np.uint8),
    )
    converged = np.ones(len(signals), bool)
    modes[:, :n_modes] = 0
    for row, signal in enumerate(signals):
        rest = signal.astype(np.float64)
        for k in range(n_modes):
            imf = rest.copy()
            sifts = _sift(imf, n_sifts or 0, *workspace)
            if sifts == 0:
                break
            converged[row] &= n_sifts is not None or sifts < MAX_SIFTS
            modes[row, k] = imf
            rest -= imf
    return converged


@jit
def _sift(
    imf: Array,
    n_sifts: int,
    extrema: Array,
    counts: Array,
    knots: Array,
    system: Array,
    pieces: Array,
    starts: Array,
) -> int:
    """Turn `imf` into its first IMF and return the number of sifts, or 0 if it is a trend."""
    if _energy(imf) < NEGLIGIBLE_POWER * len(imf):
        return 0
    settled = False
    limit = n_sifts if n_sifts else MAX_SIFTS
    for sift in range(limit):
        n_extrema = _find_extrema(imf, extrema)
        if n_extrema < 3:
            return 0
        _place_knots(imf, extrema, n_extrema, knots, counts)
        balanced = n_sifts == 0 and _is_balanced(imf, extrema, n_extrema)
        if settled and balanced:
            return sift
        allowance = ENERGY_SHARE * _energy(imf) if balanced else 0.0
        _solve_slopes(knots, counts, system)
        settled = _subtract_mean(imf, knots, counts, system[3], pieces, starts) < allowance
    return limit


@jit
def _energy(x: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * x[i]
    return total


@jit
def _find_extrema(x: Array, extrema: Array) -> int:
    """List the extrema without branching on the slope. A flat run counts once, at its middle."""
    n_times = np.uint64(len(x))
    run = ONE
    while run < n_times and x[run] == x[0]:
        run += ONE
    if run == n_times:
        return 0
    was_rising = x[run] > x[0]
    count = np.uint64(0)
    previous = x[run]
    for i in range(run + ONE, n_times):
        value = x[i]
        if value != previous:
            rising = value > previous
            extrema[count] = run + i - ONE
            count += np.uint64(rising != was_rising)
            was_rising, run, previous = rising, i, value
    for j in range(count):
        # Halve "first plus last sample", rounding to even so that neither side is favoured.
        extrema[j] = (extrema[j] + ((extrema[j] >> 1) & 1)) >> 1
    return int(np.int64(count))


@jit
def _is_balanced(x: Array, extrema: Array, n_extrema: int) -> bool:
    """Tell whether maxima lie above zero and minima below."""
    sign = 1.0 if x[extrema[0]] > x[extrema[1]] else -1.0
    exceptions = 0
    for j in range(n_extrema):
        exceptions += sign * x[np.uint64(extrema[j])] < 0
        sign = -sign
    return exceptions <= n_extrema // EXTREMA_PER_EXCEPTION


@jit
def _choose_mirror(x: Array, inward: Array, end: int) -> tuple[int, int]:
    """Return where to mirror at one end, and the first entry of `inward` to be mirrored.

    Entry -1 is the end sample, which counts as an extremum if it overshoots the second one.
    """
    nearest, second = inward[0], inward[1]
    if (x[end] - x[second]) * (x[nearest] - x[second]) <= 0:
        return end, -1
    # Both envelopes must reach past the end, so the shorter reach decides.
    shorter = inward[N_MIRRORED - 1 if len(inward) > N_MIRRORED else len(inward) - 2]
    if abs(shorter - nearest) >= abs(nearest - end):
        return nearest, 1
    return end, 0


@jit
def _place_knots(x: Array, extrema: Array, n_extrema: int, knots: Array, counts: Array) -> None:
    """Write both envelopes' times and values: the extrema, and two mirror images at each end."""
    last = len(x) - 1
    counts[0] = counts[1] = 0
    for side in range(2):
        end, step = (last, -1) if side else (0, 1)
        inward = extrema[:n_extrema][::step]
        axis, first = _choose_mirror(x, inward, end)
        for image in range(N_MIRRORED):
            entry = first + (image if side else N_MIRRORED - 1 - image)
            if entry < n_extrema:
                source = inward[entry] if entry >= 0 else end
                envelope = (n_extrema - 1 - entry if side else entry) & 1
                knots[0, envelope, counts[envelope]] = 2 * axis - source
                knots[1, envelope, counts[envelope]] = x[source]
                counts[envelope] += 1
        if side == 0:
            for envelope in range(2):
                count = np.uint64(counts[envelope])
                for j in range(envelope, n_extrema, 2):
                    source = extrema[np.uint64(j)]
                    knots[0, envelope, count] = source
                    knots[1, envelope, count] = x[np.uint64(source)]
                    count += ONE
                counts[envelope] = count


@jit
def _solve_slopes(knots: Array, counts: Array, system: Array) -> None:
    """Leave in ``system[3]`` the slopes of both not-a-knot splines at their knots."""
    lower, diagonal, upper, right = system[0], system[1], system[2], system[3]
    size = counts[0] if counts[0] > counts[1] else counts[1]
    for e in range(2):
        times, values, count = knots[0, e], knots[1, e], counts[e]
        for j in range(count - 2):
            before, after = times[j + 1] - times[j], times[j + 2] - times[j + 1]
            rise_before, rise_after = values[j + 1] - values[j], values[j + 2] - values[j + 1]
            lower[e, j + 1] = after
            diagonal[e, j + 1] = 2 * (before + after)
            upper[e, j + 1] = before
            right[e, j + 1] = (
                3 * (after * after * rise_before + before * before * rise_after) / (before * after)
            )
        for side in range(2):
            j, step = (count - 1, -1) if side else (0, 1)
            near, far = times[j + step] - times[j], times[j + 2 * step] - times[j + step]
            slope = (values[j + step] - values[j]) / near
            next_slope = (values[j + 2 * step] - values[j + step]) / far
            span = near + far
            own, other = far, span
            total = ((near + 2 * span) * far * slope + near * near * next_slope) / span
            if count == 3:  # Too few knots for not-a-knot: the spline is natural.
                own, other, total = 2.0, 1.0, 3 * slope
            lower[e, j], upper[e, j] = side * other, (1 - side) * other
            diagonal[e, j], right[e, j] = own, total
        for j in range(count, size):
            lower[e, j], diagonal[e, j], upper[e, j], right[e, j] = 0, 1, 0, 0

    # Each step waits for a division, so the two eliminations run side by side.
    upper_0 = upper_1 = right_0 = right_1 = 0.0
    for j in range(size):
        inverse_0 = 1 / (diagonal[0, j] - lower[0, j] * upper_0)
        inverse_1 = 1 / (diagonal[1, j] - lower[1, j] * upper_1)
        upper[0, j] = upper_0 = upper[0, j] * inverse_0
        upper[1, j] = upper_1 = upper[1, j] * inverse_1
        right[0, j] = right_0 = (right[0, j] - lower[0, j] * right_0) * inverse_0
        right[1, j] = right_1 = (right[1, j] - lower[1, j] * right_1) * inverse_1
    for back in range(2, size + 1):
        i = np.uint64(size - back)
        right[0, i] = right_0 = right[0, i] - upper[0, i] * right_0
        right[1, i] = right_1 = right[1, i] - upper[1, i] * right_1


@jit
def _subtract_mean(
    x: Array, knots: Array, counts: Array, slopes: Array, pieces: Array, starts: Array
) -> float:
    """Subtract the mean of the envelopes from `x`, and return that mean's energy.

    `starts` flags the samples at which an envelope enters its next cubic; it is left all zero.
    """
    n_times = len(x)
    for e in range(2):
        times, values = knots[0, e], knots[1, e]
        for j in range(counts[e] - 1):
            inverse = 1 / (times[j + 1] - times[j])
            chord = (values[j + 1] - values[j]) * inverse
            bend = (slopes[e, j] + slopes[e, j + 1] - 2 * chord) * inverse
            pieces[e, j, 0] = times[j]
            pieces[e, j, 1] = values[j]
            pieces[e, j, 2] = slopes[e, j]
            pieces[e, j, 3] = (chord - slopes[e, j]) * inverse - bend
            pieces[e, j, 4] = bend * inverse
        for j in range(1, counts[e] - 1):
            start = int(times[np.uint64(j)])
            if start < n_times:
                starts[np.uint64(start if start > 0 else 0), e] += 1

    one, two = pieces[0], pieces[1]
    j = k = np.uint64(0)
    time = energy = 0.0
    for i in range(n_times):
        j += starts[i, 0]
        k += starts[i, 1]
        starts[i, 0] = starts[i, 1] = 0
        s, t = time - one[j, 0], time - two[k, 0]
        mean = 0.5 * (
            (one[j, 1] + s * (one[j, 2] + s * (one[j, 3] + s * one[j, 4])))
            + (two[k, 1] + t * (two[k, 2] + t * (two[k, 3] + t * two[k, 4])))
        )
        x[i] -= mean
        energy += mean * mean
        time += 1
    return energy
