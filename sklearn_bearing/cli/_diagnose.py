"""The ``diagnose`` command."""

from pathlib import Path
from typing import Any

import click

from sklearn_bearing.cli import _options as shared
from sklearn_bearing.cli._files import report_errors, with_progress
from sklearn_bearing.cli._output import print_json, print_table, write_csv


class Numbers(click.ParamType):
    """Numbers parted by commas."""

    name = "numbers"

    def __init__(self, *counts: int) -> None:
        self.counts = counts

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """Return the numbers, if there are as many as expected."""
        numbers = [click.FLOAT.convert(word, param, ctx) for word in value.split(",")]
        if len(numbers) not in self.counts:
            self.fail(f"give {param and param.metavar}, not {value}.", param, ctx)
        return numbers


@click.command(cls=shared.Command)
@shared.files
@click.option("--rpm", type=shared.POSITIVE, metavar="RPM", help="The shaft's speed.")
@click.option("--bearing", metavar="NAME", help="A bearing of the catalogue, such as 6205.")
@click.option(
    "--orders",
    type=Numbers(4),
    metavar="BPFO,BPFI,BSF,FTF",
    help="Or its fault frequencies as multiples of the shaft's speed; BSF is not doubled.",
)
@click.option(
    "--geometry",
    type=Numbers(3, 4),
    metavar="BALLS,BALL,PITCH[,ANGLE]",
    help="Or its number of balls, ball and pitch diameters, and contact angle in degrees.",
)
@click.option("--channel", metavar="NAME", help="The accelerometer's name, or its number from 0.")
@click.option("--tachometer", metavar="NAME", help="A channel of pulses, in place of --rpm.")
@click.option(
    "--pulses-per-turn", type=shared.COUNT, metavar="N", default=1, help="Of the tachometer."
)
@shared.report
@shared.csv
@shared.json
def diagnose(
    files: tuple[str, ...], report: Path | None, csv: Path | None, as_json: bool, **options: Any
) -> int:
    """Name a bearing's fault from its geometry and speed, with no training.

    The verdict is inner, outer, ball, cage, unclear or undetected. Undetected does not mean
    healthy. A file that cannot be used does not stop the others, but makes the exit status 2.
    """
    if options["rpm"] is None and options["tachometer"] is None:
        raise click.UsageError("Give the shaft's speed with --rpm, or a --tachometer channel.")
    bearing = _bearing(options.pop("bearing"), options.pop("orders"), options.pop("geometry"))
    from sklearn_bearing.workflows import diagnose_files

    results = diagnose_files(
        with_progress(files), bearing=bearing, keep_recordings=bool(report), **options
    )
    if as_json:
        print_json([result.to_dict() for result in results])
    else:
        print_table(
            ["file", "fault", "why"],
            ([r.file, r.fault, r.diagnosis.reason] for r in results if r.diagnosis),
        )
    if csv:
        write_csv(csv, [_flatten(result.to_dict()) for result in results])
    if report:
        from sklearn_bearing.report import write_diagnosis_report

        write_diagnosis_report(report, results)
    return report_errors(results)


def _bearing(name: str | None, orders: list[float] | None, geometry: list[float] | None) -> Any:
    if [name, orders, geometry].count(None) != 2:
        raise click.UsageError("Give exactly one of --bearing, --orders and --geometry.")
    from sklearn_bearing.geometry import Bearing

    if geometry is None:
        return Bearing(*orders) if orders else name
    n_balls, *sizes = geometry
    if not n_balls.is_integer():
        raise click.UsageError(f"--geometry starts with the number of balls, not {n_balls:g}.")
    return Bearing.from_geometry(int(n_balls), *sizes)


def _flatten(result: dict[str, Any]) -> dict[str, Any]:
    row = {column: result.get(column) for column in ("file", "fault", "rpm", "reason", "error")}
    return row | {f"{fault}_score": score for fault, score in result.get("scores", {}).items()}
