"""Matching the descriptions in `pending_dependencies` to chunks."""

from collections.abc import Iterable
from typing import NamedTuple

from fano_git.core.links import Links
from fano_git.index import match
from fano_git.index.sidecar import Index


class Match(NamedTuple):
    chunk: str  # the one with the pending entry
    description: str
    candidate: str
    score: float

    def reaches(self, threshold: float) -> bool:
        """A score of 0 is a veto, which no setting overrides."""
        return self.score > 0 and self.score >= threshold


def nearest_blessed(links: Links, ids: Iterable[str], index: Index) -> list[Match]:
    """The best blessed candidate for each description that these chunks have, however poor."""
    wanted = links.descriptions(ids)
    blessed: dict[str, list[str]] = {}
    for chunk in links.chunks.values():
        if chunk.bears_weight:
            blessed.setdefault(chunk.insight, []).append(chunk.id)
    nearest = index.nearest([description for _, description in wanted], blessed, 2 * match.CONSIDERED)
    pools = []
    for (chunk_id, _), hits in zip(wanted, nearest, strict=True):
        barred = links.resting_on(chunk_id)
        pools.append([other for text, _ in hits for other in blessed[text] if other not in barred])
    return judge(links, wanted, pools)


def judge(links: Links, wanted: list[tuple[str, str]], pools: list[list[str]]) -> list[Match]:
    """Score the first of each description's candidates, which are ids in order of similarity."""
    rows = [
        (chunk_id, text, pool[: match.CONSIDERED])
        for (chunk_id, text), pool in zip(wanted, pools, strict=True)
        if pool
    ]
    candidates = [
        match.Candidate.best(text, [links.chunks[other].insight for other in pool]) for _, text, pool in rows
    ]
    scores = match.scores(candidates)
    return [
        Match(chunk_id, text, pool[0], score)
        for (chunk_id, text, pool), score in zip(rows, scores, strict=True)
    ]


def resolve(
    links: Links, ids: Iterable[str], index: Index, threshold: float, only: str | None = None
) -> None:
    """Link what can be linked safely, to any blessed chunk or `only` to one. The rest stays pending."""
    ids = list(ids)
    links.link_awaited(ids, only)
    for found in nearest_blessed(links, ids, index):
        if found.reaches(threshold) and only in (None, found.candidate):
            links.link(found.chunk, found.description, found.candidate)
