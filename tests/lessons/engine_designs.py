"""Ten right engines for project 16, and two natural bugs for each.

They are model-written, from the notebook alone. A stage that a design leaves out is the printed
solution. A bug is a stage, a piece of its code, what takes that piece's place, and what goes wrong.
"""

DESIGNS, BUGS = {}, {}

DESIGNS["serial_numbers"] = dict(
    tape_of="""\
import itertools


class Tensor(Operators):
    counter = itertools.count()

    def __init__(self, value, links=()):
        self.value, self.links = value, links
        self.serial = next(Tensor.counter)


def tape_of(output):
    found, todo = {output}, [output]
    while todo:
        for parent, _ in todo.pop().links:
            if parent not in found:
                found.add(parent)
                todo.append(parent)
    return sorted(found, key=lambda tensor: tensor.serial)
""",
    backward="""\
def backward(output, inputs):
    tape = tape_of(output)
    adjoints = {t.serial: np.zeros(np.shape(t.value)) for t in [*tape, *inputs]}
    adjoints[output.serial] = np.ones(np.shape(output.value))
    for tensor in reversed(tape):
        for parent, vjp in tensor.links:
            share = vjp(adjoints[tensor.serial])
            adjoints[parent.serial] = adjoints[parent.serial] + share
    return [adjoints[t.serial] for t in inputs]
""",
    unbroadcast="""\
def unbroadcast(g, shape):
    padded = (1,) * (np.ndim(g) - len(shape)) + tuple(shape)
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return np.reshape(np.sum(g, axis=axes), shape)
""",
    matmul="""\
def matmul(a, b):
    A, B = a.value, b.value
    back_to_a = a, lambda g: np.einsum("ik,jk->ij", g, B)
    back_to_b = b, lambda g: np.einsum("ik,ij->jk", g, A)
    return Tensor(A @ B, [back_to_a, back_to_b])
""",
)
BUGS["serial_numbers"] = [
    (
        "backward",
        "    tape = tape_of(output)\n",
        "    tape = tape_of(output)\n    Tensor.counter = itertools.count()  # start afresh\n",
        "Restarts the numbering after a sweep, so tensors kept from before collide with new ones, "
        "or sort after them. Shows on a new loss built from the same x after a first backward.",
    ),
    (
        "unbroadcast",
        "(1,) * (np.ndim(g) - len(shape)) + tuple(shape)",
        "tuple(shape) + (1,) * (np.ndim(g) - len(shape))",
        "Pads the shape on the right. A (3,) row added to a (3, 3) table silently gets row sums "
        "in place of column sums; with a (2, 3) table it crashes.",
    ),
]

DESIGNS["kahn_counts"] = dict(
    tape_of="""\
from collections import Counter


class Tensor(Operators):
    def __init__(self, value, links=()):
        self.value, self.links = value, list(links)


def count_uses(output):
    uses, todo = Counter(), [output]
    while todo:
        for parent, _ in todo.pop().links:
            uses[parent] += 1
            if uses[parent] == 1:
                todo.append(parent)
    return uses


def tape_of(output):
    uses, order = count_uses(output), [output]
    for tensor in order:  # the list grows as tensors become ready
        for parent, _ in tensor.links:
            uses[parent] -= 1
            if uses[parent] == 0:
                order.append(parent)
    return order[::-1]
""",
    backward="""\
def backward(output, inputs):
    waiting, ready = count_uses(output), [output]
    adjoints = {output: np.ones(np.shape(output.value))}
    while ready:
        tensor = ready.pop()
        for parent, vjp in tensor.links:
            adjoints[parent] = adjoints.get(parent, 0) + vjp(adjoints[tensor])
            waiting[parent] -= 1
            if waiting[parent] == 0:
                ready.append(parent)
    return [adjoints.get(t, np.zeros(np.shape(t.value))) for t in inputs]
""",
    add="""\
def add(a, b):
    def link(parent):
        return parent, lambda g: unbroadcast(g, np.shape(parent.value))

    return Tensor(a.value + b.value, [link(a), link(b)])
""",
    total="""\
def total(x, axis=None):
    kept = np.sum(x.value, axis, keepdims=True)

    def vjp(g):
        return np.zeros(np.shape(x.value)) + np.reshape(g, np.shape(kept))

    return Tensor(np.squeeze(kept, axis), [(x, vjp)])
""",
)
BUGS["kahn_counts"] = [
    (
        "tape_of",
        "for parent, _ in todo.pop().links:",
        "for parent in dict(todo.pop().links):",
        "Counts distinct parents, but counts down once for each link. With h = x * y, "
        "total(sin(h) + h * h) releases h before its last share has arrived.",
    ),
    (
        "total",
        "np.squeeze(kept, axis)",
        "np.squeeze(kept)",
        "Drops every axis of length 1, not only the summed one. total of a (1, 3) table with "
        "axis=1 has the shape (), and a later pick [0] crashes.",
    ),
]

