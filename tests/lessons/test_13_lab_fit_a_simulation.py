import re
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.optimize import brentq, least_squares

from ad_lesson import data, figures, fit_curve
from ad_lesson.data.wide_swing import in_radians
from ad_lesson.exercises import check
from ad_lesson.figures import Alert
from ad_lesson.tables import Question
from tools.lessons import cells_of, run_cells, run_lesson

from .helpers import caption_at, curves, numbers, numbers_in, solved, stops_of, sweep

LESSON = "13_lab_fit_a_simulation"
WIDE = np.radians(120)


def motion(t, length, friction, angle, speed=0, push=0, tolerance=1e-8):
    """The angles and the speeds, by SciPy's integrator."""

    def rates(t, state):
        return [state[1], push - 9.81 / length * np.sin(state[0]) - friction * state[1]]

    options = dict(t_eval=t, method="DOP853", rtol=tolerance, atol=tolerance)
    return solve_ivp(rates, (0, t[-1]), [angle, speed], **options).y


@cache
def wide_swing(length):
    return np.degrees(motion(np.arange(321) / 20, length, 0.1, WIDE)[0])


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def check_integrators(figure, names, h):
    count, step, *errors = numbers(figure)
    assert abs(np.log2(step / h)) <= 0.5
    for (t, angles), error in zip(curves(figure), errors):
        assert len(t) == count + 1
        if np.isfinite(angles).all():
            exact = np.degrees(motion(t, 1, 0, np.radians(30), tolerance=1e-12)[0])
            assert error == pytest.approx(np.abs(angles - exact).max(), rel=0.01)


def check_forecast(figure, names, change):
    (t, simulated), (_, forecast), (parting, _) = curves(figure)
    exact = wide_swing(0.8 + change / 100)
    expected = wide_swing(0.8) + change / 100 * (wide_swing(0.8005) - wide_swing(0.7995)) / 0.001
    assert_allclose(simulated, exact, atol=0.05)
    assert np.nanmax(np.abs(forecast - expected)) < 0.1
    failed = t[np.abs(exact - expected) > 10][:1]
    assert_allclose(parting[:1], failed)
    assert numbers(figure)[2:] == pytest.approx(failed)


def check_valleys(figure, names, window, guess):
    (lengths, misses), ([start], _), ([end], [miss]), _ = curves(figure)
    early = names["t"] <= window
    assert miss == pytest.approx(rms((wide_swing(end) - np.degrees(names["y"]))[early]), abs=0.05)
    assert start == pytest.approx(guess, abs=0.003)
    on_the_way = misses[(lengths - start) * (lengths - end) <= 0]
    assert (np.diff(on_the_way) * (end - start) < 0).all()
    assert miss == misses[np.abs(lengths - end) < 0.006].min()
    assert (
        isinstance(caption_at(figure), Alert)
        == (abs(end - 0.8) > 0.01)
        == ("deepest" not in repr(figure))
    )


def check_swing_up(figure, names, target, extra, step):
    state = [0, 0]
    for push in names["plans"][30 * int(np.ceil(target / 30 - 0.5))][:step]:
        state = motion([0.1], 0.8 + extra / 100, 0.1, *state, push, 1e-6)[:, 0]
    assert numbers(figure)[:3] == pytest.approx([step / 10, *np.degrees(state)], abs=1.2)
    assert ("arrived" in repr(figure)) == (step == 40 and extra == 0)
    assert isinstance(caption_at(figure), Alert) == (step == 40 and extra != 0)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_integrators, check_forecast, check_valleys, check_swing_up)


def test_the_record_is_what_its_first_line_says():
    assert rms(np.degrees(run_lesson(LESSON).names["y"]) - wide_swing(0.8)) == pytest.approx(
        0.5, abs=0.02
    )


def test_no_damped_sine_does_better_than_the_lessons():
    lab = run_lesson(LESSON).names
    t, y = lab["t"], lab["y"]
    for omega in np.arange(2.4, 3.8, 0.2):
        rival = least_squares(lambda p: lab["damped_sine"](p, t) - y, [2, 0, omega, 1, 0])
        assert rms(rival.fun) > 0.9999 * lab["sine"].rms


