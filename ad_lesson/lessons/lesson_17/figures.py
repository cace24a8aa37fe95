"""Many pendulums from one call of vmap."""

import numpy as np
from numpy.typing import ArrayLike

from ...checks import Floats
from ...figures.controls import replay_slider
from ...figures.live import LiveFigure
from ...figures.style import DATA, SLOPE, VALUE, add_legend, moving_line, panels, tangent_line


def many_pendulums(lengths: Floats, t: Floats, angles: ArrayLike, slopes: ArrayLike) -> LiveFigure:
    """`angles`, and their `slopes` with respect to the length, have a row for each length."""
    angles, slopes = np.asarray(angles), np.asarray(slopes)
    middle = len(lengths) // 2
    reach = 1.1 * lengths.max()
    widest = 1.4 * np.degrees(np.abs(angles).max())  # with room for the tangent
    figure, (scene, chart) = panels(
        dict(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal"),
        dict(xlabel="length (m)", ylabel="angle (°)")
        | dict(xlim=(lengths.min(), lengths.max()), ylim=(-widest, widest)),
        width_ratios=[2, 3],
    )
    scene.set_axis_off()
    scene.plot(0, 0, "o", color=DATA)
    bobs = moving_line(scene, ".", color=VALUE, ms=4, label="one pendulum for each length")
    rod = moving_line(scene, "-o", color=DATA, lw=1, markevery=[1], label="the middle one")
    curve = moving_line(chart, ".", color=VALUE, ms=4)
    tangent = moving_line(chart, color=SLOPE, lw=2.5, label="its slope")
    point = moving_line(chart, "o", color=DATA)
    add_legend(figure)

    def update(step: int) -> str:
        across = lengths * np.sin(angles[:, step])
        up = -lengths * np.cos(angles[:, step])
        degrees, slope = np.degrees(angles[:, step]), np.degrees(slopes[middle, step])
        bobs.set_data(across, up)
        rod.set_data([0, across[middle]], [0, up[middle]])
        curve.set_data(lengths, degrees)
        tangent.set_data(*tangent_line(chart, lengths[middle], degrees[middle], slope))
        point.set_data([lengths[middle]], [degrees[middle]])
        return (
            f"At {t[step]:.2f} s, the pendulum of {lengths[middle]:.2f} m is at "
            f"{degrees[middle]:z.0f}°. Its slope is {slope / 100:z.1f}° per cm of length."
        )

    return LiveFigure(figure, update, step=replay_slider(len(t) - 1))
