"""A bearing, as the rates at which its faults repeat."""

import math
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Self

from sklearn_bearing.geometry._catalog import GEOMETRIES, ORDERS, list_bearings


@dataclass(frozen=True)
class Bearing:
    """A rolling bearing's fault frequencies, in orders: multiples of the shaft's speed.

    Parameters
    ----------
    bpfo : float
        Ball pass frequency of the outer race.
    bpfi : float
        Ball pass frequency of the inner race.
    bsf : float
        Ball spin frequency, not doubled.
    ftf : float
        Fundamental train (cage) frequency, which is under 1.

    Examples
    --------
    >>> from sklearn_bearing.geometry import Bearing
    >>> bearing = Bearing.from_catalog("6205")
    >>> round(bearing.frequencies(rpm=1772)["inner"], 1)
    159.9
    """

    bpfo: float
    bpfi: float
    bsf: float
    ftf: float

    def __post_init__(self) -> None:
        for name, order in asdict(self).items():
            if not isinstance(order, Real) or not 0 < float(order) < math.inf:
                raise ValueError(f"{name} must be a positive number, not {order!r}.")
            object.__setattr__(self, name, float(order))
        if self.ftf >= 1:
            raise ValueError(
                f"ftf is {self.ftf:g}, but a cage turns slower than its shaft. Give BPFO, BPFI, "
                "BSF and FTF in this order, as multiples of the shaft's speed and not in Hz."
            )
        if self.bpfo > self.bpfi:
            raise ValueError(
                f"bpfo ({self.bpfo:g}) is above bpfi ({self.bpfi:g}), which no bearing's "
                "geometry gives. Are the two swapped?"
            )

    @classmethod
    def from_geometry(
        cls, n_balls: int, ball_diameter: float, pitch_diameter: float, contact_angle: float = 0.0
    ) -> Self:
        """Compute the orders of a bearing of which one race turns and the other stands.

        Parameters
        ----------
        n_balls : int
            Balls or rollers in one row.
        ball_diameter, pitch_diameter : float
            Diameter of a ball, and of the circle through the balls' centres, in the same unit.
        contact_angle : float, default=0
            In degrees.

        Returns
        -------
        Bearing
            With `ftf` for a turning inner race.

        Examples
        --------
        >>> round(Bearing.from_geometry(9, 7.94, 39.04).bpfo, 3)
        3.585
        """
        if not (n_balls >= 3 and float(n_balls).is_integer()):
            raise ValueError(f"n_balls must be a whole number of at least 3, not {n_balls}.")
        if not 0 < ball_diameter < pitch_diameter:
            raise ValueError(
                f"ball_diameter ({ball_diameter}) must be positive and under "
                f"pitch_diameter ({pitch_diameter})."
            )
        if not 0 <= contact_angle <= 90:
            raise ValueError(f"contact_angle must be 0 to 90 degrees, not {contact_angle}.")
        ratio = ball_diameter / pitch_diameter * math.cos(math.radians(contact_angle))
        return cls(
            bpfo=n_balls * (1 - ratio) / 2,
            bpfi=n_balls * (1 + ratio) / 2,
            bsf=pitch_diameter / ball_diameter * (1 - ratio**2) / 2,
            ftf=(1 - ratio) / 2,
        )

    @classmethod
    def from_catalog(cls, name: str) -> Self:
        """Look a bearing up by name, in upper or lower case.

        Parameters
        ----------
        name : str
            One of `list_bearings`. Makers fit different balls to the same designation, so prefer
            your maker's figures where you have them.

        Returns
        -------
        Bearing
        """
        key = str(name).strip().upper()
        if key in GEOMETRIES:
            return cls.from_geometry(*GEOMETRIES[key])
        if key not in ORDERS:
            raise ValueError(
                f"Unknown bearing {name!r}: the catalogue holds {', '.join(list_bearings())}. "
                "Give any other by its geometry or its orders (BPFO, BPFI, BSF, FTF)."
            )
        return cls(*ORDERS[key])

    @property
    def orders(self) -> dict[str, float]:
        """Impacts per shaft turn of each fault type. A ball strikes both races: twice `bsf`."""
        return {"inner": self.bpfi, "outer": self.bpfo, "ball": 2 * self.bsf, "cage": self.ftf}

    def frequencies(self, rpm: float) -> dict[str, float]:
        """Return each fault type's impacts per second.

        Parameters
        ----------
        rpm : float
            The shaft's speed.

        Returns
        -------
        dict of str to float
            `orders` in Hz.
        """
        return {fault: order * rpm / 60 for fault, order in self.orders.items()}


def as_bearing(bearing: Bearing | str | tuple[float, float, float, float]) -> Bearing:
    """Accept a bearing in any of the forms that estimators and commands take.

    Parameters
    ----------
    bearing : Bearing, str or tuple of four floats
        The bearing, its name in the catalogue, or its orders BPFO, BPFI, BSF and FTF.

    Returns
    -------
    Bearing

    Examples
    --------
    >>> from sklearn_bearing.geometry import as_bearing
    >>> as_bearing("mfpt")
    Bearing(bpfo=3.245, bpfi=4.755, bsf=2.555, ftf=0.406)
    """
    if isinstance(bearing, Bearing):
        return bearing
    if isinstance(bearing, str):
        return Bearing.from_catalog(bearing)
    if isinstance(bearing, tuple | list) and len(bearing) == 4:
        return Bearing(*bearing)
    raise ValueError(
        "bearing must be a Bearing, a name from the catalogue, or the four orders "
        f"(BPFO, BPFI, BSF, FTF), not {bearing!r}."
    )
