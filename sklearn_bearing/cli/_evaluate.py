"""The ``evaluate`` command."""

from pathlib import Path
from typing import Any

import click

from sklearn_bearing.cli import _options as shared
from sklearn_bearing.cli._data import data_options, load, print_data
from sklearn_bearing.cli._output import one_line, print_json, print_table, write_csv
from sklearn_bearing.cli._split import augment_option, print_split, split
from sklearn_bearing.recipes import DEFAULT_RECIPE


@click.command(cls=shared.Command)
@data_options
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    help=f"A recipe, such as {DEFAULT_RECIPE} (the default), spectrum-lda or wdcnn, or "
    "package:factory for a function that makes your own classifier. May repeat.",
)
@shared.params
@split
@click.option(
    "--unknown-faults",
    is_flag=True,
    help="Also leave each fault out of training in turn, to see whether it is refused.",
)
@click.option("--normal", metavar="LABEL", help="The healthy label, if its name does not say so.")
@click.option("--pairs", is_flag=True, help="Train at one load or speed, and test at each other.")
@click.option(
    "--adapt",
    is_flag=True,
    help="Adapt to the first half of each test recording, unlabelled, and score the second.",
)
@augment_option("alike", "With --snr the default is auto, so that all recipes get the same.")
@click.option(
    "--scoring", metavar="NAME", multiple=True, help="A scikit-learn scorer to add. May repeat."
)
@click.option(
    "--repeats", "n_repeats", type=shared.COUNT, metavar="N", default=1, help="Fits per fold."
)
@shared.device
@shared.seed
@shared.report_output("Evaluation on")
@shared.csv_output("model", "fold", "repeat", "snr_db", "accuracy")
@shared.json
def evaluate(report: Path | None, csv: Path | None, as_json: bool, **options: Any) -> None:
    """Score models on recordings that they were not trained on.

    DATA is a table with the columns file and label (and any of fs, channel, load, rpm,
    bearing_id, or your own), or a data set's folder with --dataset. Without DATA, the
    recordings are simulated.
    """
    from sklearn_bearing import report as pages
    from sklearn_bearing.model_selection import format_tables
    from sklearn_bearing.workflows import evaluate_recipes

    data = load(options, *options["models"])
    result = evaluate_recipes(data, progress=True, **options)
    if csv:
        write_csv(csv, result.scores.to_dict("records"))
    if report:
        pages.write_evaluation_report(report, result, data.windows, source=data.source)
        click.echo(f"Wrote {report}", err=True)
    if as_json:
        print_json(result.to_dict())
        return
    print_data(data)
    for title, table in format_tables(result).items():
        click.echo(f"\n{one_line(title)}")
        lines = table.reset_index(allow_duplicates=True)
        print_table(list(lines.columns), lines.to_numpy().tolist())
    print_split(result)
