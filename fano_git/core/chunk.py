"""A chunk: one claim, its evidence, and what it rests on."""

import re
from collections.abc import Container
from typing import NamedTuple

from fano_git.core.errors import FanoError
from fano_git.core.text import INVISIBLE, fingerprint, gist, normalise, one_line

BLESSED, INTERESTING, DISCARD = "⚡", "?", "✗"
RATING_NAMES = {BLESSED: "blessed", INTERESTING: "interesting", DISCARD: "discarded", None: "unrated"}
TYPES = ("fact", "definition", "cause", "example", "procedure", "question")
CONFIDENCES = ("high", "medium", "low", "unknown")
NEUTRAL = "neutral"  # how `extracted_by` starts for an idea that nobody judged
PASSAGE_JOINER = " … "
ID = re.compile(r"\w[\w.-]{0,127}")

_RATINGS = {
    **dict.fromkeys(["⚡", "🗲", "blessed", "bless"], BLESSED),
    **dict.fromkeys(["?", "？", "❓", "❔", "interesting"], INTERESTING),
    **dict.fromkeys(["✗", "✘", "❌", "✕", "✖", "×", "x", "discard", "discarded"], DISCARD),
    **dict.fromkeys(["", "none", "unrated"]),
}
_NOT_HERE = "(not in this repository)"
_AWAITED = re.compile(rf"({ID.pattern})(?::\s(.*))?", re.DOTALL)


class Review(NamedTuple):
    reviewer: str
    rating: str | None
    reason: str | None = None


class Merged(NamedTuple):
    """What is kept of a duplicate that was folded into another chunk."""

    id: str
    insight: str
    source_thread_id: str | None = None
    source_exchange_indices: tuple[int, ...] = ()
    quote: str | None = None
    rating: str | None = None


class Chunk(NamedTuple):
    """A file's body, its front-matter, and its path."""

    insight: str
    id: str
    rating: str | None = None
    assumed: bool = False
    blessed_as: str | None = None
    monolithic: bool = False
    type: str | None = None
    confidence: str = "unknown"
    tags: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    weakened_by: tuple[str, ...] = ()
    pending_dependencies: tuple[str, ...] = ()
    similar_to: tuple[str, ...] = ()
    conflicts_with: tuple[str, ...] = ()
    is_disputed: bool = False
    reviews: tuple[Review, ...] = ()
    source_thread_id: str | None = None
    source_exchange_indices: tuple[int, ...] = ()
    quote: str | None = None
    merged_from: tuple[Merged, ...] = ()
    extracted_by: str | None = None
    created_at: str | None = None
    path: str = ""

    @property
    def blessed(self) -> bool:
        return self.rating == BLESSED

    @property
    def bears_weight(self) -> bool:
        """Whether another chunk may rest on this one."""
        return self.rating == BLESSED and not self.monolithic

    @property
    def neutral(self) -> bool:
        return (self.extracted_by or "").startswith(NEUTRAL)

    @property
    def stamp(self) -> str:
        """The fingerprint of the wording. Wrapping the lines differently does not change it."""
        return fingerprint(one_line(self.insight))

    @property
    def reworded(self) -> bool:
        return self.blessed_as is not None and self.blessed and self.blessed_as != self.stamp

    @property
    def waits(self) -> tuple[str, ...]:
        """The pending entries, but for those that a fallen foundation left."""
        return tuple(
            entry for entry in self.pending_dependencies if entry.partition(":")[0] not in self.weakened_by
        )

    @property
    def sources(self) -> set[str | None]:
        """The thread or document that it came from, and those of the duplicates merged into it."""
        return {self.source_thread_id, *(old.source_thread_id for old in self.merged_from)}

    @property
    def disputed(self) -> bool:
        opinions = {self.rating, *(review.rating for review in self.reviews)} - {None}
        return self.is_disputed or len(opinions) > 1


def new_id(source: str, insight: str) -> str:
    return f"idea_{fingerprint(source, gist(insight))}"


def quoted_passages(quote: str | None) -> list[str]:
    """The passages that a quote joins, in the form in which they are looked for in a source."""
    return [normalise(part) for part in (quote or "").split(PASSAGE_JOINER)]


def parse_rating(text: str) -> str | None:
    try:
        return _RATINGS[INVISIBLE.sub("", text).strip().casefold()]
    except KeyError:
        raise FanoError(
            f"{text[:40]!r} is not a rating. Use blessed (⚡), interesting (?) or discard (✗)."
        ) from None


def waiting_for(chunk_id: str, insight: str = _NOT_HERE) -> str:
    """The pending entry that waits for one chunk and no other."""
    return f"{chunk_id}: {one_line(insight)}"


def awaited_id(entry: str, known: Container[str]) -> str | None:
    """The id that a pending entry waits for, or None for a description such as "Lemma: 7 is prime"."""
    match = _AWAITED.fullmatch(entry)
    if match and (match[1] in known or match[1].startswith("idea_") or match[2] == _NOT_HERE):
        return match[1]
    return None


def awaits(entry: str, chunk_id: str) -> bool:
    return awaited_id(entry, [chunk_id]) == chunk_id


def with_items(items: tuple[str, ...], *added: str) -> tuple[str, ...]:
    """A sorted list stays sorted, so two branches write the same bytes. Any other keeps its order."""
    result = list(items)
    for item in added:
        if item not in result:
            result.insert(next((n for n, other in enumerate(result) if other > item), len(result)), item)
    return tuple(result)


def without_items(items: tuple[str, ...], *removed: str) -> tuple[str, ...]:
    return tuple(item for item in items if item not in removed)
