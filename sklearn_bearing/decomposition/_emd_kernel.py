"""Sifting. Nothing is allocated inside the loop over sifts.

It runs in float64 for any input: float32's rounding would move extrema, and so the IMFs.

Maxima and minima alternate, so one list of knots holds both envelopes: a knot's neighbours on
its own envelope stand two entries away. Computed indices are unsigned in the hot loops, where
numba would otherwise test each for being negative.
"""

from collections.abc import Iterator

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
# Rows of an elimination whose product is sure to stay within the range of float64.
ROWS_IN_RANGE = 32
# Samples of an envelope that the processor draws in one step, and the most drawn in excess.
LANES = 8
OVERRUN = 64


def solve(
    signals: Array, scales: Array, modes: Array, *, n_modes: int, n_sifts: int | None
) -> Array:
    """Fill ``modes[:, :n_modes]`` with IMFs times `scales`. Return who met the stop rule."""
    converged = np.ones(len(signals), bool)
    for k, (imfs, met_rule) in enumerate(sift(signals, n_modes, n_sifts)):
        np.multiply(imfs, scales[:, np.newaxis], out=modes[:, k])
        converged &= met_rule
    return converged


def sift(signals: Array, n_modes: int, n_sifts: int | None) -> Iterator[tuple[Array, Array]]:
    """Yield every signal's next IMF, in one array that is reused, and who met the stop rule.

    `signals` is ``(n_signals, n_times)`` and may be overwritten.
    """
    rests = np.ascontiguousarray(signals, np.float64)
    imfs = np.empty_like(rests)
    use_rule = n_sifts is None
    limit = int(n_sifts or MAX_SIFTS)
    for _ in range(n_modes):
        sifts = _extract_imfs(rests, imfs, limit, use_rule)
        yield imfs, (sifts < limit) | (not use_rule)


@jit
def _extract_imfs(rests: Array, imfs: Array, limit: int, use_rule: bool) -> Array:
    """Move the first IMF of each row of `rests` to `imfs`, and return the sifts that each took."""
    n_signals, n_times = rests.shape
    most_knots = n_times + 2 * N_MIRRORED
    is_turn = np.empty(n_times, np.uint8)
    all_extrema = np.empty(n_times, np.int64)
    knots = np.empty((2, most_knots))
    system = np.empty((4, most_knots))
    envelopes = np.empty((2, 3 * n_times + OVERRUN))  # The signal between its mirror images.
    sifts = np.empty(n_signals, np.int64)

    for row in range(n_signals):
        rest, imf = rests[row], imfs[row]
        exists = _copy_and_square(rest, imf) >= NEGLIGIBLE_POWER * n_times
        is_settled = False
        sifts[row] = 0
        while exists and sifts[row] < limit:
            extrema = all_extrema[: _find_extrema(imf, is_turn, all_extrema)]
            exists = len(extrema) >= 3
            is_balanced = exists and use_rule and _is_balanced(imf, extrema)
            if not exists or (is_settled and is_balanced):
                break
            times, values = _place_knots(imf, extrema, knots)
            _write_equations(times, values, system)
            _solve_equations(system, len(times))
            _draw_envelopes(times, values, system, envelopes, n_times)
            removed_share = _subtract_mean(envelopes, imf)
            is_settled = is_balanced and removed_share < ENERGY_SHARE
            sifts[row] += 1
        for i in range(n_times):
            imf[i] = imf[i] if exists else 0.0
            rest[i] -= imf[i]
    return sifts


@jit
def _copy_and_square(source: Array, copy: Array) -> float:
    """Copy a signal, and return its energy."""
    energy = 0.0
    for i in range(len(source)):
        copy[i] = source[i]
        energy += source[i] * source[i]
    return energy


@jit
def _subtract_mean(envelopes: Array, x: Array) -> float:
    """Subtract the envelopes' mean from `x`, and return its energy over that which `x` had."""
    energy = removed = 0.0
    for i in range(len(x)):
        mean = (envelopes[0, len(x) + i] + envelopes[1, len(x) + i]) / 2
        energy += x[i] * x[i]
        removed += mean * mean
        x[i] -= mean
    return removed / energy


