"""Data for the labs: a photograph and share prices from matplotlib, and the rest simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import cbook
from PIL import Image

from ..checks import Floats
from ..tables import read_table
from .record import Record as Record

SIMULATED_SWING = Path(__file__).with_name("simulated_swing.csv")
SIMULATED_SALES = SIMULATED_SWING.with_name("simulated_sales.csv")


def photograph() -> Image.Image:
    """Grace Hopper, in the United States Navy's portrait of 1984 (public domain)."""
    with Image.open(_matplotlib_sample("grace_hopper.jpg")) as file:
        return file.convert("RGB")


def monthly_prices() -> pd.DataFrame:
    """Seven shares and the Nasdaq index (from Yahoo Finance), for the months that have them all."""
    prices = read_table(_matplotlib_sample("Stocks.csv")).set_index("Date")
    prices = prices.drop(columns=["DELL", "^GSPC"]).rename(columns={"^IXIC": "Nasdaq"})
    return prices[prices.index.day == 1].dropna()


def _matplotlib_sample(name: str) -> str:
    return str(cbook.get_sample_data(name, asfileobj=False))


def camera_shake(size: int = 15) -> Floats:
    """A simulated shake: the share of the exposure that the camera spent at each offset."""
    s = np.linspace(0, 1, 400)
    across, down = 0.12 + 0.76 * s**1.3, 0.5 + 0.33 * np.sin(7 * s) * (1 - 0.3 * s)
    counts = np.histogram2d(down, across, bins=size, range=[(0, 1), (0, 1)])[0]
    return counts / counts.sum()


def pendulum(t: Floats, degrees: float) -> Floats:
    """The angle in degrees of a simulated pendulum, 1 m long, let go from rest at t = 0.

    It solves θ″ = −9.81·sin θ − 0.2·θ′ with Runge–Kutta steps, so t must be finely spaced.
    """

    def rates(state: complex) -> complex:  # one complex number holds the angle and its speed
        return complex(state.imag, -9.81 * np.sin(state.real) - 0.2 * state.imag)

    state, angles = complex(np.radians(degrees)), []
    for h in np.diff(t, prepend=0).tolist():
        k1 = rates(state)
        k2 = rates(state + h / 2 * k1)
        k3 = rates(state + h / 2 * k2)
        k4 = rates(state + h * k3)
        state += h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        angles.append(state.real)
    return np.degrees(angles)
