"""The stages of lesson 16. A stage finds the rest of its engine among its own global names."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...autodiff import logsumexp, value_and_gradient
from ...autodiff.dispatch import Value
from ...checks import Floats
from ...exercises.exercise import Exercise, Function, Mistake
from ...exercises.probes import Named, arrays
from ...sphere import to_weights
from . import engine
from .engine import Tensor, backward, broadcasting, sweep, unbroadcast
from .probing import adjoints_by, calculations, tape_is_in_order, value_and_adjoints

TABLE = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
SQUARE = np.array([[1.0, 2.0], [3.0, 5.0]])
ROW = np.array([10.0, 20.0, 30.0])
BROADCASTS = [
    (np.array([1.0, 2.0]), np.array([5.0, 7.0])),
    (TABLE, ROW),
    (ROW, TABLE),
    (np.array([[2.0], [-3.0]]), ROW),
    (np.array(-2.0), -SQUARE),
]
THE_SWEEP = "tape_of", "backward"
OPERATIONS = *THE_SWEEP, "unbroadcast", "add", "multiply", "matmul", "elementwise", "total", "pick"
TIPS = {
    r"read-only": "An adjoint is changed in place, with +=. A VJP may hand the very same array to "
    "two parents, and then both would change. Make a new array: old + share.",
    r"non-broadcastable output": "A broadcast is not summed: a VJP returns a larger array than its "
    "parent. Use unbroadcast.",
    r"'Tensor' object has no attribute '(shape|T|ndim|sum|size)'|'Tensor' has no len": "That "
    "belongs to the array inside the tensor, which is its .value.",
    r"does not support ufuncs": "NumPy's functions take arrays. Inside an operation, use .value. "
    "In a loss, use your own tanh, exp, log, sin and total.",
    r"for (/|\*\*).*'Tensor'": "Your engine has no / and no **. Write x * (1 / n) and x * x.",
    r"'numpy.ndarray' object is not callable|cannot unpack non-iterable Tensor": "Each link is a "
    "pair of a parent and a function of g, as in [(a, lambda g: ...)].",
    r"^RecursionError": "On tensors, an operator such as + calls your own operation. Inside an "
    "operation, work on the arrays: a.value + b.value.",
}
SHAPES_CLASH = r"broadcast together|mismatch in its core dimension"
OF_THE_VALUE = "Take each shape from the array, np.shape(a.value). That of a tensor itself is ()."
CUTS_THE_TAPE = (
    "The first number shown is the loss. If that is right, a calculation on .value has probably "
    "cut the tape: work on the tensors themselves. If not, "
)
IGNORES_G = "That is the local slope alone. A VJP multiplies it by g, the adjoint that arrives."


def by_the_package(loss: Callable[..., Value], count: int) -> Function:
    """A loss on arrays, as one operation on `count` tensors and then some data."""

    def operation(*arguments: Any) -> Tensor:
        inputs, data = arguments[:count], arguments[count:]
        values = [tensor.value for tensor in inputs]
        value, slopes = value_and_gradient(lambda values: loss(*values, *data))(values)
        return Tensor(value, [(x, s.__mul__) for x, s in zip(inputs, slopes)])

    return operation


def surprise(
    bend: Callable[[Value], Value] = np.tanh,
    combine: Callable[[Value], Value] = np.mean,
    axis: int | None = 1,
) -> Function:
    def loss(W1: Value, b1: Value, W2: Value, b2: Value, inputs: Floats, labels: Any) -> Value:
        scores = bend(inputs @ W1 + b1) @ W2 + b2
        return combine(logsumexp(scores, axis=axis) - scores[np.arange(len(labels)), labels])

    return by_the_package(loss, 4)


def squared_error(
    weights: Callable[[Value], Value] = to_weights, combine: Callable[[Value], Value] = np.mean
) -> Function:
    return by_the_package(lambda angles, D, y: combine((D @ weights(angles) - y) ** 2), 1)


def cut_loose(loss: Function) -> Mistake:
    return Mistake(
        lambda *arguments: Tensor(loss(*arguments).value),
        "The value is right, but no slope comes back. A calculation on .value is not on the tape, "
        "so work on the tensors themselves.",
    )


def overwritten(x: Tensor, index: Any) -> Tensor:
    def vjp(g: Floats) -> Floats:
        adjoint = np.zeros(x.value.shape)
        adjoint[index] = g
        return adjoint

    return Tensor(x.value[index], [(x, vjp)])


def stage(
    solution: Function, *tracked: int, needs: tuple[str, ...] = THE_SWEEP, **fields: Any
) -> Exercise:
    """An operation whose arguments at the places `tracked` are tensors."""
    tips = fields.pop("tips", {}) | TIPS
    return Exercise(
        solution, observe=value_and_adjoints(*tracked), needs=needs, tips=tips, **fields
    )


EXERCISES = {
    "tape_of": Exercise(
        solution=engine.tape_of,
        probes=calculations(),
        observe=tape_is_in_order,
        tips={r"'tuple' object has no attribute": "A link is a pair: for parent, vjp in links."},
    ),
    "backward": Exercise(
        solution=backward,
        probes=calculations(", [x, y]"),
        observe=adjoints_by,
        needs=["tape_of"],
        tips={
            "^KeyError": "That tensor has no adjoint yet. Start each at zeros, also an input that "
            "the output does not use, which is not on the tape."
        }
        | TIPS,
        mistakes=[
            Mistake(
                lambda output, inputs: sweep(output, inputs, order=iter),
                "Nothing reaches the inputs. Give the output the adjoint 1, and go along the tape "
                "from its end.",
            ),
            Mistake(
                lambda output, inputs: sweep(output, inputs, update=lambda old, share: share),
                "An adjoint is overwritten: the last share to arrive wipes out the others. A "
                "tensor that is used twice gets the sum of both shares.",
            ),
        ],
    ),
    "unbroadcast": Exercise(
        solution=unbroadcast,
        probes=[
            *((TABLE, shape) for shape in [(3,), (2, 1), (), (2, 3), (1, 3), (1,), (1, 1)]),
            (SQUARE, (2,)),
            *((g, shape) for (g,) in arrays((2, 3, 2))[:1] for shape in [(2,), (3, 1), (2, 1, 2)]),
        ],
        mistakes=[
            Mistake(lambda g, shape: g, "The broadcast is not summed: that is g as it came."),
            Mistake(
                lambda g, shape: unbroadcast(g, shape) * np.prod(shape) / g.size,
                "That is the mean over the copies. Each copy is a path, and paths add.",
            ),
            Mistake(
                lambda g, shape: g.sum(tuple(range(g.ndim - len(shape)))),
                "The new axes in front are summed. But an axis of length 1 is stretched too, so "
                "sum along that as well.",
            ),
            Mistake(
                lambda g, shape: unbroadcast(g, shape).squeeze(),
                "The sums are right, but an axis of length 1 is lost. keepdims=True keeps it.",
            ),
        ],
    ),
    "add": stage(
        engine.add,
        0,
        1,
        needs=(*THE_SWEEP, "unbroadcast"),
        probes=BROADCASTS,
        advice=f"Each adjoint is g, summed to its parent's shape. {OF_THE_VALUE}",
        mistakes=[
            Mistake(
                lambda a, b: Tensor(a.value + b.value),
                "The value is right, but no slope comes back. Link the result to each parent.",
            ),
        ],
    ),
    "multiply": stage(
        engine.multiply,
        0,
        1,
        needs=(*THE_SWEEP, "unbroadcast"),
        probes=BROADCASTS,
        advice=f"Each adjoint is g times the other factor, summed to its shape. {OF_THE_VALUE}",
        tips={SHAPES_CLASH: "Multiply g by the local slope first, and unbroadcast afterwards."},
        mistakes=[
            Mistake(
                lambda a, b: broadcasting(a.value * b.value, (a, a.value), (b, b.value)),
                "The local slopes have changed places. That of a is b, and that of b is a.",
            ),
            Mistake(
                lambda a, b: broadcasting(a.value * b.value, (a, 1.0), (b, 1.0)),
                "Those are the VJPs of a sum. Here each factor's local slope is the other.",
            ),
        ],
    ),
    "matmul": stage(
        engine.matmul,
        0,
        1,
        probes=[(SQUARE, np.array([[1.0, 0.0], [10.0, 2.0]])), *arrays((2, 3), (3, 4))[:2]],
        tips={
            SHAPES_CLASH: "Write down the shapes of a, b and g. Only one order of the factors, "
            "with one .T, gives each parent's shape."
        },
        advice="Square tables hide a wrong order. Let a be 2 × 3 and b be 3 × 4, and see which "
        "products give each parent's shape.",
        mistakes=[
            Mistake(
                lambda a, b: Tensor(
                    a.value @ b.value, [(a, lambda g: g @ b.value), (b, lambda g: a.value @ g)]
                ),
                "The transposes are missing. Going back, rows and columns change roles: use .T.",
            ),
        ],
    ),
    "elementwise": stage(
        engine.elementwise,
        2,
        probes=[
            (Named("np.square", np.square), Named("lambda u: 2 * u", lambda u: 2 * u), ROW),
            (Named("np.sin", np.sin), Named("np.cos", np.cos), SQUARE),
            (Named("np.exp", np.exp), Named("np.exp", np.exp), np.array(0.5)),
        ],
        mistakes=[
            Mistake(
                lambda f, slope, x: Tensor(f(x.value), [(x, lambda g: slope(x.value))]), IGNORES_G
            ),
            Mistake(
                lambda f, slope, x: broadcasting(f(x.value), (x, slope(f(x.value)))),
                "The local slope is taken at the result. Take it at the input, x.value.",
            ),
        ],
    ),
    "total": stage(
        engine.total,
        0,
        probes=[
            (ROW,),
            *((table, axis) for table in (SQUARE, TABLE) for axis in (0, 1, -1, None)),
            (arrays((2, 3, 2))[0][0], 1),
        ],
        tips={
            SHAPES_CLASH: "g lacks the axis that was summed. np.expand_dims puts it back.",
            "'NoneType'": "With axis=None, there is no one axis to put back. Leave g as it is.",
        },
        mistakes=[
            Mistake(
                lambda x, axis=None: Tensor(x.value.sum(axis), [(x, lambda g: g + 0 * x.value)]),
                "g is spread along the wrong axis. Broadcasting lines it up with the last axes, "
                "so first put the summed axis back, with np.expand_dims.",
            ),
            Mistake(
                lambda x, axis=None: Tensor(x.value.sum(axis), [(x, lambda g: 1 + 0 * x.value)]),
                IGNORES_G,
            ),
        ],
    ),
    "pick": stage(
        engine.pick,
        0,
        probes=[
            (ROW, np.array([2, 0])),
            (ROW, 1),
            (ROW, np.array([0, 2, 0])),
            (TABLE, (np.array([0, 1]), np.array([2, 2]))),
            (TABLE, 0),
        ],
        mistakes=[
            Mistake(
                overwritten,
                "An adjoint is overwritten: an entry that is picked twice keeps only its last "
                "share. Even += does that in NumPy. np.add.at(adjoint, index, g) adds them all.",
            ),
        ],
    ),
    "network_loss": stage(
        surprise(),
        0,
        1,
        2,
        3,
        needs=OPERATIONS,
        probes=[
            (*tables, np.array(labels))
            for labels in ([1, 0], [1, 1, 0])
            for tables in arrays((1, 2), 2, (2, 2), 2, (len(labels), 1))[:2]
        ],
        symbols={"logsumexp": "Your engine has none. Build it from log, total and exp."},
        advice=CUTS_THE_TAPE + "compare your code with the two formulas.",
        mistakes=[
            cut_loose(surprise()),
            Mistake(surprise(combine=np.sum), "That is the total surprise. Take the mean."),
            Mistake(surprise(bend=np.positive), "The tanh of the hidden layer is missing."),
            *(
                Mistake(surprise(axis=axis), "Each row needs its own sum of exponentials: axis 1.")
                for axis in (None, 0)
            ),
        ],
    ),
    "mix_loss": stage(
        squared_error(),
        0,
        needs=OPERATIONS,
        probes=[*arrays(1, (2, 2), 2)[:1], *arrays(3, (3, 4), 3)[:2]],
        advice=CUTS_THE_TAPE + "print the value of each weight. They must sum to 1.",
        symbols={"cos": "Your engine has no cos yet. Do without, as cos² is 1 − sin², or add it."},
        tips={"core dimension": "Your @ takes two tables. Add the columns up one at a time."},
        mistakes=[
            cut_loose(squared_error()),
            Mistake(
                squared_error(combine=np.sum), "That is the total of the squares. Take the mean."
            ),
            Mistake(
                squared_error(lambda angles: np.concatenate([to_weights(angles)[:-1], [0]])),
                "The last weight is missing. It has no angle, and takes all that is left.",
            ),
        ],
    ),
}
