from ._base import Augmenter as Augmenter
from ._compose import RandomApply as RandomApply
from ._noise import WhiteNoiseAugmenter as WhiteNoiseAugmenter
from ._noise import add_noise as add_noise
from ._speed import SpeedAugmenter as SpeedAugmenter
