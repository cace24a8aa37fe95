"""A picture in words, for a reader who cannot see it."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

MOST_PANELS = 4


def describe(figure: Figure) -> str:
    """What a figure's own titles, axis labels and legends say about it."""
    panels = [words for axes in figure.axes if (words := _panel(axes))]
    if len(panels) > MOST_PANELS:
        panels[MOST_PANELS:] = [f"and {len(panels) - MOST_PANELS} more"]
    kind = "A plot" if any(axes.axison for axes in figure.axes) else "A diagram"
    if len(figure.axes) > 1:
        kind += f" in {len(figure.axes)} panels"
    sentences = [figure.get_suptitle(), f"{kind}: {'; '.join(panels)}" if panels else kind]
    legends = [*figure.legends, *(axes.get_legend() for axes in figure.axes)]
    if shown := [text.get_text() for legend in legends if legend for text in legend.get_texts()]:
        sentences.append(f"It shows: {'; '.join(shown)}")
    return " ".join(" ".join(f"{sentence}." for sentence in sentences if sentence).split())


def _panel(axes: Axes) -> str:
    labels = [
        axis.get_label_text() + " (log scale)" * (axis.get_scale() == "log")
        for axis in (axes.yaxis, axes.xaxis)
        if axes.axison and axis.get_label_text()
    ]
    return ", ".join(filter(None, [axes.get_title(), " against ".join(labels)]))
