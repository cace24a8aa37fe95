"""The stages of lesson 16. A stage finds the rest of its engine among its own global names."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...autodiff import logsumexp, value_and_gradient
from ...autodiff.dispatch import Value
from ...checks import Floats
from ...exercises.exercise import Exercise, Function, Mistake
from ...exercises.probes import USUAL_DIGITS, Named, arrays
from ...sphere import to_weights
from . import calculations, draws, engine
from .engine import Tensor, backward, broadcasting, sweep, unbroadcast
from .probing import value_and_adjoints
from .sweeps import adjoints_by, tape_is_in_order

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
    r"read-only": "An adjoint is changed in place, as += and *= do. Two tensors may hold the very "
    "same array, and then both would change. Make a new one, as a = a + b does.",
    r"non-broadcastable output": "A larger array is added into a smaller one. A VJP must return "
    "its parent's shape, and unbroadcast sums a broadcast away.",
    r"'Tensor' object has no attribute '(shape|T|ndim|sum|size)'|'Tensor' has no len": "That "
    "belongs to the array inside the tensor, which is its .value.",
    r"no implementation found for 'numpy.shape'": "Take a parent's shape from its array, as in "
    "np.shape(a.value).",
    r"does not support ufuncs|no implementation found": "NumPy's functions take arrays. Inside an "
    "operation, use .value. In a loss, use your own tanh, exp, log, sin and total.",
    r"for (/|\*\*).*'Tensor'": "Your engine has no / and no **. Write x * (1 / n) and x * x.",
    r"'numpy.ndarray' object is not callable|cannot unpack non-iterable Tensor": "Each link is a "
    "pair of a parent and a function of g, as in [(a, lambda g: ...)].",
    r"^RecursionError": "On tensors, an operator such as + calls your own operation. Inside an "
    "operation, work on the arrays: a.value + b.value.",
}
SHAPES_CLASH = r"broadcast together|mismatch in its core dimension"
CUTS_THE_TAPE = "Look for a calculation on .value, which would cut the tape."
TWO_PARENTS = dict.fromkeys(["value", "adjoint of a", "adjoint of b"], "")
ONE_PARENT = dict.fromkeys(["value", "adjoint of x"], "")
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
    times: Function = np.matmul,
) -> Function:
    def loss(W1: Value, b1: Value, W2: Value, b2: Value, inputs: Floats, labels: Any) -> Value:
        scores = bend(times(inputs, W1) + b1) @ W2 + b2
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


def loss_and_adjoints(*inputs: str) -> dict[str, str]:
    return {"loss": ""} | {f"adjoint of {name}": CUTS_THE_TAPE for name in inputs}


def in_order(back_to_a: Function, back_to_b: Function) -> Function:
    """A version of matmul whose VJPs are these functions of g and of the other table."""
    return lambda a, b: Tensor(
        a.value @ b.value,
        [(a, lambda g: back_to_a(g, b.value)), (b, lambda g: back_to_b(g, a.value))],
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
    fields.setdefault("parts", ONE_PARENT if len(tracked) == 1 else TWO_PARENTS)
    fields.setdefault("draws", 25)
    observe = value_and_adjoints(*tracked)
    return Exercise(solution, observe=observe, needs=needs, tips=tips, **fields)


EXERCISES = {
    "tape_of": Exercise(
        solution=engine.tape_of,
        probes=[(calculation,) for calculation in calculations.CHOSEN],
        draw=lambda dice: (calculations.draw_calculation(dice),),
        draws=30,
        observe=tape_is_in_order,
        tips={r"'tuple' object has no attribute": "A link is a pair: for parent, vjp in links."},
    ),
    "backward": Exercise(
        solution=backward,
        probes=[(calculations.with_inputs(calculation),) for calculation in calculations.CHOSEN],
        draw=lambda dice: (calculations.with_inputs(calculations.draw_calculation(dice)),),
        draws=10,
        observe=adjoints_by,
        needs=["tape_of"],
        tips={
            "^KeyError": "An adjoint is read before anything is stored for it. Either it was not "
            "started at zeros, or the sweep has not yet been to the tensors that use it.",
            "Cannot cast ufunc": "y holds whole numbers, and so does np.zeros_like of it, which "
            "cannot take a fraction. np.zeros(shape) makes floats.",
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
        draw=draws.broadcast,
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
        draw=draws.operands,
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
        tips={
            SHAPES_CLASH: "g has the shape of the result, and so has g times the other factor. "
            "Only that product is brought to the parent's shape."
        },
        draw=draws.operands,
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
        draw=draws.tables,
        mistakes=[
            Mistake(
                in_order(lambda g, b: g @ b, lambda g, a: a @ g),
                "The transposes are missing. Going back, rows and columns change roles: use .T.",
            ),
            *(
                Mistake(
                    in_order(*vjps),
                    "The factors of a product are in the wrong order. Square tables hide that from "
                    "NumPy. Let a be 2 × 3 and b be 3 × 4, and see what gives each parent's shape.",
                )
                for vjps in [
                    (lambda g, b: b.T @ g, lambda g, a: a.T @ g),
                    (lambda g, b: g @ b.T, lambda g, a: g @ a.T),
                    (lambda g, b: b.T @ g, lambda g, a: g @ a.T),
                ]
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
        draw=draws.function_and_array,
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
            SHAPES_CLASH: "g has the shape of the sum, which lacks the summed axis. To be "
            "copied, it needs that axis back in the same place, as np.expand_dims puts it.",
            "'NoneType'": "With axis=None, there is no one axis to put back. Leave g as it is.",
        },
        draw=draws.array_and_axis,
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
        draw=draws.array_and_index,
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
            for pixels, classes, labels in [(1, 2, [1, 0]), (2, 2, [1, 1]), (2, 3, [2, 0, 0])]
            for tables in arrays((pixels, 2), 2, (2, classes), classes, (len(labels), pixels))[:2]
        ],
        symbols={"logsumexp": "Your engine has none. Build it from log, total and exp."},
        draw=draws.network,
        draws=12,
        digits=USUAL_DIGITS,
        parts=loss_and_adjoints("W1", "b1", "W2", "b2"),
        mistakes=[
            cut_loose(surprise()),
            Mistake(surprise(combine=np.sum), "That is the total surprise. Take the mean."),
            Mistake(surprise(bend=np.positive), "The tanh of the hidden layer is missing."),
            *(
                Mistake(surprise(axis=axis), "Each row needs its own sum of exponentials: axis 1.")
                for axis in (None, 0)
            ),
            Mistake(
                surprise(times=np.multiply),
                "That multiplies the inputs by W1 entry by entry. A layer needs the matrix "
                "product, @.",
            ),
        ],
    ),
    "mix_loss": stage(
        squared_error(),
        0,
        needs=OPERATIONS,
        probes=[*arrays(1, (2, 2), 2)[:1], *arrays(3, (3, 4), 3)[:2]],
        symbols={"cos": "Your engine has no cos yet. Do without, as cos² is 1 − sin², or add it."},
        tips={"core dimension|two tables": "Without @, add the columns up one at a time."},
        draw=draws.mix,
        draws=8,
        digits=USUAL_DIGITS,
        parts=loss_and_adjoints("angles"),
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
