"""Run every lesson in one JupyterLab, keep them all open, and print the memory in use.

    python -m tools.course_memory

Binder ends a session that passes 2 GB. Shared libraries are counted once, as they are there, which
needs Linux. To measure with Binder's versions, use the Python that binder_environment.py builds.
"""

import tempfile
from pathlib import Path

import psutil

from .browser import run_all, start_lab
from .lessons import LESSONS

LARGEST = ["10", "11", "12", "13", "16", "17"]  # run last, so that they are all alive together
IS_READY = """name => {
    const panel = jupyterapp.shell.currentWidget;
    return panel.title.label === name && panel.sessionContext.session?.kernel?.status === 'idle';
}"""


def megabytes(server: psutil.Process) -> float:
    return sum(each.memory_full_info().pss for each in [server, *server.children(True)]) / 1e6


with tempfile.TemporaryDirectory() as scratch, start_lab(Path(scratch)) as lab:
    with lab.open(None) as page:
        for lesson in sorted(LESSONS.values(), key=lambda lesson: lesson.stem[:2] in LARGEST):
            command = "path => void jupyterapp.commands.execute('docmanager:open', {path})"
            page.evaluate(command, lesson.name)
            page.wait_for_function(IS_READY, arg=lesson.name, timeout=90_000)
            run_all(page)
            print(f"{megabytes(psutil.Process(lab.pid)):6.0f} MB after {lesson.stem}", flush=True)
