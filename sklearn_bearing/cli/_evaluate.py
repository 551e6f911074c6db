"""The ``evaluate`` command."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sklearn_bearing.cli import _options as shared
from sklearn_bearing.cli._data import describe_data, describe_split, load, print_data, print_split
from sklearn_bearing.cli._output import print_json, print_table, write_csv

if TYPE_CHECKING:
    from sklearn_bearing.model_selection import Evaluation


@click.command(cls=shared.Command)
@shared.data
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    help="A recipe, such as bandnet (the default), spectrum-lda or wdcnn. May repeat.",
)
@shared.params
@shared.split
@click.option(
    "--repeats", "n_repeats", type=shared.COUNT, metavar="N", default=1, help="Fits per fold."
)
@shared.seed
@shared.report
@shared.csv
@shared.json
def evaluate(report: Path | None, csv: Path | None, as_json: bool, **options: Any) -> None:
    """Score models on recordings that they were not trained on.

    DATA is a table with the columns file and label (and any of fs, channel, load, rpm,
    bearing_id, or your own), or a data set's folder with --dataset. Without DATA, the
    recordings are simulated.
    """
    from sklearn_bearing.workflows import evaluate_recipes

    data = load(options)
    result = evaluate_recipes(data, progress=True, **options)
    scores = result.scores.to_dict("records")
    if as_json:
        print_json(
            {"data": describe_data(data)}
            | describe_split(result)
            | {"summary": result.summary().to_dict("records"), "scores": scores}
        )
    else:
        print_data(data)
        _print_scores(result)
        print_split(result)
    if csv:
        write_csv(csv, scores)
    if report:
        from sklearn_bearing.report import write_evaluation_report

        write_evaluation_report(report, result, data.windows, source=data.source)
        click.echo(f"Wrote {report}", err=True)


def _print_scores(result: "Evaluation") -> None:
    by_fold = result.accuracy_by_fold()
    click.echo("\nClean accuracy by fold")
    print_table(
        [by_fold.index.name, *by_fold.columns],
        ([fold, *(f"{value:.2%}" for value in row)] for fold, row in by_fold.iterrows()),
    )
    click.echo("\nAll folds")
    print_table(
        ["model", "noise", "accuracy", "95% interval", "balanced", "macro F1", "fit"],
        (
            [
                row.model,
                "clean" if math.isinf(row.snr_db) else f"{row.snr_db:g} dB",
                f"{row.accuracy:.2%}",
                f"{row.low:.1%} to {row.high:.1%}",
                f"{row.balanced_accuracy:.2%}",
                f"{row.macro_f1:.2%}",
                f"{row.fit_time:.1f} s",
            ]
            for row in result.summary().itertuples()
        ),
    )
