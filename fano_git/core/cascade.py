"""Bringing each chunk's lists in line with what has become of its foundations."""

from collections.abc import Container, Mapping

from fano_git.core.chunk import Chunk, awaits, waiting_for, with_items, without_items
from fano_git.core.graph import Graph
from fano_git.core.text import one_line


def cascade(graph: Graph, deleted: Mapping[str, str], only: Container[str] | None = None) -> list[Chunk]:
    """The chunks that must change. `deleted` gives the last text of each chunk known to have existed.

    With `only`, just the edges to those ids are followed.
    """
    changed: dict[str, Chunk] = {}
    for chunk in graph.chunks.values():
        settled = chunk
        for below in (*chunk.depends_on, *chunk.weakened_by):
            target = graph.chunks.get(below)
            at_rest = target is not None and target.blessed != (below in chunk.weakened_by)
            if not at_rest and (only is None or below in only):
                settled = _settle(settled, below, graph, deleted)
        if settled != chunk:
            changed[chunk.id] = settled
    for chunk in [graph.chunks[name] for name in changed]:
        for below in set(chunk.weakened_by).intersection(changed[chunk.id].depends_on):
            target = changed.get(below, graph.chunks[below])
            if (stamped := held_to_its_words(target, chunk)) != target:
                changed[below] = stamped
    return list(changed.values())


def held_to_its_words(foundation: Chunk, dependent: Chunk) -> Chunk:
    """A foundation with no stamp that comes back in other words is stamped with those that it fell in."""
    for entry in dependent.pending_dependencies:
        name, _, words = entry.partition(": ")
        if (
            name == foundation.id
            and words
            and not foundation.blessed_as
            and words != one_line(foundation.insight)
        ):
            return foundation._replace(blessed_as=foundation._replace(insight=words).stamp)
    return foundation


def _settle(chunk: Chunk, below: str, graph: Graph, deleted: Mapping[str, str]) -> Chunk:
    if keeper := graph.keepers.get(below):
        chunk, below = repointed(chunk, below, graph.chunks[keeper]), keeper
    target = graph.chunks.get(below)
    if target and target.blessed:
        return restored(chunk, below) if below in chunk.weakened_by else chunk
    text = target.insight if target else deleted.get(below)
    # An id that never existed is a typing mistake, which `check` reports.
    return _fallen(chunk, below, text) if text is not None and below in chunk.depends_on else chunk


def _fallen(chunk: Chunk, below: str, text: str) -> Chunk:
    return chunk._replace(
        depends_on=without_items(chunk.depends_on, below),
        weakened_by=with_items(chunk.weakened_by, below),
        pending_dependencies=with_items(_not_awaiting(chunk, below), waiting_for(below, text)),
    )


def restored(chunk: Chunk, below: str) -> Chunk:
    return detached(chunk, below)._replace(depends_on=with_items(chunk.depends_on, below))


def detached(chunk: Chunk, below: str) -> Chunk:
    """The chunk with no trace of resting on, or waiting for, this one."""
    return chunk._replace(
        depends_on=without_items(chunk.depends_on, below),
        weakened_by=without_items(chunk.weakened_by, below),
        pending_dependencies=_not_awaiting(chunk, below),
    )


def repointed(chunk: Chunk, old: str, keeper: Chunk) -> Chunk:
    """The chunk with each mention of a merged chunk turned to its keeper."""

    def turned(ids: tuple[str, ...]) -> tuple[str, ...]:
        others = without_items(ids, old)
        return with_items(others, keeper.id) if others != ids and chunk.id != keeper.id else others

    pending = _not_awaiting(chunk, old)
    if pending != chunk.pending_dependencies and chunk.id != keeper.id:
        pending = with_items(pending, waiting_for(keeper.id, keeper.insight))
    return chunk._replace(
        depends_on=turned(chunk.depends_on),
        weakened_by=turned(chunk.weakened_by),
        pending_dependencies=pending,
        similar_to=turned(chunk.similar_to),
        conflicts_with=turned(chunk.conflicts_with),
    )


def _not_awaiting(chunk: Chunk, below: str) -> tuple[str, ...]:
    return tuple(entry for entry in chunk.pending_dependencies if not awaits(entry, below))