@jit
def _find_extrema(x: Array, is_turn: Array, extrema: Array) -> int:
    """List the extrema without branching on the slope, and return their number."""
    n_flat = 0
    for i in range(len(x) - 2):
        bend = (x[i + 1] - x[i]) * (x[i + 2] - x[i + 1])
        is_turn[i] = bend < 0
        n_flat += bend == 0
    if n_flat:
        return _find_extrema_of_runs(x, extrema)
    # Every sample is written down, and only an extremum is kept from being overwritten.
    count = np.uint64(0)
    for i in range(len(x) - 2):
        extrema[count] = i + 1
        count += is_turn[i]
    return int(np.int64(count))


@jit
def _find_extrema_of_runs(x: Array, extrema: Array) -> int:
    """List the extrema of a signal with flat runs, each of which counts once, at its middle."""
    count = first = 0
    for last in range(len(x) - 1):
        if x[last + 1] == x[last]:
            continue
        is_above_previous = x[last] > x[first - 1]
        is_above_next = x[last] > x[last + 1]
        if first > 0 and is_above_previous == is_above_next:
            # Halves round to even, so that neither side is favoured.
            extrema[count] = np.rint((first + last) / 2)
            count += 1
        first = last + 1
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
def _place_knots(x: Array, extrema: Array, knots: Array) -> tuple[Array, Array]:
    """Return the times and values of the extrema, with their mirror images at each end."""
    times, values = knots[0], knots[1]
    for j in range(len(extrema)):
        times[N_MIRRORED + j] = extrema[j]
        values[N_MIRRORED + j] = x[np.uint64(extrema[j])]
    first, last = N_MIRRORED, N_MIRRORED + len(extrema) - 1
    first -= _mirror(x, knots, first, len(extrema), inward=1)
    last += _mirror(x, knots, last, len(extrema), inward=-1)
    return times[first : last + 1], values[first : last + 1]


@jit
def _mirror(x: Array, knots: Array, outer: int, n_extrema: int, inward: int) -> int:
    """Write mirror images beyond the knot `outer`, by Rilling's rules. Return their number.

    `inward` is the step from `outer` to the next extremum: 1 at the start, and -1 at the end.
    """
    times, values = knots[0], knots[1]
    end = 0 if inward > 0 else len(x) - 1
    second = outer + inward
    # Both envelopes must reach past the end, so the one with the shorter reach decides.
    shorter = outer + inward * (N_MIRRORED - 1 if n_extrema > N_MIRRORED else n_extrema - 2)
    end_overshoots = (x[end] - values[second]) * (values[outer] - values[second]) <= 0
    reaches_end = abs(times[shorter] - times[outer]) >= abs(times[outer] - end)

    if end_overshoots:
        # The end sample counts as one more extremum, and is the axis.
        axis = outer - inward
        times[axis], values[axis] = end, x[end]
        return 1 + _reflect(knots, axis, min(n_extrema, N_MIRRORED - 1), inward)
    if reaches_end:
        return _reflect(knots, outer, min(n_extrema - 1, N_MIRRORED), inward)
    # About the end sample, an extremum would stand beside its own image. Swapping the images in
    # pairs keeps the envelopes alternating.
    n_images = min(n_extrema - n_extrema % 2, N_MIRRORED)
    for image in range(n_images):
        partner = image + 1 if image % 2 == 0 else image - 1
        source, target = outer + inward * partner, outer - inward * (image + 1)
        times[target], values[target] = 2 * end - times[source], values[source]
    return n_images


@jit
def _reflect(knots: Array, axis: int, n_images: int, inward: int) -> int:
    """Mirror the `n_images` knots next to the knot `axis` about it, and return `n_images`."""
    times, values = knots[0], knots[1]
    for distance in range(1, n_images + 1):
        source, target = axis + inward * distance, axis - inward * distance
        times[target], values[target] = 2 * times[axis] - times[source], values[source]
    return n_images


