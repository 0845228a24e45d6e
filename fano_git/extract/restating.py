"""In a chat with fano that was saved as a thread, what merely says again a source that it cites."""

from fano_git.core import sentences
from fano_git.core.chunk import quoted_passages
from fano_git.core.text import normalise
from fano_git.core.thread import ANSWERER, FOOTNOTE, Thread
from fano_git.core.wording import overlap, wording
from fano_git.extract.proposal import Proposal
from fano_git.index.embedders import local

_SAME_WORDS, _SAME_MEANING = 0.7, 0.8


def restated(proposal: Proposal, thread: Thread) -> str | None:
    """The source's id. A document's claims are better extracted from it, with their own quotes."""
    replies = [thread.exchanges[n].reply for n in proposal.exchanges if thread.exchanges[n].role == ANSWERER]
    if not replies:
        return None
    quoted = quoted_passages(proposal.quote)
    said = [
        normalise(each) for reply in replies for line in reply.split("\n\n") for each in sentences.split(line)
    ]
    quoting = " ".join(each for each in said if any(part in each or each in part for part in quoted))
    for note in (note for exchange in thread.exchanges for note in FOOTNOTE.finditer(exchange.reply)):
        claim, source = local()([proposal.insight, note["text"]])
        words = overlap(wording(proposal.insight), wording(note["text"]))
        if claim @ source >= _SAME_MEANING or words >= _SAME_WORDS or f"[^{note['number']}]" in quoting:
            return note["name"]
    return None
