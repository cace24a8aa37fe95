"""fit_curve keeps the valley that the user chose, says when it leaves it, and asks in doubt."""

import ast
import contextlib
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from ad_lesson import fit_curve
from ad_lesson.checks import Question
from tools.deliberate_fits import DOUBTFUL, SENSIBLE, is_meant, peak, sine
from tools.everyday_fits import bell

X = np.arange(0, 2000, 4.0)


def by_scipy(model, x, y, start, sigma=None):
    options = dict(sigma=sigma, absolute_sigma=sigma is not None, xtol=1e-13, ftol=1e-13)
    return curve_fit(lambda x, *p: model(np.array(p), x), x, y, start, **options)


def counts(*peaks):
    return np.random.default_rng(0).poisson(20 + sum(bell(X, *each) for each in peaks))


def offered(question):
    return [ast.literal_eval(start) for start in re.findall(r"start=(\[.*\])", str(question))]


@pytest.mark.parametrize("kind", SENSIBLE)
def test_a_sensible_start_gives_scipys_fit(kind):
    for seed in range(8):
        model, x, y, _, start, sigma = SENSIBLE[kind](np.random.default_rng(seed))
        fit = fit_curve(model, x, y, start, sigma)
        misses = fit.parameters - by_scipy(model, x, y, start, sigma)[0]
        assert_allclose(misses / fit.standard_errors, 0, atol=0.01)
        assert not fit.note


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_a_doubtful_start_gives_the_right_fit_or_a_question(kind):
    right = 0
    for seed in range(8):
        case = DOUBTFUL[kind](np.random.default_rng(seed))
        try:
            fit = fit_curve(case.model, case.x, case.y, case.start, case.sigma)
        except Question:
            continue
        assert is_meant(case, fit.parameters), seed
        right += 1
    assert right >= 5


def test_the_peak_that_was_chosen_is_fitted():
    fit = fit_curve(peak, X, counts((1000, 511, 20), (200, 1275, 30)), [200, 1275, 30, 20])
    assert fit.parameters[1] == pytest.approx(1275, abs=1.5) and "another" not in repr(fit)


def test_a_start_between_two_peaks_asks_which_and_each_answer_gives_its_own():
    y = counts((1000, 900, 40), (600, 1275, 40))
    with pytest.raises(Question, match="Two fits are credible") as asked:
        fit_curve(peak, X, y, [500, 1000, 100, 0])
    places = [fit_curve(peak, X, y, start).parameters[1] for start in offered(asked.value)]
    assert places[0] < 1100 and places[1] == pytest.approx(1275, abs=5)


def test_a_fit_that_slides_off_the_chosen_peak_asks():
    y = counts((1000, 1150, 25), (150, 1275, 30))
    assert by_scipy(peak, X, y, [150, 1245, 35, 20])[0][1] == pytest.approx(1150, abs=3)
    with pytest.raises(Question, match="slides away"):
        fit_curve(peak, X, y, [150, 1245, 35, 20])


@pytest.mark.parametrize("order", [np.arange(300), np.random.default_rng(0).permutation(300)])
def test_a_rescue_is_announced_even_if_the_rows_are_shuffled(order):
    t = np.linspace(0, 20, 300)[order]
    fit = fit_curve(sine, t, np.random.default_rng(0).normal(np.sin(4 * t), 0.2), [1, 4.45, 1.7])
    assert fit.parameters[1] == pytest.approx(4, abs=0.01)
    assert repr(fit).startswith("Your start led to no good fit")


def test_the_fainter_of_two_sines_can_be_chosen():
    t = np.linspace(0, 40, 600)
    fit = fit_curve(sine, t, np.sin(3 * t) + 0.3 * np.sin(5 * t), [0.3, 5, 0])
    assert fit.parameters[:2] == pytest.approx([0.3, 5], abs=0.02)


@pytest.mark.parametrize("sigma", [None, np.full(6, 0.1)])
def test_honest_short_tables_get_scipys_error_bars(sigma):
    t = np.linspace(0, 5, 6)
    for seed in range(30):
        y = np.random.default_rng(seed).normal(sine([2, 1, 0.3], t), 0.1)
        fit = fit_curve(sine, t, y, [2, 1, 0.3], sigma)
        usual = np.sqrt(np.diag(by_scipy(sine, t, y, [2, 1, 0.3], sigma)[1]))
        assert_allclose(fit.standard_errors, usual, rtol=1e-4)


