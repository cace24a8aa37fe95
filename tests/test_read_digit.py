"""However a digit was pictured, read_digit gives much the same pixels, or says why it cannot."""

from functools import cache

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont, ImageOps
from sklearn.datasets import load_digits

from ad_lesson.data import read_digit, simulated_digits
from benchmarks.digits import SCENES, phone_photo


def printed(text, size=140, bold=0, page=(320, 240)):
    image, font = Image.new("L", page, 255), ImageFont.load_default(size)
    ImageDraw.Draw(image).text(np.divide(page, 2), text, 0, font, "mm", stroke_width=bold)
    return image


@cache
def strokes(digit):
    """Light on black."""
    return simulated_digits(10, seed=2)[0][digit].point(lambda grey: 255 * (grey < 125))


def likeness(picture, other):
    return np.corrcoef(read_digit(picture), read_digit(other))[0, 1]


@pytest.mark.parametrize("digit", range(10))
def test_the_pixels_are_like_the_training_digits(digit):
    pixels, labels = load_digits(return_X_y=True)
    read = read_digit(printed(str(digit)))
    assert read.shape == (64,) and read.min() == 0 and read.max() <= 1
    assert read.mean() == pytest.approx(pixels.mean() / 16, abs=0.05)
    assert read.reshape(8, 8).max(axis=1).min() > 0.3
    assert np.corrcoef(read, pixels[labels == digit])[0, 1:].max() > 0.7


def transparent(ink):
    def make(image):
        drawing = Image.new("RGBA", image.size, ink)  # the colour is alike where it cannot be seen
        drawing.putalpha(ImageOps.invert(image))
        return drawing

    return make


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("light on dark.png", ImageOps.invert),
        ("black on nothing.png", transparent("black")),
        ("white on nothing.png", transparent("white")),
        ("palette.png", lambda image: transparent("navy")(image).quantize()),
        ("one bit.png", lambda image: image.convert("1")),
        ("16 bits.png", lambda image: Image.fromarray(np.uint16(image) * 200 + 5000)),
        ("CMYK.jpg", lambda image: image.convert("CMYK")),
        ("faint.jpg", lambda image: ImageOps.colorize(image, "#a0a0a0", "#d0d0d0")),
        ("dim.jpg", lambda image: ImageOps.colorize(image, "#101020", "#504030")),
        ("tiny.png", lambda image: image.reduce(7)),
        ("in a corner.png", lambda image: image.crop((100, 50, 320, 240))),
        ("at one edge.png", lambda image: image.crop((0, 0, 320, 168))),
    ],
)
def test_the_kind_of_file_makes_little_difference(tmp_path, name, change):
    change(printed("5")).save(tmp_path / name)
    assert likeness(tmp_path / name, printed("5")) > 0.9


@pytest.mark.parametrize(("tag", "turn"), [(3, 180), (6, 90), (8, 270)])
def test_a_phones_rotation_is_undone(tmp_path, tag, turn):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = tag
    printed("4").rotate(turn, expand=True).save(tmp_path / "4.jpg", exif=exif)
    assert likeness(tmp_path / "4.jpg", printed("4")) > 0.97


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("digit", [4, 8])
def test_a_simulated_photograph_gives_the_strokes_that_were_written(tmp_path, scene, digit):
    photo = phone_photo(strokes(digit), scene, np.random.default_rng(digit), width=640)
    photo.save(tmp_path / "photo.jpg", quality=70)
    assert likeness(tmp_path / "photo.jpg", strokes(digit)) > 0.85


