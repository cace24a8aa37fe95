"""A photograph and share prices from matplotlib, and a simulated shake and table of sales."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import cbook
from PIL import Image

from ...checks import Floats
from ...tables import read_table

SIMULATED_SALES = Path(__file__).with_name("simulated_sales.csv")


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
    across = 0.12 + 0.76 * s**1.3
    down = 0.5 + 0.33 * np.sin(7 * s) * (1 - 0.3 * s)
    counts = np.histogram2d(down, across, bins=size, range=[(0, 1), (0, 1)])[0]
    return counts / counts.sum()
