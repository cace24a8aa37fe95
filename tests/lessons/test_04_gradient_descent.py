import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson import figures
from ad_lesson.lessons.lesson_04.figures import verdict
from tools.lessons import run_lesson

from .helpers import caption_at, curves, numbers, numbers_in, stops_of, sweep, wave

LESSON = "04_gradient_descent"


def check_by_hand(figure, names, **p):
    assert_allclose(numbers(figure), np.mean((wave(names["t"], **p) - names["y"]) ** 2), atol=6e-4)


def check_descent(figure, names, rate, omega, step):
    losses = curves(figure)[1][1]
    assert len(losses) == numbers(figure)[0] + 1 <= step + 1
    for steps in {0, min(step, 1 if rate > 0.1 else 20)}:
        reached = names["descend"]([4, -0.3, omega, 0.5], rate, steps)
        assert losses[steps] == pytest.approx(min(names["loss_and_gradient"](reached)[0], 100))


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_by_hand, check_descent)


def verdict_at(figure, **values):
    return caption_at(figure, **values).splitlines()[1].partition(":")[0]


def check_verdict(figure, names, **values):
    """Hold the verdict against the losses that are drawn, and the cells' own gradient."""
    state, verdict = caption_at(figure, **values).splitlines()
    word, losses = verdict.partition(":")[0], curves(figure)[1][1]
    rises = sum(after > 1.01 * before for before, after in zip(losses[-11:], losses[-11:][1:]))
    assert not re.search("nan|inf", state)
    assert ("first guess" in verdict) == (values["step"] == 0)
    assert (word == "Diverged") == (losses[-1] == 100)
    if word == "Arrived":
        assert losses[-1] < 0.25**2
        assert_allclose(numbers_in(state)[1:5], names["truth"], rtol=0.1)
    elif word == "Lost":
        assert losses[-1] > 1.5
        if all(
            np.diff(losses) < 0
        ):  # the caption has too few digits for the steep ground that a jump can reach
            assert np.linalg.norm(names["loss_and_gradient"](numbers_in(state)[1:5])[1]) < 0.35
    elif word == "Overshooting":
        assert numbers_in(verdict) == [rises] != [0]
    elif word in ("Falling", "Crawling", "Zigzagging", "Wandering"):
        assert word in ("Zigzagging", "Wandering") or "raised" not in verdict
        assert not rises and losses[-1] > 0.05
        assert numbers_in(verdict) == pytest.approx(
            [100 * abs(1 - losses[-1] / losses[-2])], abs=0.006
        )
    return word


def test_each_verdict_and_what_you_should_see_at_every_rate():
    run = run_lesson(LESSON)
    figure, far_ends = run.figures[1], []
    for rate in stops_of(figure.sliders["rate"])[::2] + [0.032, 0.112, 0.71]:
        for step in 0, 1, 7, 60, 130, 200:
            word = check_verdict(figure, run.names, rate=rate, step=step)
        if rate < 0.12:
            assert word == ("Crawling" if rate < 0.035 else "Arrived")
        elif rate < 0.17:
            assert word == "Zigzagging"  # under a level loss
        elif rate < 0.45:
            assert word == "Overshooting"
        if rate > 0.5:
            far_ends.append(curves(figure)[1][1][-1])
    assert np.median(far_ends) == pytest.approx(3, abs=0.3)


def test_each_verdict_from_every_first_guess():
    run = run_lesson(LESSON)
    figure = run.figures[1]
    for omega in stops_of(figure.sliders["omega"])[::10]:
        for rate in 0.001, 0.05:
            words = [
                check_verdict(figure, run.names, rate=rate, omega=omega, step=step)
                for step in (0, 3, 80, 200)
            ]
            assert rate > 0.001 or "Lost" not in words  # slow, but on steep ground
    assert verdict_at(figure, omega=9) == "Lost"


def test_the_timing_settles_before_the_size():
    names = run_lesson(LESSON).names
    early, late = (names["descend"]([4, -0.3, 2.7, 0.5], 0.05, steps) for steps in (30, 200))
    c_left, _, omega_left, _ = np.abs((late - early) / (late - [4, -0.3, 2.7, 0.5]))
    assert omega_left < 0.05 and c_left > 0.5


def test_the_figure_follows_data_of_the_learners_own():
    t, truth = np.linspace(0, 9, 80), [4.5, -0.5, 2.5, 0.8]
    y = wave(t, *truth) + np.random.default_rng(0).normal(0, 0.1, 80)
    figure = figures.descent(t, y, truth)
    assert verdict_at(figure, step=5) == "Falling"
    assert verdict_at(figure, rate=0.15) == "Arrived"
    assert curves(figure)[0][0].max() == 9


def test_a_jump_across_the_valley_is_named_even_when_the_loss_falls():
    run, words = run_lesson(LESSON), set()
    for rate in 0.05, 0.1, 0.112:
        path = [run.names["descend"]([4, -0.3, 2.7, 0.5], rate, steps) for steps in range(14)]
        moves = np.diff(path, axis=0)
        for step in range(1, 13):
            words.add(word := verdict_at(run.figures[1], rate=rate, step=step))
            if word != "Overshooting":
                assert (word == "Zigzagging") == (moves[step - 1] @ moves[step] < 0)
    assert {"Zigzagging", "Falling"} <= words


def test_what_you_should_see_above_the_good_rates():
    figure = run_lesson(LESSON).figures[1]
    for rate in 10**-0.9, 10**-0.85, 10**-0.8:
        omegas = [numbers_in(caption_at(figure, rate=rate, step=step))[3] for step in (199, 200)]
        assert min(omegas) < 2.95 and max(omegas) > 3.03
        losses = curves(figure)[1][1][-20:]
        assert 0.1 < losses.min() and losses.max() < 1.03 * losses.min()
    caption_at(figure, rate=10**-0.75)
    assert np.ptp(curves(figure)[1][1][-20:]) > 0.2
    for nudge in 1 - 1e-14, 1, 1 + 1e-14:  # most wild runs turn on the last digit; these must not
        assert verdict_at(figure, rate=10**0.2 * nudge) == "Diverged"
        assert verdict_at(figure, rate=nudge, omega=3.1) == "Diverged"


def test_a_wave_that_is_too_small_diverges_in_one_step_at_every_high_rate():
    names = run_lesson(LESSON).names
    for rate in np.geomspace(1, 10, 21):
        landed = names["descend"]([2, -0.4, 3, 1], rate=rate, steps=1)
        assert landed[1] > 0 and names["loss_and_gradient"](landed)[0] > 100


def test_a_step_that_raises_the_loss_a_little_is_not_called_crawling():
    path, losses = np.array([[0.0], [1.0]]), np.array([1.0, 1.001])
    assert verdict(path, losses, np.array([-1.0]), noise=0.1, flat=9).startswith("Wandering")
