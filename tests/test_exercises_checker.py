"""The checker itself: odd answers, what it says of them, and a teacher's own exercises."""

import functools
import itertools
import math
import random
import re
import sys
from fractions import Fraction

import numpy as np
import pytest

from ad_lesson.exercises import Exercise, Mistake, add_exercise, check, checker, running, time_limit
from ad_lesson.exercises.tips import tip_for


def right(x):
    return x**3, 3 * x**2


def unfinished(x):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("function", "status", "says"),
    [
        (lambda x: (Fraction(x) ** 3, 3 * Fraction(x) ** 2), "right", "true answer"),
        (lambda x: ..., "untried", "return your answer"),
        (lambda x: None, "wrong", "a return is missing"),
        (lambda x: [3 * x**2, x**3].reverse(), "wrong", r"\.reverse\(\)"),
        (lambda x: (x**3, ...), "wrong", "return your answer"),
        (unfinished, "wrong", "return your answer"),
        (lambda x: 1 / 0, "error", "ZeroDivisionError.*1 / 0"),
        (lambda: 1, "error", "TypeError"),
        (lambda x: sys.exit(), "error", "SystemExit"),
        (lambda x: (x**3, 3 * ...), "error", "from the stub"),
        (lambda x: (x**3, math.nan), "wrong", "NaN"),
        (lambda x: (x**3, 3.00000001 * x**2), "wrong", "Close"),
        (lambda x: (3 * x**2, x**3), "wrong", "reverse order"),
        (lambda x: (-(x**3), -3 * x**2), "wrong", "result has .* the wrong sign"),
        (lambda x: (x**3, 6 * x**2), "wrong", "first entry is right. The second is always 2 times"),
        (lambda x: (x**3, 3 * x * abs(x)), "wrong", "first entry is right. Look again"),
        (lambda x: (x**3, 1, 0), "wrong", "row of 2 numbers, but it is a row of 3"),
        (lambda x: right(x) if x < 0 else None, "wrong", "nothing is returned"),
        (lambda x: ("8", "12"), "wrong", "real numbers"),
        (lambda x: (x**3, 3j), "wrong", "real numbers"),
        (lambda x: (x**3, None), "wrong", "real numbers"),
        (lambda x: right, "wrong", "Call it"),
        (lambda x: (entry for entry in right(x)), "wrong", r"list\(\.\.\.\)"),
        (lambda x: itertools.count(), "wrong", r"list\(\.\.\.\)"),
        (lambda x: print(right(x)), "wrong", "with return"),
    ],
)
def test_feedback_tells_the_cases_apart(function, status, says):
    feedback = check(function, "cube")
    assert (feedback.status, feedback.passed) == (status, status == "right")
    assert re.search(says, feedback.message)
    first_words = {"untried": "○ Not yet tried", "error": "! Raised an error"}
    first_words |= {"wrong": "✗ Not right yet", "right": "✓ Right"}
    assert repr(feedback).startswith(first_words[status])


@pytest.mark.parametrize(
    "at_two", [(8, 0), (0, 12), (12, 8), (-8, -12), (16, 24), (8, 12.0001), 8, 12]
)
def test_a_pattern_that_holds_on_one_probe_only_is_not_remarked_on(at_two):
    message = check(lambda x: at_two if x == 2 else (x + 5, x), "cube").message
    assert re.match("Work through this input|For this input", message)


def test_joined_tuples_are_named_only_where_there_are_pairs():
    assert "joins" in check(lambda I, J: I + J, "div").message
    assert "joins" not in check(lambda theta, k: (theta, k) * 2, "split_in_two").message


def test_evidence_has_the_digit_that_decides():
    evidence = check(lambda x: (x**3, 3 * x**2 + 2e-9), "cube").evidence
    assert evidence == "input:     cube(2.0)\nyours:     (8, 12.000000002)\nshould be: (8, 12)"


def test_evidence_is_the_result_as_it_was_returned():
    def sums_after(values, sums=[]):  # noqa: B006
        sums += [values[i:].sum() for i in range(1, len(values))]
        return sums

    assert re.search(r"yours: +\[9, 7, 4, [^,]+, [^,]+\]", check(sums_after).evidence)


def test_what_an_answer_prints_is_shown_for_one_input(capsys):
    def cube(x):
        for _ in range(100):
            print("x is", x)
        return x**3, 3 * x * abs(x)

    evidence = check(cube).evidence
    assert set(re.findall(r"(?:x is |cube\()([-.\d]+)", evidence)) == {"-2.58"}
    assert 5 < len(evidence.splitlines()) < 20
    assert "printed:   2.0" in check(lambda x: print(x) or right(x), "cube").evidence
    assert capsys.readouterr().out == ""


