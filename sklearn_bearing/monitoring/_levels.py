"""The levels in dB that are followed over time, and the column that each has."""

import numpy as np

from sklearn_bearing._utils.arrays import Array, segment_means
from sklearn_bearing.geometry import Bearing
from sklearn_bearing.novelty import spectrum_profile
from sklearn_bearing.spectral import envelope_spectrum, noise_floor, velocity_rms

# Histories store these columns: a change to any of them needs a new format of the history.
N_BANDS = 14
TOP_SHARE = 0.875
LINE_NAMES = ("inner", "outer", "ball", "cage", "shaft")
BANDS = slice(0, N_BANDS)
KURTOSIS, OVERALL, LOW, BROAD, VELOCITY = range(N_BANDS, N_BANDS + 5)
LINES = slice(VELOCITY + 1, VELOCITY + 1 + len(LINE_NAMES))
# A finer spectrum, for the waterfall. It raises no alarm: a tone that drifts would.
N_FINE = 4 * N_BANDS
SPECTRUM = slice(LINES.stop, LINES.stop + N_FINE)
N_LEVELS = SPECTRUM.stop

N_SLICES = 8
SHORTEST_SLICE = 64
SEGMENT = 1024
# Wear and poor lubrication hiss above this; damage that is far gone also shakes the range below.
LOW_HZ = 5000.0

FEWEST_TURNS, SEGMENT_TURNS = 10, 40
SPEED_ERRORS = np.arange(0.94, 1.03, 0.0005)
HARMONICS = np.arange(1, 4)
# The best comb that a search finds in noise alone stands about this high.
NOISE_COMB_DB = 8.0


def measure_levels(
    samples: Array,
    fs: float | None,
    rpm: float | None = None,
    bearing: Bearing | None = None,
    *,
    is_velocity: bool = False,
) -> Array:
    """Return one channel's levels. Those that need an unknown rate or speed stay constant."""
    levels = np.zeros(N_LEVELS)
    levels[BANDS], levels[KURTOSIS], levels[SPECTRUM] = _typical_profile(samples)
    power = 10 ** (levels[BANDS] / 10) * TOP_SHARE / N_BANDS
    n_low = np.sum(band_centres(fs) < LOW_HZ) if fs else N_BANDS // 2
    levels[[OVERALL, LOW]] = 10 * np.log10([power.sum(), power[: max(n_low, 1)].sum()])
    levels[BROAD] = levels[BANDS].mean()
    levels[LINES] = NOISE_COMB_DB
    if fs:
        units = "mm/s" if is_velocity else "g"
        velocity = velocity_rms(_without_knocks(samples), fs, units=units, rpm=rpm)
        levels[VELOCITY] = 20 * np.log10(max(float(velocity), 1e-100))
    if fs and rpm and bearing and len(samples) / fs * rpm / 60 >= FEWEST_TURNS:
        levels[LINES] = _comb_heights(samples, fs, rpm, bearing)
    return levels


def band_centres(fs: float, n_bands: int = N_BANDS) -> Array:
    """Return the middle of each band in Hz."""
    return (np.arange(n_bands) + 0.5) / n_bands * TOP_SHARE * fs / 2


def _typical_profile(samples: Array) -> tuple[Array, float, Array]:
    """Return the bands, the kurtosis and the finer spectrum, each as its median over slices.

    A fault strikes in every slice, and a stray knock in one.
    """
    n_slices = int(np.clip(len(samples) // SHORTEST_SLICE, 1, N_SLICES))
    slices = samples[: len(samples) // n_slices * n_slices].reshape(n_slices, -1)
    profiles = spectrum_profile(slices, n_bands=N_FINE, between=(0, TOP_SHARE), segment=SEGMENT)
    fine, kurtosis = profiles[:, 0, :-1], profiles[:, 0, -1]
    bands = 10 * np.log10(segment_means(10 ** (fine / 10), N_BANDS))
    return np.median(bands, axis=0), float(np.median(kurtosis)), np.median(fine, axis=0)


def _without_knocks(samples: Array) -> Array:
    """Blank what towers over the rest: a knock or a loose cable reads as a false velocity."""
    low, high = np.quantile(samples[:: 1 + len(samples) // 4096], [0.05, 0.95])
    centred = samples - float(low + high) / 2
    return np.where(np.abs(centred) > 2 * (high - low), 0, centred)


def _comb_heights(samples: Array, fs: float, rpm: float, bearing: Bearing) -> Array:
    """Return how far each source's harmonics stand over the envelope's noise, at their best."""
    orders = bearing.orders | {"shaft": 1.0}
    rates = np.array([orders[name] * rpm / 60 for name in LINE_NAMES])
    combs = rates[:, np.newaxis, np.newaxis] * np.outer(SPEED_ERRORS, HARMONICS)
    segment = round(SEGMENT_TURNS * 60 / rpm * fs)
    heights = np.full(len(LINE_NAMES), NOISE_COMB_DB)
    for low in (fs / 16, fs / 8, fs / 4):
        frequencies, depth = envelope_spectrum(samples, fs, band=(low, 2 * low), segment=segment)
        power = np.square(depth, dtype=float)
        prominence = 10 * np.log10(np.maximum(power / (noise_floor(power) + 1e-100), 1))
        found = np.interp(combs, frequencies, prominence, right=0).mean(axis=-1)
        heights = np.maximum(heights, found.max(axis=-1))
    return heights
