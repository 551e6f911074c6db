from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_bearing.datasets import make_run_to_failure
from sklearn_bearing.diagnosis import STATUSES
from sklearn_bearing.io import Recording
from sklearn_bearing.monitoring import (
    Trend,
    estimate_growth,
    find_sources,
    follow_point,
    take_snapshot,
)
from sklearn_bearing.monitoring._levels import LINES

FS = 8192
ALARMS = {"watch", "plan", "act"}


def day(number):
    return datetime(2025, 1, 1) + timedelta(days=number)


def hum(db=0.0, mm_s=0.0, units="g", machine_class=None, seed=0, **meta):
    """Return a snapshot of noise `db` over 0.02 g, with an unbalance of `mm_s`."""
    noise = np.random.default_rng(seed).normal(scale=0.02 * 10 ** (db / 20), size=FS // 2)
    tone = mm_s * 0.0272 * np.sin(2 * np.pi * 30 * np.arange(FS // 2) / FS)
    recording = Recording(noise + tone, FS, meta=meta, units=units)
    return take_snapshot(recording, machine_class=machine_class)


SOUND = [hum(seed=seed) for seed in range(30)]
LOUD = {db: hum(db) for db in (-40, 0, 3, 5, 15)}
DEAD = take_snapshot(Recording(np.zeros(FS), FS, units="g"))


def with_noise(db, band):
    """Return a snapshot at 25.6 kHz whose noise is `db` louder within a band."""
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=8192))
    hz = np.fft.rfftfreq(8192, 1 / 25_600)
    spectrum[(hz > band[0]) & (hz < band[1])] *= 10 ** (db / 20)
    return take_snapshot(Recording(np.fft.irfft(spectrum), 25_600))


def hammering(**meta):
    """Return a snapshot of impacts that leave the level nearly as it is."""
    signal = np.random.default_rng(0).normal(scale=0.02, size=FS // 2)
    signal[::100] += 0.16
    return take_snapshot(Recording(signal, FS, meta=meta, units="g"))


def with_verdict(snapshot, fault):
    [channel] = snapshot.channels
    judged = replace(channel, severity=replace(channel.severity, fault=fault))
    return replace(snapshot, channels=(judged,))


def follow(snapshots, **options):
    timed = [replace(each, time=day(number)) for number, each in enumerate(snapshots)]
    return follow_point(timed, **options)


def statuses(snapshots, **options):
    return [step.status for step in follow(snapshots, **options).steps]


@pytest.fixture(scope="module")
def runs():
    return {
        fault: [
            take_snapshot(recording, bearing="6205", with_verdict=False)
            for recording in make_run_to_failure(fault=fault, duration=0.5, random_state=1)
        ]
        for fault in ("outer", "inner", "ball")
    }


@pytest.mark.parametrize("fault", ["outer", "inner", "ball"])
def test_a_failing_bearing_rises_through_every_status_and_is_named(runs, fault):
    trend = follow_point(runs[fault])
    history = [step.status for step in trend.steps]
    assert list(dict.fromkeys(history)) == ["learning", "ok", "watch", "plan", "act"]
    assert history[5:] == sorted(history[5:], key=STATUSES.index)
    assert not ALARMS & set(history[:30])
    assert trend.fault == fault
    assert trend.alarm_since < trend.since == trend.steps[history.index("act")].time
    assert trend.growth.db_per_day > 0.3
    assert trend.growth.earliest is None


@given(st.lists(st.sampled_from(list(LOUD)), min_size=1, max_size=25), st.data())
def test_a_status_uses_only_the_past(levels, data):
    snapshots = SOUND[:3] + [LOUD[db] for db in levels]
    cut = data.draw(st.integers(1, len(snapshots)))
    assert statuses(snapshots[:cut]) == statuses(snapshots)[:cut]


def test_a_rise_must_persist():
    trend = follow([*SOUND, LOUD[5], LOUD[5], LOUD[0], LOUD[15]])
    assert not ALARMS & {step.status for step in trend.steps}
    assert (trend.pending, trend.action) == ("act", "Measure again soon.")
    assert statuses(SOUND + 3 * [LOUD[5]])[-2:] == ["ok", "plan"]
    assert statuses(SOUND + 2 * [LOUD[15]])[-2:] == ["ok", "act"]


def test_an_alarm_stands_until_ten_recordings_are_quiet():
    wavering = SOUND + 2 * [LOUD[15]] + 8 * [LOUD[0], LOUD[0], LOUD[3]]
    assert set(statuses(wavering)[31:]) == {"act"}
    assert statuses(wavering + SOUND[:10])[-2:] == ["act", "ok"]


def test_a_slow_rise_from_the_first_day_does_not_become_the_baseline():
    assert follow([hum(0.25 * number) for number in range(50)]).status == "act"


def test_knocks_and_a_loose_cable_raise_no_alarm():
    signal = np.random.default_rng(0).normal(scale=0.02, size=FS // 2)
    signal[2000:2020] = -25
    knocked = take_snapshot(Recording(signal, FS, units="g"))
    assert knocked.channels[0].severity.velocity_mm_s > 11
    assert follow(SOUND + 5 * [knocked]).status == "ok"
    assert "act" not in statuses([knocked, *SOUND])


def test_smooth_hiss_above_8_khz_is_reported_but_raises_no_alarm():
    sound = 30 * [with_noise(0, (0, 0))]
    hissing = follow(sound + 3 * [with_noise(14, (9800, 11_000))])
    assert hissing.status == "ok"
    assert "hiss" in hissing.reason
    assert "lubrication" in hissing.action
    assert follow(sound + 3 * [with_noise(14, (5800, 7000))]).status == "plan"
    assert follow(sound + 3 * [with_noise(25, (9800, 11_000))]).status == "plan"


def test_lines_that_come_and_go_on_a_sound_bearing_raise_no_alarm():
    def with_lines(db):
        [channel] = SOUND[0].channels
        levels = channel.levels.copy()
        levels[LINES.start] += db
        return replace(SOUND[0], channels=(replace(channel, levels=levels),))

    risen = 3 * [with_lines(2.5)]
    assert follow(10 * [SOUND[0], SOUND[0], with_lines(2)] + risen).status == "ok"
    assert follow(30 * [SOUND[0]] + risen).status == "watch"


@pytest.mark.parametrize("change", [{"rpm": 3000}, {"rpm": 1500, "load": "full"}])
def test_each_speed_and_load_has_its_own_baseline(change):
    slow, fast = 12 * [hum(rpm=1500)], 12 * [hum(12, **change)]
    assert not ALARMS & set(statuses(slow + fast + slow))
    assert follow(slow + fast + 3 * [hum(12, rpm=1500)]).status == "act"


def test_gross_damage_is_not_learnt_as_the_baseline_of_a_new_speed():
    assert follow(12 * [hum(rpm=1500)] + 30 * [hum(20, rpm=1700)]).status == "plan"


def test_a_change_of_speed_does_not_clear_an_alarm():
    damaged = 30 * [hum(rpm=1500)] + 3 * [hum(5, rpm=1500)]
    assert follow(damaged + 30 * [hum(5, rpm=1700)]).status == "plan"


def test_a_fault_that_shows_at_one_of_two_speeds_raises_an_alarm():
    slow, fast = hum(rpm=1000), hum(rpm=1500)
    assert follow(30 * [slow, fast] + 3 * [slow, hum(5, rpm=1500)]).status == "plan"


@pytest.mark.parametrize(
    ("idle", "flaw"),
    [
        (DEAD, "dead"),
        (LOUD[-40], "standstill"),
        (hum(rpm=0), "standstill"),
        (hum(-15), "standstill"),
    ],
)
def test_what_shows_no_running_machine_is_set_aside(idle, flaw):
    trend = follow(SOUND + 2 * [LOUD[15]] + 12 * [idle])
    assert trend.status == "act"
    assert trend.steps[-1].to_dict()["set_aside"] == flaw
    assert flaw in trend.reason


def test_ok_says_when_it_was_last_seen():
    assert "could last be judged, on 2025-01-30" in follow([*SOUND, DEAD]).reason


def test_standstill_at_the_start_is_no_baseline():
    assert not ALARMS & set(statuses(8 * [LOUD[-40]] + SOUND))
    assert follow(8 * [DEAD]).status == "learning"


def test_a_start_up_is_no_alarm_even_without_units():
    history = statuses(3 * [hum(-40, units=None)] + 8 * [hum(units=None)])
    assert history == 8 * ["learning"] + 3 * ["ok"]


@pytest.mark.parametrize(
    ("mm_s", "machine_class", "first", "last"),
    [
        (6, None, "act", "ok"),
        (12, None, "act", "act"),
        (6, "medium-flexible", "plan", "plan"),
        (6, "large-flexible", "learning", "ok"),
    ],
)
def test_zones_yield_to_the_past_unless_a_class_is_stated(mm_s, machine_class, first, last):
    history = statuses(8 * [hum(mm_s=mm_s, machine_class=machine_class)])
    assert (history[0], history[-1]) == (first, last)


def test_a_growing_unbalance_raises_an_alarm_without_units():
    assert follow(30 * [hum(mm_s=0.3, units=None)] + 3 * [hum(mm_s=1, units=None)]).status in ALARMS


def test_a_bearing_that_was_damaged_from_the_start_is_never_ok():
    damaged = make_run_to_failure(n_recordings=2, final_severity=3, random_state=0)[-1]
    snapshots = 20 * [take_snapshot(damaged, bearing="6205", with_verdict=True)]
    assert set(statuses(snapshots)) == {"plan"}
    assert follow(snapshots).fault == "outer"
    assert follow(snapshots, baseline=(day(0), day(9))).status == "ok"


def test_impacts_from_the_start_are_never_ok_though_nothing_can_diagnose_them():
    assert set(statuses(20 * [hammering()])) == {"watch"}


def test_impacts_are_not_learnt_as_the_baseline_of_a_new_speed():
    assert follow(12 * [hum(rpm=1500)] + 12 * [hammering(rpm=3000)]).status == "watch"


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["undetected", "outer", "undetected"], ["learning", "learning", "learning"]),
        (["undetected", "outer", "outer"], ["learning", "learning", "plan"]),
        (["outer", "undetected", "outer"], ["plan", "plan", "plan"]),
    ],
)
def test_one_stray_verdict_does_not_move_the_status(verdicts, expected):
    assert statuses([with_verdict(SOUND[0], fault) for fault in verdicts]) == expected


