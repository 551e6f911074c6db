"""Log power in bands of equal width."""

from numbers import Integral

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval
from sklearn_bearing.features._base import ChannelFeatures
from sklearn_bearing.spectral import band_power


class BandPower(ChannelFeatures):
    """Power in dB of equal bands from zero to half the sampling rate.

    The output has shape ``(n_windows, n_channels * n_bands)``.

    Parameters
    ----------
    n_bands : int, default=128
        Bands in each channel.
    relative : bool, default=False
        Whether to measure against the channel's mean band, which removes the sensor's gain.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing import BandPower
    >>> X = np.sin(2 * np.pi * 0.3 * np.arange(2048))[np.newaxis]
    >>> bands = BandPower(n_bands=4).fit(X)
    >>> bands.get_feature_names_out()[bands.transform(X).argmax()]
    'ch0_band2'
    """

    _parameter_constraints = {
        "n_bands": [Interval(Integral, 1, None, closed="left")],
        "relative": ["boolean"],
    }

    def __init__(self, n_bands: int = 128, *, relative: bool = False) -> None:
        self.n_bands = n_bands
        self.relative = relative

    def _names(self) -> list[str]:
        return [f"band{band}" for band in range(self.n_bands)]

    def _features(self, block: Array) -> Array:
        power = band_power(block, self.n_bands)
        mean = power.mean(axis=-1, keepdims=True) + 1e-200
        # The floor keeps an empty band from turning rounding errors into features.
        return 10 * np.log10((power / mean + 1e-10) * (1 if self.relative else mean))
