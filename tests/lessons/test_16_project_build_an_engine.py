import operator
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson.exercises import check
from tools.lessons import cells_of, run_cell, run_lesson
from tools.oracles import best_by_nnls

from ..test_exercises import exercises_in, solved_run
from .engine_designs import BUGS, DESIGNS
from .helpers import sweep

LESSON = "16_project_build_an_engine"
SOLUTIONS = {name: found.solution for name, found in exercises_in(LESSON).items()}

# One list of all that was made, adjoints kept on the tensors, and no .links.
OTHER_DESIGN = {
    "tape_of": """
NOTES = []
class Tensor(Operators):
    def __init__(self, value, links=None):
        self.value, self.grad, self.edges = np.array(value), None, list(links or [])
        NOTES.append(self)
    def push(self):
        for parent, vjp in self.edges:
            share = vjp(self.grad)
            parent.grad = share if parent.grad is None else parent.grad + share
def tape_of(output):
    wanted, tape, notes = {output}, [], reversed(NOTES)
    while wanted:
        if (tensor := next(notes)) in wanted:
            tape.append(tensor)
            wanted = wanted - {tensor} | {parent for parent, _ in tensor.edges}
    return tuple(tape[::-1])
""",
    "backward": """
def backward(output, inputs):
    tape = list(tape_of(output))
    for tensor in [*tape, *inputs]:
        tensor.grad = None
    output.grad = np.ones(())
    while tape:
        if (tensor := tape.pop()).grad is not None:
            tensor.push()
    return tuple(0 * t.value if t.grad is None else t.grad for t in inputs)
""",
    "unbroadcast": """
def unbroadcast(g, shape):
    owners = np.broadcast_to(np.arange(int(np.prod(shape))).reshape(shape), g.shape)
    return np.bincount(owners.ravel(), g.ravel()).reshape(shape)
""",
    "add": """
def add(a, b):
    return Tensor(a.value + b.value, [(t, lambda g, t=t: unbroadcast(g, t.value.shape)) for t in (a, b)])
""",
    "multiply": """
def multiply(a, b):
    def through(one, other):
        return one, lambda g: unbroadcast(np.asarray(other.value * g), one.value.shape)
    return Tensor(a.value * b.value, (through(a, b), through(b, a)))
""",
    "matmul": """
def matmul(a, b):
    A, B = a.value, b.value
    return Tensor(A.dot(B), [(b, lambda g: np.einsum("ij,ik", A, g)), (a, lambda g: (B @ g.T).T)])
""",
    "elementwise": """
def elementwise(function, local_slope, x):
    slope = local_slope(x.value)
    return Tensor(function(x.value), [(x, lambda g: slope * g)])
""",
    "total": """
def total(x, axis=None):
    kept = x.value.sum(axis=axis, keepdims=True).shape
    back = lambda g: np.broadcast_to(np.reshape(g, kept), x.value.shape)
    return Tensor(x.value.sum(axis=axis), [(x, back)])
""",
    "pick": """
def pick(x, index):
    def back(g):
        flat = np.zeros(x.value.size)
        for place, share in zip(np.ravel(np.arange(flat.size).reshape(x.value.shape)[index]), np.ravel(g)):
            flat[place] += share
        return flat.reshape(x.value.shape)
    return Tensor(x.value[index], [(x, back)])
""",
}


def built(**stages):
    """The lesson's names, with these stages and the printed solutions of the others."""
    names = {"__name__": "learner", "np": np, "check": check}
    for cell in cells_of(LESSON):
        if cell.source.startswith(("class Operators", "def as_tensor", "def tanh")):
            run_cell(cell.source, names)
    for source in (SOLUTIONS | stages).values():
        run_cell(source, names)
    return names


def held_out_share(names):
    W1, b1, W2, b2 = (names[name] for name in ("W1", "b1", "W2", "b2"))
    scores = np.tanh(names["pixels"][names["held"]] @ W1 + b1) @ W2 + b2
    return np.mean(scores.argmax(axis=1) == names["digits"][names["held"]])


