"""Every exercise of the course, as its notebook sets it and as the checker knows it."""

import math
import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from ad_lesson.exercises import Feedback, check
from ad_lesson.exercises.adding import validate
from ad_lesson.exercises.answer_key import random_probes
from ad_lesson.exercises.course import known_exercises
from ad_lesson.exercises.feedback import show
from tools.lessons import LESSONS, cells_of, run_cell, run_cells, run_lesson

each_lesson = pytest.mark.parametrize("lesson", LESSONS)
each_exercise = pytest.mark.parametrize("name", known_exercises())


class Printed(NamedTuple):
    lesson: str
    place: int  # of the stub, among the cells
    solution: str


@cache
def printed():
    """What the notebooks hold for each exercise, by name."""
    found = {}
    for lesson in LESSONS:
        cells, number = cells_of(lesson), 0
        for place, cell in enumerate(cells):
            if name := re.search(r"^check\((\w+)\)$", cell.source, re.MULTILINE):
                number += 1
                task, folded = cells[place - 1].source, cells[place + 1].source
                assert task.startswith(f"### Exercise {int(lesson[:2])}.{number}: ")
                assert re.findall(r"<details>\s*<summary>(\w+)", folded) == ["Hint", "Solution"]
                assert name[1] not in found
                solution = re.search(r"```python\n(.*?)```", folded, re.DOTALL)[1]
                found[name[1]] = Printed(lesson, place, solution)
    return found


def exercises_in(lesson):
    return {name: found for name, found in printed().items() if found.lesson == lesson}


@cache
def solved_run(lesson):
    solved = {p.place: f"{p.solution}\ncheck({name})" for name, p in exercises_in(lesson).items()}
    cells = enumerate(cells_of(lesson))
    return run_cells([solved.get(i, cell.source) for i, cell in cells if cell.cell_type == "code"])


def defined_in_its_lesson(name, code):
    """The function that this code defines, with the names that the exercise's lesson has."""
    names = dict(solved_run(printed()[name].lesson).names)
    run_cell(code, names)
    return names[name]


def test_the_notebooks_hold_exactly_the_exercises_that_the_checker_knows():
    assert list(printed()) == list(known_exercises())
    first, *others = (len(exercises_in(lesson)) for lesson in LESSONS if "project" not in lesson)
    assert first == 1
    assert all(3 <= count <= 5 for count in others)


@each_lesson
def test_every_stub_reads_as_not_yet_tried(lesson):
    statuses = [shown.status for shown in run_lesson(lesson).shown if isinstance(shown, Feedback)]
    assert statuses == ["untried"] * len(exercises_in(lesson))


@each_lesson
def test_every_solution_passes_in_place_and_changes_nothing_after_it(lesson):
    run = solved_run(lesson)
    feedback = [shown for shown in run.shown if isinstance(shown, Feedback)]
    assert [result.passed for result in feedback] == [True] * len(exercises_in(lesson)), feedback
    assert list(map(repr, run.figures)) == list(map(repr, run_lesson(lesson).figures))


@each_exercise
def test_every_known_mistake_gets_its_own_message(name):
    assert known_exercises()[name].mistakes or name == "tape_of"  # its lesson tests its messages
    validate(name, known_exercises()[name])


@each_exercise
def test_evidence_shows_two_results_that_look_different(name):
    for mistake in known_exercises()[name].mistakes:
        evidence = check(mistake.function, name).evidence
        yours, true = re.fullmatch(r"input: .+\nyours: +(.+)\nshould be: (.+)", evidence).groups()
        assert yours.strip("[]()") != true.strip("[]()")


@each_exercise
def test_inputs_are_printed_in_full_and_have_few_digits(name):
    for probe in known_exercises()[name].probes:
        for argument in probe:
            if not callable(argument):
                np.testing.assert_equal(eval(show(argument), {"np": np}), argument)
                assert not re.search(r"\d{12}", show(argument))


@each_exercise
def test_random_probes_follow_the_chosen_ones_and_are_the_same_each_time(name):
    exercise = known_exercises()[name]
    drawn, again, others = (show([*random_probes(exercise, seed)]) for seed in (0, 0, 1))
    assert drawn == again != others
    tried = len(exercise.probes) + exercise.draws
    solution = defined_in_its_lesson(name, printed()[name].solution)
    assert f"all {tried} inputs" in check(solution, name).message


def test_a_failure_that_only_a_random_probe_shows_has_a_small_input():
    feedback = check(lambda g: np.cumsum(g[::-1])[::-1] * (len(g) != 3), "running_sum_back")
    assert re.match(
        r"input: +running_sum_back\(np.array\(\[[^,]+, [^,]+, [^,]+\]", feedback.evidence
    )


@pytest.mark.parametrize("h", [1e-3, 1e-4, 1e-5, 2**-17, 1e-6, 1e-8])
@pytest.mark.parametrize(
    ("name", "f"),
    [
        ("cos", math.cos),
        ("log", math.log),
        ("sqrt", math.sqrt),
        ("bell", lambda u: math.exp(-u * u / 2)),
        ("chirp", lambda t: math.sin(3 * t * t)),
    ],
)
def test_a_finite_difference_does_not_pass(name, f, h):
    assert not check(lambda I: (f(I[0]), I[1] * (f(I[0] + h) - f(I[0] - h)) / (2 * h)), name)


def test_arrays_of_integers_hold_only_what_is_whole_by_nature():
    whole = set()
    for name, exercise in known_exercises().items():
        parameters = re.search(rf"def {name}\((.*)\)", printed()[name].solution)[1].split(", ")
        for probe in exercise.probes:
            arrays = {p: x for p, x in zip(parameters, probe) if isinstance(x, np.ndarray)}
            whole |= {p for p, x in arrays.items() if x.dtype.kind == "i"}
    assert whole == {"counts", "index", "labels", "order"}


def first_evidence(name):
    """The planted bug's result and the true one, as the learner first sees them."""
    lines = check(known_exercises()[name].planted, name).evidence.splitlines()
    return [np.ravel(eval(line.partition(":")[2])) for line in lines[1:]]


@pytest.mark.parametrize("name", [name for name, e in known_exercises().items() if e.planted])
def test_a_planted_bug_is_plain_to_see(name):
    yours, true = first_evidence(name)
    assert not np.allclose(yours, true, rtol=0.1)


def test_a_planted_bug_does_what_its_task_says():
    yours, true = first_evidence("roll_downhill")
    assert true < 3 < yours  # it sails past the minimum
    yours, true = first_evidence("held_out_error")
    assert yours < true / 5  # too good to be true
