"""What the world may see. Pages, search and JSON are made from this and from nothing else."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import quote

from fano_git.core.chunk import RATING_NAMES, Chunk
from fano_git.core.graph import Foundation, Graph, reachable
from fano_git.core.sentences import CODE
from fano_git.core.text import slug
from fano_git.store import history, remote
from fano_git.store.repository import Repository

_COMMENT = re.compile(rf"(?P<code>{CODE.pattern})|<!--(?:(?!<!--).)*?-->", re.DOTALL)


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    type: str | None
    confidence: str
    tags: tuple[str, ...]
    foundation: Foundation
    assumed: bool
    disputed: bool
    doubted: bool
    reworded: bool
    circular: bool
    monolithic: bool
    rests_on: tuple[str, ...]  # published claims
    fallen: tuple[str, ...]  # of these, nothing but the id is published
    pending: int
    blessed_at: str | None
    edit_link: str | None
    quote: str | None  # only if the settings opt in
    # Only in the owner's preview:
    rating: str | None
    pending_texts: tuple[str, ...]

    @property
    def blessed(self) -> bool:
        return self.rating in (None, "blessed")


@dataclass(frozen=True)
class Publication:
    claims: dict[str, Claim]
    withdrawn: set[str]
    merged: dict[str, str]  # an old id, and its keeper
    private: bool

    @cached_property
    def supports(self) -> dict[str, list[str]]:
        above = defaultdict(list)
        for claim in self.claims.values():
            for below in (*claim.rests_on, *claim.fallen):
                above[below].append(claim.id)
        return dict(above)

    @cached_property
    def tags(self) -> dict[str, list[Claim]]:
        tagged = defaultdict(list)
        for claim in self.claims.values():
            for tag in claim.tags:
                tagged[tag].append(claim)
        return dict(sorted(tagged.items(), key=lambda item: (-len(item[1]), item[0])))

    @cached_property
    def on_assumptions(self) -> set[str]:
        return set(self.above(*(claim.id for claim in self.claims.values() if claim.assumed)))

    def above(self, *ids: str) -> list[str]:
        return reachable(ids, lambda name: self.supports.get(name, ()))


def publication(repository: Repository, graph: Graph, *, quotes: bool, everything: bool) -> Publication:
    shown = {name: chunk for name, chunk in graph.chunks.items() if chunk.blessed or everything}
    blessed_at = history.blessings(repository)
    origin, branch = remote.origin(repository.git), remote.main_branch(repository.git)

    def claim(chunk: Chunk) -> Claim:
        standing = tuple(below for below in chunk.depends_on if below in shown)
        return Claim(
            chunk.id,
            _without_comments(chunk.insight),
            chunk.type,
            chunk.confidence,
            chunk.tags,
            graph.foundations[chunk.id],
            chunk.assumed,
            chunk.disputed,
            chunk.id in graph.doubts,
            chunk.reworded,
            chunk.id in graph.on_cycles,
            chunk.monolithic,
            rests_on=standing,
            fallen=tuple(below for below in (*chunk.depends_on, *chunk.weakened_by) if below not in standing),
            pending=len(chunk.waits),
            blessed_at=blessed_at.get(chunk.id) if chunk.blessed else None,
            edit_link=origin and _edit_link(chunk, origin, branch),
            quote=chunk.quote if quotes or everything else None,
            rating=RATING_NAMES[chunk.rating] if everything else None,
            pending_texts=chunk.waits if everything else (),
        )

    merged = {old: keeper for old, keeper in graph.keepers.items() if keeper in shown}
    # A shallow clone has no history, but a stamp shows that a chunk was blessed once.
    once_blessed = {*blessed_at, *(name for name, chunk in graph.chunks.items() if chunk.blessed_as)}
    claims = {name: claim(chunk) for name, chunk in shown.items()}
    return Publication(claims, once_blessed - claims.keys() - merged.keys(), merged, everything)


def _without_comments(insight: str) -> str:
    """Whoever writes an HTML comment does not expect readers to see it."""
    return _COMMENT.sub(lambda match: match["code"] or "", insight).strip() if "<!--" in insight else insight


def _edit_link(chunk: Chunk, origin: remote.Remote, branch: str) -> str:
    """A generated file name spells out the first wording. If that has changed, it is not for the public."""
    generated = re.fullmatch(r"(.+)-([0-9a-f]{8}|[0-9a-f]{4})", PurePosixPath(chunk.path).stem)
    if generated and not re.fullmatch(
        rf"{slug(chunk.insight) or 'claim'}(?:-{slug(chunk.id, 20)})?", generated[1]
    ):
        return f"{origin.page}/search?type=code&q={quote(chunk.id)}"
    return f"{origin.page}/edit/{quote(branch)}/{quote(chunk.path)}"
