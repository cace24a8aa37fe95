import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("agg")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("quick")


@pytest.fixture
def outside_data():
    if "AD_LESSON_DATA" not in os.environ:
        pytest.skip("AD_LESSON_DATA does not name a folder with the published data sets")
    return Path(os.environ["AD_LESSON_DATA"])


def pytest_addoption(parser):
    parser.addoption("--jax", action="store_true", help="also test each array rule against JAX")
