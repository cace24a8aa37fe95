"""Make every small slip in every printed solution. The checker may pass only the harmless ones.

A mutant is harmless if it still agrees with the printed solution on many fresh inputs. These are
the probes with new numbers, signs and zeros in them. One counts as within the task if the printed
solution and the checker's own, which are written separately, agree on it, and if it meets any
condition in WITHIN_THE_TASK. When this test fails, add a probe, or else such a condition.
"""

import ast
import copy
from functools import cache

import numpy as np
import pytest

from ad_lesson.exercises import check, running
from ad_lesson.exercises.course import known_exercises
from ad_lesson.exercises.trial import trials_of

from .test_exercises import defined_in_its_lesson, printed

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
CONFUSED = "sin cos", "min max", "argmin argmax", "sum mean", "add sub", "variable constant"
CONFUSED += "exp log", "mul add", "arcsin arccos", "zeros ones", "expm1 exp", "tanh tan"
SLOW_FEEDBACK = "school_site", "network_loss", "mix_loss", "jax_growth"
FRESH_INPUTS = 80
WITHIN_THE_TASK = {  # where a formula has a value on inputs that make no sense
    "surprise_gradient": lambda x, counts: min(x) > 0,
    "gap": lambda x, g: min(x) >= 0,
    "corner_step": lambda x, g, share: min(x) >= 0 and 0 <= share <= 1,
    "pendulum_length": lambda period, error: error >= 0,
    "next_slopes": lambda angle, d_angle, d_speed, length, h: length > 0,
    "angles_at": lambda t, angle: min(np.diff(t)) >= 0,
    "even_chance": lambda distances, counts, tries: (
        min(np.diff(np.sort(distances), prepend=0)) > 0
        and known_exercises()["even_chance"].solution(distances, counts, tries)[0] > 0
    ),
    "locate": lambda towers, distances, guess: len(np.unique(towers, axis=0)) == len(towers),
    "aim": lambda outcome, target, speed: (  # Newton's method has settled
        abs(outcome(known_exercises()["aim"].solution(outcome, target, speed)) - target) < 1e-14
    ),
}
SEARCHES = {  # a rate or a start need suit only inputs like the probes, so these have fixed ones
    "school_site": [(np.array([[1.0, 5], [4, 6], [5, 2], [0, 1]]), np.array([7.0, 4, 6, 5]))],
}


def slips(node, variables):
    """What might have been written in place of this node."""
    for operator in OPERATORS.get(type(node), []):
        yield operator()
    match node:
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield from map(ast.Constant, {number + 1, number - 1, number * 2} - {number})
        case ast.Name(name, ast.Load()) if name in variables:
            yield from (ast.Name(other, ast.Load()) for other in variables if other != name)
        case ast.Name(name, ast.Load()):
            yield from (ast.Name(other, ast.Load()) for other in confused_with(name))
        case ast.Attribute(owner, name, ast.Load()):
            yield from (ast.Attribute(owner, other, ast.Load()) for other in confused_with(name))
        case ast.UnaryOp(_, operand) | ast.Call(_, [operand, *_]):
            yield operand
        case ast.BinOp(left, operator, right):
            yield from (left, right, ast.BinOp(right, operator, left))
            yield ast.Call(ast.Name("abs", ast.Load()), [node], [])
        case ast.BoolOp(_, operands):
            yield from operands
        case ast.Slice(lower, upper, step):
            yield from (ast.Slice(), ast.Slice(upper, lower, step))
        case ast.Tuple(entries, context):
            yield ast.Tuple(entries[::-1], context)
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value)
        case ast.Assign() | ast.If() | ast.For():
            yield ast.Pass()


def confused_with(name):
    pairs = [pair.split() for pair in CONFUSED]
    return [pair[1 - pair.index(name)] for pair in pairs if name in pair]


def mutants(source):
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    found = set()
    for parent in nodes:
        for field, held in list(ast.iter_fields(parent)):
            for place, child in enumerate(held if isinstance(held, list) else [held]):
                for slip in slips(child, sorted(variables)):
                    several = isinstance(held, list)
                    changed = [*held[:place], slip, *held[place + 1 :]] if several else slip
                    setattr(parent, field, changed)
                    found.add(ast.unparse(ast.fix_missing_locations(tree)))
                    setattr(parent, field, held)
    return sorted(found - {ast.unparse(tree)})


def with_new_numbers(thing, rng):
    if type(thing) in (tuple, list):
        return type(thing)(with_new_numbers(part, rng) for part in thing)
    if isinstance(thing, float) or isinstance(thing, np.ndarray) and thing.dtype == float:
        signs = rng.choice([1, -1, 0], np.shape(thing), p=[0.8, 0.15, 0.05])
        new = thing * signs * rng.lognormal(0, 0.7, np.shape(thing))
        return new if isinstance(thing, np.ndarray) else float(new)
    return thing


def result(exercise, function, inputs):
    try:
        with np.errstate(all="ignore"):
            return running.as_numbers(exercise.observe(function, *copy.deepcopy(inputs)))
    except Exception:
        return None


def same(one, other, tolerance=1e-6):
    if not (one and other and one.shape == other.shape and np.isfinite(other.entries).all()):
        return False
    return np.allclose(one.entries, other.entries, rtol=tolerance, atol=1e-9)


@cache
def fresh_cases(name):
    exercise, rng = known_exercises()[name], np.random.default_rng(1)
    solution, cases = defined_in_its_lesson(name, printed()[name].solution), []
    if name in SEARCHES:
        return [(inputs, result(exercise, solution, inputs)) for inputs in SEARCHES[name]]
    within = WITHIN_THE_TASK.get(name, lambda *inputs: True)
    for place in rng.integers(len(exercise.probes), size=FRESH_INPUTS):
        inputs = with_new_numbers(exercise.probes[place], rng)
        true = result(exercise, solution, inputs)
        if same(true, result(exercise, exercise.solution, inputs)) and within(*inputs):
            cases.append((inputs, true))
    assert len(cases) > FRESH_INPUTS / 8
    return cases


def passes(function, name):
    """Where the feedback is slow to work out, stop at the verdict."""
    if name in SLOW_FEEDBACK:
        return all(trial.passed for trial in trials_of(function, known_exercises()[name]))
    return check(function, name).passed


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", known_exercises())
def test_no_harmful_mutant_passes(name, monkeypatch):
    monkeypatch.setattr(running, "SECONDS_ALLOWED", 0.5)
    exercise, source = known_exercises()[name], printed()[name].solution
    assert check(defined_in_its_lesson(name, source), name).passed
    harmful, caught, near = [], 0, 10 * exercise.tolerance if name in SEARCHES else 1e-6
    for code in mutants(source):
        mutant = defined_in_its_lesson(name, code)
        if not passes(mutant, name):
            caught += 1
        elif not all(
            same(result(exercise, mutant, x), true, near) for x, true in fresh_cases(name)
        ):
            harmful.append(code)
    assert caught >= 5
    assert not harmful, "\n\n".join(harmful)
