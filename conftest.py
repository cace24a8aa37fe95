"""Settings for both the tests and the notebooks: NumPy's threads, and doing without JAX."""

import os

import pytest

NO_JAX = "lesson 17 needs JAX, which is not installed"

# The tests run in parallel, and NumPy's own threads would fight them for the cores. NumPy reads
# this when it is imported, and every worker and kernel inherits it.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_runtest_setup(item):
    """Skip lesson 17's cells, and each test that is named after that lesson."""
    from ad_lesson.lessons.lesson_17.optional import LESSON, has_jax  # only now: it loads NumPy

    if LESSON in item.nodeid and not has_jax():
        pytest.skip(NO_JAX)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Skip any other test as it comes to that lesson."""
    from ad_lesson.lessons.lesson_17.optional import JaxIsMissing

    try:
        return (yield)
    except JaxIsMissing:
        pytest.skip(NO_JAX)
