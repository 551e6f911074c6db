from ._band_power import BandPower as BandPower
from ._entropy import PermutationEntropy as PermutationEntropy
from ._gadf import GADF as GADF
from ._singular_values import SingularValues as SingularValues
from ._statistics import SpectrumStatistics as SpectrumStatistics
from ._statistics import TimeStatistics as TimeStatistics