@jit
def _write_equations(times: Array, values: Array, system: Array) -> None:
    """Write the equations for the slopes of both not-a-knot splines at their knots.

    Row ``j`` reads ``lower * slope[j - 2] + diagonal * slope[j] + upper * slope[j + 2] = right``.
    """
    lower, diagonal, upper, right = system[0], system[1], system[2], system[3]
    n_knots = len(times)
    # The curvature is continuous at each inner knot.
    for j in range(n_knots - 4):
        before, after = times[j + 2] - times[j], times[j + 4] - times[j + 2]
        rise_before, rise_after = values[j + 2] - values[j], values[j + 4] - values[j + 2]
        weighted_rise = after * after * rise_before + before * before * rise_after
        lower[j + 2] = after
        diagonal[j + 2] = 2 * (before + after)
        upper[j + 2] = before
        right[j + 2] = 3 * weighted_rise / (before * after)
    # At each end of each spline, the last two pieces are one cubic.
    for j, inward in ((0, 2), (1, 2), (n_knots - 2, -2), (n_knots - 1, -2)):
        second, third, fourth = j + inward, j + 2 * inward, j + 3 * inward
        near = times[second] - times[j]
        chord = (values[second] - values[j]) / near
        if 0 <= fourth < n_knots:
            far = times[third] - times[second]
            far_chord = (values[third] - values[second]) / far
            diagonal[j], neighbour = far, near + far
            right[j] = ((3 * near + 2 * far) * far * chord + near * near * far_chord) / neighbour
        else:  # Three knots are too few, so this spline is natural.
            diagonal[j], neighbour, right[j] = 2.0, 1.0, 3 * chord
        lower[j], upper[j] = (0.0, neighbour) if inward > 0 else (neighbour, 0.0)


@jit
def _solve_equations(system: Array, n_rows: int) -> None:
    """Replace ``right`` by the slopes, by Gaussian elimination."""
    lower, diagonal, upper, right = system[0], system[1], system[2], system[3]
    # Rows are cross-multiplied, so that none waits for a division, and scaled back now and then.
    one_back = two_back = (1.0, 0.0, 0.0)
    for start in range(0, n_rows, ROWS_IN_RANGE):
        for j in range(np.uint64(start), np.uint64(min(start + ROWS_IN_RANGE, n_rows))):
            pivot, pivot_upper, pivot_right = two_back
            row = (
                pivot * diagonal[j] - lower[j] * pivot_upper,
                pivot * upper[j],
                pivot * right[j] - lower[j] * pivot_right,
            )
            diagonal[j], upper[j], right[j] = row
            one_back, two_back = row, one_back
        one_back = (1.0, one_back[1] / one_back[0], one_back[2] / one_back[0])
        two_back = (1.0, two_back[1] / two_back[0], two_back[2] / two_back[0])
    for j in range(n_rows):
        inverse = 1 / diagonal[j]
        upper[j] *= inverse
        right[j] *= inverse
    one_ahead = two_ahead = 0.0
    for from_end in range(n_rows):
        i = np.uint64(n_rows - 1 - from_end)
        right[i] = slope = right[i] - upper[i] * two_ahead
        one_ahead, two_ahead = slope, one_ahead


@jit
def _draw_envelopes(
    times: Array, values: Array, system: Array, envelopes: Array, n_times: int
) -> None:
    """Evaluate both splines at every sample, from the slopes in the last row of `system`."""
    squares, cubes, slopes = system[0], system[1], system[3]
    n_pieces = len(times) - 2
    for j in range(n_pieces):
        inverse_width = 1 / (times[j + 2] - times[j])
        chord = (values[j + 2] - values[j]) * inverse_width
        bend = (slopes[j] + slopes[j + 2] - 2 * chord) * inverse_width
        squares[j] = (chord - slopes[j]) * inverse_width - bend
        cubes[j] = bend * inverse_width
    # Loops of one length run several times faster than loops of many. So a short piece is drawn
    # as long as the usual one, and the next piece overwrites the excess.
    usual = min(3 * n_times // n_pieces, OVERRUN - 1)
    for j in range(n_pieces):
        start, stop = n_times + int(times[j]), n_times + int(times[j + 2])
        n_steps = max(stop - start, usual) // LANES + 1
        value, slope, square, cube = values[j], slopes[j], squares[j], cubes[j]
        offset = 0.0
        for i in range(n_steps * LANES):
            height = value + offset * (slope + offset * (square + offset * cube))
            envelopes[j % 2, np.uint64(start + i)] = height
            offset += 1
