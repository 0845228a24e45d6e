"""Common to asking a model and asking a chat window: the axioms to offer, and reading the answer."""

from itertools import chain, zip_longest

from fano_git.core.chunk import CONFIDENCES, Chunk
from fano_git.core.graph import Graph
from fano_git.core.secrets import redact
from fano_git.core.text import INVISIBLE, one_line, printable, shorten
from fano_git.extract.proposal import Proposal, Proposals
from fano_git.extract.tags import tag
from fano_git.index.sidecar import Index
from fano_git.llm.insights import Insight, Insights

_QUERY_CHARACTERS = 800  # about what the embedding model reads
_MOST_QUERIES = 40


def relevant_axioms(texts: list[str], graph: Graph, index: Index, limit: int) -> list[list[Chunk]]:
    """For each text, the blessed chunks nearest to any part of it. A weakened chunk is not offered."""
    axioms = {
        chunk.insight: chunk._replace(insight=redact(chunk.insight))
        for chunk in graph.chunks.values()
        if chunk.bears_weight and graph.foundations[chunk.id] != "weakened"
    }
    parts = [
        [
            text[start : start + _QUERY_CHARACTERS]
            for start in range(0, len(text), max(_QUERY_CHARACTERS, len(text) // _MOST_QUERIES))
        ]
        for text in texts
    ]
    hits = iter(index.nearest(list(chain(*parts)), axioms, limit))
    ranked = [sorted(chain(*(next(hits) for _ in queries)), key=lambda hit: -hit[1]) for queries in parts]
    return [[axioms[text] for text in dict.fromkeys(text for text, _ in found)][:limit] for found in ranked]


def as_proposals(answers: list[Insights], extracted_by: str) -> Proposals:
    """The best of the whole thread first: by confidence, then each window's first, then each one's second."""
    interleaved = [
        each for row in zip_longest(*(answer.insights for answer in answers)) for each in row if each
    ]
    ranked = sorted(map(_proposal, interleaved), key=lambda proposal: CONFIDENCES.index(proposal.confidence))
    reason = next((answer.no_insights for answer in answers if answer.no_insights), "the model found none")
    return Proposals(ranked, extracted_by, shorten(_safe(reason), 300))


def _proposal(insight: Insight) -> Proposal:
    text = "\n".join(line.strip() for line in _safe(insight.insight).strip().split("\n"))
    dependencies = (shorten(_safe(each), 500) for each in insight.depends_on)
    return Proposal(
        text if "\n\n" in text or "\n-" in text or "\n2" in text else one_line(text),
        insight.confidence,
        insight.type,
        tuple(dict.fromkeys(filter(None, (tag(_safe(each)) for each in insight.tags))))[:8],
        tuple(each for each in dependencies if each.strip(". ").lower() not in ("", "none", "n/a")),
        insight.quote,
    )


def _safe(text: str) -> str:
    return redact(printable(INVISIBLE.sub("", text)))
