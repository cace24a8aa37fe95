import datetime as dt
import re
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from ad_lesson import read_table
from ad_lesson.tables import Question

CLEAN = "t,y\n0,1.5\n0.25,-2000.125\n0.5,3e-05\n"
NUMBERS = [[0, 1.5], [0.25, -2000.125], [0.5, 3e-5]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def advice(call, *arguments):
    """The arguments that a question offers, each as a dictionary. It must end with one."""
    with pytest.raises(Question) as question:
        call(*arguments)
    offers = re.findall(r"pass (\w+=(?:'.*?'|\w+))", message := str(question.value))
    assert message.endswith(offers[-1]) and len(re.findall(r"[.?] [A-Z]", message)) == 1
    return [eval(f"dict({each})") for each in offers]


def test_a_notebook_shows_a_question_and_no_traceback(read):
    with pytest.raises(ValueError) as refusal:
        read("t;y\n1;1,250")
    assert refusal.value._render_traceback_() == [str(refusal.value)]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t").replace("t\ty", "t    y"),
        "# " + CLEAN.replace(",", " "),
        "# " + CLEAN,
        GERMAN,
        GERMAN.replace(";", "\t"),
        GERMAN.replace("-2000", "−2.000"),
        CLEAN.replace("-2000.125", '"-2,000.125"'),
        CLEAN.replace("-2000.125", '" $(2,000.125)"'),
        't,y\n"0","1,5"\n"0,25","-2000,125"\n"0,5","3e-05"',
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",,,,,\n"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("1.5", "１．５"),
        "Swing test\n\n" + CLEAN,
        "2024\n" + CLEAN,
        '"Swing test, run 3; by the door, 2 Jan"\n' + CLEAN,
        "Sample rate,100\n\n" + CLEAN,
        CLEAN.replace("y\n", "y\n(s),V\n").replace("\n", "\r\r\n"),
        "sep=;\n" + GERMAN,
        "# made by, a logger\n" + CLEAN.replace("0.25", "# paused, then resumed\n0.25") + "# end",
        CLEAN + "\nSource: a logger, by the door\n-----\n",
        *(CLEAN.replace("y\n", f"y\n{units}\n") for units in ["(s),(m)", "V,V", "-,-", "ms,-"]),
        CLEAN.replace("y\n", "y\n# first, second\n"),
    ],
)
def test_every_way_of_saving_gives_the_same_table(read, text):
    table = read(text)
    assert list(table.columns) == ["t", "y"]
    assert_array_equal(table.to_numpy(), NUMBERS)


@pytest.mark.parametrize(
    ("text", "names", "last_row"),
    [
        (
            "Source,CH1,CH2\nSecond,Volt,Volt\n0.1,1.3,0.4",
            ["Source", "CH1", "CH2"],
            [0.1, 1.3, 0.4],
        ),
        ("x,1,2\nsecond,Volt,Volt\n0.1,1.3,0.4", ["x", "1", "2"], [0.1, 1.3, 0.4]),
        ("time (s)  y (m)\n0.1  1.5\n0.2  2.5", ["time (s)", "y (m)"], [0.2, 2.5]),
        ("time (s) y (m)\n0.1 1.5\n0.2 2.5", ["time (s)", "y (m)"], [0.2, 2.5]),
        ("# 1.5\t2.5\n0 10\n1 12\n2 11", ["column 1", "column 2"], [2, 11]),
        ("X,CH1,Start\nSequence,Volt,-2e-4\n0,1.5,\n1,2,", ["X", "CH1", "Start"], [1, 2, nan]),
        (
            "1990,1991,1992\n1991,1992,1993",
            ["column 1", "column 2", "column 3"],
            [1991, 1992, 1993],
        ),
        ("t, y\n0.1 1.5", ["t", "y"], [0.1, 1.5]),
        ("t\ty\n0\t-34\n2", ["t", "y"], [2, nan]),
        ("rank,y\n#1,5\n#2,6", ["rank", "y"], ["#2", 6]),
        (
            "m,a,b\nDez 2023,1,2\nNov 2023,3,4\nOkt 2023,5,6\nSep 2023,7,8",
            ["m", "a", "b"],
            ["Sep 2023", 7, 8],
        ),
        ("t,x,x\n1,2,3", ["t", "x", "x.1"], [1, 2, 3]),
        ("week,y\nWeek 11,1108\nWeek 12,1089", ["week", "y"], ["Week 12", 1089]),
    ],
)
def test_the_names_are_found_by_their_place(read, text, names, last_row):
    table = read(text)
    np.testing.assert_equal((list(table.columns), table.iloc[-1].tolist()), (names, last_row))


