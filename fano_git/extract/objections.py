"""Where a later reply attacks or takes back something said earlier."""

import heapq
from typing import NamedTuple

from fano_git.core.thread import Thread
from fano_git.core.wording import disagreement, overlap, wording
from fano_git.extract import english
from fano_git.extract.passages import Passage
from fano_git.index.embedders import local

_LOOK_BACK = 2000  # sentences
_LEAST_SIMILARITY = 0.5
_AS_GOOD = 0.04


class Objection(NamedTuple):
    attack: Passage
    words: str  # the attack, with its neighbours where it needs them to name its target
    targets: list[Passage]


def objections_in(thread: Thread, passages: list[Passage]) -> list[Objection]:
    found = []
    for position, passage in enumerate(passages):
        earlier = passages[max(0, position - _LOOK_BACK) : position]
        if english.ATTACK.search(passage.text):
            words = _in_context(passages, position)
            targets = _targets(words, [each for each in earlier if each.exchange < passage.exchange])
        elif thread.exchanges[passage.exchange].role == "critic" and english.DOUBT.search(passage.text):
            words = passage.text
            targets = _targets(words, [each for each in earlier if each.exchange < passage.exchange])
            targets = [each for each in targets if disagreement(wording(words), wording(each.text))]
        else:
            continue
        found += [Objection(passage, words, targets)] if targets else []
    return found


def _in_context(passages: list[Passage], position: int) -> str:
    """A bare "That is false" has its target in the sentence before or after."""
    passage = passages[position]
    if len(wording(passage.text).stems) > 6:
        return passage.text
    before = [each for each in passages[max(0, position - 1) : position] if each.block == passage.block]
    after = [each for each in passages[position + 1 : position + 2] if each.exchange == passage.exchange]
    return " ".join(
        each.text
        for each in [*before, passage, *after]
        if each is passage or not english.APPROVAL.search(each.text)
    )


def _targets(words: str, earlier: list[Passage]) -> list[Passage]:
    """Only the best matches: an attack on one claim about a subject leaves the others standing."""
    attack = wording(words)
    likely = heapq.nlargest(
        8, earlier, key=lambda each: len(set(attack.stems).intersection(wording(each.text).stems))
    )
    shares = {each: overlap(wording(each.text), attack) for each in likely}
    likely = [each for each in likely if shares[each] >= 0.25 and len(wording(each.text).stems) > 1]
    if not likely:
        return []
    cosines = local()([each.text for each in likely]) @ local()([words])[0]
    scored = [
        (cosine + shares[each] / 2, each)
        for each, cosine in zip(likely, cosines, strict=True)
        if cosine >= _LEAST_SIMILARITY
    ]
    best = max((score for score, _ in scored), default=0)
    return [each for score, each in scored if score >= best - _AS_GOOD]
