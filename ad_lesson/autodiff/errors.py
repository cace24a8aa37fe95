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
MIXED_ENTRIES = (
    "This function mixes the entries of its input, so it has more than one slope. Which do you "
    "mean? For a slope with respect to each entry, use gradient or jacobian. For a shift of all "
    "entries together, write derivative(lambda s: f(x + s))(0). If a number such as x[0] is meant "
    "as a constant, compute it outside the function."
)
SEPARATE_NUMBERS = (
    "NumPy met differentiated values one by one, in an array of Python objects. Keep them in one "
    "array: write np.stack([x, y]) for np.array([x, y]), np.block([[a, b], [c, d]]) for a matrix, "
    "x for np.asarray(x), and A @ x for A.dot(x)."
)
ONLY_PLAIN_NUMBERS = "works only on plain numbers"
REFUSAL = re.compile("would drop its slope|no derivative rule")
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


def explain(error: Exception, is_traced: Callable[[object], bool]) -> str | None:
    """The real cause of an error that was raised while differentiating, if its words hide it."""
    if isinstance(error, AttributeError) and error.name == "value" and is_traced(error.obj):
        return SHARED  # changing an array in place takes the value from those that overlap it
    refusal: BaseException | None = error  # a library may have put its own error on top of ours
    while refusal and not REFUSAL.search(str(refusal)):
        refusal = refusal.__cause__ or refusal.__context__
    if frame := _library_call(refusal or error):
        library, name = _names_of(frame)
        holds_traced = any(map(is_traced, frame.f_locals.values()))
        if holds_traced and library == "numpy":
            return f"NumPy's {name} cannot work on these values. {SEPARATE_NUMBERS}"
        # Some of our own functions take traced values, and their errors say what is wrong.
        if refusal or (holds_traced and library != "ad_lesson"):
            return (
                f"{library}'s {name} {ONLY_PLAIN_NUMBERS}, so it cannot be differentiated. "
                "Write its formula or its loop with NumPy (ad_lesson has logsumexp and softmax, "
                "and a pandas table has .to_numpy()), or give it a rule: see help(with_derivative)."
            )
    if refusal and isinstance(error, ValueError):
        return str(refusal)  # NumPy reports it as "setting an element with a sequence"
    if isinstance(error, AttributeError) and is_traced(error.obj):
        return f"A differentiated value has no .{error.name}. Use NumPy's functions on it."
    if OBJECT_ARRAY.search(str(error)) and SEPARATE_NUMBERS not in str(error):
        return f"{SEPARATE_NUMBERS} (NumPy said: {error})"
    return None


def _library_call(error: BaseException) -> FrameType | None:
    """The library's function that the user's code was calling, if there is one."""
    *_, (last, _line) = traceback.walk_tb(error.__traceback__)
    entry = None
    for frame, _line in traceback.walk_stack(last):
        module = frame.f_globals.get("__name__", "")
        is_library = "-packages" in frame.f_code.co_filename or module.startswith("ad_lesson.")
        if not is_library or frame.f_code.co_qualname == "Mode.run":
            break
        if not module.startswith("ad_lesson.autodiff"):
            entry = frame
    return entry


def _names_of(frame: FrameType) -> tuple[str, str]:
    """The library and name of the running function or, if that is a wrapper, of the one inside."""
    module = frame.f_globals["__name__"]
    name = frame.f_code.co_qualname
    for thing in map(frame.f_locals.get, frame.f_code.co_freevars):
        if inspect.isfunction(thing) and thing.__name__[0].isalpha():
            return thing.__module__.split(".")[0], thing.__name__
    return module.split(".")[0], name.removesuffix(".__init__").split(".")[-1]
