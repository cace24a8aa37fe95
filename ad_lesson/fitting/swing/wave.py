"""Fit the damped sine, beside the baseline and the overtones that would pull it aside."""

import numpy as np
from numpy.polynomial.legendre import legvander

from ...checks import Floats
from ..trust_region import descend
from .rhythm import Rhythm
from .samples import TURN, Samples

BASELINE = "a baseline"
OVERTONES = "overtones"
MIMIC = 2.5  # cycles: with fewer, a wave and the shapes beside it can mimic each other
BEND = 5  # cycles for each degree of a baseline, so that it cannot follow the wave
DEGREES = 2, 6  # the lowest and the highest
MORE_OVERTONES = 6  # beyond twice the fitted sine's frequency; a sawtooth's others hold 8% of it
CANCELLED = 4  # times what all extras explain: a larger one only mimics the wave, as between gaps
ROUNDS = 3  # times that the extras and the wave are fitted in turn
STEPS = 20  # for each fit. From so good a guess, one that needs more is lost
SETTLED = 1e-9  # the share of the error that a step must promise
ROUNDING = 1e-18  # of the variance: a squared error below this is no error
MOST_GROWTH = 100  # of an exponent, against overflow


def damped_sine(parameters: Floats, t: Floats) -> Floats:
    log_c, a, omega, gamma, offset = parameters  # log c makes the valley of c and a straight
    return offset + np.exp(log_c + a * t) * np.sin(omega * t + gamma)


def own_time(t: Floats, lead: Floats | None) -> Floats:
    """The time on a clock that keeps in step with the swing, however its period drifts."""
    if lead is None:
        return t
    return t + np.interp(t, *lead) - np.interp(0, *lead)


def sines(t: Floats, a: float, omegas: Floats | list[float]) -> Floats:
    """A damped sine for each ω, and then a damped cosine for each."""
    turns = np.exp(np.minimum(a * t, MOST_GROWTH) + 1j * np.outer(omegas, t))
    return np.vstack([turns.imag, turns.real])


def changes(t: Floats, a: float, omega: float) -> Floats:
    """Any small change in the five parameters adds a mix of these shapes. The offset's is first."""
    pair = sines(t, a, [omega])
    return np.vstack([np.ones(len(t)), pair, t / t[-1] * pair])


def first_guess(samples: Samples, a: float, omega: float) -> Floats:
    """For a given a and ω, the best c, γ and offset come from linear least squares."""
    shapes = changes(samples.t, a, omega)[:3]
    offset, sine, cosine = np.linalg.lstsq(shapes.T, samples.y)[0]
    return np.array([np.log(np.hypot(sine, cosine)), a, omega, np.arctan2(cosine, sine), offset])


class Wave:
    """A damped sine, and the weights of those extra shapes that were worth removing."""

    def __init__(self, samples: Samples, guess: Rhythm, lead: Floats | None = None) -> None:
        self.origin = guess.start
        self.span = samples.span
        self.lead = lead
        self.harmonic = guess.harmonic
        self.parameters = first_guess(
            Samples(self.time(samples.t), samples.y), guess.a, guess.omega
        )

        cycles = guess.omega * self.span / TURN
        self.degree = int(np.clip(cycles / BEND, *DEGREES))
        ratios = np.arange(1, 2 * self.harmonic + MORE_OVERTONES) / self.harmonic  # to our own ω
        is_sampled = ratios * guess.omega < samples.fastest()  # or it would be an alias
        self.ratios = ratios[(ratios != 1) & is_sampled]

        names = [OVERTONES, BASELINE] if cycles > MIMIC else []
        for _ in range(ROUNDS):  # the extras and the wave each make the other more exact
            self.weights = self.worth_removing(samples, names)
            self.fit(samples)
            names = list(self.weights)
            if self.descent.failure or not names:
                break

    @property
    def a(self) -> float:
        return self.parameters[1]

    @property
    def omega(self) -> float:
        return self.parameters[2]

    @property
    def offset(self) -> float:
        return self.parameters[4]

    def time(self, t: Floats) -> Floats:
        return own_time(t - self.origin, self.lead)

    def curve(self, t: Floats) -> Floats:
        return damped_sine(self.parameters, self.time(t))

    def height(self, t: Floats) -> Floats:
        return np.exp(self.parameters[0] + self.a * self.time(t))

    def removed(self, t: Floats) -> dict[str, Floats]:
        return {name: weights @ self._shapes(name, t) for name, weights in self.weights.items()}

    def fit(self, samples: Samples) -> None:
        t = self.time(samples.t)
        y = samples.y - sum(self.removed(samples.t).values())
        self.descent = descend(lambda p: damped_sine(p, t), y, self.parameters, STEPS, SETTLED)
        self.parameters = self.descent.parameters
        self.samples = samples

    def worth_removing(self, samples: Samples, names: list[str]) -> dict[str, Floats]:
        """The weights of the extras that are larger than the noise. The wave may change too."""
        if not names:
            return {}
        extras = [self._shapes(name, samples.t) for name in names]
        own = changes(self.time(samples.t), self.a, self.omega)
        shapes = np.vstack([*extras, own])
        residuals = samples.y - self.curve(samples.t)
        weights = np.linalg.lstsq(shapes.T, residuals)[0]

        spare = np.maximum(1 - len(shapes) / len(samples.t), 0)  # too few can flatter a fit
        unexplained = np.var(residuals - weights @ shapes)
        noise = unexplained / spare**2 + ROUNDING * samples.y.var()
        own_weights = np.linalg.lstsq(own.T, residuals)[0]
        gain = np.var(residuals - own_weights @ own) - unexplained
        parts = np.split(weights, np.cumsum([len(extra) for extra in extras]))
        return {
            name: part
            for name, part, extra in zip(names, parts, extras)
            if noise < np.var(part @ extra) < CANCELLED * gain
        }

    def _shapes(self, name: str, t: Floats) -> Floats:
        if name == OVERTONES:
            return sines(self.time(t), self.a, self.ratios * self.omega)
        places = 2 * (t - self.origin) / self.span - 1
        return np.array(legvander(places, self.degree).T[1:])
