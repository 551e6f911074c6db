"""Units of vibration: their spellings, and the factors between them."""

import re
import unicodedata
from collections.abc import Sequence

Units = tuple[str | None, ...]
UnitsLike = str | Sequence[str | None] | None

# Each unit's quantity, and its size in that quantity's SI unit.
_UNITS = {
    "g": ("acceleration", 9.80665),
    "mg": ("acceleration", 9.80665e-3),
    "m/s2": ("acceleration", 1.0),
    "mm/s2": ("acceleration", 1e-3),
    "in/s2": ("acceleration", 0.0254),
    "mm/s": ("velocity", 1e-3),
    "m/s": ("velocity", 1.0),
    "in/s": ("velocity", 0.0254),
    "V": ("voltage", 1.0),
    "mV": ("voltage", 1e-3),
}
_SPELLINGS = {unit.lower(): unit for unit in _UNITS} | {
    spelling: unit
    for unit, spellings in {
        "g": "gs g's gn",
        "m/s2": "m/s/s m/ss ms-2 ms2 m_s2 mps2",
        "mm/s": "mms-1 mm_s mmps",
        "in/s": "ips inch/s inches/s",
        "V": "volt volts",
        "mV": "millivolt millivolts",
    }.items()
    for spelling in spellings.split()
}
_BRACKETED = re.compile(r"(?P<name>.*)[(\[](?P<unit>[^(\[]*)[)\]]", re.DOTALL)
# A bare V or G at the end of a name is as likely a direction or a position as a unit.
_SUFFIXED = re.compile(
    r"(?P<name>.+?)(_| in | ?/ ?| (?=\w+/))"
    r"(?P<unit>m?g|m[p_]?s2|mmps|mm_s|mV|(?<= in )V|(mm?|in)/s\S*)"
)


def find_unit(text: object) -> str | None:
    """Return the unit that `text` spells, or None if it spells none that is known."""
    plain = unicodedata.normalize("NFKC", str(text)).lower().replace("\N{MINUS SIGN}", "-")
    return _SPELLINGS.get(re.sub(r"[\s^*·.()\[\]]", "", plain).replace("sec", "s"))


def split_unit(name: str) -> tuple[str, str | None]:
    """Part a channel's name from a known unit at its end, as in ``"x (g)"`` or ``"x_mps2"``."""
    plain = unicodedata.normalize("NFKC", name).strip()
    match = _BRACKETED.fullmatch(plain) or _SUFFIXED.fullmatch(plain)
    if match and (unit := find_unit(match["unit"])):
        return match["name"].rstrip(), unit
    return name, None


def as_unit(text: str) -> str:
    """Return the usual spelling of a unit that must be known."""
    if unit := find_unit(text):
        return unit
    raise ValueError(f"{text!r} is not a known unit. Choose from: {', '.join(_UNITS)}.")


def as_units(units: UnitsLike, n_channels: int) -> Units | None:
    """Check units, and give one to each channel in its usual spelling.

    Parameters
    ----------
    units : str, sequence of str or None
        One for all channels or one each, as in ``"g,V"``; see :func:`unit_quantity`.
    n_channels : int
        How many channels there are.

    Returns
    -------
    tuple or None
        As :class:`Recording` stores them: None for each unknown unit, or None if all are.

    Examples
    --------
    >>> from sklearn_bearing.io import as_units
    >>> as_units("m/s²", 2)
    ('m/s2', 'm/s2')
    """
    listed = units.split(",") if isinstance(units, str) else [] if units is None else list(units)
    known = tuple(None if unit is None else as_unit(unit) for unit in listed)
    if not any(known):
        return None
    if len(known) not in (1, n_channels):
        raise ValueError(f"{len(known)} units are given for {n_channels} channels.")
    return known * n_channels if len(known) == 1 else known


def unit_quantity(unit: str) -> str:
    """Name what a unit measures.

    Parameters
    ----------
    unit : str
        ``"g"``, ``"mg"``, ``"m/s2"``, ``"mm/s2"``, ``"in/s2"``, ``"mm/s"``, ``"m/s"``,
        ``"in/s"``, ``"V"`` or ``"mV"``, in any usual spelling.

    Returns
    -------
    {"acceleration", "velocity", "voltage"}

    Examples
    --------
    >>> from sklearn_bearing.io import unit_quantity
    >>> unit_quantity("m/s²"), unit_quantity("ips")
    ('acceleration', 'velocity')
    """
    return _UNITS[as_unit(unit)][0]


def unit_factor(source: str, target: str) -> float:
    """Return what values in one unit are multiplied by to be in another.

    Parameters
    ----------
    source, target : str
        Two units of one quantity; see :func:`unit_quantity`.

    Returns
    -------
    float

    Raises
    ------
    ValueError
        If one is acceleration and the other velocity or volts, which no factor relates.

    Examples
    --------
    >>> from sklearn_bearing.io import unit_factor
    >>> unit_factor("g", "m/s^2")
    9.80665
    """
    (quantity, size), (wanted, wanted_size) = _UNITS[as_unit(source)], _UNITS[as_unit(target)]
    if quantity != wanted:
        advice = " Give the sensor's gain as scale (--scale), with units (--units)."
        raise ValueError(
            f"{quantity} in {source} cannot be converted to {wanted} in {target}."
            + advice * ("voltage" in (quantity, wanted))
        )
    return size / wanted_size
