"""What the ``predict`` command does."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from sklearn_bearing._utils.arrays import Array
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.io import Recording, read_recording
from sklearn_bearing.persistence import ModelFile, read_model_file
from sklearn_bearing.spectral import resample, resampled_length
from sklearn_bearing.workflows._familiarity import LEAST_SIMILARITY, band_powers, compare
from sklearn_bearing.workflows._sensor import sensor_faults

Channels = str | int | Sequence[str | int] | None

_BLOCK_SAMPLES = 1 << 19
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
    paths = [files] if isinstance(files, str | os.PathLike) else files
    return [_predict_file(saved, saved.fs, str(path), fs, channel) for path in paths]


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
        # Replacing the recording frees a long file's samples before the model runs.
        recording = Recording(resample(recording.signal, recording.fs, model_fs), model_fs)
        return _classify(Prediction(file), saved, recording.signal)
    except (ValueError, MemoryError) as error:
        return Prediction(file, error=f"{file}: {error}")


def _read(file: str, fs: float | None, channel: Channels, trained_on: tuple[str, ...]) -> Recording:
    # A sole unnamed channel says nothing about which of several to take.
    if channel is None and trained_on != ("0",):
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


def _classify(result: Prediction, saved: ModelFile, signal: Array) -> Prediction:
    length = saved.window_length
    result = replace(result, n_windows=signal.shape[1] // length)
    if (references := saved.meta.get("band_powers")) is not None:
        powers = np.sum([band_powers(X) for X in _blocks(signal, length)], axis=0)
        score, gain = compare(powers / result.n_windows, references)
        result = replace(result, similarity=score, gain=gain)
        if not score >= LEAST_SIMILARITY:
            reason = (
                f"The spectrum is unlike every training recording (similarity {score:.2f}, below "
                f"{LEAST_SIMILARITY}): another machine, sensor position, sampling rate or fault?"
            )
            return replace(result, flags=("unfamiliar",), reason=reason)
    totals = sum(_vote(saved.model, result.gain * X) for X in _blocks(signal, length))
    shares = np.divide(totals, np.sum(totals))
    if not np.isfinite(shares).all():
        raise ValueError("the model gives no finite probability for it.")
    probabilities = dict(zip(saved.model.classes_.tolist(), shares.tolist(), strict=True))
    label = max(probabilities, key=probabilities.__getitem__)
    return replace(
        result, label=label, confidence=probabilities[label], probabilities=probabilities
    )


def _blocks(signal: Array, length: int) -> Iterator[Array]:
    """Yield consecutive windows a few at a time, so that memory does not grow with the file."""
    windows = signal[:, : signal.shape[1] // length * length].reshape(len(signal), -1, length)
    X = windows[0] if len(signal) == 1 else windows.swapaxes(0, 1)
    size = max(1, _BLOCK_SAMPLES // X[0].size)
    for start in range(0, len(X), size):
        yield X[start : start + size]


def _vote(model: Any, X: Array) -> Array:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X).sum(axis=0, dtype=np.float64)
    return (model.predict(X)[:, np.newaxis] == model.classes_).sum(axis=0)
