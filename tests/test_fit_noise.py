"""What is refused as noise, what is not, and whether the error bars hold."""

import numpy as np
import pytest
from scipy.signal import lfilter

from ad_lesson import fit_oscillation
from benchmarks.swings import NOISES, boxcar

from .swings import fit_or_only_offer

TURN = 2 * np.pi


def correlated(seed, n, correlation):
    fresh = np.random.default_rng(seed).normal(size=n + 100)
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], fresh)[100:]


def no_swing(kind, n, seed):
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, n)
    white, other = rng.normal(size=(2, n))
    smooth = np.convolve(rng.normal(size=n + 29), np.hanning(30), "valid")
    return {
        "white": white,
        "walk": white.cumsum(),
        "noisy walk": white.cumsum() + 3 * other,
        "smooth": smooth + 0.2 * white,
        "cooling": np.exp(-3 * t) + white / 100,
        "overdamped": np.exp(-5 * t) - np.exp(-30 * t) + white / 100,
        "step": (t > 1 / 3) + white / 20,
        "hump": np.exp(-(((t - 0.5) / 0.15) ** 2)) + white / 10,
        "spike": white + 50 * (np.arange(n) == seed),
    }[kind]


def is_fitted(y):
    try:
        return bool(fit_oscillation(np.arange(len(y)), y))
    except ValueError as error:
        assert "No oscillation stands out" in str(error)
        return False


@pytest.mark.parametrize("kind", NOISES)
def test_records_without_an_oscillation_are_refused(kind):
    assert not any(is_fitted(NOISES[kind](np.random.default_rng(n), n)) for n in [10, 40, 400])


@pytest.mark.parametrize("n", [10, 40, 400])
@pytest.mark.parametrize(
    "kind", ["white", "cooling", "overdamped", "step", "hump", "spike", "smooth"]
)
def test_simple_shapes_are_refused(kind, n):
    assert not is_fitted(no_swing(kind, n, seed=1))


def test_random_walks_are_refused():
    assert not any(is_fitted(no_swing("walk", 30 + 10 * seed, seed)) for seed in range(15))


def test_noisy_random_walks_are_refused():
    assert not any(is_fitted(no_swing("noisy walk", 300, seed)) for seed in [*range(5), 12, 25, 30])


def test_a_wave_that_only_a_long_record_shows():
    t = np.linspace(0, 1, 60_000)
    y = np.sin(60_000 * t) + np.random.default_rng(3).normal(0, 20, len(t))
    assert fit_or_only_offer(t, y).omega == pytest.approx(60_000, abs=2)


def test_an_overdamped_return_and_a_spike_are_refused():
    t, white = np.linspace(0, 1, 400), correlated(0, 400, 0)
    assert not is_fitted(np.exp(-5 * t) - np.exp(-30 * t) + white / 100)
    assert not is_fitted(white + 50 * (t == t[1]))


@pytest.mark.parametrize("width", [10, 20])
def test_smoothed_noise_is_refused(width):
    assert not any(is_fitted(boxcar(np.random.default_rng(s), 1000, width)) for s in range(10))


def test_counts_that_repeat_by_luck_are_refused():
    y = np.random.default_rng(0).poisson(0.3, 600)
    y[300:316] = [1, 0, 0, 0] * 4
    assert not is_fitted(y)


@pytest.mark.parametrize(
    ("n", "cycles", "size"),
    [(15, 2, 0.05), (60, 2, 0.2), (300, 1.2, 0.05), (300, 1.6, 0.05), (1000, 30, 1.8)],
)
def test_faint_and_short_swings_are_used_whole(n, cycles, size):
    t = np.linspace(0, 1, n)
    for seed in range(3):
        y = np.exp(-t / 2) * np.sin(TURN * cycles * t + seed) + size * correlated(seed, n, 0)
        fit = fit_oscillation(t, y) if cycles > 1.5 else fit_or_only_offer(t, y)
        assert fit.used.all() and fit.period == pytest.approx(1 / cycles, rel=0.05)


def test_the_steps_of_a_thermometer_are_not_a_wave():
    assert not is_fitted(np.round(300 * np.exp(-np.linspace(0, 1, 1000))))


