"""Common to asking a model and asking a chat window: the axioms to offer, and reading the answer."""

import re
from itertools import chain, zip_longest

from fano_git.core import atomicity
from fano_git.core.chunk import CONFIDENCES, Chunk
from fano_git.core.graph import Graph
from fano_git.core.secrets import redact, sanitised
from fano_git.core.text import INVISIBLE, one_line, shorten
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
    each_window = [[_proposal(insight, answer) for insight in answer.insights] for answer in answers]
    interleaved = [each for row in zip_longest(*each_window) for each in row if each]
    ranked = sorted(interleaved, key=lambda proposal: CONFIDENCES.index(proposal.confidence))
    reason = next((answer.no_insights for answer in answers if answer.no_insights), "the model found none")
    return Proposals(ranked, extracted_by, shorten(_safe(reason), 300))


def _proposal(insight: Insight, answer: Insights) -> Proposal:
    text = _safe(insight.insight)
    return Proposal(
        text if atomicity.fault(text) else one_line(text),
        insight.confidence,
        insight.type,
        tuple(dict.fromkeys(filter(None, (tag(_safe(each)) for each in insight.tags))))[:8],
        tuple(shorten(_safe(_spelt_out(each, answer)), 700) for each in insight.depends_on),
        insight.quote,
    )


def _spelt_out(dependency: str, answer: Insights) -> str:
    """The words of the sibling that "insight 2" refers to."""
    numbered = re.fullmatch(r"insight #?([1-9]\d?)(?: above)?\.?", dependency, re.IGNORECASE)
    sibling = answer.insights[int(numbered[1]) - 1 : int(numbered[1])] if numbered else []
    return sibling[0].insight if sibling else dependency


def _safe(text: str) -> str:
    return sanitised(INVISIBLE.sub("", text))
