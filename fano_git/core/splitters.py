"""Cutting text into the passages that are embedded. Only white space lies outside them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from semantic_text_splitter import TextSplitter

from fano_git.core import sentences

Span = tuple[int, int]

CHARACTERS_PER_TOKEN = 4


def recursive(text: str, size: int, overlap: int = 0) -> list[Span]:
    """At paragraphs where it can, then at lines, sentences and words."""
    pieces = TextSplitter(size, overlap).chunk_indices(text)
    return [(start, start + len(piece)) for start, piece in pieces]


def fixed(text: str, size: int, overlap: int) -> list[Span]:
    """Windows of one size, but for whole words, whatever the text's structure."""
    spans: list[Span] = []
    start = 0
    while not spans or spans[-1][1] < len(text):
        end = _word_start(text, start + size, start + overlap + 1)
        spans.append((start, end))
        start = _word_start(text, end - overlap, start + 1)
    return [(start, end) for start, end in spans if text[start:end].strip()]


def by_sentence(text: str) -> list[Span]:
    return sentences.spans(text)


def by_similarity(text: str, size: int, cohesion: Callable[[list[str]], Sequence[float]]) -> list[Span]:
    """Runs of sentences, each cut where neighbours are least alike. `cohesion` scores the neighbours."""
    spans = by_sentence(text)
    joins = cohesion([text[start:end] for start, end in spans]) if len(spans) > 1 else []
    found, first = [], 0
    while first < len(spans):
        last = first
        while last + 1 < len(spans) and spans[last + 1][1] - spans[first][0] <= size:
            last += 1
        if last + 1 < len(spans):
            last = min(range((first + last) // 2, last + 1), key=joins.__getitem__)
        found.append((spans[first][0], spans[last][1]))
        first = last + 1
    return found


def fitted(text: str, spans: Iterable[Span], fits: Callable[[str], bool]) -> Iterator[Span]:
    """Formulas and other scripts take many tokens to a character, so a span may need cutting again."""
    for start, end in spans:
        if end - start < 8 or fits(text[start:end]):
            yield start, end
        else:
            halves = fixed(text[start:end], (end - start) * 5 // 8, (end - start) // 10)
            yield from fitted(text, ((start + first, start + last) for first, last in halves), fits)


def _word_start(text: str, place: int, least: int) -> int:
    if place >= len(text):
        return len(text)
    before = re.compile(r".*\s", re.DOTALL).match(text, max(least, place - 30), place)
    return before.end() if before else max(place, least)
