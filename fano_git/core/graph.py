"""What rests on what, computed from the chunks as they are."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Literal

from fano_git.core.chunk import RATING_NAMES, Chunk
from fano_git.core.doubts import Doubt, doubts_among
from fano_git.core.errors import FanoError, NotFound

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
        """By id or by its start, with or without `idea_`. A merged chunk's id leads to its keeper."""
        found = complete_id(name, [*self.chunks, *self.keepers], "idea_", "chunk", "`fano list` shows them")
        return self.chunks[self.keepers.get(found, found)]

    @cached_property
    def keepers(self) -> dict[str, str]:
        """For each id that was merged away, the chunk that it went into."""
        merged = ((old.id, chunk.id) for chunk in self.chunks.values() for old in chunk.merged_from)
        return {old: keeper for old, keeper in merged if old not in self.chunks}

    @cached_property
    def dependents(self) -> dict[str, list[str]]:
        dependents = defaultdict(list)
        for chunk in self.chunks.values():
            for dependency in chunk.depends_on:
                dependents[dependency].append(chunk.id)
        return dict(dependents)

    @cached_property
    def standing(self) -> list[Chunk]:
        """The chunks that are not weakened, from the ground up. One on a cycle or a fall is never reached."""
        unsettled = {chunk.id: len(chunk.depends_on) for chunk in self.chunks.values()}
        sound = {name for name, chunk in self.chunks.items() if not (chunk.weakened_by or chunk.reworded)}
        reached = [chunk for chunk in self.chunks.values() if chunk.id in sound and not chunk.depends_on]
        for chunk in reached:
            for above in self.dependents.get(chunk.id, ()) if chunk.bears_weight else ():
                unsettled[above] -= 1
                if not unsettled[above] and above in sound:
                    reached.append(self.chunks[above])
        return reached

    @cached_property
    def foundations(self) -> dict[str, Foundation]:
        result: dict[str, Foundation] = dict.fromkeys(self.chunks, "weakened")
        for chunk in self.standing:
            waits = chunk.pending_dependencies or any(
                result[below] == "pending" for below in chunk.depends_on
            )
            result[chunk.id] = "pending" if waits else "solid"
        return result

    @cached_property
    def tangles(self) -> list[list[str]]:
        """The groups of chunks that rest on one another in a circle."""
        suspects = {name for name, foundation in self.foundations.items() if foundation == "weakened"}
        below = {name: suspects.intersection(self.chunks[name].depends_on) for name in suspects}
        above = {name: suspects.intersection(self.dependents.get(name, ())) for name in suspects}
        _peel(suspects, below, above)
        _peel(suspects, above, below)
        found = []
        for name in sorted(suspects):
            if name in suspects:
                group = set(reachable([name], below.__getitem__)) & set(reachable([name], above.__getitem__))
                suspects -= group
                found += [sorted(group)] if group else []
        return found

    def circle(self, start: str) -> list[str]:
        """The shortest way from a chunk on a cycle back to itself, with the chunk at both ends."""
        came_from: dict[str, str] = {}
        queue = [start]
        for name in queue:
            for below in self.chunks[name].depends_on:
                if below in self.chunks and below not in came_from:
                    came_from[below] = name
                    queue.append(below)
        way = [start, came_from[start]]
        while way[-1] != start:
            way.append(came_from[way[-1]])
        return way[::-1]

    def flaws(self, chunk: Chunk) -> list[str]:
        """What weakens this chunk directly, as opposed to from further down."""
        flaws = ["it was reworded after it was blessed"] if chunk.reworded else []
        for below in (*chunk.weakened_by, *chunk.depends_on):
            target = self.chunks.get(below)
            if below in self.keepers:
                flaws.append(
                    f"its foundation {below} was merged into {self.keepers[below]}; run `fano cascade`"
                )
            elif not target:
                flaws.append(f"its foundation {below} is missing or unreadable")
            elif not target.bears_weight:
                state = "monolithic" if target.blessed else RATING_NAMES[target.rating]
                flaws.append(f"its foundation {below} is {state}")
            elif below in chunk.weakened_by:
                flaws.append(f"its foundation {below} fell and is back; run `fano cascade`")
        return flaws + (["it is on a cycle"] if chunk.id in self.on_cycles else [])

    @cached_property
    def doubts(self) -> dict[str, list[Doubt]]:
        return doubts_among(self.chunks)

    def needs_confirming(self, chunk: Chunk) -> bool:
        return bool(self.flaws(chunk)) or chunk.id in self.doubts

    def marks(self, chunk: Chunk) -> list[str]:
        """What a reader must know of a chunk besides its rating and its foundation."""
        held = {"assumed": chunk.assumed, "disputed": chunk.disputed, "in doubt": chunk.id in self.doubts}
        return [mark for mark, holds in held.items() if holds]

    @cached_property
    def on_cycles(self) -> set[str]:
        return {name for group in self.tangles for name in group}

    def as_json(self, chunk: Chunk) -> dict[str, Any]:
        """Every field with its default filled in, and what is computed from the rest."""
        return {
            "id": chunk.id,
            **chunk._asdict(),
            "is_disputed": chunk.disputed,
            "reviews": [review._asdict() for review in chunk.reviews],
            "merged_from": [merged._asdict() for merged in chunk.merged_from],
            "foundation": self.foundations[chunk.id],
            "doubts": list(map(str, self.doubts.get(chunk.id, ()))),
        }

    def above(self, *ids: str) -> list[str]:
        """Everything that rests on these chunks, nearest first."""
        return reachable(ids, lambda chunk_id: self.dependents.get(chunk_id, ()))


def _peel(nodes: set[str], outgoing: dict[str, set[str]], incoming: dict[str, set[str]]) -> None:
    """Remove nodes with no outgoing edge until none is left. No cycle loses a member."""
    bare = [node for node in nodes if not outgoing[node]]
    for node in bare:
        nodes.discard(node)
        for other in incoming[node]:
            outgoing[other].discard(node)
            if not outgoing[other]:
                bare.append(other)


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
        raise NotFound(f"no {noun} has the id {name!r}. {hint}.")
    if len(found) > 1:
        raise FanoError(f"{name!r} could be {', '.join(found[:5])}. Type more of the id.")
    return found[0]
