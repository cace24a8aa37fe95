import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from ad_lesson import fit_curve, jacobian
from ad_lesson.checks import Question
from ad_lesson.fitting.printing import plus_minus
from tools.everyday_fits import FITS, bell, careless_starts, coverage, measure, smoothed
from tools.nist import read_problem


def test_nists_certified_fits(outside_data):
    files = sorted((outside_data / "nist").glob("*.dat"))
    assert files
    for file in files:
        model, x, y, starts, values, errors = read_problem(file)
        for start in starts:
            fit = fit_curve(model, x, y, start)
            assert_allclose(fit.parameters, values, rtol=1e-6, err_msg=file.name)
            # NIST's errors assume independent noise of one size, which some of its data lack.
            J = jacobian(model)(fit.parameters, x)
            units = np.linalg.norm(J, axis=0)
            sigma = np.linalg.norm(fit.residuals) / np.sqrt(len(y) - len(start))
            usual = sigma * np.linalg.norm(np.linalg.pinv(J / units), axis=1) / units
            assert_allclose(usual, errors, rtol=2e-3, err_msg=file.name)
            if "independent" in repr(fit):
                assert_allclose(fit.standard_errors, errors, rtol=2e-3, err_msg=file.name)
            assert (fit.standard_errors > 0.998 * errors).all(), file.name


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
    assert_allclose(fit.covariance / np.outer(units, units), covariance, rtol=1e-4)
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
    assert "± inf: the data cannot fix" in repr(fit)


@pytest.mark.parametrize(
    ("model", "start", "cause"),
    [
        (lambda p, x: p[0] * np.exp(-((x - p[1]) ** 2)), [1, 1e9], "no effect"),
        (lambda p, x: p[0] * x, [1, 1], r"p\[1\] has no effect"),
        (lambda p, x: p[0] - 2 * np.round(p[0], 9) + 0 * x + Y, [1], "no step lowers"),
        (lambda p, x: np.log(p[0] * x), [1], r"not finite at or near y\[0\]"),
        (lambda p, x: np.where(x > 2, np.nan, p[0]), [1], r"not finite at or near y\[25\]"),
        (lambda p, x: Y - np.exp(p[0]) * x - x, [1], "cannot fix every parameter|no effect"),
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


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("time of a fall", [9.8]),  # these four have a root or a power at x = 0
        ("Hill", [90, 10, 2]),
        ("Hill, as a ratio", [90, 10, 2]),
        ("threshold", [1, 1]),
        ("decay time", [1, 1]),  # the first descent runs away
        ("two decay rates", [1, 1, 1, 1]),  # it stops on a saddle
        ("sine", [1, 1, 1]),  # it stops in a false valley
        ("half-life", [0, 0]),  # the model has no value
    ],
)
def test_exact_data_give_the_truth(name, start):
    model, x, truth = FITS[name]
    fit = fit_curve(model, x, model(truth, x + 1e-100), start)
    assert_allclose(fit.residuals, 0, atol=1e-9)
    if name != "sine":  # whose phase may differ by whole turns
        assert_allclose(np.sort(fit.parameters), np.sort(truth), rtol=1e-8)


@np.errstate(all="ignore")
def test_everyday_fits_from_careless_starts_are_right_or_refused():
    rng, refused = np.random.default_rng(0), []
    for name, (model, x, truth) in FITS.items():
        y = measure(model(truth, x), rng)
        best = curve_fit(lambda x, *p, model=model: model(p, x), x, y, truth)[0]
        least = np.sqrt(np.mean((y - model(best, x)) ** 2))
        for start in careless_starts(truth, rng)[::2]:
            try:
                assert fit_curve(model, x, y, start).rms < 1.001 * least, (name, start)
            except ValueError:
                refused.append(name)
    assert len(refused) <= 4, refused


