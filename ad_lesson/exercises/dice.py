"""Random inputs for an exercise. They have few digits, because the learner may have to read one."""

import random

import numpy as np

from ..checks import Floats
from .probes import Named, formula

LONGEST = 30  # entries: past any size that an answer might have written in
ANY_UNIT = 15  # decades: past any small number that an answer might add to be safe
DECADES = 3  # by the last draw, a number may be a thousand times larger or smaller than usual


class Dice(random.Random):
    """Seeded, so a check gives the same verdict everywhere.

    `growth` goes from 0 at the first draw to 1 at the last. Lengths and scales widen with it, so
    the first input that fails is a small one.
    """

    growth = 0.0
    end = 0  # −1 or 1 in the last draws, which take the smallest units and the largest

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: float, high: float) -> float:
        return round(self.uniform(low, high), 2)

    def length(self, least: int = 1, most: int = LONGEST) -> int:
        longest = least + 2 + round(self.growth**3 * (most - least - 2))
        return longest if self.growth == 1 else self.randint(least, longest)

    def unit(self, decades: int = DECADES) -> float:
        """A power of ten."""
        reach = round(self.growth * decades)
        return 10.0 ** (self.end * reach or self.randint(-reach, reach))

    def positive(self, decades: int = DECADES) -> float:
        return tidy(self.between(0.3, 3) * self.unit(decades))

    def nonzero(self, decades: int = DECADES) -> float:
        return self.choice([-1, 1]) * self.positive(decades)

    def number(self, decades: int = DECADES) -> float:
        return 0.0 if self.chance(0.08) else self.nonzero(decades)

    def pair(self, decades: int = DECADES) -> tuple[float, float]:
        if self.chance(0.15):  # as variable(3) makes them
            return self.randint(-9, 9), self.randint(-3, 3)
        return self.number(decades), self.number()

    def array(self, *shape: int, decades: int = 0) -> Floats:
        """Entries in one unit. Some arrays have one sign only, and some have zeros and ties."""
        unit = self.unit(decades)
        low, high = self.choice([(-30, 30), (-30, 30), (-30, 30), (1, 30), (-30, -1), (-2, 2)])
        tenths = [self.randint(low, high) for _ in range(int(np.prod(shape)))]
        return np.reshape([tidy(entry / 10 * unit) for entry in tenths], shape)

    def weights(self, length: int, decades: int = DECADES) -> Floats:
        """None is negative, some may be 0, and the total is anything above 0."""
        weights = np.abs(self.array(length, decades=decades))
        return weights if weights.any() else self.weights(length, decades)

    def order(self, length: int) -> np.ndarray:
        return np.array(self.sample(range(length), length))

    def indices(self, count: int, length: int) -> np.ndarray:
        return np.array(self.choices(range(length), k=count))

    def function(self, *templates: str, unit: float = 1) -> Named:
        """One of these formulas, with a number from 0.3 to 2 for each {}, and {unit} filled in."""
        template = self.choice(templates)
        numbers = [self.between(0.3, 2) for _ in range(template.count("{}"))]
        return formula(template.format(*numbers, unit=f"{unit:g}"))


def tidy(number: float) -> float:
    """Without the stray digits that arithmetic leaves."""
    return float(f"{number:.12g}")
