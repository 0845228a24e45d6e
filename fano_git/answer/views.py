"""Chunks and the repository, described for a reader."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from fano_git.core.chunk import RATING_NAMES, Chunk, parse_rating, quoted_passages
from fano_git.core.document import PAGE
from fano_git.core.errors import Finding
from fano_git.core.graph import Graph
from fano_git.core.links import Links
from fano_git.core.text import normalise
from fano_git.store.listings import Chunks
from fano_git.store.repository import Contents

if TYPE_CHECKING:
    from fano_git.index.sidecar import Index


class Pending(NamedTuple):
    """A pending entry, with the chunk that it waits for or else the nearest blessed one."""

    entry: str
    candidate: str | None
    score: float | None  # None where the entry names its chunk


class Detail(NamedTuple):
    chunk: Chunk
    graph: Graph
    pending: list[Pending]
    source: str | None


class Status(NamedTuple):
    threads: int
    threads_waiting: int
    files_to_adopt: int
    documents: int
    chunks: int
    ratings: dict[str, int]
    foundations: dict[str, int]
    pending_dependencies: int
    disputed: int
    extractor: str
    problems: list[Finding]


def matching(
    chunks: Chunks,
    *,
    rating: str | None,
    foundation: str | None,
    tag: str | None,
    source: str | None,
    disputed: bool,
) -> list[Chunk]:
    """The chunks that meet each condition that is given."""
    return [
        chunk
        for chunk in chunks.files
        if (rating is None or chunk.rating == parse_rating(rating))
        and (foundation is None or chunks.graph.foundations[chunk.id] == foundation)
        and (tag is None or tag.casefold() in map(str.casefold, chunk.tags))
        and (source is None or source in chunk.sources)
        and (chunk.disputed or not disputed)
    ]


def detail_as_json(detail: Detail) -> dict[str, Any]:
    dependents = detail.graph.dependents.get(detail.chunk.id, [])
    extra = {"source": detail.source, "dependents": dependents, "candidates": detail.pending}
    return detail.graph.as_json(detail.chunk) | extra


def source_of(chunk: Chunk, contents: Contents) -> str | None:
    """In a document the quote is looked for, since a new version may have it on another page."""
    name, places = chunk.source_thread_id, chunk.source_exchange_indices
    if not name or name.startswith("raw_") or name not in contents.library.documents:
        return f"{name}, exchange {', '.join(map(str, places))}" if name and places else name
    document = contents.repository.document(contents.library.documents[name])
    texts, quoted = document.as_thread().exchanges, quoted_passages(chunk.quote)[0]
    likeliest_first = (number for number in (*places, *range(len(texts))) if number < len(texts))
    place = next((number for number in likeliest_first if quoted in normalise(texts[number].reply)), None)
    if place is None:
        return f"{name} ({document.source}), in an earlier version"
    where = f"page {place}" if PAGE.match(document.text) else f'"{document.parts()[place][0].title}"'
    return f"{name} ({document.source}), {where}"


def detail(chunk: Chunk, contents: Contents, index: Callable[[], "Index"]) -> Detail:
    graph, source = contents.chunks.graph, source_of(chunk, contents)
    if not chunk.pending_dependencies:
        return Detail(chunk, graph, [], source)
    links = Links(graph)
    nearest = {}
    if links.descriptions([chunk.id]):
        from fano_git.index import linker

        found = linker.nearest_blessed(links, [chunk.id], index())
        nearest = {
            each.description: Pending(each.description, each.candidate, round(each.score, 2))
            for each in found
        }
    pending = [
        nearest.get(entry) or Pending(entry, links.awaited(chunk, entry), None)
        for entry in chunk.pending_dependencies
    ]
    return Detail(chunk, graph, pending, source)


def status(contents: Contents, extractor: str) -> Status:
    chunks, threads, library = contents.chunks, contents.threads, contents.library
    ratings = Counter(chunk.rating for chunk in chunks.files)
    foundations = Counter(chunks.graph.foundations.values())
    return Status(
        len(threads.entries),
        sum(entry.waiting for entry in threads.entries.values()),
        len(threads.dropped),
        len(library.documents),
        len(chunks.files),
        {name: ratings[rating] for rating, name in RATING_NAMES.items()},
        {name: foundations[name] for name in ("solid", "pending", "weakened")},
        sum(len(chunk.pending_dependencies) for chunk in chunks.files),
        sum(chunk.disputed for chunk in chunks.files if chunk.reviews or chunk.is_disputed),
        extractor,
        contents.findings,
    )
