"""What the ``predict`` command does."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.io import Recording, read_recording
from sklearn_bearing.persistence import ModelFile, read_model_file
from sklearn_bearing.spectral import resampled_length
from sklearn_bearing.workflows._blocks import WindowBlocks
from sklearn_bearing.workflows._familiarity import LEAST_SIMILARITY, band_powers, compare
from sklearn_bearing.workflows._sensor import sensor_faults

Channels = str | int | Sequence[str | int] | None

_BLOCKS_COMPARED = 16
# A slower file lacks the top of the band that the model reads.
_LOWEST_RATE_SHARE = 0.99


@dataclass(frozen=True)
class Prediction:
    """The verdict on one file: a label, or flags in its place, or an error.

    Attributes
    ----------
    file : str
        The path as given.
    label : str, int or None
        The class of the highest mean probability over the windows.
    confidence : float or None
        That mean probability. It says how sure the model is, not how often it is right.
    flags : tuple of str
        Why there is no label: any of ``"dead"``, ``"clipped"`` and ``"unfamiliar"``.
    reason : str or None
        The flags in words.
    error : str or None
        Why the file could not be used.
    probabilities : dict
        The mean probability of each class, where there is a label.
    similarity : float or None
        How like the nearest training recording the spectrum is, up to 1. It is None for a model
        that :func:`train` did not write.
    gain : float
        What the samples were multiplied by. It is 1 unless their level is far from that of the
        training recordings of like spectrum, as with other units.
    n_windows : int
        How many windows were pooled.
    """

    file: str
    label: Any = None
    confidence: float | None = None
    flags: tuple[str, ...] = ()
    reason: str | None = None
    error: str | None = None
    probabilities: dict[Any, float] = field(default_factory=dict)
    similarity: float | None = None
    gain: float = 1.0
    n_windows: int = 0

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as plain values, ready for JSON."""
        return asdict(self) | {"flags": list(self.flags)}


def predict(
    model_path: PathLike,
    files: PathLike | Iterable[PathLike],
    *,
    fs: float | None = None,
    channel: Channels = None,
) -> list[Prediction]:
    """Give each file one label, or say why it gets none.

    Each file is resampled to the model's rate and cut into consecutive windows, whose
    probabilities are averaged. A file that cannot be used does not stop the others.

    Parameters
    ----------
    model_path : path
        A file from :func:`train`, or from :func:`~sklearn_bearing.persistence.save_model` with
        its `fs`.
    files : path or list of path
        Recordings, in any format of :func:`~sklearn_bearing.io.read_recording`.
    fs : float, optional
        The files' sampling rate in Hz, where they do not state it.
    channel : str, int or a sequence of them, optional
        The channels to read. The default is those named as in training, or else all.

    Returns
    -------
    list of Prediction
        One per file, in order.

    Examples
    --------
    >>> import tempfile
    >>> import numpy as np
    >>> from sklearn_bearing.datasets import make_recordings
    >>> from sklearn_bearing.workflows import predict, train
    >>> *seen, new = make_recordings(faults=["normal", "outer"], severities=[3], random_state=0)
    >>> folder = tempfile.mkdtemp()
    >>> _ = train(seen, model="spectrum-lda", output=f"{folder}/pump.model")
    >>> np.save(f"{folder}/new.npy", new.signal)
    >>> [result] = predict(f"{folder}/pump.model", f"{folder}/new.npy", fs=new.fs)
    >>> result.label == new.meta["label"]
    True
    """
    saved = read_model_file(model_path)
    if saved.fs is None or not hasattr(saved.model, "classes_"):
        raise ValueError(f"{model_path} must hold a classifier that was saved with its fs.")
    _try_out(saved, saved.fs, model_path)
    paths = [files] if isinstance(files, str | os.PathLike) else files
    return [_predict_file(saved, saved.fs, str(path), fs, channel) for path in paths]


