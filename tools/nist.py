"""Read a nonlinear regression problem from NIST's Statistical Reference Datasets."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ad_lesson.checks import Floats
from ad_lesson.fitting.curve import Model


class Problem(NamedTuple):
    model: Model
    x: Floats
    y: Floats
    starts: Floats
    values: Floats  # certified, as are the errors
    errors: Floats


def read_problem(file: Path) -> Problem:
    text = file.read_text()
    side, formula = re.findall(r"(log\[y\]|y) += (.*?)\+ +e\s", text.split("Model:")[1], re.S)[0]
    formula = " ".join(formula.replace("[", "(").replace("]", ")").split())
    code = compile(re.sub(r"b(\d)", r"p[\1 - 1]", formula), file.name, "eval")
    functions = {name: getattr(np, name) for name in ["exp", "sin", "cos", "arctan", "pi"]}

    def model(p: Floats, x: Floats) -> Floats:
        return eval(code, functions, {"p": p, "x": x[0], "x1": x[0], "x2": x[-1]})

    y, *x = np.loadtxt(file, skiprows=60).T
    table = np.array([row.split() for row in re.findall(r"^ +b\d += (.*)", text, re.M)], float).T
    return Problem(model, np.array(x), y if side == "y" else np.log(y), table[:2], *table[2:])
