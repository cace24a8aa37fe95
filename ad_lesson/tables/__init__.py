"""Read a learner's own file: find the table inside it, and let pandas parse that."""

from .reader import read_table

__all__ = ["read_table"]
