import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_score

from sklearn_bearing.model_selection import (
    BlockedSplit,
    LeaveOneBearingOut,
    LeaveOneLoadOut,
    check_leakage,
)


@given(step=st.integers(1, 40), n_splits=st.integers(2, 5), n_channels=st.integers(1, 2))
def test_blocks_never_share_samples_at_any_overlap(step, n_splits, n_channels):
    signal = np.random.default_rng(0).integers(-3, 4, size=(2, n_channels, 600))
    meta = pd.DataFrame(
        [(name, start, start + 32) for name in (0, 1) for start in range(0, 568, step)],
        columns=["recording", "start", "stop"],
    )
    X = np.array([signal[name, :, start:stop] for name, start, stop in meta.to_numpy()])
    folds = list(BlockedSplit(n_splits).split(X, groups=meta["recording"]))
    assert {check_leakage(meta, *fold) for fold in folds} == {"shared recording"}
    assert sorted(np.hstack([test for _, test in folds])) == list(range(len(X)))


def test_default_gap_covers_the_usual_overlap_without_raw_windows():
    train, test = next(BlockedSplit(4).split(np.zeros((100, 3)), groups=np.zeros(100)))
    assert train.min() - test.max() == 8


def test_gap_is_exact_when_given():
    _, (train, test), _ = BlockedSplit(3, gap=1).split(np.arange(9), groups=["a"] * 9)
    assert (train.tolist(), test.tolist()) == ([0, 1, 7, 8], [3, 4, 5])


def test_recordings_of_one_window_are_spread_over_the_folds():
    folds = BlockedSplit(3).split(np.arange(6), groups=np.arange(6))
    assert [test.tolist() for _, test in folds] == [[0, 3], [1, 4], [2, 5]]


@pytest.mark.parametrize(
    ("splitter", "groups", "message"),
    [
        (BlockedSplit(), None, "needs groups"),
        (BlockedSplit(1), [0] * 6, "n_splits"),
        (BlockedSplit(gap=-1), [0] * 6, "gap"),
        (BlockedSplit(2, gap=3), [0] * 6, "too few windows"),
    ],
)
def test_bad_splits_are_refused(splitter, groups, message):
    with pytest.raises(ValueError, match=message):
        list(splitter.split(np.arange(6), groups=groups))


@pytest.mark.parametrize(
    ("splitter", "column"),
    [
        (BlockedSplit(), "recording"),
        (LeaveOneLoadOut(), "load"),
        (LeaveOneBearingOut(), "bearing_id"),
    ],
)
def test_groups_arrive_with_routing_on_and_off(splitter, column, model, windows):
    groups = windows.meta[column]
    plain = cross_val_score(model, windows.X, windows.y, groups=groups, cv=splitter)
    with config_context(enable_metadata_routing=True):
        routed = cross_val_score(
            model, windows.X, windows.y, params={"groups": groups}, cv=splitter
        )
    np.testing.assert_array_equal(plain, routed)


def test_one_bearing_per_label_is_explained():
    with pytest.warns(UserWarning, match="Label by fault type"):
        list(LeaveOneBearingOut().split(np.arange(4), list("aabb"), [0, 0, 1, 1]))


def test_each_kind_of_split_gets_its_grade(windows):
    def grade(splitter, column=None):
        groups = column and windows.meta[column]
        return check_leakage(windows, *next(splitter.split(windows.X, groups=groups)))

    assert grade(KFold(shuffle=True, random_state=0)) == "shared samples"
    assert grade(BlockedSplit(), "recording") == "shared recording"
    assert grade(LeaveOneLoadOut(), "load") == "shared bearing"
    assert grade(LeaveOneBearingOut(), "bearing_id") == "none"
    windows.meta["bearing_id"] = None
    assert grade(LeaveOneGroupOut(), "recording") == "shared bearing"


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8)), min_size=2, max_size=8))
def test_shared_samples_agree_with_sets_of_samples(spans):
    meta = pd.DataFrame(
        [("a", start, start + n) for start, n in spans], columns=["recording", "start", "stop"]
    )
    samples = [set(range(start, start + n)) for start, n in spans]
    shared = bool(samples[0] & set().union(*samples[1:]))
    assert (check_leakage(meta, np.arange(1, len(spans)), [0]) == "shared samples") == shared
