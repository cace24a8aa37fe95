import contextlib
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import Rectangle
from numpy.testing import assert_allclose
from scipy.signal import correlate

from ad_lesson import figures
from ad_lesson.tables import Question, read_panel
from tools.lessons import cells_of, run_cell, run_cells, run_lesson
from tools.oracles import best_by_nnls

from .helpers import caption_at, curves, numbers, numbers_in, solved, stops_of, sweep

LESSON = "11_lab_learn_real_weights"
CODE = [cell.source for cell in cells_of(LESSON) if cell.cell_type == "code"]


def check_grey(figure, names, red, green):
    weights = [red, (1 - red) * green, (1 - red) * (1 - green)]
    error = np.sqrt(np.mean((names["colours"] @ weights - names["greys"]) ** 2))
    assert numbers(figure)[3] == pytest.approx(error, rel=0.1)
    mix, misses = figure.moving
    brightest = misses.to_rgba(misses.get_array().max())
    assert brightest[2] > brightest[0] or misses.get_array().max() < 1  # "blue is too bright"


def check_shake(figure, names, pixels):
    X, y = names["X"][:pixels], names["y"][:pixels]
    free, constrained = (image.get_array().ravel() for image in figure.moving)
    assert_allclose(free, np.linalg.lstsq(X, y)[0], atol=1e-4)
    assert_allclose(constrained, best_by_nnls(X, y), atol=1e-7)


def bar_widths(figure):
    return np.array([bar.get_width() for bar in figure.moving if isinstance(bar, Rectangle)])


def check_tracking(figure, names, year):
    X, y, seen = names["shares"].values, names["index"].values, names["index"].index.year < year
    x = best_by_nnls(X[seen], y[seen])
    assert_allclose(bar_widths(figure), x, atol=1e-9)
    held_out = 100 * np.sqrt(np.mean((X @ x - y)[~seen] ** 2))
    assert numbers(figure)[2] == pytest.approx(held_out, abs=0.006)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_grey, check_shake, check_tracking)


def test_the_grey_can_be_mixed_by_hand_and_needs_no_constraint():
    run = run_lesson(LESSON)
    assert numbers_in(caption_at(run.figures[0], red=0.3, green=0.84))[3] < 1
    free = np.linalg.lstsq(run.names["colours"], run.names["greys"])[0]
    assert_allclose([free, run.names["result"].x], 2 * [[0.299, 0.587, 0.114]], atol=1e-3)


def test_the_unconstrained_kernel_never_catches_up():
    figure = run_lesson(LESSON).figures[1]
    free, constrained = [], []
    for pixels in stops_of(figure.sliders["pixels"]):
        _, error, negatives, _, better, none = numbers_in(caption_at(figure, pixels=int(pixels)))
        free.append(error), constrained.append(better)
        assert negatives > none == 0
        assert 24 < np.count_nonzero(figure.moving[1].get_array()) < 72  # "a few dozen"
    assert min(free) > max(constrained)
    names = solved(LESSON, "effective_count")
    assert names["effective_count"](names["constrained"]) == pytest.approx(20, abs=3)


def test_the_blur_is_right_and_makes_no_copy_of_each_patch():
    names = dict(run_lesson(LESSON).names)
    blur = next(line for cell in CODE for line in cell.split("\n") if line.startswith("blurred ="))
    tracemalloc.start()
    exec(blur, names)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert_allclose(names["blurred"], correlate(names["sharp"], names["kernel"], "valid"))


def test_what_the_text_says_about_the_shares_holds_at_every_split():
    run = run_lesson(LESSON)
    figure, climbs_less = run.figures[2], 0
    young = run.names["shares"].columns.isin(["AAPL", "AMZN", "GOOGL"])
    for year in stops_of(figure.sliders["year"]):
        _, _, held_out, equal = numbers_in(caption_at(figure, year=int(year)))
        assert equal < held_out
        assert bar_widths(figure)[young].max() < 1 / 7
        index, mix = (values[-1] / values[0] for _, values in curves(figure)[1:])
        climbs_less += mix < index
    assert climbs_less <= 1
    shares, index, early = (run.names[name] for name in ("shares", "index", "early"))
    assert (shares[~early].corrwith(index) > shares[early].corrwith(index))[young].all()


READING = next(i for i, cell in enumerate(CODE) if "\nCHANGE_AT =" in cell)


