"""What to review next, and what a reviewer needs to see of it."""

from collections import Counter
from typing import NamedTuple

from fano_git.core.chunk import DISCARD, INTERESTING, Chunk, awaited_id, quoted_passages
from fano_git.core.graph import Graph
from fano_git.core.text import normalise
from fano_git.core.thread import Thread

_AROUND = 160


class Excerpt(NamedTuple):
    before: str
    quote: str
    after: str


def in_order(graph: Graph) -> list[Chunk]:
    """Weakened chunks, causes before effects; those in doubt; those that others wait on; the unrated."""
    chunks = graph.chunks.values()
    awaited = Counter(
        awaited_id(entry, graph.chunks) for chunk in chunks for entry in chunk.pending_dependencies
    )

    def urgency(chunk: Chunk) -> tuple[int, int] | None:
        if chunk.rating == DISCARD:
            return None
        if graph.foundations[chunk.id] == "weakened":
            return 0, not graph.flaws(chunk)
        if chunk.id in graph.doubts:
            return 0, 2
        if chunk.rating is None or (chunk.rating == INTERESTING and awaited[chunk.id]):
            return 1, -awaited[chunk.id]
        return None

    ranked = [
        (rank, chunk.source_thread_id or "", chunk.source_exchange_indices, chunk.id)
        for chunk in chunks
        if (rank := urgency(chunk))
    ]
    return [graph.chunks[row[-1]] for row in sorted(ranked)]


def excerpts(chunk: Chunk, thread: Thread) -> list[Excerpt]:
    """Each passage of the quote with the words around it. One that is no longer there has none."""
    cited = [thread.exchanges[n] for n in chunk.source_exchange_indices if n < len(thread.exchanges)]
    replies = [normalise(exchange.reply) for exchange in (*cited, *thread.exchanges)]
    found = []
    for part in quoted_passages(chunk.quote):
        if part and (reply := next((text for text in replies if part in text), None)):
            before, _, after = reply.partition(part)
            before = "..." + before[-_AROUND:].partition(" ")[2] if len(before) > _AROUND else before
            after = after[:_AROUND].rpartition(" ")[0] + "..." if len(after) > _AROUND else after
            found.append(Excerpt(before, part, after))
    return found
