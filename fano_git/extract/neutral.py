"""Neutral chunking: every idea of a text, in order, with nothing judged, ranked or linked."""

import re
from collections.abc import Iterator
from itertools import groupby

from fano_git.core import atomicity
from fano_git.core.chunk import NEUTRAL, PASSAGE_JOINER, quoted_passages
from fano_git.core.patterns import caseless
from fano_git.core.text import normalise
from fano_git.core.type_cues import opening_type
from fano_git.extract import clauses, evidence
from fano_git.extract.passages import Passage
from fano_git.extract.proposal import Proposal, Proposals
from fano_git.extract.source import Source

# The type says what these said, so the idea can stand without them.
_OPENING = caseless(
    r"(?:(?:this|that)(?: is|['’]s| happens| occurs) because "
    r"|(?:however|also|moreover|furthermore|additionally|in addition|in fact"
    r"|for example|for instance), )(?=\w)"
)
_LONGEST_FRAGMENT = 4  # words


def ideas(source: Source, worded: Proposals | None = None) -> Proposals:
    """`worded` are a model's ideas. Any sentence that none of them quotes is still taken as it stands."""
    own = [idea for passage in _with_lists_joined(source.passages) for idea in _of_sentence(passage)]
    if worded is None:
        return Proposals(own, NEUTRAL, "there is no sentence")
    checked = (evidence.supported(each, source) for each in worded.items if not atomicity.fault(each.insight))
    theirs = [each._replace(confidence="unknown", dependencies=()) for each in checked if each]
    quoted: dict[int, list[str]] = {}
    for each in theirs:
        for number in each.exchanges:
            quoted.setdefault(number, []).extend(quoted_passages(each.quote))

    def covered(idea: Proposal) -> bool:
        sentence = normalise(idea.quote)
        return any(part in sentence or sentence in part for part in quoted.get(idea.exchanges[0], []))

    def place(idea: Proposal) -> tuple[int, int]:
        return idea.exchanges[0], source.replies[idea.exchanges[0]].find(quoted_passages(idea.quote)[0])

    every = sorted([*theirs, *(idea for idea in own if not covered(idea))], key=place)
    return Proposals(every, f"{NEUTRAL} {worded.extracted_by}", worded.note)


def _of_sentence(passage: Passage) -> Iterator[Proposal]:
    if not any(map(str.isalnum, passage.text)):
        return
    opening = _OPENING.match(passage.text)
    text = clauses.capitalised(passage.text[opening.end() :]) if opening else passage.text
    # The halves of a reason or an example are not each one.
    for part in [text] if opening else clauses.split(text):
        kind = opening_type(passage.text) if opening else None
        yield Proposal(part, type=kind, quote=passage.quote, exchanges=(passage.exchange,))


def _with_lists_joined(passages: list[Passage]) -> Iterator[Passage]:
    """A lead-in such as "The gas giants are:" and its bare items make one idea."""
    held: Passage | None = None
    for bare, group in groupby(
        passages, lambda each: bool(each.lead_in) and len(each.text.split()) <= _LONGEST_FRAGMENT
    ):
        run = list(group)
        if bare and held and held.text == run[0].lead_in:
            items = "; ".join(re.sub(r"[.,;]$", "", each.text) for each in run)
            quote = PASSAGE_JOINER.join(each.quote for each in [held, *run])
            held = held._replace(text=f"{held.text} {items}.", quote=quote)
        else:
            yield from [*([held] if held else []), *run[:-1]]
            held = run[-1]
    yield from [held] if held else []
