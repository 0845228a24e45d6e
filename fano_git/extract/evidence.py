"""Finding the words of the source that support a claim. Code does this; no model is taken at its word."""

import re
from itertools import chain

import numpy as np

from fano_git.core.chunk import PASSAGE_JOINER
from fano_git.core.hedges import hedge_in
from fano_git.core.sentences import prose
from fano_git.core.text import normalise, one_line
from fano_git.core.wording import disagreement, mutual_overlap, overlap, wording
from fano_git.extract import english
from fano_git.extract.passages import Passage
from fano_git.extract.proposal import Proposal
from fano_git.extract.source import Source
from fano_git.index import match
from fano_git.index.embedders import local

_MOST_PASSAGES = 3
_SHORTEST_QUOTE = 10
_LONGEST_QUOTE = 2000
_LEAST_SIMILARITY = 0.4
_LEAST_COVERAGE = 0.45


def supported(proposal: Proposal, source: Source) -> Proposal | None:
    """The proposal with a quote that is really there and the exchanges that hold it, or None."""
    found = _as_quoted(proposal, source) or _searched(proposal.insight, source)
    if not found:
        return None
    return proposal._replace(quote=PASSAGE_JOINER.join(found), exchanges=tuple(sorted(set(found.values()))))


def _as_quoted(proposal: Proposal, source: Source) -> dict[str, int]:
    if len(proposal.quote) > _LONGEST_QUOTE:
        return {}
    whole = one_line(proposal.quote)
    for parts in ([whole], re.split(r"\s*(?:\[?…\]?|\[?\.\.\.\]?)\s*", whole)):
        places = {part: _exchange_of(normalise(part), proposal.exchanges, source) for part in parts if part}
        found = {part: place for part, place in places.items() if place is not None}
        if (
            found
            and len(found) == len(places)
            and _bears_on(proposal.insight, whole)
            and not _clipped(proposal.insight, found, source)
        ):
            return found
    return {}


def _exchange_of(quote: str, likely: tuple[int, ...], source: Source) -> int | None:
    if len(quote) < _SHORTEST_QUOTE:
        return None
    return next(
        (number for number in chain(likely, source.replies) if quote in source.replies.get(number, "")), None
    )


def _bears_on(insight: str, quote: str) -> bool:
    """A real quote is no evidence for a claim that is about something else, or that says the opposite."""
    claim, said = wording(insight), wording(quote)
    if (
        claim.stems
        and " ".join(claim.tokens) in " ".join(said.tokens)
        and (claim.denied is None) == (said.denied is None)
    ):
        return True
    return not _garbles(insight, quote) and _coverage(insight, quote) >= _LEAST_COVERAGE


def _clipped(insight: str, quoted: dict[str, int], source: Source) -> bool:
    """Whether the quote leaves out the words that deny or hedge it, as in "It is a myth that ..."."""
    for part, number in quoted.items():
        reply = source.replies[number]
        start = reply.index(normalise(part))
        opening = re.split(r"[.!?] ", reply[max(0, start - 200) : start + 1])[-1][:-1]
        if _garbles(insight, opening + normalise(part)):
            return True
    return False


def _undercuts(insight: str, passage: str) -> bool:
    """Whether the clause that the claim restates denies it, or only hedges it."""
    claim = wording(insight)
    clause = max(
        re.split(r"[;:.]\s|, (?:but|and|while|although|which) ", passage),
        key=lambda each: overlap(claim, wording(each)),
    )
    denied = english.DENIAL.search(clause) and not english.DENIAL.search(insight) and claim.denied is None
    return overlap(claim, wording(clause)) >= 0.75 and bool(
        denied or (hedge_in(clause) and not hedge_in(insight))
    )


def _searched(insight: str, source: Source) -> dict[str, int]:
    passages = [passage for passage in source.passages if len(passage.quote) <= _LONGEST_QUOTE]
    if not passages or _invents(insight, source):
        return {}
    cosines = local()([passage.text for passage in passages]) @ local()([insight])[0]
    near = [
        passages[row] for row in np.argsort(-cosines, kind="stable")[:12] if cosines[row] >= _LEAST_SIMILARITY
    ]
    if not near or (
        _garbles(insight, near[0].text) and not any(_restates(insight, each.text) for each in near)
    ):
        return {}
    chosen: list[Passage] = []
    covered = 0.0
    for passage in (each for each in near if not _garbles(insight, each.text)):
        coverage = _coverage(insight, " ".join(each.text for each in [*chosen, passage]))
        if len(chosen) < _MOST_PASSAGES and coverage > covered + 0.1:
            chosen.append(passage)
            covered = coverage
    in_order = sorted(chosen, key=passages.index)
    found = {_as_written(passage, source): passage.exchange for passage in in_order}
    return found if covered >= _LEAST_COVERAGE and "" not in found else {}


def _as_written(passage: Passage, source: Source) -> str:
    """A sentence that runs over the lines of a block quote has their marks in it."""
    quote, reply = normalise(passage.quote), source.replies[passage.exchange]
    if quote in reply:
        return passage.quote
    marked = re.search("(?: >)* ".join(map(re.escape, quote.split())), reply)
    return marked[0] if marked else ""


def _invents(insight: str, source: Source) -> bool:
    """Whether the claim has a number or a name that appears nowhere in the thread."""
    names = " ".join(re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}", prose(insight)))
    missing = {*wording(insight).numbers, *wording(names).stems} - {"1", "2"}
    for exchange in source.thread.exchanges:
        if missing:
            missing.difference_update(wording(exchange.reply).stems, wording(exchange.prompt).stems)
    return bool(missing.difference(wording(source.thread.topic).stems))


def _garbles(insight: str, passage: str) -> bool:
    claim, said = wording(insight), wording(passage)
    shared = mutual_overlap(claim, said)
    # Rewording moves words about, so their order tells only in a short sentence where nothing else differs.
    contradicts = shared >= 0.6 and disagreement(claim, said, order=shared == 1 and len(claim.stems) <= 5)
    return bool(contradicts) or _undercuts(insight, passage)


def _restates(insight: str, passage: str) -> bool:
    return overlap(wording(insight), wording(passage)) >= 0.8 and not _garbles(insight, passage)


def _coverage(insight: str, evidence: str) -> float:
    """The share of the claim's words, weighted by rarity, that the evidence has or has a synonym for."""
    claim, said = wording(insight), wording(evidence)
    if not claim.words or not said.words:
        return 0.0
    alike, rarity = match.alignment(claim, said)
    return float(alike @ rarity / rarity.sum())