def test_a_constant_and_a_line_through_noise_are_fitted():
    y = np.random.default_rng(0).normal(3, 1, len(X))
    assert_allclose(fit_curve(lambda p, x: p[0] + 0 * x, X, y, [1]).parameters, y.mean())
    assert_allclose(fit_curve(np.polyval, X, y, [1, 1]).parameters, np.polyfit(X, y, 1))


def two_steps(p, x):
    return sum(p[k] / (1 + np.exp((p[k + 1] - x) / p[k + 2])) for k in (0, 3)) + p[6]


def doublet(p, x):
    return bell(x, *p[:3]) + bell(x, *p[3:6]) + p[6]


STEPS = two_steps, np.linspace(0, 40, 50), [3, 12, 0.8, 5, 24, 0.8, 2], 0.2
SODIUM = doublet, np.linspace(588, 591, 120), [10, 589, 0.12, 5, 589.6, 0.12, 1], 0.6


@pytest.mark.parametrize(
    ("problem", "start"),
    [
        (STEPS, [1, 10, 1, 1, 25, 1, 0]),
        (SODIUM, [10, 589, 0.3, 5, 590, 0.3, 0]),
        (SODIUM, [10, 589, 1, 5, 589.6, 1, 0]),
        (SODIUM, [10, 589, 0.1, 5, 590, 0.1, 0]),
    ],
)
def test_a_part_of_the_model_that_collapses_is_rescued(problem, start):
    model, x, truth, noise = problem
    for seed in range(4):
        y = np.random.default_rng(seed).normal(model(truth, x), noise)
        assert fit_curve(model, x, y, start).rms < 1.15 * noise


def test_the_weaker_of_two_tones_is_fitted_from_a_rough_start():
    t = np.linspace(0, 40, 600)
    fit = fit_curve(sine, t, 2 * np.sin(3 * t) + np.sin(7 * t + 0.3), [1.2, 7, 0])
    assert fit.parameters == pytest.approx([1, 7, 0.3], abs=0.1) and not fit.note


def test_a_rescue_that_leaves_a_pattern_is_only_offered():
    def tones(p, t):
        return p[0] * np.cos(p[1] * t) + p[2] * np.cos(p[3] * t)

    t = np.linspace(0, 30, 400)
    for seed in range(3):
        y = np.random.default_rng(seed).normal(tones([1, 5, 0.6, 5.7], t), 0.1)
        try:
            assert fit_curve(tones, t, y, [1, 1, 1, 1]).rms < 0.11
        except Question as question:
            assert "if a plot bears it out" in str(question) or "credible" in str(question)


def test_a_blend_of_the_chosen_peak_and_its_neighbour_asks():
    case = DOUBTFUL["A peak close to a taller one"](np.random.default_rng(53))
    assert by_scipy(peak, case.x, case.y, case.start, case.sigma)[0][2] > 2 * case.truth[2]
    with pytest.raises(Question, match="slides away"):
        fit_curve(peak, case.x, case.y, case.start, case.sigma)


def test_a_poor_fit_is_not_confirmed_by_being_the_widest_valley():
    x = np.linspace(0, 20, 200)
    y = np.random.default_rng(0).normal(bell(x, 2, 15, 0.5) + 1.5 + 0.04 * x, 0.08)
    assert by_scipy(peak, x, y, [10, 1, 1, 1])[0][0] < 0  # a dip, which stands in for the slope
    with pytest.raises(Question, match="false valley"):
        fit_curve(peak, x, y, [10, 1, 1, 1])


def test_a_poor_fit_in_the_only_valley_is_given():
    x = np.linspace(0, 20, 200)
    y = np.sin(x) + x / 10
    fit = fit_curve(lambda p, x: p[0] * x + p[1], x, y, [-1, 1])
    assert_allclose(fit.parameters, np.polyfit(x, y, 1))


def test_a_careless_start_does_not_leave_a_small_peak_out():
    def peaks(p, x):
        return bell(x, *p[:3]) + bell(x, *p[3:6]) + bell(x, *p[6:])

    x = np.linspace(0, 12, 400)
    clean = peaks([10, 2.2, 0.1, 3, 5.1, 0.15, 1, 8.4, 0.25], x)
    for seed in range(4):
        y = np.random.default_rng(seed).normal(clean, 0.15)
        with contextlib.suppress(Question):
            assert fit_curve(peaks, x, y, np.ones(9)).rms < 0.17


def double_slit(p, x):
    return p[0] * np.sinc((x - p[1]) / p[2]) ** 2 * np.cos(np.pi * (x - p[1]) / p[3]) ** 2


def two_tones(p, x):
    return p[0] * np.cos(p[1] * x) + p[2] * np.cos(p[3] * x)


