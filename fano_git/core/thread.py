"""A thread: one conversation or note, and how far it has been extracted."""

import re
from collections import Counter
from typing import NamedTuple

from fano_git.core.chunk import ID
from fano_git.core.text import fingerprint, normalise

ANSWERER = "fano"  # the role of a reply that `fano chat` gave
FOOTNOTE = re.compile(r"^\[\^(?P<number>\d+)\]: (?P<name>\S+) \(.*?\): (?P<text>.*)$", re.MULTILINE)


class Exchange(NamedTuple):
    """A prompt with its reply. A note is a reply to no prompt."""

    prompt: str
    reply: str
    role: str | None = None
    model: str | None = None
    time: str | None = None

    @property
    def said(self) -> tuple[str, str]:
        """What was said, apart from how an export spaces and encodes it."""
        return normalise(self.prompt), normalise(self.reply)

    def awaits(self, later: "Exchange") -> bool:
        """Whether this is `later` as it stood before the reply came."""
        return not self.reply and later.prompt.startswith(self.prompt)


class Thread(NamedTuple):
    id: str
    topic: str
    exchanges: tuple[Exchange, ...]
    created_at: str | None = None
    updated_at: str | None = None
    chunks_extracted: bool = False
    exchanges_extracted: int = 0
    extraction_note: str | None = None
    path: str = ""

    @property
    def answered(self) -> int:
        """How many exchanges are complete: a last prompt may still get its reply from a later export."""
        return len(self.exchanges) - bool(self.exchanges and not self.exchanges[-1].reply)

    @property
    def is_document(self) -> bool:
        return self.path.startswith("knowledge/trees/")

    @property
    def waiting(self) -> bool:
        untouched = not self.chunks_extracted and not self.exchanges_extracted
        return untouched or self.exchanges_extracted < self.answered


def footnote(number: int, name: str, remark: str, text: str) -> str:
    return f"[^{number}]: {name} ({remark}): {text}"


def thread_id(name: str) -> str:
    """The id for a thread that the user's own records call `name`."""
    named = name if name.startswith("raw_") else f"raw_{name}"
    return named if ID.fullmatch(named) else f"raw_{fingerprint(name)}"


def exported_id(*keys: object) -> str | None:
    """The id for a conversation that its export identifies by these keys; None if the first is missing."""
    return None if keys[0] in (None, "") else f"raw_{fingerprint(*map(str, keys))}"


def steps(exchanges: tuple[Exchange, ...]) -> tuple[str, ...]:
    """A fingerprint of the conversation after each message, by which its prefixes are recognised."""
    chain = [""]
    for exchange in exchanges:
        chain += [fingerprint(chain[-1], "prompt", normalise(exchange.prompt))] if exchange.prompt else []
        chain += [fingerprint(chain[-1], "reply", normalise(exchange.reply))] if exchange.reply else []
    return tuple(chain[1:])


def grown(stored: tuple[Exchange, ...], exported: tuple[Exchange, ...]) -> tuple[Exchange, ...]:
    """The stored exchanges, followed by those that only the export has.

    Chunks cite exchanges by number, so none is removed or moved, even when the user has since edited a
    prompt and gone down another branch.
    """
    if stored == exported:
        return stored
    unmatched = Counter(exchange.said for exchange in stored)
    new = []
    for exchange in exported:
        unmatched[said := exchange.said] -= 1
        if unmatched[said] < 0 and (exchange.reply or not any(map(exchange.awaits, stored))):
            new.append(exchange)
    if stored and new and stored[-1].awaits(new[0]):
        stored = stored[:-1]
    return (*stored, *new)
