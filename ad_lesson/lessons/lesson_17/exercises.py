"""The exercises of lesson 17. JAX is optional, so only the functions that need it import it."""

from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np

from ...checks import Floats
from ...exercises.dice import Dice
from ...exercises.exercise import Exercise, Function, Mistake, NotAsAsked, Probe
from ...exercises.growth import EDGES, LOSES_DIGITS, VALUE_AND_SLOPE, draw_near_zero_or_far
from ...exercises.probes import (
    USUAL_DIGITS,
    Named,
    arrays,
    extremes,
    formula,
    numbers,
)
from .optional import require_jax

State = tuple[float, float]

DIGITS_IN_32_BITS = 5  # it keeps seven, and a subtraction can cost some of those
JAX_TIPS = {
    "TracerArrayConversionError": "NumPy cannot work on a tracer. Write jnp in place of np.",
    "TracerBoolConversionError": "Under jit, an if cannot see the value. Use jnp.where.",
}


def momentum_step(state: State, slope: float) -> tuple[State, float]:
    velocity = 0.9 * state[1] + slope
    weight = state[0] - 0.1 * velocity
    return (weight, velocity), weight


def step_with_old_velocity(state: State, slope: float) -> tuple[State, float]:
    weight = state[0] - 0.1 * state[1]
    return (weight, 0.9 * state[1] + slope), weight


def jax_in_64_bits() -> AbstractContextManager[None]:
    require_jax()
    import jax.experimental

    # Before JAX 0.8, as on Colab and on Intel Macs, this switch is in jax.experimental.
    home = jax if hasattr(jax, "enable_x64") else jax.experimental
    return home.enable_x64(True)


def in_64_bits(function: Function, *inputs: object) -> object:
    with jax_in_64_bits():
        import jax

        result = function(*inputs)
    return np.asarray(result)[()] if isinstance(result, jax.Array) else result


def value_and_slope(function: Function, x: float) -> object:
    with jax_in_64_bits():
        import jax

        value = function(jax.numpy.asarray(x))
        if value is None or value is ...:
            return value
        jax.eval_shape(function, x)  # traces as jit does, without the wait for the compiler
        return float(value), float(jax.grad(function)(x))


def growth(
    x: Any, edge: float = 1e-8, stand_in: float = 1, series_slope: float = 0.5, exact: bool = True
) -> Any:
    """Near 0, the unused branch works on `stand_in`. Other values than these are the mistakes."""
    import jax.numpy as jnp

    is_small = abs(x) <= edge
    divisor = x + stand_in * is_small
    rise = jnp.expm1(divisor) if exact else jnp.exp(divisor) - 1
    return jnp.where(is_small, 1 + series_slope * x, rise / divisor)


def with_one_call(function: Function, loss: Function, *inputs: Floats) -> object:
    """vmap calls the loss once, and a loop calls it for each row."""
    calls = []

    def counted(w: object, row: object, target: object) -> object:
        calls.append(row)
        return loss(w, row, target)

    result = in_64_bits(function, counted, *inputs)
    if len(calls) > 1:
        raise NotAsAsked(f"That calls the loss {len(calls)} times. With vmap, one call is enough.")
    return result


def row_gradients(loss: Function, w: Floats, X: Floats, y: Floats, argnums: int = 0) -> Any:
    import jax

    return jax.vmap(lambda row, target: jax.grad(loss, argnums)(w, row, target))(X, y)


def row_losses(loss: Function, w: Floats, X: Floats, y: Floats) -> Any:
    import jax

    return jax.vmap(lambda row, target: loss(w, row, target))(X, y)


SQUARED_MISS = Named("(w @ row − target)²", lambda w, row, target: (w @ row - target) ** 2)
PRODUCT = Named("target · (w @ row)", lambda w, row, target: target * (w @ row))
WITH_A_BIAS = formula("lambda w, row, target: (w[:-1] @ row + w[-1] - target)**2")
BY_LABEL = formula("lambda w, row, target: (w * row)[target]**2")
SMALL_TABLE = np.array([1.0, 2]), np.array([[1.0, 0], [0, 1], [2, 3]]), np.array([0.0, 5, 7])


def draw_rows(dice: Dice) -> Probe:
    loss = dice.function(
        "lambda w, row, target: (w @ row - {} * target)**4",
        "lambda w, row, target: target / ({} + (w @ row)**2) + w @ w",
    )
    rows, columns = dice.choice([(1, 2), (2, 2), (3, 2), (4, 3)])  # JAX is slow on each new shape
    w, X = dice.array(columns), dice.array(rows, columns)
    if dice.growth == 1:
        return BY_LABEL, w, X, dice.indices(rows, columns)
    return loss, w, X, dice.array(rows)


