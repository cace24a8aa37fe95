"""Each lesson's Run All in a fresh kernel, and each slider's redraw in the kernel."""

import statistics
import subprocess
from functools import partial
from typing import Any

import nbformat
from nbclient import NotebookClient

from tools.lessons import LESSONS, run_lesson, slider_values

from .timing import duration, once, row, table


def redraw_time(slider: Any, moves: int) -> float:
    start = slider.value
    times = [once(partial(setattr, slider, "value", v)) for v in slider_values(slider, moves)]
    slider.value = start
    return statistics.median(times)


def run(quick: bool) -> None:
    table("Lessons", "Lesson", "Run All", "Redraw in the kernel, by slider (ms)")
    for name, lesson in LESSONS.items():
        client = NotebookClient(nbformat.read(lesson, as_version=4), timeout=60)
        seconds = once(partial(client.execute, stderr=subprocess.DEVNULL))
        redraws = [
            ", ".join(f"{1e3 * redraw_time(s, 5 if quick else 21):.0f}" for s in f.sliders.values())
            for f in run_lesson(name).figures
        ]
        row(lesson.stem[:2], duration(seconds), "; ".join(redraws))
