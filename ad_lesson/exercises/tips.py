"""What Python's commonest error messages mean in this course."""

import linecache
import math
import re
import traceback
from collections.abc import Mapping

import numpy as np

from .. import autodiff, tuples
from .time_limit import is_learners

CARET = "Python writes a power as x**3, not x^3, and 10⁻⁹ as 1e-9."
# Each table maps a pattern to a tip. The first pattern that is found in "ErrorType: message", or in
# the learner's line that follows it, is used.
GENERAL_TIPS = {
    r"for \^|'bitwise_xor'": CARET,
    r"'ellipsis'": "A ... from the stub is still there. Put your own code in its place.",
    r"'NoneType'": "Something here is None. Is a return missing?",
    r"(float|int)\d*' object is not callable": (
        "A number is followed by a bracket. A product needs its *, as in 2 * (a + b)."
    ),
    r"'list' object has no attribute": "That is a list, not an array. np.array(...) converts it.",
    r"'(builtin_function_or_)?method'|'function'|'Named'": (
        "A function is used as if it were its result. Call it, with brackets, as in x.sum()."
    ),
    r"(order|mode) must be .*, but is [-\d(\[an]|(gradient|jacobian|hessian)\(\) takes .* posit": (
        "That takes the function alone, and gives a new function. The point goes in brackets of "
        "its own, as in derivative(f)(x)."
    ),
    r"(?s)truth value of an array.*(?<![.\w])(max|min)\(": (
        "Python's max and min compare whole things. Entry by entry, use np.maximum or np.minimum."
    ),
    r"truth value of an array": (
        "A test on an array gives one answer for each entry. np.all or np.any combines them."
    ),
    r"arrays can be converted to Python scalars": (
        "An array is used where one number is needed. The functions in math take one number, "
        "and NumPy's take arrays."
    ),
    r"Cannot cast ufunc .* to dtype\('int": (
        "An array of integers cannot hold fractions. Make a new one: x = x * 0.5, not x *= 0.5."
    ),
    r"^ZeroDivisionError": (
        "For this input, something that you divide by is 0. If it should not be, find out why it "
        "is. Otherwise, write the formula in a form that does not divide by it."
    ),
    r"^RecursionError": "A function keeps calling itself, and never reaches a case that stops.",
}
PAIR_TIPS = {
    r"for /: .*'tuple'": (
        "Python cannot divide pairs with /. Use div(I, J), and write a number as constant(...)."
    ),
    r"for unary -: 'tuple'": "Python cannot negate a pair with -. Use mul(constant(-1), I).",
    r"for \*\* or pow\(\): .*'tuple'": (
        "Python cannot use ** on pairs. Write I² as mul(I, I), and e to the power I as exp(I)."
    ),
    r"for \^: .*'tuple'": "In Python, ^ is not a power. Write I² as mul(I, I).",
    r"for -=?: .*'tuple'": "Subtract pairs with sub(I, J), and write a number as constant(...).",
    r"for \+=?: .*'tuple'|only concatenate tuple": (
        "Add pairs with add(I, J), and write a number as constant(...)."
    ),
    r"can't multiply sequence by non-int of type '(?!list)": (
        "Multiply pairs with mul(I, J), and write a number as constant(...)."
    ),
    r"must be real number, not tuple": (
        "The functions in math take a plain number, not a pair. Unpack it first: u, du = I."
    ),
    r"cannot unpack non-iterable (?!NoneType|ellipsis)": (
        "A plain number is used as a pair. Make it one with constant(...) or variable(...), or "
        "use a function for plain numbers, such as math.sin."
    ),
    r"too many values to unpack": (
        "That is too long for a pair. On tuples, + joins and * repeats: use add and mul."
    ),
}
ARRAY_TIPS = {
    r"not supported between instances of .*'(list|tuple)'": (
        "A list is not compared entry by entry. Test its min(...) or max(...), or make it an array "
        "with np.array(...)."
    ),
    r"can't multiply sequence|only concatenate (list|tuple)|operand type.*'(list|tuple)'": (
        "Arithmetic does not work entry by entry on a list or a tuple. Make it an array with "
        "np.array(...), or work on each entry in turn."
    ),
}
IMPORTS = {"np": "import numpy as np", "math": "import math"}
COURSE_NAMES = [*autodiff.__all__, "fit_curve", "fit_weights", "minimize_on_simplex"]
COURSE_NAMES += ["SphereLearner", "oscillation", "simplex", "sphere", "tuples"]


def tip_for(
    error: BaseException,
    pairs: bool | None = None,
    symbols: Mapping[str, str] | None = None,
    own_tips: Mapping[str, str] | None = None,
) -> str:
    """Advice on an error in a learner's function, or "" if there is none.

    `pairs` says whether the function works on pairs; by default, whether it held one when it
    failed. `symbols` says how to get each name that the task's formula uses. `own_tips` is a
    table like those above, and is tried before them.
    """
    if pairs is None:
        pairs = any(map(_is_pair, _held(error)))
    if type(error) is NameError and error.name:
        return (symbols or {}).get(error.name) or _where_to_find(error.name, pairs)
    if pairs and isinstance(error, TypeError) and any(map(_is_seeded_twice, _held(error))):
        return (
            "A pair is inside another pair. What is a pair already needs no variable or constant."
        )
    usual = PAIR_TIPS | GENERAL_TIPS if pairs else GENERAL_TIPS | ARRAY_TIPS
    if failed_line(error).startswith(("raise ", "assert ")):  # then its words are not Python's
        usual = {}
    tips = [*(own_tips or {}).items(), *usual.items()]
    text = f"{type(error).__name__}: {error}\n{failed_line(error)}"
    return next((tip for pattern, tip in tips if re.search(pattern, text, re.MULTILINE)), "")


def failed_line(error: BaseException, answer: object = None) -> str:
    """The last line of the learner's own code that ran: in the answer's cell, if any did there."""
    cell = getattr(getattr(answer, "__code__", None), "co_filename", None)
    places = [
        (frame.f_code.co_filename, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if is_learners(frame)
    ]
    places = [place for place in places if place[0] == cell] or places
    return linecache.getline(*places[-1]).strip() if places else ""


def _held(error: BaseException) -> list[object]:
    """The values of the variables in the learner's function that failed."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__) if is_learners(frame)]
    return list(frames[-1].f_locals.values()) if frames else []


def _is_pair(value: object) -> bool:
    return type(value) is tuple and len(value) == 2


def _is_seeded_twice(value: object) -> bool:
    match value:
        case tuple([inner, int()]):
            return _is_pair(inner)
    return False


def _where_to_find(name: str, pairs: bool) -> str:
    run_or_write = "Run the cells above this one. If none of them defines it, write:"
    if name in IMPORTS:
        return f"{run_or_write} {IMPORTS[name]}"
    if name in COURSE_NAMES:
        return f"{run_or_write} from ad_lesson import {name}"
    if pairs and getattr(getattr(tuples, name, None), "__module__", "") == tuples.__name__:
        return f"{run_or_write} from ad_lesson.tuples import {name}"
    if pairs and name in ("u", "du", "v", "dv"):
        return "A pair's entries have no names until you unpack it, as in: u, du = I"
    if name == "ln":
        return "Python calls the natural logarithm log."
    if name in math.__dict__ and pairs:
        return f"For plain numbers, Python has math.{name}, after: import math"
    if name in np.__all__ and not pairs:
        return f"If you mean NumPy's, write np.{name}."
    return "Check the spelling, and run the cells above this one."