def reading_cell(file, change_at, options=""):
    lines = f"FILE = {str(file)!r}\nCHANGE_AT = {change_at!r}"
    cell = re.sub("^FILE.*\nCHANGE_AT.*", lambda _: lines, CODE[READING], flags=re.MULTILINE)
    return cell.removesuffix(")") + options + ")"


def own_table(file, change_at, options=""):
    """Run section 4, with only the file's name and the time of the change altered."""
    return run_cells([CODE[0], reading_cell(file, change_at, options), *CODE[READING + 1 :]])


MONTHS = pd.date_range("2022-01-01", periods=24, freq="MS")
START, EFFECT = 16, -120


def shops(times):
    """Simulated sales, in which the first shop is a mix of three others until the change."""
    rng = np.random.default_rng(0)
    others = 1000 + 40 * rng.normal(size=(24, 5)).cumsum(axis=0)
    mine = (
        others[:, :3] @ [0.5, 0.3, 0.2] + rng.normal(0, 3, 24) + EFFECT * (np.arange(24) >= START)
    )
    table = pd.DataFrame(np.c_[mine, others].round(), columns=["mine", *"VWXYZ"])
    table.insert(0, "when", list(times))
    return table


def expected_effect(table):
    y, X = table["mine"].to_numpy(), table[list("VWXYZ")].to_numpy()
    return np.mean((y - X @ best_by_nnls(X[:START], y[:START]))[START:])


def saved(table, folder, name="mine.csv", **options):
    write = table.to_excel if name.endswith("xlsx") else table.to_csv
    write(folder / name, **{"index": False} | options)
    return folder / name


@pytest.mark.parametrize(
    "times",
    [
        *map(MONTHS.strftime, ["%b %Y", "%b-%y", "%m/%Y", "%m.%Y", "%Y-%m", "%Y%m", "%d %B %Y"]),
        pd.period_range("2018Q3", periods=24, freq="Q").strftime("Q%q %Y"),
        pd.date_range("2024-01-15", periods=24, freq="7D").strftime("%d/%m/%Y"),
        pd.date_range("2024-02-20", periods=24).strftime("%b %d"),
        [f"Week {week}" for week in range(1, 25)],
        [f"Wk {week % 52 + 1}" for week in range(40, 64)],
        [week % 52 + 1 for week in range(40, 64)],
        [f"{year}/{(year + 1) % 100:02}" for year in range(2000, 2024)],
        range(2000, 2024),
    ],
    ids=lambda times: str(times[START]),
)
def test_every_spelling_of_the_times_gives_the_same_effect(tmp_path, times):
    table = shops(times)
    for rows, order in (table, "order='oldest first'"), (table[::-1], "order='newest first'"):
        try:
            names = own_table(saved(rows, tmp_path), times[START]).names
        except Question as question:
            assert order in str(question)
            names = own_table(saved(rows, tmp_path), times[START], f", {order}").names
        assert names["effect"] == pytest.approx(expected_effect(table))


@pytest.mark.parametrize(
    ("change_at", "rows"),
    [("2023-05-01", 16), ("May 2023", 16), ("1 May 2023", 16), (2023, 12), ("2023Q2", 15)],
)
def test_the_change_may_be_spelled_in_another_way(tmp_path, change_at, rows):
    table = shops(MONTHS.strftime("%Y-%m")).sample(frac=1, random_state=0)
    names = own_table(saved(table, tmp_path, index=True), change_at).names
    assert names["changed"][names["before"]].index.tolist() == MONTHS[:rows].tolist()


@pytest.mark.parametrize("change_at", [2024 - 1, 2023 - 11, 2025 - 1 - 1, 1 / 1 / 2024])
def test_a_date_without_quotes_is_not_taken_for_an_earlier_year(tmp_path, change_at):
    file = saved(shops(pd.date_range("2022-01-01", periods=24, freq="2MS")), tmp_path)
    with pytest.raises(Question, match="quotes"):
        own_table(file, change_at)
    assert own_table(file, "2023").names["before"].sum() == 6


