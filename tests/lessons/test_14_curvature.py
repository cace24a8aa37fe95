"""Lesson 14: its numbers, every claim about its figures, and other answers to its exercises."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from ad_lesson import derivative, fit_curve, gradient, hessian, jacobian, value_and_gradient
from ad_lesson.exercises import check
from tools.lessons import run_lesson

from .helpers import caption_at, curves, numbers_in, solved, stops_of

LESSON = "14_curvature"


@pytest.fixture
def names():
    return run_lesson(LESSON).names


def test_the_touching_parabola():
    figure = run_lesson(LESSON).figures[0]
    for x in stops_of(figure.sliders["x"]):
        caption = caption_at(figure, x=x)
        level = x + (0.25 - np.sin(x)) / np.cos(x)
        places, heights = curves(figure)[0]
        by_hand = np.polyval([-np.cos(x) / 2, 0.25 - np.sin(x), np.cos(x) + x / 4], places - x)
        assert_allclose(heights, by_hand, atol=1e-12)
        assert numbers_in(caption)[-1] == pytest.approx(level, abs=0.006)
        assert ("top" in caption) == (np.cos(x) > 0)
    assert round(numbers_in(caption_at(figure, x=1.6))[-1]) == 27
    assert "top" in caption_at(figure, x=0.8)


def test_descent_arrives_only_at_some_rates_and_newton_whatever_the_walls():
    figure = run_lesson(LESSON).figures[1]
    rates = stops_of(figure.sliders["rate"])
    captions = {rate: caption_at(figure, rate=rate) for rate in rates}
    arrivals = {rate: numbers_in(c)[0] for rate, c in captions.items() if "Descent arrived" in c}
    assert list(arrivals) == [rate for rate in rates if 0.05 <= rate <= 0.09]
    assert min(arrivals.values()) > 100
    assert all("overshot" in captions[rate] for rate in rates if rate > 0.09)
    for walls in 20, 50:
        assert not any("Descent arrived" in caption_at(figure, rate=r, walls=walls) for r in rates)
    for walls in 1, 5, 20, 50:
        assert caption_at(figure, walls=walls).endswith("Newton arrived at step 4.")


def test_the_race_draws_the_steps_that_hand_formulas_give():
    figure = run_lesson(LESSON).figures[1]
    caption_at(figure, step=1)
    _, descent, newton, *_ = curves(figure)
    assert_allclose(descent[:, 1], [1.5 - 0.02 * (np.exp(1.5) - 16), 3 - 0.02 * 15])
    assert_allclose(newton[:, 1], 0.5 + np.exp(-1.5))


def test_the_curvature_turns_between_the_two_eigenvalues():
    figure, found = run_lesson(LESSON).figures[2], {}
    for angle in stops_of(figure.sliders["angle"]):
        found[angle] = numbers_in(caption_at(figure, angle=angle))[-1]
        pointer, here = curves(figure)
        x, y = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        by_hand = x**2 + 10 * (x - y) ** 2
        assert_allclose(pointer[:, 1], [x, y])
        assert_allclose(here[:, 0], [angle, by_hand])
        assert found[angle] == pytest.approx(by_hand, abs=0.051)
    assert found[45] == min(found.values()) == 0.5
    assert found[135] == max(found.values()) == 20.5
    dashed = [line.get_ydata()[0] for line in figure.figure.axes[1].lines if line.is_dashed()]
    assert_allclose(dashed, np.sort(np.roots([1, -21, 10])))


def test_damping_is_a_dial_from_newton_to_descent():
    figure = run_lesson(LESSON).figures[3]
    captions = {d: caption_at(figure, damping=d) for d in stops_of(figure.sliders["damping"])}
    assert "maximum" in captions[0]
    assert any("threw it out" in caption for d, caption in captions.items() if d < 1)
    assert all("No step went uphill" in caption for d, caption in captions.items() if d >= 1)
    assert all("minimum" in caption for d, caption in captions.items() if 1 <= d <= 2.5)
    assert "still moving" in caption_at(figure, damping=8)
    path = curves(figure)[0]
    assert_allclose(np.diff(path), np.sin(path[:, :-1]) / 8, rtol=0.15)


def test_newton_ends_in_a_minimum_or_says_that_it_found_none(names):
    for start in np.random.default_rng(0).uniform(-4, 4, size=(20, 2)):
        assert names["egg_box"](names["newton"](names["egg_box"], start)) == pytest.approx(-2)
    for loss in names["egg_box"], lambda p: np.sum(np.exp(p)):  # from the very top; no minimum
        with pytest.raises(RuntimeError, match="No minimum"):
            names["newton"](loss, [0, 0])


T = np.arange(12.0)
COUNTS = np.array([104, 59, 70, 56, 52, 44, 34, 31, 17, 19, 15, 13])
POWERS = np.vander(T, 6)


def rosenbrock(p):
    return np.sum(100 * (p[1:] - p[:-1] ** 2) ** 2 + (1 - p[:-1]) ** 2)


def fading(p):
    return p[0] * np.exp(-p[1] * T)


def squares(residuals):
    return np.sum(residuals**2)


def lifetime(p):
    return np.log(p[0]) + 2.2 / p[0]


def poisson(p):
    return np.sum(fading(p) - COUNTS * np.log(fading(p)))


def poisson_by_hand():
    """The best curve has the counts' total, and their mean time."""
    k = optimize.brentq(lambda k: fading([1, k]) @ (T - T @ COUNTS / COUNTS.sum()), 0, 1)
    return [COUNTS.sum() / fading([1, k]).sum(), k]


