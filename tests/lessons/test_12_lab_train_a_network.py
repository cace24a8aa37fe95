from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy import ndimage
from scipy.special import log_softmax, softmax
from sklearn.neural_network import MLPClassifier

from ad_lesson import check_gradient, data, figures
from ad_lesson.exercises import check
from ad_lesson.figures import Alert, LiveFigure
from tools.lessons import cells_of, run_cells, run_lesson

from .helpers import caption_at, curves, heights, numbers, numbers_in, solved, stops_of, sweep

LESSON = "12_lab_train_a_network"


def by_hand(network, x, labels):
    """The probabilities, the loss and its gradients, by backpropagation written out."""
    hidden = np.tanh(x @ network["W1"] + network["b1"])
    logs = log_softmax(hidden @ network["W2"] + network["b2"], axis=1)
    wanted = np.eye(logs.shape[1])[labels]
    top = (np.exp(logs) - wanted) / len(x)
    low = top @ network["W2"].T * (1 - hidden**2)
    slopes = {"W1": x.T @ low, "b1": low.sum(0), "W2": hidden.T @ top, "b2": top.sum(0)}
    return np.exp(logs), -np.sum(wanted * logs) / len(x), slopes, low @ network["W1"].T


def trained_by_hand(network, x, labels, batches, rate, momentum=0):
    network, losses = {name: array.copy() for name, array in network.items()}, []
    velocity = dict.fromkeys(network, 0)
    for rows in batches:
        _, loss, slopes, _ = by_hand(network, x[rows], labels[rows])
        losses.append(loss)
        for name in network:
            velocity[name] = momentum * velocity[name] - rate * slopes[name]
            network[name] += velocity[name]
    return network, losses


def shuffled_batches(epochs, size):
    rng = np.random.default_rng(0)
    return np.reshape([rng.permutation(1024) for _ in range(epochs)], (-1, size))


def check_neuron(figure, names, w1, w2, bias):
    mix = names["points"] @ [w1, w2] + bias
    assert numbers(figure)[0] == np.sum((mix > 0) == names["classes"])
    boundary = figure.figure.axes[0].patches[0].get_path().vertices
    assert_allclose(boundary @ [w1, w2] + bias, 0, atol=1e-3)


def check_boundary(figure, names, width, rate, step):
    points, classes = names["points"], names["classes"]
    *_, fences, (_, drawn) = curves(figure)
    if step and drawn.min() > 0.003:
        assert isinstance(caption_at(figure), Alert) == (drawn[1:] > 1.01 * drawn[:-1])[-10:].any()
    assert ("Untrained" in repr(figure)) == (step == 0)
    if rate > 3 and step:  # a run that jumps about magnifies rounding, so no two agree
        return
    start = names["new_network"](2, width, 2)
    network, losses = trained_by_hand(start, points, classes, [slice(None)] * step, rate)
    chances, loss, _, _ = by_hand(network, points, classes)
    assert_allclose(drawn, [*losses, loss], rtol=1e-6)
    right = np.sum(chances.argmax(axis=1) == classes)
    assert numbers(figure)[:3] == pytest.approx([step, loss, right], abs=6e-4)
    ends = fences.T[np.isfinite(fences[0])]
    assert_allclose(np.abs(ends @ network["W1"] + network["b1"]).min(axis=1), 0, atol=1e-6)


def check_minibatches(figure, names, batch_size, momentum, rate):
    steps, _, final = numbers(figure)
    assert isinstance(caption_at(figure), Alert) == (final > np.log(10))
    if 1024 % round(batch_size) == 0 and rate < 1:
        x, y, batches = names["X_train"], names["y_train"], shuffled_batches(4, round(batch_size))
        network, losses = trained_by_hand(names["untrained"], x, y, batches, rate, momentum)
        assert (steps, final) == pytest.approx((len(batches), by_hand(network, x, y)[1]), abs=6e-4)
        assert_allclose(curves(figure)[0][1][:-1], np.clip(losses, 0.01, 10), rtol=1e-6)


def check_fooling(figure, names, number, size):
    x, label = names["X_held"][[number]], names["y_held"][[number]]
    nudged = np.clip(x + size * np.sign(by_hand(names["trained"], x, label)[3]), 0, 1)
    chances = by_hand(names["trained"], nudged, label)[0][0]
    assert_allclose(heights(figure), chances, atol=1e-12)
    assert numbers(figure)[:3] == pytest.approx([label[0], size, chances.argmax()], abs=0.006)
    assert isinstance(caption_at(figure), Alert) == (chances.argmax() != label[0])


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_neuron, check_boundary, check_minibatches, check_fooling)


