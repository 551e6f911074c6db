from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_bearing.geometry import Bearing, as_bearing, list_bearings


@pytest.mark.parametrize(
    ("name", "geometry"), [("6205", (9, 0.3126, 1.537)), (" mfpt", (8, 0.235, 1.245))]
)
def test_published_orders_follow_from_published_geometry(name, geometry):
    computed = astuple(Bearing.from_geometry(*geometry))
    assert astuple(Bearing.from_catalog(name)) == pytest.approx(computed, rel=1e-3)


@given(st.integers(3, 40), st.floats(0.01, 0.5), st.floats(0, 90))
def test_kinematic_identities(n_balls, ratio, angle):
    bearing = Bearing.from_geometry(n_balls, ratio, 1, angle)
    assert bearing.bpfo + bearing.bpfi == pytest.approx(n_balls)
    assert bearing.bpfo == pytest.approx(n_balls * bearing.ftf)


def test_a_ball_fault_repeats_at_twice_the_spin():
    assert as_bearing((3, 5, 2, 0.4)).frequencies(600) == pytest.approx(
        {"outer": 30, "inner": 50, "ball": 40, "cage": 4}
    )


@pytest.mark.parametrize("name", list_bearings())
def test_catalogue_entries_have_a_whole_number_of_balls(name):
    bearing = Bearing.from_catalog(name)
    assert bearing.bpfo / bearing.ftf == pytest.approx(round(bearing.bpfo + bearing.bpfi), abs=0.01)


@pytest.mark.parametrize(
    ("bearing", "cause"),
    [
        ("6999", "holds 6203, 6205"),
        ((107, 162, 70, 12), "not in Hz"),
        ((5.4, 3.6, 2.4, 0.4), "swapped"),
        ((3.6, float("nan"), 2.4, 0.4), "bpfi"),
        ((3.6, 5.4), "four orders"),
    ],
)
def test_mistakes_are_named(bearing, cause):
    with pytest.raises(ValueError, match=cause):
        as_bearing(bearing)


@pytest.mark.parametrize("geometry", [(8.5, 1, 5), (9, 39, 8), (9, 8, 39, 120)])
def test_impossible_geometry_is_refused(geometry):
    with pytest.raises(ValueError, match="must be"):
        Bearing.from_geometry(*geometry)