def test_the_held_out_rows_and_the_placebos_see_no_later_row(tmp_path):
    table = shops(range(24))
    run = own_table(saved(table, tmp_path), START)
    y, X = table["mine"].to_numpy(), table[list("VWXYZ")].to_numpy()
    miss = (y - X @ best_by_nnls(X[:12], y[:12]))[12:START]
    assert run.names["yardstick"] == pytest.approx(np.sqrt(np.mean(miss**2)))
    ratios = []
    for target, rest in [(y, X), *((X[:, i], np.delete(X, i, 1)) for i in range(5))]:
        squares = (target - rest @ best_by_nnls(rest[:START], target[:START])) ** 2
        ratios.append(np.sqrt(squares[START:].mean() / squares[:START].mean()))
    (placebos,) = [shown for shown in run.shown if "placebo" in repr(shown)]
    assert numbers(placebos) == pytest.approx([ratios[0], 1, 6, max(ratios[1:]), 17], rel=5e-3)


def test_small_values_keep_their_digits_and_odd_names_stay_text(tmp_path):
    table = shops(f"$\\week$ {week}" for week in range(24))
    table.iloc[:, 1:] /= 20_000
    file = saved(table.rename(columns=lambda name: f"$\\{name}^$"), tmp_path)
    run = own_table(file, START)
    assert all(shown.png() for shown in run.shown if hasattr(shown, "png"))
    (line,) = [line for cell in CODE for line in cell.split("\n") if "Mean effect" in line]
    printed = []
    exec(line.strip(), run.names | {"print": printed.append})
    assert numbers_in(printed[0])[0] == pytest.approx(expected_effect(table), rel=5e-3)


def test_an_exact_fit_is_not_ranked(tmp_path):
    table = shops(range(24))
    table["mine"] = (table["V"] + 3 * table["W"]) / 4 + (table["when"] >= START)
    run = own_table(saved(table, tmp_path), START)
    assert run.names["effect"] == pytest.approx(1)
    assert any("before the change is exact" in repr(shown) for shown in run.shown)


def test_columns_of_notes_and_totals_are_named_and_left_out(tmp_path, capsys):
    table = shops(MONTHS)
    numbers = table.iloc[:, 1:]
    table = table.assign(Total=numbers.sum(axis=1), Mean=numbers.mean(axis=1).round(1))
    table.insert(2, "Notes", ["roadworks", *[""] * 23])
    file = saved(table, tmp_path, "mine.xlsx", startrow=2, startcol=1)
    names = own_table(file, "May 2023").names
    assert names["effect"] == pytest.approx(expected_effect(table))
    names["read_panel"](file, "May 2023")
    assert "Left out ['Notes', 'Total', 'Mean']" in capsys.readouterr().out


@pytest.mark.parametrize(
    "times", [MONTHS.strftime("%b %Y"), [f"Week {i}" for i in range(24)], range(24)]
)
@pytest.mark.parametrize("label", ["", "Total"])
def test_a_row_of_totals_is_named_by_its_line(tmp_path, times, label):
    table = shops(times).astype({"when": object})
    table.loc[24] = [label, *table.iloc[:, 1:].sum()]
    for rows, line in (table, 26), (table[::-1], 2):
        with pytest.raises(ValueError, match=f"Line {line} .*[Dd]elete"):
            own_table(saved(rows, tmp_path), times[START], ", header_line=1")


def with_cell(row, column, value):
    table = shops(range(1, 25)).astype(object)
    table.loc[row, column] = value
    return table


@pytest.mark.parametrize(
    ("table", "change_at", "message"),
    [
        (with_cell(5, "W", ""), 17, "Line 7 has a gap in 'W'"),
        (with_cell(5, "W", "closed"), 17, "Line 7 has 'closed' in the column 'W'"),
        (with_cell(5, "when", 5), 17, "Line 7 repeats a time"),
        (
            with_cell(24, slice(None), [25, *shops(range(24)).iloc[:, 1:].sum()]),
            17,
            "26 is the total",
        ),
        (shops(MONTHS.strftime("%B")), "May", "Add the year"),
        (shops([*range(30, 42), *range(3, 15)]), 5, "Line 14 has '3', so the order"),
        (shops(range(24)), 2024, "from 0 to 23"),
        (shops(range(24)), 2, "At least 4"),
        (shops(range(24)), "May 2023", "not one of the times"),
        (shops(range(24)).iloc[:, :3], 16, "At least three columns"),
    ],
)
def test_a_fault_is_named_by_its_place_in_the_file(tmp_path, table, change_at, message):
    with pytest.raises(Question, match=message):
        own_table(saved(table, tmp_path), change_at)