SOLVABLE = {  # the loss, its minimum, and starts
    "lifetime": (lifetime, [2.2], [[3], [4], [1e-3], [1e6]]),
    "bowl": (lambda p: squares(p - [1, -2, 0]), [1, -2, 0], [[0, 0, 0], [1, -2, 0], [1e9, 1, 1]]),
    "valley": (lambda p: np.exp(p[0]) - p[0] + 5 * (p[0] - p[1]) ** 2, [0, 0], [[1.5, 3], [0, 0]]),
    "0 at 0": (lambda p: squares(p) + squares(p) ** 2 + p[0] * p[1], [0, 0], [[1, 2], [0, 0]]),
    "terms that cancel": (lambda p: np.sum(np.exp(p) - 1 - p), [0, 0], [[1, -2], [0.3, 0.1]]),
    "a mean of 0": (lambda p: squares(p[0] - np.array([0.1, 0.2, -0.3])), [0], [[0], [5]]),
    "cone": (lambda p: np.sqrt(1 + p @ p), [0, 0], [[1, 0], [30, -40]]),
    "straight walls": (lambda p: np.logaddexp(p[0] - 1, 1 - p[0]), [1], [[0], [15]]),
    "Rosenbrock": (rosenbrock, [1, 1], [[-1.2, 1], [0, 0], [-5, -5]]),
    "Rosenbrock in 6": (rosenbrock, np.ones(6), [np.zeros(6)]),
    "counts": (poisson, poisson_by_hand(), [[50, 0.1], [1, 0], [1000, 1]]),
    "exact data": (
        lambda p: squares(fading(p) + p[2] - fading([3, 0.4])),
        [3, 0.4, 0],
        [[1, 1, 1], [2, 0.2, 0]],
    ),
    "no curvature at first": (lambda p: squares(fading(p) - fading([3, 0.4])), [3, 0.4], [[0, 0]]),
    "inflection": (lambda p: p[0] ** 4 / 4 - p[0], [1], [[0], [-2]]),
    "polynomial": (
        lambda p: squares(POWERS @ p - COUNTS),
        np.polyfit(T, COUNTS, 5),
        [np.zeros(6)],
    ),
    "NaN below 0": (lambda p: np.sum(p * np.log(p)), [1 / np.e] * 2, [[5, 1e-3]]),
    "NaN on both sides": (lambda p: -np.log(p[0]) - 99 * np.log(1 - p[0]), [0.01], [[0.5]]),
    "beside a hilltop": (lambda p: (p[0] ** 2 - 1) ** 2, [1], [[1e-6]]),
    "narrow, far from 0": (lambda p: np.sqrt(1 + (p[0] - 1e6) ** 2), [1e6], [[1e6 + 3]]),
}
UNSOLVABLE = {  # the loss, and a start
    "slope": (lambda p: p[0] + p[1] ** 2, [0, 1]),
    "hill": (lambda p: -squares(p), [1, 2]),
    "saddle": (lambda p: p[0] ** 2 - p[1] ** 2, [1, 0]),
    "ledge": (lambda p: p[0] ** 3, [1]),
    "levels off": (lambda p: np.exp(-p[0]), [0]),
    "levels off slowly": (lambda p: 1 / p[0], [1]),
    "levels off in one": (lambda p: (p[0] - 1) ** 2 + np.exp(-p[1]), [0, 0]),
    "levels off aslant": (lambda p: (p[0] - p[1]) ** 2 + np.exp(-p[0] - p[1]), [0, 1]),
    "bottomless": (lambda p: np.log(p[0]), [1]),
    "lowest at an edge": (lambda p: np.sqrt(p[0]) + p[0] ** 2, [1]),
    "unused parameter": (lambda p: (p[0] - 1) ** 2, [0, 0]),
    "level floor": (lambda p: (p[0] + 3 * p[1] - 1) ** 2, [0, 0]),
    "level, curved floor": (lambda p: squares(p[0] * p[1] * T - COUNTS), [1, 2]),
    "constant": (lambda p: 0 * p[0], [1]),
    "NaN at the start": (lambda p: p[0] ** 2 - np.log(p[0]), [-1]),
}
CHANGES = [  # the parameters' units, a factor on the loss, and a constant added before that
    ([1], 1, 0),
    ([1e-9], 1, 0),
    ([1e9], 1, 0),
    ([1e-9, 1e9, 1], 1, 0),
    ([1e6, 1e-3, 1e-9], 1e-18, 0),
    ([1e-6, 1e3], 1e12, 0),
    ([1e3, 1e-6], 1, 1e12),
]


