"""Adding edges to the graph without ever closing a cycle."""

from collections.abc import Iterable

from fano_git.core.cascade import held_to_its_words
from fano_git.core.chunk import Chunk, awaited_id, with_items, without_items
from fano_git.core.doubts import is_reversed
from fano_git.core.graph import Graph, reachable


class Links:
    """A graph being changed. `changed` holds the chunks that now differ from their files."""

    def __init__(self, graph: Graph) -> None:
        self._before, self._keepers = graph.chunks, graph.keepers
        self.chunks = dict(graph.chunks)
        self.changed: dict[str, Chunk] = {}
        self._above: dict[str, set[str]] = {}
        for chunk in self.chunks.values():
            self._note_edges(chunk)

    def put(self, chunk: Chunk) -> None:
        old = self.chunks.get(chunk.id)
        if chunk != old:
            for below in (*old.depends_on, *old.weakened_by) if old else ():
                self._above[below].discard(chunk.id)
            self.chunks[chunk.id] = self.changed[chunk.id] = chunk
            self._note_edges(chunk)

    def remove(self, chunk_id: str) -> Chunk:
        chunk = self.chunks[chunk_id]
        self.put(chunk._replace(depends_on=(), weakened_by=()))
        self.changed.pop(chunk_id, None)
        del self.chunks[chunk_id]
        return chunk

    def resting_on(self, chunk_id: str) -> set[str]:
        """The chunk and all above it. A fallen edge counts, since blessing brings it back."""
        return {chunk_id, *reachable([chunk_id], lambda below: self._above.get(below, ()))}

    def link(self, chunk_id: str, entry: str, foundation: str) -> bool:
        """Turn a pending entry into an edge, unless the foundation cannot bear it."""
        chunk, target = self.chunks[chunk_id], self.chunks.get(foundation)
        known_edge = foundation in chunk.weakened_by or foundation in chunk.depends_on
        if (
            not target
            or not target.bears_weight
            or (not known_edge and foundation in self.resting_on(chunk_id))
        ):
            return False
        if foundation in chunk.weakened_by:
            self.put(held_to_its_words(target, chunk))
        self.put(
            chunk._replace(
                depends_on=with_items(chunk.depends_on, foundation),
                weakened_by=without_items(chunk.weakened_by, foundation),
                pending_dependencies=without_items(chunk.pending_dependencies, entry),
            )
        )
        return True

    def awaited(self, chunk: Chunk, entry: str) -> str | None:
        named = awaited_id(entry, self.chunks) or awaited_id(entry, chunk.weakened_by)
        return named and self._keepers.get(named, named)

    def link_awaited(self, ids: Iterable[str], only: str | None = None) -> None:
        """Link each `ID: text` entry whose chunk is now blessed."""
        for chunk in [self.chunks[chunk_id] for chunk_id in ids]:
            for entry in chunk.pending_dependencies:
                premise = self.chunks.get(self.awaited(chunk, entry) or "")
                if not premise or only not in (None, premise.id):
                    continue
                # A fallen foundation is held to its words by its stamp; one that never bore weight has none.
                if premise.id in chunk.weakened_by or not is_reversed(entry, premise):
                    self.link(chunk.id, entry, premise.id)

    def descriptions(self, ids: Iterable[str]) -> list[tuple[str, str]]:
        """Each pending entry that waits for no chunk in particular, with the id of the chunk that has it."""
        chunks = [self.chunks[chunk_id] for chunk_id in ids]
        return [
            (chunk.id, entry)
            for chunk in chunks
            for entry in chunk.pending_dependencies
            if not self.awaited(chunk, entry)
        ]

    def graph(self) -> Graph:
        return Graph(self.chunks.values())

    def new_edges(self) -> list[tuple[str, str]]:
        """Each chunk that was there before, with a foundation that it has gained."""
        pairs = ((chunk, self._before.get(chunk.id, chunk)) for chunk in self.changed.values())
        return [
            (now.id, below) for now, was in pairs for below in now.depends_on if below not in was.depends_on
        ]

    def _note_edges(self, chunk: Chunk) -> None:
        for below in (*chunk.depends_on, *chunk.weakened_by):
            self._above.setdefault(below, set()).add(chunk.id)
