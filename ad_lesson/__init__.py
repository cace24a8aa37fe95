"""Automatic differentiation, and weights that sum to a constant: the code behind the course.

The subject of the course, in NumPy alone:

tuples.py, oscillation.py, sphere.py, simplex.py, learner.py    the core lessons: read these first
autodiff/     forward and reverse mode, and the derivative rules
weights/      minimize_on_simplex and fit_weights
fitting/      fit_curve and fit_oscillation

What the lessons need around it:

figures/      sliders
exercises/    the checker
tables/       read_table and read_panel
data/         a learner's own measurements
launcher/     the `ad-lesson` command
lazy.py       imports that wait until they are needed

The course itself:

lessons/      a folder for each notebook: its figures, its exercises and its data
"""

from typing import TYPE_CHECKING

from . import exercises, oscillation, simplex, sphere, tuples
from .autodiff import (
    check_gradient,
    derivative,
    gradient,
    hessian,
    jacobian,
    logsumexp,
    softmax,
    value_and_gradient,
    with_derivative,
)
from .fitting import fit_curve, fit_oscillation
from .lazy import import_on_use
from .learner import SphereLearner
from .weights import fit_weights, minimize_on_simplex

__version__ = "0.3.0"
__all__ = [
    "SphereLearner",
    "check_gradient",
    "derivative",
    "exercises",
    "fit_curve",
    "fit_oscillation",
    "fit_weights",
    "gradient",
    "hessian",
    "jacobian",
    "logsumexp",
    "minimize_on_simplex",
    "oscillation",
    "read_table",
    "simplex",
    "softmax",
    "sphere",
    "tuples",
    "value_and_gradient",
    "with_derivative",
]

if TYPE_CHECKING:
    from . import data, figures, tables  # noqa: F401  (`import *` would load them all)
    from .tables import read_table
else:  # these bring matplotlib and pandas, which the web site's Python lacks
    __getattr__, __dir__ = import_on_use(__name__)
