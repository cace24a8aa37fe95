"""The exercises of lesson 17. JAX is optional, so only the functions that need it import it."""

from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np

from ...checks import Floats
from ...exercises.exercise import Exercise, Function, Mistake, NotAsAsked
from ...exercises.probes import Named, arrays, extremes, numbers
from .optional import require_jax

State = tuple[float, float]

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


def growth(x: Any, stand_in: float = 1, series_slope: float = 0.5) -> Any:
    """At 0, the unused branch works on `stand_in`. Other values of these two are the mistakes."""
    import jax.numpy as jnp

    divisor = x + stand_in * (x == 0)
    return jnp.where(x == 0, 1 + series_slope * x, jnp.expm1(divisor) / divisor)


def with_one_call(function: Function, loss: Function, *inputs: Floats) -> object:
    """vmap calls the loss once, and a loop calls it for each row."""
    calls = []

    def counted(*arguments: object) -> object:
        calls.append(arguments)
        return loss(*arguments)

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
SMALL_TABLE = np.array([1.0, 2]), np.array([[1.0, 0], [0, 1], [2, 3]]), np.array([0.0, 5, 7])

EXERCISES = {
    "momentum_step": Exercise(
        solution=momentum_step,
        probes=[
            ((weight, velocity), slope)
            for weight, velocity, slope in [(5.0, 10.0, 1.0), *numbers(3), *extremes(1.5, 2.0, 0.5)]
        ],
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
        probes=[(1.0,), (0.0,), (-2.0,), (0.25,)],
        observe=value_and_slope,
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
        ],
        tips=JAX_TIPS,
    ),
    "row_gradients": Exercise(
        solution=row_gradients,
        probes=[
            (SQUARED_MISS, *SMALL_TABLE),
            (PRODUCT, *SMALL_TABLE),
            *((SQUARED_MISS, *probe) for probe in arrays(2, (3, 2), 3)),
        ],
        observe=with_one_call,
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
            "vmap got inconsistent sizes": "Every row shares the same w, so its in_axes is None.",
            "vmap in_axes": "in_axes needs one entry for each of the loss's three arguments.",
            "only defined for scalar-output": "Put grad inside vmap: it takes one row's loss.",
        },
    ),
    "roughness": Exercise(
        solution=lambda x: np.mean(np.diff(x) ** 2),
        probes=[(np.array([1.0, 3.0, 5.0]),), *arrays(2), *arrays(3)],
        observe=in_64_bits,
        planted=lambda x: np.sum(np.diff(x) ** 2) / len(x),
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
