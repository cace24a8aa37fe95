import numpy as np

from .helpers import check_tangent, sweep

LESSON = "00_start_here"


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_tangent(lambda x: x * np.sin(x), lambda x: np.sin(x) + x * np.cos(x)))
