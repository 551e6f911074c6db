from ._confusion import plot_confusion as plot_confusion
from ._denoising import DenoisingDisplay as DenoisingDisplay
from ._diagnosis import DiagnosisDisplay as DiagnosisDisplay
from ._embedding import EmbeddingDisplay as EmbeddingDisplay
from ._history import HistoryDisplay as HistoryDisplay
from ._modes import ModesDisplay as ModesDisplay
from ._noise_curve import NoiseCurveDisplay as NoiseCurveDisplay
