"""Answers as a learner might type them, run with the names that their lesson defines."""

import re
import textwrap

import pytest

from ad_lesson.exercises import check
from ad_lesson.exercises.course import course_exercises, known_exercises

from .test_exercises import defined_in_its_lesson, printed


def feedback_on(name, body):
    signature = re.search(rf"def {name}\(.*\n", printed()[name].solution)[0]
    return check(defined_in_its_lesson(name, signature + textwrap.indent(body, "    ")))


U, UV = "u, du = I\n", "u, du = I\nv, dv = J\n"
SUM_IS_K = "abs(sum(x) - k) < 1e-9"
RANKED = "r = sorted(z, reverse=True)\n"
SHOTS = (
    "z = lambda p: p[0] + p[1]*distances\n"
    "E = lambda p: np.sum(tries*np.logaddexp(0, z(p)) - (tries - counts)*z(p))\na, b = p = "
)
HALF_WAY = (
    "s = np.array([-1/b, a/b**2])\nreturn -a/b, np.sqrt(s @ np.linalg.solve(hessian(E)(p), s))"
)
MOVE = "g, H = gradient(loss)(p), hessian(loss)(p)\nm = newton_move(loss, p)\n"
HALVE = "while loss(p + m) > loss(p):\n    m = m/2\nreturn p + m"
SETTLED = "u = start\nfor _ in range(200):\n    u = update(u, p)\n"
TO_CORNER = "c[np.argmin(g)] = x.sum()\nreturn (1 - share)*x + share*c"


def sweep(update, parents="tape[i]"):
    loops = f"for i in reversed(range(len(tape))):\n    for p, local in {parents}:\n"
    return f"s = [0.0]*len(tape)\ns[-1] = 1\n{loops}        s[p] += {update}\nreturn s"


def slopes(first):
    later = "2*np.tan(a)*np.sum(x[i+1:]*g[i+1:])"
    each = f"[2*{first}/np.tan(a) - {later} for i, a in enumerate(angles)]"
    return f"x = sphere.to_weights(angles)\nreturn {each}"


