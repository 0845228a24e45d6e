"""What every extractor hands to the gate."""

from typing import NamedTuple


class Proposal(NamedTuple):
    insight: str
    confidence: str = "unknown"
    type: str | None = None
    tags: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()  # ids or descriptions
    quote: str = ""
    exchanges: tuple[int, ...] = ()  # where to look first; the gate sets where the quote really is


class Proposals(NamedTuple):
    """An extractor's answer for one thread, best first."""

    items: list[Proposal]
    extracted_by: str
    note: str | None = None  # the extractor's reason for finding nothing


class Dropped(NamedTuple):
    thread: str
    insight: str
    reason: str
