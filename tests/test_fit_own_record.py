"""Choosing the clock, the signal and the stretch of a table, and the verdict under its figure."""

import numpy as np
import pandas as pd
import pytest

from ad_lesson import data, figures, fit_oscillation, read_table
from benchmarks.swings import phone

from .swings import offered_records

T = np.arange(0, 12, 0.02)
SWING = np.exp(-T / 10) * np.sin(2 * np.pi * T)
NOISE = np.random.default_rng(0).normal(0, 0.01, len(T))
Y = SWING + NOISE


@pytest.mark.parametrize(
    ("columns", "time", "period"),
    [
        ({"index": np.arange(600), "t": T, "frame": np.arange(600), "y": Y}, "t", 1),
        ({"y": Y, "Zeit": T}, "Zeit", 1),
        ({"stamp": T[::-1], "y": Y[::-1], "note": "ok", "empty": np.nan, "one": 1}, "stamp", 1),
        ({"when": pd.Timestamp("2026") + pd.to_timedelta(T, "s"), "y": Y}, "when", 1),
        ({"y": Y}, "sample number", 50),
        ({"t": T, "leak": SWING / 50, "y": Y, "other (V)": 9 * Y}, "t", 1),
        ({"t": T, "along": np.cos(4 * np.pi * T), "y": Y / 9 + NOISE}, "t", 1),
        ({"t 1": T, "still": NOISE, "t 2": 2 * T, "y": Y, "t 3": 2 * T, "next": 2 * Y}, "t 2", 2),
        ({"t": T, "y": Y + 9 * NOISE, "x": NOISE, "r": np.hypot(Y + 9 * NOISE, NOISE)}, "t", 1),
    ],
)
def test_the_choice(columns, time, period):
    record = data.Record(pd.DataFrame(columns))
    assert (record.time, record.signal) == (time, "y")
    assert record.fit.period == pytest.approx(period, rel=0.01)


def test_the_tallest_axis_of_one_swing_is_chosen():
    table = pd.DataFrame({"t": T, "x (rad/s)": Y, "y (rad/s)": 1.2 * Y + 0.2 * np.sin(T**2)})
    assert data.Record(table).signal == "y (rad/s)"


def test_a_real_phone_gives_its_tallest_axis(outside_data):
    table = read_table(outside_data / "records" / "phyphox_gyro_pendulum.csv")
    assert data.Record(table).signal == "Rotation y (rad/s)"


def test_a_magnitude_gives_way_to_the_swing_that_it_doubles():
    table = pd.DataFrame({"t": T, "Absolute": 5 * np.abs(SWING), "y": Y})
    assert data.Record(table).signal == "y"


@pytest.mark.parametrize("walks", [False, True])
@pytest.mark.parametrize("seed", [42, 50])
def test_the_swing_beats_a_hand_or_a_walk_on_any_axis(seed, walks):
    record = data.Record(phone(np.random.default_rng(seed), walks))
    assert record.signal == "y (rad/s)" and record.fit.period == pytest.approx(1.5, rel=1e-3)


def test_columns_that_disagree_are_named_and_drawn():
    quiet = {f"still {k}": 0 * T for k in range(6)}
    table = pd.DataFrame({"t": T, "y": Y, **quiet, "z": np.sin(9 * T) / 2})
    periods = {record.signal: record.fit.period for record in offered_records(table)}
    assert periods == pytest.approx({"y": 1, "z": 2 * np.pi / 9}, rel=1e-3)
    record = data.Record(table)
    overview = figures.record_columns(record)
    assert overview.figure.axes[-1].get_title("left") == "z"
    for shown in record, overview, figures.record_fit(record):
        assert "data.Record(my_table, signal='z', period=0.698)" in repr(shown)


def test_runs_that_disagree_are_all_offered():
    table = pd.DataFrame({"t 1": T, "still": NOISE, "t 2": 2 * T, "y": Y, "t 3": T, "next": 2 * Y})
    found = [(each.time, each.signal, round(each.fit.period, 2)) for each in offered_records(table)]
    assert found == [("t 2", "y", 2), ("t 3", "next", 1)]


def test_a_magnitude_is_not_chosen_even_if_it_alone_swings():
    x, y = (1.5 + Y) * np.cos(1000 * NOISE), (1.5 + Y) * np.sin(1000 * NOISE)
    for columns in {"x": x, "y": y, "TgF": np.hypot(x, y)}, {"x": x, "Absolute": 1.5 + Y}:
        record = data.Record(pd.DataFrame({"t": T} | columns))
        assert record.fit is None and "looks like a magnitude" in record.problem


def test_what_was_removed_is_drawn():
    left, right = figures.fit_and_residuals(T, Y + T, fit_oscillation(T, Y + T)).figure.axes
    (removed,) = (line for line in left.lines if line.get_label() == "removed")
    assert np.allclose(removed.get_ydata(), T, atol=0.01)
    assert np.allclose(right.lines[0].get_ydata(), NOISE, atol=0.01)


