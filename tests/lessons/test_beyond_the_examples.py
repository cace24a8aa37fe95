"""A function that a lesson spells out is right, or raises, on a learner's own problem.

Lessons 14 to 17 keep such tries in their own files.
"""

import dataclasses
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy import optimize, special, stats

from ad_lesson import gradient, sphere
from ad_lesson.exercises.answer_key import random_probes
from ad_lesson.exercises.checker import judge
from ad_lesson.exercises.course import known_exercises
from tools.lessons import LESSONS, cells_of, run_cell

from ..test_exercises import printed, solved_run

UNITS = [1e-9, 1e-3, 1, 1e4, 1e9]


def lesson(number, **data):
    """The lesson's functions, solutions included, working on this data in place of its own."""
    (name,) = (name for name in LESSONS if name.startswith(f"{number:02}"))
    names = solved_run(name).names | data
    for cell in cells_of(name):
        if data and cell.cell_type == "code" and "check(" not in cell.source:
            for function in re.findall(r"^def .*?\n(?=\S|\Z)", cell.source + "\n", re.S | re.M):
                run_cell(function, names)
    return names


def column(values):
    return np.array(values)[:, None]


def relabelled(values):
    """A pandas column after its table was sorted or shuffled."""
    return pd.Series(values, index=range(len(values))[::-1])


SHAPES = pytest.mark.parametrize("shaped", [list, column, relabelled])


@pytest.mark.parametrize("name", [name for name in printed() if printed()[name].lesson < "17"])
def test_a_printed_solution_holds_on_inputs_that_the_checker_never_draws(name):
    exercise = known_exercises()[name]
    probes = [*exercise.probes, *random_probes(exercise, seed=1)]
    solution = solved_run(printed()[name].lesson).names[name]
    feedback = judge(name, dataclasses.replace(exercise, probes=probes, draw=None), solution)
    assert feedback, feedback


def test_01_a_negative_power_is_refused():
    with pytest.raises(AssertionError, match="negative"):
        lesson(1)["power"]((2, 1), -1)


def test_04_takes_any_number_of_parameters_and_refuses_a_column():
    def line(T, *PARAMETERS):
        return sum(p for p, _ in PARAMETERS) * T[0], sum(dp for _, dp in PARAMETERS) * T[0]

    names = lesson(4, from_pairs=line, t=np.ones(2), y=np.zeros(2))
    assert_allclose(names["loss_and_gradient"]([1, 1, 1, 1, 1])[1], [10] * 5)
    with pytest.raises(AssertionError, match="one measurement"):
        lesson(4, y=column(lesson(4)["y"]))["loss_and_gradient"]([4, -0.3, 2.7, 0.5])


@SHAPES
@pytest.mark.parametrize("unit", UNITS)
def test_05_angles_give_their_weights_back(shaped, unit):
    names, x = lesson(5), unit * np.array([0.5, 0, 0.3, 0.2])
    assert_allclose(names["to_weights"](names["to_angles"](shaped(x)), unit), x)


@SHAPES
def test_06_gradients(shaped):
    names, rng = lesson(6), np.random.default_rng(0)
    D, y, x, angles = rng.normal(size=(4, 4)), *rng.uniform(0.1, 1, (2, 4)), [0.9, 0.3, 1.2]
    g = gradient(lambda x: np.mean((D @ x - y) ** 2))(x)
    assert_allclose(names["weight_gradient"](D, shaped(y), shaped(x)), g)
    by_angle = gradient(lambda angles: sphere.to_weights(angles) @ g)(angles)
    for function in "angle_gradient", "slopes_by_angle":
        assert_allclose(names[function](angles, shaped(g)), by_angle)
    counts = np.array([2, 3, 5], dtype=np.uint32)
    assert_allclose(names["surprise_gradient"]([0.2, 0.3, 0.5], shaped(counts)), -1)
    pairs = [(angle, 1) for angle in angles]
    assert lesson(6, D=D, y=shaped(y))["loss_pair"](pairs) == lesson(6, D=D, y=y)["loss_pair"](
        pairs
    )


