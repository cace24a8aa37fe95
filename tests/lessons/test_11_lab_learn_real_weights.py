import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import Rectangle
from numpy.testing import assert_allclose

from tools.oracles import best_by_nnls

from .helpers import numbers, run_with_file, sweep

LESSON = "11_lab_learn_real_weights"


def check_grey(figure, names, red, green):
    weights = [red, (1 - red) * green, (1 - red) * (1 - green)]
    error = np.sqrt(np.mean((names["colours"] @ weights - names["greys"]) ** 2))
    assert numbers(figure)[3] == pytest.approx(error, rel=0.1)


def check_shake(figure, names, pixels):
    X, y = names["X"][:pixels], names["y"][:pixels]
    free, constrained = (image.get_array().ravel() for image in figure.moving)
    assert_allclose(free, np.linalg.lstsq(X, y)[0], atol=1e-4)
    assert_allclose(constrained, best_by_nnls(X, y), atol=1e-7)


def check_tracking(figure, names, year):
    X, y, seen = names["shares"].values, names["index"].values, names["index"].index.year < year
    x = best_by_nnls(X[seen], y[seen])
    assert_allclose(
        [a.get_width() for a in figure.moving if isinstance(a, Rectangle)], x, atol=1e-9
    )
    _, _, held_out, equal = numbers(figure)
    assert held_out == pytest.approx(100 * np.sqrt(np.mean((X @ x - y)[~seen] ** 2)), abs=0.006)
    assert equal < held_out


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_grey, check_shake, check_tracking)


def test_a_learners_file_takes_one_changed_line(tmp_path):
    file, (b, c) = tmp_path / "mine.csv", np.random.default_rng(0).random((2, 12))
    changed = (b + 3 * c) / 4 + (np.arange(12) >= 8)
    months = pd.date_range("2024-01-01", periods=12, freq="MS")
    pd.DataFrame({"month": months, "A": changed, "B": b, "C": c}).to_csv(file, index=False)
    names = run_with_file(LESSON, f"FILE, CHANGE_AT = {str(file)!r}, '2024-09-01'")
    assert_allclose(names["difference"], np.arange(12) >= 8, atol=1e-12)
