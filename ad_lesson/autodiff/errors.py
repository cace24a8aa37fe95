"""What to say when a function cannot be differentiated."""

import inspect
import re
import traceback
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

BUILD_INSTEAD = (
    "Build a new array instead: with np.stack([...]), np.concatenate or np.where, "
    "or with `a = a + x` in place of `a += x`."
)
SHARED = (
    "Two arrays shared their entries, as a slice and the whole do, and one was changed in place "
    "while the other was still needed. Write `a = a + x` in place of `a += x`, or use a .copy()."
)
SEPARATE_NUMBERS = (
    "NumPy met differentiated values one by one, in an array of Python objects. Keep them in one "
    "array: write np.stack([x, y]) for np.array([x, y]), np.block([[a, b], [c, d]]) for a matrix, "
    "x for np.asarray(x), and A @ x for A.dot(x)."
)
# NumPy's ways to say that a function does not work on an array of Python objects.
OBJECT_ARRAY = re.compile(
    r"no callable \w+ method|not supported for the input types|dtype\('O'\)|data type object"
    r"|'(float|int|numpy.float64)' object has no attribute"
)


def refuse_conversion(*ignored: object) -> NoReturn:
    raise TypeError(
        "Turning a differentiated value into a plain number would drop its slope. Write np.sin(x) "
        f"for math.sin(x), and x for float(x). Are you storing it in a plain array? {BUILD_INSTEAD}"
    )


def refuse_leftover() -> NoReturn:
    raise TypeError(
        "This value was stored during a derivative call that has ended, so its slope means "
        "nothing now. Return it from the function; do not keep it in a list or a cache."
    )


def explain(error: Exception, is_traced: Callable[[object], bool]) -> str | None:
    """The real cause of an error that was raised while differentiating, if its words hide it."""
    if isinstance(error, AttributeError) and error.name == "value" and is_traced(error.obj):
        return SHARED  # changing an array in place takes the value from those that overlap it
    frame = _library_call(error)
    if frame and any(map(is_traced, frame.f_locals.values())):
        library, name = frame.f_globals["__name__"].split(".")[0], _name_in(frame)
        if library == "numpy":
            return f"NumPy's {name} cannot work on these values. {SEPARATE_NUMBERS}"
        return (
            f"{library}'s {name} works only on plain numbers, so it cannot be differentiated. "
            "Write its formula with NumPy (ad_lesson has logsumexp and softmax, and a pandas table "
            "has .to_numpy()), or give it a rule of your own: see help(with_derivative)."
        )
    if isinstance(error, ValueError) and "drop its slope" in str(error.__cause__):
        return str(error.__cause__)  # NumPy reports it as "setting an element with a sequence"
    if isinstance(error, AttributeError) and is_traced(error.obj):
        return f"A differentiated value has no .{error.name}. Use NumPy's functions on it."
    if OBJECT_ARRAY.search(str(error)) and SEPARATE_NUMBERS not in str(error):
        return f"{SEPARATE_NUMBERS} (NumPy said: {error})"
    return None


def _library_call(error: Exception) -> FrameType | None:
    """The installed library's function that the user's code was calling, if there is one."""
    entry = None
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if not frame.f_globals.get("__name__", "").startswith("ad_lesson.autodiff"):
            is_installed = "-packages" in frame.f_code.co_filename
            is_library = is_installed and "ad_lesson" not in frame.f_globals.get("__name__", "")
            entry = (entry or frame) if is_library else None
    return entry


def _name_in(frame: FrameType) -> str:
    """The name of the running function or, if that is a decorator's wrapper, of the one inside."""
    enclosed = (frame.f_locals.get(name) for name in frame.f_code.co_freevars)
    wrapped = [thing.__name__ for thing in enclosed if inspect.isfunction(thing)]
    own = frame.f_code.co_qualname.removesuffix(".__init__").split(".")[-1]
    return next((name for name in wrapped if name[0].isalpha()), own)
