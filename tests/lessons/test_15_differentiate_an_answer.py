"""Lesson 15: its numbers, every claim about its figures, and other answers to its exercises."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from ad_lesson import check_gradient, fit_weights, gradient, jacobian, simplex
from ad_lesson.exercises import check
from tools.lessons import cells_of, run_cells, run_lesson

from .helpers import caption_at, curves, numbers_in, solved, stops_of

LESSON = "15_differentiate_an_answer"


@pytest.fixture
def names():
    return run_lesson(LESSON).names


def test_the_lesson_runs_with_the_other_equation():
    code = [cell.source for cell in cells_of(LESSON) if cell.cell_type == "code"]
    changed = run_cells([source.replace("u**2 - p", "u**5 + u - p") for source in code]).names
    root = optimize.brentq(lambda u: u**5 + u - 9, 0, 10)
    assert (changed["root"], changed["slope"]) == pytest.approx((root, 1 / (5 * root**4 + 1)))


def test_the_drains_that_reach_the_beach(names):
    figure, at_the_beach = run_lesson(LESSON).figures[0], []
    for drain in stops_of(figure.sliders["drain"]):
        caption_at(figure, drain=drain)
        at_the_beach.append(curves(figure)[0][1, 20])
    assert_allclose(at_the_beach, names["adjoint"])
    assert np.flatnonzero(np.array(at_the_beach) > 4).tolist() == [20]
    assert round(at_the_beach[15], 1) == 2.7 and at_the_beach[25] < 0.02


def test_unrolling_pays_for_each_digit_with_tape(names):
    figure, nodes, errors = run_lesson(LESSON).figures[1], {}, {}
    for hours in stops_of(figure.sliders["hours"]):
        nodes[hours], errors[hours], adjoint_nodes = numbers_in(caption_at(figure, hours=hours))
        still_to_come = names["adjoint"] @ np.linalg.matrix_power(names["flow"], round(hours))
        assert_allclose(curves(figure)[0][1], names["adjoint"] - still_to_come, atol=1e-12)
        assert errors[hours] == pytest.approx(still_to_come.max(), rel=0.05)
        assert adjoint_nodes < 10
    for target, hours, about in (0.01, 150, 300), (1e-6, 280, 560):
        assert min(n for n in errors if errors[n] < target) == hours
        assert nodes[hours] == pytest.approx(about, abs=5)


def test_the_slope_of_the_held_out_error_is_that_of_the_ridge_formula(names):
    figure, slopes = run_lesson(LESSON).figures[2], {}
    D, y, D_held, y_held = (names[name] for name in ("D", "y", "D_held", "y_held"))
    for p in stops_of(figure.sliders["p"])[::5]:
        inverse = np.linalg.inv(D.T @ D / 15 + np.exp(p) * np.eye(12))
        x = inverse @ D.T @ y / 15
        misses, moves = D_held @ x - y_held, -np.exp(p) * D_held @ inverse @ x
        slopes[p] = np.mean(2 * misses * moves)
        assert names["slope_at"](p) == pytest.approx(slopes[p])
        shown = numbers_in(caption_at(figure, p=p))[1:]
        assert_allclose(shown, [np.mean(misses**2), slopes[p]], atol=6e-4)
    assert [p for p, slope in slopes.items() if abs(slope) < 0.005] == [-0.5]


def test_the_weights_move_as_the_projection_does_and_have_two_kinks():
    figure, kinks = run_lesson(LESSON).figures[3], []
    for second in stops_of(figure.sliders["target"]):
        caption = caption_at(figure, target=second)
        x, nudged = (simplex.project([0.8, second + h, 0.2]) for h in (0, 1e-6))
        assert_allclose(numbers_in(caption)[:3], x, atol=0.006)
        if "kink" in caption:
            kinks.append(second)
        else:
            assert_allclose(numbers_in(caption)[3:6], (nudged - x) / 1e-6, atol=0.006)
            assert ("x₂ stays" in caption, "x₃ stays" in caption) == (second < 0, second > 0.6)
    assert kinks == [0, 0.6]


@pytest.mark.parametrize("p", [-3, -1, 0.5])
def test_the_hypergradient_through_the_best_weights(names, p):
    def weights_at(p):  # the penalty, as twelve more rows of squared errors
        rows = np.vstack([names["D"], np.sqrt(15 * np.exp(p)) * np.eye(12)])
        return fit_weights(rows, np.append(names["y"], np.zeros(12))).x

    error = names["held_out_error"]
    nudged = (error(weights_at(p + 1e-4)) - error(weights_at(p - 1e-4))) / 2e-4
    slope = names["weights_gradient"](names["penalised"], error, weights_at(p), p)
    assert slope == pytest.approx(nudged, rel=1e-4)


@pytest.mark.parametrize("p", [-3, -1, 0.5])
def test_the_check_accepts_that_hypergradient_and_not_a_slip(names, p):
    loss, error = names["penalised"], names["held_out_error"]

    def verdict(slope):
        def f(p):
            return error(names["best_weights"](loss, 12, p))

        return repr(check_gradient(f, p, jac=lambda p: slope))[0]

    slope = names["weights_gradient"](loss, error, names["best_weights"](loss, 12, p), p)
    assert verdict(slope) in "✓≈" and verdict(1.0001 * slope) == "≈"


def test_the_plate_takes_two_solves_and_its_slopes_are_those_of_the_sine_series(names):
    cells = np.arange(1, 129)
    sines = np.sin(np.pi * np.outer(cells, cells) / 129) * np.sqrt(2 / 129)
    rates = 2 - 2 * np.cos(np.pi * cells / 129)
    expected = sines @ (np.outer(sines[40], sines[90]) / (rates[:, None] + rates)) @ sines
    assert_allclose(names["slopes"], expected.ravel(), atol=1e-12)
    assert len(names["solves"]) == 2 and names["slopes"].size == 16_384
    entries = np.prod(names["plate"].shape)
    assert (round(entries / 1e6), round(8 * entries / 1e9)) == (268, 2)
    assert names["plate"].nnz <= 5 * 16_384


def test_a_perfect_start_does_not_help_unrolling(names):
    def slopes_from(start):
        return gradient(lambda b: names["levels_after"](10, b, start)[20])(names["inflow"])

    assert_allclose(slopes_from(names["levels"]), slopes_from(names["clean"]))


def test_the_recipe_gives_the_rivers_adjoint(names):
    inputs = (names[name] for name in ("beach", "levels", "inflow"))
    slopes = names["implicit_gradient"](lambda u, b: names["A"] @ u - b, *inputs)
    assert_allclose(slopes, names["adjoint"])


UNITS = [1e-9, 1, 1e9]


def test_halving_finds_a_root_in_any_units_or_raises(names):
    for p in *UNITS, 1e-30, 1e30, np.int64(10**18):
        assert names["by_halving"](p) == pytest.approx(np.sqrt(p), rel=1e-12, abs=0)
    with pytest.raises(AssertionError, match="rise through 0"):
        names["by_halving"](-0.5)


@pytest.mark.parametrize("units", list(product(UNITS, repeat=3)))
def test_a_minimum_and_its_slope_in_any_units(names, units):
    first, second, height = units

    def loss(u, p):
        a, b = u[0] / first, u[1] / second
        return height * ((a - 1) ** 2 + np.exp(b) - p * b)

    best = names["minimum_of"](loss, [0, 0], 3)
    assert_allclose(best, [first, second * np.log(3)], rtol=1e-12)
    slope = names["implicit_gradient"](gradient(loss), lambda u: u[1], best, 3)
    assert_allclose(slope, second / 3, rtol=1e-12)
    with pytest.raises(AssertionError, match="does not solve"):
        names["implicit_gradient"](gradient(loss), lambda u: u[1], 1.01 * best, 3)


@pytest.mark.parametrize("shape", [(), (1,), (20,), (2, 3)])
def test_unknowns_of_any_shape_and_an_answer_that_is_0(names, shape):
    def loss(u, p):
        return np.sum(np.exp(u) - p * u)

    p = np.linspace(1, 2, np.prod(shape, dtype=int)).reshape(shape)
    best = names["minimum_of"](loss, np.ones(shape, int).tolist(), p)
    assert_allclose(best, np.log(p), atol=1e-14)
    assert_allclose(names["implicit_gradient"](gradient(loss), np.sum, best.tolist(), p), 1 / p)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "loss",
    [
        lambda u, p: np.sum(np.cos(u - 2)),
        lambda u, p: (u[0] - 1) ** 2 - 1e-18 * (u[1] - 1) ** 2,
        lambda u, p: u[0] * u[1],
        lambda u, p: np.sum(np.exp(u)),
        lambda u, p: np.sum(np.sqrt(1 + u**2)),
        lambda u, p: np.sum(np.sqrt(-u)),
    ],
)
def test_a_maximum_a_saddle_or_a_runaway_is_no_minimum(names, loss):
    with pytest.raises((np.linalg.LinAlgError, RuntimeError)):
        names["minimum_of"](loss, [1.8, 2.1], 0)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("seed", range(4))
def test_the_best_weights_of_another_table_move_as_least_squares_says(names, unit, seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 9)
    X, score = unit * rng.normal(size=(30, count)), rng.normal(size=count)
    y = X @ rng.dirichlet(np.ones(count)) + seed * unit * rng.normal(size=30)

    def loss(x, y):
        return np.sum((X @ x - y) ** 2)

    best = names["best_weights"](loss, count, y)
    slopes = names["weights_gradient"](loss, lambda x: score @ x, best.tolist(), y)
    first, *others = np.flatnonzero(fit_weights(X, y).x)
    expected = (score[others] - score[first]) @ np.linalg.pinv(X[:, others] - X[:, [first]])
    assert_allclose(slopes * unit, expected * unit, atol=1e-9)


@pytest.mark.parametrize("second", [0, 1e-7, -1e-7, 0.6])
def test_weights_at_or_next_to_a_kink_are_refused(names, second):
    with pytest.raises(AssertionError, match="kink"):
        names["weights_and_rates"](np.array([0.8, second, 0.2]))


@pytest.mark.parametrize("weights", [[1, 0, 0], [0.5, 0, 0.5], [0.4, 0.3, 0.3], [1.6, 0, 1]])
def test_weights_that_are_not_the_best_are_refused(names, weights):
    target = np.array([0.8, -0.6, 0.2])
    with pytest.raises(AssertionError):
        names["weights_gradient"](names["distance_squared"], lambda x: x[0], weights, target)


def test_the_printed_loop_takes_lists_and_raises_if_it_has_not_settled():
    settled_gradient = solved(LESSON, "settled_gradient")["settled_gradient"]
    assert_allclose(settled_gradient(lambda u, p: u / 2 + p, np.sum, [0, 0], [1, 2]), [2, 2])
    assert settled_gradient(lambda u, p: (u + p / u) / 2, lambda u: u, 1, 9) == pytest.approx(1 / 6)
    with pytest.raises(AssertionError, match="does not solve"):
        settled_gradient(lambda u, p: 0.999 * u + p, np.square, 0, 1)


@pytest.mark.parametrize(("unit", "spot"), [(1, (0, 0)), *product(UNITS, [(0, 1), (1, 2)])])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_printed_walker_in_any_units_and_on_an_axis(unit, spot, noise):
    towers = np.array([[-5.0, 0], [5, 0], [0, 7], [0, -6]])
    distances = np.linalg.norm(towers - spot, axis=1) + noise
    printed = solved(LESSON, "locate")["locate"]
    found, slopes = printed(unit * towers, unit * distances, unit * np.array([0.5, 0.5]))
    expected, expected_slopes = locate(towers, distances, np.array([0.5, 0.5]))
    assert_allclose(found / unit, expected, atol=1e-7)
    assert_allclose(slopes, expected_slopes, atol=1e-4)


@pytest.mark.parametrize(("t", "e"), [(1e-9, 0.9), (-3, 0), (1000, 0.5)])
def test_the_printed_planet_at_any_time(t, e):
    u = optimize.brentq(lambda u: u - e * np.sin(u) - t, t - 1, t + 1, xtol=1e-20)
    by_t = 1 / (1 - e * np.cos(u))
    assert_allclose(solved(LESSON, "kepler")["kepler"](t, e), (u, by_t, by_t * np.sin(u)), 1e-8)


def test_a_tower_to_the_west_pushes_east_and_one_to_the_north_matters_less():
    towers, locate = np.array([[-5.0, 0], [0, 6], [4, -3]]), solved(LESSON, "locate")["locate"]
    _, (west, north, _) = locate(towers, np.array([5.1, 5.9, 5.0]), np.zeros(2))
    assert abs(north) < west / 2


def kepler(t, e):
    u = optimize.brentq(lambda u: u - e * np.sin(u) - t, t - 1, t + 1, xtol=1e-8)
    return u, 1 / (1 - e * np.cos(u)), np.sin(u) / (1 - e * np.cos(u))


def settled_gradient(update, score, u, p):
    """Both the levels and the adjoint by loops that stop when they have settled."""
    while np.abs(update(u, p) - u).max() > 1e-9:
        u = update(u, p)
    by_u, by_p = jacobian(update, argnums=(0, 1))(u, p)
    adjoint = g = gradient(score)(u)
    while np.abs(g + adjoint @ by_u - adjoint).max() > 1e-9:
        adjoint = g + adjoint @ by_u
    return adjoint @ by_p


def locate(towers, distances, guess):
    def spot_for(measured):
        def misses(spot):
            return np.linalg.norm(towers - spot, axis=1) - measured

        return optimize.least_squares(
            misses, guess, "3-point", ftol=1e-15, gtol=1e-15, xtol=1e-15
        ).x

    nudges = 1e-2 * np.eye(len(towers))
    slopes = [(spot_for(distances + h) - spot_for(distances - h))[0] / 2e-2 for h in nudges]
    return spot_for(distances), slopes


@pytest.mark.parametrize("answer", [kepler, settled_gradient, locate])
def test_other_sound_methods_pass(answer):
    assert check(answer)


@pytest.mark.parametrize("p", [0.1, 0.25, 0.45])
def test_a_loop_that_conserves_a_total_is_refused(p):
    def update(u, p):
        return np.stack([(1 - p) * u[0] + 0.3 * u[1], p * u[0] + 0.7 * u[1]])

    printed = solved(LESSON, "settled_gradient")["settled_gradient"]
    with pytest.raises(AssertionError, match="do not pin u down"):
        printed(update, lambda u: u[0], [0.5, 0.5], p)


def test_distances_in_a_column_give_the_same_spot():
    printed, towers = solved(LESSON, "locate")["locate"], np.array([[-5.0, 0], [0, 6], [4, -3]])
    row, column = (printed(towers, shaped([5.1, 5.9, 5]), [0, 0]) for shaped in (list, np.vstack))
    assert_allclose(column[0], row[0])


def test_a_large_unknown_does_not_hide_a_small_one_that_is_not_solved(names):
    def equation(u, p):
        return np.stack([u[0] - 300, u[1] ** 2 - p])

    with pytest.raises(AssertionError, match="does not solve"):
        names["implicit_gradient"](equation, lambda u: u[1], [300, 2e-6], 1e-12)


def test_a_large_unknown_does_not_end_the_search_early(names):
    def loss(u, p):
        return (u[0] - p) ** 2 + np.cosh(u[1] - 1)

    assert_allclose(names["minimum_of"](loss, [1e12, 4], 1e12), [1e12, 1])


def test_the_constraint_lowers_the_held_out_error(names):
    p = -3.0
    for _ in range(13):
        mix = names["best_weights"](names["penalised"], 12, p)
        p -= 50 * names["weights_gradient"](names["penalised"], names["held_out_error"], mix, p)
    assert round(names["held_out_error"](mix), 3) == 0.121
    assert round(optimize.minimize_scalar(names["error_at"], bounds=(-7, 3)).fun, 3) == 0.137
