"""Sliders, and the panel that holds them with its Reset and Play buttons."""

from numbers import Real
from typing import Any

import ipywidgets as widgets
import numpy as np


class Replay(widgets.IntSlider):
    """A slider over the steps of a run. It gets a Play button."""

    @property
    def interval(self) -> int:
        """Milliseconds for each step."""
        return max(60, min(900, 6000 // max(self.max, 1)))


def slider(label: str, value: float, low: float, high: float, step: float) -> Any:
    decimals = len(np.format_float_positional(step, precision=3, fractional=False).split(".")[1])
    return widgets.FloatSlider(
        value, min=low, max=high, step=step, readout_format=f".{decimals}f", **_look(label)
    )


def count_slider(label: str, value: int, low: int, high: int) -> Any:
    return widgets.IntSlider(value, min=low, max=high, **_look(label))


def log_slider(label: str, value: float, low: float, high: float, step: float = 0.05) -> Any:
    """Each move multiplies the value by 10**step."""
    return widgets.FloatLogSlider(
        value,
        min=np.log10(low),
        max=np.log10(high),
        step=step,
        readout_format=".2g",
        **_look(label),
    )


def replay_slider(last: int, value: int | None = None, label: str = "step") -> Any:
    return Replay(last if value is None else value, min=0, max=last, **_look(label))


def _look(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": f"{max(105, 8 * len(label))}px"},
        "layout": {"width": "372px", "max_width": "98%"},
    }


def checked_values(sliders: dict[str, Any], values: dict[str, float]) -> dict[str, float]:
    """Values for some of these sliders, each one that its slider can take."""
    checked: dict[str, float] = {}
    for name, value in values.items():
        if name not in sliders:
            names = ", ".join(f"{n} ({s.description})" for n, s in sliders.items()) or "none"
            raise ValueError(f"This figure has no slider named {name}. Its sliders: {names}.")
        control = sliders[name]
        low = control.min
        high = control.max
        if isinstance(control, widgets.FloatLogSlider):
            low, high = (float(f"{control.base**end:.12g}") for end in (low, high))
        kind = type(control.value)
        if not (isinstance(value, Real) and low <= value <= high and kind(value) == value):
            number = "a whole number" if kind is int else "a number"
            raise ValueError(f"{name} must be {number} from {low:g} to {high:g}, not {value!r}.")
        checked[name] = kind(value)
    return checked


def values_in_words(sliders: dict[str, Any], values: dict[str, float]) -> str:
    """Such as "Sliders: learning rate = 0.05, step = 200", or "" if there are none."""
    settings = []
    for name, value in values.items():
        shown = f"{value:zg}" if isinstance(value, float) else value
        settings.append(f"{sliders[name].description or name} = {shown}")
    return f"Sliders: {', '.join(settings)}" if settings else ""


def control_panel(sliders: list[Any]) -> Any:
    starts = [control.value for control in sliders]
    players = [_Player(control) for control in sliders if isinstance(control, Replay)]

    def reset(button: Any) -> None:
        for player in players:
            player.stop()
        for control, start in zip(sliders, starts):
            control.value = start

    button = widgets.Button(description="Reset", layout={"width": "80px"})
    button.on_click(reset)
    buttons = widgets.HBox([button, *(player.box for player in players)])
    return widgets.Box([*sliders, buttons], layout={"flex_flow": "row wrap"})


class _Player:
    """The Play button of a replay slider."""

    def __init__(self, control: Replay) -> None:
        self.control = control
        self.box = widgets.Box()
        self._connect()

    def _connect(self) -> None:
        control = self.control
        self.play = widgets.Play(
            value=control.value, max=control.max, interval=control.interval, show_repeat=False
        )
        self.link = widgets.link((control, "value"), (self.play, "value"))
        self.box.children = [self.play]

    def stop(self) -> None:
        # The browser counts the steps, and some may still be on their way here. They go to a
        # button that no longer moves the slider, and that has no steps left to play.
        self.link.unlink()
        self.play.max = 0
        self._connect()
