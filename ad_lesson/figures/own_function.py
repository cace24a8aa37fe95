"""Live figures for a function that the learner brings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import tuples
from ..checks import finite_vector, real_array
from .controls import slider
from .live import Alert, LiveFigure
from .style import SLOPE, VALUE, add_legend, moving_line, panels, tangent_line


def live_plot(function: Callable[..., Any], x: ArrayLike, /, **sliders: Any) -> LiveFigure:
    """Plot `function(x, **values)`. Give each slider as name=(start, low, high)."""
    x = finite_vector(x, "x")
    figure, (axes,) = panels(dict(xlim=(x.min(), x.max())), height=3.2)
    axes.set_title(getattr(function, "__name__", ""), fontsize=11, parse_math=False)
    axes.grid(alpha=0.3)
    curve = moving_line(axes, color=VALUE)

    def update(**values: float) -> str:
        y = real_array(_returned(function(x.copy(), **values)), "The function's result")
        if y.shape not in ((), x.shape):
            raise ValueError(f"Return one number for each x: shape {x.shape}, not {y.shape}.")
        curve.set_data(x, np.broadcast_to(y, x.shape))
        _keep_in_view(axes, y)
        if missing := np.count_nonzero(~np.isfinite(curve.get_ydata())):
            return Alert(f"The function is NaN or infinite at {missing} of the {len(x)} points.")
        return ",  ".join(f"{name} = {value:.4g}" for name, value in values.items())

    return LiveFigure(figure, update, **{n: _as_slider(n, given) for n, given in sliders.items()})


def tangent(function: Callable[..., Any], low: float, high: float) -> LiveFigure:
    """Slide a tangent along a function that takes a (value, derivative) pair and returns one."""
    control = _as_slider("x", (low + 0.7 * (high - low), low, high))
    figure, (axes,) = panels(dict(xlabel="x", ylabel="f(x)", xlim=(low, high)))
    axes.grid(alpha=0.3)
    curve = moving_line(axes, color=VALUE, label="f")
    line = moving_line(axes, color=SLOPE, lw=2.5, label="line with the computed slope")
    dot = moving_line(axes, "o", color=VALUE, clip_on=False)
    add_legend(figure)

    def pair_at(x: float) -> tuple[float, float]:
        result = _returned(function(tuples.variable(x)))
        if not isinstance(result, tuple) or len(result) != 2:
            raise TypeError(f"Return a (value, derivative) pair, not {result!r:.40}.")
        return float(result[0]), float(result[1])

    def height(x: float) -> float:
        try:
            return pair_at(x)[0]
        except Exception:  # a gap in the curve; the slider shows the error when it gets there
            return np.nan

    xs = np.linspace(low, high, 301).round(12)  # so that a pole at 0 is hit, and left out
    with np.errstate(all="ignore"):
        curve.set_data(xs, [height(x) for x in xs.tolist()])
    _keep_in_view(axes, curve.get_ydata())

    def update(x: float) -> str:
        value, slope = pair_at(x)
        line.set_data(*tangent_line(axes, x, value, slope))
        dot.set_data([x], [value])
        return (
            f"At x = {x:z.2f} the pair is ({value:z.3f}, {slope:z.3f}): the value, then the slope."
        )

    return LiveFigure(figure, update, x=control)


def _returned(result: Any) -> Any:
    if result is None or result is ...:
        raise ValueError("The function returns nothing yet. Give it a `return` with a result.")
    return result


def _as_slider(name: str, given: Any) -> Any:
    if hasattr(given, "observe"):
        return given
    if np.shape(given) != (3,) or not (given[1] <= given[0] <= given[2] and given[1] < given[2]):
        raise ValueError(
            f"Give {name} as (start, low, high), with low ≤ start ≤ high, not {given}."
        )
    start, low, high = given
    return slider(name, start, low, high, step=10 ** np.floor(np.log10((high - low) / 40)))


def _keep_in_view(axes: Any, y: Any) -> None:
    """Widen the axis with room to spare, because each change redraws the whole background."""
    finite = np.asarray(y)[np.abs(y) < 1e300]
    is_first = axes.get_autoscaley_on()
    bottom, top = (np.inf, -np.inf) if is_first else axes.get_ylim()
    if finite.size and (finite.min() < bottom or finite.max() > top):
        low = finite.min()
        high = finite.max()
        room = (max(high, top) - min(low, bottom) or abs(high) or 1) / 4
        axes.set_ylim(min(bottom, low - room), max(top, high + room))
