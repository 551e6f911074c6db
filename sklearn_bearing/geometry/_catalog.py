"""Bearings whose figures are published. docs/diagnosis.md gives each one's source."""

# BPFO, BPFI, BSF, FTF
CATALOG = {
    "6203": (3.0530, 4.9469, 1.9937, 0.3817),
    "6205": (3.5848, 5.4152, 2.3568, 0.3983),
    "MFPT": (3.245, 4.755, 2.555, 0.406),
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
    return list(CATALOG)