def assert_trains(names):
    """The lesson's own cells end with the weights that the printed engine finds."""
    names["plt"] = run_lesson(LESSON).names["plt"]
    for cell in cells_of(LESSON):
        if cell.cell_type == "code" and re.search(r"load_digits|map\(check", cell.source):
            run_cell(cell.source, names)
    names["plt"].close("all")
    assert held_out_share(names) > 0.95
    assert_allclose(names["W1"], solved_run(LESSON).names["W1"], atol=1e-9)
    assert_allclose(names["learned"], [0.1, 0.2, 0.3, 0.4], atol=0.01)


def check_broadcast(figure, names, case):
    shown = [float(text.get_text()) for text in figure.figure.axes[3].texts if text.get_text()]
    assert shown == [[5, 7, 9], [6, 15], [5, 7, 9], [21]][case - 1]


def test_the_figure_over_its_sliders_range():
    sweep(LESSON, check_broadcast)


def test_the_printed_engine_is_about_sixty_lines_and_the_lesson_never_imports_gradient():
    assert 50 < sum(bool(line) for code in SOLUTIONS.values() for line in code.splitlines()) < 75
    assert not {"gradient", "value_and_gradient"} & set(run_lesson(LESSON).names)


def test_the_printed_engine_trains_lab_12s_network_and_learns_lesson_06s_weights():
    names = solved_run(LESSON).names
    assert_allclose(
        names["W1"], run_lesson("12_lab_train_a_network").names["trained"]["W1"], atol=1e-9
    )
    assert f"{held_out_share(names):.1%}" == "97.5%"
    assert_allclose(names["learned"], best_by_nnls(names["D"], names["y"]), atol=1e-3)
    assert_allclose(names["learned"], [0.1, 0.2, 0.3, 0.4], atol=0.01)


def test_an_engine_of_another_design_passes_every_stage_and_gets_the_same_results():
    names = built(**OTHER_DESIGN)
    assert [feedback for name in SOLUTIONS if not (feedback := check(names[name]))] == []
    assert_trains(names)


@pytest.mark.parametrize("design", DESIGNS)
def test_an_engine_with_every_tick_trains_the_network(design):
    names = built(**DESIGNS[design])
    assert [feedback for name in SOLUTIONS if not (feedback := check(names[name]))] == []
    assert_trains(names)


@pytest.mark.parametrize(
    ("design", "stage", "right", "wrong"),
    [(design, *bug[:3]) for design in DESIGNS for bug in BUGS[design]],
    ids=[f"{design}: {bug[0]}" for design in DESIGNS for bug in BUGS[design]],
)
def test_a_planted_bug_loses_the_tick_of_its_own_stage(design, stage, right, wrong):
    source = DESIGNS[design][stage]
    assert source.count(right) == 1
    names = built(**DESIGNS[design] | {stage: source.replace(right, wrong)})
    assert next((name for name in SOLUTIONS if not check(names[name])), None) == stage


def test_a_sweep_that_uses_up_its_notes_is_refused():
    using_up = OTHER_DESIGN["backward"].replace("tape = list(tape_of(output))", "tape = NOTES")
    names = built(**OTHER_DESIGN | {"backward": using_up})
    assert "a second one is not" in check(names["backward"]).message


