"""A bearing in any of the forms in which users give one."""

import re
from collections.abc import Mapping

from sklearn_bearing.geometry._bearing import Bearing


def as_bearing(
    bearing: Bearing | str | tuple[float, ...], own: Mapping[str, Bearing] | None = None
) -> Bearing:
    """Accept a bearing in any of the forms that estimators and commands take.

    Parameters
    ----------
    bearing : Bearing, str or tuple of floats
        The bearing, its designation, or its orders BPFO, BPFI, BSF and, if known, FTF. The
        orders may be one text, such as ``"3.58,5.42,2.36"`` or ``"3,58; 5,42; 2,36"``.
    own : mapping of str to Bearing, optional
        Bearings to look a designation up in, ahead of the catalogue.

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
        is_numbers = (
            re.fullmatch(r"[\d.,;\s()\[\]]+", bearing)
            and len(re.split(r"[,;\s]+", bearing.strip())) > 1
        )
        return _parse_orders(bearing) if is_numbers else Bearing.from_catalog(bearing, own)
    if isinstance(bearing, tuple | list) and len(bearing) in (3, 4):
        return Bearing(*bearing)
    raise ValueError(
        "bearing must be a Bearing, a name from the catalogue, or three or four orders "
        f"(BPFO, BPFI, BSF, FTF), not {bearing!r}."
    )


def _parse_orders(text: str) -> Bearing:
    listed = text.strip("()[] ")
    words = re.split(r",?[;\s]+", listed)
    # Unless something else parts the numbers, a comma is no decimal mark.
    if len(words) < 3 or "." in listed:
        words = re.split(r"[,;\s]+", listed)
    if len(words) not in (3, 4) or not all(re.fullmatch(r"\d*[.,]?\d+", word) for word in words):
        raise ValueError(f"Give the orders as BPFO,BPFI,BSF and, if known, FTF, not {text!r}.")
    return as_bearing(tuple(float(word.replace(",", ".")) for word in words))
