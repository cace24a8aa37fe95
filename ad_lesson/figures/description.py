"""A picture in words, for a reader who cannot see it."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

LONGEST_LIST = 8  # a listener would lose track of more


def describe(figure: Figure) -> str:
    """What a figure's own titles, axis labels and legends say about it."""
    if all(axes.images and not axes.lines for axes in figure.axes):
        kind = "A picture"
    else:
        kind = "A plot" if any(axes.axison for axes in figure.axes) else "A diagram"
    if len(figure.axes) > 1:
        kind += f" in {len(figure.axes)} panels"
    panels = _listed(map(_panel, figure.axes))
    sentences = [figure.get_suptitle(), f"{kind}: {panels}" if panels else kind]
    legends = filter(None, [*figure.legends, *(axes.get_legend() for axes in figure.axes)])
    if shown := _listed(text.get_text() for legend in legends for text in legend.get_texts()):
        sentences.append(f"It shows: {shown}")
    return " ".join(" ".join(f"{sentence}." for sentence in sentences if sentence).split())


def _panel(axes: Axes) -> str:
    """Its title and axis labels or, if it has none, the words that are written in it."""
    up, across = _label(axes.yaxis), _label(axes.xaxis)
    plotted = f"{up} against {across}" if up and across else up or across and f"{across} across"
    named = ", ".join(filter(None, [axes.get_title(), plotted]))
    return named or _listed((text.get_text() for text in axes.texts), ", ")


def _label(axis: Axis) -> str:
    label = axis.get_label_text()
    return f"{label} (log scale)" if label and axis.get_scale() == "log" else label


def _listed(phrases: Iterable[str], separator: str = "; ") -> str:
    different = [phrase for phrase in dict.fromkeys(phrases) if phrase]
    more = ["and more"] if len(different) > LONGEST_LIST else []
    return separator.join(different[:LONGEST_LIST] + more)
