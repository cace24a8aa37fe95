"""A table of numbers, shown as a picture."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from ..checks import Floats
from .style import VALUE, WRONG


def picture(axes: Axes, pixels: Floats, **look: Any) -> Any:
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
    return axes.imshow(pixels, interpolation="none", **look)


def signed_colours(limit: float) -> dict[str, Any]:
    colours = LinearSegmentedColormap.from_list("signed", [WRONG, "white", VALUE], N=255)
    return dict(cmap=colours, vmin=-limit, vmax=limit)
