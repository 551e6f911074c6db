"""What training recordings would look like over a higher floor of white noise."""

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.novelty._departure import Departure

# From a floor that barely shows in the deepest dips, to one that is louder than the machine.
SNRS_DB = range(39, -7, -3)
_NOISE_KURTOSIS = 3


def add_floor(profiles: Array, snr_db: float) -> tuple[Array, Array]:
    """Return the profiles with white noise added, and how much of each one's shape still shows.

    The second is the factor by which the noise shrinks a small change of the spectrum.
    """
    power, kurtosis = 10 ** (profiles[..., :-1] / 10), 10 ** (profiles[..., -1:] / 10)
    noise_share = 10 ** (-snr_db / 10)
    noisy = power + noise_share * power.mean(axis=-1, keepdims=True)
    diluted = _NOISE_KURTOSIS + (kurtosis - _NOISE_KURTOSIS) / (1 + noise_share) ** 2
    visible = np.sqrt(np.mean(np.square(power / noisy), axis=(1, 2)))
    return 10 * np.log10(np.dstack([noisy, diluted])), visible


def allow_for_noise(clean: Departure, in_noise: list[Departure], is_healthy: Array) -> Departure:
    """Let noise explain a recording for the one label that it then fits best, if it fits.

    Noise may mislead a classifier too, so its label must be the spectrum's own first choice.
    Wear raises the floor as well, so noise never excuses a healthy label's level.
    """
    best = min(in_noise, key=lambda each: each.at_any_gain.min())
    is_explained = best.at_any_gain <= min(1, best.at_any_gain.min())
    mixed = {
        name: np.where(is_explained, vars(best)[name], own) for name, own in vars(clean).items()
    }
    for name in ("level", "level_db"):
        mixed[name] = np.where(is_healthy, vars(clean)[name], mixed[name])
    return Departure(**mixed)
