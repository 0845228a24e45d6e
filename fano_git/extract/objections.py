"""Where a later reply attacks or takes back something said earlier."""

import heapq
from typing import NamedTuple

from fano_git.core.sentences import prose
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


def objections_in(thread: Thread, passages: list[Passage], start: int) -> list[Objection]:
    found = []
    for position, passage in enumerate(passages):
        if passage.exchange < start:
            continue
        prompt = thread.exchanges[passage.exchange].prompt[:1000]
        found += _marked_false(passages, position, prompt)
        critical = thread.exchanges[passage.exchange].role == "critic" and english.DOUBT.search(passage.text)
        if not (attacks := english.ATTACK.search(passage.text)) and not critical:
            continue
        before = passages[max(0, position - _LOOK_BACK) : position]
        earlier = [each for each in before if each.exchange < passage.exchange]
        words = _in_context(passages, position) if attacks else passage.text
        if not attacks:
            targets = [
                each
                for each in _by_meaning(words, earlier)
                if disagreement(wording(words), wording(each.text))
            ]
        elif english.APOLOGY.search(passage.text) and not _subject(passage.text):
            targets = _conceded(prompt, words, earlier)
        else:
            targets = _by_number(passage, earlier) or [
                *_just_said(passage, before),
                *_by_meaning(words, earlier),
            ]
        found += [Objection(passage, words, targets)] if targets else []
    return found


def _marked_false(passages: list[Passage], position: int, prompt: str) -> list[Objection]:
    """A cross, or a verdict beside a sentence, as in a list of claims that have been checked."""
    passage = passages[position]
    if english.CROSSED_OUT.search(passage.quote) and len(wording(passage.text).stems) > 2:
        is_a_drawback = english.PROS_AND_CONS.search(f"{prompt} {passage.heading} {passage.lead_in}")
        return [] if is_a_drawback else [Objection(passage, passage.quote, [passage])]
    if english.FALSE_LABEL.fullmatch(passage.text):
        beside = passages[position + 1 : position + 2]
    elif english.VERDICT.fullmatch(passage.text):
        beside = passages[max(0, position - 1) : position]
    else:
        return []
    targets = [each for each in beside if each.block == passage.block]
    return [Objection(passage, passage.text, targets)] if targets else []


def _conceded(prompt: str, apology: str, earlier: list[Passage]) -> list[Passage]:
    """An apology takes back what the prompt objected to, which may be just a number in the reply before."""
    if not english.FAULT.search(f"{prompt} {apology}"):
        return []  # it is only politeness
    offered = set(wording(prompt).numbers)
    last = [each for each in earlier if offered and each.exchange == earlier[-1].exchange]
    other_numbers = [each for each in last if set(wording(prose(each.text)).numbers) - offered]
    return _by_meaning(f"{prompt} {apology}", earlier) or (other_numbers if len(other_numbers) == 1 else [])


def _by_number(attack: Passage, earlier: list[Passage]) -> list[Passage]:
    """In "Claim 2 is false", the target is the second item of the latest numbered list."""
    number = english.NUMBERED_CLAIM.search(attack.text)
    items = [each for each in earlier if number and each.marker == number[1]]
    return [each for each in items if each.block == items[-1].block]


def _just_said(attack: Passage, before: list[Passage]) -> list[Passage]:
    """In "Wait, that is wrong", the target is the sentence before."""
    bare = len(wording(attack.text).stems) <= 3 and english.BARE_VERDICT.search(attack.text)
    return [each for each in before[-1:] if bare and each.exchange == attack.exchange]


def _in_context(passages: list[Passage], position: int) -> str:
    """A short attack names its target in the sentence before or after."""
    passage = passages[position]
    if len(wording(passage.text).stems) > 6:
        return passage.text
    before = [each for each in passages[max(0, position - 1) : position] if each.block == passage.block]
    before = before or _just_said(passage, passages[max(0, position - 1) : position])
    after = [each for each in passages[position + 1 : position + 2] if each.exchange == passage.exchange]
    chosen = [*before, passage, *([] if _subject(passage.text) or before else after)]
    return " ".join(each.text for each in chosen if each is passage or not english.APPROVAL.search(each.text))


def _by_meaning(words: str, earlier: list[Passage]) -> list[Passage]:
    """Only the best matches: an attack on one claim about a subject leaves the others standing."""
    attack, subject = wording(words), _subject(words)
    likely = heapq.nlargest(
        8, reversed(earlier), key=lambda each: len(subject.intersection(wording(each.text).stems))
    )
    # "The octad count is off" names a claim by a word that no other has.
    for word in subject:
        holders = {each.text: each for each in likely if word in wording(each.text).stems}
        if len(holders) == 1 and len(subject - set(attack.numbers)) == 1:
            return list(holders.values())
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


def _subject(words: str) -> set[str]:
    return set(wording(words).stems) - set(wording(english.ARGUING).stems)