DESIGNS["iterative_dfs"] = dict(
    tape_of="""\
class Tensor(Operators):
    def __init__(self, value, links=()):
        self.value, self.links = value, links


def tape_of(output):
    tape, seen, stack = [], set(), [(output, False)]
    while stack:
        tensor, finished = stack.pop()
        if finished:
            tape.append(tensor)
        elif tensor not in seen:
            seen.add(tensor)
            stack.append((tensor, True))
            stack.extend((parent, False) for parent, _ in tensor.links)
    return tape
""",
    backward="""\
def backward(output, inputs):
    tape = tape_of(output)
    place = {tensor: i for i, tensor in enumerate(tape)}
    adjoints = [np.zeros(np.shape(tensor.value)) for tensor in tape]
    adjoints[-1] = adjoints[-1] + 1
    for i in range(len(tape) - 1, -1, -1):
        for parent, vjp in tape[i].links:
            adjoints[place[parent]] = adjoints[place[parent]] + vjp(adjoints[i])
    return [adjoints[place[t]] if t in place else np.zeros(np.shape(t.value)) for t in inputs]
""",
    pick="""\
def pick(x, index):
    shape, size = np.shape(x.value), np.size(x.value)
    places = np.arange(size).reshape(shape)[index]

    def vjp(g):
        return np.bincount(np.ravel(places), np.ravel(g), minlength=size).reshape(shape)

    return Tensor(x.value[index], [(x, vjp)])
""",
    mix_loss="""\
def mix_loss(angles, D, y):
    shares = sin(angles) * sin(angles)
    mix = D[:, -1]
    for i in reversed(range(len(angles.value))):
        mix = shares[i] * D[:, i] + (1 - shares[i]) * mix
    return total((mix - y) * (mix - y)) * (1 / len(y))
""",
)
BUGS["iterative_dfs"] = [
    (
        "tape_of",
        "        elif tensor not in seen:\n            seen.add(tensor)\n"
        "            stack.append((tensor, True))\n"
        "            stack.extend((parent, False) for parent, _ in tensor.links)\n",
        "        else:\n            stack.append((tensor, True))\n"
        "            for parent, _ in tensor.links:\n                if parent not in seen:\n"
        "                    seen.add(parent)\n                    stack.append((parent, False))\n",
        "Marks a tensor as seen when it is pushed. With h = x * y, total(h + sin(h)) puts sin(h) "
        "before h, and a share is lost; total(sin(h) + h) is right.",
    ),
    (
        "pick",
        ", minlength=size",
        "",
        "bincount stops at the highest place picked, so the sweep crashes unless the last entry "
        "is picked: x[0] of two entries.",
    ),
]

