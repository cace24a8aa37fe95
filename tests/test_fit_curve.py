import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from ad_lesson import fit_curve
from tools.nist import read_problem


def test_nists_certified_fits(outside_data):
    files = sorted((outside_data / "nist").glob("*.dat"))
    assert files
    for file in files:
        model, x, y, starts, values, errors = read_problem(file)
        for start in starts:
            fit = fit_curve(model, x, y, start)
            assert_allclose(fit.parameters, values, rtol=1e-6, err_msg=file.name)
            assert_allclose(fit.standard_errors, errors, rtol=2e-3, err_msg=file.name)


def decay(p, x):
    return p[0] * np.exp(-p[1] * x) + p[2]


X = np.linspace(0, 4, 50)
Y = decay([3, 1.3, 0.5], X) + np.random.default_rng(0).normal(0, 0.05, 50)


@pytest.mark.parametrize("start", [[1, 1, 1], [0, 0.1, 0], [100, 5, -40]])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-9, 1e12), (1e6, 1e-15)])
def test_it_agrees_with_scipy_in_any_units(start, x_unit, y_unit):
    best, covariance = curve_fit(lambda x, *p: decay(p, x), X, Y, [3, 1, 0], xtol=1e-14, ftol=1e-14)
    units = np.array([y_unit, 1 / x_unit, y_unit])
    fit = fit_curve(decay, X * x_unit, Y * y_unit, start * units)
    assert_allclose(fit.parameters / units, best, rtol=1e-6)
    assert_allclose(fit.standard_errors / units, np.sqrt(np.diag(covariance)), rtol=1e-5)
    assert_allclose(fit.predict(X * x_unit) + fit.residuals, Y * y_unit)


def test_lists_columns_tables_and_tuples():
    expected = fit_curve(decay, X, Y, [1, 1, 1]).parameters
    for model, x in [
        (decay, X.tolist()),
        (decay, pd.Series(X)),
        (lambda p, x: decay(p, x["t"].to_numpy()), pd.DataFrame({"t": X})),
        (lambda p, x: decay(p, x[0] * x[1]), (X, 1.0)),
        (lambda p, x: [decay(p, one) for one in x], X),
    ]:
        assert_allclose(fit_curve(model, x, pd.Series(Y), (1, 1, 1)).parameters, expected)
    in_rows = fit_curve(decay, X.reshape(5, 10), Y.reshape(5, 10), [1, 1, 1])
    assert in_rows.residuals.shape == (5, 10)
    assert_allclose(in_rows.parameters, expected)


def test_a_loop_whose_trial_steps_overflow():
    blown_up = []

    def growth(p, steps):
        state, states = 1.0, []
        for _ in range(steps):
            state = state + p[0] * state * state
            states.append(state)
        blown_up.append(isinstance(state, float) and not np.isfinite(state))
        return np.array(states)

    fit = fit_curve(growth, 30, growth([0.036], 30), [0.0])
    assert any(blown_up)
    assert fit.parameters == pytest.approx([0.036], rel=1e-8)


def test_parameters_that_only_act_together_have_infinite_errors():
    fit = fit_curve(lambda p, x: p[0] * p[1] * x + p[2], X, Y, [1, -2, 0])
    assert_allclose(fit.predict(X), np.polyval(np.polyfit(X, Y, 1), X))
    assert np.isinf(fit.standard_errors).tolist() == [True, True, False]
    assert "± inf" in repr(fit)


@pytest.mark.parametrize(
    ("model", "start", "cause"),
    [
        (lambda p, x: p[0] * np.exp(-((x - p[1]) ** 2)), [1, 100], "no effect"),
        (lambda p, x: p[0] * x, [1, 1], r"p\[1\] has no effect"),
        (lambda p, x: np.sqrt(p[0]) * (x + 1), [0], "derivatives are not finite"),
        (lambda p, x: p[0] - 2 * np.round(p[0], 9) + 0 * x, [1], "no step lowers"),
        (lambda p, x: np.log(p[0] * x), [1], r"model\(start, x\)\[0\] is not finite"),
        (lambda p, x: p[0] * x[:, None], [1], "one value for each y"),
        (decay, [1, np.nan, 1], r"start\[1\] is NaN"),
        (decay, np.ones(51), "cannot fix 51 parameters"),
    ],
)
def test_a_fit_that_cannot_work_names_the_cause(model, start, cause):
    with pytest.raises(ValueError, match=cause):
        fit_curve(model, X, Y, start)


def test_the_printout_says_when_the_residuals_have_a_pattern():
    assert "correlated" not in repr(fit_curve(decay, X, Y, [1, 1, 1]))
    assert "correlated" in repr(fit_curve(lambda p, x: p[0] + p[1] * x, X, Y, [1, 1]))


@pytest.mark.parametrize("start", [0, 1e-30])
def test_a_start_near_zero_does_not_shorten_the_steps(start):
    fit = fit_curve(lambda p, x: p[0] * x, X, Y, [start])
    assert fit.parameters == pytest.approx([X @ Y / (X @ X)])
