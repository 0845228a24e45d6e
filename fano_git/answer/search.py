"""One search over chunks, documents and threads, in which every hit says how far it can be trusted."""

import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from fano_git.answer.trust import Trust, unreviewed
from fano_git.core.chunk import DISCARD
from fano_git.core.document import tree_of
from fano_git.core.progress import Progress
from fano_git.core.settings import Settings
from fano_git.core.text import one_line, printable
from fano_git.core.thread import FOOTNOTE
from fano_git.index.catalogue import Catalogue
from fano_git.index.ranking import Entry, Excerpt, Matrix, Ranked, Ranking
from fano_git.index.sections import Cutter
from fano_git.index.sidecar import Index
from fano_git.store.repository import Contents, Repository

T = TypeVar("T")

KINDS = ("chunk", "document", "thread")

_LONGEST_QUERY = 4000


class Filter(NamedTuple):
    """An empty field lets everything through, except that discarded chunks must be asked for by rating."""

    kinds: tuple[str, ...] = ()
    ratings: tuple[str | None, ...] = ()
    tags: tuple[str, ...] = ()  # all of them
    trees: tuple[str, ...] = ()  # their documents, and the chunks extracted from those
    citable: bool = False  # only blessed chunks and documents


class Hit(NamedTuple):
    id: str
    kind: str
    source: str  # a document's source, or else the file in the repository
    score: float
    text: str
    title: str
    trust: str  # the rest of these fields, in words
    rating: str | None = None
    foundation: str | None = None
    discarded: tuple[str, ...] = ()  # chunks that quote this passage and were discarded
    page: int | None = None
    part: int | None = None  # the number of the fragment or the exchange
    kb: str | None = None  # None for this repository

    @property
    def part_id(self) -> str:
        return self.id if self.part is None else f"{self.id}#{self.part}"


class Found(NamedTuple):
    hit: Hit
    excerpt: Excerpt
    view: "View"


class View:
    """What a search needs to know of the files at one moment."""

    def __init__(self, contents: Contents, kb: str | None) -> None:
        self.contents, self.kb, self.trust = contents, kb, Trust(contents)

    def admitted(self, ranking: Ranking, wanted: Filter) -> Iterator[Ranked]:
        return (ranked for ranked in ranking if self._admits(ranked.entry, wanted))

    def found(self, ranking: Ranking, ranked: Ranked) -> Found:
        (kind, owner, part), excerpt = ranked.entry, ranking.excerpt(ranked)
        text = one_line(excerpt.text[excerpt.start : excerpt.end])
        hit = partial(
            Hit, owner, kind, score=ranked.score, text=text, page=excerpt.page, part=part, kb=self.kb
        )
        if kind == "chunk":
            graph = self.contents.chunks.graph
            chunk, foundation = graph.chunks[owner], graph.foundations[owner]
            made = hit(
                chunk.path, title="", trust=self.trust.of(chunk), rating=chunk.rating, foundation=foundation
            )
            return Found(made, excerpt, self)
        near = _with_footnotes(excerpt) if self.trust.discarded else ""
        discarded = tuple(chunk.id for chunk in self.trust.discarded_in(near))
        stored = self.contents.sources[owner]
        source = getattr(stored, "source", "") or stored.path
        made = hit(source, title=excerpt.title, trust=unreviewed(kind, discarded), discarded=discarded)
        return Found(made, excerpt, self)

    def _admits(self, entry: Entry, wanted: Filter) -> bool:
        if wanted.kinds and entry.kind not in wanted.kinds:
            return False
        if entry.kind == "thread":
            return not (wanted.ratings or wanted.tags or wanted.trees or wanted.citable)
        if entry.kind == "document":
            document = self.contents.library.documents[entry.owner]
            return not wanted.ratings and self._is_within(wanted, document.tags, document.id)
        chunk = self.contents.chunks.graph.chunks[entry.owner]
        if wanted.citable and not chunk.blessed:
            return False
        rated = chunk.rating in wanted.ratings if wanted.ratings else chunk.rating != DISCARD
        return rated and self._is_within(wanted, chunk.tags, chunk.source_thread_id)

    def _is_within(self, wanted: Filter, tags: tuple[str, ...], source: str | None) -> bool:
        """Whether it has the tags, and its source is a document of the trees."""
        if wanted.trees:
            document = self.contents.library.documents.get(source or "")
            if document is None or tree_of(document.folder).casefold() not in wanted.trees:
                return False
        return all(tag in map(str.casefold, tags) for tag in wanted.tags)


class Searcher:
    """One repository's search. Kept between queries, it keeps its vectors in memory."""

    def __init__(
        self, repository: Repository, settings: Settings, index: Index, progress: Progress, kb: str | None
    ) -> None:
        self.repository, self.settings, self.index, self.kb = repository, settings, index, kb
        self._catalogue = Catalogue(repository, Cutter(settings, index), index, progress)
        self._matrix: Matrix | None = None
        self._view: View | None = None

    def search(self, queries: Sequence[str], wanted: Filter, limit: int) -> list[list[Found]]:
        def best(view: View, ranking: Ranking) -> list[Found]:
            admitted = islice(view.admitted(ranking, wanted), min(limit, sys.maxsize))
            return [view.found(ranking, each) for each in admitted]

        return self.rank(queries, best)

    def unsearched(self) -> list[str]:
        """As of the last search."""
        findings = (self._view.contents if self._view else self.repository.now()).findings
        return [f"not searched{f' in {self.kb}' if self.kb else ''}: {finding}" for finding in findings]

    def rank(self, queries: Sequence[str], read: Callable[[View, Ranking], T]) -> list[T]:
        """What `read` makes of each query's ranking of the files as they are now."""
        texts = [one_line(printable(query[:_LONGEST_QUERY])) for query in queries]

        def work(view: View, database: sqlite3.Connection, generation: str) -> list[T]:
            if self._matrix is None or self._matrix.generation != generation:
                self._matrix = Matrix(database, generation)
            pairs = zip(texts, vectors, strict=True)
            return [read(view, Ranking(database, self._matrix, text, vector)) for text, vector in pairs]

        # Asking git what has changed takes longer than the search, and the answer is usually nothing.
        with ThreadPoolExecutor(1) as pool:
            looking = pool.submit(self.repository.now)
            vectors = self.index.embed(texts)
            view, early = self._view, None
            if view and len(texts) == 1:
                early = self._catalogue.use_if_current(view.contents, partial(work, view))
        if view is None or view.contents is not looking.result():
            view, early = View(looking.result(), self.kb), None
        self._view = view
        return early or self._catalogue.use(view.contents, partial(work, view))


def search(
    searchers: Sequence[Searcher], queries: Sequence[str], wanted: Filter, limit: int
) -> list[list[Found]]:
    answers = zip(*(searcher.search(queries, wanted, limit) for searcher in searchers), strict=True)
    return [
        sorted((each for found in answer for each in found), key=lambda each: -each.hit.score)[:limit]
        for answer in answers
    ]


def _with_footnotes(excerpt: Excerpt) -> str:
    """A saved chat's sources are in its footnotes, far from the passage."""
    return "\n".join([excerpt.around(0), *(note[0] for note in FOOTNOTE.finditer(excerpt.text))])
