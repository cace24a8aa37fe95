import itertools
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson import figures
from ad_lesson.figures.triangle import CORNERS
from ad_lesson.lessons.lesson_07 import descents
from tools.lessons import cells_of, run_cells, run_lesson
from tools.oracles import best_by_nnls

from .helpers import (
    assert_in_view,
    assert_same_as_package,
    caption_at,
    curves,
    numbers,
    numbers_in,
    solved,
    stops_of,
    sweep,
    three_weights,
)

LESSON = "07_when_angles_get_stuck"


def check_false_minimum(figure, names, theta_1, theta_2, rate, step):
    angles = names["descend_on_angles"](np.radians([theta_1, theta_2]), names["target"], rate, step)
    x = three_weights(*np.degrees(angles))
    g = 2 * (x - names["target"])
    assert_allclose(curves(figure)[-1].ravel(), x @ CORNERS, atol=1e-6)
    assert numbers(figure)[5] == pytest.approx(x @ g - g.min(), abs=1e-4)


def check_race(figure, names, theta_1, theta_2, rate, pull, step):
    target = np.array([0.8, pull, 0.2])
    best, start = best_by_nnls(np.eye(3), target), three_weights(theta_1, theta_2)
    assert_allclose(curves(figure)[0].ravel(), best @ CORNERS, atol=1e-12)
    for method, (_, excess) in zip(
        ["sphere", "softmax", "exponentiated", "projected"], curves(figure)[7:]
    ):
        x = names[f"{method}_step"](start, 2 * (start - target), rate) if step else start
        expected = np.sum((x - target) ** 2 - (best - target) ** 2)
        assert excess[min(step, 1)] == pytest.approx(expected, abs=2e-10)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_false_minimum, check_race)


def test_what_the_cells_spell_out_agrees_with_the_package():
    for name in "angle", "sphere", "softmax", "exponentiated", "projected":
        assert_same_as_package(
            LESSON,
            getattr(descents, f"{name}_step"),
            np.array([0.1, 0.2, 0.3, 0.4]),
            np.array([2.0, -1, 0.5, 3]),
            0.3,
        )


def test_stuck_means_that_descent_never_gets_there():
    run = run_lesson(LESSON)
    figure, target, best = run.figures[0], run.names["target"], [0.8, 0, 0.2]
    starts = [*itertools.product([0, 1, 30, 80, 89, 90], [0, 20, 44, 46, 51, 52, 80, 90])]
    ends = run.names["descend_on_angles"](np.radians(starts), target, 0.1, 1000)
    stuck = 0
    for (theta_1, theta_2), end in zip(starts, ends):
        for step in 0, 20, 60:
            caption = caption_at(figure, theta_1=theta_1, theta_2=theta_2, rate=0.16, step=step)
            distance = np.abs(np.subtract(numbers_in(caption)[1:4], best)).max()
            assert distance < 0.011 if "Arrived" in caption else distance > 0.009
            if "Stuck" in caption:
                stuck += 1
                assert np.abs(three_weights(*np.degrees(end)) - best).max() > 0.1
    assert stuck > 20


def test_what_you_should_see_at_the_trap():
    run = run_lesson(LESSON)
    figure = run.figures[0]
    starts = np.radians([(80, theta_2) for theta_2 in range(91)])
    ends = run.names["descend_on_angles"](starts, run.names["target"], 0.1, 1000)
    assert np.flatnonzero(np.sin(ends[:, 0]) ** 2 < 0.81).tolist() == [*range(52)]
    assert numbers_in(caption_at(figure, theta_2=45))[1] < 0.9
    for rate in stops_of(figure.sliders["rate"])[::3]:
        assert numbers_in(caption_at(figure, rate=rate))[1] > 0.97
    assert "Stuck" in caption_at(figure) and "Stuck" in caption_at(figure, theta_1=0)
    assert "Arrived" in caption_at(figure, theta_1=1)


def finishers(figure, **values):
    """Each finisher's step, after holding the whole caption against the curves."""
    caption = caption_at(figure, **values)
    steps = {name: int(n) for name, n in re.findall(r" ([a-z]+) (\d+)", caption)}
    groups = re.findall(r"([A-Z][a-z ]+): ([a-z, ]+)\.", caption)
    plights = {name: words for words, names in groups for name in names.split(", ")}
    lines = figure.figure.axes[1].lines
    excesses = {line.get_label(): line.get_ydata() for line in lines if line.get_animated()}
    for (name, excess), trail in zip(excesses.items(), curves(figure)[1:]):
        if name in steps:
            assert max(excess[steps[name] :]) < 1e-6 <= excess[steps[name] - 1]
        elif plights[name] == "Left the triangle":
            assert len(excess) <= values.get("step", 60)
        else:
            assert excess[-1] >= 1e-6
            assert (plights[name] == "At the start") == (len(excess) == 1)
            if plights[name] == "Going downhill":
                assert all(np.diff(excess[-6:]) < 1e-12)
            if plights[name] == "Barely moving":
                assert_allclose(trail[:, -1], trail[:, -2], atol=3e-4)
                assert excess[-1] == pytest.approx(excess[-2], rel=1e-3)
    return steps


def finishes_by_rate(**values):
    """For each method, its finishing step at each rate at which it finishes."""
    figure, table = run_lesson(LESSON).figures[1], {}
    for rate in stops_of(figure.sliders["rate"])[20:]:
        for name, step in finishers(figure, rate=rate, **values).items():
            table.setdefault(name, {})[float(f"{rate:.2g}")] = step
    return table


