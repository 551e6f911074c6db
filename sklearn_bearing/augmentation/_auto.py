"""The augmentation that ``augment="auto"`` stands for."""

from sklearn.pipeline import Pipeline

from sklearn_bearing._utils.random import Seed
from sklearn_bearing.augmentation._compose import RandomApply
from sklearn_bearing.augmentation._noise import NoiseAugmenter
from sklearn_bearing.augmentation._noise_source import NOISE_KINDS
from sklearn_bearing.augmentation._ripple import RippleAugmenter
from sklearn_bearing.augmentation._speed import SpeedAugmenter


def make_auto_augmenter(random_state: Seed = None) -> RandomApply:
    """Return what ``augment="auto"`` means, for every network and every recipe.

    A fifth of the windows stay untouched, so that the exact resonances are learnt. Of the rest,
    70% get a speed change of up to 3%, and 70% a ripple on the low spectrum. Then 80% get white
    noise at -13 to +3 dB, and 40% noise of one of the other kinds at -8 to +6 dB.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
        Seed of every draw. A network uses its own in place of this one.

    Returns
    -------
    RandomApply
        Unfitted. Its steps are named ``speed``, ``ripple``, ``other`` and ``white``.

    Examples
    --------
    >>> from sklearn_bearing.augmentation import make_auto_augmenter
    >>> milder = make_auto_augmenter().set_params(augment__white__snr_db=(0, 10))
    >>> milder.augment["white"]
    NoiseAugmenter(snr_db=(0, 10))
    """
    others = [kind for kind in NOISE_KINDS if kind != "white"]
    steps = [
        ("speed", SpeedAugmenter(probability=0.7)),
        ("ripple", RippleAugmenter()),
        ("other", NoiseAugmenter(others, snr_db=(-8, 6), probability=0.4)),
        ("white", NoiseAugmenter("white", snr_db=(-13, 3), probability=0.8)),
    ]
    return RandomApply(Pipeline(steps), probability=0.8, random_state=random_state)