DESIGNS["grad_attribute"] = dict(
    tape_of="""\
class Tensor(Operators):
    def __init__(self, value, links=()):
        self.value, self.links = value, links
        self.zero_grad()

    def zero_grad(self):
        self.grad = np.zeros(np.shape(self.value))


def tape_of(output, tape=None):
    tape = {} if tape is None else tape  # a dict is a set that keeps its order
    for parent, _ in output.links:
        if parent not in tape:
            tape_of(parent, tape)
    tape[output] = None
    return list(tape)
""",
    backward="""\
def backward(output, inputs):
    tape = tape_of(output)
    for tensor in [*tape, *inputs]:
        tensor.zero_grad()
    output.grad = output.grad + 1
    for tensor in reversed(tape):
        for parent, vjp in tensor.links:
            parent.grad = parent.grad + vjp(tensor.grad)
    return [tensor.grad for tensor in inputs]
""",
    multiply="""\
def multiply(a, b):
    def link(parent, other):
        return parent, lambda g: unbroadcast(g * other.value, np.shape(parent.value))

    return Tensor(a.value * b.value, [link(a, b), link(b, a)])
""",
    network_loss="""\
def network_loss(W1, b1, W2, b2, inputs, labels):
    scores = tanh(inputs @ W1 + b1) @ W2 + b2
    scores = scores - scores.value.max(axis=1, keepdims=True)
    one_hot = np.eye(scores.value.shape[1])[labels]
    surprises = log(total(exp(scores), 1)) - total(scores * one_hot, 1)
    return total(surprises) * (1 / len(labels))
""",
)
BUGS["grad_attribute"] = [
    (
        "backward",
        "in [*tape, *inputs]:",
        "in tape:",
        "Clears only the tape. An input that an earlier output used, and this one does not, "
        "keeps its old gradient: total(x * y), and then total(x), for [x, y].",
    ),
    (
        "backward",
        "in [*tape, *inputs]:",
        "in [output, *inputs]:",
        "Does not clear the tensors in between, so a second sweep through the same h = x * y "
        "adds to their old adjoints.",
    ),
]

DESIGNS["dict_by_id"] = dict(
    tape_of="""\
from dataclasses import dataclass


@dataclass
class Tensor(Operators):  # a dataclass has no hash, so everything goes by id()
    value: np.ndarray
    links: tuple = ()


def tape_of(output):
    by_id = {}

    def visit(tensor):
        for parent, _ in tensor.links:
            if id(parent) not in by_id:
                visit(parent)
        by_id[id(tensor)] = tensor

    visit(output)
    return list(by_id.values())
""",
    backward="""\
def backward(output, inputs):
    adjoints = {id(t): np.zeros(np.shape(t.value)) for t in inputs}
    adjoints[id(output)] = np.ones(np.shape(output.value))
    for tensor in tape_of(output)[::-1]:
        g = adjoints[id(tensor)]
        for parent, vjp in tensor.links:
            adjoints[id(parent)] = adjoints.get(id(parent), 0) + vjp(g)
    return [adjoints[id(t)] for t in inputs]
""",
    elementwise="""\
def elementwise(function, local_slope, x):
    slope = local_slope(x.value)
    return Tensor(function(x.value), [(x, lambda g: slope * g)])
""",
    unbroadcast="""\
def unbroadcast(g, shape):
    g = np.sum(g, axis=tuple(range(np.ndim(g) - len(shape))))
    stretched = tuple(i for i in range(len(shape)) if shape[i] != np.shape(g)[i])
    return np.sum(g, axis=stretched, keepdims=True)
""",
)
BUGS["dict_by_id"] = [
    (
        "tape_of",
        "if id(parent) not in by_id:\n                visit(parent)\n        by_id[id(tensor)]",
        "if id(parent.value) not in by_id:\n                visit(parent)\n"
        "        by_id[id(tensor.value)]",
        "Goes by the id of the array. Two tensors that hold the same array become one, as after "
        "elementwise(lambda u: u, np.ones_like, h), and the sweep raises KeyError.",
    ),
    (
        "backward",
        "g = adjoints[id(tensor)]",
        "g = adjoints.pop(id(tensor)) if tensor.links else None",
        "Frees the adjoint of every tensor that has links, even one that was asked for: "
        "backward(total(h * h), [h]) with h = x * y raises KeyError.",
    ),
]

