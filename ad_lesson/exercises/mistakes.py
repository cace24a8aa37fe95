"""Recognise a known mistake from an answer's results, also where the answer has a second fault."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from .exercise import Exercise, Function
from .parts import common_factor, in_words, names_of_parts, parts_of, ratio, with_part
from .running import Numbers, run
from .trial import Trial

SAME_MISTAKE = 1e-9  # two ways to make one mistake can round further apart than two right answers
FEWEST_MATCHES = 3  # fewer may be a coincidence
SECOND_FAULT = "Once that is mended, another input may show a second fault."


class Suspect:
    """A wrong function, with its results on the probes that the answer was given.

    The first of the `trials` is the one that the learner is shown.
    """

    def __init__(self, function: Function, exercise: Exercise, trials: list[Trial]) -> None:
        self.function = function
        self.exercise = exercise
        self.trials = trials
        self.results: list[Numbers | None] = []

    def evidence(self) -> Iterator[tuple[Trial, Numbers]]:
        """Each trial on which the function works. Most suspects are cleared by the first."""
        for place, trial in enumerate(self.trials):
            if place == len(self.results):
                self.results.append(run(self.exercise, self.function, trial.truth.probe).numbers)
            if theirs := self.results[place]:
                yield trial, theirs

    @cached_property
    def fails_where_shown(self) -> bool:
        trial, theirs = next(self.evidence(), (None, None))
        return trial is self.trials[0] and not trial.truth.accepts(theirs)

    def matches_everywhere(self) -> bool:
        return self.fails_where_shown and all(_same(*found) for found in self.evidence())

    def matches_where_shown(self) -> bool:
        """The second fault shows on other probes. It may hide the mistake, but not cancel it."""
        if not (self.fails_where_shown and _same(*next(self.evidence()))):
            return False
        telling = [found for found in self.evidence() if not found[0].truth.accepts(found[1])]
        matches = sum(_same(*found) for found in telling)
        is_enough = matches >= min(FEWEST_MATCHES, len(telling))
        return is_enough and not any(trial.passed for trial, _ in telling)

    def matches_once_mended(self) -> str:
        """The second fault shows on every probe: a factor, or a part. Returns it in words."""
        if not self.fails_where_shown:
            return ""
        if factor := self._factor(None):
            return f"The result {in_words(factor)}."
        for place, name in enumerate(names_of_parts(self.exercise, self.trials)):
            if factor := self._factor(place):
                return f"The {name} {in_words(factor)}."
            if self._matches_but_for(place):
                return f"The {name} is wrong."
        return ""

    def _factor(self, place: int | None) -> float | None:
        """The number by which this part of the answer, or all of it, is the suspect's multiple."""
        rows = []
        for trial, theirs in self.evidence():
            yours = trial.outcome.numbers
            if yours is None or not yours.shape == theirs.shape == trial.truth.numbers.shape:
                return None
            part = slice(None) if place is None else parts_of(trial.truth)[place]
            if not trial.truth.agree(with_part(yours, part, theirs), theirs, SAME_MISTAKE):
                return None
            rows.append((trial.truth, part, yours, theirs))
            if len(rows) == FEWEST_MATCHES and not common_factor(rows):
                return None
        true_rows = [(truth, part, yours, truth.numbers) for truth, part, yours, _ in rows]
        if len(rows) < FEWEST_MATCHES or ratio(true_rows):  # then a factor explains it all
            return None
        return common_factor(rows)

    def _matches_but_for(self, place: int) -> bool:
        """Whether the answer would be the suspect's, if it had the true result in this part."""
        results = set()
        for trial, theirs in self.evidence():
            yours, true = trial.outcome.numbers, trial.truth.numbers
            if yours is None or yours.shape != true.shape:
                return False
            mended = with_part(yours, parts_of(trial.truth)[place], true)
            if not trial.truth.agree(mended, theirs, SAME_MISTAKE):
                return False
            results.add(mended.entries.tobytes())
        return len(results) >= FEWEST_MATCHES


def known_mistake(exercise: Exercise, trials: list[Trial]) -> str:
    """The message for the mistake that explains the most, or "" if the answer shows none."""
    suspects = [(Suspect(wrong, exercise, trials), message) for wrong, message in exercise.mistakes]
    for suspect, message in suspects:
        if suspect.matches_everywhere():
            return message
    for suspect, message in suspects:
        if suspect.matches_where_shown():
            return f"{message} {SECOND_FAULT}"
    for suspect, message in suspects:
        if other_fault := suspect.matches_once_mended():
            return f"Two things differ. {other_fault} With that put right, this is left: {message}"
    return ""


def _same(trial: Trial, theirs: Numbers) -> bool:
    if trial.outcome.error:  # where NumPy gives NaN or infinity, math raises an error
        return not np.isfinite(theirs.entries).all()
    return trial.truth.agree(trial.outcome.numbers, theirs, SAME_MISTAKE)