def test_units_are_kept(read):
    assert read("t,y\n(ms),V\n1,2").attrs["units"] == {"t": "ms", "y": "V"}
    table = read("t,cost,share\n1,$3.50,4%\n2,$4,5.5%")
    assert table.attrs["units"] == {"cost": "$", "share": "%"}
    assert_array_equal(table, [[1, 3.5, 4], [2, 4, 5.5]])


@pytest.mark.parametrize("upper", ["Device,Pixel", "Device:,phone", "time,field", "Run 1,Run 1"])
@pytest.mark.parametrize("lower", ["t,y", "s,mT", "t (s),y (m)"])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_two_lines_that_could_hold_the_names_raise_a_question(read, upper, lower, between):
    text = f"{upper}{between}{lower}\n0,1.5\n1,2.5"
    _, first, second = advice(read, text)
    assert list(read(text, **first).attrs["units"].values()) == lower.split(",")
    assert list(read(text, **second)) == lower.split(",")
    assert read(text, **first).to_numpy().tolist() == [[0, 1.5], [1, 2.5]]


def test_a_comma_in_a_title_does_not_split_one_column_in_two(read):
    text = "Swing, by the door\ny\n1,5\n1.250,5"
    assert {"decimal": ","} in advice(read, text)
    assert read(text, decimal=",", header_line=2)["y"].tolist() == [1.5, 1250.5]


def test_a_log_that_was_cut_off_keeps_its_two_columns(read):
    assert_array_equal(read("t,y\n0,1\n1,2\n2"), [[0, 1], [1, 2], [2, nan]])
    assert_array_equal(read("y\n0,5\n1,25\n2", decimal=","), [[0.5], [1.25], [2]])


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp932", "角速度"), ("utf-16", "角速度"), ("cp1252", "angle (°)")]
)
def test_other_encodings_are_named_and_not_guessed(read, encoding, name):
    text = CLEAN.replace("y", name)
    assert {"encoding": encoding} in advice(read, text, encoding)
    assert read(text, encoding, encoding=encoding).equals(read(text))
    assert list(read(text)) == ["t", name]


def test_a_byte_order_mark_never_ends_up_in_a_name(read):
    assert {"encoding": "utf-8-sig"} in advice(lambda: read("\ufeff" + CLEAN, encoding="utf-8"))


@pytest.mark.parametrize("gap", ["", "..", "-", "#DIV/0!", "#N/A", "#NV", "NA", "nan", "?"])
def test_a_row_with_gaps_is_a_row_wherever_it_stands(read, gap):
    table = read(f"country,gdp\nAruba,{gap}\nAndorra,{gap}\nChad,0.2\nPeru,0.3\n\nFiji,{gap}")
    assert table["country"].tolist() == ["Aruba", "Andorra", "Chad", "Peru", "Fiji"]
    assert_array_equal(table["gdp"], [nan, nan, 0.2, 0.3, nan])
    table = read(f"t,y\n0,{gap}\n{gap},2\n2,3\n3,{gap}")
    assert_array_equal(table, [[0, nan], [nan, 2], [2, 3], [3, nan]])


def test_nothing_is_dropped(read):
    assert_array_equal(read(CLEAN.removeprefix("t,y\n")), NUMBERS)
    table = read("Swing test\n" + CLEAN + "# end\nStopped by hand")
    assert table.attrs["notes"] == ["Swing test", "# end", "Stopped by hand"]
    assert_array_equal(read("y\nNA\n1.5\nNA\n2\nNA\n")["y"], [nan, 1.5, nan, 2, nan])
    assert read("name,y\n#1,2\nNA,3\nZoë,4\n")["name"].tolist() == ["#1", "NA", "Zoë"]


def times_of(read, cells, **options):
    return read("when;y\n" + "".join(f"{cell};1\n" for cell in cells), **options)["when"].tolist()


