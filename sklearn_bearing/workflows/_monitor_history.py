"""A plant's history: each recording's indicators, in SQLite."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.targets import OutputKind, check_target
from sklearn_bearing.monitoring import Indicators, Snapshot

FORMAT = 1
# SQLite keeps this at a fixed place in the file's header.
APPLICATION_ID, ID_PLACE = b"skbh", slice(68, 72)
SECONDS_TO_WAIT = 600
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS recordings (
    machine TEXT NOT NULL, point TEXT NOT NULL, time TEXT, file TEXT NOT NULL,
    channel TEXT NOT NULL, bearing TEXT, source TEXT NOT NULL, digest TEXT NOT NULL,
    has_verdict INTEGER NOT NULL, indicators TEXT NOT NULL,
    UNIQUE (machine, point, time, file, channel), UNIQUE (machine, point, time, digest)
);
CREATE INDEX IF NOT EXISTS by_source ON recordings (source);
CREATE TABLE IF NOT EXISTS marks (
    kind TEXT NOT NULL, who TEXT NOT NULL, start TEXT NOT NULL, end TEXT NOT NULL,
    UNIQUE (kind, who, start)
);
PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Point(NamedTuple):
    """A measuring point. Its machine is empty if none is named."""

    machine: str
    point: str


class Record(NamedTuple):
    """A row of the table ``recordings``.

    `source` stands for the file and the settings that it was read with; `digest` for its samples.
    """

    machine: str
    point: str
    time: str | None
    file: str
    channel: str
    bearing: str | None
    source: str
    digest: str
    has_verdict: bool
    indicators: str


class Mark(NamedTuple):
    """A ``"baseline"`` or ``"restart"`` that the user gave for a machine, a point, or all."""

    kind: str
    who: str
    start: datetime
    end: datetime


def _is_history(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(ID_PLACE.stop)
    return header.startswith(b"SQLite format 3\0") and header[ID_PLACE] == APPLICATION_ID


HISTORY_FILE = OutputKind("a history that this command wrote", _is_history)


class History:
    """The tables. Each change is one transaction, so a kill or a second process loses nothing."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def sources(self) -> set[str]:
        """Return the sources that have been read."""
        return {source for (source,) in self._connection.execute("SELECT source FROM recordings")}

    def points(self) -> list[Point]:
        """List every point, by name."""
        query = "SELECT DISTINCT machine, point FROM recordings ORDER BY machine, point"
        return [Point(*row) for row in self._connection.execute(query)]

    def records(self, point: Point) -> list[Record]:
        """List a point's rows in time order. Those with no time come first, as they were listed."""
        query = "SELECT * FROM recordings WHERE machine = ? AND point = ? ORDER BY time, rowid"
        return [Record(*row) for row in self._connection.execute(query, point)]

    def has_recording(self, point: Point, start: datetime, end: datetime) -> bool:
        """Tell whether a point was recorded within a period."""
        query = "SELECT 1 FROM recordings WHERE machine = ? AND point = ? AND time BETWEEN ? AND ?"
        rows = self._connection.execute(query, (*point, start.isoformat(), end.isoformat()))
        return bool(rows.fetchall())

    def add(self, records: Iterable[Record]) -> None:
        """Store rows, each in the place of any earlier reading or copy of the same recording."""
        slots = ", ".join("?" * len(Record._fields))
        with self._connection as connection:
            connection.executemany(f"INSERT OR REPLACE INTO recordings VALUES ({slots})", records)

    def add_verdicts(self, records: Iterable[Record]) -> None:
        """Give stored rows the indicators of a reading that included a diagnosis."""
        query = """UPDATE recordings SET has_verdict = 1, indicators = :indicators
            WHERE source = :source AND point = :point AND digest = :digest"""
        with self._connection as connection:
            connection.executemany(query, (record._asdict() for record in records))

    def marks(self) -> list[Mark]:
        """List the marks, the newest last."""
        rows = self._connection.execute("SELECT * FROM marks ORDER BY rowid")
        return [Mark(kind, who, *map(datetime.fromisoformat, times)) for kind, who, *times in rows]

    def change_marks(self, forget: Iterable[tuple[str, str]], add: Iterable[Mark]) -> None:
        """Drop the marks of each (kind, who) in `forget`, and store others."""
        rows = [(mark.kind, mark.who, mark.start.isoformat(), mark.end.isoformat()) for mark in add]
        with self._connection as connection:
            connection.executemany("DELETE FROM marks WHERE kind = ? AND who = ?", forget)
            connection.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", rows)


@contextmanager
def open_history(path: PathLike | None) -> Iterator[History]:
    """Open or start a history; with no `path`, one that lasts only as long as the block."""
    if path is not None:
        check_target(path, HISTORY_FILE)
    target = ":memory:" if path is None else Path(path).absolute()
    try:
        with closing(sqlite3.connect(target, timeout=SECONDS_TO_WAIT)) as connection:
            [(version,)] = connection.execute("PRAGMA user_version")
            if version > FORMAT:
                raise ValueError(
                    f"{path} is a history of format {version}, but this version of "
                    f"sklearn-bearing reads up to {FORMAT}. Upgrade it."
                )
            if version == 0:
                connection.executescript(SCHEMA)
            # A damaged index would hide recordings in silence.
            [(finding,)] = connection.execute("PRAGMA integrity_check(1)")
            if finding != "ok":
                raise sqlite3.DatabaseError(f"it is damaged ({' '.join(finding.split())})")
            yield History(connection)
    except sqlite3.DatabaseError as error:
        raise OSError(f"{path}: the history cannot be used: {error}.") from error


def encode(channels: Iterable[Indicators]) -> str:
    """Write the column ``indicators``."""
    return json.dumps([channel.to_list() for channel in channels], separators=(",", ":"))


def to_snapshots(records: Iterable[Record]) -> list[Snapshot]:
    """Rebuild a point's snapshots. Rows for several channels of one file make one."""
    recordings: dict[tuple[str | None, str], list[Record]] = {}
    for record in records:
        recordings.setdefault((record.time, record.file), []).append(record)
    return [
        Snapshot(file, datetime.fromisoformat(time) if time else None, tuple(_channels(rows)))
        for (time, file), rows in recordings.items()
    ]


def _channels(rows: list[Record]) -> Iterator[Indicators]:
    for row in rows:
        try:
            channels = [Indicators.from_list(values) for values in json.loads(row.indicators)]
        except (TypeError, ValueError) as error:
            raise sqlite3.DatabaseError(f"the row of {row.file} is damaged") from error
        for channel in channels:
            if len(rows) > 1 and not channel.condition.channel:
                channel = replace(
                    channel, condition=replace(channel.condition, channel=row.channel)
                )
            yield channel