@pytest.mark.parametrize("seed", [0, 6])
def test_a_short_ring_in_smoothed_noise(seed):
    t = np.arange(0, 10, 0.01)
    y = np.exp(-2 * t) * np.sin(TURN * t) + 0.005 * correlated(seed, 1000, 0.9)
    assert fit_oscillation(t, y).period == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize(("cycles", "fitted"), [(2, fit_or_only_offer), (3, fit_oscillation)])
def test_a_few_cycles_that_are_not_quite_a_sine(cycles, fitted):
    t = np.linspace(0, cycles, 100)
    fit = fitted(
        t, np.sin(TURN * t) + 0.08 * np.sin(1.9 * TURN * t) + 0.08 * np.sin(4.6 * TURN * t)
    )
    assert fit.used.all() and fit.period == pytest.approx(1, rel=0.02)


def test_two_cycles_with_a_gap():
    t = np.r_[0:0.6:0.02, 1.4:2:0.02]
    for seed in range(6):
        y = np.exp(-t / 2) * np.sin(TURN * t + seed) + correlated(seed, len(t), 0) / 50
        assert fit_or_only_offer(t, y).period == pytest.approx(1, rel=0.02)


def test_few_samples_do_not_grow_a_baseline_by_chance():
    t = np.linspace(0, 3.5, 14)
    for seed in range(12):
        assert fit_oscillation(t, np.sin(TURN * t) + correlated(seed, 14, 0) / 50).independent


def test_rounding_errors_are_not_a_pattern():
    t = np.arange(0, 10, 0.01)
    assert fit_oscillation(t, np.exp(-t / 5) * np.sin(3 * t)).independent


def test_less_than_a_cycle_is_refused():
    t = np.linspace(0, 1, 200)
    with pytest.raises(ValueError, match="needs two clean cycles"):
        fit_oscillation(t, np.sin(0.8 * TURN * t) + 0.01 * correlated(0, 200, 0))


@pytest.mark.parametrize(("n", "cycles", "correlation"), [(400, 10, 0.9), (120, 3, 0.6)])
def test_two_standard_errors_cover_the_truth(n, cycles, correlation):
    t, hits, whole = np.linspace(0, 1, n), [], 0
    truth = {"c": 1, "a": -1.5, "omega": TURN * cycles, "gamma": 0.8, "offset": 0}
    for seed in range(50):
        y = np.exp(-1.5 * t) * np.sin(TURN * cycles * t + 0.8)
        fit = fit_oscillation(t, y + 0.05 * correlated(seed, n, correlation))
        whole += fit.used.all() and fit.drift is None
        hits.append([abs(getattr(fit, k) - v) / fit.standard_errors[k] for k, v in truth.items()])
    assert whole >= 49
    assert 0.9 <= np.mean(np.array(hits) < 2) < 0.995
    assert (np.mean(np.array(hits) < 2, axis=0) > 0.82).all()
    assert "The standard errors allow for that" in repr(fit)


def plain_error(fit, t):
    """ω's standard error for an undamped sine in independent noise (Rife and Boorstyn)."""
    return np.sqrt(24 / len(t)) * fit.rms / fit.c / np.ptp(t)


def test_noise_near_the_frequency_counts_even_if_neighbours_look_independent():
    t = np.linspace(0, 1, 400)  # four samples in each cycle, where neighbours see nothing
    fit = fit_oscillation(t, np.sin(TURN * 100 * t) + 0.06 * np.sin(TURN * 103 * t))
    assert abs(fit.residual_correlation) < 0.1 and not fit.independent
    assert fit.standard_errors["omega"] > 2 * plain_error(fit, t)


def test_a_correlation_that_is_only_likely_widens_the_error_bars():
    t = np.linspace(0, 1, 80)
    fits = [
        fit_oscillation(t, np.sin(TURN * 5 * t) + correlated(s, 80, 0.3) / 20) for s in range(12)
    ]
    widened = [
        fit.standard_errors["omega"] / plain_error(fit, t) for fit in fits if fit.independent
    ]
    assert np.mean(widened) > 1.15  # the true scatter is 1.3 times the plain error


def test_the_error_bar_covers_a_jump_in_phase():
    t = np.arange(0, 30, 0.05)
    for seed in range(3):
        fit = fit_oscillation(
            t, np.sin(TURN * t / 1.5 + 0.3 * (t > 15)) + correlated(seed, 600, 0) / 10
        )
        assert abs(fit.period - 1.5) < 2 * fit.standard_errors["period"] < 0.03
