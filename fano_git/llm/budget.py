"""Fitting text to a model's context."""

import re
from collections.abc import Iterable


def tokens(text: str) -> int:
    """A cautious estimate that needs no tokenizer: digits and symbols cost far more than letters."""
    dense = len(re.findall(r"[^A-Za-z ]", text))
    return (len(text) - dense) // 4 + dense + (len(text.encode(errors="replace")) - len(text)) // 4 + 1


def clipped(text: str, room: int) -> str:
    """As much of the start as fits."""
    text = text[: 4 * max(0, room)]
    while text and (used := tokens(text)) > room:
        text = text[: len(text) * room // (used + 1)]
    return text


def fitting(lines: Iterable[str], room: int) -> list[str]:
    """As many of the first lines as fit."""
    kept = []
    for line in lines:
        if (room := room - tokens(line) - 1) < 0:
            break
        kept.append(line)
    return kept
