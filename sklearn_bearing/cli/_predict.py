"""The ``predict`` command."""

from pathlib import Path

import click

from sklearn_bearing.cli import _options as shared
from sklearn_bearing.cli._files import report_errors, with_progress
from sklearn_bearing.cli._output import print_json, print_table, write_csv

CSV_COLUMNS = ("file", "label", "confidence", "n_windows", "flags", "reason", "error")


@click.command(cls=shared.Command)
@click.argument("model", type=click.Path(dir_okay=False))
@shared.files
@click.option(
    "--channel",
    metavar="NAME",
    multiple=True,
    help="A channel's name, or its number from 0. Repeat it for a model of several channels.",
)
@shared.csv
@shared.json
def predict(
    model: str,
    files: tuple[str, ...],
    fs: float | None,
    channel: tuple[str, ...],
    csv: Path | None,
    as_json: bool,
) -> int:
    """Label each file with a model that train wrote.

    A dead or clipped sensor, or a recording unlike those in training, gets a flag in place of a
    label. A file that cannot be used does not stop the others, but makes the exit status 2.
    """
    from sklearn_bearing import workflows

    results = workflows.predict(model, with_progress(files), fs=fs, channel=channel or None)
    rows = [result.to_dict() for result in results]
    if as_json:
        print_json(rows)
    else:
        print_table(
            ["file", "label", "confidence"],
            (
                [r.file, f"({', '.join(r.flags)})", r.reason]
                if r.flags
                else [r.file, r.label, f"{r.confidence:.1%}"]
                for r in results
                if not r.error
            ),
        )
    if csv:
        write_csv(csv, [{column: row[column] for column in CSV_COLUMNS} for row in rows])
    return report_errors(results)
