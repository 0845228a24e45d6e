"""How much of their wording two texts share."""

import heapq
import re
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


def near_duplicates(
    names: Iterable[str], text_of: Callable[[str], str]
) -> Iterator[tuple[str, str, float, bool]]:
    """The lesser text, the greater, the share that they have in common, and if that is all of the lesser.

    Only texts that share one of their few least shingles are compared, which near copies nearly always do.
    """
    runs = lru_cache(64)(lambda name: shingles(text_of(name)))
    holders = defaultdict(list)
    for name in names:
        for shingle in heapq.nsmallest(_SKETCH, runs(name)):
            holders[shingle].append(name)
    pairs = {
        pair
        for group in holders.values()
        for pair in (
            combinations(group, 2) if len(group) <= _COMMONPLACE else ((group[0], n) for n in group[1:])
        )
    }
    for pair in sorted(pairs):
        lesser, greater = sorted(pair, key=lambda name: (len(runs(name)), name))
        if (share := shared(runs(lesser), runs(greater))) >= NEAR_DUPLICATE:
            yield lesser, greater, share, runs(lesser) <= runs(greater)
