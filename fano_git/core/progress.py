"""How a long job tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much


def quietly(task: str, done: int, total: int) -> None:
    pass
