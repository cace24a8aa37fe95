import asyncio
import base64
import io
import json
import threading
import warnings
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib import font_manager
from PIL import Image

from ad_lesson import figures, tuples
from ad_lesson.figures import fonts, layers, outputs
from ad_lesson.figures.style import VALUE, add_legend, moving_line, panels
from ad_lesson.launcher.saving import PICTURES

from .lessons.helpers import assert_in_view, moved, numbers_in


def test_an_error_shows_in_place_as_text_and_goes_away_again():
    def fragile(x, a):
        if a > 1:
            raise ValueError("<b>$\\oops{ & \x00")
        return a * x

    figure = figures.live_plot(fragile, [0, 1], a=(1, 0, 2))
    with moved(figure, a=2):
        caption = ElementTree.fromstring(figure.widgets[1].value)
        assert caption.text.strip() == "ValueError: <b>$\\oops{ &"
        assert figure.png().startswith(b"\x89PNG")
    assert repr(figure) == "a = 1"


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: figures.live_plot(lambda x: ..., [0, 1]), "returns nothing yet"),
        (lambda: figures.live_plot(lambda x: [1, 2, 3], [0, 1]), "one number for each x"),
        (lambda: figures.live_plot(np.log, [0, 1]), "NaN or infinite at 1 of"),
        (lambda: figures.tangent(lambda X: X[0], 0, 1), "pair"),
        (lambda: figures.tangent(tuples.log, -9, 1), "positive value"),
        (lambda: figures.tangent(lambda X: X / X, 0, 1), "div("),
        (lambda: figures.tangent(lambda X: -X, 0, 1), "mul("),
        (lambda: figures.tangent(lambda X: X**2, 0, 1), "mul("),
        (lambda: figures.tangent(lambda X: X - 1, 0, 1), "sub("),
        (lambda: figures.live_plot(lambda t: np.sin(t) ^ 2, [0, 1]), "**"),
    ],
)
def test_a_learners_slips_are_named_in_the_figure(make, says):
    assert says in repr(make())


def test_a_learners_curve_is_kept_in_view():
    figure = figures.live_plot(lambda x, a: np.exp(a * x) - 3, [0, 1, 2], a=(0, -5, 5))
    for a in 5, -5:
        figure.sliders["a"].value = a
        assert_in_view(figure)


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_a_learners_curve_fills_the_view_in_any_unit(size):
    figure = figures.live_plot(lambda x: size * x, [1, 2])
    assert figure.figure.axes[0].get_ylim() == pytest.approx((0.75 * size, 2.25 * size), abs=0)


def test_moves_from_another_thread_wait_for_the_cell_and_end_on_the_last_value():
    threads = []

    async def cell():
        figure = figures.live_plot(
            lambda x, a: threads.append(threading.get_ident()) or x, [0, 1], a=(0, 0, 9)
        )
        drag = threading.Thread(
            target=lambda: [setattr(figure.sliders["a"], "value", a) for a in range(9)]
        )
        drag.start()
        drag.join()
        assert repr(figure) == "a = 0"
        await asyncio.sleep(0)
        assert repr(figure) == "a = 8"

    asyncio.run(cell())
    assert threads == [threading.get_ident()] * 2


def ramp(word="height", **sliders):
    figure, (axes,) = panels(dict(title="A ramp", xlabel="time", ylabel=word))
    axes.set(xlim=(0, 1), ylim=(0, 9))
    axes.set_xticks([0, 1], ["start", word])
    axes.grid()
    axes.text(0.1, 8, word)
    tag = axes.text(0.5, 8, "", animated=True)
    line = moving_line(axes, color=VALUE, label=f"the {word}")
    add_legend(figure)

    def update(a=1):
        line.set_data([0, 1], [0, a])
        tag.set_text(word)
        return f"The {word} is {a:g}."

    return figures.LiveFigure(figure, update, **sliders)


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