def test_the_race_is_reported_as_it_stands_at_each_step():
    figure = run_lesson(LESSON).figures[1]
    assert [len(finishers(figure, step=step)) for step in range(61)] == [
        np.sum(step >= np.array([11, 12, 57])) for step in range(61)
    ]


def test_each_method_at_its_best():
    table = finishes_by_rate()
    for name, rate, steps in ("projection", 0.5, 1), ("sphere", 0.4, 4), ("exponentiated", 2, 6):
        assert table[name][rate] == min(table[name].values()) == steps
    assert (min(table["angles"]), max(table["angles"])) == (0.4, 0.71)
    assert "softmax" not in table


def test_who_escapes_from_the_trap_and_from_the_corner():
    table = finishes_by_rate(theta_1=80)
    assert {name: min(rates) for name, rates in table.items()} == {
        "sphere": 0.1,
        "projection": 0.1,
        "exponentiated": 0.25,
    }
    figure = run_lesson(LESSON).figures[1]
    for rate in stops_of(figure.sliders["rate"])[::-4]:
        assert set(finishers(figure, theta_1=90, rate=rate)) <= {"projection"}
        for trail in curves(figure)[1:5]:
            assert (trail.T == CORNERS[0]).all()
    assert "projection" in finishers(figure, theta_1=90)


def test_softmax_finishes_when_the_best_weights_are_inside():
    assert [*finishes_by_rate(pull=0.3)["softmax"]] == [2.5, 2.8, 3.2, 3.5, 4, 4.5]


def test_the_race_runs_the_functions_in_the_cells():
    code = [cell.source for cell in cells_of(LESSON) if cell.cell_type == "code"]
    edited = [source.replace("simplex.project(x - rate * g)", "x - rate * g") for source in code]
    assert "Left the triangle: projection." in caption_at(run_cells(edited).figures[1], step=1)
    assert repr(figures.race()) == repr(run_lesson(LESSON).figures[1])


def test_a_method_of_ones_own_can_enter():
    def in_place(x, g, rate):
        x[:] = descents.projected_step(x, g, rate)
        return list(x)

    figure = figures.race(corner=solved(LESSON, "corner_step")["corner_step"], mine=in_place)
    assert finishers(figure) == {"mine": 12}
    assert "Overshooting: corner" in caption_at(figure)
    assert "Left the triangle: corner" in caption_at(figure, rate=1.1)


@pytest.mark.parametrize("result", [..., None, 0.5, [0.5, 0.5]])
def test_a_method_that_returns_no_weights_is_named(result):
    assert "mine must return 3 weights" in repr(figures.race(mine=lambda x, g, rate: result))


@pytest.mark.parametrize(("name", "rate"), [("projected", 1), ("exponentiated", 10**0.5)])
def test_jumping_to_and_fro_is_overshooting_though_the_loss_does_not_rise(name, rate):
    figure = figures.race(mine=getattr(descents, f"{name}_step"))
    assert "Overshooting: mine" in caption_at(figure, rate=rate)
    _, trail, (_, excess) = curves(figure)
    assert excess[-1] < excess[-2] + 1e-12
    assert np.linalg.norm(trail[:, -1] - trail[:, -2]) > 0.05


def test_the_next_step_goes_downhill_only_when_it_does():
    run, endings = run_lesson(LESSON), set()
    target = run.names["target"]
    for start in itertools.product([10, 40, 60, 75], [0, 10, 40, 80]):
        caption = caption_at(run.figures[0], theta_1=start[0], theta_2=start[1], rate=0.5, step=0)
        after = run.names["descend_on_angles"](np.radians(start), target, 0.5, 1)
        x, ahead = three_weights(*start), three_weights(*np.degrees(after))
        losses = [np.sum((x + s * (ahead - x) - target) ** 2) for s in np.linspace(0, 1, 999)]
        assert ("goes downhill" in caption) == all(np.diff(losses) < 0)
        endings.add(caption.split()[-1])
    assert endings == {"downhill.", "overshoots."}


@pytest.mark.parametrize("target", [[0.2, 0.5, 0.3], [0, -1, 3]])
def test_the_figures_follow_an_edit_to_the_target(target):
    code = [cell.source for cell in cells_of(LESSON) if cell.cell_type == "code"]
    run = run_cells([source.replace("[0.8, -0.6, 0.2]", str(target)) for source in code])
    best = best_by_nnls(np.eye(3), np.array(target, dtype=float))
    for figure, panel in zip(run.figures, (1, 0)):
        (star,) = (line for line in figure.figure.axes[panel].lines if line.get_marker() == "*")
        assert_allclose(star.get_xydata()[0], best @ CORNERS, atol=1e-12)
        assert figure.moving[-1].get_marker() == "*"  # drawn last, so on top
        assert_in_view(figure)
    assert "projection" in finishers(run.figures[1])


@pytest.mark.parametrize("target", [[0.5, 0.5], [0, np.inf, 1]])
def test_a_target_that_cannot_be_drawn_is_refused(target):
    for figure in figures.race, figures.false_minimum:
        with pytest.raises(ValueError, match="target"):
            figure(target)


def test_at_a_long_step_the_sphere_jumps_to_its_mirror_image():
    names = run_lesson(LESSON).names
    x = three_weights(15, 80)
    for _ in range(60):
        x = names["sphere_step"](x, 2 * (x - names["target"]), 1)
    g = 2 * (x - names["target"])
    assert_allclose([*x, x @ g - g.min()], [0.68, 0.24, 0.08, 0.46], atol=0.005)
    factors = 1 - 2 * (g - x @ g)
    assert_allclose(factors / factors[0], [1, -1, 1], atol=1e-3)