def test_the_orders_of_the_three_methods():
    lab = solved(LESSON, "midpoint")
    ours = run_lesson(LESSON).figures[0]
    mine = figures.two_integrators(
        lab["simulate"], lab["midpoint"], lab["runge_kutta"], lab["pendulum"]
    )

    def errors(h):
        return np.array(
            numbers_in(caption_at(ours, h=h))[2:] + numbers_in(caption_at(mine, h=h))[2:3]
        )

    assert_allclose(errors(0.0125) / errors(0.00625), [2, 16, 4], rtol=0.1)
    assert errors(0.025)[0] > 20
    assert 0.02 < errors(0.1)[1] < 0.05


def test_the_derivative_grows_and_its_forecast_fails_sooner_for_a_larger_change():
    lab = run_lesson(LESSON)
    assert np.diff(np.abs(lab.names["slopes"][1:]).reshape(8, -1).max(axis=1)).min() > 0
    assert "to the end" in caption_at(lab.figures[1], change=1)
    until = [numbers_in(caption_at(lab.figures[1], change=cm))[2] for cm in (4, 8, 16)]
    assert until[0] > until[1] > 2 > until[2]


def test_a_short_window_has_one_valley():
    figure = run_lesson(LESSON).figures[2]
    guesses = np.array(stops_of(figure.sliders["guess"]))

    def good(window):
        captions = (caption_at(figure, window=window, guess=guess) for guess in guesses)
        return guesses[[not isinstance(caption, Alert) for caption in captions]]

    assert good(16)[[0, -1]] == pytest.approx([0.65, 1], abs=0.011)
    assert len(good(1)) == len(guesses)


def test_fit_curve_settles_in_the_false_valley_and_then_tries_other_guesses():
    lab, tried = run_lesson(LESSON).names, []

    def watched(p, t):
        if type(p) is np.ndarray:  # a trial step, and not a pass for the Jacobian
            tried.append(p[0])
        return lab["angles_for"](p[0])

    fit = fit_curve(watched, lab["t"], lab["y"], [1.3])
    assert fit.parameters == pytest.approx([0.8], abs=0.001)
    assert np.sum(np.isclose(tried, 1.11, atol=0.005)) > 3


def test_the_growing_window_ends_on_scipys_fit_and_error_bars():
    lab = run_lesson(LESSON).names
    t, y, fit = lab["t"], lab["y"], lab["fits"][-1]
    best = least_squares(lambda p: motion(t, *p)[0] - y, [0.8, 0.1, WIDE, 0], "3-point")
    errors = np.sqrt(np.diag(np.linalg.inv(best.jac.T @ best.jac)) * 2 * best.cost / (len(t) - 4))
    assert_allclose((fit.parameters - best.x) / errors, 0, atol=0.2)
    assert_allclose(fit.standard_errors, errors, rtol=0.01)
    assert fit.parameters[0] == pytest.approx(0.8, abs=0.001)


def test_a_whole_record_escapes_by_turning_up_the_friction_and_takes_more_work():
    lab = run_lesson(LESSON).names
    t, y, tried = lab["t"], lab["y"], []

    def watched(p, t):
        if type(p) is np.ndarray:  # a trial step, and not a pass for the Jacobian
            tried.append((p[1], len(t)))
        return lab["model"](p, t)

    lab["fit_growing"](watched, t, y, [1.3, 0, y[0], 0], window=1)
    growing, tried[:] = sum(steps for _, steps in tried), []
    assert fit_curve(watched, t, y, [1.3, 0, y[0], 0]).parameters[0] == pytest.approx(0.8, 0.01)
    assert max(tried)[0] > 1
    assert len(tried) * len(t) > 3 * growing


def test_only_the_held_out_swings_tell_the_frictions_apart():
    lab = run_lesson(LESSON).names
    misses, early = np.degrees([*lab["misses"].values()]), lab["early"]
    assert all(rms(miss[early]) < 0.5 for miss in misses)
    assert [rms(miss[~early]) < 1 for miss in misses] == [True, False, False]


