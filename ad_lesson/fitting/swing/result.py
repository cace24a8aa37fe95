"""What fit_oscillation returns, and how it is printed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...checks import Floats
from ..noise import correlation_limit
from ..printing import plus_minus, rounded
from .samples import elapsed
from .wave import damped_sine, own_time

FREE_SWING = "free swing"
FADED = 0.6  # of its first height: a rhythm that ends with less has faded beyond doubt
SAGGED = 0.85  # one that ends with more may be a drive that is settling


@dataclass(repr=False, eq=False)
class OscillationFit:
    """y = offset + c·exp(a·(t − t0))·sin(ω·(t − t0) + γ), where t0 starts the stretch used."""

    c: float
    a: float
    omega: float
    gamma: float
    offset: float
    period: float
    standard_errors: dict[str, float]  # for each of the six numbers above
    stretch: tuple[Any, Any]  # the first and the last time used, as t gave them
    t0: Any  # the first of those
    used: NDArray[np.bool_]  # for each sample, in the order given
    residuals: Floats  # y less the fit, for each sample, whether used or not
    rms: float  # of the used residuals
    residual_correlation: float  # between neighbours in time; near 0 for independent noise
    independent: bool  # whether the residuals look like independent noise
    drift: tuple[float, float] | None  # the period at the start and at the end, if they differ
    harmonic: int  # 1, unless the signal's strongest sine is an overtone
    lead: Floats | None  # times since t0, and how far a drifting swing is then ahead
    removed: dict[str, Floats]  # by name, what was kept from pulling the fit aside; 0 if not used
    kind: str  # FREE_SWING if it clearly fades
    rival: float | None  # the period of another clear rhythm at the same time, such as a hum
    score: float  # the swing's height, over the square of the share by which it is missed

    def predict(self, t: ArrayLike) -> Floats:
        parameters = np.array([np.log(self.c), self.a, self.omega, self.gamma, self.offset])
        return damped_sine(parameters, own_time(elapsed(t, self.t0), self.lead))

    def share_left(self) -> float:
        """Of its first height, at the end of the stretch."""
        return float(np.exp(self.a * elapsed([self.stretch[1]], self.t0)[0]))

    def not_free(self) -> "OscillationFit":
        """The same fit, for a rhythm that may fade, but was not left alone."""
        return replace(self, kind="rhythm") if self.kind == FREE_SWING else self

    def drift_in_words(self, unit: float = 1) -> str:
        first, last = unit * np.array(self.drift)
        error = abs(first - last) / 3  # so that the two differ in the digits shown
        return f"from {rounded(first, error)} to {rounded(last, error)}"

    def __repr__(self) -> str:
        lines = [f"y = offset + c·exp(a·(t − t0))·sin(omega·(t − t0) + gamma), with t0 = {self.t0}"]
        for name, error in self.standard_errors.items():
            lines.append(f"  {name:<8}{plus_minus(getattr(self, name), error)}")
        lines.append(f"RMS residual: {self.rms:.3g}")
        if self.removed:
            rest = self.residuals - sum(self.removed.values())
            names = " and ".join(self.removed)
            lines.append(f"Removed first: {names}. That leaves {rest[self.used].std():.3g}.")
        if self.rival:
            lines.append(f"A rival rhythm, with a period near {self.rival:.3g}, is also clear.")
        if not self.used.all():
            lines.append(
                f"Fitted to the {self.kind} from t = {self.t0} to {self.stretch[1]}: "
                f"{self.used.sum():,} of the {len(self.used):,} samples."
            )
        if self.drift:
            change = abs(self.drift[0] / self.drift[1] - 1)
            lines.append(f"The period drifts {self.drift_in_words()}, by {change:.1%}.")
        if self.lead is not None:
            lines.append("No one period keeps in step, so the curve follows the measured phase.")
        if self.harmonic > 1:
            lines.append(f"This is the fundamental. Harmonic number {self.harmonic} is stronger.")
        if not self.independent:
            is_correlated = abs(self.residual_correlation) > correlation_limit(self.used.sum())
            cause = f"neighbour correlation {self.residual_correlation:.2f}"
            cause = cause if is_correlated else "they hold a faint pattern"
            lines.append(f"The residuals are not independent ({cause}).")
            lines.append("The standard errors allow for that.")
        return "\n".join(lines)
