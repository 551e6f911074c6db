"""Arguments and options that several commands take."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]


class OutputPath(click.Path):
    """A file to write, checked before the work that fills it."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, writable=True, readable=False, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """Refuse a path whose folder is missing or read-only."""
        path = Path(super().convert(value, param, ctx))  # type: ignore[arg-type]
        folder = path.resolve().parent
        if path.exists() and not path.is_file():
            self.fail(f"{path} is not a regular file.", param, ctx)
        if not folder.is_dir():
            self.fail(f"the folder {folder} does not exist.", param, ctx)
        if not os.access(folder, os.W_OK | os.X_OK):
            self.fail(f"the folder {folder} is not writable.", param, ctx)
        return path


class Command(click.Command):
    """A command that never writes over one of its own inputs or other outputs."""

    def invoke(self, ctx: click.Context) -> Any:
        """Compare the paths, then run."""
        paths = [
            (Path(path).resolve(), param)
            for param in self.params
            if isinstance(param.type, click.Path) and (value := ctx.params[str(param.name)])
            for path in (value if isinstance(value, tuple) else [value])
        ]
        for output, param in paths:
            if isinstance(param.type, OutputPath) and sum(p == output for p, _ in paths) > 1:
                raise click.BadParameter(f"{output} is already in use here.", ctx, param)
        return super().invoke(ctx)


def together(*decorators: Decorator) -> Decorator:
    """Join decorators, keeping their order in the help."""

    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


COUNT = click.IntRange(min=1)
POSITIVE = click.FloatRange(min=0, min_open=True)

data = together(
    click.argument("data", required=False, type=click.Path()),
    click.option(
        "--dataset",
        metavar="NAME",
        help="The public set in the folder DATA: cwru, jnu, mfpt or sq. Without DATA, download it.",
    ),
    click.option("--label", metavar="COLUMN", default="label", help="The column to learn."),
    click.option(
        "--length",
        type=COUNT,
        metavar="N",
        help="Samples per window. The default is 2048, or more to hold a turn of the shaft.",
    ),
    click.option(
        "--windows",
        "n_per_recording",
        type=COUNT,
        metavar="N",
        help="The most windows per recording. The default is 300, or fewer in a large set.",
    ),
)
split = together(
    click.option(
        "--hold-out",
        metavar="COLUMN",
        help="Test on each value of a column, or on stretches of `time`. "
        "The default is load, else rpm, else time.",
    ),
    click.option(
        "--snr",
        "snr_db",
        type=float,
        metavar="DB",
        multiple=True,
        help="Also score with white noise added to the test windows. May repeat.",
    ),
    click.option(
        "--noise-reference",
        type=click.Choice(["window", "set"]),
        default="window",
        help="Scale the noise to each window, or use one level for the whole set.",
    ),
    click.option(
        "--jobs", "n_jobs", type=int, metavar="N", default=1, help="Fits at once; -1 for all cores."
    ),
)
params = click.option(
    "--params", type=click.Path(dir_okay=False), help="Parameters that `tune --output` wrote."
)
seed = click.option(
    "--seed",
    "random_state",
    type=click.IntRange(0, 2**31 - 1),
    metavar="N",
    default=0,
    help="Seeds the training and the noise.",
)
files = together(
    click.argument(
        "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False)
    ),
    click.option(
        "--fs", type=POSITIVE, metavar="HZ", help="The sampling rate, if a file lacks it."
    ),
)
report = click.option("--report", type=OutputPath(), help="Write a self-contained HTML page.")
csv = click.option("--csv", type=OutputPath(), help="Write the results as a CSV table.")
json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
