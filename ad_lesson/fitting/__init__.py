"""Least squares for curves, with error bars: lesson 10.

curve.py          fit_curve: read this first
trust_region.py   the descent from one start
valleys.py        whether that descent found the fit that the user meant
restarts.py       other starts, for when it did not
noise.py          whether the residuals look like noise
error_bars.py     the standard errors
printing.py       a value and its error, as in a lab report
swing/            fit_oscillation, which needs no start
"""

from .curve import CurveFit, fit_curve
from .swing.fit import fit_oscillation
from .swing.result import OscillationFit

__all__ = ["CurveFit", "OscillationFit", "fit_curve", "fit_oscillation"]