def test_the_learner_can_choose():
    table = pd.DataFrame({"t (ms)": 1000 * T, "y": Y, "z": np.sin(9 * T), "u": 3 * T})
    record = data.Record(table, "z", 2000, 7000)
    assert record.fit.stretch == (2000, 7000) and record.fit.omega == pytest.approx(0.009)
    assert (record.swing()[1] == table["z"][100:351]).all()
    assert data.Record(table, "z", time="u").fit.omega == pytest.approx(3)
    with pytest.raises(ValueError, match="copy one of these.*'z'"):
        data.Record(table, "Z")
    with pytest.raises(ValueError, match="start must be a number"):
        data.Record(table, start="2 s")
    outside = data.Record(table, start=20_000)
    assert "runs from 0 to 11980" in repr(figures.record_columns(outside))


def test_a_record_with_no_swing_is_still_drawn():
    record = data.Record(pd.DataFrame({"t": T, "$a_$ <b>": NOISE}))
    for figure in figures.record_columns(record), figures.record_fit(record):
        assert "No oscillation stands out" in repr(figure) and figure.png()
        assert (figure.figure.axes[0].lines[0].get_ydata() == NOISE).all()
    with pytest.raises(ValueError, match="No oscillation"):
        record.swing()


@pytest.mark.parametrize(
    ("y", "verdict"),
    [
        (Y, "look like independent noise"),
        (Y + 0.02 * np.sin(T**2), "The fit is close"),
        (Y + 0.3 * np.sin(3 * T**2 + 20 * T), "the model misses something"),
        (Y + T, "Removed before the fit: a baseline"),
        (Y + 0.02 * np.sin(17 * T), "The fit is close"),
        (Y + 0.3 * np.sin(17 * T), "the model misses something"),
        (Y + 0.7 * np.sin(17 * T), "A rival rhythm, with a period near"),
        (SWING + 2 * np.exp(-T / 10) * np.sin(4 * np.pi * T), "it is not a sine"),
        (np.sin(2 * np.pi * (2 * T + 0.01 * T**2)), "No damped sine keeps in step"),
    ],
)
def test_the_caption_is_a_verdict_on_this_fit(y, verdict):
    fit = fit_oscillation(T, y, period=1 if "rival" in verdict else None)
    assert verdict in repr(figures.fit_and_residuals(T, y, fit))


def test_only_the_stretch_has_a_curve_and_residuals():
    t = pd.Series(pd.Timestamp("2026") + pd.to_timedelta(np.r_[T, 12 + T], "s"), name="when")
    y = np.r_[NOISE, Y]
    left, right = figures.fit_and_residuals(t, y, fit_oscillation(t, y)).figure.axes
    for line in left.lines[-1], right.lines[0]:
        assert 12 <= line.get_xdata().min() < 12.3
    assert np.abs(right.lines[0].get_ydata()).max() < 0.05 and "when" in left.get_xlabel()


@pytest.mark.parametrize(
    ("name", "lowest", "wrap"),
    [
        ("a (°)", 0, 360),
        ("roll", -180, 360),
        ("theta", 0, 2 * np.pi),
        ("a_rad", -np.pi, 2 * np.pi),
        ("angle", -90, 180),
    ],
)
def test_an_angle_is_unwrapped(name, lowest, wrap):
    angle = lowest + wrap * (0.02 + Y / 5)
    record = data.Record(pd.DataFrame({"t": T, name: (angle - lowest) % wrap + lowest}))
    assert np.allclose(np.diff(record.y), np.diff(angle))
    assert record.fit.c == pytest.approx(wrap / 5, rel=0.01)


@pytest.mark.parametrize(
    ("name", "y"), [("output (V)", 3.1 * np.sign(Y)), ("angle", 170 * Y), ("angle", 3 * Y)]
)
def test_nothing_else_is_unwrapped(name, y):
    assert (data.Record(pd.DataFrame({"t": T, name: y})).y == y).all()


@pytest.mark.parametrize(("turn", "digits"), [(360, 0), (360, 2), (2 * np.pi, 4)])
def test_an_angle_with_any_name_is_unwrapped(turn, digits):
    table = pd.DataFrame({"t": T, "pos": np.round(turn / 5 * Y, digits) % turn})
    fit = data.Record(table).fit
    assert (fit.c, fit.a) == pytest.approx((turn / 5, -0.1), rel=0.02)


@pytest.mark.parametrize("height", [5, 6, 2 * np.pi, 300, 355, 360])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_square_wave_is_not_unwrapped(height, noise):
    y = height * ((np.sin(2 * np.pi * T) > 0) + noise * NOISE)
    assert np.array_equal(data.Record(pd.DataFrame({"t": T, "volts": y})).y, y)
