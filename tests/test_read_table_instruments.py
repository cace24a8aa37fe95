"""Oscilloscopes' files with settings beside the data, and logs from Arduino's serial monitor."""

import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from ad_lesson import read_table
from ad_lesson.tables import Question

ROWS = [[20 * i, 500 + i * i] for i in range(20)]
STAMP = "10:15:02.120 -> "


def log(row):
    return "\n".join(row.format(*each) for each in ROWS)


@pytest.mark.parametrize(
    ("top", "row", "names"),
    [
        ("Ready\n", "{}, {}", ["column 1", "column 2"]),
        ("Ready\n", "t:{},y:{}", ["t", "y"]),
        ("Rate: 50\n", "t: {}\ty: {}", ["t", "y"]),
        ("", STAMP + "t:{} y:{}", ["clock", "t", "y"]),
        ("10:15:01.980 -> t,y\n", STAMP + "{},{}", ["clock", "t", "y"]),
        ("", STAMP + "{} {}", ["clock", "column 2", "column 3"]),
        ("", "x = {}, y = {}", ["x", "y"]),
        ("", "aX = {} | aY = {} | ", ["aX", "aY"]),
        ("MPU6050 Found!\n\n", "Gyro X: {} Gyro Y: {}", ["Gyro X", "Gyro Y"]),
        ("y:499\n", "t (ms):{} y:{}", ["t (ms)", "y"]),
        ("t, y\n", STAMP + "{}, {}", ["clock", "t", "y"]),
        (f"{STAMP}Starting up\n{STAMP}t\ty\n", STAMP + "{}\t{}", ["clock", "t", "y"]),
        (f"{STAMP}Starting up\n", "10:15:02:120 -> {},{}", ["clock", "column 2", "column 3"]),
    ],
)
def test_a_serial_monitors_log(read, top, row, names):
    table = read(top + log(row))
    assert (list(table), table.iloc[:, -2:].to_numpy().tolist()) == (names, ROWS)
    if "clock" in names:
        assert set(table["clock"]) == {pd.Timedelta("10:15:02.120")}


def test_a_greeting_above_whole_numbers_leaves_only_the_question_about_the_comma(read):
    text = "Ready\n" + log("{},{}")
    with pytest.raises(Question, match="may be a decimal mark"):
        read(text)
    table = read(text, decimal=".")
    assert (list(table), table.to_numpy().tolist()) == (["column 1", "column 2"], ROWS)


@pytest.mark.parametrize("row", ["t: {} ms a: {} m/s^2", "t={}ms, a={} m/s^2"])
def test_a_logs_readings_may_have_units(read, row):
    table = read(log(row))
    assert_array_equal(table, ROWS)
    assert table.attrs["units"] == {"t": "ms", "a": "m/s^2"}


def test_one_reading_to_a_line(read):
    assert read("Angle: 1.250\nAngle: 2.500")["Angle"].tolist() == [1.25, 2.5]
    assert read(f"{STAMP}12 cm\n{STAMP}13 cm")["column 2"].tolist() == [12, 13]


def test_a_log_keeps_its_messages_its_gaps_and_its_line_numbers(read):
    text = "Ready\nt:0 y:1\nPaused\nt:nan y:nan\n\nt:2 y:3\nt:3 y:4\nt:4"
    table = read(text, line_numbers=True)
    assert_array_equal(table, [[0, 1], [nan, nan], [2, 3], [3, 4]])
    assert list(table.index) == [2, 4, 6, 7]
    assert table.attrs["notes"] == ["# Ready", "# Paused", "# t:4"]


def test_labels_that_change_places_are_not_read_by_position(read):
    with pytest.raises(Question, match="Line 5 "):
        read("x:1.5,y:2\n" * 4 + "y:2,x:1.5\nx:1.5,y:2")


@pytest.mark.parametrize("rows", [4, 2000])
@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("x:1.5 y:2", "x:1.5"),
        ("x:1.5 y:2", "x:1.5 y:ovf"),
        ("x:1.5 y:2", "x:1.x:1.5 y:2"),
        (STAMP + "1.5,2", STAMP + "2"),
        (STAMP + "1.5,2", STAMP + "1.5,ovf"),
    ],
)
def test_a_damaged_line_of_a_log_is_named(read, usual, odd, rows):
    with pytest.raises(Question, match=f"Line {rows + 1} "):
        read("\n".join([usual] * rows + [odd] + [usual] * 4))


def test_readings_on_lines_of_their_own_are_not_merged(read):
    with pytest.raises(Question, match="the same readings"):
        read("x: 1\ny: 2\n" * 5)


def test_a_table_with_colons_is_not_a_log(read):
    assert read("t,note\n1,gain=5\n2,gain=6")["note"].tolist() == ["gain=5", "gain=6"]
    assert list(read("Rate: 50\nGain: 2\nMass: 3\nt,y\n0,1\n1,2")) == ["t", "y"]


def scope(settings, rows=20):
    settings = settings + [",,"] * (rows - len(settings))
    return [f"{each},{i / 2},{-i}," for i, each in enumerate(settings)]


SETTINGS = ["Record Length,20,", "Sample Interval,0.5,", "Source,CH1,"]
RECORD = [[i / 2, -i] for i in range(20)]


def test_an_oscilloscopes_settings_may_stand_beside_the_record(read):
    table = read("\n".join(scope(SETTINGS)))
    assert_array_equal(table, RECORD)
    assert table.attrs["notes"] == ["Record Length 20", "Sample Interval 0.5", "Source CH1"]


@pytest.mark.parametrize("rows", [20, 3000])
def test_settings_that_are_all_numbers_are_not_a_column(read, rows):
    settings = ['"Record Length",20,"Points"', '"Sample Interval",0.5,s', '"",,', "Offset,-2,s"]
    table = read("\n".join(scope(settings, rows)))
    assert_array_equal(table, [[i / 2, -i] for i in range(rows)])
    assert table.attrs["notes"] == [
        "Record Length 20 Points",
        "Sample Interval 0.5 s",
        "Offset -2 s",
    ]


def test_each_channel_may_have_settings_of_its_own(read):
    table = read("\n".join(f"{line},{line}" for line in scope(SETTINGS)))
    assert_array_equal(table, [row + row for row in RECORD])


def test_settings_beside_named_columns_and_in_a_workbook(read, tmp_path):
    lines = [",,,t,v", *scope(SETTINGS)]
    assert read("\n".join(lines)).equals(pd.DataFrame(RECORD, columns=["t", "v"], dtype=float))
    cells = pd.Series(lines).str.split(",", expand=True)
    cells.to_excel(tmp_path / "scope.xlsx", header=False, index=False)
    assert_array_equal(read_table(tmp_path / "scope.xlsx"), RECORD)


def test_a_column_that_ends_early_is_not_taken_for_settings(read):
    table = read("1.5,2,0\n2.5,3,1\n" + ",,2\n" * 10)
    assert_array_equal(table[:3], [[1.5, 2, 0], [2.5, 3, 1], [nan, nan, 2]])


def test_a_real_tektronix_file(outside_data):
    path = outside_data / "records" / "tektronix.csv"
    table = read_table(path)
    assert_allclose(table, pd.read_csv(path, header=None, usecols=[3, 4]), rtol=1e-15)
    assert len(table.attrs["notes"]) == 15


def test_a_line_of_units_may_be_marked_as_a_comment(tmp_path):
    (tmp_path / "log.txt").write_text("#Time\tPos\n#[s]\t[au]\n0.5\t437\n1.25\t438\n")
    assert read_table(tmp_path / "log.txt").attrs["units"] == {"Time": "s", "Pos": "au"}