def in_other_units(newton, loss, start, units, factor, constant):
    """Solve the changed problem, and give its answer in the first units."""
    units = np.resize(units, len(start))
    with np.errstate(all="ignore"):
        return newton(lambda p: factor * (loss(p / units) + constant), start * units) / units


@pytest.mark.parametrize("problem", SOLVABLE)
def test_newton_finds_the_minimum_in_any_units(names, problem):
    loss, minimum, starts = SOLVABLE[problem]
    for start, change in itertools.product(starts, CHANGES):
        found = in_other_units(names["newton"], loss, start, *change)
        assert_allclose(found, minimum, rtol=1e-6, atol=1e-7, err_msg=f"{start}, {change}")


@pytest.mark.parametrize("problem", UNSOLVABLE)
def test_newton_raises_in_any_units_if_there_is_no_single_minimum(names, problem):
    for change in CHANGES:
        with pytest.raises(RuntimeError, match="No minimum"):
            in_other_units(names["newton"], *UNSOLVABLE[problem], *change)


def test_a_curved_valley_slows_newton_and_a_straight_one_does_not(names):
    def calls(walls, power):
        seen = []

        def loss(p):
            seen.append(p)
            return walls * (p[1] - p[0] ** power) ** 2 + (1 - p[0]) ** 2

        assert_allclose(names["newton"](loss, [-1.2, 1]), 1)
        return len(seen)

    assert calls(1e4, power=2) > 5 * calls(1, power=2)
    assert calls(1e4, power=2) > 5 * calls(1e4, power=1)