def test_the_cell_has_a_place_for_the_argument_that_an_error_asks_for(tmp_path):
    table, file = shops(MONTHS), tmp_path / "mine.xlsx"
    with pd.ExcelWriter(file) as book:
        table[:3].to_excel(book, sheet_name="Draft", index=False)
        table.to_excel(book, sheet_name="Sales", index=False)
    with pytest.raises(ValueError) as refusal:
        own_table(file, "May 2023")
    argument = re.search("sheet='.*'", str(refusal.value))[0]
    names = own_table(file, "May 2023", f", {argument}").names
    assert names["effect"] == pytest.approx(expected_effect(table))


def test_the_simulated_effect_is_found():
    names = run_lesson(LESSON).names
    assert names["effect"] == pytest.approx(-8, abs=names["yardstick"])


def test_proposition_99_as_the_text_has_it(outside_data, tmp_path):
    text = next(cell.source for cell in cells_of(LESSON) if "A famous case" in cell.source)
    (tmp_path / "california_prop99.csv").symlink_to(outside_data / "california_prop99.csv")
    with contextlib.chdir(tmp_path):
        run_cells([CODE[0], re.search("```python\n(.*?)```", text, re.DOTALL)[1]])
        run = own_table("packs.csv", 1989)
    control, difference = run.names["control"], run.names["difference"]
    weights = pd.Series(control.x, run.names["others"].columns)
    assert np.count_nonzero(weights) == 6
    for state, weight in weights.nlargest(3).items():
        assert f"{state} ({weight:.3f})" in text
    for quoted in (
        f"{control.fun**0.5:.3f}",
        f"{run.names['effect']:.1f}",
        f"{difference[2000]:.1f}",
    ):
        assert quoted.replace("-", "−") in text
    assert any("ranks 3 of 39" in repr(shown) for shown in run.shown)


@pytest.mark.parametrize("factor", [2, 0.3])
def test_no_effect_is_given_for_a_unit_that_no_mix_can_reach(factor, capsys):
    names = dict(run_lesson(LESSON).names)
    names["changed"] = factor * (names["changed"] + 8 * ~names["before"])  # so there is no effect
    cells = cells_of(LESSON)
    start = next(i for i, cell in enumerate(cells) if cell.source.startswith("outside ="))
    code = [cell.source for cell in cells[start:] if cell.cell_type == "code"][:4]
    figure = [run_cell(source, names) for source in code][-1][0]
    assert "Mean effect" not in capsys.readouterr().out and "No mix" in repr(figure)

    run_cell(re.search("`(changed, others = .*?)`", cells[start + 1].source)[1], names)
    figure = [run_cell(source, names) for source in code][-1][0]
    assert "Mean effect" in capsys.readouterr().out and "No mix" not in repr(figure)
    assert abs(names["effect"]) < 2 * names["yardstick"]


@pytest.mark.parametrize("place", [2, 4])
def test_a_total_is_left_out_wherever_it_stands(tmp_path, place):
    table = shops(range(24))
    table.insert(place, "Total", table.iloc[:, 1:].sum(axis=1))
    panel = read_panel(saved(table, tmp_path), START)
    assert [panel.changed.name, *panel.others] == ["mine", *"VWXYZ"]


def in_euros(table):
    return table.assign(
        **{name: table[name].map("{:.0f} EUR".format) for name in table.columns[1:]}
    )


def test_a_unit_in_every_cell_gives_the_same_effect(tmp_path):
    table = shops(f"{week} wk" for week in range(24))
    for file in in_euros(table), table.assign(mine=in_euros(table)["mine"]):
        names = own_table(saved(file, tmp_path), "16 wk").names
        assert names["effect"] == pytest.approx(expected_effect(table))


def test_columns_in_different_units_are_named(tmp_path, capsys):
    table = in_euros(shops(range(24)))
    read_panel(saved(table.assign(W=table["W"].str.replace("EUR", "USD")), tmp_path), START)
    assert "'mine' is in EUR, 'W' is in USD" in capsys.readouterr().out


