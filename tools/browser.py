"""Drive the course in a real JupyterLab and Chromium, for tests, benchmarks and pictures."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
FIGURE = ".jp-OutputArea:has(.widget-slider)"  # a cell's outputs: the picture, then the caption
CAPTION = ".widget-html-content > div >> nth=-1"
MOVING_LAYER = "img.widget-image >> nth=1"


class Lab:
    def __init__(self, browser: Any, url: str, token: str, pid: int) -> None:
        self.browser, self.url, self.token, self.pid = browser, url, token, pid

    @contextlib.contextmanager
    def open(self, lesson: str | None, **page_options: Any) -> Iterator[Any]:
        """A page with this lesson, or with whatever the server opens by itself."""
        page = self.browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | page_options)
        path = f"lab/workspaces/{secrets.token_hex(4)}/tree/{lesson}" if lesson else ""
        page.goto(f"{self.url}{path}?token={self.token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'",
            timeout=90_000,
        )
        try:
            yield page
        finally:
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
            page.close()


def run_all(page: Any, wait: bool = True) -> None:
    command = "jupyterapp.commands.execute('notebook:run-all-cells')"
    page.evaluate(f"{command}.then(() => 0)" if wait else f"void {command}")


@contextlib.contextmanager
def start_lab(scratch: Path, settings: dict[str, Any] | None = None) -> Iterator[Lab]:
    """Start `ad-lesson` in `scratch`, with Jupyter's own files kept there too."""
    quiet = {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "docmanager-extension/plugin": {"autosave": False},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    for name, values in (quiet | (settings or {})).items():
        file = scratch / "JUPYTERLAB_SETTINGS_DIR/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    folders = ["JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME"]
    folders += ["JUPYTERLAB_SETTINGS", "JUPYTERLAB_WORKSPACES"]
    command = [str(shutil.which("ad-lesson", path=Path(sys.executable).parent)), "--no-browser"]
    command += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    environment = os.environ | {f"{name}_DIR": str(scratch / f"{name}_DIR") for name in folders}
    for stale in scratch.glob("*/jpserver-*.json"):  # from a server that was killed
        stale.unlink()
    with (scratch / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=scratch, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 60
        while not (written := "".join(map(Path.read_text, scratch.glob("*/jpserver-*.json")))):
            if time.monotonic() > deadline or server.poll() is not None:
                raise RuntimeError((scratch / "server.log").read_text())
            time.sleep(0.1)
        about = json.loads(written)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
            yield Lab(browser, about["url"], about["token"], server.pid)
    finally:
        server.terminate()
        server.wait(30)
