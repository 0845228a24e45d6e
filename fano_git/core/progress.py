"""How a long job tells its caller how far it has come, and what it has written so far."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much
Write = Callable[[str], object]  # takes an answer piece by piece


def quietly(task: str, done: int, total: int) -> None:
    pass


def nowhere(text: str) -> None:
    pass
