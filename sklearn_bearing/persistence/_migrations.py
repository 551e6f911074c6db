"""Bring the contents of an older model file up to the present format."""

from typing import Any

import numpy as np

from sklearn_bearing import classifiers, novelty
from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.levels import HANN_POWER, to_levels
from sklearn_bearing.persistence._classes import find_class
from sklearn_bearing.persistence._scikit_learn import SVC_NAMES
from sklearn_bearing.persistence._state import declared_state

_FORMAT_1_SEGMENT = 1024
_FORMAT_1_BANDS = (1 / 128, 0.88)


def keep_declared_state(node: Any) -> Any:
    """Rewrite format 1's JSON, which held every attribute of an estimator, private ones too."""
    if isinstance(node, list):
        return [keep_declared_state(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: keep_declared_state(item) for key, item in node.items()}
    if node.keys() >= {"class", "params", "state"} and (cls := find_class(node["class"])):
        state, declared = node["state"], declared_state(cls)
        state |= {ours: state[own] for ours, own in SVC_NAMES.items() if own in state}
        node["state"] = {key: item for key, item in state.items() if key in declared}
        if "_sklearn_output_config" in state:
            node["output"] = state["_sklearn_output_config"]
    return node


def add_novelty(model: Any, band_powers: Array, window_length: int) -> Any:
    """Wrap a model of format 1's ``train`` with the training spectra that its header kept.

    They have neither labels nor a kurtosis, so each recording vouches for itself alone, within
    the usual limits.
    """
    segment = min(_FORMAT_1_SEGMENT, window_length)
    levels = to_levels(band_powers / (HANN_POWER * segment))
    profiles = np.dstack([levels, np.full(levels.shape[:2], np.nan)])
    detector = novelty.SpectrumNovelty(
        n_bands=levels.shape[-1], between=_FORMAT_1_BANDS, segment=segment
    )
    detector.fit_profiles(profiles, [f"recording {number}" for number in range(len(profiles))])
    return classifiers.OpenSetClassifier.from_fitted(model, detector)
