"""Calculations on which to try a learner's tape and sweep, before their engine has operations."""

from collections.abc import Callable

from ...exercises.dice import Dice
from ...exercises.probes import Named
from .engine import Tensor, total

Calculation = Callable[[Tensor, Tensor], Tensor]  # of x and y

MOST_FACTORS = 12  # in any product, so that the numbers stay readable
NAMES = "abcdefghijklmnopqrstuvw"  # of the steps


def written_out(result: str, *steps: str) -> Named:
    """Steps such as "u = x * y", and then a formula whose entries are added up."""
    code = compile("\n".join([*steps, f"output = total({result})"]), __file__, "exec")

    def calculation(x: Tensor, y: Tensor) -> Tensor:
        names = {"x": x, "y": y, "total": total, "Tensor": Tensor}
        exec(code, names)
        return names["output"]  # type: ignore[return-value]

    where = f", where {', '.join(steps)}" if steps else ""
    return Named(f"total({result}{where})", calculation)


def doubled_ten_times(x: Tensor, y: Tensor) -> Tensor:
    for _ in range(10):
        x = x + x
    return total(x)


CHOSEN = [
    written_out("x * y"),
    written_out("x * y + x"),
    written_out("x + y + x"),
    written_out("x * x"),
    written_out("u + u * x", "u = x * y"),
    written_out("u * x + u", "u = x * y"),
    written_out("u + u * x * u", "u = x * y"),
    written_out("u * u + u * y * y", "u = x * -0.5"),
    written_out("u * (x + -1)", "u = x * y"),  # one entry of an adjoint is 0
    written_out("u * (x + -1.5)", "u = x * y"),  # the entries of one cancel
    written_out("x * t + y", "t = Tensor([[1, 2], [3, 4], [5, 6]])"),
    written_out("x * t", "t = Tensor([1, 2])"),  # equal to x, but another tensor
    written_out("u * 0 + u * 1", "u = x * y"),
    Named("total(u + u, where u is x doubled nine times in that way)", doubled_ten_times),
    Named("total(x) + total(y)", lambda x, y: total(x) + total(y)),
]


def draw_calculation(dice: Dice) -> Named:
    """Each step uses the one before it, and any earlier one, so paths fork and meet again."""
    factors = {"x": 1, "y": 1}
    steps = []
    latest = dice.choice("xy")
    for name in NAMES[: dice.length(2, 16)]:
        earlier = dice.choice(list(factors))
        other = dice.choice([earlier, earlier, earlier, f"total({earlier})", dice.number(0)])
        multiplies = dice.chance(0.5) and factors[latest] + factors[earlier] <= MOST_FACTORS
        left, right = dice.sample([latest, other], 2)
        steps.append(f"{name} = {left} {'*' if multiplies else '+'} {right}")
        both = factors[latest], factors[earlier]
        factors[name] = sum(both) if multiplies else max(both)
        latest = name
    return written_out(latest, *steps)


def with_inputs(calculation: Named) -> Named:
    """As the arguments of `backward`."""
    return Named(f"{calculation}, [x, y]", calculation.function)
