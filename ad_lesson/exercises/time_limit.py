"""Stop a loop that runs away, without slowing the code that does not.

Tracing each line would slow an answer several times over, and Windows has no alarm signal.
"""

import dis
import functools
import os
import site
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from types import CodeType, FrameType

import numpy as np

MOST_BYTES = 400e6  # a loop that appends for ever would fill Binder's 2 GB before its time is up
SECONDS_BETWEEN_LOOKS = 0.2  # in which such a loop gains less than 200 MB
LIBRARY_FOLDERS = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    os.path.dirname(os.path.dirname(np.__file__)) + os.sep,
    os.path.dirname(os.__file__) + os.sep,
    f"{site.getusersitepackages()}{os.sep}",  # where %pip puts JAX on a shared server
    "<frozen",
)
WANTED = threading.Event()  # wakes the watcher, which otherwise sleeps
LOOKING = threading.Lock()


class StillRunning(BaseException):
    """Not an Exception, so that `except Exception` in an endless loop cannot swallow it."""


class StillGrowing(StillRunning):
    """It ran out of memory first."""


def is_learners(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    module = frame.f_globals.get("__name__", "__main__")
    if file == "<string>":  # made by exec, as the methods of a library's dataclasses are
        return module == "__main__"
    return not file.startswith(LIBRARY_FOLDERS)


def call_within(seconds: float, work: Callable[[], object]) -> object:
    """Only the learner's own loops are stopped, and never one slow line, such as an import."""
    if sys.gettrace():  # a debugger is at work, and may pause for as long as it likes
        return work()
    deadline = time.monotonic() + seconds
    if sys.platform == "emscripten":  # a browser has no threads
        return _watched_at_each_round(deadline, work)
    return _watched_by_a_thread(deadline, work)


def _watched_by_a_thread(deadline: float, work: Callable[[], object]) -> object:
    """The watcher looks for this function on the stack, and reads the deadline there."""
    _start_the_watcher(os.getpid())
    WANTED.set()
    try:
        return work()
    finally:
        with LOOKING:  # so that a late stop lands here, and not in the code that follows
            pass


@functools.cache
def _start_the_watcher(process: int) -> None:
    """One serves every call, because starting a thread takes longer than most probes do."""
    threading.Thread(target=_watch, name="ad_lesson's time limit", daemon=True).start()


def _watch() -> None:
    bytes_at_first: dict[float, int] = {}  # of the calls that are running, by their deadlines
    while WANTED.wait():
        WANTED.clear()
        time.sleep(SECONDS_BETWEEN_LOOKS)
        with LOOKING:
            loops = dict(_loops_being_watched())
            bytes_at_first = {end: bytes_at_first.get(end) or _bytes_in_use() for end in loops}
            for deadline, thread in loops.items():
                if _bytes_in_use() > bytes_at_first[deadline] + MOST_BYTES:
                    _raise_in(thread, StillGrowing)
                elif time.monotonic() > deadline:
                    _raise_in(thread, StillRunning)


def _loops_being_watched() -> Iterator[tuple[float, int]]:
    """The deadline and the thread of each call that is inside a loop of the learner's."""
    for thread, innermost in sys._current_frames().items():
        inside: list[FrameType] = []
        for frame, _ in traceback.walk_stack(innermost):
            if frame.f_code is _watched_by_a_thread.__code__:
                WANTED.set()
                if any(is_learners(inner) and _has_a_loop(inner.f_code) for inner in inside):
                    yield frame.f_locals["deadline"], thread
                break
            inside.append(frame)


def _raise_in(thread: int, reason: type[StillRunning]) -> None:
    import ctypes  # a browser never needs it

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(reason))


def _has_a_loop(code: CodeType) -> bool:
    return any("JUMP_BACKWARD" in step.opname for step in dis.get_instructions(code))


def _bytes_in_use() -> int:
    import psutil  # only a slow answer waits for this

    return psutil.Process().memory_info().rss


def _watched_at_each_round(deadline: float, work: Callable[[], object]) -> object:
    monitoring = sys.monitoring  # type: ignore[attr-defined]  # new in Python 3.12
    tool = monitoring.PROFILER_ID

    def at_each_jump(*_: object) -> object:
        if not is_learners(sys._getframe(1)):
            return monitoring.DISABLE  # for that place in the code, from now on
        if time.monotonic() > deadline:
            raise StillRunning
        return None

    if not monitoring.get_tool(tool):
        monitoring.use_tool_id(tool, "ad_lesson")
        monitoring.set_events(tool, monitoring.events.JUMP)
    before = monitoring.register_callback(tool, monitoring.events.JUMP, at_each_jump)
    try:
        return work()
    finally:
        monitoring.register_callback(tool, monitoring.events.JUMP, before)
