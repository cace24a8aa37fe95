"""Weights in a photograph, in share prices and in a synthetic control: lesson 11."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from PIL import Image

from ...checks import Floats
from ...figures.controls import count_slider, slider
from ...figures.images import picture, signed_colours
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, TRUTH, VALUE, add_legend, listed, moving_line, panels
from ...weights import fit_weights

MOST_BARS = 12  # more would make their labels overlap
OUT_OF_REACH = "No mix of the others reaches this one"


def grey_mixer(photo: Image.Image) -> LiveFigure:
    small = photo.convert("RGB")
    small.thumbnail((150, 150))
    colour, grey = np.asarray(small, float), np.asarray(small.convert("L"), float)
    figure, row = panels(
        *(
            dict(title=title)
            for title in ("colour", "Pillow's grey", "your mix", "yours − Pillow's")
        ),
        height=3.3,
    )
    picture(row[0], np.asarray(photo))
    picture(row[1], np.asarray(photo.convert("L")), cmap="gray", vmin=0, vmax=255)
    mixed = picture(row[2], grey, cmap="gray", vmin=0, vmax=255, animated=True)
    misses = picture(row[3], grey, animated=True, **signed_colours(30))

    def update(red: float, green: float) -> str:
        weights = np.array([red, (1 - red) * green, (1 - red) * (1 - green)])
        mix = colour @ weights
        mixed.set_data(mix)
        misses.set_data(mix - grey)
        return (
            f"Red, green, blue = {listed(weights)}. RMS error: "
            f"{np.sqrt(np.mean((mix - grey) ** 2)):.2f} grey levels of 255.\n"
            "In the last panel, blue is too bright and orange is too dark."
        )

    return LiveFigure(
        figure,
        update,
        red=slider("red", 0.6, 0, 1, 0.01),
        green=slider("green of the rest", 0.3, 0, 1, 0.01),
    )


def shake_recovery(patches: Floats, blurred: Floats, kernel: Floats) -> LiveFigure:
    """Each row of `patches` is the sharp neighbourhood of one pixel of `blurred`."""
    figure, row = panels(
        *(dict(title=title) for title in ("true kernel", "unconstrained", "constrained")),
        height=3.4,
    )
    look = signed_colours(1.2 * kernel.max())
    scale = figure.colorbar(picture(row[0], kernel, **look), ax=row, shrink=0.8, label="weight")
    scale.outline.set_visible(False)
    images = [picture(axes, kernel, animated=True, **look) for axes in row[1:]]

    @cache
    def fits(pixels: int) -> tuple[Any, Floats]:
        X, y = patches[:pixels], blurred[:pixels]
        return np.linalg.solve(X.T @ X, y @ X), fit_weights(X, y).x

    def update(pixels: int) -> str:
        reports = []
        for image, name, x in zip(images, ("Unconstrained", "Constrained"), fits(pixels)):
            image.set_data(x.reshape(kernel.shape))
            error = np.linalg.norm(x - kernel.ravel()) / np.linalg.norm(kernel)
            reports.append(
                f"{name}, {pixels} pixels: off by {error:.0%}, {np.sum(x < 0)} negative weights"
            )
        return "\n".join(reports)

    control = count_slider("pixels used", 300, 240, len(blurred))
    control.step = 20
    return LiveFigure(figure, update, pixels=control)


def index_tracking(returns: pd.DataFrame, index: str) -> LiveFigure:
    """`returns` has a row per month, and a column for each share and for the `index`."""
    shares = returns.drop(columns=index)
    target = returns[index].to_numpy()
    X, years = shares.to_numpy(), returns.index.year.to_numpy()
    when = years + returns.index.month.to_numpy() / 12
    figure, (chart, bars) = panels(
        dict(xlabel="year", ylabel="value, relative to the split", yscale="log")
        | dict(xlim=(when[0], when[-1]), ylim=(0.04, 20), xticks=range(2006, 2023, 4)),
        dict(xlabel="weight", xlim=(0, 0.6)),
        width_ratios=[5, 2],
    )
    chart.yaxis.set_major_formatter("{x:g}")
    split = moving_line(chart, ":", color=DATA, label="split: fitted left, held out right")
    goal = moving_line(chart, color=TRUTH, lw=1.2, label=index)
    mine = moving_line(chart, color=VALUE, label="the mix")
    blocks = bars.barh(list(shares.columns), 0, color=VALUE, animated=True)
    add_legend(figure)

    def update(year: int) -> str:
        seen = years < year
        weights = fit_weights(X[seen], target[seen]).x
        for block, weight in zip(blocks, weights):
            block.set_width(weight)
        for line, monthly in (goal, target), (mine, X @ weights):
            value = np.cumprod(1 + monthly)
            line.set_data(when, value / value[seen][-1])
        split.set_data([year, year], chart.get_ylim())

        def miss(mix: Floats, months: Any) -> str:
            return f"{np.sqrt(np.mean((mix - target)[months] ** 2)):.2%}"

        return (
            f"RMS miss per month: {miss(X @ weights, seen)} before {year}, "
            f"{miss(X @ weights, ~seen)} held out.\n"
            f"Equal weights, on the same held-out months: {miss(X.mean(axis=1), ~seen)}."
        )

    return LiveFigure(figure, update, year=count_slider("hold out from", 2015, 2006, 2021))


def time_axis(axes: Axes, times: pd.Index, before: NDArray[np.bool_]) -> NDArray[Any]:
    """Label the axis with a learner's times, mark the change, and return where each row lies."""
    places = times.to_numpy()
    if times.dtype.kind == "M":
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    elif times.dtype.kind == "f" and times.is_monotonic_increasing:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
    else:  # labels such as "Week 27"
        places = np.arange(len(times))
        ticks = places[:: len(times) // 5 + 1]
        labels = [str(time).removesuffix(".0").removeprefix("0 days ") for time in times[ticks]]
        axes.set_xticks(ticks, labels, parse_math=False)
    axes.set_xlabel(str(times.name), parse_math=False)
    axes.axvline(places[~before][0], color=DATA, linestyle=":", label="the change")
    return places


def is_one_sided(misses: pd.Series, rounding: float) -> bool:
    """Whether a mix stays on one side of its target, as it does when it cannot reach it."""
    return bool(abs(misses.mean()) > max(misses.std(), rounding))


def synthetic_control(
    changed: pd.Series, synthetic: pd.Series, before: NDArray[np.bool_], in_reach: bool = True
) -> LiveFigure:
    """`in_reach` says whether the changed unit lay among the others before the change."""
    figure, (axes,) = panels({})
    when = time_axis(axes, changed.index, before)
    axes.plot(when, changed.to_numpy(), color=TRUTH, label="what happened")
    axes.plot(when, synthetic.to_numpy(), color=VALUE, label="synthetic control")
    axes.fill_between(when, changed, synthetic, where=~before, color=VALUE, alpha=0.15, lw=0)
    axes.set_ylabel(str(changed.name), parse_math=False)
    add_legend(figure)
    caption = "The estimated effect is the mean height of the shaded gap."
    misses = (changed - synthetic)[before]
    if is_one_sided(misses, rounding=1e-9 * changed.abs().max()):
        caption = Alert(
            f"Even before the change, the mix is too {'low' if misses.mean() > 0 else 'high'}, by "
            f"{abs(misses.mean()):.3g} on average.\n"
            f"{OUT_OF_REACH}, so the shaded gap is not the effect."
        )
    elif not in_reach:
        caption = Alert(f"{OUT_OF_REACH}, so the shaded gap is not the effect.")
    return LiveFigure(figure, lambda: caption)


def placebo_test(
    differences: dict[str, pd.Series], before: NDArray[np.bool_], in_reach: bool = True
) -> LiveFigure:
    """Each unit's difference from its own synthetic control. The changed unit comes first."""
    table = pd.DataFrame(differences)
    changed = table.columns[0]
    early, late = (np.sqrt((table[rows] ** 2).mean()) for rows in (before, ~before))
    rounding = 1e-9 * late.max() or 1.0
    ratios = late / early.clip(lower=rounding)
    rank = int((ratios >= ratios[changed]).sum())

    figure, (chart, bars) = panels(
        dict(ylabel="difference from\nits synthetic control"),
        dict(xlabel="RMS after ÷ RMS before"),
        width_ratios=[5, 2],
    )
    when = time_axis(chart, table.index, before)
    chart.plot(when, table.iloc[:, 1:], color=DATA, lw=0.8)[0].set_label("placebos")
    chart.plot(when, table[changed].to_numpy(), color=VALUE, lw=2, label="the changed one")
    shown = ratios[[changed, *ratios.drop(changed).nlargest(MOST_BARS - 1).index]].sort_values()
    colours = [VALUE if name == changed else DATA for name in shown.index]
    bars.barh(range(len(shown)), shown, color=colours)
    names = [shorten(str(name)) for name in shown.index]
    bars.set_yticks(range(len(shown)), names, parse_math=False, fontsize=9)
    add_legend(figure)

    caption = (
        f"{shorten(str(changed))} has the ratio {ratios[changed]:.3g}, and ranks {rank} of "
        f"{len(ratios)}. The largest ratio of a placebo is {ratios.drop(changed).max():.3g}.\n"
        "If the change did nothing, the chance of ranking so high would be about "
        f"{rank / len(ratios):.0%}."
    )
    if early[changed] <= rounding:
        caption = Alert(
            "The fit before the change is exact, so the ratio would divide by zero.\n"
            "With measured data that means overfitting: use more rows, or fewer columns."
        )
    elif not in_reach or is_one_sided(table[changed][before], rounding):
        caption = Alert(f"{OUT_OF_REACH}, so its ratio and its rank say nothing about the change.")
    return LiveFigure(figure, lambda: caption)


def shorten(name: str) -> str:
    return name if len(name) <= 20 else name[:19] + "…"