def test_a_fit_that_runs_away_is_refused():
    with pytest.raises(ValueError, match="did not settle.*cannot fix every parameter"):
        fit_curve(lambda p, x: p[0] * x / (p[1] + x), X, X + 0.05 * X**2, [1, 1])


def test_a_false_valley_with_no_way_out_is_refused():
    t = np.linspace(0, 100, 2000)
    with pytest.raises(ValueError, match="misses most"):
        fit_curve(lambda p, t: p[0] * np.sin(p[1] * t), t, np.sin(20 * t), [1, 1])


@pytest.mark.parametrize("start", [[1, 1, 1, 1], [10, 1, 1, 1], [1, 2.5, 1, 10]])
def test_other_starts_do_not_end_on_an_alias(start):
    model, hours, truth = FITS["daily temperature"]
    y = measure(model(truth, hours), np.random.default_rng(0))
    assert abs(fit_curve(model, hours, y, start).parameters[1]) == pytest.approx(24, abs=0.1)


def test_a_careful_start_keeps_its_valley():
    y = bell(X, 1, 1, 0.2) + bell(X, 1.5, 3, 0.2)
    fit = fit_curve(lambda p, x: bell(x, *p) + 0.2, X, y, [0.8, 1, 0.15])
    assert fit.parameters[1] == pytest.approx(1, abs=0.01)


def test_a_weak_trend_is_fitted_from_any_start():
    y = 0.2 * X + np.sin(9 * X)
    assert_allclose(fit_curve(np.polyval, X, y, [50, 50]).parameters, np.polyfit(X, y, 1))


@pytest.mark.parametrize(
    ("model", "start"),
    [
        (lambda x, tau: np.exp(-x / tau), [1]),
        (lambda x, a: np.sqrt(x) / a, [1]),
        (lambda x, a, tau: a * np.exp(-x / tau), [1, 1]),
        (lambda x, p: p[0] * np.exp(-x / p[1]), [1, 1]),
        (lambda x, *p: p[0] * np.exp(-x / p[1]), [1, 1]),
    ],
)
def test_scipys_order_is_named(model, start):
    with pytest.raises(Question, match="in that order, not SciPy's"):
        fit_curve(model, X, np.exp(-X / 3), start)


@pytest.mark.parametrize("model", [lambda p, x: np.exp(-x / p), lambda p, x: np.exp(-p / 9 * x)])
def test_one_bare_parameter_in_the_right_order_is_fitted(model):
    assert fit_curve(model, X, np.exp(-X / 3), [1]).parameters == pytest.approx([3])


@pytest.mark.parametrize(
    "noise", ["Counts, on a decay", "5%, on a decay", "Smoothed over 10, on a line"]
)
def test_two_errors_cover_the_truth_when_the_noise_is_uneven_or_smooth(noise):
    assert coverage(noise, samples=40, trials=150, seed=0)[0] >= 0.85


def test_equal_independent_noise_keeps_scipys_errors():
    assert coverage("Equal, on a decay", samples=40, trials=150, seed=0)[2] > 0.94


def test_a_narrow_peak_gets_an_error_bar_of_the_right_size():
    x, rng, truth = np.arange(500.0), np.random.default_rng(0), [300, 265, 4, 10]

    def peak(p, x):
        return bell(x, *p[:3]) + p[3]

    fits = [fit_curve(peak, x, rng.poisson(peak(truth, x)), truth) for _ in range(60)]
    scatter = np.std([fit.parameters for fit in fits], axis=0)
    ratios = np.median([fit.standard_errors for fit in fits], axis=0) / scatter
    assert ((0.7 < ratios) & (ratios < 2)).all()