# RIGHT and WRONG are model-written. Most are adapted from answers written from the notebooks
# alone, without sight of the probes.
RIGHT = [
    ("cube", "X = (x, 1)\nreturn mul(X, mul(X, X))"),
    ("div", UV + "return [u/v, (du*v - u*dv)/v**2]"),
    ("div", UV + "return mul(I, (1/v, -dv/(v*v)))"),
    ("power", U + "return u**n, n*u**(n-1)*du if n else 0"),
    ("newton_step", "v, s = f((x, 2))\nreturn x - 2*v/s"),
    ("cos", "return sin(add(I, (math.pi/2, 0)))"),
    ("cos", U + "return [1 - 2*math.sin(u/2)**2, du*math.sin(-u)]"),
    ("sqrt", U + "return exp(mul(constant(0.5), (math.log(u), du/u)))"),
    ("chirp", "R = mul(constant(3**0.5), T)\nreturn sin(mul(R, R))"),
    ("second_difference", "return np.diff([f(t-h), f(t), f(t+h)], 2)[0]/h/h"),
    ("split_in_two", "c = np.cos(2*theta)\nreturn k*(1-c)/2, k*(1+c)/2"),
    ("is_feasible", "a = np.array(x)\nreturn np.all(a >= 0) & (np.abs(a.sum() - k) <= 1e-9)"),
    ("equal_angles", "m = np.arange(n, 1, -1)\nreturn np.arccos(np.sqrt((m-1)/m))"),
    ("sums_after", "return np.sum(values) - np.cumsum(values)[:-1]"),
    ("gap", "return max(np.dot(x, g) - sum(x)*s for s in g)"),
    (
        "corner_step",  # in a tie, the last of the lowest corners
        "y = x*(1.0 - share)\ny[len(g) - 1 - np.argmin(g[::-1])] += share*x.sum()\nreturn y",
    ),
    ("corner_step", "c = np.zeros_like(g)\n" + TO_CORNER),
    ("corner_step", "k = x.sum(); x *= 1 - share; x[np.argmin(g)] += share*k; return x"),
    ("gap", "g -= g.min()\ng *= x\nreturn g.sum()"),
    ("tanh_rule", "e = np.exp(-2*abs(u))\nreturn np.sign(u)*(1-e)/(1+e), 4*e*du/(1+e)**2"),
    ("growth", "return 2/(2 - x) if abs(x) < 1e-8 else np.expm1(x)/x"),
    ("pendulum_length", "L = 9.81*(period/2/3.14159)**2\nreturn L, 2*L*period_error/period"),
    (
        "momentum_step",
        "v = np.float32(0.9*state[1] + slope)\nw = state[0] - v/10\nreturn (w, v), w",
    ),
    (
        "settled_gradient",
        "u = start\nwhile not np.allclose(u, update(u, p)):\n    u = update(u, p)\n"
        "A, B = jacobian(update, argnums=(0, 1))(u, p)\n"
        "return gradient(score)(u) @ np.linalg.solve(np.eye(len(u)) - A, B)",
    ),
    ("even_chance", SHOTS + "minimize(E, [0, 0], method='SLSQP').x\n" + HALF_WAY),
    ("running_sum_back", "return g.sum() - np.cumsum(g) + g"),
    ("sign_changes", "return np.mean(np.abs(np.diff(np.sign(r))) == 2)"),
    ("effective_count", "return len(x)/(1 + np.var(x)/np.mean(x)**2)"),
]
WRONG = [  # with words that the feedback must hold
    ("cube", "return x**3, 3*x**3/x", r"cube\(0.0\)"),
    ("power", U + "return u**n, n*u**(n-1)*du", r"power\(\(0.0, 2.0\), 0\)"),
    ("div", UV + "return u/v", "value u/v alone"),
    ("div", UV + "return u/v, (u/v)*(du/u - dv/v)", "does not divide by it"),
    ("log", U + "return math.log(u), 1/(u/du)", "does not divide by it"),
    ("sqrt", U + "return u**1/2, du/(2*math.sqrt(u))", r"value is u/2"),
    ("sqrt", U + "return u**1/2, du", r"^(?!.*is right)"),
    ("chirp", "return np.sin(mul(constant(3), mul(T, T)))", "into a NumPy function"),
    ("cos", U + "return math.cos(u)", "second is missing"),
    ("roll_downhill", "for _ in range(steps):\n    p = q = p - rate*slope(p)\nreturn q", ", 0\\)"),
    ("is_feasible", "return min(x) >= 0 and np.isclose(sum(x), k)", r"is 1e-9.*0\.5000000015"),
    ("is_feasible", f"return x[0] >= 0 and {SUM_IS_K}", "first weight"),
    ("is_feasible", "import math\nreturn min(x) >= 0 and math.isclose(sum(x), k)", "grows with k"),
    ("is_feasible", "return sum(x) == k", "negative weight gets through.*off by 1e-9"),
    ("is_feasible", "return min(x) >= 0 and abs(sum(x) - k) < 1e-12", "too strict"),
    ("is_feasible", f"return min(x) >= 0 and max(x) < k and {SUM_IS_K}", r"\[0.0, 1.0, 0.0\]"),
    ("is_feasible", "return abs(sum(abs(w) for w in x) - k) < 1e-9", "-0.5"),
    ("is_feasible", f"if min(x) >= 0 and {SUM_IS_K}:\n    return True", "nothing is returned"),
    ("point_in_four", "return to_cartesian([theta_1, theta_2, np.pi/2 - theta_3])", "do sum to 1"),
    ("sums_after", "s = np.sum(values) - np.cumsum(values)\nreturn s[s != 0]", "a row of"),
    ("slopes_by_angle", slopes("x[i]*g[-1]"), "still the last entry of g"),
    ("slopes_by_angle", slopes("x[-1]*g[i]"), "still the last weight"),
    ("surprise_gradient", "g = 0*counts\ng[:] = -counts/(counts.sum()*x)\nreturn g", "integers"),
    ("surprise_gradient", "return (-counts/counts.sum()/x)[counts > 0]", "row of 4"),
    ("gap", "return x @ g + x.sum()*abs(g.min())", "can be positive"),
    ("gap", "return x @ g - x.sum()*g[x > 0].min()", "weights in use"),
    ("gap", "return x @ g - round(x.sum())*g.min()", "by hand"),
    (
        "nearest_weights",
        RANKED + "return np.maximum(z - max((sum(r[:c]) - 1)/c for c in range(2, len(z)+1)), 0)",
        "by hand",
    ),
    ("corner_step", "return (1 - share)*x + share*x.sum()*(g == g.min())", "tie"),
    ("growth", "np.expm1(x)", "a return is missing"),
    ("growth", "return 1 + x/2 if abs(x) < 1e-2 else np.expm1(x)/x", r"growth\(0.005\)"),
    ("growth", "return 2/(2 - x) if abs(x) < 1e-8 else (np.exp(x) - 1)/x", "Keep expm1"),
    ("tanh_rule", "e = np.exp(2*u)\nreturn np.array([(e-1)/(e+1), 4*e*du/(e+1)**2])", "overflow"),
    ("cos", U + "return math.cos(u), math.sin(u)", "wrong sign.*chain rule is missing"),
    ("cos", U + "return math.sin(u), -math.sin(u)", "first entry is wrong.*chain rule is missing"),
    ("split_in_two", "return k**0.5*np.sin(theta)**2, k**0.5*np.cos(theta)**2", "sum to √k"),
    ("is_feasible", "return min(x) >= 0 and abs(sum(x)) - k < 1e-9", "round the difference"),
    (
        "nearest_weights",
        RANKED + "return z - max((sum(r[:c]) - 1)/c for c in range(1, len(z)+1))",
        "Cut them off at 0",
    ),
    ("corner_step", "c = x.sum()*np.eye(len(x))[g.argmin()]\nreturn x + share*c", "total grows"),
    ("newton_minimum_step", "return -derivative(f)(x)/derivative(f, order=2)(x)", "is the step"),
    ("sign_changes", "return np.mean((r[1:] > 0) ^ (r[:-1] > 0))", "exactly 0"),
    ("halving_step", MOVE + "m = -m if H[0, 0] < 0 else m\n" + HALVE, "curvature alone"),
    ("halving_step", MOVE + "return p - m if g @ m > 0 else p + m", "Halve it"),
    (
        "settled_gradient",
        SETTLED + "A = np.eye(len(u)) - jacobian(update)(u, p)\n"
        "return np.linalg.solve(A.T, gradient(score)(u))",
        "with respect to p",
    ),
    (
        "settled_gradient",
        "def end(p):\n" + textwrap.indent(SETTLED, "    ") + "    return score(u)\n"
        "return gradient(end)(p)",
        "every round goes on the tape",
    ),
    (
        "settled_gradient",
        SETTLED + "A, B = jacobian(update, argnums=(0, 1))(u, p)\na = g = gradient(score)(u)\n"
        "for _ in range(300):\n    a = g + a @ A\nreturn a @ B",
        "after about 300 rounds",
    ),
    ("settled_gradient", "return np.cos(p)", "Work through this input"),
    ("locate", "return guess, np.cos(distances)", "Work through this input"),
    ("sweep_back", sweep("(s[i] or 1)*local"), "by hand"),
    ("sweep_back", sweep("s[i]*local", "tape[i][:2]"), "by hand"),
    ("sign_changes", "return np.mean(np.sign(r[:-1]) != np.sign(r[1:]))", "exactly 0"),
]
ERRORS = [  # with the tip that fits the lesson
    ("div", "return I / J", "rule that you are writing"),
    ("div", "return div(I, J)", "rule that you are writing"),
    ("sqrt", "return I**0.5", "Unpack the pair"),
    ("bell", "return exp(mul(I, I) / 2)", r"Use div\(I, J\)"),
    ("newton_step", "v, s = f(constant(x))\nreturn x - v/s", r"variable\(x\)"),
    (
        "nearest_weights",
        RANKED + "return np.maximum(z - max((sum(r[:c]) - 1)/c for c in range(len(z))), 0)",
        "count start at 0",
    ),
    ("chirp", "X = variable(T)\nreturn sin(mul(constant(3), mul(X, X)))", "a pair already"),
    ("bell", "X = variable(I)\nreturn exp(mul(constant(-0.5), mul(X, X)))", "a pair already"),
    ("power", "X = variable(I)\nreturn mul(X, X)", "a pair already"),
    ("bell", "return exp(-I)", r"constant\(-1\)"),
    ("bell", "return exp(I**2)", r"mul\(I, I\)"),
    ("bell", "return exp(I^2)", r"mul\(I, I\)"),
    ("bell", "return exp(-0.5 * I)", r"mul\(I, J\)"),
    ("bell", "return exp(div(mul(I, I), constant(-2)))", "ad_lesson.tuples"),
    ("bell", "return exp(sub(I, I))", "from ad_lesson.tuples import sub"),
    ("parabola", "return variable(x) - 1", r"sub\(I, J\)"),
    ("parabola", "return variable(x) + 2", r"add\(I, J\)"),
    ("parabola", "return mul(3, variable(x))", "plain number is used as a pair"),
    ("cos", "return math.cos(I)", "Unpack it first"),
    ("cos", "return math.cos(u), du", "u, du = I"),
    ("cube", "return x**3, 3*y", "spelling"),
    ("split_in_two", "return k * (np.sin(theta)**2, np.cos(theta)**2)", "Make it an array"),
    ("split_in_two", "return k * np.sin(theta)^2", r"x\*\*3"),
    ("split_in_two", "return k * sin(theta)", "np.sin"),
    ("is_feasible", "return x.sum() == k", "a list, not an array"),
    ("surprise_gradient", "return -counts / (N * x)", r"N = counts.sum\(\)"),
    ("gap", "return x @ g - k * g.min()", r"k = x.sum\(\)"),
    ("gap", "return x @ g - x.sum * g.min()", "with brackets"),
    ("corner_step", "return share * [0.0, 1.0, 0.0]", "Make it an array"),
]


