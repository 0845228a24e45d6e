"""What rests on what, computed from the chunks as they are."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal

from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError

Foundation = Literal["solid", "pending", "weakened"]


class Graph:
    """Nothing here recurses, so a chain of any depth works."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.chunks: dict[str, Chunk] = {}
        for chunk in chunks:
            # Of two files with one id, a blessed copy must not hide one that has fallen.
            twin = self.chunks.get(chunk.id)
            if twin is None or (twin.blessed and not chunk.blessed):
                self.chunks[chunk.id] = chunk

    def find(self, name: str) -> Chunk:
        """The chunk with this id, or the only one whose id starts so, with or without `idea_`."""
        return self.chunks[complete_id(name, self.chunks, "idea_", "chunk", "`fano list` shows them")]

    @cached_property
    def dependents(self) -> dict[str, list[str]]:
        dependents = defaultdict(list)
        for chunk in self.chunks.values():
            for dependency in chunk.depends_on:
                dependents[dependency].append(chunk.id)
        return dict(dependents)

    @cached_property
    def foundations(self) -> dict[str, Foundation]:
        """Settled from the ground up. What is never reached stands on a cycle or a fall, and is weakened."""
        chunks = self.chunks
        result: dict[str, Foundation] = dict.fromkeys(chunks, "weakened")
        unsettled = {chunk.id: len(chunk.depends_on) for chunk in chunks.values()}
        ready = [chunk for chunk in chunks.values() if not chunk.depends_on]
        for chunk in ready:
            if chunk.weakened_by or chunk.reworded:
                continue
            waits = chunk.pending_dependencies or any(
                result[below] == "pending" for below in chunk.depends_on
            )
            result[chunk.id] = "pending" if waits else "solid"
            if chunk.bears_weight:
                for above in self.dependents.get(chunk.id, ()):
                    unsettled[above] -= 1
                    if not unsettled[above]:
                        ready.append(chunks[above])
        return result

    def above(self, *ids: str) -> list[str]:
        """Everything that rests on these chunks, nearest first."""
        return reachable(ids, lambda chunk_id: self.dependents.get(chunk_id, ()))


def reachable(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """Breadth first. A start is included only if a path leads back to it."""
    queue, seen = list(starts), dict[str, None]()
    for node in queue:
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen[neighbour] = None
                queue.append(neighbour)
    return list(seen)


def complete_id(name: str, ids: Iterable[str], prefix: str, noun: str, hint: str) -> str:
    found = sorted(known for known in ids if name and known.startswith((name, prefix + name)))
    if name in found:
        return name
    if not found:
        raise FanoError(f"no {noun} has the id {name!r}. {hint}.")
    if len(found) > 1:
        raise FanoError(f"{name!r} could be {', '.join(found[:5])}. Type more of the id.")
    return found[0]