@pytest.mark.parametrize(
    ("model", "truth", "start"),
    [
        (double_slit, [5, 0.2, 10, 2], [5, 0, 10, 1]),
        (double_slit, [5, 0.2, 10, 2], [5, 0, 10, 4]),
        (two_tones, [1, 5, 0.8, 5.5], [1, 5, 1, 7]),
        (two_tones, [1, 5, 0.8, 5.5], [1, 5, 1, 4.5]),
        (two_tones, [1, 5, 0.8, 5.5], [1, 5, 0.2, 7]),
        (two_tones, [1, 5, 0.3, 8], [1, 5, 0.3, 7.5]),
        (doublet, [5, 3, 1, 1, 10, 0.5, 0], [5, 3, 1, 1, 13, 0.5, 0]),
        (doublet, [5, 3, 1, 1, 10, 0.5, 0], [5, 3, 1, 0.3, 7, 0.3, 0]),
    ],
)
def test_a_start_that_is_half_right_gives_no_half_of_a_fit(model, truth, start):
    x = np.linspace(-15, 15, 300)
    for seed in range(3):
        y = np.random.default_rng(seed).normal(model(truth, x), 0.1)
        with contextlib.suppress(Question):
            assert fit_curve(model, x, y, start).rms < 0.12


def test_a_guessed_phase_needs_no_question_if_the_model_is_nearly_right():
    t = np.arange(168.0)
    y = 2 * np.sin(t / 1.977 + 1) + 0.6 * np.sin(t / 1.91 + 0.3)
    fit = fit_curve(sine, t, np.random.default_rng(0).normal(y, 0.1), [2, 0.5027, 0])
    assert fit.parameters[1] == pytest.approx(0.509, abs=0.003)


def test_a_faint_part_is_kept_if_the_start_draws_it():
    x = np.linspace(-15, 15, 300)
    y = np.random.default_rng(0).normal(two_tones([1, 5, 0.8, 5.5], x), 0.1)
    half = by_scipy(two_tones, x, y, [1, 5, 0.2, 7])[0]
    assert abs(half[2]) < 0.1
    assert_allclose(fit_curve(two_tones, x, y, half).parameters, half, rtol=1e-2)


@pytest.mark.parametrize("start", [22, 27, 35, 45, 55])
def test_a_start_between_two_poles_is_not_kept(start):
    def image_distance(p, x):
        return p[0] * x / (x - p[0])

    x = np.array([20, 25, 30, 40, 50, 60])
    fit = fit_curve(image_distance, x, image_distance([15], x).round(), [start])
    assert fit.parameters[0] == pytest.approx(15, abs=0.1) and fit.note


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_a_fit_that_has_run_away_is_not_offered(seed):
    x = np.linspace(20, 60, 9)
    y = np.random.default_rng(seed).normal(bell(x, 10, 38, 8), 0.3)
    with pytest.raises(Question, match="a closer fit") as asked:
        fit_curve(lambda p, x: bell(x, *p), x, y, [1, 1, 1])
    assert str(asked.value).count("start=") == 1


@pytest.mark.parametrize(
    ("y", "sigma", "cause"),
    [
        ([1, np.nan, 3], None, "NaN"),
        (["1 m", "2 m", "3 m"], None, "numbers only"),
        ([1, 2], None, "one y for each x"),
        ([[1], [2], [3]], None, "one y for each x"),
        ([1, 2, 3], [1, 0, 1], "above 0"),
    ],
)
def test_a_slip_in_the_data_gets_a_message_and_no_traceback(y, sigma, cause):
    with pytest.raises(Question, match=cause):
        fit_curve(np.polyval, [1, 2, 3], y, [1, 1], sigma)


def overlapping(p, x):
    return bell(x, *p[:3]) + bell(x, *p[3:])


def peak_on_a_decay(p, x):
    return p[0] * np.exp(-x / p[1]) + bell(x, *p[2:])


@pytest.mark.parametrize(
    ("model", "truth", "noise", "start"),
    [
        (overlapping, [2.6, 3.17, 0.59, 0.65, 4.31, 0.49], 0.03, [1, 1, 1, 1, 2, 1]),
        (overlapping, [2.72, 4.55, 0.68, 0.72, 5.84, 0.73], 0.03, [1, 1, 1, 1, 2, 1]),
        (overlapping, [2.95, 4.89, 0.7, 0.35, 6.67, 0.56], 0.03, [1, 1, 1, 1, 2, 1]),
        (peak_on_a_decay, [60, 5.7, 9.5, 3.44, 0.25], 3, [60, 1, 1, 1, 1]),
    ],
)
def test_a_part_that_the_start_did_not_place_is_not_left_on_the_wrong_feature(
    model, truth, noise, start
):
    x = np.linspace(0, 10, 120)
    y = np.random.default_rng(0).normal(model(truth, x), noise)
    best = by_scipy(model, x, y, truth)[0]
    with contextlib.suppress(Question):
        assert_allclose(fit_curve(model, x, y, start).predict(x), model(best, x), atol=noise / 100)


