"""Clean records, the kinds of time, and bad input."""

import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from ad_lesson import fit_oscillation, read_table

from .swings import fit_or_only_offer

NAMES = ["c", "a", "omega", "gamma", "offset"]


def model(t, c, a, omega, gamma, offset):
    return offset + c * np.exp(a * t) * np.sin(omega * t + gamma)


def times(spacing, n, rng):
    even = np.linspace(0, 1, n)
    return {
        "even": even,
        "random": np.r_[0, rng.random(n - 1)],  # and out of order
        "with a gap": np.where(even < 0.5, 0.5 * even, 0.5 + 0.5 * even),
    }[spacing]


@pytest.mark.parametrize("spacing", ["even", "random", "with a gap"])
@pytest.mark.parametrize(
    ("cycles", "n", "a", "offset"),
    [(2, 60, -1, 0), (300, 1000, -2, 0), (10, 300, 0, 1e6), (200, 3000, -90, 0), (20, 500, 5, -3)],
)
def test_values_and_standard_errors_agree_with_scipy(cycles, n, a, offset, spacing):
    rng = np.random.default_rng(n)
    truth = [2 * np.exp(-max(a, 0)), a, 2 * np.pi * cycles, rng.uniform(-2.5, 2.5), 0]
    t = times(spacing, n, rng)
    y = model(t, *truth) + 0.05 * rng.normal(size=n)
    best, covariance = curve_fit(model, t, y, truth)
    errors = np.sqrt(np.diag(covariance))
    fit = fit_oscillation(t, y + offset)
    misses = np.array([getattr(fit, name) for name in NAMES]) - best - [0, 0, 0, 0, offset]
    assert fit.used.all() and fit.stretch == (t.min(), t.max()) and fit.drift is None
    assert_allclose(misses / errors, 0, atol=0.01)
    assert_allclose([fit.standard_errors[name] for name in NAMES], errors, rtol=1e-3)
    assert_allclose(fit.predict(t) + fit.residuals, y + offset, atol=1e-8)
    assert fit.period == pytest.approx(2 * np.pi / best[2], rel=1e-4)
    assert fit.standard_errors["period"] / fit.period == pytest.approx(
        errors[2] / best[2], rel=1e-3
    )


@pytest.mark.parametrize(("start", "unit"), [(0, 1e-6), (1.8e9, 1), (-40, 1e3)])
@pytest.mark.parametrize("size", [1e-9, 1e9])
def test_units_and_clock_times(start, unit, size):
    t = np.linspace(0, 10, 200)
    fit = fit_oscillation(start + unit * t, size * model(t, 5, -0.4, 3, 1, 2))
    assert fit.t0 == start
    expected = [5 * size, -0.4 / unit, 3 / unit, 1, 2 * size]
    assert_allclose([getattr(fit, name) for name in NAMES], expected, rtol=1e-6)


@pytest.mark.parametrize("period", [0.31, 0.7, 1.0])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_close_pairs_and_dropouts_do_not_lead_to_an_alias(period, noise):
    even = np.arange(0, 20, 0.05)
    for t in np.r_[even, even + 1e-3], *(even[abs(even - 10) > gap] for gap in (5, 7)):
        y = model(t, 1, -0.03, 2 * np.pi / period, 1, 0)
        y += noise * np.random.default_rng(0).normal(size=len(t))
        assert fit_oscillation(t, y).period == pytest.approx(period, rel=2e-3)


def test_a_long_record():
    t = np.linspace(0, 100, 100_000)
    y = model(t, 1, -2, 60, 1, 0) + 0.1 * np.random.default_rng(0).normal(size=len(t))
    assert fit_oscillation(t, y).omega == pytest.approx(60, abs=0.15)


def test_many_samples_and_many_cycles():
    t = np.arange(60_000)
    y = np.exp(-t / 30_000) * np.sin(t) + 0.1 * np.random.default_rng(0).normal(size=len(t))
    fit = fit_oscillation(t, y)
    assert fit.used.all() and fit.independent and fit.omega == pytest.approx(1, abs=1e-6)


@pytest.mark.filterwarnings("ignore:no explicit representation of timezones")
def test_dates_count_in_seconds():
    clock = pd.Series(pd.date_range("2026-01-01", periods=200, freq="50ms"))
    y = np.sin(0.15 * np.arange(200))
    for t in clock, clock.dt.tz_localize("UTC"), clock.tolist(), clock - clock[0]:
        assert fit_oscillation(t, y).omega == pytest.approx(3)
    small = np.arange(-30_000, 30_000, 300).astype(np.int16)
    assert fit_oscillation(small, y).omega == pytest.approx(0.15 / 300)


