"""From key press to picture in JupyterLab, beside `interact` with pyplot. Needs Chromium."""

import statistics
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from tools.browser import FIGURE, run_all, start_lab
from tools.lessons import LESSONS

from .timing import row, table

THE_USUAL_WAY = """
import matplotlib.pyplot as plt, numpy as np
from ipywidgets import interact
from ad_lesson.oscillation import position, velocity

@interact(omega=(0.5, 5, 0.02))
def plot(omega=3):
    t, (figure, row) = np.linspace(0, 5, 250), plt.subplots(1, 2, figsize=(8, 3.6))
    for axes, curve, top in zip(row, (position, velocity), (6, 32)):
        axes.plot(t, curve(t, omega=omega), label=curve.__name__)
        axes.set(xlabel="time t", ylim=(-top, top))
        axes.legend(loc="upper right")
    row[1].plot(t[::5], velocity(t[::5], omega=omega), "o")
    plt.show()
"""
# Ends with the first frame that is painted after a new picture has loaded.
STOPWATCH = """figure => { window.lap = new Promise(done => addEventListener('keydown', key => {
    figure.addEventListener('load', () => requestAnimationFrame(() => setTimeout(
        () => done(performance.now() - key.timeStamp))), {capture: true, once: true});
}, {capture: true, once: true})); }"""


def latencies(figure: Any, presses: int = 6) -> list[float]:
    handle, laps = figure.locator(".noUi-handle").first, []
    handle.press("ArrowLeft")  # scrolls it into view, and leaves room to move right
    figure.page.wait_for_timeout(500)
    for press in range(presses):
        figure.evaluate(STOPWATCH)
        figure.page.keyboard.press("ArrowLeft" if press % 2 else "ArrowRight")
        laps.append(figure.page.evaluate("lap"))
        figure.page.wait_for_timeout(60)
    return laps


def run(quick: bool) -> None:
    table("Key press to picture", "Lesson", "Each figure's first slider", "interact")
    with tempfile.TemporaryDirectory() as scratch, start_lab(Path(scratch)) as lab:
        usual = nbformat.read(LESSONS["00_start_here"], as_version=4)
        usual.cells = [nbformat.v4.new_code_cell(THE_USUAL_WAY)]
        nbformat.write(usual, Path(scratch, "ad-lessons", "usual.ipynb"))
        with lab.open("usual.ipynb", device_scale_factor=2) as baseline:
            run_all(baseline)
            for lesson in [LESSONS["03_damped_oscillation"]] if quick else LESSONS.values():
                with lab.open(lesson.name, device_scale_factor=2) as page:
                    run_all(page)
                    page.wait_for_timeout(1000)
                    figures = [*page.locator(FIGURE).all(), baseline.locator(FIGURE)]
                    rounds = [[latencies(figure) for figure in figures] for _ in range(4)]
                    *ours, theirs = (statistics.median(sum(laps, [])) for laps in zip(*rounds))
                    cells = "; ".join(f"{ms:.0f} ms ({theirs / ms:.1f}×)" for ms in ours)
                    row(lesson.stem[:2], cells, f"{theirs:.0f} ms")
