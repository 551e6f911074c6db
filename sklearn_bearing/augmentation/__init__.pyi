from ._auto import make_auto_augmenter as make_auto_augmenter
from ._base import Augmenter as Augmenter
from ._compose import RandomApply as RandomApply
from ._noise import NoiseAugmenter as NoiseAugmenter
from ._noise import WhiteNoiseAugmenter as WhiteNoiseAugmenter
from ._noise import add_noise as add_noise
from ._noise_source import NOISE_KINDS as NOISE_KINDS
from ._speed import SpeedAugmenter as SpeedAugmenter
