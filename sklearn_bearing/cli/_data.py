"""Describe a command's data and split."""

from typing import TYPE_CHECKING, Any

import click

from sklearn_bearing.cli._output import one_line, print_notes, print_paragraph

if TYPE_CHECKING:
    from sklearn_bearing.model_selection import Evaluation, Tuning
    from sklearn_bearing.workflows import LabelledData

DATA_OPTIONS = ("data", "dataset", "label", "length", "n_per_recording")


def load(options: dict[str, Any]) -> "LabelledData":
    """Take the data's options out of `options`, and load it."""
    from sklearn_bearing.workflows import load_data

    return load_data(**{name: options.pop(name) for name in DATA_OPTIONS})


def describe_data(data: "LabelledData") -> dict[str, Any]:
    """Return the facts about the data that every command gives."""
    windows = data.windows
    return {
        "source": data.source,
        "n_recordings": windows.meta["recording"].nunique(),
        "n_windows": len(windows),
        "length": windows.X.shape[-1],
        "fs": windows.fs,
        "labels": sorted(set(windows.y.tolist())),
    }


def print_data(data: "LabelledData") -> None:
    """Print those facts in one line."""
    facts = describe_data(data)
    line = (
        "Data: {source} ({n_recordings} recordings, {n_labels} labels, "
        "{n_windows} windows of {length} samples at {fs:g} Hz)"
    )
    click.echo(one_line(line.format(**facts, n_labels=len(facts["labels"]))))


def describe_split(result: "Evaluation | Tuning") -> dict[str, Any]:
    """Return what was held out, and what a score on it means."""
    return {
        "hold_out": result.hold_out,
        "leakage": str(result.leakage),
        "explanation": result.leakage.explanation,
        "notes": result.notes,
    }


def print_split(result: "Evaluation | Tuning") -> None:
    """Print the same as text."""
    print_paragraph(
        f"Held out: {result.hold_out}. Leakage: {result.leakage}. {result.leakage.explanation}"
    )
    print_notes(result.notes)
