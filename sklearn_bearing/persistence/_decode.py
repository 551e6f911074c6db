"""Rebuild an estimator from plain JSON values and arrays."""

import math
from typing import Any

import numpy as np
from sklearn import config_context

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing.persistence._classes import find_class

MAX_WINDOW_SAMPLES = 1 << 24


class Decoder:
    """Undoes `Encoder`, and puts networks on `device`."""

    def __init__(self, arrays: dict[str, Array], device: str) -> None:
        self.arrays = arrays
        self.device = device

    def decode(self, node: Any) -> Any:
        """Return the value that a JSON node stands for."""
        match node:
            case None | bool() | int() | float() | str():
                return node
            case list():
                return [self.decode(item) for item in node]
            case {"array": str(member)}:
                return self.arrays[member]
            case {"scalar": array}:
                return self.decode(array)[()]
            case {"float": str(text)}:
                return float(text)
            case {"tuple": list(items)}:
                return tuple(self.decode(items))
            case {"dict": list(pairs)}:
                return dict(self.decode(pairs))
            case {"objects": list(items), "shape": list(shape)}:
                return np.fromiter(self.decode(items), dtype=object).reshape(shape)
            case {"random_state": state}:
                generator = np.random.RandomState()
                generator.set_state(self.decode(state))
                return generator
            case {"class": str(name), "params": dict(), "state": dict()}:
                return self._instance(name, node)
        raise ValueError(f"unknown entry {node!r:.60}")

    def _instance(self, name: str, node: dict[str, Any]) -> Any:
        cls = find_class(name)
        if cls is None:
            raise ValueError(f"{name} is not a class that a model file may name")
        params = self._each(node["params"])
        # A device belongs to the machine, and a Pipeline would unpickle what is in its cache.
        local = {"device": self.device, "memory": None}
        instance = cls(**{key: local.get(key, value) for key, value in params.items()})
        for key, value in self._each(node["state"]).items():
            if key.startswith("__") or callable(getattr(cls, key, None)) or key in local:
                raise ValueError(f"{key} is not fitted state of {name}")
            vars(instance)[key] = value
        if math.prod(map(int, getattr(instance, "window_shape_", ()))) > MAX_WINDOW_SAMPLES:
            raise ValueError(f"a window may hold at most {MAX_WINDOW_SAMPLES:,} samples")
        with config_context(enable_metadata_routing=True):
            for method, requests in node.get("requests", {}).items():
                getattr(instance, f"set_{method}_request")(**requests)
        if "weights" in node:
            instance.set_weights(self._each(node["weights"]))
        return instance

    def _each(self, nodes: dict[str, Any]) -> dict[str, Any]:
        return {key: self.decode(node) for key, node in nodes.items()}