@pytest.mark.parametrize("unit", UNITS)
def test_07_steps(unit):
    names, x, g = lesson(7), np.array([0.2, 0.3, 0.5]), unit * np.array([1.0, 2, 3])
    assert_allclose(
        names["exponentiated_step"](x, column(g), 0.1), special.softmax(np.log(x) - g / 10)
    )
    for step in "sphere_step", "softmax_step":
        assert_allclose(names[step](x, column(g), 0.1), names[step](x, g, 0.1))
    assert_allclose(names["corner_step"](column(x), g, 0.5), column([0.6, 0.15, 0.25]))
    assert_allclose(names["nearest_weights"](np.array([[0.9, 0.5, -0.2]])), [[0.7, 0.3, 0]])


def test_07_weights_in_a_square_table_and_bytes():
    names, x, g = lesson(7), np.full((2, 2), 0.25), np.array([[1.0, 0], [2, 3]])
    assert names["gap"](x, g) == 1.5
    assert_allclose(names["corner_step"](x, g, 0.5), [[0.125, 0.625], [0.125, 0.125]])
    assert_allclose(names["nearest_weights"](np.array([0, 200, 200], np.uint8)), [0, 0.5, 0.5])


@pytest.mark.parametrize("root", ["root_until_close", "root_by_halving"])
def test_08_roots(root):
    for x in 1e-18, 1e-12, 4215, 12345.0, 1e5, 1e30:
        assert lesson(8)[root](x) == pytest.approx(x**0.5, rel=1e-11, abs=0)
    with pytest.raises(AssertionError, match="no root"):
        lesson(8)[root](-4)


@pytest.mark.parametrize("number", [8, 9])
def test_the_miniatures_refuse_what_they_cannot_follow(number):
    names = lesson(number)

    def slope(f, x):
        if number == 8:
            return names["slope_of"](f)(x)
        tape = names["record"](f, [x])
        return names["backward"](tape)[tape[0]]

    assert slope(lambda x: x**4, np.int64(10**7)) == 4e21
    with pytest.raises(TypeError, match="no arrays"):
        slope(lambda x: np.mean(x**2), np.ones(3))
    with pytest.raises(TypeError):
        slope(lambda x: None, 1.0)
    for f in lambda x: 5 * x if x == 2 else x, lambda x: x if x != 2 else 0, lambda x: x or 1:
        with pytest.raises(TypeError, match="equality"):
            slope(f, 2)


def test_08_a_newton_step_refuses_several_numbers():
    with pytest.raises(TypeError):
        lesson(8)["newton_minimum_step"](lambda p: np.sum((p - [1, 2]) ** 2), np.zeros(2))


@pytest.mark.parametrize("unit", [1e-3, 0.1, 30, 1e4])
@pytest.mark.parametrize("children", [[30, 40, 20, 25], [100, 20, 20, 20], [20, 20, 20, 59]])
def test_09_the_school_on_any_map(unit, children):
    places, children = np.array([[0, 0], [4, 0], [0, 3], [5, 5]]), np.array(children)

    def walked(site):
        return children @ np.hypot(*(places - site).T)

    best = optimize.minimize(walked, [2, 2], method="Nelder-Mead", tol=1e-10).x
    assert_allclose(lesson(9)["school_site"](unit * places, children) / unit, best, atol=1e-4)


def test_09_the_school_for_villages_along_a_road():
    places = np.array([[2, 0.4], [9, 0.3], [1, 1], [4, 0.2], [10, 0.7]])
    children = np.array([70, 90, 10, 70, 60])
    best = optimize.minimize(
        lambda site: children @ np.hypot(*(places - site).T),
        [5, 1],
        method="Nelder-Mead",
        tol=1e-12,
    )
    assert_allclose(lesson(9)["school_site"](places, children), best.x, atol=1e-3)


@pytest.mark.parametrize("unit", UNITS)
def test_10_a_fit_in_any_units(unit):
    lab = lesson(10)
    names = lesson(10, t=unit * lab["t"], y=column(unit * lab["y"]))
    units = np.array([unit, 1 / unit, 1 / unit, 1, unit])
    p = units * lab["start"]
    for _ in range(9):
        p = names["gauss_newton_step"](p)
    assert_allclose(
        p / units,
        lab["fit_curve"](lab["model"], lab["t"], lab["y"], lab["start"]).parameters,
        rtol=1e-5,
    )
    assert names["loss"](p) / unit**2 == pytest.approx(lab["loss"](p / units))
    assert names["strength"](4.4 / unit, names["y"]) / unit == pytest.approx(
        lab["strength"](4.4, lab["y"])
    )