def test_the_printed_engine_is_right_or_raises_beyond_its_examples():
    names = built()
    Tensor, backward, total = names["Tensor"], names["backward"], names["total"]
    square, row, stack = Tensor(np.eye(2)), Tensor([1, 2]), Tensor(np.ones((2, 2, 2)))
    for a, b in (square, row), (row, square), (stack, stack):
        for product in operator.matmul, names["matmul"]:
            with pytest.raises(AssertionError, match="two tables"):
                product(a, b)
    with pytest.raises(AssertionError, match="one number"):
        backward(row + 1, [row])
    assert_allclose(backward(total((row - [1, 5]) * row + row), [row]), [[2, 0]])
    for function in np.sum, np.mean, lambda x: np.dot(x, x):
        with pytest.raises(TypeError):
            function(row)
    with pytest.raises(AssertionError, match="use its .value"):
        row * (row != 0)
    wide = Tensor([[1, 2]])
    assert_allclose(backward(wide @ np.array([[3.0], [4.0]]), [wide]), [[[3, 4]]])
    network = [Tensor(array) for array in ([[1]], [0], [[2000, 0]], [0, 0])]
    loss = names["network_loss"](*network, np.array([[9.0]]), np.array([1]))
    assert loss.value == pytest.approx(2000)
    assert names["network_loss"](*network, np.array([[9.0]]), np.array([True])).value == loss.value
    for labels in [[1]], [-1]:
        with pytest.raises(AssertionError, match="Labels"):
            names["network_loss"](*network, np.array([[9.0]]), np.array(labels))


@pytest.mark.parametrize("name", list(OTHER_DESIGN)[2:])
def test_one_stages_solution_fits_into_an_engine_of_another_design(name):
    names = built(**OTHER_DESIGN | {name: SOLUTIONS[name]})
    assert all(check(names[stage]) for stage in (name, "network_loss", "mix_loss"))


ZEROS = "{tensor: np.zeros(np.shape(tensor.value)) for tensor in tape + inputs}"
ADDS = "adjoints[parent] = adjoints[parent] + vjp(adjoints[tensor])"
IN_PLACE = """if not adjoints[parent].any():
                adjoints[parent] = vjp(adjoints[tensor])
            else:
                adjoints[parent] += vjp(adjoints[tensor])"""
EACH_PATH = """
def backward(output, inputs):
    def reaching(x, tensor, g):
        return g if tensor is x else sum(reaching(x, p, vjp(g)) for p, vjp in tensor.links)
    return [reaching(x, output, 1.0) + 0 * x.value for x in inputs]
"""
KEPT = """
KEPT = {}
def backward(output, inputs):
    KEPT[output] = 1.0
    for tensor in reversed(tape_of(output)):
        for parent, vjp in tensor.links:
            KEPT[parent] = KEPT.get(parent, 0) + vjp(KEPT[tensor])
    return [KEPT.get(x, 0 * x.value) for x in inputs]
"""
BY_A_STACK = """
def backward(output, inputs):
    adjoints, stack, seen = {output: np.array(1.0)}, [output], set()
    while stack:
        if (tensor := stack.pop()) not in seen:
            seen.add(tensor)
            for parent, vjp in tensor.links:
                adjoints[parent] = adjoints.get(parent, 0) + vjp(adjoints[tensor])
                stack.append(parent)
    return [adjoints.get(x, 0 * x.value) for x in inputs]
"""
NOT_CLEARED = """
def backward(output, inputs):
    for x in inputs:
        x.grad = 0 * x.value
    output.grad = np.array(1.0)
    for tensor in reversed(tape_of(output)):
        for parent, vjp in tensor.links:
            parent.grad = getattr(parent, "grad", 0) + vjp(tensor.grad)
    return [x.grad for x in inputs]
"""
PICKED = "scores[np.arange(len(labels)), np.array(labels, dtype=int)]"


