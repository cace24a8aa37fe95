import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from ad_lesson import data, figures, fit_curve, fit_oscillation
from ad_lesson.tables import Question
from tools.lessons import cells_of, run_cell, run_cells, run_lesson

from .helpers import caption_at, curves, numbers, numbers_in, solved, stops_of, sweep

LESSON = "10_lab_fit_an_oscillation"


def check_gauss_newton(figure, names, omega, step):
    p = np.array([0.5, -0.1, omega, 0, 0])
    by_descent, by_newton = (
        p - 0.3 * names["gradient"](names["loss"])(p),
        names["gauss_newton_step"](p),
    )
    for (_, losses), reached in zip(curves(figure)[2:], [by_descent, by_newton]):
        assert losses[min(step, 1)] == pytest.approx(min(names["loss"](reached if step else p), 1))


def check_error_bars(figure, names, correlation):
    row = np.linalg.solve(names["J"].T @ names["J"], names["J"].T)[2]
    lags = np.abs(np.subtract.outer(np.arange(len(row)), np.arange(len(row))))
    expected = np.sqrt(row @ correlation**lags @ row / (row @ row))
    assert numbers(figure)[1] == pytest.approx(expected, rel=0.12)


def check_cure(figure, names, correlation):
    (omegas, sigmas), *_ = curves(figure)
    far = omegas > 10  # from the notch that the fit leaves
    turn = np.exp(1j * omegas[far] * np.diff(names["t"]).mean())
    expected = 0.03 * np.sqrt(1 - correlation**2) / np.abs(1 - correlation * turn)
    assert_allclose(sigmas[far], expected, rtol=0.15)


def check_pendulum(figure, names, degrees):
    (t, measured), (_, fitted), (_, residuals) = curves(figure)
    exact = solve_ivp(
        lambda t, s: [s[1], -9.81 * np.sin(s[0]) - 0.2 * s[1]],
        (0, 20),
        [np.radians(degrees), 0],
        t_eval=t,
        rtol=1e-8,
    )
    assert_allclose(data.pendulum(t, degrees), np.degrees(exact.y[0]), atol=0.02)
    assert_allclose((measured - fitted) / np.sqrt(np.mean((measured - fitted) ** 2)), residuals)
    assert ("pattern" in repr(figure)) == (degrees > 21.5)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_gauss_newton, check_error_bars, check_cure, check_pendulum)


def test_each_verdict_on_gauss_newton_is_true_of_its_step():
    figure, lucky = run_lesson(LESSON).figures[0], 0
    best = run_lesson(LESSON).names["fit"].rms ** 2
    for omega in stops_of(figure.sliders["omega"])[1::2]:
        for step in 0, 1, 2, 5, 10, 20:
            caption, losses = caption_at(figure, omega=omega, step=step), curves(figure)[3][1]
            assert ("same first guess" in caption) == (step == 0)
            assert ("came within" in caption) == (losses[-1] < 1.01 * best)
            assert ("off the chart" in caption) == (losses[-1] == 1)
            assert "raised" not in caption or losses[-1] > losses[-2]
            assert "lowered" not in caption or losses[-1] < losses[-2]
            assert "came within" in caption or not (4.3 <= omega <= 4.8 and step >= 10)
        lucky += "came within" in caption and not 4.2 < omega < 4.9
    assert 0 < lucky < 5
    caption_at(figure)


def test_what_the_text_says_of_the_error_bars_and_the_wide_swing():
    _, failure, cure, wide = run_lesson(LESSON).figures
    assert 65 < numbers_in(caption_at(failure, correlation=0.5))[0] < 75
    assert numbers_in(caption_at(failure, correlation=0.9))[0] < 50
    for correlation in stops_of(cure.sliders["correlation"])[::3]:
        assert numbers_in(caption_at(cure, correlation=correlation))[1] > 90
    captions = {degrees: caption_at(wide, degrees=degrees) for degrees in range(5, 121, 5)}
    assert all(("pattern" in text) == (degrees >= 25) for degrees, text in captions.items())
    assert (np.diff([numbers_in(text)[0] for text in captions.values()][1:]) > 0).all()
    for figure in failure, cure, wide:
        caption_at(figure)