@pytest.fixture
def sent(monkeypatch, tmp_path):
    """The data and metadata of each output that a figure sends to the notebook."""
    messages = []
    monkeypatch.setattr(
        outputs, "display", lambda data, metadata, **options: messages.append((data, metadata))
    )
    monkeypatch.setenv(PICTURES, str(tmp_path))
    return messages


def test_a_figure_with_no_slider_is_a_plain_picture_that_is_described(sent):
    ramp()._ipython_display_()
    (picture, metadata), (caption, _) = sent
    assert set(picture) == {"image/png"}
    assert base64.b64decode(picture["image/png"]) == ramp().png()
    assert caption["text/plain"] == ElementTree.fromstring(caption["text/html"]).text
    assert caption["text/plain"] == "The height is 1."
    assert metadata["ad_lesson"] == {"figure": True}
    assert metadata["image/png"]["alt"] == (
        "A plot: A ramp, height against time. It shows: the height. The height is 1."
    )


def test_the_picture_to_save_is_drawn_once_the_sliders_rest_and_states_their_values(sent, tmp_path):
    async def cell():
        figure = ramp("<b>$1 or $2", a=figures.slider("rise", 1, 0, 9, 0.5))
        figure._ipython_display_()
        for a in 2, 3, 4.5:
            figure.sliders["a"].value = a
        assert not any(tmp_path.iterdir())
        await asyncio.sleep(2 * outputs.REST)
        return [tmp_path / f"{widget.model_id}.json" for widget in figure.widgets]

    with matplotlib.rc_context({"text.parse_math": False}):
        picture, caption = (json.loads(file.read_bytes()) for file in asyncio.run(cell()))
        expected = ramp("<b>$1 or $2", a=figures.slider("rise", 4.5, 0, 9, 0.5)).png()
    marker, _, (first_caption, _), marker_again = sent
    assert marker == marker_again
    assert first_caption["text/plain"].endswith("Sliders: rise = 1")
    assert base64.b64decode(picture["data"]["image/png"]) == expected
    words = ElementTree.fromstring(caption["data"]["text/html"]).text
    assert words == "The <b>$1 or $2 is 4.5.\nSliders: rise = 4.5"


def test_the_two_layers_together_are_the_picture_that_matplotlib_draws(tmp_path):
    figure = ramp(a=figures.slider("a", 5, 0, 9, 1))
    figure.figure.savefig(tmp_path / "whole.png", dpi=layers.SHARP_DPI)
    ours = pixels(figure.png()).astype(int)
    whole = pixels((tmp_path / "whole.png").read_bytes())
    assert (np.abs(ours - whole) > 100).mean() < 0.001
    assert (np.abs(pixels(figure.background.value).astype(int) - whole) > 100).mean() > 0.001


@pytest.mark.parametrize("style", ["dark_background", {"text.color": "w", "savefig.bbox": "tight"}])
def test_a_dark_style_changes_nothing(style, tmp_path):
    usual = ramp(a=figures.slider("a", 1, 0, 9, 1))
    with matplotlib.style.context(style):
        dark = ramp(a=figures.slider("a", 1, 0, 9, 1))
        assert np.array_equal(pixels(dark.background.value), pixels(usual.background.value))
        still = dark.png()
        dark.save(tmp_path / "dark.png")
    usual.save(tmp_path / "usual.png")
    assert (tmp_path / "dark.png").read_bytes() == (tmp_path / "usual.png").read_bytes()
    assert np.array_equal(pixels(still), pixels(usual.png()))