def test_one_neuron_gets_about_85_points_right():
    lab = run_lesson(LESSON)
    w1, w2, bias = np.meshgrid(*(stops_of(s)[::2] for s in lab.figures[0].sliders.values()))
    answers = np.stack([w1, w2], axis=-1) @ lab.names["points"].T + bias[..., None] > 0
    assert 83 <= np.sum(answers == lab.names["classes"], axis=-1).max() <= 87


def test_three_neurons_fence_in_the_island_at_a_fitting_rate():
    figure = run_lesson(LESSON).figures[1]
    right = [numbers_in(caption_at(figure, width=width))[2] for width in range(1, 9)]
    assert [count == 120 for count in right] == [False] * 2 + [True] * 6
    assert numbers_in(caption_at(figure, width=3, rate=0.05))[1] > 0.95 * np.log(2)
    assert isinstance(caption_at(figure, width=3, rate=20), Alert)


@pytest.fixture(scope="module")
def own_files(tmp_path_factory):
    files = [str(tmp_path_factory.mktemp("own") / name) for name in ("zero.jpg", "one.png")]
    for photo, file in zip(data.simulated_digits(2, seed=1)[0], files):
        photo.convert("RGB").resize((900, 900)).save(file)
    return files


@pytest.fixture(scope="module")
def changed_lab(own_files):
    """The whole lab from a fresh start, with each change that it asks for left in place."""
    changes = {
        "hidden = np.tanh(": "hidden = (",
        "THICKEN = 1": "THICKEN = 2",
        "FILES = photos[10:20]": f"FILES = {own_files}",
        "[0.4, 0.4, 0.8]": "[0.2, 0, 1]",
        "new_network(64, 64, 10)": "new_network(64, 20, 10)",
        "(practised_probabilities, data.read_digit,": "(probabilities, shrunk,",
        ". # # # # # # .": "+ . . . . . . #",
    }
    code = [cell.source for cell in cells_of(LESSON) if cell.cell_type == "code"]
    for old, new in changes.items():
        assert sum(old in source for source in code) == 1
        code = [source.replace(old, new) for source in code]
    return run_cells(code)


def test_the_lab_runs_from_the_top_with_the_learners_changes(changed_lab):
    assert not any(shown.error for shown in changed_lab.shown if isinstance(shown, LiveFigure))
    assert len(numbers(changed_lab.shown[-2])) == 2


def test_a_level_loss_is_not_called_overshooting_and_a_runaway_one_is_named(changed_lab):
    _, boundary, minibatches, _ = changed_lab.figures
    assert caption_at(boundary, width=2, rate=2.5).endswith("has not fallen in the last 10 steps.")
    for rate in 8, 20:
        assert caption_at(boundary, rate=rate).startswith("Diverged")
    assert caption_at(minibatches, rate=3, momentum=0.9).startswith("Diverged")


def test_without_tanh_the_figure_shows_one_straight_line(changed_lab):
    figure = changed_lab.figures[1]
    caption_at(figure, width=8)
    boundary = figure.figure.axes[0].patches[0].get_path().vertices
    assert len(boundary) > 50
    assert np.linalg.svd(boundary - boundary.mean(axis=0))[1][1] < 1e-3


def test_what_minibatches_and_momentum_gain():
    figure = run_lesson(LESSON).figures[2]

    def final(**values):
        return numbers_in(caption_at(figure, **values))[2]

    sizes = stops_of(figure.sliders["batch_size"])
    assert np.round(sizes).tolist() == [2**k for k in range(4, 11)]
    assert np.diff([final(batch_size=size) for size in sizes]).min() > 0
    assert round(final() / final(momentum=0.9)) == 7
    assert final(momentum=0.99) > 2 * final(momentum=0.9)
    rates = stops_of(figure.sliders["rate"])[14:]
    plain, heavy = (min(final(batch_size=256, momentum=m, rate=r) for r in rates) for m in (0, 0.9))
    assert round(plain / heavy) == 4


@cache
def exam():
    lab = run_lesson(LESSON).names
    x, y = lab["X_held"], lab["y_held"]
    return {name: np.mean(read(x) == y) for name, read in lab["readers"].items()}


def test_the_network_comes_within_a_point_of_scikit_learns():
    lab = run_lesson(LESSON).names
    x, y = lab["X_train"], lab["y_train"]
    at_its_defaults = MLPClassifier(max_iter=1000, random_state=0).fit(x, y)
    best = max(exam()["MLPClassifier"], at_its_defaults.score(lab["X_held"], lab["y_held"]))
    assert exam()["our network"] > max(best - 0.01, 0.97)
    assert exam()["linear model"] > 0.96
    assert not {row.tobytes() for row in x} & {row.tobytes() for row in lab["X_held"]}


