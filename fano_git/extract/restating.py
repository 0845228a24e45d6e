"""In a chat with fano that was saved as a thread, what merely says again a chunk that it cites."""

from fano_git.core import sentences
from fano_git.core.chunk import quoted_passages
from fano_git.core.text import normalise
from fano_git.core.thread import ANSWERER, CITED_CHUNK, Thread
from fano_git.core.wording import overlap, wording
from fano_git.extract.proposal import Proposal
from fano_git.index.embedders import local

_SAME_WORDS, _SAME_MEANING = 0.7, 0.8


def restated(proposal: Proposal, thread: Thread) -> str | None:
    """The chunk's id. Such an answer is drawn from its sources alone, so it can add nothing to one."""
    replies = [thread.exchanges[n].reply for n in proposal.exchanges if thread.exchanges[n].role == ANSWERER]
    if not replies:
        return None
    cited = [note for exchange in thread.exchanges for note in CITED_CHUNK.findall(exchange.reply)]
    quoted = quoted_passages(proposal.quote)
    said = [
        normalise(each) for reply in replies for line in reply.split("\n\n") for each in sentences.split(line)
    ]
    quoting = " ".join(each for each in said if any(part in each or each in part for part in quoted))
    for number, name, text in cited:
        claim, chunk = local()([proposal.insight, text])
        alike = (
            claim @ chunk >= _SAME_MEANING or overlap(wording(proposal.insight), wording(text)) >= _SAME_WORDS
        )
        if alike or f"[^{number}]" in quoting:
            return str(name)
    return None
