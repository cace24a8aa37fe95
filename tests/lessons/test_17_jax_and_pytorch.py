"""Lesson 17: the ports against the labs, the traps, and the PyTorch code that it prints."""

import ast
import os
import re
from functools import reduce
from importlib.util import find_spec

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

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

    yield torch
    torch.set_default_dtype(torch.float32)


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


def test_the_fit_prints_every_digit_of_lab_13s():
    rows = re.findall(r".* s:  L = .*", printed_by(LESSON))
    assert len(rows) == 5
    assert all(row in printed_by("13_lab_fit_a_simulation") for row in rows)


def test_the_scan_and_the_loop_are_lab_13s_model(names):
    model, p, t = functions_of("13_lab_fit_a_simulation")["model"], names["p"], names["t"]
    assert_allclose(names["fast_model"](p, t), model(p, t), atol=1e-12)
    assert_allclose(names["fast_jacobian"](p, t), ad_lesson.jacobian(model)(p, t), atol=1e-10)
    assert_allclose(names["model_with_loop"](p, t[:5]), model(p, t[:5]), atol=1e-12)


def test_what_the_text_says_of_our_package():
    assert ad_lesson.gradient(lambda x: x * x)(3) == 6
    assert ad_lesson.gradient(np.sin)(0.0) == 1
    assert ad_lesson.gradient(np.sum)([1.0, 2.0]).tolist() == [1, 1]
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


def growth_with_if(x):
    return 1 + x / 2 if abs(x) < 1e-8 else jnp.expm1(x) / x


def gradients_by_loop(loss, w, X, y):
    return jnp.stack([jax.grad(loss)(w, row, target) for row, target in zip(X, y)])


@pytest.mark.parametrize(
    ("name", "answer", "says"),
    [
        ("jax_growth", growth_with_if, "Use jnp.where"),
        ("jax_growth", lambda x: np.expm1(x) / x, "Write jnp in place of np"),
        ("jax_growth", lambda x: jnp.where(x == 0, 1 + x / 2, jnp.expm1(x) / x), "slope is nan"),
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
    with (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(False):
        assert check(lambda x: jnp.mean(jnp.diff(x) ** 2), "roughness")


def test_a_slow_first_call_of_jax_is_not_taken_for_an_endless_loop(monkeypatch):
    monkeypatch.setattr(running, "SECONDS_ALLOWED", 0)
    jax.clear_caches()
    assert check(lambda x: jnp.mean((x[jnp.arange(1, len(x))] - x[:-1]) ** 2), "roughness")


def test_the_pytorch_code_prints_what_the_lesson_says(torch, names, capsys):
    blocks = re.findall(TORCH_BLOCK, PROSE, re.DOTALL)
    assert len(blocks) == PROSE.count("What it prints") == 5
    for code, prints in blocks:
        run_cell(code, names)
        assert capsys.readouterr() == (prints, "")
    for tensor, name in zip(names["tensors"], names["untrained"], strict=True):
        assert_allclose(tensor.detach(), names["network"][name], atol=1e-9)
    assert_allclose(names["fitted"].detach(), names["p"], atol=1e-4)

    (training,) = (code for code, _ in blocks if "zero_grad" in code)
    run_cell(training.replace("optimizer.zero_grad()", ""), names)
    assert names["wrong"].mean() > 0.5


def test_every_name_in_the_table_exists(torch):
    libraries = {"jax": jax, "jnp": jnp, "torch": torch}
    table = "\n".join(line for line in PROSE.splitlines() if line.startswith("|"))
    table = re.sub(r"`(\w+)`, from `([\w.]+)`", r"`\2.\1`", table)
    listed = re.findall(r"`(jax|jnp|torch)\.([\w.]+)`", table)
    assert len(listed) > 20
    for library, path in listed:
        assert callable(reduce(getattr, path.split("."), libraries[library]))
