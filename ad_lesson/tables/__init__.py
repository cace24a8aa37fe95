"""Read a learner's own file. reader.py has the steps in order."""

from ..checks import Question
from .panel import read_panel
from .reader import read_table

__all__ = ["Question", "read_panel", "read_table"]
