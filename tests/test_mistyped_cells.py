"""A file's cell that Python cannot read leaves no earlier result, in a real kernel."""

import nbformat
from nbclient import NotebookClient

from ad_lesson.data.unread import MESSAGE, MISTYPED
from tools.lessons import cells_of

RESULTS = {
    "10_lab_fit_an_oscillation": "record",
    "11_lab_learn_real_weights": "effect",
    "13_lab_fit_a_simulation": "swing",
}


def test_a_mistyped_name_leaves_no_earlier_result():
    sources = ["from ad_lesson import data"]
    for lesson, name in RESULTS.items():
        (cell,) = [cell.source for cell in cells_of(lesson) if "\nFILE" in cell.source]
        sources += [f"{name} = 1", cell + '\nFILE = "C:\\Users\\me\\swing.csv"', name]
    sources += ["record = 1", "record = data.UNREAD\nFILE = swing_1.csv", "record"]
    sources += ["record = 1", "a slip in another cell", "record"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    cells = NotebookClient(notebook, allow_errors=True).execute().cells

    for mistyped, result in zip(cells[2:-3:3], cells[3:-3:3], strict=True):
        assert mistyped.outputs[-1].text.strip() == MISTYPED
        assert result.outputs[0].data["text/plain"] == MESSAGE
    assert cells[-1].outputs[0].data["text/plain"] == "1"
