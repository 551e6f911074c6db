"""What the name of a column or a variable says: its role and its unit."""

import re
import unicodedata

SECONDS_PER = {
    unit: seconds
    for seconds, units in {
        3600.0: "h hr hour hours",
        60.0: "min minute minutes",
        1.0: "s sec secs second seconds",
        1e-3: "ms msec millis millisecond milliseconds",
        1e-6: "us μs usec μsec micros microsecond microseconds",
        1e-9: "ns nsec nanosecond nanoseconds",
    }.items()
    for unit in units.split()
}
_TIME = {
    "t",
    "time",
    "times",
    "timestamp",
    "datetime",
    "elapsed",
    "zeit",
    "temps",
    "tiempo",
    "时间",
}
_INDEX = {"index", "idx", "sample", "samples", "n", "no", "nr", "row", "unnamed", "count", "id"}
_CONDITIONS = {"label", "class", "fault", "target", "rpm", "speed", "load"}
_FREQUENCY = {"f", "freq", "frequency", "frequencies", "frequenz", "hz", "khz", "cpm", "order"}


def fold(name: str) -> str:
    """Return a name without its case, outer spaces and full-width forms."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def words(name: str) -> list[str]:
    """Split a name at punctuation, digits and camel case."""
    return re.findall(r"[^\W\d_]+", fold(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)))


def without_unit(name: str) -> str:
    """Drop a bracketed unit from the end of a name."""
    return re.sub(r"[(\[][^(\[]*[)\]]$", "", fold(name)).strip()


def time_unit(name: str) -> float | None:
    """Return the seconds per unit that a name such as ``"time (ms)"`` states."""
    return next((SECONDS_PER[word] for word in reversed(words(name)) if word in SECONDS_PER), None)


def names_time(name: str) -> bool:
    """Whether a name means time and nothing else, as ``"t_ms"`` does and ``"DE_time"`` does not."""
    parts = set(words(name.rpartition(".")[2]))
    return bool(parts & _TIME) and parts <= _TIME | {"x", "in", "stamp", *SECONDS_PER}


def may_name_axis(name: str) -> bool:
    """Whether a rising column of this name counts time or samples."""
    parts = set(words(name))
    return not parts or bool(parts & (_TIME | _INDEX)) or words(name)[-1] in SECONDS_PER


def names_condition(name: str) -> bool:
    """Whether a constant column of this name describes the run, and is not a dead sensor."""
    return bool(_CONDITIONS & set(words(name)))


def names_frequency(name: str) -> bool:
    """Whether a name is that of a spectrum's axis."""
    return bool(_FREQUENCY & set(words(name)))
