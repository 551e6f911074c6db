from ._base import Augmenter as Augmenter
from ._noise import WhiteNoiseAugmenter as WhiteNoiseAugmenter
from ._noise import add_noise as add_noise
from ._speed import SpeedAugmenter as SpeedAugmenter
