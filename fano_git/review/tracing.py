"""Why a chunk stands, what would fall with it, and what has happened to it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from fano_git.core.chunk import ID, RATING_NAMES, Chunk, awaits
from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.text import one_line
from fano_git.store import history
from fano_git.store.repository import Repository


class Step(NamedTuple):
    """One line of a tree, in reading order. A chunk reached twice is opened only the first time."""

    id: str
    depth: int
    parent: str | None
    repeated: bool


class Trace(NamedTuple):
    steps: list[Step]
    graph: Graph

    @property
    def reached(self) -> list[Chunk]:
        return [self.graph.chunks[s.id] for s in self.steps if not s.repeated and s.id in self.graph.chunks]

    @property
    def assumptions(self) -> list[str]:
        return [chunk.id for chunk in self.reached if chunk.assumed and chunk.blessed]

    def as_json(self) -> dict[str, Any]:
        top = self.steps[0].id
        return {
            "id": top,
            "foundation": self.graph.foundations[top],
            "assumptions": self.assumptions,
            "tree": self.steps,
            "chunks": [
                self.graph.as_json(chunk) | {"flaws": self.graph.flaws(chunk)} for chunk in self.reached
            ],
        }


class Impact(NamedTuple):
    chunk: Chunk
    direct: list[str]
    indirect: list[str]
    weakened_already: list[str]  # by this chunk's fall
    waiting: list[str]
    graph: Graph

    def as_json(self) -> dict[str, Any]:
        return {"id": self.chunk.id} | {name: getattr(self, name) for name in self._fields[1:-1]}


class Event(NamedTuple):
    commit: str
    time: str
    author: str
    changes: list[str]


def why(chunk: Chunk, graph: Graph) -> Trace:
    steps, seen = [], set()
    stack = [Step(chunk.id, 0, None, False)]
    while stack:
        step = stack.pop()
        steps.append(step._replace(repeated=step.id in seen))
        if step.id not in seen and (here := graph.chunks.get(step.id)):
            beneath = dict.fromkeys([*here.depends_on, *here.weakened_by])
            stack += [Step(below, step.depth + 1, step.id, False) for below in reversed(beneath)]
        seen.add(step.id)
    return Trace(steps, graph)


def impact(chunk: Chunk, graph: Graph) -> Impact:
    direct = graph.dependents.get(chunk.id, [])
    nearest = {chunk.id, *direct}
    fallen = [other.id for other in graph.chunks.values() if chunk.id in other.weakened_by]
    waiting = [
        other.id
        for other in graph.chunks.values()
        if chunk.id not in other.weakened_by
        and any(awaits(entry, chunk.id) for entry in other.pending_dependencies)
    ]
    indirect = [name for name in graph.above(chunk.id) if name not in nearest]
    return Impact(
        chunk, direct, indirect, list(dict.fromkeys([*fallen, *graph.above(*fallen)])), waiting, graph
    )


def log(repository: Repository, name: str) -> list[Event]:
    """Oldest first. A chunk that was deleted or merged away is found by its whole id."""
    graph = repository.chunks().graph
    versions = list(history.versions_of(repository, name)) if ID.fullmatch(name) else []
    if not versions:
        name = graph.find(name).id
        versions = list(history.versions_of(repository, name))
    if not versions:
        raise FanoError("is not committed yet, so it has no history.", graph.chunks[name].path)
    events = []
    old = None
    for change, new in versions:
        gone = f"merged into {graph.keepers[name]}" if name in graph.keepers else "deleted"
        changes = list(_changes(old, new)) if new else [gone]
        events.append(Event(change.commit, change.time, change.author, changes or ["edited"]))
        old = new
    return events


def _changes(old: Chunk | None, new: Chunk) -> Iterator[str]:
    if old is None:
        yield f"added: {one_line(new.insight)}"
        old = Chunk(new.insight, new.id, path=new.path)
    if old.stamp != new.stamp:
        yield f"reworded: {one_line(new.insight)}"
    if old.rating != new.rating:
        yield RATING_NAMES[new.rating]
    elif old.reworded and not new.reworded and old.stamp == new.stamp:
        yield "confirmed"
    for review in new.reviews:
        if review not in old.reviews:
            yield f"{review.reviewer} voted {RATING_NAMES[review.rating]}" + (
                f": {review.reason}" if review.reason else ""
            )
    had, has = {*old.depends_on, *old.weakened_by}, {*new.depends_on, *new.weakened_by}
    yield from (f"rests on {below}" for below in new.depends_on if below not in old.depends_on)
    yield from (f"weakened by {below}" for below in new.weakened_by if below not in old.weakened_by)
    yield from (f"no longer rests on {below}" for below in sorted(had - has))
    yield from (f"took in {merged.id}" for merged in new.merged_from if merged not in old.merged_from)
    if old.path != new.path:
        yield f"moved to {new.path}"
