"""An estimator as plain JSON values, with its arrays set aside."""

import dataclasses
import math
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.persistence._classes import SCIKIT_LEARN, name_class

_ROUTED_METHODS = ("fit", "predict", "predict_proba", "decision_function", "transform", "score")


class Encoder:
    """Turns values into JSON. Each object in it has one key that says what it stands for."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}

    def encode(self, value: Any, where: str) -> Any:
        """Encode a value; `where` names it in an error."""
        if isinstance(value, np.ndarray):
            return self._array(value, where)
        if isinstance(value, np.generic):
            return {"scalar": self._array(np.asarray(value), where)}
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) in (list, tuple):
            items = [self.encode(item, f"{where}[{at}]") for at, item in enumerate(value)]
            return items if type(value) is list else {"tuple": items}
        if type(value) is dict:
            return {
                "dict": [
                    self.encode([key, item], f"{where}[{key!r}]") for key, item in value.items()
                ]
            }
        if isinstance(value, np.random.RandomState):
            return {"random_state": self.encode(value.get_state(), where)}
        if name := name_class(type(value)):
            return self._instance(name, value)
        raise ValueError(
            f"A model file cannot hold {where}, which is a {type(value).__name__}. {_advice(value)}"
        )

    def _array(self, array: Array, where: str) -> Any:
        if array.dtype.kind not in "biufcU":
            return {"objects": self.encode(array.ravel().tolist(), where), "shape": array.shape}
        member = f"arrays/{len(self.arrays)}.npy"
        self.arrays[member] = array
        return {"array": member}

    def _instance(self, name: str, value: Any) -> dict[str, Any]:
        if isinstance(value, BaseEstimator):
            params = value.get_params(deep=False)
        else:
            params = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        state = {key: item for key, item in vars(value).items() if key not in params}
        node: dict[str, Any] = {"class": name}
        if state.pop("_metadata_request", None) is not None:
            routing = value.get_metadata_routing()
            node["requests"] = {
                method: requests
                for method in _ROUTED_METHODS
                if hasattr(value, f"set_{method}_request")
                and (requests := getattr(routing, method).requests)
            }
        parts = {"params": params, "state": state}
        if state.pop("net_", None) is not None:
            parts["weights"] = value.get_weights()
        owner = type(value).__name__
        for part, items in parts.items():
            node[part] = {key: self.encode(item, f"{owner}.{key}") for key, item in items.items()}
        return node


def _advice(value: Any) -> str:
    if hasattr(value, "best_estimator_"):
        return "Save its best_estimator_."
    if isinstance(value, BaseEstimator):
        known = ", ".join(name.rpartition(".")[2] for name in SCIKIT_LEARN)
        return f"It holds this package's estimators, and scikit-learn's {known}."
    return "If only training needs it, set that parameter to None before saving."
