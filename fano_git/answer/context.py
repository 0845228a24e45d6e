"""What to paste into the next conversation."""

from typing import TYPE_CHECKING, NamedTuple

from fano_git.core.chunk import DISCARD, INTERESTING, Chunk
from fano_git.core.graph import Graph
from fano_git.core.secrets import redact
from fano_git.core.text import one_line
from fano_git.core.wording import overlap, wording

if TYPE_CHECKING:
    from fano_git.index.sidecar import Index

_LEAST_SIMILARITY = 0.3
_MOST_CONSIDERED = 500
_HEADINGS = (
    "Established. I have reviewed these claims; build on them and cite them by id:",
    "Open questions. These are not settled; do not assume them:",
    "Dead ends. I have discarded these; do not propose them again:",
)
_SHARES = (0.6, 0.2, 0.2)


class Context(NamedTuple):
    text: str
    established: list[str]
    open: list[str]
    dead_ends: list[str]
    left_out: int  # relevant, but past the budget


def gather(graph: Graph, budget: int, topic: str | None, index: "Index | None") -> Context:
    groups: tuple[list[Chunk], ...] = ([], [], [])
    for chunk in graph.chunks.values():
        if chunk.rating == DISCARD:
            groups[2].append(chunk)
        elif chunk.rating == INTERESTING or chunk.type == "question":
            groups[1].append(chunk)
        elif chunk.blessed and graph.foundations[chunk.id] == "solid":
            groups[0].append(chunk)
    ranked = [
        _relevant(group, topic, index) if topic and index else _load_bearing(group, graph) for group in groups
    ]

    on_assumptions = set(graph.above(*(chunk.id for chunk in graph.chunks.values() if chunk.assumed)))

    # Each section gets its share first; what one leaves unused then goes to the others.
    chosen: tuple[dict[str, str], ...] = ({}, {}, {})
    for shares in (_SHARES, (1, 1, 1)):
        for heading, chunks, lines, share in zip(_HEADINGS, ranked, chosen, shares, strict=True):
            room = min(budget * share, budget - len(_text(chosen))) - (0 if lines else len(heading) + 2)
            for chunk in chunks[: budget // 20]:
                if chunk.id not in lines and len(line := _line(chunk, graph, on_assumptions)) < room:
                    lines[chunk.id] = line
                    room -= len(line) + 1
    established, unsettled, dead_ends = map(list, chosen)
    left_out = sum(map(len, ranked)) - sum(map(len, chosen))
    return Context(_text(chosen), established, unsettled, dead_ends, left_out)


def _load_bearing(chunks: list[Chunk], graph: Graph) -> list[Chunk]:
    return sorted(
        chunks,
        key=lambda chunk: (len(graph.dependents.get(chunk.id, ())), chunk.created_at or ""),
        reverse=True,
    )


def _relevant(chunks: list[Chunk], topic: str, index: "Index") -> list[Chunk]:
    [hits] = index.nearest([topic], (chunk.insight for chunk in chunks), _MOST_CONSIDERED)
    cosines, asked = dict(hits), wording(topic)

    def relevance(chunk: Chunk) -> float:
        named = overlap(asked, wording(f"{chunk.insight} {' '.join(chunk.tags)}")) == 1
        return cosines.get(chunk.insight, 0) + _LEAST_SIMILARITY * named

    scored = sorted(((relevance(chunk), chunk) for chunk in chunks), key=lambda pair: -pair[0])
    return [chunk for score, chunk in scored if score >= _LEAST_SIMILARITY]


def _line(chunk: Chunk, graph: Graph, on_assumptions: set[str]) -> str:
    reasons = [
        review.reason
        for review in chunk.reviews
        if review.reason and review.rating == chunk.rating == DISCARD
    ]
    marks = {
        "assumed": chunk.assumed and chunk.blessed,
        "rests on an assumption": chunk.id in on_assumptions and chunk.blessed,
        "disputed by a reviewer": chunk.disputed,
    }
    remark = "".join(f" ({mark})" for mark, holds in marks.items() if holds)
    remark += "".join(f" ({doubt})" for doubt in graph.doubts.get(chunk.id, [])[:2])
    if reasons:
        remark += f" (Why: {reasons[-1]})"
    return redact(one_line(f"- [{chunk.id}] {chunk.insight}{remark}"))


def _text(chosen: tuple[dict[str, str], ...]) -> str:
    sections = zip(_HEADINGS, chosen, strict=True)
    return "\n".join("\n".join([heading, *lines.values(), ""]) for heading, lines in sections if lines)
