"""Records as people make them: uncut, drifting, clipped, and not quite a damped sine."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.special import ellipk

from ad_lesson import fit_oscillation, read_table

from .swings import fit_or_only_offer, offered_fits

T = np.arange(0, 10, 0.01)
TURN = 2 * np.pi


def noise(size, n=None, seed=0):
    return np.random.default_rng(seed).normal(0, size, n or len(T))


def swing(t, a=-0.2, start=0, shape=np.sin):
    since = np.maximum(t - start, 0)
    return np.exp(a * since) * shape(TURN * since)


def hand(n, seed, width=40):
    wobble = np.convolve(noise(1, n + width - 1, seed), np.hanning(width), "valid")
    return wobble / wobble.std()


@pytest.mark.parametrize("shape", [np.sin, np.cos])
@pytest.mark.parametrize("size", [0, 0.02])
@pytest.mark.parametrize("still", [0.5, 1, 6])
def test_a_still_start_is_left_out(still, size, shape):
    fit = fit_oscillation(T, swing(T, start=still, shape=shape) + noise(size))
    assert still <= fit.t0 < still + 0.3 and fit.stretch[1] == T[-1]
    assert fit.a == pytest.approx(-0.2, abs=1e-9 + 3 * fit.standard_errors["a"])
    assert fit.standard_errors["a"] <= size / 4 + 1e-9


def test_the_result_describes_the_stretch_in_the_order_given():
    order = np.random.default_rng(0).permutation(len(T))
    t, y = T[order], (swing(T, start=1) + noise(0.02))[order]
    fit = fit_oscillation(t, y)
    assert (fit.used == (t >= fit.t0)).all()
    since = t - fit.t0
    formula = fit.offset + fit.c * np.exp(fit.a * since) * np.sin(fit.omega * since + fit.gamma)
    assert_allclose([fit.predict(t), y - fit.residuals], [formula, formula], atol=1e-12)
    assert fit.rms == pytest.approx(0.02, rel=0.05) and fit.independent
    assert f"from t = {fit.t0} to 9.99: {fit.used.sum()} of the 1,000" in repr(fit)


@pytest.mark.parametrize(("loudness", "size"), [(0.5, 0.01), (10, 0.01), (3, 0.5)])
@pytest.mark.parametrize("seed", range(3))
def test_handling_is_left_out(loudness, size, seed):
    t = np.arange(0, 60, 0.02)
    y = np.where((t > 20) & (t < 45), swing(t, -0.02), loudness * hand(3000, seed))
    fit = fit_oscillation(t, y + noise(size, 3000))
    assert fit.stretch == pytest.approx((20, 45), abs=1)
    assert fit.a == pytest.approx(-0.02, abs=3 * fit.standard_errors["a"])
    assert fit.period == pytest.approx(1, abs=0.003)


def test_a_second_release_and_a_gap():
    t = np.r_[0:22:0.02, 25.3:40:0.02]
    y = np.where(t < 14.3, swing(t, -0.02), swing(t, -0.02, start=14.3))
    fit = fit_oscillation(t, y + noise(0.01, len(t)))
    assert fit.stretch == pytest.approx((14.4, 40), abs=0.3) and fit.independent


@pytest.mark.parametrize(("size", "fitted"), [(0.8, fit_oscillation), (1.5, fit_or_only_offer)])
def test_a_faint_swing_after_a_still_start(size, fitted):
    t = np.arange(0, 40, 0.01)
    fit = fitted(t, swing(t, -0.02, start=15) + noise(size, 4000))
    assert fit.t0 == pytest.approx(15, abs=1)


def test_a_swing_that_stops_dead():
    t = np.arange(0, 14, 0.05)
    fit = fit_oscillation(t, np.maximum(1 - t / 9, 0) * np.cos(TURN * t))
    assert 6 < fit.stretch[1] < 9 and fit.period == pytest.approx(1, rel=0.003)


@pytest.mark.parametrize("seed", range(4))
def test_a_ring_that_dies_within_two_cycles(seed):
    smoothed = np.convolve(noise(0.03, 1002, seed), np.ones(3), "valid")
    fit = fit_oscillation(T, swing(T, -2, start=2) + smoothed)
    assert fit.a == pytest.approx(-2, abs=0.4) and 2 < fit.t0 < 2.4


def pendulum(degrees, friction, seconds):
    t = np.arange(0, seconds, 0.05)
    rates = lambda _, s: [s[1], -9.81 * np.sin(s[0]) - friction * s[1]]  # noqa: E731
    start = [np.radians(degrees), 0]
    return t, solve_ivp(rates, (0, seconds), start, "DOP853", t, rtol=1e-7, atol=1e-9).y[0]


@pytest.mark.parametrize(("degrees", "friction", "seconds"), [(30, 0.015, 400), (100, 0.04, 130)])
def test_a_period_that_drifts(degrees, friction, seconds):
    t, y = pendulum(degrees, friction, seconds)
    fit = fit_oscillation(t, y)
    wide, narrow = 4 / np.sqrt(9.81) * ellipk(np.sin(np.radians([degrees, 0]) / 2) ** 2)
    assert fit.drift == pytest.approx((wide, narrow), abs=(wide - narrow) / 5)
    assert fit.a == pytest.approx(-friction / 2, rel=0.1) and fit.used.mean() > 0.98
    assert fit.period - 2 * fit.standard_errors["period"] < narrow < fit.period < wide
    assert_allclose(fit.predict(t) + fit.residuals, y, atol=1e-9)
    assert fit.rms < y.std() / 20 and "The period drifts from" in repr(fit)


@pytest.mark.parametrize(("degrees", "friction", "seconds"), [(120, 0.1, 18), (130, 0.08, 60)])
def test_a_very_wide_swing_is_used_whole(degrees, friction, seconds):
    fit = fit_oscillation(*pendulum(degrees, friction, seconds))
    assert fit.used.all() and fit.drift[0] > fit.period > fit.drift[1]


def test_the_first_swings_after_a_wide_release_are_kept():
    t, y = pendulum(130, 0.08, 60)
    assert 3 <= fit_oscillation(np.r_[t[:60], t + 3], np.r_[np.full(60, y[0]), y]).t0 < 4.5


def test_a_slight_drift_keeps_the_plain_formula():
    fit = fit_oscillation(*pendulum(15, 0.05, 60))
    assert fit.drift[0] > fit.drift[1] and fit.lead is None
    assert fit_oscillation(*pendulum(4, 0.05, 60)).drift is None  # 0.03% is not worth a word


@pytest.mark.parametrize(
    ("heights", "harmonic"), [([0.8, 1], 2), ([0.3, 0, 1], 3), ([0, 1, 0.8], 2), ([1, 0, 0.6], 1)]
)
@pytest.mark.parametrize("still", [0, 1])
def test_the_period_is_the_fundamentals(heights, harmonic, still):
    def shape(phase):
        return sum(height * np.sin(k * phase) for k, height in enumerate(heights, 1))

    y = swing(T, -1 / 8, still, shape) + noise(0.002)
    if heights[0]:
        fit = fit_oscillation(T, y)
    else:  # with no fundamental, it might as well be two modes
        *modes, fit = offered_fits(T, y, "more than one rhythm")
        assert sorted(mode.period for mode in modes) == pytest.approx([1 / 3, 1 / 2], rel=0.005)
    assert [fit.period, fit.a] == pytest.approx([1, -1 / 8], abs=4e-4)
    assert fit.c == pytest.approx(heights[0] * np.exp((still - fit.t0) / 8), abs=0.002)
    assert fit.harmonic == harmonic and not fit.independent


@pytest.mark.parametrize("y", [np.sign(np.sin(TURN * T + 0.1)), T % 1, 1.0 * (T % 1 < 0.1)])
def test_square_waves_sawteeth_and_pulses(y):
    assert fit_oscillation(T, y).period == pytest.approx(1, rel=0.002)


def test_what_is_not_a_fundamental():
    t = np.arange(0, 30, 0.02)
    faint = 0.03 * np.sin(TURN * 0.5 * t)
    assert fit_oscillation(t, np.sin(TURN * t) + faint).period == pytest.approx(1, rel=0.002)
    fits = offered_fits(t, np.sin(TURN * t) + 0.6 * np.sin(TURN * 0.52 * t))
    assert sorted(fit.period for fit in fits) == pytest.approx([1, 1 / 0.52], rel=0.002)
    short = np.arange(0, 7, 0.02)  # too short to show the slow wave repeating
    assert (
        fit_oscillation(short, np.sin(TURN * short) + 0.2 * np.sin(TURN * short / 5)).harmonic == 1
    )
    for seed in range(6):
        y = np.sin(TURN * t[::5]) + noise(1, 300, seed)
        assert fit_oscillation(t[::5], y).harmonic == 1


@pytest.mark.parametrize("low", [-0.2, -0.6, -2])
@pytest.mark.parametrize("step", [1e-9, 0.02])
def test_clipped_readings_are_left_out(low, step):
    y = np.clip(np.round((swing(T) + noise(0.02)) / step) * step, low, 0.4)
    fit = fit_oscillation(T, y)
    assert [fit.a, fit.c * np.exp(0.2 * fit.t0)] == pytest.approx([-0.2, 1], abs=0.02)


def test_coarse_readings_are_neither_clipped_nor_glitches():
    for a in 0, -0.1:
        assert fit_oscillation(T, np.round(20.45 * swing(T, a))).used.all()
    t = np.arange(2000)
    assert fit_oscillation(t, np.exp(-t / 40) * np.sin(2.5 * t) + noise(0.002, 2000)).used.all()


def test_glitches_are_left_out():
    y = swing(T) + noise(0.01)
    y[[150, 400, 777]] = 40
    fit = fit_oscillation(T, y)
    assert np.flatnonzero(~fit.used).tolist() == [150, 400, 777] and fit.independent
    assert [fit.period, fit.a] == pytest.approx([1, -0.2], abs=0.002)


def test_a_stray_time_is_left_out():
    t = np.r_[0, 1.8e9 + T[1:-1], 1.8e10]
    fit = fit_oscillation(t, swing(T) + noise(0.01))
    assert np.flatnonzero(~fit.used).tolist() == [0, 999]
    assert [fit.period, fit.a] == pytest.approx([1, -0.2], abs=0.002)


def test_a_drifting_swing_is_followed_across_gaps():
    t = np.delete(np.arange(0, 60, 0.002), np.r_[9001:10_203, 20_005:21_300])
    fit = fit_oscillation(t, np.sin(TURN * (t + 0.0005 * t**2)))
    assert fit.used.all() and fit.drift == pytest.approx((1, 1 / 1.06), abs=0.005)


def test_a_mean_is_never_taken_across_a_gap():
    t = np.arange(0, 20, 0.001)
    t = t[t % 2.3 < 1.6]
    fit = fit_oscillation(t, swing(t, -0.05) + noise(0.001, len(t)))
    assert fit.used.all() and fit.independent


@pytest.mark.parametrize("baseline", [T / 2, 20 * T, (T - 3) ** 2, 3 * np.sin(0.9 * T)])
def test_a_wandering_baseline(baseline):
    fit = fit_oscillation(T, swing(4 * T, -0.02) + baseline + noise(0.01))
    assert [fit.period, fit.a] == pytest.approx([0.25, -0.08], abs=0.02)
    assert fit.period == pytest.approx(0.25, rel=0.002) and fit.drift is None


@pytest.mark.parametrize("baseline", [(T - 3) ** 2 / 20, 2 * np.exp(-T / 4)])
def test_three_cycles_on_a_bent_baseline(baseline):
    fit = fit_oscillation(T, swing(0.3 * T) + baseline + noise(0.02))
    assert fit.used.all() and [fit.period, fit.a] == pytest.approx([1 / 0.3, -0.06], abs=0.02)


def test_a_swing_on_a_huge_slow_wave():
    t = np.arange(0, 60, 0.05)
    for phase in range(5):
        slow = 30 * np.sin(t / 9 + phase) * np.exp(-(((t - 30) / 15) ** 2))
        assert fit_oscillation(t, swing(t, -0.01) + slow).period == pytest.approx(1, rel=0.02)


def test_a_small_swing_on_a_random_walk():
    t = np.arange(0, 100, 0.05)
    fit = fit_or_only_offer(t, swing(t, -0.01) + noise(0.6, 2000).cumsum())
    assert fit.period == pytest.approx(1, rel=0.01)


def test_a_long_quiet_tail_is_not_rest():
    t, rng = np.arange(0, 100, 0.02), np.random.default_rng(1)
    y = np.exp(-0.2 * t) * np.sin(TURN * t + rng.uniform(0, 7)) + rng.normal(0, 0.02, len(t))
    assert fit_oscillation(t, y).used.all()


def test_two_modes_of_nearly_the_same_size():
    t = np.arange(0, 14, 0.02)
    y = np.sin(TURN * t) + 0.9 * np.sin(1.37 * TURN * t)
    fits = offered_fits(t, y)
    assert sorted(fit.period for fit in fits) == pytest.approx([1 / 1.37, 1], rel=0.01)
    for fit in fits:
        assert sorted([fit.period, fit.rival]) == pytest.approx([1 / 1.37, 1], rel=0.01)
        assert "A rival rhythm" in repr(fit)


def test_a_lone_swing_has_no_rival_and_nothing_removed():
    fit = fit_oscillation(T, swing(T) + noise(0.01))
    assert fit.rival is None and fit.removed == {}


@pytest.mark.parametrize(
    ("a", "frequency", "height"),
    [(-0.5, 50, 0.05), (-1.1, 50, 0.3), (-1.1, 2, 0.1), (-1.1, 0.3, 0.1)],
)
def test_a_ring_beats_a_steady_rhythm(a, frequency, height):
    t = np.arange(0, 60, 0.005)
    hum = height * np.sin(TURN * frequency * t)
    fit = fit_oscillation(t, np.exp(a * t) * np.sin(TURN * t / 1.5) + hum + noise(0.01, len(t)))
    assert fit.period == pytest.approx(1.5, abs=min(0.03, 2 * fit.standard_errors["period"]))
    assert fit.a == pytest.approx(a, abs=2 * fit.standard_errors["a"])
    assert frequency < 1 or fit.rival == pytest.approx(1 / frequency, rel=1e-3)


@pytest.mark.parametrize("height", [0.05, 0.01])
def test_a_faint_ring_beats_a_hum_and_a_creep(height):
    t = np.arange(0, 12, 1 / 500)
    y = height * swing(t / 0.462, -0.462 / 5, start=0.8 / 0.462) + noise(0.004, len(t))
    y += 0.03 * np.sin(TURN * 50.02 * t) + 0.04 * (1 - np.exp(-t / 7))
    y = np.round(y * 1023 / 5) * 5 / 1023
    fit = fit_oscillation(t, y) if height > 0.03 else offered_fits(t, y)[0]  # if the hum is taller
    assert [fit.period, fit.rival] == pytest.approx([0.462, 1 / 50.02], rel=2e-3)


def test_a_hum_does_not_stand_in_for_a_swing_that_is_refused():
    t = np.arange(0, 20, 0.005)
    hum = 0.05 * np.sin(TURN * 50 * t) + noise(0.01, len(t))
    assert fit_oscillation(t, hum).period == pytest.approx(0.02, rel=1e-4)
    with pytest.raises(ValueError, match="A steady hum"):
        fit_oscillation(t, hum + 0.3 * np.sin(TURN * t) * (abs(t - 10) < 1))


@pytest.mark.parametrize("ratio", [1.5, 1.67, 2.25])
def test_two_modes_are_not_given_a_common_fundamental(ratio):
    t = np.arange(0, 20, 0.02)
    fits = offered_fits(t, swing(t, -0.05) + 0.5 * swing(ratio * t, -0.05))
    assert [fit.period for fit in fits[:2]] == pytest.approx([1, 1 / ratio], rel=0.01)
    assert len(fits) == (3 if ratio == 1.5 else 2)  # 2 and 3 may be harmonics, so that is offered


def test_a_baseline_is_named():
    fit = fit_oscillation(T, swing(T) + T / 2 + noise(0.01))
    assert_allclose(fit.offset + fit.removed["a baseline"], T / 2, atol=0.005)
    assert "RMS residual: 1.44\nRemoved first: a baseline. That leaves 0.009" in repr(fit)


@pytest.mark.parametrize("size", [0.1, 0.2, 0.4])
def test_a_noisy_sawtooth_keeps_its_period(size):
    for seed in range(3):
        fit = fit_oscillation(T, T % 1 + noise(size, seed=seed))
        assert fit.period == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_a_short_ring_is_not_taken_for_a_baseline(seed):
    y = np.exp(-2 * T[:500]) * np.sin(TURN * T[:500] + seed) + noise(0.01, 500, seed)
    fit = fit_oscillation(T[:500], y)
    assert fit.used.all() and fit.independent and fit.a == pytest.approx(-2, abs=0.06)


def test_readings_that_are_clipped_on_one_side():
    t = np.arange(0, 10, 0.02)
    fit = fit_oscillation(t, np.maximum(swing(t) + noise(0.02, 500), -0.2))
    assert fit.a == pytest.approx(-0.2, abs=0.01)


def test_the_turns_in_a_gap_are_counted():
    t = np.linspace(0, 1, 258)
    t = 51.01 * (0.5686 * t + 0.4314 * (t > 0.36))  # the highest peak is then a side lobe
    for phase in range(6):
        fit = fit_oscillation(t, np.exp(-4.5 * t / 51.01) * np.sin(TURN * t + phase / 2))
        assert fit.period == pytest.approx(1) and fit.lead is None


def test_a_few_cycles_on_a_gentle_slope():
    fit = fit_oscillation(T, swing(T / 2, -0.45) + T / 50 + noise(0.01))
    assert fit.used.all() and [fit.period, fit.a] == pytest.approx([2, -0.225], abs=0.003)


def test_a_long_steady_swing_is_used_whole_although_it_decays_by_air_drag():
    t = np.arange(0, 20, 0.02)
    assert fit_oscillation(t, np.sin(TURN * t) / (1 + t)).used.mean() > 0.95


REAL = [  # the column, the period from zero crossings, and a time before which it is handled
    ("capstone_damped.csv", 1, 1.41, 1.1),
    ("arduino_imu_bifilar.csv", 4, 4209, 15000),
    ("arduino_encoder_overflow.csv", 1, 1.246, 7.1),
    ("picoscope_ring.csv", 1, 0.611, -0.1),
    ("scope_sine.csv", 1, 0.005004, None),
    ("arduino_rlc_short.txt", 1, 1397, None),
    ("tracker_spring.txt", 1, 0.9057, None),
    ("phyphox_gyro_pendulum.csv", 2, 1.66, 0),
]


def columns(file, signal):
    return read_table(file).iloc[:, [0, signal]].dropna().to_numpy().T


@pytest.mark.parametrize(("name", "signal", "period", "handled"), REAL)
def test_real_records(outside_data, name, signal, period, handled):
    fit = fit_oscillation(*columns(outside_data / "records" / name, signal))
    assert fit.period == pytest.approx(period, rel=0.004)
    assert fit.used.all() if handled is None else fit.t0 > handled and fit.used.mean() > 0.7
    assert name != "capstone_damped.csv" or fit.stretch[1] < 13.2  # where it stops dead


@pytest.mark.parametrize(
    ("name", "signal", "rows", "period"),
    [
        ("capstone_damped.csv", 1, slice(26, 82), 1.41),
        ("tracker_spring.txt", 1, slice(106), 0.9057),
        ("phyphox_gyro_pendulum.csv", 2, slice(250), 1.66),
    ],
)
def test_two_or_three_real_cycles(outside_data, name, signal, rows, period):
    fit = fit_oscillation(*columns(outside_data / "records" / name, signal)[:, rows])
    assert fit.period == pytest.approx(period, rel=0.03)


def test_a_real_swing_that_keeps_time_under_strong_noise(outside_data):
    t, y = columns(outside_data / "records" / "arduino_encoder_overflow.csv", 1)[:, ::7]
    fit = fit_oscillation(t, y + noise(1.3 * y.std(), len(y), seed=1))
    assert fit.period == pytest.approx(1.246, abs=0.008)


def test_a_real_swing_from_94_degrees_to_rest(outside_data):
    fit = fit_oscillation(*columns(outside_data / "records" / "arduino_encoder_90deg.csv", 1))
    assert fit.drift == pytest.approx((1.21, 1.03), abs=0.01) and fit.used.mean() > 0.95