@pytest.mark.parametrize(
    ("name", "right", "wrong", "says"),
    [
        ("tape_of", "return tape", "return [Tensor(0), *tape]", "not made from"),
        ("backward", SOLUTIONS["backward"], BY_A_STACK, "before all of its own shares"),
        ("backward", SOLUTIONS["backward"], NOT_CLEARED, "a second one is not"),
        ("backward", "np.ones(np.shape(output.value))", "1", "plain Python number"),
        ("network_loss", "inputs @ W1", "inputs * W1", "entry by entry"),
        ("network_loss", PICKED, "total(scores * np.eye(2)[labels], 1)", "IndexError"),
        ("tape_of", "links=()", "links", r"Tensor\(value\) and"),
        ("tape_of", "self.value,", "self.data,", "as its .value"),
        ("tape_of", "if tensor not in seen", "if True", "twice"),
        ("tape_of", "return tape", "return tape[::-1]", "before one of its parents"),
        ("tape_of", "return tape", "return tape[:-1]", "missing"),
        ("tape_of", "Tensor(Operators)", "Tensor", "no operators"),
        (
            "tape_of",
            "(output):\n    tape, seen = [], set()",
            "(output, tape=[]):\n    seen = set()",
            "only once",
        ),
        ("total", "g * np.ones(np.shape(x.value))", "g", "parent's shape"),
        ("total", "axis is not None", "True", "axis=None"),
        (
            "pick",
            "def vjp(g):\n        adjoint = np.zeros(np.shape(x.value))",
            "adjoint = np.zeros(np.shape(x.value))\n    def vjp(g):",
            "second call",
        ),
        ("add", "np.shape(a.value)", "np.shape(a)", "parent's shape"),
        ("mix_loss", "left - weight", "left - weight.value", "cut the tape"),
        ("tape_of", "return tape", "return seen", "as a list"),
        ("tape_of", "for parent, _ in", "for parent in", "A link is a pair"),
        ("backward", "adjoints[parent] + ", "", "overwritten"),
        ("backward", ADDS, IN_PLACE, "changed in place"),
        ("backward", "reversed(tape)", "tape", "from its end"),
        ("backward", "tape + inputs", "tape", "does not use"),
        ("backward", ZEROS, "dict.fromkeys(tape + inputs, 0)", "array of zeros"),
        ("backward", SOLUTIONS["backward"], EACH_PATH, "each path by itself"),
        ("backward", SOLUTIONS["backward"], KEPT, "left over"),
        ("add", "unbroadcast(g, np.shape(b.value))", "g", "broadcast is not summed"),
        ("add", "a.value + b.value", "a + b", "work on the arrays"),
        ("add", "np.shape(a.value)", "a.shape", r"its \.value"),
        (
            "add",
            "Tensor(a.value + b.value, [back_to_a, back_to_b])",
            "a.value + b.value",
            "Return a Tensor",
        ),
        ("multiply", "unbroadcast(g * a.value, np.shape(b.value))", "g * a.value", "not summed"),
        ("matmul", "g @ b.value.T", "b.value.T @ g", "Square tables hide"),
        ("total", "np.expand_dims(g, axis)", "g", "wrong axis"),
        ("pick", "np.add.at(adjoint, index, g)", "adjoint[index] += g", "picked twice"),
        ("network_loss", "tanh(", "np.tanh(", "your own tanh"),
        ("network_loss", "* (1 / len(labels))", "/ len(labels)", "has no /"),
        ("mix_loss", "misses * misses", "misses**2", r"no \*\*"),
    ],
)
def test_a_classic_bug_is_named(name, right, wrong, says):
    assert right in SOLUTIONS[name]
    feedback = check(built(**{name: SOLUTIONS[name].replace(right, wrong)})[name])
    assert re.search(says, feedback.message), feedback


@pytest.mark.parametrize(
    ("right", "wrong", "says"),
    [("adjoints[parent] + ", "", "overwritten"), ("reversed(tape)", "tape", "from its end")],
)
def test_a_sweeps_mistake_is_named_beside_a_second_fault(right, wrong, says):
    code = SOLUTIONS["backward"].replace(right, wrong).replace("tape + inputs", "tape")
    assert re.search(f"{says}.*second fault", check(built(backward=code)["backward"]).message)


def test_a_wrong_loss_is_not_told_that_it_cut_the_tape():
    names = built(mix_loss=SOLUTIONS["mix_loss"].replace("left - weight", "1 - weight"))
    feedback = check(names["mix_loss"])
    assert not feedback and "tape" not in feedback.message


def test_a_stage_is_not_blamed_for_an_earlier_one():
    names = built(total=SOLUTIONS["total"].replace("np.expand_dims(g, axis)", "g"))
    assert "builds on total" in check(names["network_loss"]).message
    names = built(backward="def backward(output, inputs):\n    return ...")
    assert "builds on backward" in check(names["add"]).message
