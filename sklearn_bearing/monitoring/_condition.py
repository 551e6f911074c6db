"""What must be alike for two recordings to be compared."""

import math
from dataclasses import dataclass

SAME_RATE = 0.01
SAME_SPEED = 0.05
SAME_LOAD = 0.1
# The forces in a sound machine grow as the square of its speed.
DB_PER_DECADE_OF_SPEED = 40.0
DB_FOR_ANOTHER_LOAD = 6.0


@dataclass(frozen=True, slots=True)
class Condition:
    """How a channel was measured, and how the machine ran. Each condition has its own baseline.

    Parameters
    ----------
    channel : str
        The channel's name; empty for a point's only one.
    units : str or None
        Those of the levels.
    fs : float or None
        Sampling rate in Hz.
    rpm : float or None
        The shaft's speed. Speeds within 5% are one condition.
    load : float, str or None
        Numbers within 10% are one condition, as are equal words.
    duration : float or None
        Seconds. Recordings of any length share a baseline.

    Examples
    --------
    >>> from sklearn_bearing.monitoring import Condition
    >>> Condition(rpm=1480).matches(Condition(rpm=1495))
    True
    """

    channel: str = ""
    units: str | None = None
    fs: float | None = None
    rpm: float | None = None
    load: float | str | None = None
    duration: float | None = None

    def is_comparable(self, other: "Condition") -> bool:
        """Tell whether `other` is of the same channel, in the same units."""
        return self.channel == other.channel and self.units == other.units

    def matches(self, other: "Condition") -> bool:
        """Tell whether one baseline serves both this and `other`."""
        return (
            self.is_comparable(other)
            and _is_close(self.rpm, other.rpm, SAME_SPEED)
            and _is_close(self.load, other.load, SAME_LOAD)
            and _is_close(self.fs, other.fs, SAME_RATE)
        )

    def distance_db(self, other: "Condition") -> float:
        """Return how much louder or quieter a sound machine may be in `other`."""
        return max(self.allowance_db(other), other.allowance_db(self))

    def allowance_db(self, other: "Condition") -> float:
        """Return how much louder a sound machine may be at the speed and load of `other`."""
        decades = max(math.log10(other.rpm / self.rpm), 0) if self.rpm and other.rpm else 0.0
        same_load = _is_close(self.load, other.load, SAME_LOAD)
        return DB_PER_DECADE_OF_SPEED * decades + (0.0 if same_load else DB_FOR_ANOTHER_LOAD)


def as_load(value: object) -> float | str | None:
    """Return a load as a number if it is one, else as a word; None if it is missing."""
    try:
        number = float(str(value))
    except ValueError:
        return None if value is None else str(value)
    return None if math.isnan(number) else number


def _is_close(one: float | str | None, other: float | str | None, share: float) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=share)
    return one == other
