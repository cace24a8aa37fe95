"""Figures with sliders. Each lesson's own are in its folder, and are imported from here.

live.py            LiveFigure, the mechanism: start here
controls.py        the sliders, and their buttons
layers.py          how a picture is drawn
outputs.py         what a notebook shows and saves of a figure
own_function.py    live_plot and tangent
style.py           colours and layout
description.py     a picture in words
fonts.py           labels in any script

Parts that several lessons draw with: descending.py, images.py, triangle.py and waves.py.
"""

from typing import TYPE_CHECKING

from ..lazy import import_on_use
from .controls import count_slider, log_slider, replay_slider, slider
from .live import Alert, LiveFigure
from .own_function import live_plot, tangent

if TYPE_CHECKING:
    from ..lessons.lesson_01.figures import product_rule
    from ..lessons.lesson_02.figures import chain
    from ..lessons.lesson_03.figures import finite_differences, oscillation
    from ..lessons.lesson_04.figures import descent, fit_by_hand
    from ..lessons.lesson_05.figures import circle, sphere
    from ..lessons.lesson_06.figures import constrained_descent, free_against_constrained
    from ..lessons.lesson_07.figures import false_minimum, race
    from ..lessons.lesson_08.figures import equation_of_motion, square_root_loop
    from ..lessons.lesson_09.figures import backward_pass, cost_of_modes
    from ..lessons.lesson_10.figures import error_bars, honest_error_bars, large_swing, two_descents
    from ..lessons.lesson_10.own_record import fit_and_residuals, record_columns, record_fit
    from ..lessons.lesson_11.figures import (
        grey_mixer,
        index_tracking,
        placebo_test,
        shake_recovery,
        synthetic_control,
    )
    from ..lessons.lesson_12.digits import (
        fool_the_network,
        misread_digits,
        read_drawing,
        read_pictures,
    )
    from ..lessons.lesson_12.training import decision_boundary, minibatch_training, one_neuron
    from ..lessons.lesson_13.figures import (
        false_valleys,
        held_out_misses,
        length_forecast,
        swing_up,
        two_integrators,
    )
    from ..lessons.lesson_13.own_pendulum import simulation_and_sine
    from ..lessons.lesson_14.figures import (
        curvature_by_direction,
        damped_newton,
        likelihood_of_rates,
        newton_race,
        repeated_fits,
        touching_parabola,
    )
    from ..lessons.lesson_15.figures import (
        heated_plate,
        moving_weights,
        one_drain,
        penalty_slope,
        unrolling,
    )
    from ..lessons.lesson_16.figures import broadcast_and_back
    from ..lessons.lesson_17.figures import many_pendulums
else:  # the labs' figures bring pandas and SciPy, which the other lessons need not wait for
    __getattr__, __dir__ = import_on_use(__name__)

__all__ = [
    "Alert",
    "LiveFigure",
    "backward_pass",
    "broadcast_and_back",
    "chain",
    "circle",
    "constrained_descent",
    "cost_of_modes",
    "count_slider",
    "curvature_by_direction",
    "damped_newton",
    "decision_boundary",
    "descent",
    "equation_of_motion",
    "error_bars",
    "false_minimum",
    "false_valleys",
    "finite_differences",
    "fit_and_residuals",
    "fit_by_hand",
    "fool_the_network",
    "free_against_constrained",
    "grey_mixer",
    "heated_plate",
    "held_out_misses",
    "honest_error_bars",
    "index_tracking",
    "large_swing",
    "length_forecast",
    "likelihood_of_rates",
    "live_plot",
    "log_slider",
    "many_pendulums",
    "minibatch_training",
    "misread_digits",
    "moving_weights",
    "newton_race",
    "one_drain",
    "one_neuron",
    "oscillation",
    "penalty_slope",
    "placebo_test",
    "product_rule",
    "race",
    "read_drawing",
    "read_pictures",
    "record_columns",
    "record_fit",
    "repeated_fits",
    "replay_slider",
    "shake_recovery",
    "simulation_and_sine",
    "slider",
    "sphere",
    "square_root_loop",
    "swing_up",
    "synthetic_control",
    "tangent",
    "touching_parabola",
    "two_descents",
    "two_integrators",
    "unrolling",
]
