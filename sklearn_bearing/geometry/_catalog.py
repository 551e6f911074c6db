"""Bearings whose figures are published, and estimates for the standard series.

docs/diagnosis-results.md gives the published entries' sources.
"""

import math
import re
from dataclasses import dataclass

# BPFO, BPFI, BSF, FTF
ORDERS = {
    "6203": (3.0530, 4.9469, 1.9937, 0.3817),
    "6205": (3.5848, 5.4152, 2.3568, 0.3983),
    "MFPT": (3.245, 4.755, 2.555, 0.406),
}
# Balls in a row, ball diameter, pitch diameter, contact angle
GEOMETRIES = {
    "ER-10K": (8, 0.3125, 1.319, 0.0),
    "ER-16K": (9, 7.94, 38.52, 0.0),
    "UER204": (8, 7.92, 34.55, 0.0),
    "ZA-2115": (16, 0.331, 2.815, 15.17),
}

# ISO 15: outside diameters in mm of three diameter series, by bore code.
BORE_CODES = (*range(23), *range(24, 42, 2))
SMALL_BORES = (10, 12, 15, 17)
# fmt: off
OUTSIDE_DIAMETERS = {
    0: (26, 28, 32, 35, 42, 47, 55, 62, 68, 75, 80, 90, 95, 100, 110, 115, 125, 130, 140, 145,
        150, 160, 170, 180, 200, 210, 225, 240, 260, 280, 290, 310),
    2: (30, 32, 35, 40, 47, 52, 62, 72, 80, 85, 90, 100, 110, 120, 125, 130, 140, 150, 160, 170,
        180, 190, 200, 215, 230, 250, 270, 290, 310, 320, 340, 360),
    3: (35, 37, 42, 47, 52, 62, 72, 80, 90, 100, 110, 120, 130, 140, 150, 160, 170, 180, 190, 200,
        215, 225, 240, 260, 280, 300, 320, 340, 360, 380, 400, 420),
}
# fmt: on


@dataclass(frozen=True)
class Design:
    """The usual proportions of one kind of bearing.

    `size` is an element's diameter as a share of the rings' radial section, and `fill` the share
    of the pitch circle that the elements take up.
    """

    size: float
    fill: float
    contact_angle: float = 0.0


# Balls go in through the gap between rings set off-centre, which lets them fill little over half.
BALL = Design(size=0.6, fill=0.59)
CYLINDRICAL = Design(size=0.53, fill=0.8)
SPHERICAL = Design(size=0.5, fill=0.88, contact_angle=10.0)
SERIES = {
    "60": (BALL, 0),
    "62": (BALL, 2),
    "63": (BALL, 3),
    "NU2": (CYLINDRICAL, 2),
    "NU3": (CYLINDRICAL, 3),
    "222": (SPHERICAL, 2),
}
# Flanges (N, NJ, NUP) and a stainless steel's W or S do not change the rolling elements.
DESIGNATION = re.compile(
    r"(?:^|[\s_.-])(?:(?:W|SS?)?(?P<plain>6[023]|222)|N(?:UP?|J|F)?[\s-]*(?P<roller>[23]))"
    r"(?P<bore>\d\d)(?=$|[^\d]|2(?:RS|RZ|Z))"
)


def list_bearings() -> list[str]:
    """List the bearings whose figures are published.

    `Bearing.from_catalog` knows these, and estimates the standard series.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from sklearn_bearing.geometry import list_bearings
    >>> "6205" in list_bearings()
    True
    """
    return sorted(ORDERS | GEOMETRIES)


def squeeze(name: str) -> str:
    """Spell a name without case, spaces or punctuation."""
    return re.sub("[^A-Z0-9]", "", name.upper())


def basic_designation(name: str) -> str | None:
    """Strip a name of its maker, seals and clearance: ``SKF 6309-2RS1/C3`` gives ``6309``."""
    for published in list_bearings():
        if not published.isdigit() and squeeze(name).endswith(squeeze(published)):
            return published
    # A maker's name may run into the number, but a longer prefix is another type of bearing.
    spaced = re.sub("^(SKF|FAG|NSK|NTN|KOYO|NACHI|SNR|ZKL|TIMKEN)", r"\1 ", name.strip().upper())
    match = DESIGNATION.search(spaced)
    if not match or int(match["bore"]) not in BORE_CODES:
        return None
    return f"{match['plain'] or 'NU' + match['roller']}{match['bore']}"


def estimate_geometry(designation: str) -> tuple[int, float, float, float]:
    """Estimate a row's elements, their diameter, the pitch and the angle, from the outer sizes."""
    design, diameter_series = SERIES[designation[:-2]]
    code = int(designation[-2:])
    bore = SMALL_BORES[code] if code < len(SMALL_BORES) else 5 * code
    outside = OUTSIDE_DIAMETERS[diameter_series][BORE_CODES.index(code)]
    pitch, diameter = (outside + bore) / 2, design.size * (outside - bore) / 2
    return round(design.fill * math.pi * pitch / diameter), diameter, pitch, design.contact_angle