def test_an_answer_that_changes_its_input_is_warned_and_spoils_nothing():
    def effective_count(x):
        x /= x.sum()
        return 1 / (x @ x)

    feedback = check(effective_count)
    assert feedback.passed and "changes the list or array" in feedback.message
    assert not check(lambda x: 1 / (x @ x), "effective_count").passed
    assert "changes" not in check(lambda x: x.sum() ** 2 / (x @ x), "effective_count").message


@pytest.mark.skipif(sys.gettrace() is not None, reason="there is no time limit under a debugger")
def test_an_endless_loop_is_stopped_once(monkeypatch):
    monkeypatch.setattr(running, "SECONDS_ALLOWED", 0.02)
    started = []

    def for_ever(x):
        started.append(x)
        while True:
            try:
                x = abs(x)
            except Exception:
                pass

    feedback = check(for_ever, "cube")
    assert (feedback.status, sys.gettrace()) == ("error", None)
    assert "loop" in feedback.message
    names = {}
    exec("def cube(x):\n    while True: pass", names)
    assert "loop" in check(names["cube"]).message
    started.clear()
    assert check(lambda x: (0, 0) if x == 2 else for_ever(x), "cube").status == "wrong"
    assert len(started) == 1


@pytest.mark.skipif(sys.gettrace() is not None, reason="there is no time limit under a debugger")
def test_a_loop_that_fills_the_memory_is_stopped_early(monkeypatch):
    monkeypatch.setattr(time_limit, "MOST_BYTES", 20e6)

    def cube(x):
        kept = []
        while True:
            kept.append(x)

    assert "filling the memory" in check(cube).message


def test_an_answer_is_not_traced_and_so_runs_at_its_own_speed():
    outside = sys.gettrace()
    assert check(lambda x: right(x) if sys.gettrace() is outside else None, "cube")


def test_the_end_of_a_long_printout_is_shown_too():
    evidence = check(lambda x: print(*range(500), sep="\n") or (0, 0), "cube").evidence
    assert re.findall(r"\b\d+$", evidence, re.MULTILINE)[5:] == ["5", *map(str, range(494, 500))]


def test_an_error_that_the_learner_raises_gets_no_tip():
    def cube(x):
        raise ZeroDivisionError("mine")

    assert "divide" not in check(cube).message


