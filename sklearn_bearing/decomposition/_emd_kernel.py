"""Sifting, in float64. Nothing is allocated inside the loop over sifts.

Maxima and minima alternate, so one list of knots holds both envelopes: a knot's neighbours on
its own envelope stand two entries away. Computed indices are unsigned in the hot loops, where
numba would otherwise test each for being negative.
"""

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.jit import jit

MAX_SIFTS = 1000
# The stop rule: the share of the energy that a last sift may remove, and how many extrema past
# the first excuse one on the wrong side of zero. Without that, sifts would grow with the length.
ENERGY_SHARE = 0.2
STRICT_EXTREMA = 1500
EXTREMA_PER_EXCEPTION = 100
# What is left of a unit-variance signal below this mean square is rounding error.
NEGLIGIBLE_POWER = 1e-20
# Mirror images at each end: two per envelope.
N_MIRRORED = 4


def solve(signals: Array, modes: Array, *, n_modes: int, n_sifts: int | None) -> Array:
    """Fill ``modes[:, :n_modes]`` with IMFs, and return whether each signal met the stop rule."""
    n_signals, n_times = signals.shape
    rest, imf = np.empty((2, n_times))
    scratch = (
        np.empty(n_times, np.int64),
        np.empty(n_times, np.uint8),
        np.empty((9, n_times + 2 * N_MIRRORED)),
    )
    limit = int(n_sifts or MAX_SIFTS)
    converged = np.ones(n_signals, bool)
    for row in range(n_signals):
        rest[:] = signals[row]
        for k in range(n_modes):
            sifts = _extract_imf(rest, imf, limit, n_sifts is None, *scratch)
            if sifts == 0:
                modes[row, k:n_modes] = 0
                break
            modes[row, k] = imf
            if n_sifts is None and sifts == limit:
                converged[row] = False
    return converged


@jit
def _extract_imf(
    rest: Array, imf: Array, limit: int, use_rule: bool, extrema: Array, starts: Array, table: Array
) -> int:
    """Move the first IMF of `rest` to `imf`. Return the number of sifts, or 0 for a trend."""
    energy = 0.0
    for i in range(len(rest)):
        imf[i] = rest[i]
        energy += rest[i] * rest[i]
    if energy < NEGLIGIBLE_POWER * len(rest):
        return 0
    settled, sifts = False, 0
    while sifts < limit:
        found = extrema[: _find_extrema(imf, extrema)]
        if len(found) < 3:
            return 0
        balanced = use_rule and _is_balanced(imf, found)
        if settled and balanced:
            break
        times, values = _place_knots(imf, found, table[7], table[8])
        _solve_slopes(times, values, table)
        _add_envelopes(times, values, table)
        envelopes = table[0]
        _evaluate(times, table[3:], starts, envelopes)
        energy = removed = 0.0
        for i in range(len(imf)):
            mean = envelopes[i] / 2
            energy += imf[i] * imf[i]
            removed += mean * mean
            imf[i] -= mean
        settled = balanced and removed < ENERGY_SHARE * energy
        sifts += 1
    for i in range(len(rest)):
        rest[i] -= imf[i]
    return sifts


@jit
def _find_extrema(x: Array, extrema: Array) -> int:
    """List the extrema without branching on the slope, and return their number."""
    # First a flag per sample, in a loop that vectorises; the list then overwrites the flags.
    n_flat = 0
    for i in range(len(x) - 2):
        bend = (x[i + 1] - x[i]) * (x[i + 2] - x[i + 1])
        extrema[i] = bend < 0
        n_flat += bend == 0
    if n_flat:
        return _find_extrema_of_runs(x, extrema)
    count = np.uint64(0)
    for i in range(len(x) - 2):
        turns = np.uint64(extrema[i])
        extrema[count] = i + 1
        count += turns
    return int(np.int64(count))


@jit
def _find_extrema_of_runs(x: Array, extrema: Array) -> int:
    """List the extrema of a signal with flat runs, each of which counts once, at its middle."""
    count = start = 0
    for i in range(len(x) - 1):
        if x[i + 1] != x[i]:
            if start > 0 and (x[i] > x[start - 1]) == (x[i] > x[i + 1]):
                # Round the middle to even, so that neither side is favoured.
                extrema[count] = (start + i + ((start + i) >> 1 & 1)) >> 1
                count += 1
            start = i + 1
    return count


@jit
def _is_balanced(x: Array, extrema: Array) -> bool:
    """Tell whether maxima lie above zero and minima below."""
    sign = 1.0 if x[extrema[0]] > x[extrema[1]] else -1.0
    exceptions = 0
    for j in range(len(extrema)):
        exceptions += sign * x[np.uint64(extrema[j])] < 0
        sign = -sign
    return exceptions <= max(0, len(extrema) - STRICT_EXTREMA) // EXTREMA_PER_EXCEPTION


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
    if (shorter - nearest) ** 2 >= (nearest - end) ** 2:
        return nearest, 1
    return end, 0


