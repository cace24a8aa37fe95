"""A log from Arduino's serial monitor or plotter, rewritten as an ordinary table."""

import io
import re
from itertools import islice
from typing import TextIO

from .cells import is_number
from .layout import TOP_LINES

STAMP = re.compile(r"^\d\d:\d\d:[\d.]+ -> ")  # 10:15:02.000 -> 0,0.289
LABEL = re.compile(r"([^\W\d]\w*): ?")  # t:0,ax:0.297
GAP = re.compile(r" -> |[,;\t] *| +")


def unwrap_log(file: TextIO) -> tuple[TextIO, list[str]]:
    """The log with commas between its cells, and its labels. Any other file stays as it is."""
    top = [line for line in islice(file, TOP_LINES) if line.strip()] or [""]
    file.seek(0)
    typical = top[len(top) // 2]
    labels, stamped = LABEL.findall(typical), bool(STAMP.match(typical))
    cells = GAP.split(LABEL.sub("", STAMP.sub("", typical)).strip(",; \t\n"))
    if not (len(labels) == len(cells) or stamped and not labels) or not all(map(is_number, cells)):
        return file, []

    def rewritten(line: str) -> str:
        if LABEL.findall(line) != labels:  # a message, or a damaged line, which must stay visible
            return STAMP.sub("", line)
        if not is_number(GAP.split(line)[-1]) and not labels:  # the names
            line = STAMP.sub("clock,", line)
        return GAP.sub(",", LABEL.sub("", line))

    return io.StringIO("".join(map(rewritten, file))), ["clock"] * stamped + labels
