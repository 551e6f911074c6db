from datetime import datetime

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_bearing.io import Recording, read_recording, split_time, time_from_name, unit_factor

SIGNAL = np.random.default_rng(0).normal(size=(2, 64)).round(4)
G = 9.80665


@pytest.fixture
def read(tmp_path):
    def read(header, **options):
        path = tmp_path / "pump.csv"
        np.savetxt(path, SIGNAL.T, "%.4f", ",", header=header, comments="", encoding="utf-8")
        return read_recording(path, 1000, **options)

    return read


@pytest.mark.parametrize(
    ("unit", "spellings"),
    [
        ("g", ["G", "g's", "(g)"]),
        ("m/s2", ["m/s²", "m/s^2", "M/S/S", "m s⁻²", "m/sec**2"]),
        ("mm/s", ["mm/sec"]),
        ("in/s", ["ips", "inch/s"]),
        ("V", ["v", "Volts"]),
    ],
)
def test_units_are_stored_in_one_spelling(unit, spellings):
    assert {Recording(SIGNAL, 1, units=text).units for text in spellings} == {(unit, unit)}


def test_known_units_are_converted_and_float32_stays():
    recording = Recording(SIGNAL.astype("f4"), 1, ("x (g)", "y"), units=["g", "m/s2"])
    converted = recording.in_units("m/s2")
    assert_allclose(converted.signal, SIGNAL * [[G], [1]], rtol=1e-6)
    assert (converted.signal.dtype, converted.channels) == ("f4", ("x", "y"))
    assert recording.units == ("g", "m/s2")
    assert unit_factor("in/s", "mm/s") == pytest.approx(25.4)


@pytest.mark.parametrize(
    ("units", "message"),
    [
        (None, "unknown"),
        ("mm/s", "velocity in mm/s cannot be converted to acceleration"),
        ("V", "--scale"),
        ("furlong", "not a known unit"),
        ("g,g,g", "3 units are given for 2 channels"),
    ],
)
def test_nothing_is_converted_on_a_guess(units, message):
    with pytest.raises(ValueError, match=message):
        Recording(SIGNAL, 1, units=units).in_units("g")


def test_select_goes_by_name_whatever_the_unit():
    recording = Recording(SIGNAL, 1, ("Y [mm/s]", "X [m/s²]"), units=["mm/s", "m/s2"])
    chosen = recording.select(["x (g)", "y"])
    assert_array_equal(chosen.signal, SIGNAL[::-1])
    assert chosen.units == ("m/s2", "mm/s")
    for name in "z", "0":
        with pytest.raises(ValueError, match="has no channel"):
            recording.select(name)


@pytest.mark.parametrize(
    ("header", "units"),
    [
        ("x (g),y [m/s²]", ("g", "m/s2")),
        ("x\uff08g\uff09,y / g", ("g", "g")),
        ("acc_g,v_mm/s", ("g", "mm/s")),
        ("x,y\ng,mV", ("g", "mV")),
        ("Units: g\nx,y", ("g", "g")),
        ("Units: g\nx,force (N)", ("g", None)),
        ("Vertical Units,V,mV\nx,y", ("V", "mV")),
        ("motor_V,motor_H", None),
        ("DE (V),DE (H)", None),
        ("x (counts),y", None),
    ],
)
def test_units_that_a_table_states(read, header, units):
    recording = read(header)
    assert recording.units == units
    assert_array_equal(recording.signal, SIGNAL)


def test_given_units_fill_in_or_convert(read):
    recording = read("x (g),y", units="m/s2")
    assert recording.units == ("m/s2", "m/s2")
    assert_allclose(recording.signal, SIGNAL * [[G], [1]])
    with pytest.raises(ValueError, match=r"pump\.csv: velocity"):
        read("x (mm/s),y", units="g")


def test_a_scale_voids_the_stated_unit(read):
    recording = read("x (V),y (V)", scale=10, units="g")
    assert recording.units == ("g", "g")
    assert_allclose(recording.signal, 10 * SIGNAL)
    assert read("x (V),y (V)", scale=10).units is None


@pytest.mark.parametrize(
    ("header", "time"),
    [
        ("Start time: 2024-03-01T08:30:00+01:00", datetime(2024, 3, 1, 7, 30)),
        ("Date,2024/03/01\nTime,08:30:15", datetime(2024, 3, 1, 8, 30, 15)),
        ("Calibration date: 2019-01-31", None),
        ("Date: 01/03/2024", None),
    ],
)
def test_the_time_in_a_header(read, header, time):
    assert read(f"{header}\nx,y").time == time


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("2004.02.17.11.32.39", (2004, 2, 17, 11, 32, 39)),
        ("2004.02.17.11.32.39.flac", (2004, 2, 17, 11, 32, 39)),
        ("2023-01-01/pump3_20240301_0830.wav", (2024, 3, 1, 8, 30)),
        ("20240301083015.wav", (2024, 3, 1, 8, 30, 15)),
        ("fan 2024-03-01T08-30-15.123Z.csv", (2024, 3, 1, 8, 30, 15)),
        ("2024-03-01 at 8.30.15 PM.wav", (2024, 3, 1, 20, 30, 15)),
        ("2024-03-01_1800rpm.csv", (2024, 3, 1)),
        ("25-03-2024_08h30.csv", (2024, 3, 25, 8, 30)),
        ("01-03-2024.csv", None),
        ("20241301.csv", None),
        ("REC3603_ch2.txt", None),
    ],
)
def test_the_time_in_a_name(name, time):
    assert time_from_name(name) == (time and datetime(*time))


def test_what_a_name_holds_besides_its_time():
    assert split_time("2024-03-01_08-30_fan-2")[0] == "fan-2"
    assert split_time("fan-2") == ("fan-2", None)
