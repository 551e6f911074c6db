"""What the ``monitor`` command does."""

import contextlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, delayed

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing.datasets import read_bearings
from sklearn_bearing.diagnosis import check_machine_class, diagnose
from sklearn_bearing.geometry import Bearing, as_bearing
from sklearn_bearing.monitoring import find_sources, follow_point
from sklearn_bearing.monitoring._trend import iso_time
from sklearn_bearing.workflows._batch import FILE_ERRORS
from sklearn_bearing.workflows._monitor_entries import Entry, list_entries, measure_entry
from sklearn_bearing.workflows._monitor_example import write_example_plant
from sklearn_bearing.workflows._monitor_history import (
    History,
    Point,
    Record,
    open_history,
    to_snapshots,
)
from sklearn_bearing.workflows._monitor_marks import Baselines, Restarts, marks_of, parse_marks
from sklearn_bearing.workflows._monitor_results import Plant, PointHealth

Progress = Callable[[Sequence[Any]], Iterable[Any]]
FILES_PER_COMMIT = 50
SAMPLES_SHOWN = 1 << 17


class Followed(NamedTuple):
    """A point's state, the sources that it wants diagnosed, and why any were left out."""

    health: PointHealth
    undiagnosed: set[str]
    errors: list[str]


def monitor(
    data: PathLike | None = None,
    *,
    history: PathLike | None = None,
    rpm: float | None = None,
    bearing: Bearing | str | None = None,
    bearings: PathLike | None = None,
    machine_class: str | None = None,
    baseline: Baselines = None,
    restart: Restarts = None,
    sensitivity: float = 1.0,
    n_details: int = 0,
    n_jobs: int | None = None,
    progress: Progress = iter,
    **reading: Any,
) -> Plant:
    """Give each measuring point of a plant a status, from its own past, and rank them.

    A file that cannot be used does not stop the others.

    Parameters
    ----------
    data : path, optional
        A manifest, a folder that holds ``manifest.csv``, or a folder of files with times in their
        names. With neither this nor `history`, a simulated plant.
    history : path, optional
        A SQLite file that keeps each recording's indicators. Only new files are read, and old
        ones may be deleted. The result covers every point in it.
    rpm : float, optional
        The shaft's speed, for files that a manifest gives none.
    bearing : Bearing or str, optional
        Likewise the bearing, or its designation.
    bearings : path, optional
        A table for :func:`~sklearn_bearing.datasets.read_bearings`, in which designations are
        looked up first.
    machine_class : str, optional
        The class, for files that a manifest gives none, as for
        :func:`~sklearn_bearing.diagnosis.assess_severity`.
    baseline : tuple of two times, or dict, optional
        The first and last time at which the plant was sound, as datetimes, dates or ISO text. A
        dict gives them by machine, point or ``"machine/point"``. A history remembers them, until
        a dict gives None.
    restart : time, list of times, or dict, optional
        Repairs, after which a point learns a new baseline. A dict is as for `baseline`.
    sensitivity : float, default=1
        Divides every limit in dB.
    n_details : int, default=0
        For so many of the worst points, read the last recording again, for a report to draw.
    n_jobs : int, optional
        Files to read at once, through joblib.
    progress : callable, default=iter
        Wraps each list of files to read, as ``tqdm`` does.
    **reading
        Arguments of :func:`~sklearn_bearing.io.read_recording`, such as ``fs`` and ``units``.

    Returns
    -------
    Plant
        A list of `PointHealth`, worst first, with the files' ``errors``.

    Examples
    --------
    >>> import tempfile
    >>> from sklearn_bearing.workflows import monitor, write_example_plant
    >>> worst = monitor(write_example_plant(tempfile.mkdtemp(), n_days=14))[0]
    >>> worst.machine, worst.point, worst.status, worst.fault
    ('Pump 1', 'drive end', 'act', 'outer')
    """
    own = read_bearings(bearings) if bearings else {}
    settings = {
        "rpm": rpm,
        "bearing": None if bearing is None else as_bearing(bearing, own),
        "machine_class": check_machine_class(machine_class),
    }
    marks = parse_marks(baseline, restart)
    is_simulated = data is None and history is None
    if data is None and history is not None and not Path(history).exists():
        raise FileNotFoundError(f"{history}: there is no such history, and no data to start one.")

    with contextlib.ExitStack() as stack:
        if is_simulated:
            data = write_example_plant(stack.enter_context(tempfile.TemporaryDirectory()))
        listed = [] if data is None else list_entries(data, settings, reading, own)
        entries = {entry.source: entry for entry in listed}
        store = stack.enter_context(open_history(history))

        new = [entries[source] for source in _unread(entries, store)]
        errors = _store_new(store, _measure(new, False, n_jobs, progress), history is not None)
        if not store.points():
            raise ValueError(errors[0] if errors else f"{data or history} holds no recording.")
        marks.apply(store)

        points = {point: _follow(point, store, sensitivity) for point in store.points()}
        # Only following a point shows which recordings are its first usable ones.
        firsts = {point: each.undiagnosed & entries.keys() for point, each in points.items()}
        sources = sorted(set().union(*firsts.values()))
        for batch in _measure([entries[source] for source in sources], True, n_jobs, progress):
            store.add_verdicts(_records_of(batch))
        points |= {point: _follow(point, store, sensitivity) for point in firsts if firsts[point]}

        errors += [error for followed in points.values() for error in followed.errors]
        healths = [followed.health for followed in points.values()]
        _mark_sources(healths)
        plant = Plant(healths, errors, len(new), is_simulated)
        for health in plant[:n_details]:
            _add_details(health, store, entries)
    return plant


