"""Dividing many documents into groups by subject, and naming the groups."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fano_git.core.wording import FUNCTION_WORDS, stem
from fano_git.index.embedders import Vectors, rarity

_ROUNDS = 10
_LEAST_RARITY = 3.0


def divide(vectors: Vectors, most: int) -> Iterator[NDArray[np.intp]]:
    """The rows of each group, halving along the direction of greatest spread until all are small enough."""
    waiting = [np.arange(len(vectors))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= most:
            yield rows
            continue
        centred = vectors[rows] - vectors[rows].mean(axis=0)
        direction = centred[np.square(centred).sum(axis=1).argmax()]
        for _ in range(_ROUNDS):
            direction = centred.T @ np.sign(centred @ direction)
        side = centred @ direction > 0
        if min(side.sum(), (~side).sum()) < max(2, len(rows) // 10):
            side = np.argsort(np.argsort(centred @ direction, kind="stable")) >= len(rows) // 2
        waiting += [rows[side], rows[~side]]


def keywords(groups: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each group of texts, the words that many of them have and the other groups lack, best first."""
    spellings: dict[str, str] = {}
    counts = [Counter(word for text in group for word in _stems(text, spellings)) for group in groups]
    everywhere = Counter(word for each in counts for word in each.elements())
    total = sum(map(len, groups))

    def best(uses: Counter[str]) -> list[str]:
        weight = {word: number * math.log((1 + total) / everywhere[word]) for word, number in uses.items()}
        return [spellings[word] for word in sorted(weight, key=lambda word: (-weight[word], word))[:6]]

    return list(map(best, counts))


def _stems(text: str, spellings: dict[str, str]) -> set[str]:
    words = re.findall(r"[^\W\d_][\w-]+\w", text.casefold())
    telling = [word for word in words if word not in FUNCTION_WORDS and rarity(word) >= _LEAST_RARITY]
    for word in telling:
        spellings.setdefault(stem(word), word)
    return set(map(stem, telling))
