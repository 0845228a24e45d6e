"""A thread: one conversation or note, and how far it has been extracted."""

from collections import Counter
from typing import NamedTuple

from fano_git.core.chunk import ID
from fano_git.core.text import fingerprint


class Exchange(NamedTuple):
    """A prompt with its reply. A note is a reply to no prompt."""

    prompt: str
    reply: str
    role: str | None = None
    model: str | None = None
    time: str | None = None

    @property
    def said(self) -> tuple[str, str]:
        return self.prompt, self.reply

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
    def waiting(self) -> bool:
        untouched = not self.chunks_extracted and not self.exchanges_extracted
        return untouched or self.exchanges_extracted < self.answered


def thread_id(name: str) -> str:
    """The id for a thread that the user's own records call `name`."""
    named = name if name.startswith("raw_") else f"raw_{name}"
    return named if ID.fullmatch(named) else f"raw_{fingerprint(name)}"


def is_prefix(start: tuple[Exchange, ...], whole: tuple[Exchange, ...]) -> bool:
    if not start or len(start) > len(whole):
        return False
    *earlier, (last, twin) = zip(start, whole, strict=False)
    return all(a.said == b.said for a, b in earlier) and (last.said == twin.said or last.awaits(twin))


def grown(stored: tuple[Exchange, ...], exported: tuple[Exchange, ...]) -> tuple[Exchange, ...]:
    """The stored exchanges, followed by those that only the export has.

    Chunks cite exchanges by number, so none is removed or moved, even when the user has since edited a
    prompt and gone down another branch.
    """
    unmatched = Counter(exchange.said for exchange in stored)
    new = []
    for exchange in exported:
        unmatched[exchange.said] -= 1
        if unmatched[exchange.said] < 0 and (exchange.reply or not any(map(exchange.awaits, stored))):
            new.append(exchange)
    if stored and new and stored[-1].awaits(new[0]):
        stored = stored[:-1]
    return (*stored, *new)
