"""Build what Binder builds, with micromamba in place of Docker.

    python tools/binder_environment.py FOLDER

Binder does not solve our file afresh. It starts from the versions that repo2docker pins, and
changes only those that our file rules out. This does the same in FOLDER/env, and runs postBuild
on a copy of the repository in FOLDER/home. It needs Linux on x86-64 and about 2 GB of disk.
Then, in this checkout, run the notebooks and the browser tests there:

    FOLDER/env/bin/pip install hypothesis playwright
    FOLDER/env/bin/pytest notebooks tests/test_browser*.py
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def run(*command: str | Path, **options: object) -> None:
    subprocess.run(command, check=True, **options)


def repo2docker_pins(folder: Path) -> list[str]:
    """The locked environment that the newest repo2docker has for our version of Python."""
    run(sys.executable, "-m", "pip", "download", "--no-deps", "-d", folder, "jupyter-repo2docker")
    python = re.search(r"python=(\S+)", (ROOT / "binder/environment.yml").read_text())[1]
    lock = f"repo2docker/buildpacks/conda/environment.py-{python}-linux-64.lock"
    return zipfile.Path(next(folder.glob("*.whl")), lock).read_text().splitlines()


def copy_repository(home: Path) -> None:
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    for name in filter(None, tracked.split("\0")):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, home / name)


def build(folder: Path, unpinned: list[str]) -> None:
    env, home, pins = folder / "env", folder / "home", folder / "pins.txt"
    folder.mkdir(parents=True)
    kept = (pin for pin in repo2docker_pins(folder) if not any(f"/{n}-" in pin for n in unpinned))
    pins.write_text("\n".join(kept))
    copy_repository(home)
    run("micromamba", "create", "--yes", "--prefix", env, "--file", pins)
    (env / "conda-meta/history").write_text("\n")  # as repo2docker does, so that pins may move
    variables = {"PATH": f"{env / 'bin'}:{os.environ['PATH']}", "NB_PYTHON_PREFIX": str(env)}
    inside = {"cwd": home, "env": os.environ | variables}
    update = ["env", "update", "--yes", "--prefix", env, "--file", "binder/environment.yml"]
    run("micromamba", *update, **inside)
    run("bash", "binder/postBuild", **inside)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="must not exist yet")
    parser.add_argument(
        "--unpin", nargs="+", default=[], metavar="PACKAGE", help="pins that your mirror lacks"
    )
    options = parser.parse_args()
    build(options.folder.resolve(), options.unpin)
