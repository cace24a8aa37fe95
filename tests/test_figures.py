import asyncio
import threading
from xml.etree import ElementTree

import numpy as np
import pytest

from ad_lesson import figures, tuples

from .lessons.helpers import assert_in_view, moved


def test_an_error_shows_in_place_as_text_and_goes_away_again():
    def fragile(x, a):
        if a > 1:
            raise ValueError("<b>$\\oops{ & \x00")
        return a * x

    figure = figures.live_plot(fragile, [0, 1], a=(1, 0, 2))
    with moved(figure, a=2):
        assert "ValueError: <b>$\\oops{ &" in "".join(
            ElementTree.fromstring(figure.foreground.value).itertext()
        )
        assert figure.png().startswith(b"\x89PNG")
    assert repr(figure) == "a = 1"


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: figures.live_plot(lambda x: ..., [0, 1]), "returns nothing yet"),
        (lambda: figures.live_plot(lambda x: [1, 2, 3], [0, 1]), "one number for each x"),
        (lambda: figures.live_plot(np.log, [0, 1]), "NaN or infinite at 1 of"),
        (lambda: figures.tangent(lambda X: X[0], 0, 1), "pair"),
        (lambda: figures.tangent(tuples.log, -9, 1), "positive value"),
    ],
)
def test_a_learners_slips_are_named_in_the_figure(make, says):
    assert says in repr(make())


def test_a_learners_curve_is_kept_in_view():
    figure = figures.live_plot(lambda x, a: np.exp(a * x) - 3, [0, 1, 2], a=(0, -5, 5))
    for a in 5, -5:
        figure.sliders["a"].value = a
        assert_in_view(figure)


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_a_learners_curve_fills_the_view_in_any_unit(size):
    figure = figures.live_plot(lambda x: size * x, [1, 2])
    assert figure.figure.axes[0].get_ylim() == pytest.approx((0.75 * size, 2.25 * size), abs=0)


def test_moves_from_another_thread_wait_for_the_cell_and_end_on_the_last_value():
    threads = []

    async def cell():
        figure = figures.live_plot(
            lambda x, a: threads.append(threading.get_ident()) or x, [0, 1], a=(0, 0, 9)
        )
        drag = threading.Thread(
            target=lambda: [setattr(figure.sliders["a"], "value", a) for a in range(9)]
        )
        drag.start()
        drag.join()
        assert repr(figure) == "a = 0"
        await asyncio.sleep(0)
        assert repr(figure) == "a = 8"

    asyncio.run(cell())
    assert threads == [threading.get_ident()] * 2
