"""The ``train`` command."""

from pathlib import Path
from typing import Any

import click

from sklearn_bearing.cli import _options as shared
from sklearn_bearing.cli._data import load, print_data
from sklearn_bearing.cli._output import one_line, print_json, print_notes


@click.command(cls=shared.Command)
@shared.data
@click.option("--model", metavar="NAME", help="The recipe to train. The default is bandnet.")
@shared.params
@shared.seed
@click.option("--output", type=shared.OutputPath(), required=True, help="The model file to write.")
@shared.json
def train(output: Path, random_state: int, as_json: bool, **options: Any) -> None:
    """Train a model on all the recordings, and save it.

    DATA is as for evaluate, which tells how far to trust the model.
    """
    if not (options["data"] or options["dataset"]):
        raise click.UsageError("Missing argument DATA: a table of files and labels, or --dataset.")
    from sklearn_bearing import workflows

    data = load(options)
    click.echo(f"Training on {len(data.windows)} windows...", err=True)
    result = workflows.train(data, output=output, seed=random_state, **options)
    if as_json:
        print_json(result.to_dict())
        return
    print_data(data)
    click.echo(one_line(f"Labels: {', '.join(map(str, result.classes))}"))
    click.echo(one_line(f"Wrote {result.output} ({result.model})"))
    print_notes(result.notes)
