"""An evaluation's tables as text, for the terminal and the report alike."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from sklearn_bearing.model_selection._result import Evaluation
from sklearn_bearing.model_selection._wording import noise_label

# A column of a result, with its heading and its format.
Columns = Mapping[str, tuple[str, str]]

_WINDOWS = {
    "accuracy": ("accuracy", "{:.2%}"),
    "interval": ("95% interval", "{}"),
    "balanced_accuracy": ("balanced", "{:.2%}"),
    "macro_f1": ("macro F1", "{:.2%}"),
    "fit_time": ("fit", "{:.1f} s"),
}
_KNOWN = {
    "recordings_right": ("right", "{}"),
    "recordings_wrong": ("wrong", "{}"),
    "recordings_refused": ("refused", "{}"),
}
_UNKNOWN = {
    "n_unknown": ("recordings", "{}"),
    "unknown_refused": ("refused", "{:.1%}"),
    "auroc": ("AUROC", "{:.3f}"),
}
_MISSED = {"faults_called_normal": ("faults called normal", "{}")}
_COMPARISON = {
    "difference": ("accuracy", "{:+.2%}"),
    "n_better": ("recordings better", "{}"),
    "n_worse": ("worse", "{}"),
    "p_value": ("p-value", "{:.2g}"),
}


def format_tables(evaluation: Evaluation) -> dict[str, pd.DataFrame]:
    """Lay out an evaluation for reading, as the command and the report show it.

    Parameters
    ----------
    evaluation : Evaluation
        From :func:`evaluate`.

    Returns
    -------
    dict of str to DataFrame
        Each table under its title. The cells are text.

    Examples
    --------
    >>> from sklearn_bearing.datasets import cut_windows, make_recordings
    >>> from sklearn_bearing.model_selection import evaluate, format_tables
    >>> windows = cut_windows(make_recordings(random_state=0), n_per_recording=4)
    >>> list(format_tables(evaluate("spectrum-lda", windows)))
    ['Clean accuracy by fold', 'Windows', 'Recordings']
    """
    summary, tables = evaluation.summary(), {}
    ends = zip(summary["low"], summary["high"], strict=True)
    summary["interval"] = [f"{low:.1%} to {high:.1%}" for low, high in ends]
    scorers = {name: (name, "{:.4g}") for name in evaluation.scoring}

    if not evaluation.leaves_classes_out:
        tables["Clean accuracy by fold"] = evaluation.accuracy_by_fold().map(_formatter("{:.2%}"))
    tables["Windows"] = _lay_out(summary, _WINDOWS | scorers)
    is_repeated = evaluation.recordings.duplicated(["model", "snr_db", "recording"]).any()
    title = "Recordings, each time that they were tested" if is_repeated else "Recordings"
    tables[title] = _lay_out(summary, _KNOWN | _MISSED)
    if evaluation.leaves_classes_out:
        lines = pd.concat([evaluation.unknown_faults(), summary.assign(left_out="(all)")])
        tables["Faults left out of training"] = _lay_out(lines, _UNKNOWN | _MISSED, "left_out")
    baseline, *others = evaluation.estimators
    if others:
        title = f"Against {baseline}, paired by recording"
        tables[title] = _lay_out(evaluation.compare(baseline), _COMPARISON)
    return tables


def _lay_out(table: pd.DataFrame, columns: Columns, *keys: str) -> pd.DataFrame:
    """Format some columns, under an index of the model, the noise and any further `keys`."""
    table = table.assign(noise=table["snr_db"].map(noise_label))
    table = table.set_index(["model", "noise", *keys])
    cells = {
        heading: table[name].map(_formatter(form)) for name, (heading, form) in columns.items()
    }
    return pd.DataFrame(cells).rename_axis(index=lambda name: name.replace("_", " "))


def _formatter(form: str) -> Callable[[Any], str]:
    return lambda value: "-" if pd.isna(value) else form.format(value)