def test_labels_use_any_installed_font_that_has_their_characters(tmp_path, monkeypatch):
    font = TTFont(font_manager.findfont("DejaVu Serif"))  # made to draw 高 as an A
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap[ord("高")] = "A"
    for record in font["name"].names:
        record.string = "OneKanji"
    font.save(tmp_path / "kanji.ttf")
    (tmp_path / "broken.ttf").write_text("not a font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: map(str, tmp_path.iterdir()))
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    try:
        fonts._installed_fonts.cache_clear()
        with warnings.catch_warnings(action="error"):  # matplotlib warns of each box that it draws
            ramp("高").save(tmp_path / "slide.png")
            ramp("高", a=figures.slider("a", 1, 0, 9, 1)).png()
    finally:
        fonts._installed_fonts.cache_clear()
        fonts._families_with.cache_clear()


def test_saving_at_other_values_gives_their_picture_and_leaves_the_figure_as_it_was(tmp_path):
    figure = ramp(a=figures.log_slider("a", 1, 0.3, 7))
    background, picture = figure.background.value, pixels(figure.png())
    for name in "slide.png", "slide.svg", "slide.pdf":
        figure.save(tmp_path / name, a=7)
    assert (tmp_path / "slide.pdf").read_bytes().startswith(b"%PDF")
    assert "The height is 7." in (tmp_path / "slide.svg").read_text()
    assert "Sliders: a = 7" in (tmp_path / "slide.svg").read_text()
    assert repr(figure) == "The height is 1." and figure.background.value == background
    assert np.array_equal(pixels(figure.png()), picture)
    saved = pixels((tmp_path / "slide.png").read_bytes())
    assert saved[-40:].min() == 0  # the caption's ink
    for start, is_same in (7, True), (1, False):
        ramp(a=figures.slider("a", start, 0, 9, 1)).save(tmp_path / "other.png")
        assert np.array_equal(saved, pixels((tmp_path / "other.png").read_bytes())) == is_same


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"b": 1}, r"no slider named b. Its sliders: a \(steps\)"),
        ({"a": 10}, "from 0 to 9"),
        ({"a": 1.5}, "whole number"),
        ({"a": "1"}, "whole number"),
        ({"a": np.nan}, "whole number"),
    ],
)
def test_saving_refuses_what_a_slider_cannot_take(tmp_path, values, says):
    with pytest.raises(ValueError, match=says):
        ramp(a=figures.count_slider("steps", 1, 0, 9)).save(tmp_path / "slide.png", **values)
    assert not any(tmp_path.iterdir())


def test_steps_that_arrive_after_reset_move_nothing():
    figure = ramp(a=figures.replay_slider(9, value=2))
    reset, player = figure.widgets[0].children[0].children[-1].children
    (playing,) = player.children
    playing.value = 5
    assert repr(figure) == "The height is 5."
    reset.click()
    playing.set_state({"value": 6})
    assert repr(figure) == "The height is 2." and player.children[0].value == 2


def test_a_picture_with_no_labels_is_described_by_the_words_in_it():
    figure, (axes,) = panels({})
    axes.imshow(np.eye(2))
    for word in "aabcdefghij":
        axes.text(0, 0, word)
    described = figures.LiveFigure(figure, lambda: "Letters.").alt_text
    assert described == "A picture: a, b, c, d, e, f, g, h, and more. Letters."


def test_solid_dots_are_one_path_and_other_markers_are_left_alone():
    figure, (axes,) = panels(dict(xlim=(0, 1), ylim=(0, 1)))
    places = np.append(np.linspace(0.1, 0.9, 200), np.nan)
    moving_line(axes, "o", color=VALUE, ms=6, mew=1).set_data(places, places)
    for look in dict(marker="^"), dict(marker="o", mfc="white"), dict(marker="o", alpha=0.5):
        moving_line(axes, color=VALUE, **look).set_data([0.5], [0.2])
    svg = ElementTree.fromstring(figures.LiveFigure(figure, lambda: "").draw({}).moving)
    assert len(svg.findall(".//{*}use")) == 3
    (dots,) = (path for path in svg.iterfind(".//{*}path") if path.get("d").count("M") == 200)
    assert "stroke-width: 7; stroke-linecap: round" in dots.get("style")
    across, down = np.reshape(numbers_in(dots.get("d")), (-1, 2))[::2].T
    expected = axes.transData.transform(np.transpose([places, places])[:-1])
    assert np.allclose(np.transpose([across, figure.bbox.height - down]), expected, atol=1e-4)
