"""MATLAB files."""

from typing import Any

from scipy.io import loadmat

from sklearn_bearing._utils.files import PathLike


def read_matlab_variables(path: PathLike) -> dict[str, Any]:
    """Read the variables of a MATLAB file."""
    try:
        variables = loadmat(path, simplify_cells=True, appendmat=False)
    except Exception as error:
        raise ValueError(f"{path}: cut off or damaged ({error}).") from error
    return {name: value for name, value in variables.items() if not name.startswith("__")}
