"""A learner's own measurements. Each lab's data is in its folder, and is imported from here.

record.py         Record: the time, the signal and the free swing in a table
unread.py         what a lab's names hold until a file has been read
columns.py        which columns are clocks, and which belong together
video.py          the angle, from a video's x and y
units.py          the units in the names of columns
wide_swing.py     a record in radians and seconds, for a simulation
swing_units.py    which units that record has
"""

from typing import TYPE_CHECKING

from ..lazy import import_on_use
from . import wide_swing
from .record import Record
from .unread import UNREAD
from .video import video_angle

if TYPE_CHECKING:
    from ..lessons.lesson_10.data import SIMULATED_SWING, pendulum
    from ..lessons.lesson_11.data import SIMULATED_SALES, camera_shake, monthly_prices, photograph
    from ..lessons.lesson_12.data import read_digit
    from ..lessons.lesson_12.simulated import simulated_digits
else:  # lab 12's pictures bring SciPy, which the other labs need not wait for
    __getattr__, __dir__ = import_on_use(__name__)

__all__ = [
    "Record",
    "SIMULATED_SALES",
    "SIMULATED_SWING",
    "UNREAD",
    "camera_shake",
    "monthly_prices",
    "pendulum",
    "photograph",
    "read_digit",
    "simulated_digits",
    "video_angle",
    "wide_swing",
]