def test_10_error_bars_for_clock_times_and_signs_in_pandas():
    names, t = lesson(10), 1.7e9 + np.arange(60.0)
    y = np.random.default_rng(0).normal(size=60)
    line = stats.linregress(t, y)
    r = y - line.intercept - line.slope * t
    errors = names["error_bars"](np.column_stack([t, np.ones(60)]), r)
    assert_allclose(errors, [line.stderr, line.intercept_stderr], rtol=1e-5)
    for J in np.ones((60, 2)), np.eye(60):
        with pytest.raises(AssertionError, match="Too little"), np.errstate(all="ignore"):
            names["error_bars"](J, r)
    assert names["sign_changes"](pd.Series([1, -1, 1, -1])) == 1


@SHAPES
@pytest.mark.parametrize("name", ["held_out_error", "average_effect"])
def test_11_recipes(name, shaped):
    function, rng = lesson(11)[name], np.random.default_rng(0)
    X, y = rng.normal(size=(40, 3)), rng.normal(size=40)
    assert function(pd.DataFrame(X), shaped(y), 30) == pytest.approx(function(X, y, 30))
    with pytest.raises(AssertionError, match="counts rows"):
        function(X, y, 1989)


def test_12_labels_rows_and_pale_ink():
    names = lesson(12)
    points, classes, network = names["points"], names["classes"], names["new_network"](2, 2, 2)
    for labels in column(classes), 2 * classes - 1:
        with pytest.raises(AssertionError, match="Labels"):
            names["loss"](network, points, labels)
    assert names["surprise"](np.array([[1.0, 2], [3, 5]]), [False, True]) == pytest.approx(
        0.7201, 1e-4
    )
    with pytest.raises(AssertionError, match="one label"):
        names["train"](names["loss"], network, points, classes[:30], epochs=1)
    plain, labelled = (
        names["train"](names["loss"], network, points, labels, epochs=1)[1]
        for labels in (classes, relabelled(classes))
    )
    assert plain == labelled
    batch = names["minibatch"](np.arange(3), relabelled([7, 8, 9]), np.array([2, 0, 1]), 0, 2)
    assert_allclose(batch, [[2, 0], [9, 7]])
    assert_allclose(names["layer_gradient"](np.array([1, 2]), np.array([3, 4])), [[3, 4], [6, 8]])
    assert_allclose(names["score_gradient"](np.zeros((1, 2)), 0), [-0.5, 0.5])
    with pytest.raises(AssertionError, match="ink"):
        names["mended"](Image.new("L", (40, 40), 200))


def test_13_long_gaps_blank_times_and_throws_that_do_not_settle():
    names = lesson(13)
    for length, gap in (0.8, 5.0), (0.8, -5.0), (0.25, 0.1), (0.8, 0.1):
        with pytest.raises(ArithmeticError, match="gap"):
            names["model"]([length, 0.1, 2, 0], np.array([0, gap]))
    with pytest.raises(ArithmeticError, match="gap"):
        names["model"]([1, 30, 1, 0], np.array([0, 0.1]))
    with pytest.raises(AssertionError, match="never cover"):
        names["fit_growing"](names["model"], np.array([0, np.nan]), np.zeros(2), [1, 0, 0, 0], 5.0)
    for target in 1e6, -1:
        with pytest.raises(AssertionError, match="Not settled"):
            names["aim"](lambda speed: speed**2, target, 1.1)
    with pytest.raises(AssertionError, match="Not settled"):
        names["aim"](lambda speed: (speed - 1.7e9) ** 2 + 1, 0, 1.7e9 + 3)
    p, t = [0.8, 0.1, 2, 0, 0], names["swing"].t
    assert_allclose(names["sensor"](p, t - 1), names["sensor"](p, t), atol=1e-6)