@pytest.mark.parametrize("sigma", [0.06, 0.02 + 0.05 * X])
def test_sigma_gives_scipys_weighted_fit(sigma):
    y = np.random.default_rng(1).normal(decay([3, 1.3, 0.5], X), sigma)
    each = np.broadcast_to(sigma, X.shape)
    best, covariance = curve_fit(lambda x, *p: decay(p, x), X, y, [3, 1, 0], each, True)
    fit = fit_curve(decay, X, y, [1, 1, 1], sigma=sigma)
    assert_allclose(fit.parameters, best, rtol=1e-5)
    assert_allclose(fit.covariance, covariance, rtol=1e-3)
    assert_allclose(fit.residuals, y - decay(best, X), atol=1e-5)
    assert "of size sigma" in repr(fit)


def test_a_sigma_that_is_far_too_small_does_not_shrink_the_errors():
    fit = fit_curve(decay, X, Y, [1, 1, 1], sigma=0.005)
    assert_allclose(fit.covariance, fit_curve(decay, X, Y, [1, 1, 1]).covariance, rtol=1e-5)
    assert "times sigma" in repr(fit)


def test_with_no_sample_to_spare_only_sigma_gives_error_bars():
    assert np.isinf(fit_curve(np.polyval, [0, 1], [3, 5], [1, 1]).standard_errors).all()
    fit = fit_curve(np.polyval, [0, 1], [3, 5], [1, 1], sigma=0.1)
    assert_allclose(fit.covariance, [[0.02, -0.01], [-0.01, 0.01]])


@pytest.mark.parametrize("sigma", [0, -1, np.nan, X, [1, 2], np.ones((50, 1))])
def test_a_bad_sigma_is_refused(sigma):
    with pytest.raises(ValueError, match="sigma"):
        fit_curve(decay, X, Y, [1, 1, 1], sigma=sigma)


def test_many_samples_give_the_same_fit_as_lstsq():
    x = np.linspace(0, 1, 2 * 4096 + 1)  # the last piece of the QR has one row
    y = np.random.default_rng(0).normal(x**2, 0.1)
    best, covariance = np.polyfit(x, y, 2, cov=True)
    fit = fit_curve(np.polyval, x, y, [1, 0, 0])
    assert_allclose(fit.parameters, best)
    assert_allclose(fit.covariance, covariance)


def test_the_printout_says_what_it_assumed():
    rng, exact = np.random.default_rng(0), decay([900, 1.3, 5], X)
    for y, words in [
        (exact, "independent noise of one size"),
        (rng.normal(exact, 5), "independent noise of one size"),
        (rng.normal(exact, 0.05 * exact), "noise that varies with the fitted value"),
        (smoothed(exact, 8, rng), "correlated residuals"),
    ]:
        assert words in repr(fit_curve(decay, X, y, [900, 1, 0]))


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (1.234567, 7.7e-5, "1.234567 ± 0.000077"),
        (12345.6, 234, "12350 ± 230"),
        (-0.001, 0.5, "0.00 ± 0.50"),
        (6.6261e-34, 1.2e-36, "(6.626 ± 0.012) × 10^-34"),
        (2.998e8, 3e6, "(2.998 ± 0.030) × 10^8"),
        (9.8, 1e-15, "9.8 ± 0"),
        (2.5, np.inf, "2.5 ± inf"),
        (0, 0, "0 ± 0"),
    ],
)
def test_values_and_errors_are_written_as_in_a_lab_report(value, error, text):
    assert plus_minus(value, error) == text


def test_two_overlapping_peaks_that_merge_in_the_first_descent_are_parted():
    def peaks(p, x):
        return sum(h * np.exp(-(((x - at) / w) ** 2)) for h, at, w in (p[:3], p[3:6])) + p[6]

    x, truth = np.linspace(3, 6, 181), [1.35e5, 4.21, 0.12, 5.2e4, 4.53, 0.15, 2100]
    y = peaks(truth, x) + np.random.default_rng(0).normal(0, 450, len(x))
    fit = fit_curve(peaks, x, y, [1e5, 4, 0.2, 1e5, 4.5, 0.2, 0])
    assert fit.rms < 480 and sorted(fit.parameters[[1, 4]]) == pytest.approx([4.21, 4.53], abs=0.01)