def test_training_is_backpropagation_and_does_not_magnify_rounding():
    """So the printed results do not depend on how a machine's BLAS orders its sums."""
    lab = run_lesson(LESSON).names
    x, y = lab["X_train"] * (1 + 1e-13), lab["y_train"]
    network, _ = trained_by_hand(lab["untrained"], x, y, shuffled_batches(30, 32), 0.1, 0.9)
    for name in network:
        assert_allclose(lab["trained"][name], network[name], atol=1e-9)


def test_most_pictures_give_way_to_the_strokes_of_a_rival_digit():
    lab = run_lesson(LESSON).names
    x, y = lab["X_held"][:50], lab["y_held"][:50]
    slopes = lab["pixel_gradient"](x, y)
    early, late = (lab["readers"]["our network"](lab["nudge"](x, slopes, s)) for s in (0.04, 0.2))
    fooled = np.flatnonzero((early == y) & (late != y))
    assert len(fooled) > 35
    typical = [lab["X_train"][lab["y_train"] == digit].mean(axis=0) for digit in range(10)]
    assert all(np.corrcoef(slopes[i], typical[late[i]] - typical[y[i]])[0, 1] > 0.4 for i in fooled)


def test_the_exercises_add_up_to_the_gradient_of_the_last_layer():
    lab = solved(LESSON, "score_gradient") | {"back": solved(LESSON, "layer_gradient")}
    network, x, y = lab["untrained"], lab["X_train"][:5], lab["y_train"][:5]
    G = np.array([lab["score_gradient"](*row) for row in zip(lab["scores"](network, x), y)]) / 5
    slopes = lab["back"]["layer_gradient"](np.tanh(x @ network["W1"]), G)
    assert_allclose(slopes, lab["gradient"](lab["loss"])(network, x, y)["W2"], atol=1e-14)


def test_the_planted_minibatch_has_a_right_gradient_and_learns_nothing():
    lab = run_lesson(LESSON).names
    order = np.random.default_rng(1).permutation(1024)
    x, y = lab["minibatch"](lab["X_train"], lab["y_train"], order, 0, 1024)
    assert check_gradient(lab["loss"], lab["new_network"](64, 2, 10), x[:8], y[:8]).passed
    network, _ = lab["train"](lab["loss"], lab["untrained"], x, y, epochs=3)
    assert np.mean(lab["scores"](network, lab["X_held"]).argmax(axis=1) == lab["y_held"]) < 0.2


def normalised(powers):
    return powers / powers.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("name", "answer", "is_right"),
    [
        ("row_probabilities", lambda T: [softmax(row) for row in T], True),
        ("row_probabilities", lambda T: np.exp(T - np.logaddexp.reduce(T, 1)[:, None]), True),
        ("row_probabilities", lambda T: normalised(np.exp(T - T.mean(1)[:, None])), False),
        ("row_probabilities", lambda T: normalised(np.exp(T - T[:, :1])), False),
        ("row_probabilities", lambda T: normalised(np.exp(np.clip(T, -700, 700))), False),
        ("score_gradient", lambda s, k: softmax(s) - (np.arange(len(s)) == k), True),
        ("score_gradient", lambda s, k: softmax(s) - (s == s[k]), False),
        ("score_gradient", lambda s, k: softmax(s) - np.eye(len(s))[s.argmax()], False),
        ("layer_gradient", lambda x, G: sum(map(np.outer, x, G)), True),
        ("layer_gradient", lambda x, G: x @ G, False),
        ("minibatch", lambda x, y, o, i, n: (x[o][i:][:n], y[o][i:][:n]), True),
        ("minibatch", lambda x, y, o, i, n: (x[o[i:n]], y[o[i:n]]), False),
    ],
)
def test_other_answers_are_judged_rightly(name, answer, is_right):
    assert check(answer, name).passed == is_right


def test_a_drawing_is_read_and_a_shifted_one_is_misread():
    lab = run_lesson(LESSON)
    assert repr(lab.shown[-1]).count("read as 7") == 2
    bars = (("." * left + "##").ljust(8, ".") + "\n" for left in (1, 3))
    captions = [repr(figures.read_drawing(lab.names["probabilities"], 8 * bar)) for bar in bars]
    assert ["As typed: read as 1" in caption for caption in captions] == [False, True]
    assert all("Mended: read as 1" in caption for caption in captions)


THIN = {
    0: "..###... .#...#.. .#...#.. .#...#.. .#...#.. .#...#.. .#...#.. ..###...",
    1: "..#..... ..#..... ..#..... ..#..... ..#..... ..#..... ..#..... ..#.....",
    2: "........ ..###... .#...#.. ....#... ...#.... ..#..... .#####.. ........",
    3: ".####... .....#.. .....#.. ..###... .....#.. .....#.. .####... ........",
    4: ".#...#.. .#...#.. .#...#.. .######. .....#.. .....#.. .....#.. .....#..",
    5: ".#####.. .#...... .#...... .####... .....#.. .....#.. .....#.. .####...",
    6: "...##... ..#..... .#...... .####... .#...#.. .#...#.. .#...#.. ..###...",
    7: "######.. .....#.. ....#... ....#... ...#.... ...#.... ..#..... ..#.....",
    8: "..###... .#...#.. .#...#.. ..###... .#...#.. .#...#.. .#...#.. ..###...",
    9: "..###... .#...#.. .#...#.. ..####.. .....#.. .....#.. .....#.. ..###...",
}