def test_rounded_times_do_not_make_a_good_start_look_like_a_false_valley():
    t = np.arange(0, 10, 0.02)
    y = np.random.default_rng(0).normal(np.sin(4 * t), 0.005)
    fit = fit_curve(lambda p, t: p[0] * np.sin(p[1] * t), t.round(1), y, [1, 4])
    assert fit.parameters[1] == pytest.approx(4, rel=1e-3) and not fit.note


def damped(p, t):
    return p[0] * np.exp(-p[1] * t) * np.cos(p[2] * t + p[3]) + p[4]


def test_a_start_does_not_slide_to_an_alias_unasked_but_may_choose_one():
    t = np.arange(0, 12, 0.05)
    y = np.random.default_rng(0).normal(damped([0.06, 0.15, 8.4, 0.4, 0.42], t), 0.002)
    alias = 2 * np.pi / 0.05 - 8.4
    with pytest.raises(Question, match="two samples in a cycle"):
        fit_curve(damped, t, y, [0.06, 0.1, alias - 1, 0, 0.42])
    fit = fit_curve(damped, t, y, [0.06, 0.1, alias, -0.4, 0.42])
    assert fit.parameters[2] == pytest.approx(alias, abs=0.01)


def double_slit(p, x):
    return p[0] * np.sinc((x - p[1]) / p[2]) ** 2 * np.cos(np.pi * (x - p[1]) / p[3]) ** 2


@pytest.mark.parametrize("spacing", [0.8, 1, 5])
def test_the_right_envelope_does_not_vouch_for_the_wrong_fringes(spacing):
    x = np.linspace(-20, 20, 101)
    y = np.random.default_rng(0).normal(double_slit([5, 0.7, 12, 2.4], x), 0.1)
    fit = fit_curve(double_slit, x, y, [5, 1, 10, spacing])
    assert fit.parameters[3] == pytest.approx(2.4, rel=0.01) and fit.note


def test_errors_in_proportion_to_y_do_not_make_a_slow_curve_an_alias():
    def absorbed(p, t):
        return p[0] * (np.exp(-p[1] * t) - np.exp(-p[2] * t))

    t = np.array([0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 24])
    y = absorbed([12, 0.15, 1.4], t) * np.random.default_rng(0).normal(1, 0.05, len(t))
    fit = fit_curve(absorbed, t, y, [1, 1, 1], sigma=0.05 * y)
    assert_allclose(fit.predict(t), absorbed([12, 0.15, 1.4], t), rtol=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_two_waves_that_start_alike_are_not_left_as_one(seed):
    def two_waves(p, x):
        return p[0] * np.sin(2 * np.pi * p[1] * x) + p[2] * np.sin(2 * np.pi * p[3] * x)

    x = np.linspace(0, 2, 300)
    y = np.random.default_rng(seed).normal(two_waves([1, 5, 0.4, 10], x), 0.1)
    try:
        assert fit_curve(two_waves, x, y, [1, 5, 1, 5]).rms < 0.12
    except Question as question:
        assert "start alike" in str(question)


def test_a_second_wave_is_not_left_on_a_side_lobe_of_the_first():
    def two_waves(p, x):
        return p[0] * np.sin(p[1] * x) + p[2] * np.sin(p[3] * x)

    x = np.linspace(0, 20, 200)
    y = np.random.default_rng(0).normal(two_waves([1, 1.05, 0.9, 1.6], x), 0.1)
    with contextlib.suppress(Question):
        assert fit_curve(two_waves, x, y, [1, 1, 0.5, 1]).rms < 0.12


def test_a_model_that_changes_x_in_place_gets_a_fresh_copy_each_time():
    def in_milliseconds(p, t):
        t /= 1000
        return p[0] * np.exp(-p[1] * t)

    t = np.linspace(0, 5000, 12)
    y = 3 * np.exp(-0.0006 * t)
    fit = fit_curve(in_milliseconds, t, y, [1, 1])
    assert_allclose(fit.parameters, [3, 0.6])
    assert_allclose(fit.predict(t), y)
    assert t[-1] == 5000