@pytest.mark.parametrize(("name", "body"), RIGHT)
def test_a_right_answer_passes(name, body):
    assert feedback_on(name, body).status == "right"


@pytest.mark.parametrize(("name", "body", "says"), WRONG)
def test_a_wrong_answer_is_told_why(name, body, says):
    feedback = feedback_on(name, body)
    assert feedback.status in ("wrong", "error")
    assert re.search(says, repr(feedback), re.DOTALL), feedback


@pytest.mark.parametrize(("name", "body", "says"), ERRORS)
def test_an_error_gets_a_tip_that_fits_the_lesson(name, body, says):
    feedback = feedback_on(name, body)
    assert feedback.status == "error"
    assert re.search(says, feedback.message), feedback
    if printed()[name].lesson >= "05":
        assert "pair" not in feedback.message


SLIPS = [
    ("chirp", "return sin(mul(constant(3), mul(t, t)))", "left over.*pair T"),
    ("chirp", "return np.sin(3 * t**2), 6 * t * np.cos(3 * t**2)", "left over.*pair T"),
    ("tanh_rule", "return np.tanh(u), (1 - y**2) * du", "left over.*y = np.tanh"),
    ("running_sum_back", "return np.array([g[i:].sum() for i in range(len(x[:9]))])", "only g"),
    ("is_feasible", "return min(x) >= 0 and abs(sum(x) - k) < 10^-9", "1e-9"),
    ("is_feasible", "return all(x >= 0) and abs(sum(x) - k) < 1e-9", "not compared entry"),
    ("nearest_weights", "return max(z - 0.2, 0)", "np.maximum"),
    ("nearest_weights", "return np.max(simplex.project(z), 0)", "np.maximum"),
    ("newton_minimum_step", "return x - derivative(f, x) / 2", r"derivative\(f\)\(x\)"),
    ("newton_minimum_step", "return x - gradient(f,x) / 2", r"derivative\(f\)\(x\)"),
    ("school_site", "return gradient(np.sum,places[0])", r"derivative\(f\)\(x\)"),
    ("bowl_forecast", "return loss + gradient(loss)(p) @ move", "function is used as if"),
    ("bowl_forecast", "return loss(p) + move @ H_best @ move + H", r"H = hessian\(loss\)"),
    ("growth", "return (1.0, 0.5) if abs(x) < 1e-8 else np.expm1(x) / x", "Return one number"),
]