def test_the_cells_agree_with_the_package():
    lab = run_lesson(LESSON).names
    errors = list(fit_oscillation(lab["t"], lab["y"]).standard_errors.values())
    assert_allclose(lab["errors"], errors[:5], rtol=1e-5)
    general = fit_curve(lab["model"], lab["t"], lab["y"], lab["start"])
    assert_allclose([general.parameters, general.standard_errors], [lab["p"], lab["errors"]], 1e-5)
    smooth = fit_oscillation(lab["t"], lab["y_smooth"])
    assert lab["honest_error"] == pytest.approx(smooth.standard_errors["omega"], rel=0.2)
    assert lab["smooth_fit"].standard_errors[2] == pytest.approx(lab["honest_error"], rel=0.2)
    known = fit_curve(lab["model"], lab["t"], lab["y"], lab["start"], sigma=0.03)
    assert_allclose(known.standard_errors, lab["errors"] * 0.03 / lab["sigma"], rtol=1e-4)
    assert 2 * lab["plain_error"] < abs(lab["omega"] - 4.43) < 2 * lab["honest_error"]
    length = solved(LESSON, "pendulum_length")["pendulum_length"](lab["fit"].period, errors[5])
    assert abs(length[0] - 0.5) < 5e-4 and length[1] < 5e-4


CALL = "record = data.Record(my_table, signal=None, start=None, end=None, period=None)"


def own_cells(file, *changes):
    """Run the imports and the learner's cells, with the file's name and these changes."""
    code = [cell.source for cell in cells_of(LESSON) if cell.cell_type == "code"]
    first = next(i for i, source in enumerate(code) if "\nFILE = " in source)
    named = re.sub(r"(?m)^FILE.*", lambda _: f"FILE = {str(file)!r}", code[first])
    for old, new in changes:
        assert named.count(old) == 1, old
        named = named.replace(old, new)
    run = run_cells([code[0], named, *code[first + 1 :]])
    return run.names["record"], run.names["my_fit"], *run.shown[-2:]


def phone():
    """Simulated: 4 s still, 3 s in the hand, 20 s of swing with a period of 1.6 s, and a grab."""
    t, rng = np.arange(0, 30, 0.02), np.random.default_rng(0)
    swing = np.exp(-t / 40) * np.sin(2 * np.pi * (t - 7) / 1.6) * ((t > 7) & (t < 27))
    held = ((t > 4) & (t < 7)) | (t > 27)
    x, y, z = (
        share * swing
        + held * np.convolve(rng.normal(0, 0.4, len(t)), np.hanning(25), "same")
        + rng.normal(0, 0.004, len(t))
        for share in (0.05, 1, 0.02)
    )
    return t, x, y, z, np.sqrt(x**2 + y**2 + z**2)


def layouts():
    """For each app: the columns, how they are saved, and the time, signal and unit to find."""
    t, x, y, z, size = phone()
    gyroscope = {f"Gyroscope {axis} (rad/s)": v for axis, v in zip("xyz", [x, y, z])}
    phyphox = {"Time (s)": t, **gyroscope, "Absolute (rad/s)": size}
    found = "Time (s)", "Gyroscope y (rad/s)", " s."
    yield phyphox, dict(float_format="%.9E", quoting=1), found
    yield phyphox, dict(sep=";", decimal=","), found
    nanoseconds = 1_710_412_800 * 10**9 + (t * 1e9).astype(int)
    logger = {"time": nanoseconds, "seconds_elapsed": t, "z": z, "y": y, "x": x}
    yield logger, {}, ("seconds_elapsed", "y", " s.")
    clock = (pd.Timestamp("2026-01-01 14:03") + pd.to_timedelta(t, "s")).strftime("%H:%M:%S:%f")
    toolbox = {"time": clock.str[:-3], "gFx": x, "gFy": y, "gFz": z, "TgF": size}
    yield toolbox, dict(float_format="%.4f"), ("time", "gFy", " s.")
    tail = np.where(t < 28, 1, np.nan)
    capstone = {"Time (s) Run #1": t * tail, "Angle (rad) Run #1": y * tail}
    capstone |= {"Time (s) Run #2": t, "Angle (rad) Run #2": x}
    yield capstone, dict(sep=";", decimal=","), ("Time (s) Run #1", "Angle (rad) Run #1", " s.")
    yield {"t": t, "x": y, "y": y**2}, dict(sep="\t"), ("t", "x", "in the units of 't'")


