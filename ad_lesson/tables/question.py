"""What is raised when a file is refused, or can be read in two ways."""

from ..checks import Question

DECIMAL_MARKS = {"decimal=','": "decimal commas", "decimal='.'": "decimal points"}
ENCODINGS = {"utf-8-sig": "UTF-8", "utf-16": "UTF-16", "cp932": "Japanese", "cp1252": "Western"}


def ask(doubt: str, meanings: dict[str, str]) -> Question:
    """The doubt, and then what each argument would mean."""
    choices = [f"{meaning}, pass {argument}" for argument, meaning in meanings.items()]
    return Question(f"{doubt} For {'; for '.join(choices)}")
