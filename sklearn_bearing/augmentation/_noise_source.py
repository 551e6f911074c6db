"""Check a ``kind`` argument, and draw its noise at unit power."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from sklearn_bearing._utils.arrays import Array, with_channel_axis
from sklearn_bearing.augmentation._backend import Backend, Values
from sklearn_bearing.augmentation._noise_kinds import KINDS, unit_power, white

NOISE_KINDS = tuple(KINDS)

Kind = str | Sequence[str] | ArrayLike


def check_kind(kind: Kind, window_shape: tuple[int, ...]) -> None:
    """Refuse a `kind` that cannot give noise for windows of shape (n_channels, n_times)."""
    given = np.asarray(kind)
    if given.dtype.kind != "U":
        _check_recorded(given, window_shape)
    elif unknown := set(given.ravel().tolist()) - set(KINDS):
        raise ValueError(
            f"There is no kind of noise {min(unknown)!r}. The kinds are {', '.join(KINDS)}, "
            "or an array of recorded noise."
        )


def draw_noise(kind: Kind, shape: tuple[int, ...], rng: Generator, backend: Backend) -> Values:
    """Draw noise of a checked `kind` for windows of shape (n_windows, n_channels, n_times)."""
    given = np.asarray(kind)
    if given.dtype.kind == "U":
        return _simulated(given.ravel().tolist(), shape, rng, backend)
    excerpts = _excerpts(with_channel_axis(np.atleast_2d(given)), shape, rng)
    return unit_power(backend.put(excerpts))


def _simulated(
    names: list[str], shape: tuple[int, ...], rng: Generator, backend: Backend
) -> Values:
    n_windows, n_channels, n_times = shape
    if names == ["white"]:
        return white(n_windows * n_channels, n_times, rng, backend).reshape(shape)
    noise = backend.xp.empty(shape, dtype=backend.xp.float32, device=backend.device)
    drawn = rng.integers(len(names), size=n_windows)
    for index in np.unique(drawn):
        chosen = np.flatnonzero(drawn == index)
        rows = KINDS[names[index]](len(chosen) * n_channels, n_times, rng, backend)
        noise[backend.put(chosen)] = rows.reshape(-1, n_channels, n_times)
    return unit_power(noise)


def _excerpts(recorded: Array, shape: tuple[int, ...], rng: Generator) -> Array:
    """Cut each window's noise from a random place. One recorded channel serves every channel."""
    excerpts = sliding_window_view(recorded, shape[-1], axis=-1)
    n_recorded, _, n_starts, _ = excerpts.shape
    rows = rng.integers(n_recorded, size=shape[0])
    starts = rng.integers(n_starts, size=shape[0])
    return excerpts[rows, :, starts].astype(np.float64)


def _check_recorded(kind: Array, window_shape: tuple[int, ...]) -> None:
    n_channels, n_times = window_shape
    checked = check_array(np.atleast_2d(kind), allow_nd=True, input_name="The recorded noise")
    recorded = with_channel_axis(checked)
    if recorded.ndim > 3 or recorded.shape[1] not in (1, n_channels):
        raise ValueError(
            f"The recorded noise has shape {kind.shape}, but the windows have {n_channels} "
            "channel(s). Give (n_times,), (n_windows, n_times) or (n_windows, n_channels, n_times)."
        )
    if recorded.shape[-1] < n_times:
        raise ValueError(
            f"The recorded noise is {recorded.shape[-1]} samples long, and a window is {n_times}. "
            "Give noise at least as long as a window, with time as its last axis."
        )
    if (recorded.min(axis=-1) == recorded.max(axis=-1)).any():
        raise ValueError("A row of the recorded noise is constant, so no level can be given to it.")