@pytest.mark.parametrize(
    ("meant", "spellings"),
    [
        ("2024-01-31", "2024-01-31|2024/1/31|31.01.2024|1/31/24|31-JAN-24|Wed, January 31st, 2024"),
        ("2024-03-01", "2024-03|Mar 2024|Mar-24|March 2024|03/2024|03.2024|2024M03|2024年3月"),
        ("2022-07-01", "Q3 2022|2022 Q3|2022-Q3|2022Q3|Q3'22"),
        (
            "2024-01-15 09:00",
            "15/01/2024 10:00 UTC+01:00|2024-01-15T10:00+01:00|2024-01-15 9:00 AM",
        ),
        ("2024-01-05 21:05", "2024-01-05 9:05 PM|2024-01-05 21:05:00 UTC|5 Jan 2024, 16:05 GMT-5"),
        ("2024-01-05 00:05:01.5", "2024-01-05 12:05:01.5 am|2024-01-05 00:05:01,500"),
    ],
)
def test_time_spellings(read, meant, spellings):
    for spelling in spellings.split("|"):
        assert times_of(read, [spelling]) == [pd.Timestamp(meant)], spelling


def test_offsets_may_change_with_the_season(read):
    times = times_of(read, ["2024-03-31 01:00:00+01:00", "2024-03-31 03:00:00+02:00"])
    assert times == [pd.Timestamp("2024-03-31 00:00"), pd.Timestamp("2024-03-31 01:00")]


def test_clock_times_run_on_past_midnight(read):
    times = times_of(read, ["23:59:59:988", "00:00:00:012"])
    assert [time.total_seconds() for time in times] == pytest.approx([86399.988, 86400.012])


def test_minutes_and_seconds_run_on_past_the_hour(read):
    times = times_of(read, ["59:59.8", "59:59.9", "00:00.0", "00:00.1"])
    seconds = [time.total_seconds() for time in times]
    assert seconds == pytest.approx([3599.8, 3599.9, 3600, 3600.1], abs=1e-6)


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        ("00:00 00:30 01:00", {"24-hour": [0, 30, 60], "mm:ss": [0, 0.5, 1]}),
        ("59:30 00:00 00:30", {"mm:ss": [59.5, 60, 60.5]}),
        ("11:30 12:59 1:00", {"24-hour": [690, 779, 60], "12-hour": [690, 779, 780]}),
        ("12:59:00 01:00:00 01:01:00", {"24-hour": [779, 60, 61], "12-hour": [779, 780, 781]}),
    ],
)
def test_a_clock_that_can_be_read_in_two_ways_raises_a_question(read, cells, minutes):
    for clock, expected in minutes.items():
        assert {"clock": clock} in advice(times_of, read, cells.split())
        times = times_of(read, cells.split(), clock=clock)
        assert [time.total_seconds() / 60 for time in times] == expected


@pytest.mark.parametrize("date", ["2024-01-15", "15/01/2024"])
def test_dates_with_a_clock_that_lacks_pm_raise_a_question(read, date):
    cells = [f"{date} 12:59", f"{date} 01:00"]
    assert advice(times_of, read, cells) == [{"clock": "24-hour"}]
    assert times_of(read, cells, clock="24-hour")[1] == pd.Timestamp("2024-01-15 01:00")
    assert times_of(read, [f"{cell} PM" for cell in cells])[1] == pd.Timestamp("2024-01-15 13:00")


def test_two_digit_years_share_a_century(read):
    years = [75, 76, 77, 99, 0]
    times = times_of(read, [f"15/01/{year:02}" for year in years])
    assert [time.year for time in times] == [1975, 1976, 1977, 1999, 2000]
    days = pd.date_range("2024-01-20", periods=20)
    assert times_of(read, days.strftime("%d/%m/%y"), dayfirst=True) == days.tolist()
    assert times_of(read, days.strftime("%y/%m/%d"), yearfirst=True) == days.tolist()
    with pytest.raises(ValueError, match="four digits"):
        times_of(read, [f"Jan {year % 100:02}".replace(" ", " 15, ") for year in range(1925, 1970)])


