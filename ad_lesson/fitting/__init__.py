"""Least squares for curves, with error bars: lesson 10."""

from .oscillation_fit import OscillationFit, fit_oscillation

__all__ = ["OscillationFit", "fit_oscillation"]