DESIGNS["lazy_adjoints"] = dict(
    tape_of="""\
from graphlib import TopologicalSorter


class Tensor(Operators):
    def __init__(self, value, links=None):
        self.value = np.asarray(value, dtype=float)
        self.links = [] if links is None else links


def tape_of(output):
    parents, todo = {}, [output]
    while todo:
        tensor = todo.pop()
        if tensor not in parents:
            parents[tensor] = [parent for parent, _ in tensor.links]
            todo += parents[tensor]
    return list(TopologicalSorter(parents).static_order())
""",
    backward="""\
def backward(output, inputs):
    adjoints = {output: np.ones(output.value.shape)}
    for tensor in reversed(tape_of(output)):
        for parent, vjp in tensor.links:
            share = vjp(adjoints[tensor])
            if parent in adjoints:
                adjoints[parent] = adjoints[parent] + share
            else:
                adjoints[parent] = share
    return [adjoints[t] if t in adjoints else np.zeros(t.value.shape) for t in inputs]
""",
    total="""\
def total(x, axis=None):
    def vjp(g):
        column = g if axis is None else np.expand_dims(g, axis)
        return np.broadcast_to(column, x.value.shape).copy()

    return Tensor(x.value.sum(axis), [(x, vjp)])
""",
    matmul="""\
def matmul(a, b):
    links = [(a, lambda g: np.dot(g, b.value.T)), (b, lambda g: np.dot(g.T, a.value).T)]
    return Tensor(np.dot(a.value, b.value), links)
""",
)
BUGS["lazy_adjoints"] = [
    (
        "backward",
        "adjoints[parent] = adjoints[parent] + share",
        "adjoints[parent] += share",
        "Adds in place into a first share, which add hands to both of its parents: "
        "total((x + y) + x) changes the adjoint of y too.",
    ),
    (
        "total",
        "g if axis is None else np.expand_dims(g, axis)",
        "np.expand_dims(g, axis) if axis and axis > 0 else g",
        "Puts the axis back only if it is positive. axis=-1 is silently transposed on a square "
        "table, and crashes on a (2, 3) one.",
    ),
]

DESIGNS["in_place_zeros"] = dict(
    tape_of="""\
class Tensor(Operators):
    def __init__(self, value, links=()):
        self.value, self.links = value, links
        self.depth = 1 + max((parent.depth for parent, _ in links), default=0)


def tape_of(output):
    found, layer = set(), {output}
    while layer:
        found |= layer
        layer = {parent for tensor in layer for parent, _ in tensor.links} - found
    return sorted(found, key=lambda tensor: tensor.depth)
""",
    backward="""\
def backward(output, inputs):
    tape = tape_of(output)
    adjoints = {t: np.zeros(np.shape(t.value)) for t in [*tape, *inputs]}
    adjoints[output][...] = 1
    for tensor in reversed(tape):
        for parent, vjp in tensor.links:
            adjoints[parent] += vjp(adjoints[tensor])
    return [adjoints[t] for t in inputs]
""",
    pick="""\
def pick(x, index):
    def vjp(g):
        places = np.arange(np.size(x.value)).reshape(np.shape(x.value))[index]
        flat = np.zeros(np.size(x.value))
        for place, share in zip(np.ravel(places), np.ravel(g)):
            flat[place] += share
        return flat.reshape(np.shape(x.value))

    return Tensor(x.value[index], [(x, vjp)])
""",
    add="""\
from functools import partial


def add(a, b):
    links = [(t, partial(unbroadcast, shape=np.shape(t.value))) for t in (a, b)]
    return Tensor(a.value + b.value, links)
""",
)
BUGS["in_place_zeros"] = [
    (
        "backward",
        "np.zeros(np.shape(t.value))",
        "np.zeros_like(t.value)",
        "The zeros take the type of the value, so an input of integers, Tensor(np.array([1, 2])), "
        "raises a casting error when a float share is added.",
    ),
    (
        "add",
        "partial(unbroadcast, shape=np.shape(t.value))",
        "lambda g: unbroadcast(g, np.shape(t.value))",
        "Both lambdas see the last t, so both use the shape of b. In table + row, the table "
        "silently gets the row's sums, broadcast by +=.",
    ),
]

