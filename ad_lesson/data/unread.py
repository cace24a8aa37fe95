"""What a lab's names hold until the learner's file has been read: labs 10, 11 and 13.

A cell that fails assigns nothing, so the cells below it would go on with the last file's data.
Each cell that reads a file therefore sets its names to UNREAD first.
"""

import re
from functools import partial
from typing import Any, NoReturn

from IPython.core.getipython import get_ipython

from ..checks import Question

MESSAGE = "There is no result, because a cell above stopped. Follow its message, and run it again."
MISTYPED = (
    "Python could not follow this cell. A name, a date or a unit needs quotes. True, False and "
    'None need a capital. A Windows path needs / in place of each \\, as in "C:/data/swing.csv".'
)
RESET = re.compile(r"(?m)^([\w =]+) = data\.UNREAD\b")


class Unread:
    """Any use of it stops the cell, with a message and no traceback."""

    def __repr__(self) -> str:
        return MESSAGE

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # Python and Jupyter look for such names on every object
            raise AttributeError(name)
        raise Question(MESSAGE)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise Question(MESSAGE)

    __array__ = __bool__ = __getitem__ = __invert__ = __matmul__ = __pow__ = __rmul__ = _refuse


UNREAD = Unread()


def reset_if_mistyped(names: dict[str, object], result: Any) -> None:
    """A cell with a SyntaxError runs no line at all, not even the one that sets UNREAD."""
    if result is None or not (result.error_before_exec or type(result.error_in_exec) is NameError):
        return
    targets = " ".join(RESET.findall(result.info.raw_cell))
    for name in re.findall(r"\w+", targets):
        names[name] = UNREAD
    if targets:
        print(MISTYPED)


if notebook := get_ipython():
    notebook.events.register("post_run_cell", partial(reset_if_mistyped, notebook.user_ns))
