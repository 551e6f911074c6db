"""Bearings whose figures are published. docs/diagnosis.md gives each one's source."""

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


def list_bearings() -> list[str]:
    """List the names that `Bearing.from_catalog` knows.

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
