"""np.einsum: a sum of products, with a letter for each axis."""

import math
import string
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..dispatch import Value, refuse, rule_for
from ..mode import Linear, innermost
from ..traced import as_operand


@rule_for(np.einsum)
def einsum(subscripts: str, *operands: Value, optimize: object = False) -> Value:
    if not isinstance(subscripts, str):
        refuse("np.einsum with lists of axis numbers in place of a string such as 'ij,j->i'")
    arrays = [as_operand(operand) for operand in operands]
    # Let NumPy find any mistake, on arrays of one entry.
    np.einsum(subscripts, *(np.ones([1] * array.ndim) for array in arrays))
    terms, output = _spelled_out(subscripts.replace(" ", ""), arrays)
    # NumPy stretches an axis of length 1, so that axis counts only where all agree on it.
    long = {c for term, a in zip(terms, arrays) for c, n in zip(term, a.shape) if n != 1}
    for i, (term, array) in enumerate(zip(terms, arrays)):
        if stretched := [k for k, c in enumerate(term) if array.shape[k] == 1 and c in long]:
            array = array.squeeze(tuple(stretched))
            term = "".join(c for k, c in enumerate(term) if k not in stretched)
        while twice := next((c for c in term if term.count(c) > 1), None):
            if array.shape[term.index(twice)] != array.shape[term.rindex(twice)]:
                raise ValueError(f"The axes called {twice!r} differ in length: {array.shape}.")
            array = array.diagonal(0, term.index(twice), term.rindex(twice))
            term = "".join("".join(term.split(twice, 1)).rsplit(twice, 1)) + twice
        terms[i], arrays[i] = term, array
    uses = Counter("".join(terms) + output)
    for i, term in enumerate(terms):
        if alone := tuple(k for k, c in enumerate(term) if uses[c] == 1):
            terms[i] = "".join(c for c in term if uses[c] > 1)
            arrays[i] = arrays[i].sum(alone)
    if len(arrays) == 1:
        return arrays[0].transpose([terms[0].index(c) for c in output])
    return _contract(terms, output, arrays)


def _spelled_out(subscripts: str, arrays: Sequence[Value]) -> tuple[list[str], str]:
    """The letters of each operand and of the result, with unused letters in place of the dots."""
    inputs, arrow, output = subscripts.partition("->")
    if not arrow:
        output = "..." + "".join(sorted(c for c in inputs if c.isalpha() and inputs.count(c) == 1))
    spare = "".join(c for c in string.ascii_letters if c not in subscripts)
    terms = inputs.split(",")
    dots = [array.ndim - len(term.replace("...", "")) for term, array in zip(terms, arrays)]
    spelled = [term.replace("...", spare[:count][::-1]) for term, count in zip(terms, dots)]
    return spelled, output.replace("...", spare[: max(dots)][::-1])


def _contract(terms: list[str], output: str, arrays: list[Value]) -> Value:
    """An einsum in which every letter is in two places. Its VJP swaps a factor with the result."""
    if (mode := innermost(arrays)) is None:
        work = math.prod({c: n for t, a in zip(terms, arrays) for c, n in zip(t, a.shape)}.values())
        is_worth_planning = work > 20 * max(1000, *(array.size for array in arrays))
        return np.einsum(f"{','.join(terms)}->{output}", *arrays, optimize=is_worth_planning)
    values = [mode.saved(array) for array in arrays]

    def local(i: int) -> Linear:
        swapped = [*terms[:i], output, *terms[i + 1 :]]
        return Linear(
            jvp=lambda t: _contract(terms, output, [*values[:i], t, *values[i + 1 :]]),
            vjp=lambda g: _contract(swapped, terms[i], [*values[:i], g, *values[i + 1 :]]),
        )

    parents = [(array, local(i)) for i, array in enumerate(arrays)]
    return mode.chain(_contract(terms, output, values), *parents)
