"""Lesson 17: the ports against the labs, the traps, and the PyTorch code that it prints."""

import ast
import os
import re
from functools import reduce
from importlib.util import find_spec

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.optimize import curve_fit

import ad_lesson
from ad_lesson.exercises import check, running
from tools.lessons import cells_of, run_cell, run_lesson

from .helpers import caption_at, numbers_in, solved, sweep

if not os.environ.get("CI"):
    pytest.importorskip("jaxlib", reason="lesson 17 needs JAX, which is not installed")

import jax
import jax.experimental
import jax.numpy as jnp
import jax.test_util

LESSON = "17_jax_and_pytorch"
PROSE = "\n".join(cell.source for cell in cells_of(LESSON) if cell.cell_type == "markdown")
TORCH_BLOCK = r"```python\n([^`]*)```\s*<details>\s*<summary>What it prints.*?```text\n([^`]*)```"


@pytest.fixture
def names():
    return dict(run_lesson(LESSON).names)


@pytest.fixture
def torch():
    if not (find_spec("torch") or os.environ.get("CI")):
        pytest.skip("PyTorch is not installed")
    import torch

    return torch


def in_bits(bits):
    return (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(bits == 64)


def functions_of(lab):
    """The functions that a lab defines, without the time that it takes to run it."""
    defined = {"np": np} | {name: getattr(ad_lesson, name) for name in ad_lesson.__all__}
    for cell in cells_of(lab):
        if cell.cell_type == "code" and "def " in cell.source and "check(" not in cell.source:
            for statement in ast.parse(cell.source).body:
                if isinstance(statement, ast.FunctionDef) and statement.name not in defined:
                    exec(ast.unparse(statement), defined)
    return defined


def printed_by(lesson):
    outputs = (output for cell in cells_of(lesson) for output in cell.get("outputs", []))
    return "".join(output.get("text", "") for output in outputs)


def test_the_network_ends_with_lab_12s_weights(names):
    lab = functions_of("12_lab_train_a_network")
    start = lab["new_network"](64, 32, 10)
    trained, _ = lab["train"](lab["loss"], start, names["X_train"], names["y_train"], epochs=30)
    for name, array in trained.items():
        assert_allclose(names["network"][name], array, atol=1e-9)
    for lesson in LESSON, "12_lab_train_a_network":
        assert "97.5% held out (19 wrong)" in printed_by(lesson)


def test_an_index_past_the_end_is_read_as_the_last():
    assert jnp.arange(10)[jnp.array([10])] == 9


def test_the_fit_prints_every_digit_of_lab_13s():
    rows = re.findall(r".* s:  L = .*  b = .*,", printed_by(LESSON))
    assert len(rows) == 5
    assert all(row in printed_by("13_lab_fit_a_simulation") for row in rows)


def test_the_scan_is_lab_13s_model(names):
    model, p, t = functions_of("13_lab_fit_a_simulation")["model"], names["p"], names["t"]
    assert_allclose(names["fast_model"](p, t), model(p, t), atol=1e-12)
    assert_allclose(names["fast_jacobian"](p, t), ad_lesson.jacobian(model)(p, t), atol=1e-10)


def test_the_size_of_the_unrolled_model(names):
    def one_step(length, friction, angle, speed):
        return names["runge_kutta"](names["pendulum"](length, friction), angle, speed, 0.05)

    steps, each = len(names["t"]) - 1, len(names["operations"](one_step, 1.0, 0.1, 1.0, 0.0))
    assert steps == 320
    assert each == pytest.approx(45, abs=3)
    assert steps * each == pytest.approx(15_000, rel=0.05)


def own_record(names, seed, count=200, noise=0.01, seconds=1.0):
    """Uneven clock times, and a pendulum whose period is about twice `seconds`."""
    rng = np.random.default_rng(seed)
    t = seconds * (100 + np.cumsum(rng.uniform(0.01, 0.08, count)))
    truth = np.array([seconds**2, 0.2 / seconds, 1.0, 0.3 / seconds])
    return t, np.array(names["fast_model"](truth, t)) + rng.normal(0, noise, count), truth


@pytest.mark.parametrize("count", [30, 200])
@pytest.mark.parametrize("seconds", [1e-9, 1e-3, 1, 1e9])
def test_the_fit_agrees_with_scipy_in_any_units(names, seconds, count):
    t, y, truth = own_record(names, 0, count, seconds=seconds)
    p, errors, sigma = names["gauss_newton"](list(1.05 * truth), t, list(y), np.inf)
    shares, covariance = curve_fit(
        lambda t, *shares: np.array(names["fast_model"](truth * shares, t)), t, y, np.ones(4)
    )
    assert_allclose(p, truth * shares, rtol=1e-5)
    assert_allclose(errors, truth * np.sqrt(np.diag(covariance)), rtol=1e-3)
    assert sigma == pytest.approx(0.01, rel=0.3)


def test_the_fit_settles_on_a_record_with_no_noise_from_an_integer_start(names):
    t, y, truth = own_record(names, 1, noise=0)
    p, _, _ = names["gauss_newton"]([1, 0, 1, 0], t, y, 3)
    assert_allclose(p, truth, rtol=1e-9)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_from_any_guess_the_fit_raises_or_ends_where_scipy_cannot_improve_it(names):
    t, y, outcomes = names["t"], names["y"], set()
    for length in np.geomspace(0.1, 10, 25):
        try:
            p, errors, sigma = names["gauss_newton"](np.array([length, 0, y[0], 0]), t, y, 16)
        except (RuntimeError, np.linalg.LinAlgError) as error:
            outcomes.add(str(error).split(".")[0])
            continue
        best, _ = curve_fit(lambda t, *p: np.array(names["fast_model"](np.array(p), t)), t, y, p)
        assert np.all(abs(best - p) < errors / 100)
        assert abs(p[0] - 0.8) < 0.001 or np.degrees(sigma) > 10  # σ gives a false valley away
        outcomes.add("settled")
    assert {"settled", "The fit is lost"} <= outcomes


def test_a_fit_that_is_still_moving_raises():
    names = functions_of(LESSON)  # from 200, each step towards eᵖ = 1 is only 1 long
    names["fast_model"] = lambda p, t: np.exp(p) + 0 * t
    names["fast_jacobian"] = lambda p, t: np.exp(p) + 0 * t[:, None]
    record = np.arange(3.0), np.array([0.9, 1, 1.1]), 2
    assert names["gauss_newton"](np.array([30.0]), *record)[0] == pytest.approx(0, abs=1e-9)
    with pytest.raises(RuntimeError, match="not settled"):
        names["gauss_newton"](np.array([200.0]), *record)


def test_a_window_with_no_samples_to_spare_raises(names):
    with pytest.raises(RuntimeError):
        names["gauss_newton"](names["p"], names["t"], names["y"], 0.16)


def in_the_text(start):
    (code,) = re.findall(rf"`({re.escape(start)}.*?)`", PROSE)
    return code


def test_the_cures_that_stand_in_the_text(names):
    price = jax.jit(jax.grad(eval(f"lambda items: {in_the_text('jnp.where(items')}", names)))
    assert (price(9.0), price(12.0)) == (5, 4)

    first = jax.jit(eval(f"lambda v, n: {in_the_text('jnp.where(jnp.arange')}.sum()", names))
    for n in range(6):
        assert first(names["readings"], n) == names["sum_of_first"](names["readings"], n)

    replaced = {"squares": jnp.zeros(2), "x": 3.0}
    exec(in_the_text("squares = "), replaced)
    assert replaced["squares"].tolist() == [9, 0]


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("shape", [(7,), (3, 4)])
def test_where_gives_the_masks_mean_and_slopes(names, shape, scale):
    v = scale * np.random.default_rng(0).normal(size=shape)
    mean, slopes = jax.jit(jax.value_and_grad(names["mean_by_where"]))(v)
    assert_allclose(mean, v[v > 0].mean())
    assert_allclose(slopes, (v > 0) / np.sum(v > 0))


@pytest.mark.parametrize("x", [1e-9, 1.0, 12.0, 1e9])
def test_the_two_loops_agree(names, x):
    value, slope = jax.jvp(names["jax_shrink"], (x,), (1.0,))
    assert (value, slope) == (names["shrink"](x), names["shrink"](x) / x)


def test_custom_root_gives_a_while_loop_a_reverse_mode(names):
    def search(equation, start):
        return jax.lax.while_loop(
            lambda u: abs(equation(u)) > 1e-12, lambda u: u - equation(u) / (2 * u), start
        )

    def root(p):
        return jax.lax.custom_root(lambda u: u**2 - p, 1.0, search, lambda g, y: y / g(1.0))

    with pytest.raises(ValueError, match="Reverse-mode"):
        jax.grad(lambda p: search(lambda u: u**2 - p, 1.0))(9.0)
    assert jax.jit(jax.grad(root))(9.0) == pytest.approx(1 / 6)


def test_what_the_text_says_of_our_package():
    assert ad_lesson.gradient(lambda x: x * x)(3) == 6
    assert ad_lesson.gradient(np.sin)(0.0) == 1
    with pytest.raises(TypeError):
        ad_lesson.gradient(lambda x: np.zeros(2).__setitem__(0, x * x))(3.0)


def swing_by_scipy(length, t):
    def rates(_, state):
        return state[1], -9.81 / length * np.sin(state[0]) - 0.1 * state[1]

    return solve_ivp(rates, (0, 16), [np.radians(120), 0], "DOP853", t, rtol=1e-10).y[0]


def test_the_figure_against_scipy(names):
    angles = np.degrees(swing_by_scipy(0.8, names["t"]))
    longer, shorter = (swing_by_scipy(0.8 + nudge, names["t"]) for nudge in (1e-4, -1e-4))
    slopes = np.degrees(longer - shorter) / 0.02  # per centimetre

    def check_caption(figure, names, step):
        time, length, angle, slope = numbers_in(repr(figure))
        assert (time, length) == (pytest.approx(step / 20), 0.8)
        assert angle == pytest.approx(angles[step], abs=0.6)
        assert slope == pytest.approx(slopes[step], abs=0.06)

    sweep(LESSON, check_caption)


def test_what_the_figure_should_show(names):
    def lengths_at_the_middle_ones_angle(step):
        angles = np.array(names["all_angles"])[:, step]
        return np.count_nonzero(np.diff(angles > angles[100]))

    assert "At 1.00 s" in caption_at(run_lesson(LESSON).figures[0], step=20)
    assert lengths_at_the_middle_ones_angle(20) == 1
    assert lengths_at_the_middle_ones_angle(320) == 9
    assert names["all_angles"].shape == (201, 321)


def test_the_first_exercise_runs_in_a_real_scan():
    (call,) = re.findall(r"`(jax\.lax\.scan\(momentum_step.*?)`", PROSE)
    (_, velocity), _ = eval(call, solved(LESSON, "momentum_step"))
    assert velocity == pytest.approx(10 * (1 - 0.9**50))


def short_growth(x):
    small = abs(x) < 1e-8
    safe = jnp.where(small, 1, x)
    return jnp.where(small, 1 + x / 2, jnp.expm1(safe) / safe)


def growth_errors(function, points, bits):
    """The largest relative errors of the value and the slope, in both modes, with jit and not."""
    points = np.array(points, dtype=f"float{bits}")
    with mpmath.workdps(100):
        exact = [mpmath.mpf(float(x)) for x in points]
        values = [float(mpmath.expm1(x) / x) if x else 1 for x in exact]
        slopes = [float((x * mpmath.exp(x) - mpmath.expm1(x)) / x**2) if x else 0.5 for x in exact]
    with in_bits(bits):
        modes = jax.value_and_grad(function), lambda x: (function(x), jax.jacfwd(function)(x))
        found = np.array([f(points) for m in modes for f in (jax.vmap(m), jax.jit(jax.vmap(m)))])
    assert found.dtype == points.dtype
    return np.abs(found / np.array([values, slopes]) - 1).max(axis=(0, 2))


SIZES = [0, *np.geomspace(1e-30, 50, 400), *np.linspace(0.4, 0.7, 61)]
BOTH_SIGNS = [*SIZES, *np.negative(SIZES)]


@pytest.mark.parametrize(
    ("bits", "far_out", "allowed"),
    [(32, [-1e18, -1e4, 80], 5e-6), (64, [-1e150, -1e4, 700], 1e-14)],
)
def test_the_printed_growth_is_right_until_it_overflows(bits, far_out, allowed):
    growth = solved(LESSON, "jax_growth")["jax_growth"]
    assert all(growth_errors(growth, BOTH_SIGNS + far_out, bits) < allowed)


def test_the_short_growth_answers_the_task_but_fails_in_32_bits():
    assert check(short_growth, "jax_growth")
    assert all(growth_errors(short_growth, BOTH_SIGNS, 64) < 1e-6)
    assert growth_errors(short_growth, np.linspace(1e-7, 2e-7, 9), 32)[1] > 0.5


def growth_with_if(x):
    return 1 + x / 2 if abs(x) < 1e-8 else jnp.expm1(x) / x


def guarded(x, small, rise):
    safe = jnp.where(small, 1, x)
    return jnp.where(small, 1 + x / 2, rise(safe) / safe)


def test_a_wrong_axis_is_not_blamed_on_w():
    feedback = check(lambda f, *data: jax.vmap(jax.grad(f), (None, 1, 0))(*data), "row_gradients")
    assert "inconsistent sizes" in feedback.message and "is None" not in feedback.message


def test_a_bad_label_or_a_long_gap_gives_nan_and_no_wrong_number(names):
    inputs, labels = names["X_train"][:3], np.array([0, 1, 2])
    assert names["loss"](names["untrained"], inputs, labels[:, None]) == names["loss"](
        names["untrained"], inputs, labels
    )
    for bad in labels + 8, labels - 1:
        assert np.isnan(jax.grad(names["loss"])(names["untrained"], inputs, bad)["W1"]).any()
    assert np.isnan(names["model"](names["p"], np.array([0, 5.0]))[-1])
    assert np.isnan(names["model"]([0.8, 60, 1, 0], np.array([0, 0.05]))[-1])


def gradients_by_loop(loss, w, X, y):
    return jnp.stack([jax.grad(loss)(w, row, target) for row, target in zip(X, y)])


@pytest.mark.parametrize(
    ("name", "answer", "says"),
    [
        ("jax_growth", growth_with_if, "Use jnp.where"),
        ("jax_growth", lambda x: np.expm1(x) / x, "Write jnp in place of np"),
        ("jax_growth", lambda x: jnp.where(x == 0, 1 + x / 2, jnp.expm1(x) / x), "slope is nan"),
        ("jax_growth", lambda x: guarded(x, x == 0, jnp.expm1), "just beside it"),
        ("jax_growth", lambda x: guarded(x, abs(x) < 1e-8, lambda x: jnp.exp(x) - 1), "Keep expm1"),
        ("jax_growth", lambda x: None, "a return is missing"),
        ("row_gradients", gradients_by_loop, "calls the loss 3 times"),
        ("row_gradients", lambda f, *data: jax.vmap(jax.grad(f))(*data), "in_axes is None"),
        ("row_gradients", lambda f, *data: jax.vmap(f, (0, None))(*data), "three arguments"),
        ("row_gradients", lambda f, *data: jax.grad(jax.vmap(f, (None, 0, 0)))(*data), "inside"),
    ],
)
def test_a_slip_in_jax_is_named(name, answer, says):
    assert says in check(answer, name).message


def test_an_answer_is_judged_in_64_bits_whatever_jax_is_set_to():
    with in_bits(32):
        assert check(lambda x: jnp.mean(jnp.diff(x) ** 2), "roughness")


def test_a_slow_first_call_of_jax_is_not_taken_for_an_endless_loop(monkeypatch):
    monkeypatch.setattr(running, "SECONDS_ALLOWED", 0)
    jax.clear_caches()
    assert check(lambda x: jnp.mean((x[jnp.arange(1, len(x))] - x[:-1]) ** 2), "roughness")


@pytest.mark.filterwarnings("ignore:Converting a tensor with requires_grad")
def test_the_pytorch_code_prints_what_the_lesson_says(torch, names, capsys):
    blocks = re.findall(TORCH_BLOCK, PROSE, re.DOTALL)
    assert len(blocks) == PROSE.count("What it prints") == 3
    for code, prints in blocks:
        run_cell(code, names)
        assert capsys.readouterr() == (prints, "")
    for tensor, name in zip(names["tensors"], names["untrained"], strict=True):
        assert_allclose(tensor.detach(), names["network"][name], atol=1e-9)

    (training,) = (code for code, _ in blocks if "zero_grad" in code)
    run_cell(training.replace("optimizer.zero_grad()", ""), names)
    assert names["wrong"].mean() > 0.5


@pytest.mark.filterwarnings("ignore:Converting a tensor with requires_grad")
def test_what_the_text_says_of_pytorch(torch):
    x = torch.tensor(3.0, requires_grad=True)
    with pytest.raises(RuntimeError, match="does not require grad"):
        torch.tensor([x, x * x]).sum().backward()
    torch.tensor([x, x * x], requires_grad=True).sum().backward()
    assert x.grad is None

    with pytest.raises(RuntimeError, match="in-place"):
        x -= 1
    with torch.no_grad():
        x -= 1
    assert x == 2

    from_python, from_numpy = torch.tensor([[1.0]]), torch.tensor(np.ones((1, 1)))
    with pytest.raises(RuntimeError, match="dtype"):
        from_python @ from_numpy
    assert (from_python @ from_numpy.float()).dtype == torch.float32


def test_every_name_in_the_table_exists(torch):
    libraries = {"jax": jax, "jnp": jnp, "torch": torch}
    table = "\n".join(line for line in PROSE.splitlines() if line.startswith("|"))
    table = re.sub(r"`(\w+)`, from `([\w.]+)`", r"`\2.\1`", table)
    listed = re.findall(r"`(jax|jnp|torch)\.([\w.]+)`", table)
    assert len(listed) > 20
    for library, path in listed:
        assert callable(reduce(getattr, path.split("."), libraries[library]))
