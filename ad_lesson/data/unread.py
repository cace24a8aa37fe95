"""What a lab's names hold until the learner's file has been read: labs 10, 11 and 13.

A cell that fails assigns nothing, so the cells below it would go on with the last file's data.
Each cell that reads a file therefore sets its names to UNREAD first.
"""

from typing import NoReturn

from ..checks import Question

MESSAGE = "There is no result, because a cell above stopped. Follow its message, and run it again."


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
