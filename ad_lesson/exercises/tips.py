"""What Python's commonest error messages mean in this course."""

import re

# A pattern to look for in "ErrorType: message", and its tip. The first that matches is used.
TIPS = {
    r"for \^|'bitwise_xor'": "Python writes a power as x**3, not x^3.",
    r"for /: .*'tuple'": "Python cannot divide pairs with /. Use div(I, J).",
    r"for unary -: 'tuple'": "Python cannot negate a pair with -. Use mul(constant(-1), I).",
    r"for \*\* or pow\(\): .*'tuple'": "Python cannot raise a pair to a power. I² is mul(I, I).",
    r"for -: .*'tuple'": "Subtract pairs with sub(I, J), and write a number as constant(...).",
    r"for \+: .*'tuple'|only concatenate tuple": (
        "Add pairs with add(I, J), and write a number as constant(...)."
    ),
    r"can't multiply sequence by non-int of type 'tuple'": "Multiply pairs with mul(I, J).",
}


def tip_for(error: BaseException) -> str:
    """Advice on an error in a learner's function, or "" if there is none."""
    text = f"{type(error).__name__}: {error}"
    return next((tip for pattern, tip in TIPS.items() if re.search(pattern, text)), "")
