"""What is searched. A section is what a hit stands for, and its passages are what is embedded."""

from collections.abc import Iterator
from typing import NamedTuple

from fano_git.core import splitters
from fano_git.core.chunk import Chunk
from fano_git.core.document import PAGE, Document, Pages
from fano_git.core.fragments import LONGEST
from fano_git.core.settings import Settings
from fano_git.core.splitters import CHARACTERS_PER_TOKEN, Span
from fano_git.core.text import shorten
from fano_git.core.thread import FOOTNOTE, Thread
from fano_git.index.sidecar import Index

_FIXED = {"fixed-512": 512, "fixed-1024": 1024}
_HEADING_CHARACTERS = 160


class Passage(NamedTuple):
    start: int  # in its section
    end: int
    page: int | None
    embedded: str


class Section(NamedTuple):
    kind: str
    owner: str  # the id of its chunk, document or thread
    part: int | None  # the number of its fragment or exchange
    title: str
    text: str
    passages: list[Passage]


class Cutter:
    def __init__(self, settings: Settings, index: Index) -> None:
        self._chunking, self._index = settings.chunking, index
        strategy = self._chunking.embedding_strategy
        tokens = _FIXED.get(strategy, self._chunking.embedding_chunk_tokens)
        # A quarter of what the model reads is left for the title.
        self._size = CHARACTERS_PER_TOKEN * min(tokens, index.context_tokens * 3 // 4)
        if strategy in _FIXED:
            overlap = CHARACTERS_PER_TOKEN * self._chunking.embedding_overlap_tokens
        else:
            overlap = settings.ingestion.chunk_overlap
        self._overlap = min(overlap, self._size // 5)
        self.name = str(
            (strategy, self._size, self._overlap, self._chunking.multi_chunk_embeddings, index.context_tokens)
        )

    def of_chunk(self, chunk: Chunk) -> Iterator[Section]:
        """A claim is embedded whole and bare, as linking embeds it, so that both use one vector."""
        spans = self._spans(chunk.insight, "") if chunk.monolithic else [(0, len(chunk.insight))]
        passages = [Passage(start, end, None, chunk.insight[start:end]) for start, end in spans]
        yield Section("chunk", chunk.id, None, " ".join(chunk.tags), chunk.insight, passages)

    def of_document(self, document: Document) -> Iterator[Section]:
        pages = Pages(document.text)
        for number, (fragment, text) in enumerate(document.parts()):
            title = " > ".join(dict.fromkeys([document.title, fragment.title]))
            unmarked = PAGE.sub(lambda mark: "\n" * len(mark[0]), text)
            part = number if document.fragments else None
            section = Section("document", document.id, part, title, unmarked, [])
            yield from self._pieces(section, pages, fragment.start)

    def of_thread(self, thread: Thread) -> Iterator[Section]:
        for number, exchange in enumerate(thread.exchanges):
            text = f"{exchange.prompt}\n\n{exchange.reply}".strip()
            section = Section("thread", thread.id, number, thread.topic, text, [])
            yield from self._pieces(section, Pages(""), 0)

    def _pieces(self, whole: Section, pages: Pages, offset: int) -> Iterator[Section]:
        heading = f"{shorten(whole.title, _HEADING_CHARACTERS)}\n"
        if 2 * self._index.embed.tokens(heading) >= self._index.context_tokens:
            heading = ""  # it would crowd out the passage
        for first, last in splitters.recursive(whole.text, LONGEST):
            text = whole.text[first:last]
            passages = [
                Passage(start, end, pages.at(offset + first + start), heading + text[start:end])
                for start, end in self._spans(text, heading)
            ]
            # A passage that only repeats the title would outrank those that say something.
            # So would a saved chat's footnotes, which repeat its sources.
            notes = FOOTNOTE.search(text) if whole.kind == "thread" else None
            telling = [
                each
                for each in passages
                if text[each.start : each.end].strip("# ") not in whole.title
                and not (notes and each.start >= notes.start())
            ]
            if passages:
                yield whole._replace(text=text, passages=telling or passages)

    def _spans(self, text: str, heading: str) -> list[Span]:
        def fits(piece: str) -> bool:
            return self._index.embed.tokens(heading + piece) < self._index.context_tokens

        if self._chunking.multi_chunk_embeddings:
            return list(splitters.fitted(text, self._split(text), fits))
        opening = splitters.recursive(text, CHARACTERS_PER_TOKEN * self._index.context_tokens)[:1]
        return list(splitters.fitted(text, opening, fits))[:1]

    def _split(self, text: str) -> list[Span]:
        strategy = self._chunking.embedding_strategy
        if strategy == "proposition":
            return splitters.by_sentence(text)
        if strategy == "semantic":
            return splitters.by_similarity(text, self._size, self._cohesion)
        if strategy in _FIXED:
            return splitters.fixed(text, self._size, self._overlap)
        return splitters.recursive(text, self._size, self._overlap)

    def _cohesion(self, sentences: list[str]) -> list[float]:
        vectors = self._index.embed(sentences)
        return list((vectors[:-1] * vectors[1:]).sum(axis=1))