def test_a_small_note_on_a_dark_table_is_not_taken_for_a_light_stroke():
    note = simulated_digits(4, seed=2)[0][3]
    table = Image.linear_gradient("L").resize((560, 420)).point(lambda grey: 30 + grey // 5)
    table.paste(note, (200, 150))
    assert likeness(table, note) > 0.9


def test_twelve_megapixels(tmp_path):
    printed("3", size=600, page=(4000, 3000)).save(tmp_path / "3.jpg")
    assert likeness(tmp_path / "3.jpg", printed("3")) > 0.95


def test_a_fat_stroke_is_not_taken_for_paper():
    fat = printed("0", size=200, bold=14)
    assert read_digit(fat).reshape(8, 8)[3:5, 3:5].mean() < 0.7  # the hole is one pixel wide
    assert likeness(fat, ImageOps.invert(fat)) > 0.99


def test_a_speck_is_left_out_and_a_loose_stroke_is_kept():
    marked = printed("5")
    draw = ImageDraw.Draw(marked)
    draw.ellipse((30, 30, 38, 38), fill=0)
    draw.line((0, 95, 320, 95), fill=255, width=5)
    assert likeness(marked, printed("5")) > 0.9


@pytest.mark.parametrize("digit", [2, 3, 7])
def test_a_stroke_that_fades_on_its_way_is_one_stroke(digit):
    ink = np.asarray(strokes(digit).resize((384, 384))) / 255
    rows = np.flatnonzero(ink.any(axis=1))
    from_the_middle = (np.arange(384) - np.median(rows)) / np.ptp(rows)
    pressure = 1 - 0.75 * np.exp(-((from_the_middle / 0.2) ** 4))
    faded = Image.fromarray(np.uint8(230 - 180 * ink * pressure[:, None]))
    assert likeness(faded, strokes(digit)) > 0.95


@pytest.mark.parametrize("width", [100, 150])
def test_a_zero_may_have_a_slash(width):
    zero = Image.new("L", (320, 320), 255)
    ImageDraw.Draw(zero).ellipse((90, 60, 90 + width, 260), outline=0, width=4)
    ImageDraw.Draw(zero).line((100, 255, 80 + width, 65), fill=0, width=4)
    assert read_digit(zero).shape == (64,)


@pytest.mark.parametrize("name", ["4.jpg", "4.png"])
@pytest.mark.parametrize("block", [b"nonsense", b"MM\0*", b"MM\0*\0\0\0\x08\0\x09\x01"])
@pytest.mark.filterwarnings("error")
def test_a_picture_with_a_damaged_exif_block_is_read_as_stored(tmp_path, name, block):
    printed("4").save(tmp_path / name, exif=b"Exif\0\0" + block)
    assert likeness(tmp_path / name, printed("4")) > 0.97


def touching_zeros():
    image = Image.new("L", (320, 240), 255)
    for left in 60, 156:
        ImageDraw.Draw(image).ellipse((left, 40, left + 100, 200), outline=0, width=6)
    return image


def ruled_in_black():
    image = printed("5")
    for y in range(20, 240, 50):
        ImageDraw.Draw(image).line((0, y, 320, y), fill=0, width=5)
    return image


NOISE = np.random.default_rng(0).normal(200, 6, size=(240, 320))


@pytest.mark.parametrize(
    ("picture", "says"),
    [
        (printed(""), "no digit"),
        (Image.new("L", (50, 50), 0), "no digit"),
        (Image.new("RGBA", (50, 50)), "no digit"),
        (Image.new("L", (1, 1), 255), "no digit"),
        (Image.new("L", (3000, 2), 255), "no digit"),
        (Image.fromarray(np.uint8(NOISE * np.linspace(0.5, 1, 320))), "no digit"),
        (printed("."), "no digit"),
        (printed("-"), "no digit"),
        (printed("17"), "several"),
        (printed("10"), "several"),
        (touching_zeros(), "several"),
        (printed("3     8", size=80), "several"),
        (printed("3\n8", size=80), "several"),
        (printed("0 1 2 3 4\n5 6 7 8 9", size=50), "several"),
        (printed("012\n345\n678", size=50), "several"),
        (ruled_in_black(), "darker than any lines"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_picture_without_one_digit_is_refused_by_name(tmp_path, picture, says):
    picture.save(tmp_path / "mine.png")
    with pytest.raises(ValueError, match=f"^mine.png .*{says}"):
        read_digit(tmp_path / "mine.png")


def test_a_file_that_cannot_be_opened_is_named(tmp_path):
    with pytest.raises(ValueError, match="There is no file .*seven.jpg"):
        read_digit(tmp_path / "seven.jpg")
    (tmp_path / "IMG.HEIC").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(100))
    with pytest.raises(ValueError, match="IMG.HEIC .* export it as JPEG"):
        read_digit(tmp_path / "IMG.HEIC")
    printed("7").save(cut := tmp_path / "cut.jpg")
    cut.write_bytes(cut.read_bytes()[:900])
    with pytest.raises(ValueError, match="cut.jpg is not a whole"):
        read_digit(cut)


@pytest.mark.parametrize("side", [8100, 10_000, 13_500])  # Pillow is silent, warns, and refuses
@pytest.mark.filterwarnings("error")
def test_a_huge_picture_is_refused(tmp_path, side):
    Image.new("1", (side, side)).save(tmp_path / "huge.png", compress_level=1)
    with pytest.raises(ValueError, match="huge.png has over 65 megapixels"):
        read_digit(tmp_path / "huge.png")
