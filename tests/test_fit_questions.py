"""A record gets a period only if it has one answer, and every line that is offered works."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lsim

from ad_lesson import data, figures, fit_oscillation, read_table
from ad_lesson.checks import Question
from tools.awkward_records import AWKWARD, TURN, hand, verdict

from .swings import fit_or_only_offer, offered_fits, offered_records, periods_of_two_modes, question

T = np.arange(0, 40, 0.05)
NOISE = np.random.default_rng(0).normal(0, 0.01, len(T))
Y = np.exp(-T / 20) * np.sin(TURN * T / 1.5) + NOISE
REPAIRED = ["A video with blank frames", "A stray time", "A long gap", "It stops dead"]


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_records_get_no_wrong_number(kind):
    verdicts = {verdict(AWKWARD[kind](np.random.default_rng(seed))) for seed in range(2)}
    assert verdicts == {"right"} if kind in REPAIRED else "wrong" not in verdicts


def test_one_reading_of_zero_in_four_cycles_is_left_out():
    t = np.arange(0, 6, 1 / 30)
    for row in range(0, 180, 13):
        y = 3 + np.exp(-t / 15) * np.cos(TURN * t / 1.5)
        y[row] = 0
        fit = fit_oscillation(t, y)
        assert np.flatnonzero(~fit.used).tolist() == [row] and fit.a == pytest.approx(-1 / 15)


@pytest.mark.parametrize("dated", [False, True])
def test_beats_come_with_code_that_fits_both_modes(dated):
    y = Y + 0.8 * np.exp(-T / 20) * np.sin(TURN * T / 1.62)
    t = np.datetime64("2026-01-01") + (1000 * T).round().astype("timedelta64[ms]") if dated else T
    for period in None, 1.5:
        message = question(t, y, "The swing beats", period=period)
        assert periods_of_two_modes(message, t=t, y=y) == pytest.approx([1.5, 1.62], rel=1e-3)


def test_a_driven_stretch_is_cut_off_by_the_offered_line():
    y = np.exp(-np.maximum(T - 15, 0) / 10) * np.sin(TURN * T / 1.5) + NOISE
    (fit,) = offered_fits(T, y, "driven or pushed")
    assert 15 < fit.t0 < 18 and fit.a == pytest.approx(-0.1, rel=0.02)


def test_a_rhythm_that_does_not_fade_is_not_called_a_free_swing():
    record = data.Record(pd.DataFrame({"t": T, "y": np.sin(TURN * T) + NOISE}))
    assert "does not clearly fade" in repr(figures.record_columns(record))


def test_a_period_is_not_replaced_by_another():
    (fit,) = offered_fits(T, Y, "with a period near 4", period=4)
    assert fit.period == pytest.approx(1.5, rel=1e-3)
    assert fit_oscillation(T, Y, period=1.35).period == fit.period


def test_a_period_does_not_find_a_swing_in_noise():
    for seed in range(20):
        question(T, np.random.default_rng(seed).normal(size=len(T)), "No oscillation", period=1.5)


@pytest.mark.parametrize("period", [0, -1, "long", np.nan])
def test_a_bad_period_is_refused(period):
    with pytest.raises((ValueError, TypeError), match="period"):
        fit_oscillation(T, Y, period)
    with pytest.raises(Question, match="period"):
        data.Record(pd.DataFrame({"t": T, "y": Y}), period=period)


def test_arrays_with_two_runs_are_not_blended():
    y = np.r_[Y, np.exp(-T / 20) * np.cos(TURN * T / 1.55)]
    (fit,) = offered_fits(np.r_[T, T], y, "starts again after 800")
    assert fit.period == pytest.approx(1.5, rel=1e-3)


def test_a_larger_column_that_cannot_be_fitted_is_named():
    table = pd.DataFrame({"t": T, "a (rad)": Y / 10, "b (rad)": 10 * NOISE.cumsum()})
    (record,) = offered_records(table, "'b \\(rad\\)' moves more")
    assert record.signal == "a (rad)"


def test_a_column_that_text_has_spoilt_is_named():
    cells = [f"{value:.2f} cm" for value in Y[1:]] + ["stopped"]
    (record,) = offered_records(pd.DataFrame({"t": T, "x": cells, "y": Y}), "'x' mixes numbers")
    assert record.signal == "y"


def test_cutting_the_record_never_hides_the_question():
    table = pd.DataFrame({"t": T, "a": Y, "b": np.exp(-T / 20) * np.sin(TURN * T / 1.8)})
    records = offered_records(table, start=5, end=30)
    assert len(records) == 2
    assert all(record.fit.stretch == pytest.approx((5, 30), abs=0.1) for record in records)


@pytest.mark.parametrize(
    ("name", "signal", "period", "end"),
    [
        ("records/two_channels.txt", "Pos B", 1.418, None),
        ("records/microbit_hold.txt", "column 1", 0.568, None),
        ("records/tektronix.csv", "column 5", 0.001074, None),
        ("records/arduino_encoder_90deg.csv", "angle", 1.07, None),
        ("simulated/ruler_stiff.csv", "Gyroscope y (rad/s)", 1.05, None),
        ("simulated/ruler_stops.csv", "Gyroscope y (rad/s)", 1.05, 12),
    ],
)
def test_files_with_one_answer(outside_data, name, signal, period, end):
    record = data.Record(read_table(outside_data / name))
    fit = record.fit
    assert record.signal == signal and not (fit.rival or record.rival)
    assert abs(fit.period - period) < max(2 * fit.standard_errors["period"], 0.002 * period)
    assert end is None or fit.stretch[1] == pytest.approx(end, abs=0.5)


def test_real_beats(outside_data):
    record = data.Record(read_table(outside_data / "records/coupled_beats.txt"))
    periods = periods_of_two_modes(record.problem, record=record)
    assert record.fit is None and periods == pytest.approx([1.360, 1.412], abs=0.001)


def test_a_real_driven_swing(outside_data):
    (record,) = offered_records(read_table(outside_data / "records/torsion_driven.txt"), "driven")
    assert record.signal == "column 3"
    assert [record.fit.period, record.fit.a] == pytest.approx([1.0452, -0.047], abs=0.002)


def test_a_real_column_that_repeats_twice(outside_data):
    table = read_table(outside_data / "records/microbit_no_units.txt")
    swing, double = offered_records(table, "'column 4' repeats twice")
    assert [swing.fit.period, 2 * double.fit.period] == pytest.approx([0.93, 0.93], abs=0.01)
    assert double.rival[0] == swing.signal


def sine(period, a=-0.05, t=T):
    return np.exp(a * t) * np.cos(TURN * t / period)


@pytest.mark.parametrize("second", [1.455, 1.42])
def test_a_slow_beat_is_not_cut_at_its_node(second):
    y = sine(1.5, -0.03) + sine(second, -0.03) + NOISE
    assert periods_of_two_modes(question(T, y, "beats"), t=T, y=y) == pytest.approx(
        [second, 1.5], rel=2e-3
    )


def test_part_of_a_beat_shows_in_the_partner():
    one, other = sine(1.5, -0.03), sine(1.488, -0.03)
    record = data.Record(pd.DataFrame({"t": T, "x1": one + other + NOISE, "x2": one - other}))
    assert record.fit is None and "beat" in record.problem


@pytest.mark.parametrize("factor", [0.7, 1.25])
def test_a_touch_does_not_pass_for_friction(factor):
    fits = offered_fits(T, Y * np.where(T > 16, factor, 1), "friction alone")
    assert fits and [fit.a for fit in fits] == pytest.approx([-0.05] * len(fits), rel=0.05)


def test_a_swing_that_settles_to_a_driven_height():
    assert "levels off" in question(T, sine(1.5, 0) + 5 * sine(1.5, -0.15) + NOISE)


def test_a_range_that_ends_under_the_noise():
    fit = fit_oscillation(T, np.maximum(sine(1.5), -0.6) + NOISE / 4)
    assert fit.a == pytest.approx(-0.05, rel=0.02)


def test_a_drifting_baseline_is_no_magnitude():
    record = data.Record(pd.DataFrame({"t": T, "y": Y - T / 40}))
    assert record.fit.period == pytest.approx(1.5, rel=1e-3)


def test_a_hold_before_the_release_is_no_second_rhythm():
    t = np.arange(0, 30, 0.02)
    y = np.where(t < 6, np.clip((t - 1.8) / 2.4, 0, 1), sine(1.16, -0.116, t - 6))
    for seed in range(4):
        fit = fit_oscillation(t, np.random.default_rng(seed).normal(y, 0.01))
        assert fit.period == pytest.approx(1.16, rel=1e-3)


def test_stray_times_are_no_restart():
    t = T.copy()
    t[[100, 101, 103, 500]] = 1
    assert data.Record(pd.DataFrame({"t": t, "y": Y})).fit.period == pytest.approx(1.5, rel=1e-3)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"n": range(len(T)), "y": Y, "Durée": T}),
        pd.DataFrame({"t": T, "y": Y}).set_index("t"),
    ],
)
def test_the_time_wins_over_a_count_of_rows(table):
    assert data.Record(table).fit.period == pytest.approx(1.5, rel=1e-3)


def test_a_faint_swing_does_not_drift_in_its_quiet_tail():
    t = np.arange(0, 200, 0.02)
    for seed in range(3):
        fit = fit_oscillation(t, np.random.default_rng(seed).normal(sine(0.85, -0.1, t), 0.14))
        assert fit.drift is None and fit.period == pytest.approx(0.85, rel=0.003)


def test_glitches_that_come_in_a_cluster():
    y = Y.copy()
    y[[300, 302, 303, 307, 500, 501, 502]] = 5
    fit = fit_oscillation(T, y)
    assert np.array_equal(~fit.used, y == 5) and fit.a == pytest.approx(-0.05, rel=0.02)


def test_a_push_in_a_short_record():
    t = np.arange(0, 13, 0.02)
    y = sine(1.5, -0.09, t) * np.where(t > 6.4, 1.6, 1) + NOISE[: len(t)]
    try:
        fits = [fit_oscillation(t, y)]
    except Question:
        fits = offered_fits(t, y, "friction")
    assert fits and all(fit.a == pytest.approx(-0.09, rel=0.1) for fit in fits)


def test_an_encoders_raw_counts_are_unwrapped():
    record = data.Record(pd.DataFrame({"t": T, "raw": np.round(400 * Y + 60) % 4096}))
    assert [record.fit.c, record.fit.a] == pytest.approx([400, -0.05], rel=0.02)
    square = np.where(Y > 0, 1023.0, 0)
    assert (data.Record(pd.DataFrame({"t": T, "raw": square})).y == square).all()


def test_five_cycles_of_a_real_ring_are_not_given_an_overtones_period(outside_data):
    t, y = read_table(outside_data / "records/picoscope_ring.csv").to_numpy().T
    for start in 1, 2.5, 4, 5.5:
        kept = (t > start) & (t < start + 3.1)
        try:
            fits = [fit_oscillation(t[kept], y[kept])]
        except Question:
            fits = offered_fits(t[kept], y[kept])
        assert any(fit.period == pytest.approx(0.611, rel=0.01) for fit in fits)


def test_stamps_that_jitter_within_bursts_are_still_the_clock():
    t = np.arange(0, 20, 0.01)
    stamps = np.ceil(t / 0.06) * 0.06 + np.random.default_rng(0).normal(0, 5e-5, len(t))
    record = data.Record(pd.DataFrame({"timestamp": stamps, "y": sine(1.5, t=t)}))
    assert record.time == "timestamp" and record.fit.period == pytest.approx(1.5, rel=1e-3)


def test_a_hand_at_the_ends_is_no_slower_fundamental():
    t = np.arange(0, 50, 0.02)
    for seed in range(4):
        held = 3 * hand(np.random.default_rng(seed), len(t), 8)
        y = np.where((t > 10) & (t < 43), 0.3 * sine(1.55, -0.1, t - 10), held)
        assert fit_oscillation(t, y).period == pytest.approx(1.55, rel=1e-3)


def test_regular_pushes_do_not_pass_for_light_friction():
    t = np.arange(0, 30, 0.02)
    y = np.random.default_rng(5).normal(0, 0.01, len(t))
    for cycles, size in (0, 1), (6, 0.3), (12, 0.3), (18, 0.3):
        since = np.maximum(t - 1.4245 * cycles, 0)
        y += size * np.exp(-0.105 * since) * np.sin(TURN * since / 1.4245)
    assert all(fit.a == pytest.approx(-0.105, rel=0.15) for fit in offered_fits(t, y))


def test_a_brush_late_in_a_quick_decay_is_noticed():
    t = np.arange(0, 30, 0.02)
    y = sine(1.4245, -0.105, t) * np.where(t > 12, 0.65, 1)
    fits = offered_fits(t, np.random.default_rng(5).normal(y, 0.01), "friction alone")
    assert fits and all(fit.a == pytest.approx(-0.105, rel=0.1) for fit in fits)


@pytest.mark.parametrize("cycles", [2, 3, 4])
@pytest.mark.parametrize("loss", [0.02, 0.06])
def test_a_few_pumped_cycles_are_left_out(cycles, loss):
    release = 1.5 * cycles
    heights = np.minimum(0.5 + T / 3, 1) * np.exp(-loss / 1.5 * np.maximum(T - release, 0))
    fit = fit_or_only_offer(T, heights * np.sin(TURN * T / 1.5) + NOISE / 3)
    assert fit.t0 > release - 2  # one level cycle is too few to show a bend
    assert fit.a == pytest.approx(-loss / 1.5, rel=0.02)


def test_a_few_braked_cycles_are_left_out():
    heights = np.exp(-0.01 * T - 0.08 * np.maximum(T - 37, 0))
    fit = fit_oscillation(T, heights * np.sin(TURN * T / 1.5) + NOISE / 3)
    assert fit.stretch[1] < 38 and fit.a == pytest.approx(-0.01, rel=0.02)


def test_a_braked_tail_is_not_offered_as_a_free_swing():
    y = np.exp(-0.02 * T - 0.3 * np.maximum(T - 25, 0)) * np.sin(TURN * T / 1.5) + NOISE
    (fit,) = offered_fits(T, y, "fades at another rate")
    assert fit.a == pytest.approx(-0.02, rel=0.03)


@pytest.mark.parametrize("width", [0.15, -0.15])
def test_a_swept_drive_gets_no_line(width):
    t = np.arange(0, 120, 0.05)
    ratio = 1 + width * (t / 60 - 1)  # of the drive's frequency to the swing's own
    drive = np.exp(1j * TURN * np.cumsum(ratio) * 0.05 / 1.5)
    response = drive / (1 - ratio**2 + 0.1j * ratio)
    assert offered_fits(t, np.random.default_rng(0).normal(response.real, 0.05), "swept") == []


def test_a_short_noisy_height_is_not_taken_for_a_drifting_baseline():
    t = np.arange(0, 8, 1 / 30)
    height = (np.exp(-0.04 * t) * np.cos(TURN * t / 1.9)) ** 2
    for seed in range(20):
        table = pd.DataFrame({"t": t, "y": np.random.default_rng(seed).normal(height, 0.08)})
        assert "looks like a magnitude" in data.Record(table).problem


def test_a_free_swing_between_pumping_and_braking_is_offered():
    t = np.arange(0, 70, 0.05)
    fading = 0.03 * np.maximum(t - 20, 0) + 0.15 * np.maximum(t - 55, 0)
    y = np.minimum(0.3 + t / 20, 1) * np.exp(-fading) * np.sin(TURN * t / 1.5)
    (fit,) = offered_fits(t, np.random.default_rng(0).normal(y, 0.003))
    assert fit.a == pytest.approx(-0.03, rel=0.02)


@pytest.mark.parametrize("taps", [[7, 14, 22, 29, 36], [10, 19, 31], [12]])
def test_no_line_spans_a_tap(taps):
    heights = np.exp(-0.06 * T) * 1.25 ** np.searchsorted(taps, T)
    fits = offered_fits(T, heights * np.sin(TURN * T / 1.5) + NOISE / 2)
    assert fits and [fit.a for fit in fits] == pytest.approx([-0.06] * len(fits), rel=0.08)


def test_a_light_knock_is_noticed():
    y = np.exp(-0.02 * T) * np.where(T > 12, 0.9, 1) * np.sin(TURN * T / 1.5) + NOISE
    fits = offered_fits(T, y)
    assert fits and [fit.a for fit in fits] == pytest.approx([-0.02] * len(fits), rel=0.08)


def test_scraps_between_gaps_are_no_second_rhythm():
    t = np.arange(0, 26.3, 1 / 30)
    t = t[(t < 0.55) | (abs(t - 6.4) < 1.1) | (abs(t - 15.25) < 2.5) | (t > 21.75)]
    y = np.random.default_rng(0).normal(np.exp(-0.032 * t) * np.cos(TURN * t / 1.597), 0.015)
    assert fit_oscillation(t, y).period == pytest.approx(1.597, rel=1e-3)


def test_waving_by_hand_is_no_free_swing():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        phases = TURN * np.cumsum(1 + 0.05 * hand(rng, len(T), 30)) * 0.05 / 1.5
        y = (1 + 0.15 * hand(rng, len(T), 30)) * np.sin(phases) + NOISE
        for period in None, 1.5:
            fit = data.Record(pd.DataFrame({"t": T, "y": y}), period=period).fit
            assert fit is None or fit.kind != "free swing"


def test_modes_in_the_ratio_of_two_harmonics_still_beat():
    y = np.exp(-0.02 * T) * (np.sin(TURN * T / 1.5) + 0.7 * np.sin(TURN * T / 1.875 + 1)) + NOISE
    periods = periods_of_two_modes(question(T, y, "beats"), t=T, y=y)
    assert periods == pytest.approx([1.5, 1.875], rel=1e-3)


def test_a_height_that_levels_off_is_never_a_free_swing():
    y = (1 + np.exp(-T / 6)) * np.sin(TURN * T / 1.5) + NOISE
    question(T, y, "levels off")
    assert fit_oscillation(T, y, period=1.5).kind == "rhythm"


def test_a_drive_that_sags_is_not_offered_beside_the_free_swing():
    t = np.arange(0, 100, 0.05)
    driven = (1 + 0.15 * np.exp(-t / 40)) * np.sin(TURN * (t - 60) / 1.45)
    free = 1.03 * np.exp(-0.08 * (t - 60)) * np.sin(TURN * (t - 60) / 1.5)
    y = np.random.default_rng(0).normal(np.where(t < 60, driven, free), 0.005)
    (fit,) = offered_fits(t, y)
    assert (fit.period, fit.a) == pytest.approx((1.5, -0.08), rel=0.02)


@pytest.mark.parametrize(("when", "change"), [(4.5, 0.88 + 0.25j), (8, 0.77), (10, 1.15 - 0.1j)])
def test_one_nudge_in_a_short_swing_is_noticed(when, change):
    t = np.arange(0, 16, 1 / 30)
    y = (np.where(t > when, change, 1) * np.exp((-0.04 + 1j * TURN / 1.5) * t)).real
    fits = offered_fits(t, np.random.default_rng(0).normal(y, 0.02), "touched")
    assert fits[0].a == pytest.approx(-0.04, rel=0.1)


def test_a_spring_that_trades_its_bounce_for_a_sway_gets_no_line():
    share = np.exp(-(((T - 20) / 6) ** 2))  # of the energy, that is in the sway
    x = np.sqrt(share + 0.01) * np.sin(TURN * T / 1.5)
    y = np.sqrt(1.01 - share) * np.sin(TURN * T / 0.75)
    table = pd.DataFrame({"t": T, "x": x + NOISE, "y": y + NOISE[::-1]})
    assert offered_records(table, "a spring starts to sway") == []


def test_a_clock_with_no_name_may_start_again():
    millis = np.r_[83000 + 50 * np.arange(10), 1000 * T]
    table = pd.DataFrame({"column 1": millis, "column 2": np.r_[Y[:10], Y]})
    assert offered_records(table, "starts again")[-1].fit.period == pytest.approx(1500, rel=1e-3)


@pytest.mark.parametrize("turn", [0.5, 0.7])
def test_a_swing_that_turns_between_two_axes_gets_the_decay_of_both(turn):
    swing = np.exp(-T / 50) * np.sin(TURN * T / 1.5)
    x = swing * np.cos(turn * T / 40) + NOISE / 2
    y = swing * np.sin(turn * T / 40) + NOISE[::-1] / 2
    table = pd.DataFrame({"t": T, "x": x, "y": y})
    assert offered_records(table, r"(?s)turns between.* about (3|2.9)% a cycle.* 1\.5\.") == []
    assert data.Record(table, signal="x").fit.period == pytest.approx(1.5, rel=1e-3)


def test_a_long_gap_does_not_make_the_height_level_off():
    t = np.r_[np.arange(0, 8.5, 0.04), np.arange(52, 70, 0.04)]
    for seed in range(6):
        y = np.random.default_rng(seed).normal(np.exp(-t / 50) * np.cos(TURN * t / 1.79), 0.005)
        assert fit_oscillation(t, y).a == pytest.approx(-1 / 50, rel=0.02)


@pytest.mark.parametrize("counts", [3, 4, 6])
def test_coarse_readings_are_not_taken_for_a_push(counts):
    y = np.floor(counts * np.exp(-0.14 * T) * np.cos(TURN * T / 0.84) + 0.88)
    fit = fit_oscillation(T, y)
    assert fit.t0 == 0 and fit.standard_errors["a"] < 0.014
    assert fit.a == pytest.approx(-0.14, abs=3 * fit.standard_errors["a"])


def test_a_brief_ring_after_a_held_level_is_found():
    t = np.linspace(-2, 10, 1200)
    y = np.where(t < 0, 5, 5 * np.exp(-1.2 * t) * np.cos(TURN * t))
    fit = fit_oscillation(t, np.random.default_rng(0).normal(y, 0.04))
    assert (fit.period, fit.a) == pytest.approx((1, -1.2), rel=0.03)


def test_the_pull_before_a_hold_is_no_part_of_the_swing():
    t = np.arange(0, 30, 0.02)
    pull = (1 - np.cos(np.pi * np.clip(t - 2.6, 0, 1))) / 2
    y = 20 * np.where(t < 5.1, pull, np.exp(-0.037 * (t - 5.1)) * np.cos(TURN * (t - 5.1) / 1.57))
    for seed in range(4):
        readings = np.round(4 * np.random.default_rng(seed).normal(y, 0.05)) / 4
        assert fit_oscillation(t, readings).t0 > 5


def test_a_baseline_that_bends_is_no_slower_wave():
    t = np.arange(0, 20, 0.02)
    since = np.maximum(t - 2, 0)
    y = np.exp(-0.32 * since) * np.cos(TURN * since) + 0.6 * np.exp(-since / 2)
    fit = fit_oscillation(t, np.random.default_rng(0).normal(y, 0.005))
    assert fit.period == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize(
    ("y", "cause"),
    [(np.r_[Y[1:], np.nan], "NaN"), (Y[1:], "one y for each t"), (Y.astype(str), "numbers only")],
)
def test_a_slip_in_the_arrays_gets_a_message_and_no_traceback(y, cause):
    with pytest.raises(Question, match=cause):
        fit_oscillation(T, y)


def rung_by_a_square_wave(half, decay, edges, level):
    """A circuit with the period 1. `level` is 1 across its capacitor, and 0 across its coil."""
    t = np.linspace(0, half * edges, 2500)
    drive = (-1.0) ** ((t + 0.4 * half) // half)
    y = level * drive
    for earlier in range(4):
        since = (t + 0.4 * half) % half + earlier * half
        y -= 2 * drive * (-1) ** earlier * np.exp(decay * since) * np.cos(TURN * since)
    return t, np.random.default_rng(0).normal(y, 0.02)


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize(
    ("half", "decay", "edges"), [(6.35, -1, 6), (9.1, -0.32, 13), (4.7, -0.57, 12), (7, -0.8, 11)]
)
def test_a_ring_that_starts_anew_at_each_edge_is_no_hum(half, decay, edges, level):
    t, y = rung_by_a_square_wave(half, decay, edges, level)
    try:
        ring, *drives = [fit_oscillation(t, y)]
    except Question:
        ring, *drives = offered_fits(t, y, "rings anew")
    assert (ring.period, ring.a) == pytest.approx((1, decay), rel=0.05)
    assert [drive.period for drive in drives] == pytest.approx([2 * half] * len(drives), rel=0.01)


@pytest.mark.parametrize("width", [60, 280])
def test_a_compass_that_passes_north_is_joined_up(width):
    t = np.arange(0, 40, 0.02)
    swing = 350 + width * np.exp(-t / 20) * np.cos(TURN * t / 3)
    y = np.random.default_rng(0).normal(swing, 0.4) % 360
    names = {"np": np, "y": y}
    exec(question(t, y, "jumps by 360").splitlines()[-1], names)
    for fit in fit_oscillation(t, names["y"]), data.Record(pd.DataFrame({"t": t, "z": y})).fit:
        assert (fit.period, fit.a) == pytest.approx((3, -1 / 20), rel=0.01)


def test_a_phone_on_a_spring_needs_no_question_about_its_magnitude():
    x = 0.05 * (9.81 + Y) + NOISE[::-1]
    table = pd.DataFrame({"t": T, "x": x, "y": 9.81 + Y, "Absolute": np.hypot(x, 9.81 + Y)})
    assert data.Record(table).fit.period == pytest.approx(1.5, rel=1e-3)


@pytest.mark.parametrize("decrement", [0.7, 1, 1.3])
@pytest.mark.parametrize("before_trigger", [0.1, 0.5, 0.7])
def test_a_brief_ring_is_found_wherever_the_trigger_is(decrement, before_trigger):
    t = np.linspace(0, 14, len(T)) - 14 * before_trigger
    since = np.maximum(t, 0)
    fit = fit_oscillation(t, 4 * np.exp(-decrement * since) * np.cos(TURN * since) + 3 * NOISE)
    assert (fit.period, fit.a) == pytest.approx((1, -decrement), rel=0.02)


@pytest.mark.parametrize("decay", [0.1, 0.2, 0.35])
def test_a_slow_pull_does_not_spoil_the_fit_of_four_cycles(decay):
    t = np.linspace(-0.72, 3.8, len(T))
    pull = np.sin(np.pi / 2 * np.interp(t, [-0.5, -0.05], [0, 1])) ** 2
    swing = np.exp(-decay * t) * np.cos(TURN * t)
    fit = fit_oscillation(t, np.where(t < 0, pull, swing) + NOISE)
    assert (fit.period, fit.a) == pytest.approx((1, -decay), rel=0.02)


def test_a_question_about_a_drive_does_not_hide_that_a_column_repeats_twice():
    height = np.exp(-np.maximum(T - 15, 0) / 20)
    angle = height * np.sin(TURN * T / 1.5)
    table = pd.DataFrame({"t": T, "x (g)": 0.2 * angle + NOISE, "y (g)": 1 + 2 * angle**2 + NOISE})
    records = offered_records(table, "(?s)driven or pushed.*repeats twice")
    assert records[0].fit.period == pytest.approx(1.5, rel=1e-3)
    assert "looks like a magnitude" in data.Record(table.drop(columns="x (g)")).problem


def answered_or_offered(t, y):
    try:
        return [fit_oscillation(t, y)]
    except Question:
        return offered_fits(t, y)


def pluck(t, start, period, a):
    return (t >= start) * np.exp(a * (t - start).clip(0)) * np.cos(TURN * (t - start) / period)


@pytest.mark.parametrize("period", [0.08, 0.1, 0.117])
@pytest.mark.parametrize("height", [1.2, 1.6, 2])
def test_a_rulers_brief_second_mode_is_no_overtone_of_its_first(period, height):
    t = np.arange(0, 3, 0.001)
    y = pluck(t, 0.4, period, -1.1) + height * pluck(t, 0.4, period / 6.27, -9)
    fits = answered_or_offered(t, np.random.default_rng(0).normal(y, 0.007))
    *second_modes, first_mode = sorted(fits, key=lambda fit: fit.period)
    assert (first_mode.period, first_mode.a) == pytest.approx((period, -1.1), rel=0.02)
    assert all(fit.period == pytest.approx(period / 6.27, rel=0.03) for fit in second_modes)


def test_each_pluck_of_a_ruler_at_another_length_gets_a_line():
    t = np.arange(0, 12, 0.0025)
    periods = [0.115, 0.129, 0.144]
    y = sum(pluck(t, start, period, -1.6) for start, period in zip([1, 4.8, 8.6], periods))
    fits = offered_fits(t, np.random.default_rng(0).normal(y, 0.006))
    assert sorted(fit.period for fit in fits) == pytest.approx(periods, rel=0.002)


@pytest.mark.parametrize("pushes", [4, 6])
@pytest.mark.parametrize("a", [-0.7, -0.9, -1.2])
def test_a_bounce_after_a_few_pushes_gives_only_its_own_period_and_decay(pushes, a):
    t = np.arange(0, 19, 0.014)
    force = np.sin(TURN * t).clip(0) * (t > 3) * (t < 3 + pushes)
    _, y, _ = lsim(([1, 0, 0], [1, -2 * a, TURN**2 + a**2]), force, t)
    (fit,) = answered_or_offered(t, np.random.default_rng(0).normal(y, 0.013))
    assert (fit.period, fit.a) == pytest.approx((1, a), rel=0.05)


@pytest.mark.parametrize(("period", "turn"), [(1.24, 1.15), (1.5, 1), (1.77, 1.1)])
def test_a_phone_that_twists_gets_no_line_for_a_mix_of_swing_and_twist(period, turn):
    swing = pluck(T, 0, period, -0.03)
    twist = turn * pluck(T, 0, 8, -0.04)
    axes = swing * np.cos(twist), np.gradient(twist, T), swing * np.sin(twist)
    table = pd.DataFrame({"t": T} | {f"{name} (rad/s)": y + NOISE for name, y in zip("xyz", axes)})
    periods = sorted(record.fit.period for record in offered_records(table))
    assert periods[0] == pytest.approx(period, rel=0.01)
    assert all(min(abs(each / period - 1), abs(each / 8 - 1)) < 0.01 for each in periods)


@pytest.mark.parametrize("floor, ceiling", [(-0.75, 9), (-0.45, 9), (-0.5, 0.55)])
@pytest.mark.parametrize("scatter", [0, 0.02, 0.05])
def test_a_sensor_whose_readings_scatter_at_the_end_of_its_range(floor, ceiling, scatter):
    swing = np.exp(-0.03 * T) * np.cos(TURN * T / 1.02)
    blur = abs(np.random.default_rng(1).normal(0, scatter, len(T)))
    position = np.select([swing < floor, swing > ceiling], [floor + blur, ceiling - blur], swing)
    position += NOISE
    speed = np.gradient(position, T)
    record = data.Record(pd.DataFrame({"t": T, "Position (m)": position, "Speed (m/s)": speed}))
    assert record.signal == "Position (m)"
    assert record.fit.a == pytest.approx(-0.03, rel=0.03)


@pytest.mark.parametrize("off_resonance", [0.95, 0.96, 1.06, 1.11])
def test_a_motor_that_overshoots_and_settles_is_not_a_free_swing(off_resonance):
    t = np.arange(0, 40, 0.02)
    drive = np.sin(TURN * t / (1.7 * off_resonance))
    _, y, _ = lsim(([1], [1, 0.4, (TURN / 1.7) ** 2]), drive, t)
    y += np.random.default_rng(0).normal(0, 0.002, len(t))
    table = pd.DataFrame({"t": t, "y": y})
    record = data.Record(table)
    records = [record] if record.fit else offered_records(table)
    assert records or "The swing beats" in record.problem
    assert all(each.fit.kind != "free swing" for each in records)


@pytest.mark.parametrize("echo", [30, -30])
def test_false_echoes_in_a_tenth_of_the_readings_are_left_out(echo):
    t, y, noise = T[:240], Y[:240], NOISE[:240]
    near_top = np.sin(TURN * t / 1.5) > 0.8
    for seed in range(6):
        is_false = near_top & (np.random.default_rng(seed).random(len(t)) < 0.55)
        fit = fit_oscillation(t, np.where(is_false, echo + noise, y))
        assert not fit.used[is_false].any()
        assert (fit.period, fit.a) == pytest.approx((1.5, -0.05), rel=0.05)


@pytest.mark.parametrize(
    "own, a, motor, end",
    [(1.69, -0.176, 1.875, 21), (1.96, -0.25, 2.27, 18.5), (1.5, -0.14, 1.3, 30)],
)
def test_a_motor_that_starts_from_rest_gets_the_code_for_both_periods(own, a, motor, end):
    t = np.arange(0, end, 0.04)
    since = np.maximum(t - 3.5, 0)
    y = np.cos(TURN * since / motor) - np.exp(a * since) * np.cos(TURN * since / own)
    y += np.random.default_rng(0).normal(0, 0.02, len(t))
    periods = periods_of_two_modes(question(t, y, "The swing beats"), t=t, y=y)
    assert periods == pytest.approx(sorted([own, motor]), rel=0.01)


@pytest.mark.parametrize("drive_period", [0.94, 0.96, 1.05, 1.07])
def test_a_generator_that_is_switched_off_is_not_taken_for_the_ring_that_it_leaves(drive_period):
    t = np.arange(-60, 20, 0.01)
    drive = np.sin(TURN * t / drive_period) * (t < 0)
    _, response, _ = lsim(([0.1 * TURN**2], [1, 0.48, TURN**2]), drive, t - t[0])
    noise = np.random.default_rng(0).normal(0, 0.01, (2, len(t)))
    table = pd.DataFrame({"t": t, "CH1 (V)": drive + noise[0], "CH2 (V)": response + noise[1]})
    table = table[t > -7]
    record = data.Record(table)
    records = [record] if record.fit else offered_records(table)
    (ring,) = [each for each in records if each.fit.kind == "free swing"]
    assert ring.signal == "CH2 (V)" and ring.fit.a == pytest.approx(-0.24, rel=0.05)


def test_a_swing_with_one_tall_sample_before_a_gap_does_not_crash():
    t = np.r_[0:7, 50.6065 + np.arange(18)]
    y = [12, 9259, -4, -1441, 4, 6820, -2, -174, -115, 158, 96, -148, -83, 117, 58, -78, -76, 80]
    y += [35, -61, -49, 51, 39, -65, -26]
    assert fit_or_only_offer(t, y).period == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize("pull", [2, 3, 4])
@pytest.mark.parametrize("cycles", [3.25, 3.75, 4.25])
def test_a_cart_that_is_pulled_slowly_and_soon_stops_is_not_refused(pull, cycles):
    t = np.arange(-pull - 1.5, cycles + 0.3, 0.02)
    held = np.sin(np.pi / 2 * np.clip((t + pull + 0.5) / pull, 0, 1)) ** 2
    swing = np.maximum(1 - t / cycles, 0) * np.cos(TURN * t)
    y = np.where(t < 0, held, swing) + np.random.default_rng(0).normal(0, 0.003, len(t))
    assert fit_or_only_offer(t, y).period == pytest.approx(1, rel=0.03)
