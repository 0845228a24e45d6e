"""Extraction with no language model: the source's own best sentences."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fano_git.core import atomicity
from fano_git.core.hedges import hedge_in
from fano_git.core.sentences import prose
from fano_git.core.thread import Thread
from fano_git.core.type_cues import opening_type
from fano_git.core.wording import overlap, wording
from fano_git.extract import english, salience, standalone, symbols
from fano_git.extract.passages import Passage
from fano_git.extract.proposal import Proposal, Proposals
from fano_git.extract.source import Source
from fano_git.extract.tags import Tagger
from fano_git.index.embedders import local

NAME = "offline"
# Below this salience a sentence is too vague to propose. Chat is mostly padding; what someone wrote down
# as a note, or what survives the rules for mathematics, seldom is.
LEAST_IN_CHAT = 0.77
LEAST_ELSEWHERE = 0.45
_SCORED_TOGETHER = 40
_CONFIDENCE = {"high": 0.93, "medium": 0.8, "low": 0.0}


class Candidate(NamedTuple):
    passage: Passage
    insight: str
    extends: bool  # it means something only after the candidate before it
    least_salience: float


def propose(sources: list[Source]) -> Iterator[Proposals]:
    """Threads are scored several at a time, because the embedding model is faster on full batches."""
    for start in range(0, len(sources), _SCORED_TOGETHER):
        group = sources[start : start + _SCORED_TOGETHER]
        found = [list(candidates(source.thread, source.passages)) for source in group]
        scores = iter(salience.scores([each.insight for own in found for each in own]))
        for source, own in zip(group, found, strict=True):
            yield _proposals(source, select(own, list(islice(scores, len(own)))))


def _proposals(source: Source, chosen: list[tuple[list[Candidate], float]]) -> Proposals:
    tagger = Tagger(source.thread.topic, [passage.text for passage in source.passages])
    proposals = []
    bonuses = _centrality(source, [parts[0].insight for parts, _ in chosen])
    for (parts, score), _ in sorted(zip(chosen, bonuses, strict=True), key=lambda row: -row[0][1] - row[1]):
        insight = " ".join(part.insight for part in parts)
        premise = standalone.premise(standalone.lifted(parts[0].passage.text)[1])
        proposals.append(
            Proposal(
                insight,
                next(level for level, least in _CONFIDENCE.items() if score >= least),
                opening_type(parts[0].passage.text),
                tagger.tags(insight),
                dependencies=(premise,) if premise else (),
                quote=" ".join(part.passage.quote for part in parts),
                exchanges=(parts[0].passage.exchange,),
            )
        )
    return Proposals(proposals, NAME, "no sentence is both specific and able to stand alone")


def select(found: list[Candidate], scores: list[float]) -> list[tuple[list[Candidate], float]]:
    """The salient candidates, each with the sentence that completes it if that is salient too."""
    chosen: list[tuple[list[Candidate], float]] = []
    for position, (candidate, score) in enumerate(zip(found, scores, strict=True)):
        if score < candidate.least_salience:
            continue
        if not candidate.extends:
            chosen.append(([candidate], score))
        elif chosen and chosen[-1][0][-1] is found[position - 1]:
            parts = chosen[-1][0]
            if len(parts) == 1 and not atomicity.fault(f"{parts[0].insight} {candidate.insight}"):
                parts.append(candidate)
    return chosen


def candidates(thread: Thread, passages: list[Passage]) -> Iterator[Candidate]:
    """The sentences that are asserted, unhedged, and understood without the rest of the thread."""
    mathematical = any(symbols.is_mathematical(f"{each.prompt} {each.reply}") for each in thread.exchanges)
    previous = None
    for position, passage in _asserted(_before_references(passages) if thread.is_document else passages):
        if thread.is_document and not _is_running_prose(passage):
            continue
        label, text = standalone.lifted(passage.text)
        in_note = not thread.exchanges[passage.exchange].prompt
        if (
            english.NOT_ASSERTED.search(label)
            or not standalone.is_statement(text, in_note=in_note)
            or hedge_in(text)
        ):
            continue
        text += "" if re.search(r"[.!。！][\"”’)]?(?: ?\$\$| ?\\\])?$", text) else "."
        insight = judged = f"{label}: {text}" if label else text
        # "It" has its subject in the label just before it, or in the sentence.
        pronoun = english.PRONOUN.match(text if label else passage.text)
        if pronoun and (label or (previous == position - 1 and not passage.first)):
            judged = f"Something{text[pronoun.end() :]}"
        if not standalone.leans_on_context(judged, mathematical=mathematical):
            least = LEAST_ELSEWHERE if in_note or mathematical else LEAST_IN_CHAT
            extends = bool(pronoun) and not label
            yield Candidate(passage, insight if extends else _in_scope(insight, passage), extends, least)
            previous = position


def _in_scope(insight: str, passage: Passage) -> str:
    scope = passage.heading.rstrip(":")
    unsaid = english.SCOPE.fullmatch(scope) and overlap(wording(scope), wording(insight)) < 1
    return f"{scope}: {insight}" if unsaid else insight


def _before_references(passages: list[Passage]) -> list[Passage]:
    """In a PDF with no outline, their heading is just a line, and they run on over pages."""
    later = range(len(passages) // 2, len(passages))
    end = next((n for n in later if passages[n].first and english.REFERENCES.match(passages[n].text)), None)
    return passages[:end]


def _is_running_prose(passage: Passage) -> bool:
    """A document also has captions, tables, listings and references, which can look very specific."""
    words = prose(passage.text).split()
    plain = [word for word in words if re.fullmatch(r"\W?[^\W\d_]+(?:[-’']\w+)*\W{0,2}", word)]
    return (
        bool(re.fullmatch(r"[A-Z].*[^.]\.", passage.text))
        and len(plain) >= 0.75 * len(words)
        and sum(map(str.islower, plain)) >= max(5, len(plain) // 2)
        and not english.BACK_MATTER.search(passage.heading)
        and not english.POINTS_ELSEWHERE.search(passage.text)
    )


def _centrality(source: Source, insights: list[str]) -> list[float]:
    """A long document states much in passing. Its own claims are those nearest its title and its middle."""
    if not (source.thread.is_document and insights):
        return [0.0] * len(insights)
    vectors = local()([source.thread.topic, *insights])
    return list(vectors[1:] @ (vectors[0] / 2 + vectors[1:].mean(axis=0)))


def _asserted(passages: list[Passage]) -> Iterator[tuple[int, Passage]]:
    """Without what stands under "Open questions", in a list of conditions, or after "Suppose"."""
    supposing = None
    for position, passage in enumerate(passages):
        if english.SUPPOSITION.match(passage.text):
            supposing = passage.block
        if (
            passage.whole
            and passage.block != supposing
            and not _is_framed(passage)
            and not english.ATTACK.search(english.CORRECTION.sub("", passage.text))
        ):
            yield position, passage


def _is_framed(passage: Passage) -> bool:
    if english.NOT_ASSERTED.search(passage.heading):
        return True
    if passage.lead_in.endswith("?"):
        return passage.marker.isalpha() and bool(english.QUIZ.search(passage.lead_in))
    return bool(english.NOT_ASSERTED.search(passage.lead_in))