@pytest.mark.parametrize(
    "cells",
    [
        ["2000/01", "2001/02"],
        ["1980-89", "1990-99", "2000-09"],
        ["Mar 24", "Mar 25"],
        ["Apr 2022", "Mai 2022", "Sep 2022", "Okt 2022"],
    ],
)
def test_labels_that_only_look_like_months_stay_text(read, cells):
    assert times_of(read, cells) == cells


def day(text):
    return pd.Timestamp(text)


@pytest.mark.parametrize(
    ("text", "last_cells"),
    [
        ("t;y\n1;1,250\n2;2,500\n", [2.5, 2500]),
        ("t;y\n1;1.250\n2;2.500\n", [2500, 2.5]),
        ("Jahr\tUmsatz\n2020\t1.250\n2021\t980\n2022\t12.300", [12300, 12.3]),
        ("y\n1.250\n980\n12.300", [12300, 12.3]),
        ("1,5\n2,5\n", [2.5, 5]),
        ('shop,y\nA,"£1,108"\nB,£936\nC,"£1,250"', [1.25, 1250]),
        ("y,day\n1,01/02/2024\n", [day("2024-02-01"), day("2024-01-02")]),
        ("y,day\n1,24/01/05\n2,24/01/06", [day("2006-01-24"), day("2024-01-06")]),
    ],
)
def test_each_choice_that_an_error_offers_gives_that_reading(read, text, last_cells):
    assert [read(text, **choice).iloc[-1, -1] for choice in advice(read, text)] == last_cells


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("state,1970,1971\nUtah,1,2\nIowa,3,4\n", ["state", "1970", "1971"], 2),
        ("Report,GDP\n\nstate,1970,1971\nUtah,1,2\n", ["state", "1970", "1971"], 1),
        (",2020,2021\n1,1.5,2\n2,2,3", ["column 1", "2020", "2021"], 2),
        (",0,1,2\n0,.5,.1,.2\n1,.3,.2,.9", ["column 1", "0", "1", "2"], 2),
        ("0,1,2\n.5,.1,.2\n.3,.2,.9", ["0", "1", "2"], 2),
        ("t,1,2\n0,.1,.2\n1,.2,.9", ["t", "1", "2"], 2),
        ("Device,phone\n" + CLEAN, ["t", "y"], 3),
        ("Pendulum, run 2\n" + CLEAN, ["t", "y"], 3),
        ("Sample rate,100\nDevice,phone\n" + CLEAN, ["t", "y"], 3),
        ("Swing test, run 3; by the door, 2 Jan\n" + CLEAN, ["t", "y"], 3),
        ("Source,WDI\n\nc,code,1990,1991\nChad,TD,5,", ["c", "code", "1990", "1991"], 1),
    ],
)
def test_a_question_about_the_names_offers_their_line(read, text, names, rows):
    choice = max(advice(read, text), key=lambda choice: choice["header_line"])
    table = read(text, **choice)
    assert (list(table.columns), len(table)) == (names, rows)