def _try_out(saved: ModelFile, model_fs: float, path: PathLike) -> None:
    """Blame a model that cannot run once, and not each of the files."""
    noise = np.random.default_rng(0).normal(size=(len(saved.channels), saved.window_length))
    try:
        blocks = WindowBlocks(Recording(noise, model_fs), model_fs, saved.window_length)
        _compare(saved, blocks)
        _pool(saved.model, blocks, gain=1.0)
    except Exception as error:
        raise ValueError(f"{path}: the model cannot predict ({error}).") from error


def _predict_file(
    saved: ModelFile, model_fs: float, file: str, fs: float | None, channel: Channels
) -> Prediction:
    try:
        recording = _read(file, fs, channel, saved.channels)
    except OSError as error:
        return Prediction(file, error=f"{file}: {error.strerror}.")
    except (ValueError, ImportError) as error:
        return Prediction(file, error=str(error))
    try:
        _check_fits(recording, saved, model_fs)
        if faults := sensor_faults(recording):
            return Prediction(file, flags=tuple(faults), reason=" ".join(faults.values()))
        return _classify(file, saved, WindowBlocks(recording, model_fs, saved.window_length))
    except (ValueError, MemoryError) as error:
        return Prediction(file, error=f"{file}: {error}")


def _read(file: str, fs: float | None, channel: Channels, trained_on: tuple[str, ...]) -> Recording:
    # Channels that were merely numbered from 0 say nothing about which of more to take.
    if channel is None and trained_on != tuple(map(str, range(len(trained_on)))):
        with suppress(ValueError):
            return read_recording(file, fs, trained_on)
    return read_recording(file, fs, channel)


def _check_fits(recording: Recording, saved: ModelFile, model_fs: float) -> None:
    if len(recording.channels) != len(saved.channels):
        raise ValueError(
            f"has the channels {', '.join(recording.channels)}, but the model reads "
            f"{len(saved.channels)}. Choose with channel (--channel)."
        )
    if recording.fs < _LOWEST_RATE_SHARE * model_fs:
        raise ValueError(
            f"its sampling rate, {recording.fs:g} Hz, is too low: the model reads frequencies up "
            f"to {model_fs / 2:g} Hz, which takes {model_fs:g} Hz or more."
        )
    if resampled_length(recording.signal.shape[1], recording.fs, model_fs) < saved.window_length:
        raise ValueError(
            f"is too short: it lasts {recording.duration:.3g} s, and one window of the model "
            f"takes {saved.window_length / model_fs:.3g} s."
        )


def _classify(file: str, saved: ModelFile, blocks: WindowBlocks) -> Prediction:
    similarity, gain = _compare(saved, blocks)
    if similarity is not None and not similarity >= LEAST_SIMILARITY:
        reason = (
            f"The spectrum is unlike every training recording (similarity {similarity:.2f}, below "
            f"{LEAST_SIMILARITY}): another machine, sensor position, sampling rate or fault?"
        )
        return Prediction(file, flags=("unfamiliar",), reason=reason, similarity=similarity)
    probabilities = _pool(saved.model, blocks, gain)
    label = max(probabilities, key=probabilities.__getitem__)
    return Prediction(
        file,
        label,
        confidence=probabilities[label],
        probabilities=probabilities,
        similarity=similarity,
        gain=gain,
        n_windows=blocks.n_windows,
    )


def _compare(saved: ModelFile, blocks: WindowBlocks) -> tuple[float | None, float]:
    if (references := saved.meta.get("band_powers")) is None:
        return None, 1.0
    parts = [(band_powers(X), len(X)) for X in blocks.spread(_BLOCKS_COMPARED)]
    powers, counts = zip(*parts, strict=True)
    return compare(np.average(powers, axis=0, weights=counts), references)


def _pool(model: Any, blocks: WindowBlocks, gain: float) -> dict[Any, float]:
    totals = np.sum([_vote(model, gain * X) for X in blocks], axis=0)
    if not np.isfinite(totals).all():
        raise ValueError("the model gives no finite probability.")
    return dict(zip(model.classes_.tolist(), (totals / totals.sum()).tolist(), strict=True))


def _vote(model: Any, X: Array) -> Array:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X).sum(axis=0, dtype=np.float64)
    return (model.predict(X)[:, np.newaxis] == model.classes_).sum(axis=0)