def test_the_muon_in_other_units_and_what_scipy_makes_of_them(names):
    muon = names["muon"]
    assert names["life"] == pytest.approx(3e-6 + names["change"])  # it stopped after one move
    assert derivative(muon, order=2)(2.2, 2.2) == pytest.approx(0.2, rel=0.05)
    assert derivative(muon, order=2)(2.2e-6) == pytest.approx(2e11, rel=0.05)

    def by_scipy(microsecond):
        loss = value_and_gradient(lambda p: muon(p[0], 2.2 * microsecond))
        with np.errstate(all="ignore"):
            return optimize.minimize(loss, [3 * microsecond], jac=True)

    seconds, microseconds, picoseconds = map(by_scipy, [1e-6, 1, 1e6])
    assert not seconds.success and seconds.x[0] < 0
    assert microseconds.success and microseconds.x[0] == pytest.approx(2.2, rel=1e-4)
    assert picoseconds.success and picoseconds.x[0] == 3e6


@pytest.mark.parametrize(("minutes", "width"), [(4, 1), (16, 0.5)])
def test_four_times_the_minutes_halve_the_width(minutes, width):
    figure = run_lesson(LESSON).figures[4]
    assert minutes in stops_of(figure.sliders["minutes"])
    ends = numbers_in(caption_at(figure, minutes=minutes))
    assert_allclose(ends, [4 - width, 4 + width], atol=0.11)
    ((rates, heights),) = curves(figure)
    heard = 4 * minutes
    by_scipy = stats.poisson.pmf(heard, rates * minutes) / stats.poisson.pmf(heard, heard)
    assert_allclose(heights, by_scipy)
    assert_allclose(np.interp([4 - width, 4 + width], rates, heights), 0.6, atol=0.06)


def test_the_error_bars_are_those_of_theory_and_of_the_repeats(names):
    (a, k), t, fits = names["best"], np.arange(12), names["fits"]
    expected, slopes_of_log = a * np.exp(-k * t), np.array([np.full(12, 1 / a), -t])
    assert_allclose(slopes_of_log @ (names["clicks"] - expected), 0, atol=1e-4)
    information = slopes_of_log * expected @ slopes_of_log.T
    assert_allclose(names["covariance"], np.linalg.inv(information), rtol=1e-6)
    assert_allclose(np.cov(fits.T), names["covariance"], rtol=0.15)
    assert np.corrcoef(fits.T)[0, 1] > 0.7  # the cloud leans


def test_least_squares_error_bars_differ_from_the_hessians_by_one_term(names):
    fit, J, sigma, readings = (names[name] for name in ("fit", "J", "sigma", "readings"))
    best = names["newton"](lambda p: names["squares"](p, readings, sigma), [50, 0.1])
    assert_allclose(best, fit.parameters, rtol=1e-6)
    assert_allclose(fit.covariance, sigma**2 * np.linalg.inv(J.T @ J), rtol=1e-6)
    by_lab_10 = sigma * np.sqrt(np.sum(np.linalg.pinv(J) ** 2, axis=1))
    assert_allclose(fit.standard_errors, by_lab_10, rtol=1e-6)
    H = hessian(names["squares"])(fit.parameters, readings, sigma)
    bends = jacobian(jacobian(fading))(fit.parameters)
    assert_allclose(H * sigma**2, J.T @ J - np.tensordot(fit.residuals, bends, 1))
    assert_allclose(np.sqrt(np.diag(np.linalg.inv(H))), fit.standard_errors, rtol=0.01)


def test_for_a_straight_line_the_two_error_bars_are_equal():
    fit = fit_curve(lambda p, t: p[0] + p[1] * t, T, COUNTS, [1, 1], sigma=12)
    H = hessian(lambda p: squares(COUNTS - p[0] - p[1] * T) / (2 * 12**2))(fit.parameters)
    assert_allclose(fit.covariance, np.linalg.inv(H))


