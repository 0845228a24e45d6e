"""Faults that a user can mend, as opposed to bugs."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class FanoError(Exception):
    """Names the place, the cause and the way out. It is shown without a traceback."""

    def __init__(self, message: str, path: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.message, self.path, self.line = message, path, line

    def __str__(self) -> str:
        return _located(self.message, self.path, self.line)


class NotFound(FanoError):
    """A name fits nothing, as opposed to several things."""


class Finding(NamedTuple):
    """Something wrong at one place in the repository."""

    path: str
    line: int
    rule: str
    severity: Severity
    message: str

    def __str__(self) -> str:
        return _located(self.message, self.path, self.line)

    def as_error(self) -> FanoError:
        return FanoError(self.message, self.path, self.line)


def _located(message: str, path: str, line: int) -> str:
    place = f"{path}:{line}" if path and line else path or (f"line {line}" if line else "")
    return f"{place}: {message}" if place else message


def count(number: int, noun: str, plural: str = "") -> str:
    """`count(2, "chunk")` is "2 chunks"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
