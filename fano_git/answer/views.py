"""Chunks and the repository, described for a reader."""

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from fano_git.core.chunk import RATING_NAMES, Chunk
from fano_git.core.errors import Finding
from fano_git.core.graph import Graph
from fano_git.core.links import Links
from fano_git.store.repository import Chunks, Threads

if TYPE_CHECKING:
    from collections.abc import Callable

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


class Status(NamedTuple):
    threads: int
    threads_waiting: int
    files_to_adopt: int
    chunks: int
    ratings: dict[str, int]
    foundations: dict[str, int]
    pending_dependencies: int
    disputed: int
    extractor: str
    problems: list[Finding]


def as_json(chunk: Chunk, graph: Graph) -> dict[str, Any]:
    """Every field with its default filled in, and what is computed from the rest."""
    return (
        {"id": chunk.id}
        | chunk._asdict()
        | {
            "is_disputed": chunk.disputed,
            "reviews": [review._asdict() for review in chunk.reviews],
            "merged_from": [merged._asdict() for merged in chunk.merged_from],
            "foundation": graph.foundations[chunk.id],
        }
    )


def detail(chunk: Chunk, graph: Graph, index: "Callable[[], Index]") -> Detail:
    if not chunk.pending_dependencies:
        return Detail(chunk, graph, [])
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
    return Detail(chunk, graph, pending)


def status(chunks: Chunks, threads: Threads, extractor: str) -> Status:
    ratings = Counter(chunk.rating for chunk in chunks.files)
    foundations = Counter(chunks.graph.foundations.values())
    return Status(
        len(threads.entries),
        sum(entry.waiting for entry in threads.entries.values()),
        len(threads.dropped),
        len(chunks.files),
        {name: ratings[rating] for rating, name in RATING_NAMES.items()},
        {name: foundations[name] for name in ("solid", "pending", "weakened")},
        sum(len(chunk.pending_dependencies) for chunk in chunks.files),
        sum(chunk.disputed for chunk in chunks.files if chunk.reviews or chunk.is_disputed),
        extractor,
        chunks.findings + threads.findings,
    )
