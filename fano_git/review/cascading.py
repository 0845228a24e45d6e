"""`fano cascade`, by hand and as a hook: rewrite files in the working tree, and commit nothing."""

from typing import NamedTuple

from fano_git.core.cascade import cascade
from fano_git.core.chunk import Chunk
from fano_git.core.graph import Graph
from fano_git.review.state import State, owed_stamp
from fano_git.store.repository import Repository


class Cascade(NamedTuple):
    changed: list[str]  # paths
    weakened: list[str]  # ids, with all that rests on them
    restored: list[str]
    reworded: list[str]
    stamped: list[str]
    left: list[str]  # paths that the hook left alone, because they have edits that are not staged


def apply(repository: Repository, *, staged: bool) -> Cascade:
    with repository.transaction():
        state = State.staged(repository) if staged else State.on_disk(repository)
        earlier = State.committed(repository)
        graph = state.chunks.graph
        # Files rewritten in mid-merge would pass for one side's work, and a commit that changes no chunk
        # should not be held up by an older one's cascade. The status is right without it.
        if staged and (len(earlier) > 1 or (earlier and earlier[0].chunks.files == state.chunks.files)):
            return Cascade([], [], [], [], [], [])
        changes = {chunk.id: chunk for chunk in cascade(graph, state.deleted(earlier))}
        for chunk in (graph.chunks | changes).values():
            # The hook stamps only a reworded chunk, so that blessing by hand commits at the first try.
            unstamped = chunk.blessed and not chunk.blessed_as
            if unstamped and (stamp := owed_stamp(chunk, earlier) or (None if staged else chunk.stamp)):
                changes[chunk.id] = chunk._replace(blessed_as=stamp)
        present = repository.chunks().graph.chunks if staged and changes else graph.chunks
        safe = [chunk for chunk in changes.values() if present.get(chunk.id) == graph.chunks[chunk.id]]
        repository.edit(safe)
    left = sorted({chunk.path for chunk in changes.values()} - {chunk.path for chunk in safe})
    return _summary(graph, safe, left)


def _summary(before: Graph, changed: list[Chunk], left: list[str]) -> Cascade:
    after = Graph((before.chunks | {chunk.id: chunk for chunk in changed}).values())
    pairs = [(before.chunks[chunk.id], chunk) for chunk in changed]
    reworded = [new.id for old, new in pairs if new.reworded and not old.reworded]
    fallen = [new.id for old, new in pairs if set(new.weakened_by) - set(old.weakened_by)]
    raised = [new.id for old, new in pairs if set(old.weakened_by) - set(new.weakened_by)]
    restored = [name for name in _with_all_above(raised, after) if after.foundations[name] != "weakened"]
    weakened = _with_all_above([*fallen, *reworded], after)
    stamped = [new.id for old, new in pairs if new.blessed_as != old.blessed_as and not new.reworded]
    return Cascade([chunk.path for chunk in changed], weakened, restored, reworded, stamped, left)


def _with_all_above(ids: list[str], graph: Graph) -> list[str]:
    return sorted({*ids, *graph.above(*ids)})
