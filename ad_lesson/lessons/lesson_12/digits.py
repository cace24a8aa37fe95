"""What a trained network makes of pictures of digits: lesson 12."""

from collections.abc import Callable

import numpy as np
from PIL import ImageOps

from ...checks import Floats, Question
from ...figures.controls import count_slider, slider
from ...figures.images import picture, signed_colours
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, TRUTH, VALUE, panels
from .data import like_training_digits
from .pictures import Picture, grey_picture
from .training import Labels

Reader = Callable[[Floats], Floats]  # from rows of pixels to rows of ten probabilities

INK = dict(cmap="gray_r", vmin=0, vmax=1)
BARS = dict(xlabel="digit", ylabel="probability", xticks=range(10), ylim=(0, 1))


def misread_digits(read: Reader, pixels: Floats, digits: Labels) -> LiveFigure:
    """A still picture of the mistakes, the most confident first."""
    chances = read(pixels)
    answers = chances.argmax(axis=1)
    confidence = chances.max(axis=1)
    wrong = np.flatnonzero(answers != digits)
    shown = wrong[np.argsort(-confidence[wrong])][:20]
    figure, (axes,) = panels(dict(xlim=(0, 100), ylim=(28, 0), aspect="equal"), height=2.9)
    axes.set_axis_off()
    for place, row in enumerate(shown):
        left = 10 * (place % 10) + 1
        top = 14 * (place // 10) + 5
        axes.imshow(pixels[row].reshape(8, 8), extent=(left, left + 8, top + 8, top), **INK)
        title = f"{digits[row]} read as {answers[row]}\n{confidence[row]:.0%} sure"
        axes.text(left + 4, top - 0.5, title, ha="center", va="bottom", fontsize=8.5)
    caption = f"{len(wrong)} mistakes in {len(digits)} digits. The most confident come first."
    return LiveFigure(figure, lambda: caption)


def fool_the_network(
    read: Reader,
    pixel_gradient: Callable[[Floats, Labels], Floats],
    nudge: Callable[[Floats, Floats, float], Floats],
    pixels: Floats,
    digits: Labels,
) -> LiveFigure:
    titles = "the picture", "the gradient", "the nudged picture"
    figure, row = panels(*(dict(title=title) for title in titles), BARS, height=2.8)
    looks = INK, signed_colours(1), INK
    images = [picture(a, np.zeros((8, 8)), animated=True, **look) for a, look in zip(row, looks)]
    bars = row[3].bar(range(10), 0, animated=True)

    def update(number: int, size: float) -> str:
        original, digit = pixels[[number]], digits[number]
        slopes = pixel_gradient(original, digits[[number]])
        nudged = nudge(original, slopes, size)
        for image, values in zip(images, (original, slopes / np.abs(slopes).max(), nudged)):
            image.set_data(values.reshape(8, 8))
        chances = read(nudged)[0]
        for k, bar in enumerate(bars):
            bar.set(height=chances[k], color=TRUTH if k == digit else DATA)
        caption = (
            f"This {digit}, nudged by {size:.2f}, is read as {chances.argmax()} "
            f"({chances.max():.0%} sure).\n"
            "More ink on blue raises the loss, as does less on orange. The true digit is in black."
        )
        return caption if chances.argmax() == digit else Alert(caption)

    return LiveFigure(
        figure,
        update,
        number=count_slider("picture", 0, 0, min(len(digits), 50) - 1),
        size=slider("size of nudge", 0.15, 0, 0.3, 0.01),
    )


def read_pictures(
    read: Reader,
    prepare: Callable[[Picture], Floats],
    pictures: list[Picture] | Picture,
    digits: Labels | None = None,
) -> LiveFigure:
    """The first ten pictures, each above the 64 pixels that `prepare` makes of it.

    A picture that is refused keeps its place, and the caption says why it was.
    """
    pictures = pictures if isinstance(pictures, list | tuple) else [pictures]
    images = {}
    pixels = {}
    refusals = {}
    for n, one in enumerate(pictures):
        try:
            images[n] = grey_picture(one)
            pixels[n] = prepare(images[n])
        except Question as refusal:
            refusals[n] = str(refusal)
    if not pixels:
        raise Question("\n".join(refusals.values()) or "The list of pictures is empty.")
    chances = dict(zip(pixels, read(np.array(list(pixels.values())))))
    answers = {n: chances[n].argmax() for n in chances}

    figure, (axes,) = panels(dict(xlim=(0, 100), ylim=(24, 0), aspect="equal"), height=2.6)
    axes.set_axis_off()
    for n in range(min(len(pictures), 10)):
        left = 10 * n + 0.5
        right = 10 * n + 9.5
        title = "refused"
        if n in images:
            square = ImageOps.pad(images[n], (128, 128), color=255)
            axes.imshow(square, extent=(left, right, 9, 0), cmap="gray", vmin=0, vmax=255)
        if n in pixels:
            axes.imshow(pixels[n].reshape(8, 8), extent=(left, right, 19, 10), **INK)
            title = f"read as {answers[n]}\n{chances[n].max():.0%} sure"
        axes.text(left + 4.5, 19.5, title, ha="center", va="top", fontsize=8.5)

    if digits is None:
        caption = f"Read as {', '.join(str(answers.get(n, '?')) for n in range(len(pictures)))}."
    else:
        caption = f"{sum(answers[n] == digits[n] for n in answers)} of {len(digits)} are right."
    if refusals:
        causes = [f"Picture {n + 1}: {cause}" for n, cause in refusals.items()]
        caption = Alert("\n".join([caption, *causes]))
    return LiveFigure(figure, lambda: caption)


def read_drawing(read: Reader, drawing: str) -> LiveFigure:
    """A digit that is drawn as text, and what the network makes of it, as typed and as mended."""
    typed = drawn_pixels(drawing)
    mended = like_training_digits(np.kron(typed, np.ones((8, 8))) > 0) if typed.any() else typed
    figure, row = panels(dict(title="As typed"), BARS, dict(title="Mended"), BARS, height=2.8)
    lines = []
    for pixels, (left, right) in zip((typed, mended), row.reshape(2, 2)):
        chances = read(pixels.reshape(1, 64))[0]
        picture(left, pixels.reshape(8, 8), **INK)
        right.bar(range(10), chances, color=VALUE)
        lines.append(f"{left.get_title()}: read as {chances.argmax()} ({chances.max():.0%} sure).")
    return LiveFigure(figure, lambda: "\n".join(lines))


def drawn_pixels(drawing: str) -> Floats:
    ink = {".": 0.0, "+": 0.5, "#": 1.0}
    rows = ["".join(line.split()) for line in drawing.splitlines() if line.strip()]
    if len(rows) != 8:
        raise Question(f"The drawing needs 8 rows, but has {len(rows)}.")
    for number, row in enumerate(rows, start=1):
        if len(row) != 8 or set(row) - set(ink):
            raise Question(
                f"Row {number} of the drawing is {row!r}. It needs 8 marks, each one of . + #"
            )
    return np.array([[ink[mark] for mark in row] for row in rows])