def _unread(entries: dict[str, Entry], store: History) -> list[str]:
    known = store.sources()
    return [source for source in entries if source not in known]


def _measure(
    entries: list[Entry], with_verdict: bool, n_jobs: int | None, progress: Progress
) -> Iterator[list[list[Record] | str]]:
    """Yield the files' rows or errors, a batch at a time, so that a kill loses little work."""
    if not entries:
        return
    jobs = (delayed(measure_entry)(entry, with_verdict) for entry in progress(entries))
    results = Parallel(n_jobs, return_as="generator")(jobs)
    while batch := list(islice(results, FILES_PER_COMMIT)):
        yield batch


def _records_of(batch: list[list[Record] | str]) -> list[Record]:
    return [record for result in batch if not isinstance(result, str) for record in result]


def _store_new(
    store: History, batches: Iterable[list[list[Record] | str]], needs_times: bool
) -> list[str]:
    """Store what was read, and return the errors."""
    errors: list[str] = []
    for batch in batches:
        records = _records_of(batch)
        errors += [result for result in batch if isinstance(result, str)]
        errors += [_lacks_time(record) for record in records if needs_times and not record.time]
        store.add(record for record in records if record.time or not needs_times)
    return errors


def _lacks_time(record: Record) -> str:
    return (
        f"{record.file}: has no time, which a history needs. Put it in the file's name, or in "
        "a manifest's column time."
    )


def _follow(point: Point, store: History, sensitivity: float) -> Followed:
    records, errors = store.records(point), []
    # Recordings without a time are taken as listed, unless others have one.
    if records[-1].time:
        errors = [_lacks_time(record) for record in records if not record.time]
        records = [record for record in records if record.time]
    marks = marks_of(point, store.marks())
    trend = follow_point(to_snapshots(records), **marks, sensitivity=sensitivity)
    firsts = {(iso_time(step.time), step.name) for step in trend.steps if step.is_first}
    undiagnosed = {
        record.source
        for record in records
        if (record.time, record.file) in firsts and not record.has_verdict
    }
    health = PointHealth(point.machine or None, point.point, trend, records[-1].bearing)
    return Followed(health, undiagnosed, errors)


def _mark_sources(healths: list[PointHealth]) -> None:
    """Trace the alarms of each machine, whose points stand together in the list."""
    for machine, own in groupby(healths, lambda health: health.machine):
        if machine:
            by_name = {health.point: health for health in own}
            trends = {name: health.trend for name, health in by_name.items()}
            for name, source in find_sources(trends).items():
                by_name[name].source = source


def _add_details(health: PointHealth, store: History, entries: dict[str, Entry]) -> None:
    """Read a point's last usable recording again, and diagnose it, as far as that can be done."""
    if health.latest is None:
        return
    point, condition = Point(health.machine or "", health.point), health.latest.condition
    rows = [row for row in store.records(point) if row.file == health.trend.judged[-1].name]
    row = next((row for row in rows[::-1] if row.channel == condition.channel), rows[-1])
    if row.source not in entries:
        return
    with contextlib.suppress(KeyError, *FILE_ERRORS):
        whole = entries[row.source].read()[point]
        channel = whole.select(condition.channel if len(whole.channels) > 1 else 0)
        start = channel.signal[:, :SAMPLES_SHOWN].copy()
        health.recording = replace(channel, signal=start, tachometer=None)
        bearing = entries[row.source].bearing
        health.diagnosis = diagnose(channel.signal, channel.fs, condition.rpm, bearing)
