"""Join transformers along the channel axis."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer

from sklearn_bearing._utils.arrays import Array, float_type, with_channel_axis
from sklearn_bearing._utils.base import WindowTransformer
from sklearn_bearing._utils.params import check_params
from sklearn_bearing._utils.validation import check_windows
from sklearn_bearing.decomposition._base import Decomposer


class ChannelUnion(WindowTransformer):
    """Apply several transformers to the same windows, and join their outputs as channels.

    `transform` returns ``(n_windows, n_channels_out, n_times)``, in the order of the list. As in
    ``FeatureUnion``, ``set_params(vmd__alpha=500)`` reaches into the transformer named "vmd", and
    ``set_params(vmd="drop")`` replaces it.

    Parameters
    ----------
    transformer_list : list of (str, transformer)
        Named transformers that keep the length of a window. A 2-D output is one channel.
        "passthrough" stands for the input itself, and "drop" for nothing.

    Attributes
    ----------
    transformers_ : dict of str to transformer
        Fitted clones, without the dropped ones. "passthrough" stays a string.
    window_shape_ : tuple of int
        ``(n_channels, n_times)`` seen in `fit`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bearing.decomposition import EMDTransformer, VMDTransformer
    >>> union = ChannelUnion([("vmd", VMDTransformer()), ("emd", EMDTransformer())])
    >>> X = np.random.default_rng(0).normal(size=(3, 512))
    >>> union.set_params(vmd__n_modes=2).fit_transform(X).shape
    (3, 6, 512)
    """

    _parameter_constraints: dict[str, Any] = {"transformer_list": [list, tuple]}
    _saved_state = ("transformers_",)

    def __init__(self, transformer_list: list[tuple[str, Any]]) -> None:
        self.transformer_list = transformer_list

    @property
    def is_windowwise(self) -> bool:
        """Whether every transformer treats each window on its own."""
        return all(
            isinstance(part, str) or getattr(part, "is_windowwise", False)
            for part in self._parts().values()
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters; with `deep`, also each transformer and its own parameters."""
        params: dict[str, Any] = super().get_params(deep=False)
        for name, part in self._parts().items() if deep else ():
            params[name] = part
            if hasattr(part, "get_params"):
                params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set the list, then any transformers by name, then their own parameters."""
        self.transformer_list = params.pop("transformer_list", self.transformer_list)
        if params.keys() & self._parts().keys():
            self.transformer_list = [
                (name, params.pop(name, part)) for name, part in self.transformer_list
            ]
        super().set_params(**params)
        return self

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit a clone of each transformer.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, in any units.
        y : array-like of shape (n_windows,), default=None
            Passed on to the transformers.

        Returns
        -------
        self
        """
        windows = self._start_fit(X)
        for part in self._fitted().values():
            part.fit(windows, y)
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Array:
        """Join each transformer's own ``fit_transform``. The parameters are those of `fit`."""
        windows = self._start_fit(X)
        for part in self._fitted().values():
            if isinstance(part, Decomposer):
                part.fit(windows)
        return self._join(windows, lambda part: part.fit_transform(windows, y))

    def _transform(self, X: Array) -> Array:
        return self._join(X, lambda part: part.transform(X))

    def _parts(self) -> dict[str, Any]:
        try:
            return dict(self.transformer_list)
        except (TypeError, ValueError):  # Only `fit` may object to a parameter.
            return {}

    def _fitted(self) -> dict[str, Any]:
        return {
            name: FunctionTransformer() if part == "passthrough" else part
            for name, part in self.transformers_.items()
        }

    def _start_fit(self, X: ArrayLike) -> Array:
        check_params(self)
        parts = {name: part for name, part in self._parts().items() if part != "drop"}
        if not parts or len(self._parts()) != len(self.transformer_list):
            raise ValueError(
                "transformer_list must hold (name, transformer) pairs with distinct names, at "
                f"least one of them not dropped, but it is {self.transformer_list!r}."
            )
        for name, part in parts.items():
            if not isinstance(name, str) or "__" in name or name == "transformer_list":
                raise ValueError(f"{name!r} cannot name a transformer in transformer_list.")
            if part != "passthrough" and not hasattr(part, "transform"):
                raise ValueError(f"{name!r} in transformer_list is no transformer: {part!r}.")
        windows = check_windows(self, X, reset=True)
        self.transformers_ = {name: clone(part, safe=False) for name, part in parts.items()}
        return windows

    def _join(self, X: Array, apply: Callable[[Any], ArrayLike]) -> Array:
        parts, outputs, widths = self._fitted(), {}, []
        for name, part in parts.items():
            # Decompositions write straight into the result, or it would be in memory twice.
            if isinstance(part, Decomposer):
                widths.append(part._count_outputs(X))
                continue
            output = outputs[name] = with_channel_axis(np.asarray(apply(part)))
            if output.ndim != 3 or output.shape[::2] != (len(X), X.shape[-1]):
                raise ValueError(
                    f"The transformer {name!r} turned windows of shape {X.shape} into "
                    f"{output.shape}. ChannelUnion needs their number and length kept."
                )
            widths.append(output.shape[1])
        out = np.empty((len(X), sum(widths), X.shape[-1]), float_type(X))
        for name, channels in zip(parts, np.split(out, np.cumsum(widths)[:-1], 1), strict=True):
            if name in outputs:
                channels[...] = outputs[name]
            else:
                parts[name]._fill(X, channels)
        return out
