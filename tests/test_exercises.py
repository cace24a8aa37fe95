import math
import re

import pytest

from ad_lesson.exercises import Feedback, check
from ad_lesson.exercises.checker import known_exercises
from tools.lessons import LESSONS, cells_of, run_cells, run_lesson

each_lesson = pytest.mark.parametrize("lesson", LESSONS)


def exercises_in(lesson):
    """The name and the worked solution, by the place of the stub among the cells."""
    cells, found = cells_of(lesson), {}
    for i, cell in enumerate(cells):
        if name := re.search(r"^check\((\w+)\)$", cell.source, re.MULTILINE):
            assert cells[i - 1].source.startswith(
                f"### Exercise {int(lesson[:2])}.{len(found) + 1}: "
            )
            folded = cells[i + 1].source
            assert re.findall(r"<details>\s*<summary>(\w+)", folded) == ["Hint", "Solution"]
            found[i] = name[1], re.search(r"```python\n(.*?)```", folded, re.DOTALL)[1]
    return found


def answer(name, function):
    def renamed(*inputs):
        return function(*inputs)

    renamed.__name__ = name
    return check(renamed)


def test_the_notebooks_hold_exactly_the_exercises_that_the_checker_knows():
    names = [[name for name, _ in exercises_in(n).values()] for n in LESSONS]
    assert sum(names, []) == list(known_exercises())
    assert len(names[0]) == 1
    assert all(3 <= len(lesson) <= 5 for lesson in names[1:])


@each_lesson
def test_every_stub_reads_as_not_yet_tried(lesson):
    statuses = [shown.status for shown in run_lesson(lesson).shown if isinstance(shown, Feedback)]
    assert statuses == ["untried"] * len(exercises_in(lesson))


@each_lesson
def test_every_solution_passes_in_place_and_changes_nothing_after_it(lesson):
    solved = {i: f"{code}\ncheck({name})" for i, (name, code) in exercises_in(lesson).items()}
    cells = enumerate(cells_of(lesson))
    run = run_cells([solved.get(i, cell.source) for i, cell in cells if cell.cell_type == "code"])
    feedback = [shown for shown in run.shown if isinstance(shown, Feedback)]
    assert [result.passed for result in feedback] == [True] * len(solved), feedback
    assert list(map(repr, run.figures)) == list(map(repr, run_lesson(lesson).figures))


@pytest.mark.parametrize("name", known_exercises())
def test_every_known_mistake_gets_its_own_message(name):
    mistakes = known_exercises()[name].mistakes
    assert mistakes
    for mistake, message in mistakes:
        feedback = answer(name, mistake)
        assert (feedback.status, feedback.message) == ("wrong", message)
        assert re.fullmatch(r"input: .+\nyours: .+\nshould be: .+", feedback.evidence)


@pytest.mark.parametrize(
    "form",
    [
        lambda u, du, v, dv: (u / v, (du * v - u * dv) / v**2),
        lambda u, du, v, dv: [u * v**-1, du * v**-1 - u * dv * v**-2],
    ],
)
def test_any_right_form_passes(form):
    assert answer("div", lambda I, J: form(*I, *J)).passed


@pytest.mark.parametrize("h", [1e-3, 1e-4, 1e-5, 1e-6, 1e-8])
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
    assert not answer(
        name, lambda I: (f(I[0]), I[1] * (f(I[0] + h) - f(I[0] - h)) / (2 * h))
    ).passed


@pytest.mark.parametrize(
    ("function", "status", "says"),
    [
        (lambda x: None, "untried", "return your answer"),
        (lambda x: (x**3, ...), "untried", "return your answer"),
        (lambda x: 1 / 0, "error", "ZeroDivisionError.*1 / 0"),
        (lambda: 1, "error", "TypeError"),
        (lambda x: (x**3, math.nan), "wrong", "NaN"),
        (lambda x: (x**3, 3.00000001 * x**2), "wrong", "Close"),
        (lambda x: (3 * x**2, x**3), "wrong", "order"),
        (lambda x: (x**3, 3 * x * abs(x)), "wrong", "first entry is right"),
        (lambda x: (x**3, 1) + (0, 0), "wrong", "joins"),
        (lambda x: (x**3, 3 * x**2) if x > 0 else None, "wrong", "form"),
        (lambda x: ("8", "12"), "wrong", "form"),
    ],
)
def test_feedback_tells_the_cases_apart(function, status, says):
    feedback = answer("cube", function)
    assert (feedback.status, feedback.passed) == (status, False)
    assert re.search(says, feedback.message)


def test_a_learners_text_stays_text():
    for function in lambda x: "<img src=x>", lambda x: int("<img src=x>"):
        page = answer("cube", function)._repr_html_()
        assert "&lt;img" in page
        assert "<img" not in page


def test_misuse_of_check_names_the_fix():
    with pytest.raises(TypeError, match="function itself"):
        check(("08_dual_numbers", 12))
    with pytest.raises(ValueError, match="Did you mean 'cube'"):
        answer("cubed", abs)
