"""What calls a blessed chunk into question, though none of its foundations has fallen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from fano_git.core.chunk import DISCARD, Chunk, awaited_id
from fano_git.core.text import one_line
from fano_git.core.wording import contradicts, wording

_SAID = {
    "discarded": "it waits for {}, which is discarded",
    "reversed": "it waits for {}, which now says otherwise",
    "conflict": "it conflicts with {}, which is blessed too",
}


class Doubt(NamedTuple):
    kind: Literal["discarded", "reversed", "conflict"]
    other: str  # the chunk that raises it
    entry: str = ""  # the pending entry that waits for that chunk

    def __str__(self) -> str:
        return _SAID[self.kind].format(self.other)


def doubts_among(chunks: Mapping[str, Chunk]) -> dict[str, list[Doubt]]:
    found = defaultdict[str, dict[Doubt, None]](dict)
    for chunk in chunks.values():
        if (chunk.pending_dependencies or chunk.conflicts_with) and chunk.blessed:
            for name, doubt in _raised_by(chunk, chunks):
                found[name][doubt] = None
    return {name: list(raised) for name, raised in found.items()}


def is_reversed(entry: str, premise: Chunk) -> bool:
    """Whether a premise has come to contradict the words in which a pending entry waits for it."""
    name, _, words = entry.partition(": ")
    if name != premise.id or words == one_line(premise.insight):
        return False
    return contradicts(words, premise.insight)


def _raised_by(chunk: Chunk, chunks: Mapping[str, Chunk]) -> Iterator[tuple[str, Doubt]]:
    for entry in chunk.waits:
        premise = chunks.get(awaited_id(entry, chunks) or "")
        if premise and premise.rating == DISCARD:
            yield chunk.id, Doubt("discarded", premise.id, entry)
        elif premise and premise.blessed and is_reversed(entry, premise):
            yield chunk.id, Doubt("reversed", premise.id, entry)
    # Only the later of two chunks records their conflict.
    for name in chunk.conflicts_with:
        if name in chunks and chunks[name].blessed and _clash(chunk, chunks[name]):
            yield chunk.id, Doubt("conflict", name)
            yield name, Doubt("conflict", chunk.id)


def _clash(one: Chunk, other: Chunk) -> bool:
    """Claims that differ in two places, as "3.11 came in 2022" and "3.12 came in 2023" do, can both hold."""
    ours, theirs = (set(wording(each.insight).stems) for each in (one, other))
    return min(len(ours - theirs), len(theirs - ours)) <= 1 and contradicts(one.insight, other.insight)
