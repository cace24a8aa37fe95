"""Sliders, and the panel that holds them with its Reset and Play buttons."""

from typing import Any

import ipywidgets as widgets
import numpy as np


class Replay(widgets.IntSlider):
    """A slider over the steps of a run. It gets a Play button."""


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
        "layout": {"width": "372px"},
    }


def control_panel(sliders: list[Any]) -> Any:
    starts = [control.value for control in sliders]

    def reset(button: Any) -> None:
        for control, start in zip(sliders, starts):
            control.value = start

    if not sliders:
        return widgets.Box()
    buttons = [widgets.Button(description="Reset", layout={"width": "80px"})]
    buttons[0].on_click(reset)
    for control in sliders:
        if isinstance(control, Replay):
            interval = max(60, min(900, 6000 // control.max))
            play = widgets.Play(
                control.value, max=control.max, interval=interval, show_repeat=False
            )
            widgets.jslink((play, "value"), (control, "value"))
            buttons.append(play)
    return widgets.Box([*sliders, widgets.HBox(buttons)], layout={"flex_flow": "row wrap"})
