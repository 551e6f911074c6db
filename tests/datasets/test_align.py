import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_bearing.datasets import align_recording, cut_windows, operating_conditions
from sklearn_bearing.io import Recording

VALUES = {"x": 1, "y": 2, "z": 3}


def steady(*channels, units=None, gain=1):
    signal = [np.full(4, gain * VALUES.get(name.lower(), 1)) for name in channels]
    return Recording(signal, 1000, channels, units=units)


@given(st.permutations("xyz"), st.permutations("XYZ"))
def test_channels_are_stacked_by_name(first, second):
    windows = cut_windows([steady(*first), steady(*second)], 4)
    assert windows.channels == tuple(first)
    np.testing.assert_array_equal(windows.X[0], windows.X[1])


def test_the_first_names_count_even_after_a_file_with_none():
    windows = cut_windows([steady("0", "1"), steady("x", "y"), steady("y", "x")], 4)
    assert (windows.channels, windows.X[2, :, 0].tolist()) == (("x", "y"), [1, 2])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["DE"], ["motor_current"]),
        (["x", "y"], ["x", "z"]),
        (["ch1", "ch2"], ["ch3", "ch4"]),
        (["ch1"], ["ch2"]),
        (["X105_DE_time"], ["X105_FE_time"]),
    ],
)
def test_a_name_that_does_not_match_is_an_error(first, second):
    with pytest.raises(ValueError, match=f"recording-1.*no channel.*{second[-1]}"):
        cut_windows([steady(*first), steady(*second)], 4)


def test_a_record_s_number_is_no_part_of_a_name():
    recording = Recording([[1, 1], [2, 2]], 1000, ("X106_FE_time", "X106_DE_time"))
    assert align_recording(recording, ["X105_DE_time"]).signal.tolist() == [[2, 2]]
    assert len(cut_windows([steady("VarName5"), steady("z15_2")], 4)) == 2


def test_known_units_are_converted_and_unknown_ones_never():
    windows = cut_windows([steady("x", units="g"), steady("x", units="m/s2", gain=9.80665)], 4)
    assert windows.units == ("g",)
    np.testing.assert_allclose(windows.X, 1)
    assert align_recording(steady("x", gain=50), ["x"], ["g"]).signal.max() == 50


@pytest.mark.parametrize(
    ("units", "cause"),
    [(["g", "mm/s"], "velocity"), ([None, "g", "m/s2"], "recording-0 states none")],
)
def test_units_that_cannot_be_reconciled_are_an_error(units, cause):
    with pytest.raises(ValueError, match=cause):
        cut_windows([steady("x", units=unit) for unit in units], 4)


def test_measured_speeds_of_one_setting_are_one_condition():
    meta = pd.DataFrame(
        {"recording": list("aabcd"), "rpm": [1470, 1490, 1475, 990, 990], "load": [0, 0, 0, 0, 1]}
    )
    assert pd.factorize(operating_conditions(meta))[0].tolist() == [0, 0, 0, 1, 2]