def test_thin_typed_digits_are_read_once_mended():
    read = run_lesson(LESSON).names["practised_probabilities"]
    shown = {d: figures.read_drawing(read, rows.replace(" ", "\n")) for d, rows in THIN.items()}
    misread = {d for d, figure in shown.items() if f"Mended: read as {d}" not in repr(figure)}
    assert misread <= {4}  # a square 4 passes for a 9 with an open top


def test_what_each_remedy_gains():
    lab = run_lesson(LESSON).names
    first, final = (
        {
            name: np.mean(lab["scores"](lab[network], x).argmax(axis=1) == y)
            for name, (x, y) in lab["exams"].items()
        }
        for network in ("trained", "practised")
    )
    assert max(first["shrunk"], final["shrunk"]) < 0.2
    assert first["mended"] + 0.15 < final["mended"] < final["read_digit"]
    assert final["held out"] == pytest.approx(first["held out"], abs=0.005)


def test_thickening_helps_most_where_it_gives_as_much_ink_as_in_training(monkeypatch):
    lab, right, ink = run_lesson(LESSON).names, [], []
    for thicken in range(6):
        monkeypatch.setitem(lab, "THICKEN", thicken)
        pixels = np.array([lab["mended"](photo) for photo in lab["photos"]])
        right.append(np.sum(lab["probabilities"](pixels).argmax(axis=1) == lab["written"]))
        ink.append(pixels.mean())
    assert np.argmax(right) == np.abs(ink - lab["X_train"].mean()).argmin() == 2


def test_a_distortion_moves_the_ink_and_keeps_all_of_it():
    distorted = run_lesson(LESSON).names["distorted"]
    dot = np.eye(64)[8 * 2 + 4]  # 1.5 above the middle, and 0.5 to its right
    moved = distorted(dot, slant=0.4, tilt=0.2, shift=-0.3).reshape(8, 8)
    assert moved.sum() == pytest.approx(1)
    assert ndimage.center_of_mass(moved) == pytest.approx((2 + 0.1, 4 + 0.6 - 0.3))


def test_the_learners_files_are_read_and_a_blank_one_is_named(own_files, tmp_path):
    read = run_lesson(LESSON).names["practised_probabilities"]
    assert repr(figures.read_pictures(read, data.read_digit, own_files)) == "Read as 0, 1."
    assert repr(figures.read_pictures(read, data.read_digit, own_files[1])) == "Read as 1."
    Image.new("L", (50, 50), 200).save(tmp_path / "blank.png")
    with pytest.raises(ValueError, match="blank.png shows no digit"):
        figures.read_pictures(read, data.read_digit, [tmp_path / "blank.png"])


def test_a_refused_picture_does_not_hide_the_others(own_files, tmp_path):
    read = run_lesson(LESSON).names["practised_probabilities"]
    Image.new("L", (50, 50), 200).save(tmp_path / "blank.png")
    files = [tmp_path / "blank.png", own_files[0], tmp_path / "absent.png", own_files[1]]
    figure = figures.read_pictures(read, data.read_digit, files)
    answers, blank, absent = repr(figure).splitlines()
    assert answers == "Read as ?, 0, ?, 1." and figure.png()
    assert blank.startswith("Picture 1: blank.png shows no digit") and "absent.png" in absent
    assert "2 of 4 are right" in repr(
        figures.read_pictures(read, data.read_digit, files, [5, 0, 5, 1])
    )


def test_a_faded_two_and_a_slashed_zero_are_not_refused(outside_data):
    read = run_lesson(LESSON).names["practised_probabilities"]
    files = [
        outside_data / "simulated" / name for name in ("ballpoint_two.jpg", "slashed_zero.png")
    ]
    caption = repr(figures.read_pictures(read, data.read_digit, files))
    assert caption in ("Read as 2, 0.", "Read as 2, 8.")  # the network has seen no slashed zero


@pytest.mark.parametrize(
    ("drawing", "says"),
    [
        ("........\n" * 7, "8 rows, but has 7"),
        ("........\n" * 7 + "..##...", "Row 8 .* needs 8 marks"),
        ("...xx...\n" * 8, "Row 1 .*xx"),
    ],
)
def test_a_slip_in_a_drawing_is_named(drawing, says):
    with pytest.raises(ValueError, match=says):
        figures.read_drawing(run_lesson(LESSON).names["probabilities"], drawing)
