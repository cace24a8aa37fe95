"""read_table, which must find the layout, beside read_csv, which is told it."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ad_lesson import read_table

from .timing import duration, race, ratio, row, table

Options = dict[str, Any]


def cases(n: int) -> Iterator[tuple[str, pd.DataFrame, Options, Options]]:
    """Each table, with the arguments that write it and those that read it."""
    rng = np.random.default_rng(0)
    t, y = np.arange(n) / 1000, rng.normal(size=n).round(6)
    gaps = pd.DataFrame({"t": t, "y": np.where(rng.random(n) < 0.01, np.nan, y)})
    dates = pd.DataFrame({"t": pd.date_range("2024-01-13", periods=n, freq="min"), "y": y})
    german = {"sep": ";", "decimal": ","}
    yield "decimals", pd.DataFrame({"t": t, "y": y}), {}, {}
    yield "whole numbers", pd.DataFrame({"t": range(n), "y": rng.integers(1024, size=n)}), {}, {}
    yield "empty cells", gaps, {}, {}
    yield "NA, decimal commas", gaps, german | {"na_rep": "NA"}, german
    yield "one column with NA", gaps[["y"]], {"na_rep": "NA"}, {}
    yield "text", pd.DataFrame({"state": rng.choice(["Utah", "Iowa"], n), "y": y}), {}, {}
    yield "ISO dates", dates, {}, {"parse_dates": ["t"], "date_format": "ISO8601"}
    day_first = {"date_format": "%d/%m/%Y %H:%M"}
    yield "day-first dates", dates, day_first, day_first | {"parse_dates": ["t"]}


def peak_bytes(function: Callable[[], object]) -> int:
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run(quick: bool) -> None:
    table("Reading a file", "Cells", "Rows", "Ours", "read_csv", "Our memory ÷ read_csv's")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "record.csv")
        for n in [50_000] if quick else [1000, 1_000_000]:
            for name, frame, writing, reading in cases(n):
                frame.to_csv(file, index=False, **writing)
                ours, peer = partial(read_table, file), partial(pd.read_csv, file, **reading)
                pd.testing.assert_frame_equal(ours(), peer(), check_dtype=False)
                times = race({"ours": ours, "read_csv": peer}, quick)
                memory = f"{peak_bytes(ours) / peak_bytes(peer):.1f}"
                row(name, f"{n:,}", duration(times["ours"]), ratio(times, "read_csv"), memory)