@pytest.mark.parametrize("first", ["when", ""])
@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["5 EUR"] * 5 + ["6 USD"] + ["5 EUR"] * 18, "line 7 has '6 USD'"),
        (["closed"] + ["5 EUR"] * 23, "line 2 has 'closed'"),
        ("about 5", "line 2 has 'about 5'"),
        ("", "it is empty"),
        (shops(range(24)).iloc[:, 1:].sum(axis=1), "it is the total"),
    ],
)
def test_no_column_takes_the_place_of_an_unusable_second_one(tmp_path, first, cells, cause):
    table = shops(MONTHS).rename(columns={"when": first})
    table.insert(1, "second", cells)
    with pytest.raises(Question, match=f"The changed one is 'second'.*{cause}"):
        read_panel(saved(table, tmp_path), "May 2023")


@pytest.mark.parametrize("has_run", [True, False])
def test_after_a_refused_file_every_later_cell_stops_with_a_message(tmp_path, capsys, has_run):
    names = dict((run_lesson(LESSON) if has_run else run_cells(CODE[:1])).names)
    with pytest.raises(Question):
        run_cell(reading_cell(tmp_path / "absent.csv", 37), names)
    later = [cell for cell in CODE[READING + 1 :] if "check(" not in cell]
    assert len(later) == 5
    for cell in later:
        with pytest.raises(Question, match="a cell above stopped"):
            run_cell(cell, names)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("start", ["synthetic =", "differences ="])
def test_a_skipped_cell_leaves_nothing_of_the_earlier_file(tmp_path, start):
    names = dict(run_lesson(LESSON).names)
    run_cell(reading_cell(saved(shops(range(24)), tmp_path), START), names)
    with pytest.raises(Question):
        run_cell(next(cell for cell in CODE if cell.startswith(start)), names)


def daily_sales(folder, form, step="D"):
    days = pd.date_range("2024-02-05", "2024-05-01", freq=step)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(len(days), 3)), columns=list("abc"))
    table.insert(0, "day", days.strftime(form))
    return saved(table, folder)


@pytest.mark.parametrize(
    ("form", "step", "first_after"),
    [
        ("%d/%m/%Y", "D", "2024-04-03"),
        ("%m/%d/%Y", "D", "2024-03-04"),
        ("%d/%m/%Y", "7D", "2024-04-08"),  # 4 March is a row, and 3 April is not
    ],
)
def test_the_change_is_read_as_the_files_dates_were(tmp_path, form, step, first_after):
    changed, _, before = read_panel(daily_sales(tmp_path, form, step), "03/04/2024")
    assert changed.index[~before][0] == pd.Timestamp(first_after)


def test_a_change_that_the_files_dates_do_not_settle_raises_a_question(tmp_path):
    file = daily_sales(tmp_path, "%Y-%m-%d")
    with pytest.raises(Question, match="03 April 2024, pass dayfirst=True"):
        read_panel(file, "03/04/2024")
    changed, _, before = read_panel(file, "03/04/2024", dayfirst=True)
    assert changed.index[~before][0] == pd.Timestamp("2024-04-03")


@pytest.mark.parametrize("excess", [[600], [600, -600], [1, 1, 1, 900]])
def test_a_unit_out_of_reach_gets_neither_an_effect_nor_a_chance(tmp_path, excess):
    table = shops(range(24))
    excess = np.resize(excess, 24)
    others = table[list("VWXYZ")]
    table["mine"] = np.where(excess > 0, others.max(axis=1), others.min(axis=1)) + excess
    shown = own_table(saved(table, tmp_path), START).shown
    captions = [repr(each) for each in shown if isinstance(each, figures.LiveFigure)]
    assert len(captions) == 2
    for caption in captions:
        assert "No mix" in caption and not re.search("estimated effect|chance|ranks", caption)


def test_the_placebo_test_sees_for_itself_that_a_mix_falls_short():
    names = run_lesson(LESSON).names
    differences = names["differences"] | {"shop A": names["difference"] + 50}
    assert "No mix" in repr(figures.placebo_test(differences, names["before"]))


def test_a_mistyped_year_is_not_sorted_into_the_past(tmp_path):
    months = list(pd.date_range("2022-01-01", periods=24, freq="MS").strftime("%b %Y"))
    months[20] = "Sep 2013"
    with pytest.raises(Question, match="Line 22 has '2013-09-01', which is out of order"):
        read_panel(saved(shops(months), tmp_path), "Jul 2023")
