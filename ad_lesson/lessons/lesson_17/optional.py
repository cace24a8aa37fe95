"""JAX is an optional extra. Without it, the lesson stops at its first cell and says what to do."""

from importlib.util import find_spec

LESSON = "17_jax_and_pytorch"
# Asked for jax alone, pip may settle for an old one that installs without jaxlib, and cannot run.
HOW_TO_GET_JAX = (
    "This lesson needs JAX. Run this in a new cell, then restart the kernel:  "
    "%pip install jax jaxlib\n"
    "With uv:  uv run --extra jax ad-lesson. If there is no jaxlib for your computer, use Binder "
    "or Colab. Exercise 17.1 works without it."
)


class JaxIsMissing(ImportError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return str(self).splitlines()


def has_jax() -> bool:
    return bool(find_spec("jax") and find_spec("jaxlib"))


def require_jax() -> None:
    """An error is what stops a Run All, before every later cell fails in its turn."""
    if not has_jax():
        raise JaxIsMissing(HOW_TO_GET_JAX)
