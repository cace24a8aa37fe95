"""Exercises that check themselves. Each lesson lists its own, in its folder in `lessons`.

exercise.py    what an exercise is
course.py      the course's notebooks, and the exercises in them
probes.py      inputs that the exercises of several lessons share
dice.py        random inputs, which follow the chosen ones
checker.py     `check`: find the exercise, and judge the answer
running.py     call an answer safely
time_limit.py  stop a loop that runs away
answer_key.py  the true answers, and how near counts as equal
trial.py       an answer beside the true one
mistakes.py    recognise a known mistake
remarks.py     otherwise, what differs
parts.py       compare results part by part
source.py      slips that only the code shows
tips.py        what an error message means
feedback.py    what the learner sees
adding.py      `add_exercise`, for a teacher's own
"""

from .adding import add_exercise
from .checker import check
from .exercise import Exercise, Mistake
from .feedback import Feedback

__all__ = ["Exercise", "Feedback", "Mistake", "add_exercise", "check"]