@pytest.mark.parametrize(("columns", "options", "expected"), list(layouts()))
def test_an_uncut_file_from_each_app(tmp_path, columns, options, expected):
    pd.DataFrame(columns).to_csv(tmp_path / "Raw Data.csv", index=False, **options)
    record, fit, overview, verdict = own_cells(tmp_path / "Raw Data.csv")
    time, signal, unit = expected
    assert (record.time, record.signal) == (time, signal)
    assert fit.period == pytest.approx(1.6, rel=1e-3)
    assert fit.stretch == pytest.approx((7, 27), abs=0.5)
    assert repr(signal) in repr(overview) and "swings freely from 7" in repr(overview)
    assert unit in repr(verdict) and numbers(verdict)[0] == pytest.approx(1.6, rel=1e-3)
    axes = verdict.figure.axes[0]
    assert axes.get_xlabel().startswith(time) and axes.get_ylabel() == signal


@pytest.mark.parametrize(
    ("name", "signal", "period"),
    [
        ("capstone_damped.csv", "Angle, Ch 1+2 (rad) Run #1", 1.41),
        ("arduino_imu_bifilar.csv", "xGyro", 4209),
        ("arduino_encoder_90deg.csv", "angle", 1.07),
        ("arduino_encoder_overflow.csv", "angle", 1.246),
        ("picoscope_ring.csv", "Channel A", 0.611),
        ("scope_sine.csv", "CH1", 0.005004),
        ("arduino_rlc_short.txt", "column 2", 1397),
        ("tracker_spring.txt", "y", 0.9057),
        ("phyphox_gyro_pendulum.csv", "Rotation y (rad/s)", 1.66),
    ],
)
def test_real_files(outside_data, name, signal, period):
    record, _, _, verdict = own_cells(outside_data / "records" / name)
    assert record.signal == signal and numbers(verdict)[0] == pytest.approx(period, rel=0.005)


T = np.arange(0, 12, 1 / 30)
ANGLE = 0.3 * np.exp(-T / 20) * np.sin(2 * np.pi * T / 1.35)
ANGLE += np.random.default_rng(0).normal(0, 0.002, len(T))
VIDEO = {"t": T, "x": np.sin(ANGLE), "y": -np.cos(ANGLE)}


def saved(folder, columns, **options):
    pd.DataFrame(columns).to_csv(folder / "mine.csv", index=False, **options)
    return folder / "mine.csv"


@pytest.mark.parametrize(
    ("time", "per_second", "unit"), [("time_s", 1, "s"), ("millis", 1000, "ms"), ("t / s", 1, "s")]
)
def test_the_period_has_the_unit_in_the_clocks_name(tmp_path, time, per_second, unit):
    *_, verdict = own_cells(saved(tmp_path, {time: T * per_second, "y": ANGLE}))
    period = re.match(rf"The period is ([\d.]+) ± [\d.]+ {unit}\.", repr(verdict))[1]
    assert float(period) == pytest.approx(1.35 * per_second, rel=1e-3)


def test_the_line_for_a_video_gives_the_angle(tmp_path):
    changes = [("# my_table = data", "my_table = data")]
    changes += [("start=None, end=None", "start=2, end=11")]
    record, fit, *_ = own_cells(saved(tmp_path, VIDEO), *changes)
    assert_allclose(record.y, ANGLE[60:331], atol=1e-12)
    assert record.unit(record.signal) == "rad" and fit.period == pytest.approx(1.35, rel=1e-3)
    assert not re.search(r"\de-\d", repr(record))


def test_a_column_that_repeats_twice_points_to_a_better_one(tmp_path):
    *_, overview, verdict = own_cells(saved(tmp_path, VIDEO), ("signal=None", 'signal="y"'))
    assert all("A rival in 'x' has the period 1.35" in repr(shown) for shown in (overview, verdict))