def test_the_motor_pushes_with_the_swing_and_a_centimetre_spoils_the_plan():
    lab = run_lesson(LESSON)
    for pushes in lab.names["plans"].values():
        moves = np.diff(np.array(lab.names["driven"](pushes))[:, 0])
        assert np.mean(pushes * moves > 0) > 0.8
    assert np.diff(np.abs([*lab.names["plans"].values()]).max(axis=1)).min() > 0
    assert numbers_in(caption_at(lab.figures[3], extra=1))[1] == 185


def test_the_slopes_by_hand_are_those_of_forward_mode():
    lab = solved(LESSON, "next_slopes")
    times = np.arange(21) / 20

    def run(length):
        return np.stack(lab["simulate"](lab["euler"], lab["pendulum"](length, 0), 2, 0, times))

    slopes = 0, 0
    for angle in run(0.8)[0, :-1]:
        slopes = lab["next_slopes"](angle, *slopes, 0.8, 0.05)
    assert_allclose(slopes, lab["derivative"](run)(0.8)[:, -1])


def test_the_throw_in_the_last_solution():
    lab = solved(LESSON, "aim")
    speed = eval(re.search(r"Try `(aim.*?)`", "".join(c.source for c in cells_of(LESSON)))[1], lab)
    assert motion([0.4], 0.8, 0.1, 0, speed)[0] == pytest.approx([np.pi / 2], abs=1e-4)


def speed_first(acceleration, angle, speed, h):
    half_speed = speed + h / 2 * acceleration(angle, speed)
    half_angle = angle + h / 2 * half_speed
    return angle + h * half_speed, speed + h * acceleration(half_angle, half_speed)


@pytest.mark.parametrize(
    ("name", "answer", "is_right"),
    [
        ("midpoint", speed_first, False),
        ("next_slopes", lambda x, dx, dv, L, h: (dx + h * dv, dv), False),
        ("aim", lambda f, goal, v: brentq(lambda v: f(v) - goal, v - 4, v + 9, xtol=1e-14), True),
        ("aim", lambda f, goal, v: goal, False),
    ],
)
def test_other_answers_are_judged_rightly(name, answer, is_right):
    assert check(answer, name).passed == is_right


def own_file(file, *changes, **settings):
    """Run the last three cells with these changes and settings. Returns the fit and the figure."""
    code = [cell.source for cell in cells_of(LESSON) if cell.cell_type == "code"]
    own = code[next(i for i, source in enumerate(code) if "\nFILE = " in source) :]
    for name, value in {"FILE": repr(str(file)), **settings}.items():
        own = [
            re.sub(rf"(?m)^{name} = .*", lambda _, line=f"{name} = {value}": line, s) for s in own
        ]
    for old, new in changes:
        assert sum(source.count(old) for source in own) == 1, old
        own = [source.replace(old, new) for source in own]
    earlier = f"from {run_lesson.__module__} import run_lesson\n"
    run = run_cells([f"{earlier}globals().update(run_lesson({LESSON!r}).names)", *own])
    return run.names["unscaled"], run.shown[-1]


def assert_length(figure, millimetres, largest_error):
    length, error = numbers(figure)[:2]
    assert repr(figure).startswith("L = ")
    assert abs(length - millimetres) < 2.5 * error < 2.5 * largest_error


@pytest.mark.parametrize("settings", [{}, {"SECONDS": 16}, {"LAW": "air"}, {"LAW": "dry"}])
def test_a_real_swing_from_94_degrees_takes_only_its_name(outside_data, settings):
    _, figure = own_file(outside_data / "records/arduino_encoder_90deg.csv", **settings)
    # By its zero crossings, this pendulum's narrow swings take 1.03 s.
    assert_length(figure, 9810 * (1.03 / (2 * np.pi)) ** 2, largest_error=6)
    assert "the error bar allows for it" in repr(figure)