def test_the_halving_ends_on_an_infinite_move_and_backs_out_of_nan():
    halving_step = solved(LESSON, "halving_step")["halving_step"]
    with np.errstate(all="ignore"):
        with pytest.raises(RuntimeError, match="No step"):  # the move overflows
            halving_step(lambda p: np.abs(p[0]) + 1e-310 * p[0] ** 2, np.array([1.0]))
        assert halving_step(lifetime, np.array([4.0])) == pytest.approx(1.75)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_shots_in_any_units(unit):
    even_chance = solved(LESSON, "even_chance")["even_chance"]
    distances, counts = np.array([1.0, 2, 4, 6]), np.array([9, 6, 5, 1])
    by_scipy = shots_answer(by_bfgs)(distances, counts, 10)
    assert_allclose(even_chance(distances * unit, counts, 10), np.multiply(by_scipy, unit), 1e-4)
    with pytest.raises(RuntimeError), np.errstate(all="ignore"):  # any steeper curve fits better
        even_chance(distances * unit, np.array([10, 10, 0, 0]), 10)


def test_half_the_move_leaves_an_eighth_of_the_miss():
    names = solved(LESSON, "bowl_forecast")
    valley, start = names["valley"], names["start"]
    long, short = (
        valley(start + move) - names["bowl_forecast"](valley, start, move)
        for move in np.array([[0.2, 0], [0.1, 0]])
    )
    assert long / short == pytest.approx(8, abs=0.5)


def shots_answer(solver, total=np.sum):
    """Exercise 14.3 with the distance itself as a parameter."""

    def even_chance(distances, counts, tries):
        def surprise(p):
            exponent = p[1] * (distances - p[0])
            return total(tries * np.log(1 + np.exp(exponent)) - (tries - counts) * exponent)

        best = solver(surprise, np.array([4.0, 0.5]))
        return best[0], np.sqrt(np.linalg.inv(hessian(surprise)(best))[0, 0])

    return even_chance


def by_bfgs(loss, start):
    return optimize.minimize(value_and_gradient(loss), start, jac=True).x


def by_descent(loss, p, is_careful=True):
    rates = np.array([0.1, 0.003])
    for _ in range(500):
        trial = p - rates * gradient(loss)(p)
        p, rates = (p, rates / 2) if is_careful and loss(trial) > loss(p) else (trial, rates)
    return p


def test_rates_that_suit_only_a_few_shots_get_no_tick():
    assert not check(shots_answer(lambda loss, p: by_descent(loss, p, is_careful=False)))


@pytest.mark.parametrize("start", [[np.pi / 2, np.pi / 2], [1.57, 1], [1.5 * np.pi, 0.1]])
def test_newton_from_a_point_with_no_curvature_ends_in_a_valley_nearby(names, start):
    found = names["newton"](names["egg_box"], start)
    assert names["egg_box"](found) == pytest.approx(-2) and np.abs(found).max() < 30


@pytest.mark.parametrize("shaped", [list, np.vstack])
def test_the_shots_solution_takes_doses_that_always_work(shaped):
    doses, counts = 2.0 ** np.arange(8), np.array([1, 3, 8, 18, 20, 20, 20, 20])
    found = solved(LESSON, "even_chance")["even_chance"](shaped(doses), shaped(counts), 20)
    assert_allclose(found, shots_answer(by_bfgs)(doses, counts, 20), rtol=1e-5)


def test_any_sound_fit_of_the_shots_passes_and_a_mean_is_named(names):
    for solver in names["newton"], by_bfgs, by_descent:
        assert check(shots_answer(solver))
    assert "a mean forgets" in check(shots_answer(by_bfgs, np.mean)).message


def test_counts_and_readings_may_be_columns(names):
    clicks, best = names["clicks"], names["best"]
    assert names["surprise_of"](clicks[:, None])(best) == names["surprise_of"](clicks)(best)
    assert names["squares"](best, clicks[:, None], 3) == names["squares"](best, clicks, 3)
