"""What to practise now, and recording how it went."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from fano_git.core.chunk import DISCARD, Chunk
from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.ideas import Idea
from fano_git.core.times import now
from fano_git.recall import log
from fano_git.recall.cloze import cloze
from fano_git.recall.log import Attempt
from fano_git.store.repository import Repository


class Card(NamedTuple):
    id: str
    prompt: str
    answer: str


class Recorded(NamedTuple):
    confidence: dict[str, str]  # of each chunk that was attempted
    commit: str | None


def due(repository: Repository, limit: int) -> list[Card]:
    """What this person is about to forget, then what is new to them; foundations come first."""
    graph = repository.chunks().graph
    attempts, moment = log.read(repository, graph, log.person(repository)), datetime.now(UTC)
    # The graph's order is from the ground up, and leaves out whatever is weakened.
    chunks = [
        chunk for chunk in graph.standing if chunk.blessed or (chunk.neutral and chunk.rating != DISCARD)
    ]
    dates = {chunk.id: _next_date(attempts[chunk.id]) for chunk in chunks if chunk.id in attempts}
    overdue = sorted((name for name, date in dates.items() if date <= moment), key=dates.__getitem__)
    chosen = set([*overdue, *(chunk.id for chunk in chunks if chunk.id not in attempts)][:limit])
    return [Card(chunk.id, *cloze(chunk)) for chunk in chunks if chunk.id in chosen]


def record(repository: Repository, results: Iterable[tuple[str, bool]]) -> Recorded:
    chunks = repository.chunks()
    attempts = [Attempt(now(), chunks.find(name).id, passed) for name, passed in results]
    for chunk in (chunks.graph.chunks[attempt.id] for attempt in attempts):
        if chunk.rating == DISCARD or chunks.graph.foundations[chunk.id] == "weakened":
            raise FanoError(
                f"{chunk.id} is discarded or weakened, and not worth learning. See `fano why {chunk.id}`."
            )
    commit = log.append(repository, attempts)
    everyones = log.read(repository, chunks.graph)
    return Recorded({attempt.id: log.confidence(everyones[attempt.id]) for attempt in attempts}, commit)


def as_ideas(repository: Repository, chunks: Sequence[Chunk], graph: Graph) -> list[Idea]:
    from fano_git.index import idea_types

    types = idea_types.filled_in([chunk.insight for chunk in chunks], [chunk.type for chunk in chunks])
    attempts = log.read(repository, graph)
    return [
        Idea(
            chunk.id,
            chunk.insight,
            kind,
            chunk.source_thread_id or "raw_manual",
            log.confidence(attempts.get(chunk.id, [])),
            linked=bool(chunk.depends_on) or chunk.id in graph.dependents,
        )
        for chunk, kind in zip(chunks, types, strict=True)
    ]


def _next_date(attempts: list[Attempt]) -> datetime:
    import fsrs

    scheduler, card = fsrs.Scheduler(enable_fuzzing=False), fsrs.Card(card_id=0)
    latest = now()
    for attempt in attempts:
        rating = fsrs.Rating.Good if attempt.passed else fsrs.Rating.Again
        # A time from a clock that was far ahead would overflow the calendar.
        card, _ = scheduler.review_card(card, rating, datetime.fromisoformat(min(attempt.time, latest)))
    return card.due
