"""Self-checking exercises. checker.py judges an answer; each lesson's file lists its exercises."""

from .checker import Feedback, check

__all__ = ["Feedback", "check"]
