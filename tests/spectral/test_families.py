import numpy as np
import pytest

from sklearn_bearing.spectral import envelope_spectrum, estimate_speed, find_families

FS = 8000
TIME = np.arange(4 * FS) / FS
NOISE = np.random.default_rng(0).standard_normal(len(TIME))


def bursts(hz):
    return np.exp(-500 * (TIME % (1 / hz)))


def tone(hz):
    return np.sin(2 * np.pi * hz * TIME)


def families_of(envelope):
    return find_families(*envelope_spectrum(NOISE * (0.1 + envelope), FS))


def test_noise_has_no_family():
    assert families_of(1) == []


def test_a_comb_is_one_family_however_long():
    [family] = families_of(bursts(13.7))
    assert family.frequency == pytest.approx(13.7, abs=0.02)


def test_sidebands_belong_to_their_harmonics():
    first, *others = families_of(bursts(107) * (1 + 0.4 * tone(19)))
    assert (first.frequency, first.spacing) == pytest.approx((107, 19), abs=0.05)
    assert all(family.depth < first.depth / 3 for family in others)


def test_two_sources_are_two_families():
    rates = sorted(family.frequency for family in families_of(bursts(61) + bursts(97))[:2])
    assert rates == pytest.approx([61, 97], abs=0.05)


def test_an_axis_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="from zero"):
        find_families([1, 2, 3], [1, 1, 1])


@pytest.mark.parametrize(
    ("signal", "rpm", "expected"),
    [
        (tone(24.3) + tone(48.6), 1500, 1458),
        (tone(24.3) + tone(48.6), (1000, 2000), 1458),
        (tone(24.3) + tone(48.6), 1800, None),
        (5 * NOISE * bursts(24.3), 1500, 1458),
        (tone(24.3), 1500, None),
        (tone(50) + tone(100) + tone(150), 3000, None),
        (9 * tone(100) + tone(200) + tone(49.1) + tone(98.2), 3000, 2946),
    ],
    ids=["tones", "range", "outside", "knocks", "lone line", "hum", "beside hum"],
)
def test_a_speed_is_given_only_where_lines_confirm_it(signal, rpm, expected):
    speed = estimate_speed(signal + NOISE, FS, rpm)
    assert speed == (expected and pytest.approx(expected, rel=1e-3))
