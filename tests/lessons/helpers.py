"""Ways to move a figure's sliders and to read what it shows."""

import contextlib
import itertools
import re

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from numpy.testing import assert_allclose

from tools.lessons import cells_of, run_cells, run_lesson, slider_values


@contextlib.contextmanager
def moved(figure, **values):
    before = {name: slider.value for name, slider in figure.sliders.items()}
    try:
        for name, value in values.items():
            figure.sliders[name].value = value
        yield {name: slider.value for name, slider in figure.sliders.items()}
    finally:
        for name, value in before.items():
            figure.sliders[name].value = value


def settings_of(figure):
    """Every combination of the sliders' ends, and each slider's range by itself."""
    ends = itertools.product(*(slider_values(slider, 2) for slider in figure.sliders.values()))
    yield from (dict(zip(figure.sliders, values)) for values in ends)
    for name, slider in figure.sliders.items():
        yield from ({name: value} for value in slider_values(slider, 9))


def stops_of(slider):
    """Every value that dragging the slider can give."""
    positions = np.arange(slider.min, slider.max + slider.step / 100, slider.step).round(9)
    return (10**positions if hasattr(slider, "base") else positions).tolist()


def caption_at(figure, **values):
    """Set the moving lines for these values without drawing, which makes long sweeps quick."""
    with np.errstate(all="ignore"):
        return figure.update(**{name: s.value for name, s in figure.sliders.items()} | values)


def solved(lesson, exercise):
    """The lesson's names, with this exercise's printed solution in place."""
    names = dict(run_lesson(lesson).names)
    text = "\n".join(cell.source for cell in cells_of(lesson))
    exec(re.search(rf"```python\n(def {exercise}\(.*?)```", text, re.DOTALL)[1], names)
    return names


def curves(figure):
    """The (x, y) data of each moving line, panel by panel."""
    lines = [line for axes in figure.figure.axes for line in axes.lines if line.get_animated()]
    return [line.get_xydata().T for line in lines]


def heights(figure):
    return [artist.get_height() for artist in figure.moving if isinstance(artist, Rectangle)]


def numbers(figure):
    return numbers_in(repr(figure))


def numbers_in(caption):
    return [float(n) for n in re.findall(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]\d+)?", caption)]


def wave(t, c, a, omega, gamma, order=0):
    """The oscillation and its derivatives, by complex numbers."""
    return np.imag(c * (a + 1j * omega) ** order * np.exp((a + 1j * omega) * t + 1j * gamma))


def three_weights(theta_1, theta_2):
    first, second = np.sin(np.radians([theta_1, theta_2])) ** 2
    return np.array([first, (1 - first) * second, (1 - first) * (1 - second)])


def check_tangent(f, slope):
    def check(figure, names, x):
        ends, levels = curves(figure)[1]
        assert_allclose(levels, f(x) + slope(x) * (ends - x), atol=1e-12)

    return check


def assert_in_view(figure):
    for artist in figure.moving:
        if isinstance(artist, Line2D) and "computed slope" not in artist.get_label():
            points = artist.get_xydata()
            points = points[np.isfinite(points).all(axis=1)]
            on_page = (artist.axes.transData - artist.axes.transAxes).transform(points)
            assert (
                np.abs(on_page - 0.5).max(initial=0) < 0.501 or "local slope" in artist.get_label()
            )
        elif isinstance(artist, Rectangle):
            assert artist.get_x() + artist.get_width() <= artist.axes.get_xlim()[1]


def sweep(lesson, *checks):
    """Move a lesson's figures over their sliders' ranges, and give every setting to its check."""
    run = run_lesson(lesson)
    for figure, check in zip(run.figures, checks, strict=True):
        background = figure.background.value
        for setting in settings_of(figure):
            with moved(figure, **setting) as values, np.errstate(all="ignore"):
                assert figure.error is None
                check(figure, run.names, **values)
                assert_in_view(figure)
                caption = figure.caption.get_window_extent(dpi=figure.figure.dpi)
                assert caption.x1 < figure.figure.bbox.x1, repr(figure)
        assert figure.background.value == background
        for legend in figure.figure.legends:
            box = legend.get_window_extent()
            assert not any(box.overlaps(axes.bbox) for axes in figure.figure.axes)


def assert_same_as_package(lesson, function, *inputs):
    """The lesson spells out a function of this name in a cell, and both give the same result."""
    in_cell = run_lesson(lesson).names[function.__name__]
    assert in_cell.__code__.co_filename.startswith("cell")
    assert_allclose(in_cell(*inputs), function(*inputs), rtol=1e-13)


def run_with_file(lesson, line):
    """Run a lab with this line in place of the one that names the file."""
    code = [cell.source for cell in cells_of(lesson) if cell.cell_type == "code"]
    return run_cells([re.sub(r"(?m)^FILE.*", lambda _: line, source) for source in code]).names
