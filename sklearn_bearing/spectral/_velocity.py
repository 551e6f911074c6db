"""Vibration velocity, by which the standards grade a machine."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft
from scipy.constants import g, inch

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.spectral._power import power_spectrum

MILLIMETRES = {"g": 1000 * g, "m/s2": 1000.0, "mm/s": 1.0, "in/s": 1000 * inch}
ACCELERATIONS = ("g", "m/s2")
# ISO 20816-3 measures from 10 to 1,000 Hz, and from 2 Hz on shafts under 600 rpm.
LOW_HZ, HIGH_HZ = 10.0, 1000.0
SLOW_RPM, SLOW_LOW_HZ = 600.0, 2.0
SEGMENT_SECONDS = 8


def velocity_rms(
    signal: ArrayLike, fs: float, *, units: str = "m/s2", rpm: float | None = None
) -> Array:
    """Measure the RMS velocity in mm/s over the band of ISO 20816-3.

    The band is 10 to 1,000 Hz, or to half of `fs` if that is less. Acceleration is integrated
    in the spectrum, so an offset or a drift does no harm.

    Parameters
    ----------
    signal : array-like of shape (..., n_times)
        Acceleration or velocity. Under half a second of it cannot resolve the band's low end.
    fs : float
        Sampling rate in Hz.
    units : {"m/s2", "g", "mm/s", "in/s"}, default="m/s2"
        Those of `signal`.
    rpm : float, optional
        The shaft's speed. Under 600 rpm the band starts at 2 Hz. Just above, it starts low
        enough to hold the shaft's whole line.

    Returns
    -------
    float or ndarray of shape (...)
        In mm/s. float32 stays float32.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.spectral import velocity_rms
    >>> unbalance = 0.1 * np.sin(2 * np.pi * 25 * np.arange(20_000) / 10_000)
    >>> float(velocity_rms(unbalance, 10_000, units="g").round(1))
    4.4
    """
    if units not in MILLIMETRES:
        raise ValueError(f"A velocity takes units among {', '.join(MILLIMETRES)}, not {units!r}.")
    if not 2 * LOW_HZ < fs < np.inf:
        raise ValueError(f"A velocity takes a sampling rate above {2 * LOW_HZ:g} Hz, not {fs}.")
    segment = fft.next_fast_len(int(SEGMENT_SECONDS * fs), real=True)
    frequencies, power = power_spectrum(signal, fs, segment=segment)
    # The taper spreads a line over two bins on either side, and an offset or a drift likewise.
    spread = 2 * frequencies[:2].max()
    low = LOW_HZ if rpm is None else min(LOW_HZ, rpm / 60 - spread)
    if rpm is not None and rpm < SLOW_RPM:
        low = SLOW_LOW_HZ
    inside = (frequencies >= max(low, spread, SLOW_LOW_HZ)) & (frequencies <= HIGH_HZ)
    gain = np.full(inside.sum(), MILLIMETRES[units])
    if units in ACCELERATIONS:
        gain /= 2 * np.pi * frequencies[inside]
    return np.sqrt(power[..., inside] @ gain**2).astype(power.dtype)
