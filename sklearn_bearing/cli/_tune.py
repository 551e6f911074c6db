"""The ``tune`` command."""

from typing import Any

import click

from sklearn_bearing.cli import _options as shared
from sklearn_bearing.cli._data import describe_data, describe_split, load, print_data, print_split
from sklearn_bearing.cli._output import print_json, print_table


@click.command(cls=shared.Command)
@shared.data
@click.option("--model", metavar="NAME", help="The recipe to tune. The default is bandnet.")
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
    type=shared.OutputPath(),
    help="An SQLite file of trials. The same command resumes from it, or shares it.",
)
@shared.split
@shared.seed
@click.option("--output", type=shared.OutputPath(), help="Write the best parameters, for --params.")
@shared.json
def tune(model: str | None, as_json: bool, **options: Any) -> None:
    """Search for a model's best parameters.

    DATA is as for evaluate. The search's score is not a test score: keep some recordings out
    of DATA to test on.
    """
    from sklearn_bearing.recipes import DEFAULT_RECIPE
    from sklearn_bearing.workflows import tune_recipe

    model = model or DEFAULT_RECIPE
    data = load(options)
    result = tune_recipe(data, model, progress=True, **options)
    states = result.trials["state"].value_counts().to_dict()
    if as_json:
        print_json(
            {"model": model, "params": result.best_params}
            | {"validation_score": result.validation_score, "trials": states}
            | {"data": describe_data(data)}
            | describe_split(result)
        )
        return
    print_data(data)
    click.echo("Trials: " + ", ".join(f"{count} {state}" for state, count in states.items()))
    click.echo(f"Validation score (balanced accuracy): {result.validation_score:.2%}\n")
    print_table([f"{model} parameter", "best value"], result.best_params.items())
    print_split(result)
