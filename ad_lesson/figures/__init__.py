"""The lessons' live figures. live.py is the mechanism; each lesson has a file."""

from .controls import count_slider, log_slider, replay_slider, slider
from .digits import fool_the_network, misread_digits, read_drawing
from .lesson_01 import *
from .lesson_02 import *
from .lesson_03 import *
from .lesson_04 import *
from .lesson_05 import *
from .lesson_06 import *
from .lesson_07 import *
from .lesson_08 import *
from .lesson_09 import *
from .lesson_10 import *
from .lesson_11 import *
from .lesson_12 import *
from .lesson_13 import *
from .live import Alert, LiveFigure
from .own_function import live_plot, tangent
from .own_pendulum import simulation_and_sine
from .own_record import fit_and_residuals, record_columns, record_fit
