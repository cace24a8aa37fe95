"""Record the README's picture from a real slider: python -m tools.record_animation"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from .browser import FIGURE, run_all, start_lab
from .lessons import LESSONS, ROOT

with tempfile.TemporaryDirectory() as scratch, start_lab(Path(scratch)) as lab:
    with lab.open(LESSONS["03_damped_oscillation"].name) as page:
        run_all(page)
        figure = page.locator(FIGURE).first
        frames = []
        for _ in range(18):
            for _ in range(5):
                figure.locator(".noUi-handle").nth(2).press("ArrowRight")
            page.wait_for_timeout(300)
            frames.append(Image.open(io.BytesIO(figure.screenshot())).convert("RGB").quantize(64))

first, *rest = frames + frames[-2:0:-1]
first.save(ROOT / "docs/slider.gif", save_all=True, append_images=rest, duration=90, loop=0)