def test_the_learner_can_still_interrupt():
    def cube(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check(cube)


def plainly_wrapped(function):
    return lambda *inputs: function(*inputs)


@pytest.mark.parametrize("wrap", [lambda f: f, plainly_wrapped, functools.cache, functools.partial])
def test_a_renamed_or_decorated_function_is_found_by_its_variable(wrap):
    cube = wrap(right)
    assert check(cube).passed
    cube = wrap(lambda x: x.slope)
    assert "x.slope" in check(cube).message


def test_a_learners_text_stays_text():
    for function in (
        lambda x: "<img src=x>",
        lambda x: int("<img src=x>"),
        lambda x: print("<img src=x>"),
    ):
        page = check(function, "cube")._repr_html_()
        assert "&lt;img" in page
        assert "<img" not in page


def test_misuse_of_check_names_the_fix():
    def cubed(x):
        return right(x)

    with pytest.raises(TypeError, match="function itself"):
        check(cubed(2))
    with pytest.raises(ValueError, match=r"Did you mean 'cube'.*check\(my_answer, 'cube'\)"):
        check(cubed)


@pytest.mark.parametrize(
    ("function", "argument", "tip"),
    [
        (lambda X: 0.5 * X, (2.0, 1.0), "mul(I, J)"),
        (lambda X: X / X, (2.0, 1.0), "div(I, J)"),
        (lambda x: x * [1, 2], 0.5, "np.array"),
        (lambda t: np.sin(t) ^ 2, np.ones(3), "x**3"),
    ],
)
def test_outside_an_exercise_a_tip_follows_what_the_function_held(function, argument, tip):
    with pytest.raises(TypeError) as caught:
        function(argument)
    assert tip in tip_for(caught.value)
    assert tip_for(KeyError("speed")) == ""


@pytest.fixture
def nothing_added():
    yield
    checker.ADDED.clear()


def square(x):
    return x * x


@pytest.mark.usefixtures("nothing_added")
class TestATeachersExercise:
    def test_adding_it_again_replaces_it(self):
        exercise = Exercise(square, [(2.0,)])
        add_exercise("area", exercise)
        assert check(lambda x: 2 * x, "area").passed
        exercise.probes.append((3.0,))
        add_exercise("area", exercise)
        assert not check(lambda x: 2 * x, "area").passed
        add_exercise("area", Exercise(square, [(3.0,)], [Mistake(lambda x: 2 * x, "Doubled.")]))
        assert check(lambda x: x + x, "area").message == "Doubled."
        assert "area" not in checker.known_exercises()

    @pytest.mark.parametrize("unit", [1e-30, 1.0, 1e30])
    def test_rounding_is_judged_in_the_answers_own_units(self, unit):
        probes = [(0.1,), (1.0,), (2.0,), (3.0,)]
        add_exercise("line", Exercise(lambda x: unit * (x - 0.1), probes))
        assert check(lambda x: unit * (x + 0.2 - 0.3), "line").passed
        assert not check(lambda x: unit * (x - 0.1000001), "line").passed

    @pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
    def test_only_the_digits_that_are_asked_for_are_needed(self, unit):
        def rounded(digits):
            return lambda x: float(f"{unit * x**0.5:.{digits}g}")

        exercise = Exercise(rounded(17), [(2.0,)], draw=lambda dice: (dice.positive(),), digits=3)
        add_exercise("root", exercise)
        assert check(rounded(3), "root")
        assert not check(rounded(2), "root")

    def test_a_probe_on_the_edge_between_two_cases_still_decides(self):
        add_exercise("fits", Exercise(lambda x: x <= 1, [(0.5,), (1.0,), (2.0,)]))
        assert not check(lambda x: x < 1, "fits").passed

    def test_a_known_mistake_may_overflow(self):
        naive = Mistake(lambda x: np.log(1 + np.exp(x)), "It overflows.")
        add_exercise(
            "softplus", Exercise(lambda x: np.logaddexp(0, x), [(1.0,), (800.0,)], [naive])
        )
        assert check(lambda x: np.log1p(np.exp(x)), "softplus").message == "It overflows."
        assert check(lambda x: np.exp(x), "softplus").message != "It overflows."
        assert check(lambda x: np.log1p(np.exp(min(x, 9))), "softplus").message != "It overflows."

    def test_a_result_may_have_parts_of_different_shapes(self):
        add_exercise("parts", Exercise(lambda v: (v @ v, 2 * v), [(np.array([1.0, 2.0]),)]))
        assert check(lambda v: [sum(v**2), list(v + v)], "parts").passed
        assert check(lambda v: (v @ v, v), "parts").status == "wrong"
        assert check(lambda v: (v @ v, *(2 * v)), "parts").status == "wrong"

    @pytest.mark.parametrize(
        ("fields", "says"),
        [
            ({"solution": 4.0}, "must be a function"),
            ({"solution": lambda x, y: x}, "raises TypeError.*tuple of all the arguments"),
            ({"solution": lambda x: None}, "returns None"),
            ({"solution": lambda x: math.inf}, "finite numbers"),
            ({"solution": lambda x: random.random()}, "same result each time"),
            ({"alternatives": [lambda x: 1 / 0]}, "every probe"),
            ({"probes": []}, "any answer would pass"),
            ({"probes": [3.0]}, r"write \(3.0,\)"),
            ({"probes": ((x,) for x in [3.0])}, "must be a list"),
            ({"mistakes": Mistake(abs, "No.")}, "must be a list"),
            ({"mistakes": [abs]}, r"Mistake\(function, message\)"),
            ({"mistakes": [Mistake("No.", abs)]}, r"Mistake\(function, message\)"),
            ({"mistakes": [Mistake(lambda x: 3 * x, "No.")]}, "Add a probe"),
            ({"mistakes": [Mistake(abs, "One."), Mistake(float, "Two.")]}, "Mistake 2.*never"),
            ({"mistakes": [Mistake(lambda: 1, "No.")]}, "(?s)Mistake 1.*TypeError"),
            ({"planted": square}, "planted bug"),
            ({"tips": "No."}, "dictionary"),
            ({"tips": {"pow(": "No."}}, "regular expression"),
            ({"draw": lambda dice: None}, "draw gave no probe"),
            ({"draw": lambda dice: dice.positive()}, "draw gave no probe"),
            ({"tolerance": -1}, "small number"),
        ],
    )
    def test_a_badly_made_one_is_refused(self, fields, says):
        exercise = Exercise(**{"solution": square, "probes": [(3.0,)]} | fields)
        with pytest.raises((TypeError, ValueError), match=says):
            add_exercise("area", exercise)
        assert not checker.ADDED

    def test_a_bad_name_is_refused(self):
        with pytest.raises(ValueError, match="another name"):
            add_exercise("cos", Exercise(square, [(3.0,)]))
        with pytest.raises(TypeError, match="name of the learner's function"):
            add_exercise(square, Exercise(square, [(3.0,)]))