@jit
def _place_knots(x: Array, extrema: Array, times: Array, values: Array) -> tuple[Array, Array]:
    """Write the extrema and their mirror images at each end, and return what was written."""
    n_extrema, count = len(extrema), 0
    for side in range(2):
        inward = extrema[:: -1 if side else 1]
        axis, first = _choose_mirror(x, inward, side * (len(x) - 1))
        # Mirrored from entry 0, an extremum would follow its own image: swapping the images in
        # pairs keeps the envelopes alternating.
        swap = 1 if first == 0 else 0
        n_images = (n_extrema - first) & ~swap if n_extrema - first < N_MIRRORED else N_MIRRORED
        for image in range(n_images):
            entry = first + ((image if side else n_images - 1 - image) ^ swap)
            source = inward[entry] if entry >= 0 else axis
            times[count], values[count] = 2 * axis - source, x[source]
            count += 1
        if side == 0:
            for j in range(n_extrema):
                times[np.uint64(count + j)] = extrema[j]
                values[np.uint64(count + j)] = x[np.uint64(extrema[j])]
            count += n_extrema
    return times[:count], values[:count]


@jit
def _solve_slopes(times: Array, values: Array, table: Array) -> None:
    """Leave in ``table[0]`` the slopes of both not-a-knot splines at their knots."""
    right, lower, diagonal, upper = table[0], table[1], table[2], table[3]
    n_knots = len(times)
    for j in range(n_knots - 4):
        before, after = times[j + 2] - times[j], times[j + 4] - times[j + 2]
        rise_before, rise_after = values[j + 2] - values[j], values[j + 4] - values[j + 2]
        lower[j + 2], diagonal[j + 2], upper[j + 2] = after, 2 * (before + after), before
        right[j + 2] = (
            3 * (after * after * rise_before + before * before * rise_after) / (before * after)
        )
    for corner in range(4):
        side = corner // 2
        j, step = (n_knots - 4 + corner, -2) if side else (corner, 2)
        near, far = times[j + step] - times[j], times[j + 2 * step] - times[j + step]
        chord = (values[j + step] - values[j]) / near
        next_chord = (values[j + 2 * step] - values[j + step]) / far
        own, other = far, near + far
        total = ((near + 2 * other) * far * chord + near * near * next_chord) / other
        if not 0 <= j + 3 * step < n_knots:  # Three knots are too few: the spline is natural.
            own, other, total = 2.0, 1.0, 3 * chord
        lower[j], diagonal[j], upper[j], right[j] = side * other, own, (1 - side) * other, total

    # Each row is eliminated with the one two before it. Its new `upper` is carried as a
    # fraction, so that the next row need not wait for a division.
    top_1 = top_2 = right_1 = right_2 = 0.0
    bottom_1 = bottom_2 = 1.0
    for j in range(n_knots):
        top, bottom = upper[j] * bottom_2, diagonal[j] * bottom_2 - lower[j] * top_2
        inverse_pivot = bottom_2 / bottom
        if bottom > 1e200:
            top, bottom = top / bottom, 1.0
        top_1, top_2, bottom_1, bottom_2 = top, top_1, bottom, bottom_1
        right_1, right_2 = (right[j] - lower[j] * right_2) * inverse_pivot, right_1
        upper[j] *= inverse_pivot
        right[j] = right_1
    for back in range(1, n_knots + 1):
        i = np.uint64(n_knots - back)
        right_1, right_2 = right[i] - upper[i] * right_2, right_1
        right[i] = right_1


@jit
def _add_envelopes(times: Array, values: Array, table: Array) -> None:
    """Write to ``table[3:7]`` the cubic that the envelopes sum to from each knot to the next."""
    slopes, square, cube = table[0], table[1], table[2]
    for j in range(len(times) - 2):
        inverse = 1 / (times[j + 2] - times[j])
        chord = (values[j + 2] - values[j]) * inverse
        bend = (slopes[j] + slopes[j + 2] - 2 * chord) * inverse
        square[j] = (chord - slopes[j]) * inverse - bend
        cube[j] = bend * inverse
    # Two loops, as one with four outputs does not vectorise.
    for j in range(len(times) - 3):
        s = times[j + 1] - times[j]
        other = values[j] + s * (slopes[j] + s * (square[j] + s * cube[j]))
        table[3, j + 1] = values[j + 1] + other
        table[4, j + 1] = slopes[j + 1] + slopes[j] + s * (2 * square[j] + 3 * s * cube[j])
    for j in range(len(times) - 3):
        table[5, j + 1] = square[j + 1] + square[j] + 3 * (times[j + 1] - times[j]) * cube[j]
        table[6, j + 1] = cube[j + 1] + cube[j]


@jit
def _evaluate(times: Array, cubics: Array, starts: Array, out: Array) -> None:
    """Evaluate piecewise cubics at each sample. Flags in `starts` stand in for a search."""
    for i in range(len(starts)):
        starts[i] = 0
    j = np.uint64(0)
    for knot in range(len(times)):
        start = np.int64(times[knot])
        if start <= 0:
            j = np.uint64(knot)
        elif start < len(starts) - 1:
            starts[np.uint64(start)] = 1
    for i in range(len(starts)):
        j += starts[i]
        s = i - times[j]
        out[i] = cubics[0, j] + s * (cubics[1, j] + s * (cubics[2, j] + s * cubics[3, j]))