def recorded(time, signal, tick=1, scale=1, is_speed=False, degrees=80, noise=0.003):
    """A simulated record with uneven samples, a gap, an offset and a clock that starts late."""
    rng = np.random.default_rng(0)
    t = np.cumsum(rng.uniform(0.01, 0.04, size=600))
    t = t[(t < 3) | (t > 3.5)]
    y = motion(t + 0.3, 0.6, 0.08, np.radians(degrees))[int(is_speed)] + 0.2
    return pd.DataFrame({time: (t + 50) / tick, signal: scale * rng.normal(y, noise)})


IN_DEGREES = 180 / np.pi


@pytest.mark.parametrize(
    "table",
    [
        partial(recorded, "millis", "angle", tick=1e-3, scale=IN_DEGREES, degrees=150),
        partial(recorded, "Time (s)", "Gyroscope x (rad/s)", is_speed=True),
    ],
)
def test_a_learners_file_gives_the_true_length(tmp_path, table):
    table().to_csv(tmp_path / "mine.csv", index=False)
    fit, figure = own_file(tmp_path / "mine.csv")
    assert fit.parameters[[0, 1, 4]] == pytest.approx([0.6, 0.08, 0.2], abs=0.001)
    assert abs(fit.parameters[0] - 0.6) < 2.5 * fit.standard_errors[0]
    assert "independent noise" in repr(figure)
    assert_length(figure, 600, largest_error=1)


def test_degrees_that_are_taken_for_radians_give_no_length(tmp_path):
    narrow = recorded("t", "angle", scale=IN_DEGREES, degrees=2, noise=0.0003)
    assert "is a guess" in repr(in_radians(data.Record(narrow), 8))
    narrow.to_csv(tmp_path / "mine.csv", index=False)
    caption = repr(own_file(tmp_path / "mine.csv", SECONDS=4)[1])
    assert caption.startswith("No length") and "mm" not in caption


T = np.arange(0, 8, 1 / 30)
ANGLE, SPEED = motion(T, 0.45, 0.1, np.radians(70))
NOISE = np.random.default_rng(0).normal(0, 0.002, (3, len(T)))
X, Y = 0.45 * np.array([np.sin(ANGLE), -np.cos(ANGLE)]) + NOISE[:2] / 2
TILTED = np.outer([0.48, 0.6, -0.64], SPEED) + NOISE
VIDEO_LINE = "# my_table = data", "my_table = data"


def saved(folder, columns):
    pd.DataFrame({"t": T} | columns).to_csv(folder / "mine.csv", index=False)
    return folder / "mine.csv"


@pytest.mark.parametrize(
    ("columns", "changes", "largest_error"),
    [
        ({"angle (deg)": np.degrees(ANGLE + NOISE[0]) % 360}, [], 1),
        ({"gyro (rad/s)": np.cos(np.radians(30)) * SPEED + NOISE[0]}, [], 1),
        ({"x": X, "y": Y}, [VIDEO_LINE], 1),
        ({"x": X, "y": -Y}, [VIDEO_LINE], 1),  # pixels count downwards, so the angle wraps
        ({"x": np.cos(np.radians(30)) * X, "y": Y}, [VIDEO_LINE], 15),  # filmed at a slant
    ],
)
def test_a_troublesome_file_gives_the_true_length(tmp_path, columns, changes, largest_error):
    assert_length(own_file(saved(tmp_path, columns), *changes, SECONDS=6)[1], 450, largest_error)


def test_three_axes_are_put_together():
    names = "xGyro", "yGyro", "ZGyro"
    table = pd.DataFrame({"t": T, **dict(zip(names, TILTED)), "xAcc": NOISE[0]})
    swing = in_radians(data.Record(table, "yGyro"), 8, "rad/s")
    assert_allclose(swing.y, SPEED[-len(swing.y) :], atol=0.01)
    assert "53° off" in repr(swing)


def test_a_magnitude_gives_no_length(tmp_path):
    file = saved(tmp_path, {"Absolute (rad/s)": abs(motion(T, 0.45, 0.1, 0.4)[1] + NOISE[0])})
    with pytest.raises(Question, match="looks like a magnitude"):
        own_file(file, SECONDS=2)
    named = "signal=None", "signal='Absolute (rad/s)'"
    assert repr(own_file(file, named, SECONDS=2)[1]).startswith("No length")


