"""Start JupyterLab on the learner's folder, whatever the user's own Jupyter settings say."""

import os
import sysconfig
from pathlib import Path
from urllib.parse import quote

from ipykernel.kernelspec import RESOURCES, get_kernel_dict
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager
from jupyterlab.labapp import LabApp

FIRST_LESSON = "00_start_here.ipynb"


class CourseKernels(KernelSpecManager):
    """The lessons ask for "python3". Let that be this Python, which has the course installed."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        if kernel_name == NATIVE_KERNEL_NAME:
            return KernelSpec(resource_dir=RESOURCES, **get_kernel_dict())
        return super().get_kernel_spec(kernel_name)


def takes_a_value(option: str) -> bool:
    return option.lstrip("-") not in LabApp.flags


def open_lab(folder: Path, root: Path, arguments: list[str]) -> None:
    """Serve `root`, and open the first lesson in `folder`, which is `root` or lies inside it."""
    first_lesson = (folder / FIRST_LESSON).relative_to(root).as_posix()
    # The command line outranks every configuration file, but may give each setting only once.
    settings = {
        "--ServerApp.root_dir": root,
        "--FileContentsManager.root_dir": root,
        "--ServerApp.preferred_dir": folder,
        "--FileContentsManager.preferred_dir": folder,
        "--ServerApp.kernel_spec_manager_class": f"{__name__}.{CourseKernels.__name__}",
        "--LabApp.default_url": f"/lab/tree/{quote(first_lesson)}",
    }
    typed = {word.partition("=")[0] for word in arguments}
    ours = [f"{name}={value}" for name, value in settings.items() if name not in typed]
    # So that `ad-lesson` and `pip`, in a cell or in JupyterLab's terminal, are this Python's.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    LabApp.launch_instance([*ours, *arguments])