def test_a_table_without_names_keeps_its_first_row(read):
    text = "Utah,1\nIowa,3\n"
    assert {"header_line": 0} in advice(read, text)
    assert read(text, header_line=0).to_numpy().tolist() == [["Utah", 1], ["Iowa", 3]]
    text = "Mass,0.5\nLength,1.2\n" + CLEAN.removeprefix("t,y\n")
    assert {"header_line": 0} in advice(read, text)
    assert_array_equal(read(text, header_line=0), NUMBERS)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN + "0.75,oops\n1,2\n", 5, "'oops'"),
        (CLEAN + "Total,7\n", 5, "'Total'"),
        (CLEAN + "#0.75,7\n", 5, "'#0.75'"),
        (CLEAN + "1,2,3\n", 5, "more cells"),
        ("month,ret\nJan,0.3\n\nFeb,oops (x)\nMar,0.1\nApr,0.2\n", 4, "oops"),
        ("t,y\n0,oops\n1,2\n2,3\n", 2, "'oops'"),
        ("t;y\n0.5;1.5\n1;1,5\n", 3, "decimal mark"),
        ("t,y\n1,$2\n2,€3\n", 3, "€3"),
        ("t x y\n1 2 3\n4 6\n7 8 9\n", 3, "too few"),
        ("day,y\n2024-02-28,1\n2024,2\n2024-03-01,3\n", 3, "'2024'"),
        ("day,y\n2024-02-28,1\nnow,2\n2024-03-01,3\n", 3, "'now'"),
        ("a b\n1 2\n3 4 5\n6 7\n", 3, "more cells"),
        ("day,y\n2024-02-28,1\n2024-02-30,2\n2024-03-01,3\n", 3, "2024-02-30"),
        ("day,y\n13/01/2024,1\n14/01/2024,2\n01/15/2024,3\n", 4, "01/15/2024"),
        (CLEAN + '"1,2\n', 5, "left open"),
    ],
)
def test_a_damaged_line_is_named_and_deleting_it_mends_the_file(read, text, line, cause):
    with pytest.raises(ValueError, match=rf"[Ll]ine {line}\b") as refusal:
        read(text)
    assert cause in str(refusal.value)
    lines = text.splitlines(keepends=True)
    assert read("".join(lines[: line - 1] + lines[line:])).iloc[:, 1].dtype == float


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("t,y\n", "no rows"),
        ("0,oops\n1,2\n2,3\n", "header_line=1"),
        ("t,x,y\n0,5,1,5\n\n0,6,1,7\n", "decimal commas"),
        ('t,y,note\n1,2,"two\nlines"\n\n2,3,\n3,oops,\n4,5,\n', "Line 6 has 'oops'"),
        ('t,y\n"' + ("1," * 200 + "\n") * 500, "left open"),
        ('n,y\n"a,1\nb,2\nc",3\nd,4\n', "line 2 is left open"),
        ("\n\n<!DOCTYPE html>\n<html>", "no rows"),
    ],
)
def test_a_damaged_file_names_its_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


@pytest.mark.parametrize("style", [str, lambda text: text.replace(",", ";").replace(".", ",")])
def test_a_long_record_is_read_as_carefully_as_a_short_one(read, style):
    rows = [[i, -i] for i in range(3000)] + [[0.5, 1.25]]
    text = "\ufeffSwing test\n\nt,y\n" + "".join(f"{t},{y}\n" for t, y in rows)
    for ending in "", ",\n", "# end, at, last, now\n", "\nSource: a logger":
        table = read(style(text + ending))
        assert_array_equal(table, rows)
        assert (list(table.columns), table.attrs["notes"][0]) == (["t", "y"], "Swing test")
    assert np.isnan(read(style(text + "1\n")).iloc[-1, -1])
    for ending in "1,oops", "1,True", "1,2,3", "1,2,3,4,5", '"1,2\n3,4"\n5,6', '"1,2':
        with pytest.raises(ValueError, match="ine 3005"):
            read(style(text + ending))


@pytest.mark.parametrize("dates", [["t"], []])
def test_a_long_record_with_gaps_takes_little_more_memory_than_pandas(tmp_path, dates):
    path, n = tmp_path / "long.csv", 100_000
    y = np.where(np.arange(n) % 100 == 7, nan, np.arange(n))
    table = pd.DataFrame({"t": pd.date_range("2024", periods=n, freq="s"), "y": y})
    table[[*dates, "y"]].to_csv(path, index=False, na_rep="NA")
    peaks = []
    for read in read_table, lambda path: pd.read_csv(path, parse_dates=dates):
        tracemalloc.start()
        assert_array_equal(read(path)["y"], y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[0] < 3 * peaks[1]


def test_workbooks(tmp_path):
    path, table = tmp_path / "TABLE.XLSX", pd.DataFrame(NUMBERS, columns=["t", "y"])
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"About": ["A swing"]}).to_excel(book, sheet_name="cover", index=False)
        table.to_excel(book, sheet_name="run", index=False, startrow=2, startcol=1)
        book.sheets["run"]["A1"] = "Swing test"
    assert read_table(path).equals(table)
    with pd.ExcelWriter(path, engine="openpyxl", mode="a") as book:
        pd.concat([table] * 4).to_excel(book, sheet_name="again", index=False)
    (choice,) = advice(read_table, path)
    assert_array_equal(read_table(path, **choice), 4 * NUMBERS)


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_workbooks_numbers_and_dates_are_never_parsed_again(tmp_path, decimal):
    book = openpyxl.Workbook()
    book.active.append(["day", "clock", "y"])
    for row in (dt.date(2024, 1, 2), 1.125), (dt.date(2024, 1, 3), 2.375), ("13/01/2024", "1,5"):
        book.active.append([row[0], dt.time(9, 30), row[1]])
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx", decimal=decimal)
    assert table["y"].tolist() == [1.125, 2.375, 1.5]
    assert table["day"].tolist() == [day("2024-01-02"), day("2024-01-03"), day("2024-01-13")]
    assert set(table["clock"]) == {pd.Timedelta(hours=9.5)}