def test_each_friction_can_have_its_own_parameter(tmp_path):
    mixed = "lambda v: friction * v + b_air * air(v) + b_dry * dry(v)"
    changes = [
        ("offset = p", "offset, b_air, b_dry = p"),
        ("pendulum(length, friction, LAW)", f"pendulum(length, 1, {mixed})"),
        ("swing.first_guess", "[*swing.first_guess, 0, 0]"),
    ]
    assert_length(own_file(saved(tmp_path, {"angle": ANGLE + NOISE[0]}), *changes)[1], 450, 1)


@cache
def plain_record():
    return data.Record(recorded("t", "angle"))


@pytest.mark.parametrize(
    ("time", "tick", "signal", "scale", "given"),
    [
        ("t", 1, "Theta", IN_DEGREES, ()),
        ("Zeit [ms]", 1e-3, "Winkel (°)", IN_DEGREES, ()),
        ("time_us", 1e-6, "gyro_deg_s", IN_DEGREES, ()),
        ("Time (min)", 60, "Angular velocity (radians/sec)", 1, ()),
        ("Time", 1e-3, "xGyro", IN_DEGREES, ("deg/s", "ms")),
        ("frame", 1 / 30, "sensor", 1, ("rad", 1 / 30)),
        ("millis", 1e-3, "gyro_deg", IN_DEGREES, ("°/s", 0.001)),
    ],
)
def test_units_as_people_write_them(time, tick, signal, scale, given):
    swing = in_radians(data.Record(recorded(time, signal, tick, scale)), 8, *given)
    plain = in_radians(plain_record(), 8)
    assert_allclose([swing.t, swing.y], [plain.t, plain.y], atol=1e-9)
    assert swing.is_speed == bool(re.search("yro|velocity", signal))


@pytest.mark.parametrize(
    ("table", "given", "says"),
    [
        (partial(recorded, "t", "x"), (8,), "no unit for 'x'.*UNIT"),
        (partial(recorded, "t", "angle rate"), (8,), "no unit for 'angle rate'"),
        (partial(recorded, "t", "x (m)"), (8,), r"'x \(m\)' is in m,.*video"),
        (partial(recorded, "t", "a (m/s²)"), (8, "deg"), "is in m/s², which no UNIT can change"),
        (partial(recorded, "t", "xAcc"), (8, "rad"), "is an acceleration"),
        (partial(recorded, "t", "angle (rad)"), (8, "deg"), "UNIT is 'deg', but .* is in rad"),
        (partial(recorded, "t", "w (rad/s)"), (8, "rad"), "is in rad/s"),
        (partial(recorded, "t", "xGyro"), (8, "rad"), "not named as an angle"),
        (lambda: pd.DataFrame({"t": T, "x": X, "y": Y}), (8, "rad"), "not named as an angle"),
        (partial(recorded, "t", "angle"), (8, "deg"), "may be radians"),
        (partial(recorded, "t", "gyro", scale=200, is_speed=True), (8, "rad/s"), "over the top"),
        (partial(recorded, "t (s)", "angle"), (8, None, "ms"), "TIME_UNIT is 'ms', but .* in s"),
        (partial(recorded, "t (s)", "angle"), (8, None, 0.5), "TIME_UNIT is 0.5, but"),
        (lambda: pd.DataFrame({"frame": range(80), "angle": ANGLE[::3]}), (8,), "TIME_UNIT"),
        (lambda: pd.DataFrame({"t": T // 0.999, "angle": ANGLE}), (8,), "the same time"),
        (partial(recorded, "t", "angle", scale=600), (8,), "over the top"),
        (partial(recorded, "Time", "angle", tick=1e-3), (8,), "units of 'Time'.*TIME_UNIT"),
        (partial(recorded, "t", "angle"), (8, "turns"), "UNIT is 'turns'"),
        (partial(recorded, "t", "angle"), (2,), "Raise SECONDS"),
    ],
)
def test_what_cannot_be_known_is_asked(table, given, says):
    with pytest.raises(Question, match=says):
        in_radians(data.Record(table()), *given)
