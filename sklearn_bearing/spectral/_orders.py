"""Order tracking: follow the shaft's angle, and sample a signal by it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import map_coordinates

from sklearn_bearing._utils.arrays import Array, as_float
from sklearn_bearing.spectral._resample import MOST_RESAMPLED, resample

OVERSAMPLING = 2
MARGIN = 64
BLOCK_SAMPLES = 1 << 18


@dataclass(frozen=True, eq=False)
class Rotation:
    """A stretch of time in which the shaft turns, as `track_shaft` finds it.

    Parameters
    ----------
    times : ndarray of shape (n_pulses,)
        When each tachometer pulse came, in seconds.
    pulses_per_turn : int, default=1
        Pulses per turn of the shaft.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.spectral import Rotation
    >>> float(Rotation(np.arange(11) / 10).rpm(0.2, 0.7).round())
    600.0
    """

    times: Array
    pulses_per_turn: int = 1

    @property
    def turns(self) -> Array:
        """Turns of the shaft at each pulse, counted from the first."""
        return np.arange(len(self.times)) / self.pulses_per_turn

    def time_at(self, turns: ArrayLike) -> Array:
        """Return the seconds at which the shaft has made so many turns."""
        return PchipInterpolator(self.turns, self.times)(turns)

    def rpm(self, start: ArrayLike, stop: ArrayLike) -> Array:
        """Return the mean speed between two times in seconds, as far as pulses cover them."""
        span = np.clip([start, stop], self.times[0], self.times[-1])
        turns = PchipInterpolator(self.times, self.turns)(span)
        return 60 * (turns[1] - turns[0]) / (span[1] - span[0])

    def is_steady(self, share: float) -> bool:
        """Tell whether the mean speeds of the stretch's quarters agree to within a share."""
        seconds = np.diff(self.time_at(np.linspace(0, self.turns[-1], 5)))
        return bool(np.ptp(seconds) < share * seconds.mean())


def resample_to_angle(
    signal: ArrayLike, fs: float, rotation: Rotation, *, samples_per_turn: int
) -> Array:
    """Sample a signal at equal steps of shaft angle.

    The low-pass against aliasing follows the speed, in steps of 10%.

    Parameters
    ----------
    signal : array-like of shape (..., n_times)
        The samples.
    fs : float
        Sampling rate in Hz.
    rotation : Rotation
        The stretch to resample, from `track_shaft`.
    samples_per_turn : int
        The new rate. Orders up to half of it are kept.

    Returns
    -------
    ndarray of shape (..., n_angles)
        Sample ``i`` was taken at ``rotation.time_at(i / samples_per_turn)``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.spectral import Rotation, resample_to_angle
    >>> ten_turns = Rotation(np.arange(11) / 10)
    >>> resample_to_angle(np.ones(12_000), 12_000, ten_turns, samples_per_turn=64).shape
    (640,)
    """
    samples = as_float(signal)
    n_angles = int(rotation.turns[-1] * samples_per_turn)
    if samples_per_turn < 1 or n_angles * (samples.size // samples.shape[-1]) > MOST_RESAMPLED:
        raise ValueError(
            f"samples_per_turn must be at least 1 and give at most {MOST_RESAMPLED:,} samples, "
            f"but it is {samples_per_turn}."
        )
    out = np.empty((*samples.shape[:-1], n_angles), dtype=samples.dtype)
    clock = PchipInterpolator(rotation.turns, rotation.times * fs)
    for start in range(0, n_angles, BLOCK_SAMPLES):
        angles = np.arange(start, min(start + BLOCK_SAMPLES, n_angles) + 1)
        positions = clock(angles / samples_per_turn)
        strides = np.maximum(np.diff(positions), 1)
        gears = np.round(np.log(strides) / np.log(1.1))
        # Judge the gear once a turn: pulse jitter must not cut the signal into tiny pieces.
        gears = gears[np.arange(len(gears)) // samples_per_turn * samples_per_turn]
        cuts = np.flatnonzero(np.diff(gears, prepend=-1, append=-1))
        for first, last in pairwise(cuts):
            out[..., start + first : start + last] = _interpolate(
                samples, positions[first:last], stride=1.1 ** gears[first]
            )
    return out


def _interpolate(samples: Array, positions: Array, *, stride: float) -> Array:
    """Read `samples` at fractional `positions`, keeping what one sample per `stride` can hold."""
    # Whole numbers keep the filters short and the ratio of the rates exact.
    old, new = round(16 * stride), 16
    margin = int(MARGIN * stride)
    first = max(0, int(positions[0]) - margin)
    piece = resample(samples[..., first : int(positions[-1]) + margin], old, new)
    piece = resample(piece, 1, OVERSAMPLING)
    where = [(positions - first) * OVERSAMPLING * new / old]
    return np.apply_along_axis(map_coordinates, -1, piece, where, mode="nearest")
