"""The gradient through each rule for whole arrays, on a small matrix and a large one."""

import statistics
import warnings
from functools import partial
from typing import Any

import autograd
import autograd.numpy as anp
import numpy as np

from ad_lesson import gradient

from .timing import assert_agree, duration, race, ratio, row, table

CODE = """
    np.linalg.solve(x, x[0] + 1); np.linalg.inv(x); np.linalg.det(x); np.linalg.slogdet(x)[1]
    np.linalg.cholesky(x + x.T); np.linalg.eigh(x + x.T)[0]; np.linalg.eigh(x + x.T)[1] ** 2
    np.linalg.svd(x, compute_uv=False); np.linalg.qr(x)[1] ** 2; np.linalg.pinv(x)
    np.linalg.lstsq(x, x[0] + 1)[0]; np.linalg.matrix_power(x, 5); np.linalg.norm(x); np.trace(x)
    np.diag(x); np.diag(x[0]); np.tril(x); np.einsum("ij,kj->ik", x, x); np.einsum("ij,ij->i", x, x)
    np.tensordot(x, x, 1); np.inner(x, x); np.kron(x, np.eye(2)); np.cross(x[:, :3], x[:, 3:6])
    np.sort(np.ravel(x)); np.median(x, 0); np.percentile(x, 30); np.roll(x, 1, 0); np.rot90(x)
    np.tile(x, 2); np.repeat(x, 2, 0); np.pad(x, 2, "constant"); np.split(x, 2)[0]
    np.hstack([x, x]); np.insert(x, 1, 0, 0); np.delete(x, 1, 0); np.take(x, [0, 2], 0)
    np.convolve(np.ravel(x), x[0, :5]); np.interp(x, np.linspace(-1, 2, len(x)), x[0])
    np.polyval(x[0, :4], x); np.trapezoid(x); np.gradient(x, axis=0); np.diff(x); np.sinc(x)
    np.linspace(x[0, 0], x[1, 1], x.size); np.average(x, 0, x[0] + 1); np.cov(x); np.corrcoef(x)
    np.meshgrid(x[0], x[1])[0]; np.maximum.accumulate(x); np.nanmean(x, 0)
"""
CASES = [code.strip() for code in CODE.strip().replace("\n", ";").split(";")]


def contenders(code: str, x: Any) -> dict[str, Any]:
    ours, theirs = (eval(f"lambda x: np.sum(({code}) ** 2)", {"np": m}) for m in (np, anp))
    alone = {"ours": partial(gradient(ours), x), "plain": partial(ours, x)}
    peer = {"autograd": partial(autograd.grad(theirs), x)}
    try:
        with warnings.catch_warnings(action="error"):
            assert_agree({"ours": alone["ours"], **peer}, 1e-6)
    except Exception:  # autograd has no rule, or none that is right for this call
        return alone
    return alone | peer


def run(quick: bool) -> None:
    headings = [
        f"{n}: {what}" for n in ("8 × 8", "500 × 500") for what in ("ours", "÷ f", "autograd")
    ]
    table("Each rule", "f", *headings)
    ratios: dict[int, list[float]] = {8: [], 500: []}
    for code in CASES[:: 8 if quick else 1]:
        cells = []
        for n, so_far in ratios.items():
            noise = np.random.default_rng(0).normal(size=(n, n))
            times = race(contenders(code, noise / n + np.eye(n)), quick=True)
            cells += duration(times["ours"]), f"{times['ours'] / times['plain']:.1f}"
            cells.append(ratio(times, "autograd"))
            so_far += [times["autograd"] / times["ours"]] if "autograd" in times else []
        row(f"`{code}`", *cells)
    for n, found in ratios.items():
        print(
            f"\n{n} × {n}, against autograd on {len(found)} rules: from {min(found):.2f}× to "
            f"{max(found):.2f}×, median {statistics.median(found):.2f}×"
        )
