"""Follow real runs to failure and changes of speed with the defaults; and check the forecasts."""

import sys
from dataclasses import replace
from itertools import chain, permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
from _tables import write_table

from sklearn_bearing.datasets import load_manifest, make_run_to_failure, read_manifest
from sklearn_bearing.monitoring import Trend, follow_point, take_snapshot

ALARMS = ("watch", "plan", "act")
N_VERDICTS = 3


def read_runs(folder: Path) -> dict[str, list]:
    runs = {}
    for row in read_manifest(folder / "manifest.csv"):
        run = runs.setdefault(row.meta["point"], [])
        options = {"bearing": row.meta.get("bearing"), "with_verdict": len(run) < N_VERDICTS}
        run.append(take_snapshot(row.read(), **options))
    return runs


def first(trend: Trend, statuses: tuple[str, ...]) -> int | None:
    return next((n for n, step in enumerate(trend.steps) if step.status in statuses), None)


def ims_rows(trends: dict[str, Trend]) -> list[dict]:
    rows = []
    for point, trend in trends.items():
        alarm = first(trend, ALARMS)
        rows.append(
            {
                "Bearing": point.removeprefix("bearing "),
                "First alarm": f"{trend.steps[alarm].time:%d %b %H:%M}",
                "Lapses": sum(step.status not in ALARMS for step in trend.steps[alarm:]),
                "End": ", ".join(filter(None, [trend.status, trend.fault])),
            }
        )
    return rows


def femto_row(runs: dict[str, list], step: int, sensitivity: float) -> dict:
    """Thin each run, keeping its last snapshot, and count the outcomes."""
    thinned = [run[(len(run) - 1) % step :: step] for run in runs.values()]
    trends = [follow_point(run, sensitivity=sensitivity) for run in thinned]
    lives = np.array([len(trend.steps) for trend in trends])
    acts = np.array([first(trend, ("act",)) or len(trend.steps) for trend in trends])
    early = [s.status in ALARMS for t in trends for s in t.steps[: len(t.steps) // 4]]
    return {
        "Seconds apart": 20 * step,
        "Sensitivity": f"{sensitivity:g}",
        "Act before the last": f"{np.sum(acts < lives - 1)}/{len(trends)}",
        "Act in the first half": f"{np.sum(acts < lives / 2)}/{len(trends)}",
        "First quarter in alarm": f"{np.mean(early):.1%}",
    }


def uestc_row(folder: Path) -> dict:
    """Cut each record into seconds. Play the healthy ones in every order, then each fault."""
    healthy, faulty = [], []
    for record in load_manifest(folder / "manifest.csv"):
        size = round(record.fs)
        starts = range(0, record.signal.shape[1] - size + 1, size)
        seconds = [replace(record, signal=record.signal[:, at : at + size]) for at in starts]
        is_healthy = record.meta["label"] == "normal"
        cuts = [take_snapshot(second, with_verdict=is_healthy) for second in seconds]
        (healthy if is_healthy else faulty).append(cuts)
    blocks = [list(chain(*order)) for order in permutations(healthy)]
    rng = np.random.default_rng(0)
    orders = blocks + [list(rng.permutation(blocks[0])) for _ in blocks]
    false = sum(first(follow_point(order), ALARMS) is not None for order in orders)
    found = sum(follow_point(blocks[0] + cuts[:3]).status in ALARMS for cuts in faulty)
    return {
        "Healthy orders alarmed": f"{false}/{len(orders)}",
        "Faults alarmed within 3 s": f"{found}/{len(faulty)}",
    }


def forecast_row(name: str, trends: list[Trend]) -> dict:
    """Forecast at each recording in alarm, for the runs that reached "act"."""
    held, n_chances = [], 0
    for trend in trends:
        if (act := first(trend, ("act",))) is None:
            continue
        ends = [n + 1 for n, step in enumerate(trend.steps[:act]) if step.status in ALARMS]
        growths = [Trend(trend.steps[:end]).growth for end in ends]
        time = trend.steps[act].time
        held += [g.earliest <= time <= g.latest for g in growths if g and g.earliest]
        n_chances += len(ends)
    return {"Runs": name, "Chances": n_chances, "Ranges given": len(held), "Held": sum(held)}


def simulated_trends() -> list[Trend]:
    cases = product(["outer", "inner", "ball", "cage"], [60, 120])
    runs = (
        make_run_to_failure(fault=fault, n_recordings=n, machine=seed, random_state=seed)
        for seed, (fault, n) in enumerate(cases, 100)
    )
    return [follow_point(take_snapshot(each, bearing="6205") for each in run) for run in runs]


if __name__ == "__main__":
    data = Path(sys.argv[1])
    ims = {point: follow_point(run) for point, run in read_runs(data / "ims").items()}
    write_table("monitor-ims", pd.DataFrame(ims_rows(ims)))
    femto = read_runs(data / "femto")
    cases = [(1, 1), (4, 1), (1, 0.6), (1, 1.4), (1, 2)]
    write_table("monitor-femto", pd.DataFrame(femto_row(femto, *case) for case in cases))
    write_table("monitor-uestc", pd.DataFrame([uestc_row(data / "uestc")]))
    real = [*ims.values(), *map(follow_point, femto.values())]
    rows = [forecast_row("IMS, FEMTO", real), forecast_row("simulated", simulated_trends())]
    write_table("monitor-forecast", pd.DataFrame(rows))