DESIGNS["two_lists"] = dict(
    tape_of="""\
class Tensor(Operators):
    def __init__(self, value, links=()):
        self.value = value
        self.parents = [parent for parent, _ in links]
        self.vjps = [vjp for _, vjp in links]

    @property
    def links(self):  # the task asks for it; the engine itself never reads it
        return list(zip(self.parents, self.vjps))


def tape_of(output):
    tape, seen, path = [], {output}, [(output, iter(output.parents))]
    while path:
        parent = next((p for p in path[-1][1] if p not in seen), None)
        if parent is None:
            tape.append(path.pop()[0])
        else:
            seen.add(parent)
            path.append((parent, iter(parent.parents)))
    return tape
""",
    backward="""\
from collections import defaultdict


def backward(output, inputs):
    shares = defaultdict(list, {output: [1.0]})

    def adjoint(tensor):
        return sum(shares[tensor], np.zeros(np.shape(tensor.value)))

    for tensor in reversed(tape_of(output)):
        g = adjoint(tensor)
        for parent, vjp in zip(tensor.parents, tensor.vjps):
            shares[parent].append(vjp(g))
    return [adjoint(tensor) for tensor in inputs]
""",
    multiply="""\
def multiply(a, b):
    A, B = np.broadcast_arrays(a.value, b.value)
    vjps = [
        lambda g: unbroadcast(g * B, np.shape(a.value)),
        lambda g: unbroadcast(g * A, np.shape(b.value)),
    ]
    return Tensor(A * B, list(zip([a, b], vjps)))
""",
    mix_loss="""\
def mix_loss(angles, D, y):
    unit = np.eye(D.shape[1])
    weights, left = 0, 1
    for i in range(D.shape[1] - 1):
        share = sin(angles[i]) * sin(angles[i])
        weights = weights + left * share * unit[i]
        left = left * (1 - share)
    misses = total(D * (weights + left * unit[-1]), axis=1) - y
    return total(misses * misses) * (1 / len(y))
""",
)
BUGS["two_lists"] = [
    (
        "backward",
        "zip(tensor.parents, tensor.vjps)",
        "dict(zip(tensor.parents, tensor.vjps)).items()",
        "A dict keeps one link for each parent, so total(x * x) gets x in place of 2x.",
    ),
    (
        "mix_loss",
        "left = left * (1 - share)",
        "left = left - share",
        "Takes the share of 1 away, not the share of what is left. Right with one angle, and "
        "wrong with two or more.",
    ),
]