def test_the_cell_has_a_place_for_each_answer(tmp_path):
    columns = {"t": T, "angle (°)": np.degrees(ANGLE)}
    with pd.ExcelWriter(tmp_path / "runs.xlsx") as workbook:
        for sheet in "Run 1", "Run 2":
            pd.DataFrame(columns).to_excel(workbook, sheet_name=sheet, index=False)
    for file in tmp_path / "runs.xlsx", saved(tmp_path, columns, encoding="cp1252"):
        with pytest.raises(Question) as asked:
            own_cells(file)
        answer = re.findall(r"\w+=[\"'].*?[\"']", str(asked.value))[-1]
        record, *_ = own_cells(file, ("= read_table(FILE)", f"= read_table(FILE, {answer})"))
        assert record.signal == "angle (°)"


@pytest.mark.parametrize(
    ("t", "says"),
    [
        (T % 6, r"starts again after 180 rows(?s:.*)\[:180\]"),
        ((1000 * T + 60_010) % 2**16, "starts again after 166 rows"),
        (np.floor(T), "Rows with the same time(?s:.*)one unit of 't' holds about 30 "),
    ],
)
def test_a_clock_that_would_mislead_is_refused(tmp_path, t, says):
    record, fit, *shown = own_cells(saved(tmp_path, {"t": t, "y": ANGLE}))
    assert fit is None and all(re.search(says, repr(each)) for each in [record, *shown])


@pytest.mark.parametrize(("t", "period"), [(T % 6, 1.35), (np.floor(T), 1.35 * 30)])
def test_the_advice_about_a_clock_works(tmp_path, t, period):
    file = saved(tmp_path, {"t": t, "y": ANGLE})
    lines = re.findall(r"record = data.*", repr(own_cells(file)[-1]))
    assert lines
    for line in lines:
        _, fit, *_ = own_cells(file, (CALL, line))
        assert fit.period == pytest.approx(period, rel=1e-3)


@pytest.mark.parametrize("names", [("t (s)", "x (m)", "y (m)"), ("Time", "X", "Y")])
def test_a_video_may_have_units_in_its_names_and_blank_frames(tmp_path, names):
    columns = dict(zip(names, [T, np.where(T // 1 == 4, np.nan, VIDEO["x"]), VIDEO["y"]]))
    _, fit, *_ = own_cells(saved(tmp_path, columns), ("# my_table = data", "my_table = data"))
    assert fit.period == pytest.approx(1.35, rel=1e-3)


@pytest.mark.parametrize(
    ("columns", "says"),
    [
        (VIDEO | {"y": VIDEO["y"] + 1}, "origin is not on the pivot"),
        ({"t": T, "angle": ANGLE}, "must be called x"),
    ],
)
def test_a_video_that_gives_no_angle_says_why(tmp_path, columns, says):
    with pytest.raises(Question, match=says):
        own_cells(saved(tmp_path, columns), ("# my_table = data", "my_table = data"))


def test_the_learner_can_give_the_unit_of_time():
    record = data.Record(pd.DataFrame({"frame": range(len(T)), "y": ANGLE}))
    assert re.match(
        r"The period is 1.3\d+ ± 0.000\d+ s\.", repr(figures.record_fit(record, 1 / 30))
    )
    with pytest.raises(Question, match="TIME_UNIT is 'frames'"):
        figures.record_fit(record, "frames")


@pytest.mark.parametrize("lesson", ["10_lab_fit_an_oscillation", "13_lab_fit_a_simulation"])
def test_a_refused_file_leaves_no_earlier_result(lesson):
    code = [cell.source for cell in cells_of(lesson) if cell.cell_type == "code"]
    first = next(i for i, source in enumerate(code) if "\nFILE = " in source)
    names = dict(run_lesson(lesson).names)
    with pytest.raises(Question, match="no file"):
        run_cell(re.sub("(?m)^FILE.*", "FILE = 'mistyped.csv'", code[first]), names)
    assert code[first + 1 :]
    for source in code[first + 1 :]:
        with pytest.raises(Question, match="no result, because a cell above stopped"):
            run_cell(source, names)


@pytest.mark.parametrize("t", [T[::-1], T.round(1), np.where(np.arange(360) % 100 == 50, 0, T)])
def test_a_clock_may_run_backwards_be_rounded_or_have_stray_times(tmp_path, t):
    _, fit, *_ = own_cells(saved(tmp_path, {"t": t, "y": ANGLE}))
    assert fit.period == pytest.approx(1.35, rel=1e-3)
