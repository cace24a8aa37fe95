"""The stored notebooks, and the guard that nbval keeps on them."""

import os
import shutil
import subprocess
import sys

import pytest

from tools.lessons import LESSONS, ROOT, cells_of


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_is_stored_as_a_clean_run_with_pictures(lesson):
    code = [cell for cell in cells_of(lesson) if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    text = LESSONS[lesson].read_text(encoding="utf-8")
    for unwanted in "vnd.jupyter.widget", '"stderr"', '"error"', "np.float64(":
        assert unwanted not in text
    for cell in code:
        assert len(cell.source.splitlines()) <= 25
        if "figures." in cell.source:
            picture, caption = cell.outputs[-2:]
            assert "image/png" in picture.data and caption.data["text/plain"]
        elif "plt.show" in cell.source:
            assert "image/png" in cell.outputs[-1].data


@pytest.mark.parametrize(
    ("file", "right", "planted", "lesson"),
    [
        ("tuples.py", "du * v + u * dv", "du * v + 1.01 * u * dv", "03_damped_oscillation"),
        ("tuples.py", "-du * np.sin(u)", "-1.01 * du * np.sin(u)", "02_chain_rule"),
        ("sphere.py", "return squares *", "return 1.01 * squares *", "06_constrained_learning"),
    ],
)
def test_nbval_catches_a_planted_error_of_one_percent(tmp_path, file, right, planted, lesson):
    shutil.copytree(ROOT / "ad_lesson", tmp_path / "ad_lesson")
    shutil.copy(LESSONS[lesson], tmp_path)
    source = tmp_path / "ad_lesson" / file
    source.write_text(source.read_text("utf-8").replace(right, planted), "utf-8")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "-x", LESSONS[lesson].name],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "Cell outputs differ" in result.stdout
