"""What a branch changes, in terms of claims."""

from typing import NamedTuple

from fano_git.core.chunk import RATING_NAMES, Chunk
from fano_git.core.graph import Graph
from fano_git.core.text import one_line


class Difference(NamedTuple):
    """Each list holds ids."""

    added: list[str]
    blessed: list[str]
    demoted: list[str]
    rated: list[str]  # otherwise than from or to blessed
    reworded: list[str]
    deleted: list[str]
    merged: list[str]
    weakened: list[str]
    restored: list[str]
    doubted: list[str]


class Diff(NamedTuple):
    ids: Difference
    before: Graph
    after: Graph

    def sections(self) -> list[tuple[str, list[str]]]:
        """A heading and its lines, for each kind of change that there is."""
        kinds = self.ids._asdict().items()
        return [
            (f"{kind.capitalize()} ({len(ids):,})", [self._line(kind, name) for name in ids])
            for kind, ids in kinds
            if ids
        ]

    def _line(self, kind: str, name: str) -> str:
        old = self.before.chunks.get(name)
        chunk = self.after.chunks.get(name) or self.before.chunks[name]
        remarks = {
            "demoted": f"now {RATING_NAMES[chunk.rating]}",
            "rated": RATING_NAMES[chunk.rating],
            "reworded": f"was: {old and old.insight}",
            "merged": f"into {self.after.keepers.get(name)}",
            "weakened": "; ".join(self.after.flaws(chunk)) or "through a weakened foundation",
            "doubted": "; ".join(map(str, self.after.doubts.get(name, ()))),
        }
        return one_line(f"{name}: {chunk.insight}" + (f" ({remarks[kind]})" if kind in remarks else ""))


def between(before: Graph, after: Graph) -> Diff:
    both = [(before.chunks[name], new) for name, new in after.chunks.items() if name in before.chunks]
    reworded = [new for old, new in both if old.stamp != new.stamp]
    # A chunk blessed by hand has no stamp to show a rewording, but here the old words are at hand.
    unstamped = {
        new.id: new._replace(blessed_as=before.chunks[new.id].stamp)
        for new in reworded
        if _still_blessed(before, new)
    }
    after = Graph((after.chunks | unstamped).values())
    was_weak, is_weak = (
        {name for name, state in each.foundations.items() if state == "weakened"} for each in (before, after)
    )
    was_blessed = {name for name, chunk in before.chunks.items() if chunk.blessed}
    gone = before.chunks.keys() - after.chunks.keys()
    ids = Difference(
        added=[name for name in after.chunks if name not in before.chunks],
        blessed=[name for name, chunk in after.chunks.items() if chunk.blessed and name not in was_blessed],
        demoted=[new.id for old, new in both if old.blessed and not new.blessed],
        rated=[new.id for old, new in both if old.rating != new.rating and not (old.blessed or new.blessed)],
        reworded=[chunk.id for chunk in reworded],
        deleted=sorted(gone - after.keepers.keys()),
        merged=sorted(gone & after.keepers.keys()),
        weakened=sorted(is_weak - was_weak),
        restored=sorted(was_weak - is_weak - gone),
        doubted=sorted(after.doubts.keys() - before.doubts.keys()),
    )
    return Diff(ids, before, after)


def _still_blessed(before: Graph, chunk: Chunk) -> bool:
    return chunk.blessed and not chunk.blessed_as and before.chunks[chunk.id].blessed
