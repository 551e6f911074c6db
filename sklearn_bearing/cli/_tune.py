"""The ``tune`` command."""

from typing import Any

import click

from sklearn_bearing._utils.studies import STUDY_FILE
from sklearn_bearing._utils.targets import PARAMS_FILE
from sklearn_bearing.cli import _options as shared
from sklearn_bearing.cli._data import data_options, load, print_data
from sklearn_bearing.cli._output import print_json, print_table
from sklearn_bearing.cli._split import augment_option, print_split, split
from sklearn_bearing.recipes import DEFAULT_RECIPE


@click.command(cls=shared.Command)
@data_options
@click.option("--model", metavar="NAME", default=DEFAULT_RECIPE, help="The recipe to tune.")
@click.option(
    "--trials",
    "n_trials",
    type=shared.COUNT,
    metavar="N",
    default=20,
    help="Trials in all, those already in --storage included.",
)
@click.option(
    "--timeout", type=shared.POSITIVE, metavar="SECONDS", help="Start no trial after this long."
)
@click.option(
    "--storage",
    type=shared.OutputPath(STUDY_FILE),
    help="An SQLite file of trials. The same command resumes from it, or shares it.",
)
@split
@augment_option()
@shared.device
@shared.seed
@click.option(
    "--output", type=shared.OutputPath(PARAMS_FILE), help="Write the best parameters, for --params."
)
@shared.json
def tune(model: str, as_json: bool, **options: Any) -> None:
    """Search for a model's best parameters.

    DATA is as for evaluate. The search's score is not a test score: keep some recordings out
    of DATA to test on.
    """
    from sklearn_bearing.workflows import tune_recipe

    data = load(options, model)
    result = tune_recipe(data, model, progress=True, **options)
    if as_json:
        print_json(result.to_dict())
        return
    states = result.trials["state"].value_counts()
    print_data(data)
    click.echo("Trials: " + ", ".join(f"{count} {state}" for state, count in states.items()))
    click.echo(f"Validation score (balanced accuracy): {result.validation_score:.2%}\n")
    print_table([f"{model} parameter", "best value"], result.best_params.items())
    print_split(result)
