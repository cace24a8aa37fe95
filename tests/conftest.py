import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

from ad_lesson import read_table

matplotlib.use("agg")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("quick")


@pytest.fixture
def outside_data():
    if "AD_LESSON_DATA" not in os.environ:
        pytest.skip("AD_LESSON_DATA does not name a folder with the published data sets")
    return Path(os.environ["AD_LESSON_DATA"])


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "table.csv", **options)

    return read


def pytest_addoption(parser):
    parser.addoption("--jax", action="store_true", help="also test each array rule against JAX")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """With --dist loadfile, treat the web site's files as one, so that it is built only once."""
    from xdist.scheduler import LoadFileScheduling

    class SiteTogether(LoadFileScheduling):
        def _split_scope(self, nodeid):
            file = super()._split_scope(nodeid)
            return "site" if Path(file).name.startswith("test_book") else file

    # xdist would start the files with the fewest tests last, and those are the slow browser tests.
    config.option.loadscopereorder = False
    return SiteTogether(config, log) if config.getvalue("dist") == "loadfile" else None