def draw_readings(dice: Dice) -> Probe:
    return ((dice.array(dice.choice([2, 3, 7, 20])) + dice.number(decades=4)).round(4),)


EXERCISES = {
    "momentum_step": Exercise(
        solution=momentum_step,
        probes=[
            ((weight, velocity), slope)
            for weight, velocity, slope in [(5.0, 10.0, 1.0), *numbers(3), *extremes(1.5, 2.0, 0.5)]
        ],
        draw=lambda dice: ((dice.number(), dice.number()), dice.number()),
        digits=DIGITS_IN_32_BITS,
        parts={"state": "", "output": ""},
        mistakes=[
            Mistake(
                lambda state, slope: momentum_step(state, slope)[0],
                "That is the new state alone. scan wants two things: the state, as one tuple, "
                "and then the output.",
            ),
            Mistake(
                lambda state, slope: np.hstack(momentum_step(state, slope)),
                "The numbers are right, but scan wants two things and not three. Put brackets "
                "round the state.",
            ),
            Mistake(
                lambda state, slope: (momentum_step(state, slope)[0], state[0]),
                "The state is right. The output should be the weight after the step.",
            ),
            Mistake(
                step_with_old_velocity,
                "The weight moved by the old velocity. Work out the new velocity first.",
            ),
        ],
        symbols={
            "weight": "Unpack the state first: weight, velocity = state",
            "velocity": "Unpack the state first: weight, velocity = state",
        },
    ),
    "jax_growth": Exercise(
        solution=growth,
        probes=[
            (1.0,),
            (0.0,),
            (-2.0,),
            (0.25,),
            (-0.25,),
            (0.005,),
            (-0.0005,),
            (-20.0,),
            *zip(EDGES),
        ],
        observe=value_and_slope,
        draw=draw_near_zero_or_far,
        draws=19,
        digits=DIGITS_IN_32_BITS,
        parts=VALUE_AND_SLOPE,
        mistakes=[
            Mistake(
                lambda x: growth(x, stand_in=0),
                "The value is right, but the slope is nan. The branch that was not chosen still "
                "divides by 0. Give it a harmless number to work on.",
            ),
            Mistake(
                lambda x: growth(x, series_slope=0),
                "The value is right, but at 0 your code is a constant, with the slope 0. Keep "
                "the x / 2.",
            ),
            Mistake(
                lambda x: growth(x, edge=0),
                "Right at 0, but just beside it the slope of the fraction loses its digits. Use "
                "the tangent line on a small stretch round 0.",
            ),
            Mistake(lambda x: growth(x, exact=False), LOSES_DIGITS),
        ],
        tips=JAX_TIPS,
    ),
    "row_gradients": Exercise(
        solution=row_gradients,
        probes=[
            (SQUARED_MISS, *SMALL_TABLE),
            (PRODUCT, *SMALL_TABLE),
            (WITH_A_BIAS, np.array([1.0, 2, 3]), *SMALL_TABLE[1:]),
            *((SQUARED_MISS, *probe) for probe in arrays(2, (3, 2), 3)),
        ],
        observe=with_one_call,
        draw=draw_rows,
        draws=6,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(row_losses, "Those are the losses of the rows. Map jax.grad(loss) instead."),
            Mistake(
                partial(row_gradients, argnums=1),
                "Those are the slopes with respect to each row. The task asks for those with "
                "respect to w.",
            ),
            Mistake(
                lambda *inputs: row_gradients(*inputs).mean(axis=0),
                "That is the mean of the gradients. Keep one for each row.",
            ),
        ],
        tips={
            r"(?s)inconsistent sizes.*argument w\b": "vmap is running along w too. Every row "
            "shares the same w, so its in_axes is None.",
            r"len\(in_axes\)": "in_axes needs one entry for each of the loss's three arguments.",
            "only defined for scalar-output": "grad needs a function that returns one number, "
            "such as the loss of one row. So its place is inside vmap.",
        },
    ),
    "roughness": Exercise(
        solution=lambda x: np.mean(np.diff(x) ** 2),
        probes=[(np.array([1.0, 3.0, 5.0]),), (np.array([1.0, 1.0, 3.0]),), *arrays(2), *arrays(3)],
        observe=in_64_bits,
        planted=lambda x: np.sum(np.diff(x) ** 2) / len(x),
        draw=draw_readings,
        draws=10,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda x: np.mean((x - np.roll(x, 1)) ** 2),
                "That also compares the last entry with the first, which are not neighbours.",
            ),
            Mistake(
                lambda x: np.sum(np.diff(x) ** 2),
                "That is the sum of the squares. The task asks for their mean.",
            ),
        ],
        tips=JAX_TIPS,
    ),
}