def test_an_old_excel_workbook(request):
    table = read_table(request.path.with_name("simulated_table.xls"))
    assert (list(table.columns), table.to_numpy().tolist()) == (["t", "y"], NUMBERS)


def test_missing_foreign_and_huge_files(tmp_path):
    with pytest.raises(FileNotFoundError, match="beside the notebook"):
        read_table(tmp_path / "absent.csv")
    (tmp_path / "fake.xlsx").write_text(CLEAN)
    with pytest.raises(ValueError, match="not a workbook.*end its name in .csv"):
        read_table(tmp_path / "fake.xlsx")
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("Raw Data.csv", CLEAN)
    with pytest.raises(ValueError, match="zip archive. Unpack"):
        read_table(tmp_path / "export.zip")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "sparse.xlsx")
    with pytest.raises(ValueError, match="cell XFD1048576"):
        read_table(tmp_path / "sparse.xlsx")
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(ValueError, match="limit is 200 MB"):
        read_table(tmp_path / "huge.csv")


@pytest.mark.parametrize(
    ("name", "first_name", "layout"),
    [
        ("arduino_encoder_90deg.csv", "time", dict(skiprows=1)),
        ("arduino_encoder_overflow.csv", "timestamp", dict(skiprows=1)),
        ("arduino_imu_bifilar.csv", "Time", dict(skiprows=1)),
        ("arduino_rlc_short.txt", "column 1", dict(skiprows=1, sep=" ")),
        ("capstone_damped.csv", "Time (s) Run #1", dict(skiprows=1, sep=";", decimal=",")),
        ("phyphox_gyro_pendulum.csv", "Time (s)", dict(skiprows=1)),
        ("picoscope_ring.csv", "Time", dict(skiprows=3)),
        ("scope_sine.csv", "Source", dict(skiprows=2, usecols=range(3))),
        ("tracker_spring.txt", "t", dict(skiprows=1, sep=r"\s+")),
    ],
)
def test_real_records(outside_data, name, first_name, layout):
    path = outside_data / "records" / name
    table = read_table(path)
    assert table.columns[0] == first_name
    assert_allclose(table, pd.read_csv(path, header=None, **layout), rtol=1e-15)


@pytest.mark.parametrize("cell", ["today", "now", "2024", "20240105", "2024-02-30"])
@pytest.mark.parametrize("rows", [5, 2000])
def test_a_cell_that_is_no_date_is_an_error_on_any_line(read, cell, rows):
    with pytest.raises(ValueError, match=f"Line {rows + 2} has '{cell}'"):
        read("day,y\n" + "2024-01-05,1.5\n" * rows + f"{cell},2\n")


@pytest.mark.parametrize("cell", ["..", "#DIV/0!", "Inf", "$3", "1 500", "2024-03", "NA"])
@pytest.mark.parametrize("usual", ["1.5", "2024-01-05"])
def test_a_cell_means_the_same_on_any_line(read, cell, usual):
    def meaning(rows):
        try:
            return str(read("x,y\n" + f"{usual},1\n" * rows + f"{cell},2\n").iloc[-1, 0])
        except ValueError as error:
            return str(error).replace(str(rows + 2), "N")

    assert meaning(5) == meaning(2000)


def test_rows_can_keep_their_line_numbers(read):
    assert list(read("Title\nt,y\n1,2\n\n# pause\n3,4", line_numbers=True).index) == [3, 6]


def test_a_spreadsheets_note_may_span_lines(read):
    table = read('t,y,note\n1,2,"two\nlines"\n\n2,3,\n3,4,ok', line_numbers=True)
    assert (list(table.index), table["note"].iloc[0]) == ([2, 5, 6], "two\nlines")