def test_a_named_baseline_takes_those_dates_and_no_others():
    snapshots = 10 * [LOUD[15]] + SOUND + 3 * [LOUD[15]]
    trend = follow(snapshots, baseline=(day(10), day(24)))
    assert [step.time for step in trend.steps if step.is_baseline] == list(map(day, range(10, 25)))
    assert trend.status == "act"
    assert follow(snapshots).status == "ok"


def test_a_restart_learns_a_new_baseline_and_keeps_the_old_statuses():
    snapshots = SOUND + 3 * [LOUD[15]] + 8 * [LOUD[5]]
    trend = follow(snapshots, restarts=[day(33)])
    assert [step.status for step in trend.steps[32:34]] == ["act", "learning"]
    assert (trend.status, trend.since, trend.fault) == ("ok", day(38), None)
    assert follow(snapshots).status == "act"


def test_the_source_is_the_point_that_rose_most_unless_faults_differ(runs):
    trends = {
        "far": follow_point(runs["outer"][:48]),
        "near": follow_point(runs["outer"]),
        "other": follow_point(runs["inner"][:48]),
        "sound": follow_point(runs["outer"][:20]),
    }
    assert find_sources(trends) == {"near": "near", "far": "near", "other": "other"}


def test_a_sudden_end_after_a_slow_fall_counts_as_growth():
    rise = np.append(np.linspace(8, 6, 97), [15, 15, 15])
    assert estimate_growth(list(map(day, range(100))), rise, 20 - rise).db_per_day > 0


def test_the_forecast_of_steady_growth_holds():
    trend = follow(SOUND + [hum(2 + 0.2 * number) for number in range(30)])
    act = next(step.time for step in trend.steps if step.status == "act")
    growth = Trend(trend.steps[:46]).growth
    assert growth.db_per_day == pytest.approx(0.2, rel=0.05)
    assert trend.steps[45].time < growth.earliest < act < growth.latest


@pytest.mark.parametrize(
    "rise",
    [np.full(24, 3.0), np.repeat([3.0, 5.0], [20, 4]), 0.1 * np.arange(24) + np.sin(np.arange(24))],
    ids=["flat", "sudden", "swelling"],
)
def test_unsteady_growth_gives_no_date(rise):
    assert estimate_growth(list(map(day, range(24))), rise, 6 - rise).earliest is None
