"""What every fold of an evaluation or a search shares, and the noise that its tests meet."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer
from sklearn.utils import check_consistent_length, check_random_state

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.params import Interval, StrOptions
from sklearn_bearing.augmentation import add_noise
from sklearn_bearing.model_selection._noise import check_noise

SHARED_CONSTRAINTS = {
    "hold_out": [str, None],
    "noise_reference": [StrOptions({"window", "set"})],
    "n_jobs": [
        Interval(Integral, None, -1, closed="right"),
        Interval(Integral, 1, None, closed="left"),
        StrOptions({"auto"}),
        None,
    ],
}


@dataclass(frozen=True)
class Task:
    """The raw windows, the noise to test them in, the user's scorers, and what is held out."""

    X: Array
    y: Array
    meta: pd.DataFrame
    rpm: Array | None
    levels: tuple[float, ...]
    noise: Any
    noise_reference: str
    scorers: dict[str, Callable[..., float]]
    hold_out: str | None = None

    @property
    def noise_name(self) -> str | None:
        """The kind of noise in words, or None if only clean windows are tested."""
        if len(self.levels) == 1:
            return None
        kinds = np.atleast_1d(self.noise)
        return ", ".join(kinds) if kinds.dtype.kind == "U" else "recorded"

    def take(self, rows: Array) -> Self:
        """Return the same task on some of the windows."""
        rpm = None if self.rpm is None else self.rpm[rows]
        return replace(self, X=self.X[rows], y=self.y[rows], meta=self.meta.iloc[rows], rpm=rpm)

    def noisy_windows(self, rows: Array, level: float, seed: int) -> Array:
        """Return some windows in the noise that every model meets under this seed."""
        if self.noise_reference == "set":
            # A level taken from the fold alone would give away a one-bearing fold's label.
            return add_noise(self.X, level, seed, kind=self.noise, reference="set")[rows]
        fold_seed = np.random.SeedSequence([seed, int(rows[0])]).generate_state(1)[0]
        return add_noise(self.X[rows], level, int(fold_seed), kind=self.noise)


def make_task(
    windows: Any,
    snr_db: float | Iterable[float] = (),
    noise: Any = "white",
    noise_reference: str = "window",
    scoring: Any = None,
) -> Task:
    """Check the windows and the noise. Clean data, an infinite SNR, is the first level."""
    if not all(hasattr(windows, name) for name in ("X", "y", "meta")):
        raise ValueError(
            f"windows must be a Windows, not a {type(windows).__name__}. Get one from "
            "cut_windows(recordings) or Windows.from_arrays(X, y, fs)."
        )
    check_consistent_length(windows.X, windows.y, windows.meta)
    X = np.asarray(windows.X)
    asked = np.array(list(snr_db) if isinstance(snr_db, Iterable) else [snr_db], dtype=float)
    if not (asked > -np.inf).all():
        raise ValueError(f"snr_db must be numbers of dB, not {snr_db}.")
    levels = tuple(sorted({np.inf, *asked.tolist()}, reverse=True))
    if len(levels) > 1:
        noise = check_noise(noise, windows)
    elif not (isinstance(noise, str) and noise == "white"):
        raise ValueError("A kind of noise needs a level to be tested at: give snr_db (--snr).")

    speeds = pd.to_numeric(windows.meta.get("rpm", pd.Series([np.nan])), errors="coerce")
    rpm = speeds.to_numpy(float) if speeds.notna().any() else None
    y, scorers = np.asarray(windows.y), _name_scorers(scoring)
    return Task(X, y, windows.meta, rpm, levels, noise, noise_reference, scorers)


def _name_scorers(scoring: Any) -> dict[str, Callable[..., float]]:
    if isinstance(scoring, Mapping):
        named = dict(scoring)
    elif callable(scoring):
        named = {"score": scoring}
    else:
        names = [scoring] if isinstance(scoring, str) else scoring or []
        if not all(isinstance(name, str) for name in names):
            raise ValueError("A list of scorers takes names only. Give callables in a dict.")
        named = {name: name for name in names}
    return {name: get_scorer(scorer) for name, scorer in named.items()}


def first_seed(random_state: Any) -> int:
    """Return `random_state` as an integer, drawing one unless it is one."""
    generator = check_random_state(random_state)
    is_integer = isinstance(random_state, int | np.integer)
    return int(random_state if is_integer else generator.randint(2**31))
