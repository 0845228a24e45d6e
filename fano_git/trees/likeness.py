"""How much of their wording two texts share."""

import heapq
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import combinations

from fano_git.core.document import PAGE

NEAR_DUPLICATE = 0.8

_SKETCH = 8
_COMMONPLACE = 40  # a run of words that more documents share is boilerplate


def shingles(text: str) -> set[int]:
    """Each run of three words, whatever the layout."""
    words = re.findall(r"[\u3040-\u9fff]|\w+|[-+<>=](?=\d| )", PAGE.sub("", text).casefold())
    return {zlib.crc32(" ".join(words[n : n + 3]).encode()) for n in range(max(1, len(words) - 2))}


def shared(one: set[int], other: set[int]) -> float:
    return len(one & other) / max(len(one), len(other))


def is_same(one: str, other: str) -> bool:
    """Apart from layout. The least other difference may be the whole point of a document."""
    return _unwrapped(one) == _unwrapped(other)


def _unwrapped(text: str) -> list[str]:
    """Its words, and the indentation that a program or a nested list depends on."""
    return re.findall(r"^[ \t]+(?=\S)|\S+", unicodedata.normalize("NFC", PAGE.sub("", text)), re.MULTILINE)


def near_duplicates(names: Iterable[str], text_of: Callable[[str], str]) -> Iterator[tuple[str, str, float]]:
    """Pairs of texts, with the share that they have in common.

    Only texts that share one of their few least shingles are compared, which near copies nearly always do.
    """
    runs = lru_cache(64)(lambda name: shingles(text_of(name)))
    holders = defaultdict(list)
    for name in names:
        for shingle in heapq.nsmallest(_SKETCH, runs(name)):
            holders[shingle].append(name)
    pairs: set[tuple[str, str]] = set()
    for group in holders.values():
        if len(group) <= _COMMONPLACE:
            pairs.update(combinations(group, 2))
        else:
            pairs.update((group[0], other) for other in group[1:])
    for one, other in sorted(pairs):
        if (share := shared(runs(one), runs(other))) >= NEAR_DUPLICATE:
            yield one, other, share
