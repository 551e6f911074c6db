"""A user's own table of bearings."""

from dataclasses import replace

from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.numerals import to_number
from sklearn_bearing._utils.reading import reading
from sklearn_bearing.datasets._manifest_table import MAX_BYTES, read_table
from sklearn_bearing.geometry import Bearing

NAMES = ("name", "bearing", "designation")
ORDERS = ("bpfo", "bpfi", "bsf", "ftf")
GEOMETRY = ("n_balls", "ball_diameter", "pitch_diameter", "contact_angle")


def read_bearings(path: PathLike) -> dict[str, Bearing]:
    r"""Read a table of one's own bearings, such as their makers' figures.

    Parameters
    ----------
    path : path
        A CSV or xlsx table with a column ``name``. Each row gives either the orders ``bpfo``,
        ``bpfi``, ``bsf`` and perhaps ``ftf``, or ``n_balls``, ``ball_diameter``,
        ``pitch_diameter`` and perhaps ``contact_angle``.

    Returns
    -------
    dict of str to Bearing
        By name, for :meth:`~sklearn_bearing.geometry.Bearing.from_catalog`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_bearing.datasets import read_bearings
    >>> path = pathlib.Path(tempfile.mkdtemp()) / "bearings.csv"
    >>> _ = path.write_text("Name;BPFO;BPFI;BSF\n6309;3,04;4,96;1,96\n")
    >>> print(read_bearings(path)["6309"])
    6309 (BPFO 3.04, BPFI 4.96, BSF 1.96)
    """
    bearings: dict[str, Bearing] = {}
    with reading(path, max_bytes=MAX_BYTES) as file:
        for line, cells in read_table(file, NAMES)[0].items():
            try:
                bearing = _read_row(cells)
                if bearings.setdefault(str(bearing.name), bearing) != bearing:
                    raise ValueError(f"{bearing.name} is listed before, with other figures.")
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from error
    return bearings


def _read_row(cells: dict[str, str]) -> Bearing:
    cells = {column.replace(" ", "_"): cell for column, cell in cells.items()}
    name = next((cells[column] for column in NAMES if column in cells), None)
    columns = next((each for each in (ORDERS, GEOMETRY) if cells.keys() >= set(each[:3])), None)
    if name is None or columns is None:
        raise ValueError(
            f"a bearing needs a name, and either {', '.join(ORDERS[:3])} or "
            f"{', '.join(GEOMETRY[:3])}."
        )
    # None of these figures reaches a thousand, so a comma can only mark decimals.
    figures = {
        column: to_number(cells[column].replace(",", "."), ".")
        for column in columns
        if column in cells
    }
    build = Bearing if columns == ORDERS else Bearing.from_geometry
    return replace(build(**figures), name=name)  # type: ignore[arg-type]