@pytest.mark.parametrize(("name", "body", "says"), SLIPS)
def test_a_slip_is_named_among_the_lessons_own_variables(name, body, says):
    assert re.search(says, feedback_on(name, body).message)


@pytest.mark.parametrize(
    ("name", "symbol"), [(name, s) for name, e in known_exercises().items() for s in e.symbols]
)
def test_each_symbols_tip_shows_whether_or_not_an_earlier_cell_has_the_name(name, symbol):
    feedback = feedback_on(name, f"return [{symbol}][1]")
    assert known_exercises()[name].symbols[symbol] in feedback.message


def test_an_earlier_answer_that_this_one_calls_takes_the_blame():
    code = "def sqrt(I):\n    return I\ndef bell(I):\n    return sqrt(exp(mul((-1, 0), mul(I, I))))"
    assert "builds on sqrt" in check(defined_in_its_lesson("bell", code)).message


def test_a_name_that_the_answers_own_cell_defines_is_no_leftover():
    code = "g = 9.81\ndef pendulum_length(period, error):\n    return g * period, error"
    assert "left over" not in check(defined_in_its_lesson("pendulum_length", code)).message


@pytest.mark.parametrize(
    ("name", "old", "new", "status"),
    [
        ("growth", "1e-8", "1e-9", "wrong"),
        ("growth", "return 1.0", "return 1", "wrong"),
        ("growth", "return 1.0", "return 1.0  # hmm", "untried"),
        ("sweep_back", "adjoints", "slopes", "untried"),
        ("gap", "return ...", "k = x.sum()\n    return ...", "wrong"),
    ],
)
def test_only_a_stub_that_is_as_it_came_is_not_yet_tried(name, old, new, status):
    stub = course_exercises()[name].stub
    assert old in stub
    assert check(defined_in_its_lesson(name, stub.replace(old, new))).status == status
