"""The ``monitor`` command."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from sklearn_bearing.cli import _options as shared
from sklearn_bearing.cli._files import with_progress
from sklearn_bearing.cli._output import MISTAKE, complain, print_json, print_table
from sklearn_bearing.cli._reading import reading
from sklearn_bearing.report import N_DETAILS

FORGET = "none"


def _periods(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> Any:
    periods: dict[str, Any] = {}
    for who, _, period in (text.rpartition("=") for text in texts):
        if period != FORGET and period.count("..") != 1:
            raise click.BadParameter(f"give FIRST..LAST, as 2025-01-01..2025-01-31, not {period}.")
        periods[who.strip()] = None if period == FORGET else tuple(period.split(".."))
    return periods


def _repairs(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> Any:
    repairs: dict[str, Any] = {}
    for who, _, time in (text.rpartition("=") for text in texts):
        earlier = repairs.get(who.strip()) or []
        repairs[who.strip()] = None if time == FORGET else [*earlier, time]
    return repairs


@click.command(cls=shared.Command)
@click.argument("data", metavar="[MANIFEST|FOLDER]", required=False, type=click.Path())
@click.option(
    "--history",
    type=click.Path(dir_okay=False),
    help="Keep each recording's indicators in this SQLite file, and read only new files.",
)
@click.option(
    "--baseline",
    metavar="[WHO=]FIRST..LAST",
    multiple=True,
    callback=_periods,
    help="Dates between which a machine, a point, or all were sound. May repeat.",
)
@click.option(
    "--restart",
    metavar="[WHO=]TIME",
    multiple=True,
    callback=_repairs,
    help="A repair, after which a new baseline is learnt. May repeat.",
)
@click.option("--rpm", type=shared.POSITIVE, metavar="RPM", help="The speed, if none is listed.")
@click.option("--bearing", metavar="NAME", help="The bearing, if none is listed.")
@click.option(
    "--bearings",
    type=click.Path(dir_okay=False),
    help="Your own table of bearings, in which designations are looked up first.",
)
@click.option(
    "--machine-class",
    metavar="NAME",
    help="medium-rigid, medium-flexible, large-rigid or large-flexible, if none is listed.",
)
@shared.channels
@reading
@click.option(
    "--sensitivity", type=shared.POSITIVE, metavar="N", default=1.0, help="Divides each limit."
)
@click.option("--jobs", "n_jobs", type=int, metavar="N", help="Files at once; -1 for all cores.")
@shared.report_output("Plant health")
@shared.json
def monitor(data: str | None, report: Path | None, as_json: bool, **options: Any) -> int:
    """Rank a plant's measuring points by how far each has left its own past.

    Give a manifest, or a folder of files with times in their names; with nothing, a plant is
    simulated. The status is learning, ok, watch, plan or act. A history remembers --baseline and
    --restart until WHO=none. A file that cannot be used does not stop the others, but makes the
    exit status 2.
    """
    from sklearn_bearing import workflows

    n_details = N_DETAILS if report else 0
    plant = workflows.monitor(data, n_details=n_details, progress=with_progress, **options)
    if report:
        from sklearn_bearing.report import write_monitoring_report

        write_monitoring_report(report, plant)
    if plant.is_simulated:
        complain("no data was given, so this plant is simulated.", "Note")
    if as_json:
        print_json([point.to_dict() for point in plant])
    else:
        print_table(
            ["machine", "point", "status", "since", "fault", "why"],
            (
                [p.machine or "", p.point, p.status, _minute(p.since), p.fault or "", p.reason]
                for p in plant
            ),
        )
    for error in plant.errors:
        complain(error)
    return MISTAKE if plant.errors else 0


def _minute(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else ""
