"""Keep the recordings whose columns have wanted values."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Where = Mapping[str, Any]


def wanted_values(values: Any) -> list[Any]:
    """Take one value or many."""
    is_many = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if is_many else [values]


def matching(rows: Sequence[Mapping[str, Any]], where: Where | None) -> list[int]:
    """Return the positions of the rows that have, in each column, one of its wanted values."""
    kept = list(range(len(rows)))
    columns = {name.lower(): name for row in rows for name in row} if where else {}
    for name, values in (where or {}).items():
        if name.lower() not in columns:
            raise ValueError(f"There is no column {name!r}. There are: {', '.join(columns)}.")
        found = {at: rows[at].get(columns[name.lower()]) for at in kept}
        known = set(map(_comparable, found.values()))
        # A value that matches nothing is a slip, which would silently leave out a class.
        if absent := [value for value in wanted_values(values) if _comparable(value) not in known]:
            listed = ", ".join(list(dict.fromkeys(map(str, found.values())))[:20])
            raise ValueError(f"No recording has {name} = {absent[0]}. Its values are: {listed}.")
        wanted = set(map(_comparable, wanted_values(values)))
        kept = [at for at in kept if _comparable(found[at]) in wanted]
    return kept


def _comparable(value: Any) -> float | str:
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value).casefold()
