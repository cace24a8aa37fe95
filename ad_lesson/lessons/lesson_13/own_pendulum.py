"""A simulation fitted to a learner's own record, beside its rival, with a verdict: lesson 13."""

import numpy as np

from ...checks import Floats
from ...data.wide_swing import Swing
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, METHODS, VALUE, add_legend, panels
from ...fitting import fit_curve
from ...fitting.curve import CurveFit
from ...fitting.noise import correlation_limit, neighbour_correlation
from ...fitting.printing import plus_minus
from ...fitting.trust_region import descend

SCALE_DOUBT = 0.5  # in the logarithm of a sensor's scale: an axis that is 50° off reads exp(-0.44)
ROUGHEST = 0.1  # the largest error, as a share of L. A magnitude, with half the period, gets 0.2


def simulation_and_sine(swing: Swing, fit: CurveFit) -> LiveFigure:
    """Free the sensor's scale in `fit`, whose first parameter is the length. Draw the result."""
    fit = with_free_scale(swing, fit)
    sine_residuals = damped_sine_residuals(swing)
    sine_rms = float(np.sqrt(np.mean(sine_residuals**2)))
    unit, quantity = ("°/s", "turning speed") if swing.is_speed else ("°", "angle")
    figure, (left, right) = panels(
        dict(xlabel="time (s)", ylabel=f"{quantity} ({unit})"),
        dict(xlabel="time (s)", ylabel=f"data − fit ({unit})"),
    )
    times = np.linspace(0, swing.t[-1], 40 * round(swing.t[-1] / swing.period))
    left.plot(swing.t, np.degrees(swing.y), ".", color=DATA, ms=3, label="data")
    left.plot(times, np.degrees(fit.predict(times)[:-1]), color=VALUE, lw=1, label="simulation")
    right.plot(swing.t, np.degrees(sine_residuals), "--", color=METHODS[0], label="damped sine")
    right.plot(swing.t, np.degrees(fit.residuals[:-1]), color=VALUE, lw=1)
    add_legend(figure)

    misses = (
        f"The simulation misses by {np.degrees(fit.rms):.2f}{unit}, "
        f"and a damped sine by {np.degrees(sine_rms):.2f}{unit}."
    )
    caption = _verdict(swing, fit, sine_rms, misses)
    return LiveFigure(figure, lambda: caption)


def with_free_scale(swing: Swing, fit: CurveFit) -> CurveFit:
    """The fit again, with a last parameter: the logarithm of the share that the sensor reads.

    A wide swing reveals its true width by its shape and its slowing. A narrow one cannot, so one
    extra sample, which comes last, says that the logarithm is 0 to within SCALE_DOUBT.
    """

    def scaled(p: Floats, t: Floats) -> Floats:
        scale = np.exp(p[-1])
        # The angle, speed and offset stay as the sensor reads them, which saves many steps.
        readings = scale * fit.model(np.concatenate([p[:2], p[2:5] / scale, p[5:-1]]), t)
        return np.append(readings, p[-1] / SCALE_DOUBT * fit.rms)

    return fit_curve(scaled, swing.t, np.append(swing.y, 0), [*fit.parameters, 0])


def _verdict(swing: Swing, fit: CurveFit, sine_rms: float, misses: str) -> str:
    length, *_, log_scale = fit.parameters
    error, *_, scale_error = fit.standard_errors
    correlation = neighbour_correlation(fit.residuals)
    residuals = "look like independent noise"
    if correlation > correlation_limit(len(swing.t)):
        # A distortion, as from a camera at a slant, moves L by about the share that it leaves over.
        error = np.hypot(error, length * np.sqrt(correlation) * fit.rms / np.std(swing.y))
        residuals = "have a pattern, and the error bar allows for it. Another LAW may fit better"
    # A narrow swing is a damped sine, so the right simulation ties with the sine at worst.
    if fit.rms > 1.1 * sine_rms or abs(log_scale) > 2 * SCALE_DOUBT:
        return Alert(
            f"No length: no pendulum of this width swings like this. {misses}\n"
            "Check the signal and UNIT, or try another LAW."
        )
    if not error < ROUGHEST * length:
        return Alert(
            f"No length: the fit is too rough. {misses}\n"
            "Check the signal, and a video's origin. Or try a later start, or another LAW."
        )
    scale = plus_minus(np.exp(log_scale), np.exp(log_scale) * scale_error)
    return (
        f"L = {plus_minus(1000 * length, 1000 * error)} mm, if g is 9.81 m/s². {misses}\n"
        f"The sensor reads {scale} times the true swing. The error bar on L includes that doubt.\n"
        f"The residuals {residuals}."
    )


def damped_sine_residuals(swing: Swing) -> Floats:
    """Of the one that starts from the peak of the spectrum, as in lesson 10. It may fit poorly."""
    t = swing.t
    y = swing.y

    def wave(p: Floats) -> Floats:
        cosine, sine, a, omega, offset = p
        return offset + np.exp(a * t) * (cosine * np.cos(omega * t) + sine * np.sin(omega * t))

    def strength(omega: float) -> complex:
        return 2 * np.mean((y - y.mean()) * np.exp(1j * omega * t))

    first = 2 * np.pi / swing.period
    omega = max(np.arange(0.7 * first, 1.5 * first, 0.5 / t[-1]), key=lambda w: abs(strength(w)))
    start = np.array([strength(omega).real, strength(omega).imag, 0, omega, y.mean()])
    with np.errstate(all="ignore"):  # a trial step may overflow
        return descend(wave, y, start).residuals
