"""MATLAB files: through SciPy up to version 7, and through pymatreader for 7.3."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import matlab

from sklearn_bearing._utils.extras import import_extra
from sklearn_bearing._utils.files import PathLike
from sklearn_bearing._utils.reading import parsing, reading
from sklearn_bearing.io._contents import Column, split_variables
from sklearn_bearing.io._limits import MAX_BYTES, check_samples

_KIND = "a MATLAB"


def read_matlab_variables(path: PathLike) -> dict[str, Any]:
    """Read every variable of a MATLAB file, for a data set with a layout of its own.

    Parameters
    ----------
    path : path
        A ``.mat`` file of any version. Version 7.3 needs the ``formats`` extra.

    Returns
    -------
    dict
        Numbers, text and arrays without their axes of length one. The fields of a struct, and
        the items of a cell, have dotted names.

    Examples
    --------
    >>> import tempfile
    >>> from scipy.io import savemat
    >>> from sklearn_bearing.io import read_matlab_variables
    >>> path = f"{tempfile.mkdtemp()}/rig.mat"
    >>> savemat(path, {"bearing": {"sr": 48828, "gs": [0.1, -0.2]}})
    >>> read_matlab_variables(path)
    {'bearing.sr': 48828, 'bearing.gs': array([ 0.1, -0.2])}
    """
    with reading(path, max_bytes=MAX_BYTES) as file:
        return _variables(file)


def read_matlab(path: Path) -> list[Column]:
    """List the vectors, and the columns of the matrices, at any depth of a MATLAB file."""
    return split_variables(_variables(path))


def _variables(path: Path) -> dict[str, Any]:
    with parsing(_KIND):
        is_hdf5 = matlab.matfile_version(path, appendmat=False)[0] == 2
    variables = _load_hdf5(path) if is_hdf5 else _load_classic(path)
    return {
        leaf: value
        for name, variable in variables.items()
        if not name.startswith(("__", "#"))
        for leaf, value in _leaves(name, variable)
    }


def _load_classic(path: Path) -> dict[str, Any]:
    with parsing(_KIND):
        listing = matlab.whosmat(path, appendmat=False)
    check_samples(sum(math.prod(shape) for _, shape, _ in listing))
    with parsing(_KIND):
        return matlab.loadmat(path, appendmat=False, simplify_cells=True)


def _load_hdf5(path: Path) -> dict[str, Any]:
    pymatreader = import_extra("pymatreader", extra="formats")
    h5py = import_extra("h5py", extra="formats")
    sizes: list[int] = []
    with parsing(_KIND), h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0) or 0))
    check_samples(sum(sizes))
    with parsing(_KIND):
        return pymatreader.read_mat(path)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = list(value.flat)
    if isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{name}.{key}", item)
    else:
        yield name, value
