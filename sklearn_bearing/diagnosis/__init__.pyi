from ._diagnose import diagnose as diagnose
from ._features import EnvelopeFeatures as EnvelopeFeatures
from ._result import Diagnosis as Diagnosis
from ._result import Peak as Peak