@pytest.mark.filterwarnings("ignore:no explicit representation of timezones")
def test_days_and_single_moments():
    days = [datetime.date(2026, 1, 1) + datetime.timedelta(k) for k in range(60)]
    y = np.sin(2 * np.pi * np.arange(60) / 7)
    fit = fit_oscillation(days, y)
    assert fit.period == pytest.approx(7 * 86400)
    abroad = datetime.datetime(2026, 1, 3, 2, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))
    for moment in days[2], pd.Timestamp("2026-01-03"), np.datetime64("2026-01-03"), abroad:
        assert fit.predict(moment) == pytest.approx(y[2])
    with pytest.raises(TypeError, match="kind that was fitted"):
        fit.predict(2.0)


@pytest.mark.parametrize("apart", [0, 1e-5, 1e-4])
def test_samples_that_are_stamped_in_batches(apart):
    k = np.arange(2000)
    y = model(k / 200, 1, -0.1, 2 * np.pi, 0, 0)
    assert fit_oscillation(k // 4 / 50 + k % 4 * apart, y).period == pytest.approx(1, rel=1e-4)


def test_times_that_are_rounded():
    t = np.arange(0, 10, 0.01)
    fit = fit_oscillation(t.round(1), model(t, 1, -0.1, 2 * np.pi, 0, 0))
    assert [fit.period, fit.a] == pytest.approx([1, -0.1], abs=1e-3)


def test_a_clock_that_ticks_once_in_twenty_samples():
    t = np.arange(0, 60, 0.05)
    assert fit_oscillation(np.floor(t), np.sin(t)).omega == pytest.approx(1)


def test_noisy_pairs_of_samples_give_the_slow_wave():
    t = np.r_[0:10:0.1, 0.001:10:0.1]
    for seed in range(8):
        y = np.sin(5 * t) + np.random.default_rng(seed).normal(0, 0.1, 200)
        assert fit_oscillation(t, y).omega == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize("samples_per_cycle", [2.1, 3, 4])
def test_just_over_two_samples_in_each_cycle(samples_per_cycle):
    t = np.arange(200)
    fit = fit_oscillation(t, np.sin(2 * np.pi * t / samples_per_cycle + 0.3))
    assert fit.period == pytest.approx(samples_per_cycle) and fit.used.all()


@pytest.mark.parametrize(
    ("t", "y", "cause"),
    [
        (range(5), [0, 1, 0, -1, 0], "Too few"),
        ([0, 1] * 10, range(20), "Too few"),
        (range(20), [1] * 20, "constant"),
        (range(20), [1] * 19 + [np.nan], r"y\[19\] is NaN"),
        (range(100), (-1) ** np.arange(100), "over two samples in each"),
        (pd.date_range("2026", periods=19).insert(5, pd.NaT), range(20), r"t\[5\] is missing"),
        ([datetime.date.today()] * 5 + [None], range(6), r"t\[5\] is missing"),
        (range(20), range(19), "one y for each t"),
    ],
)
def test_bad_input_names_its_cause(t, y, cause):
    with pytest.raises(ValueError, match=cause):
        fit_oscillation(t, y)


@pytest.mark.parametrize("t", [np.r_[0:19, 1e9], np.r_[0:20, 90:110]])
def test_a_record_that_is_mostly_gaps(t):
    assert fit_oscillation(t, np.sin(t)).omega == pytest.approx(1)


def test_the_bicycle_wheel(outside_data):
    fit = fit_oscillation(*read_table(outside_data / "bicycle_wheel.csv").to_numpy().T)
    published = [3.261887, -0.227253, 14.910900, 1.578912, -0.013709]
    assert_allclose([getattr(fit, name) for name in NAMES], published, atol=2e-6)
    assert fit.rms == pytest.approx(0.01017, abs=1e-5)


@pytest.mark.parametrize("phase", np.linspace(0, 6, 13))
def test_a_baseline_does_not_excuse_a_miscounted_gap(phase):
    t = np.linspace(0, 0.57, 42)
    t[t > 0.2] += 0.43
    noise = np.random.default_rng(0).normal(0, 0.03, len(t))
    y = np.exp(-2 * t) * np.sin(17 * t + phase) + noise
    assert fit_or_only_offer(t, y).omega == pytest.approx(17, abs=0.5)