DESIGNS["global_list"] = dict(
    tape_of="""\
NOTES = []  # every tensor, in the order in which they were made


class Tensor(Operators):
    def __init__(self, value, links=()):
        self.value, self.links = value, links
        NOTES.append(self)


def tape_of(output):
    wanted, tape = {output}, []
    for tensor in reversed(NOTES):
        if tensor in wanted:
            tape.append(tensor)
            wanted.remove(tensor)
            wanted.update(parent for parent, _ in tensor.links)
            if not wanted:
                break
    return tape[::-1]
""",
    backward="""\
def backward(output, inputs):
    pending = {output: np.ones(np.shape(output.value))}
    done = {tensor: np.zeros(np.shape(tensor.value)) for tensor in inputs}
    for tensor in reversed(NOTES):
        if tensor in pending:
            g = done[tensor] = pending.pop(tensor)
            for parent, vjp in tensor.links:
                pending[parent] = pending.get(parent, 0) + vjp(g)
            if not pending:
                break
    return [done[tensor] for tensor in inputs]
""",
    elementwise="""\
def elementwise(function, local_slope, x):
    def vjp(g):
        return np.multiply(g, local_slope(x.value))

    return Tensor(function(x.value), ((x, vjp),))
""",
    network_loss="""\
def network_loss(W1, b1, W2, b2, inputs, labels):
    rows = len(labels)
    scores = tanh(inputs @ W1 + b1) @ W2 + b2
    right = scores[np.arange(rows)[:, None], np.reshape(labels, (rows, 1))]
    return total(log(total(exp(scores - right), axis=1))) * (1 / rows)
""",
)
BUGS["global_list"] = [
    (
        "backward",
        "    return [done",
        "    NOTES.clear()  # free the memory\n    return [done",
        "Empties the list after a sweep. Tensors kept from before are no longer on it, so a "
        "second loss of the same x silently gives zeros.",
    ),
    (
        "elementwise",
        "np.multiply(g, local_slope(x.value))",
        "np.multiply(g, local_slope(x.value), out=np.asarray(g))",
        "Saves an array by writing into g, which is the adjoint stored for the result. With "
        "h = sin(x), backward(total(h * y), [h, x]) returns the adjoint of x for h too.",
    ),
]

DESIGNS["memo_recursion"] = dict(
    tape_of="""\
class Tensor(Operators):
    def __init__(self, value, links=()):
        self.value, self.links = value, links


def tape_of(output):
    heights = {}

    def height(tensor):
        if tensor not in heights:
            highest = 0
            for parent, _ in tensor.links:
                highest = max(highest, height(parent) + 1)
            heights[tensor] = highest
        return heights[tensor]

    height(output)
    return sorted(heights, key=heights.get)
""",
    backward="""\
def backward(output, inputs):
    users = {}
    for tensor in tape_of(output):
        for parent, vjp in tensor.links:
            users.setdefault(parent, []).append((tensor, vjp))
    memo = {output: np.ones(np.shape(output.value))}

    def adjoint(tensor):
        if tensor not in memo:
            g = np.zeros(np.shape(tensor.value))
            for user, vjp in users.get(tensor, []):
                g = g + vjp(adjoint(user))
            memo[tensor] = g
        return memo[tensor]

    return [adjoint(tensor) for tensor in inputs]
""",
    unbroadcast="""\
def unbroadcast(g, shape):
    if np.ndim(g) > len(shape):
        return unbroadcast(np.sum(g, axis=0), shape)
    for axis, length in enumerate(shape):
        if np.shape(g)[axis] != length:
            return unbroadcast(np.sum(g, axis=axis, keepdims=True), shape)
    return g
""",
    pick="""\
def pick(x, index):
    def vjp(g):
        adjoint = np.zeros_like(x.value, dtype=float)
        np.add.at(adjoint, index, g)
        return adjoint

    return Tensor(np.asarray(x.value)[index], [(x, vjp)])
""",
)
BUGS["memo_recursion"] = [
    (
        "unbroadcast",
        "return unbroadcast(np.sum(g, axis=axis, keepdims=True), shape)",
        "return np.sum(g, axis=axis, keepdims=True)",
        "Stops after the first stretched axis. A (1, 1) table added to a (2, 3) one gets an "
        "adjoint of the shape (1, 3).",
    ),
    (
        "pick",
        "np.zeros_like(x.value, dtype=float)",
        "np.zeros_like(x.value)",
        "On a tensor of integers the shares are cut to whole numbers: total(x[[0, 1]] * 0.5) "
        "gives zeros.",
    ),
]
