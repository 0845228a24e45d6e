"""The part of a thread that is to be extracted."""

from dataclasses import dataclass
from functools import cached_property

from fano_git.core.text import normalise
from fano_git.core.thread import Thread
from fano_git.extract.objections import Objection, objections_in
from fano_git.extract.passages import Passage, is_failure, of_thread


@dataclass(frozen=True)
class Source:
    thread: Thread
    start: int  # the first exchange to extract

    @cached_property
    def replies(self) -> dict[int, str]:
        """The replies that say something, normalised for finding quotes in, by exchange."""
        numbered = enumerate(self.thread.exchanges[self.start :], self.start)
        return {n: normalise(each.reply) for n, each in numbered if each.reply and not is_failure(each)}

    @cached_property
    def passages(self) -> list[Passage]:
        return of_thread(self.thread, self.start)

    @cached_property
    def objections(self) -> list[Objection]:
        """Those of the new exchanges, which may be aimed at the old."""
        whole = of_thread(self.thread) if self.start else self.passages
        return objections_in(self.thread, whole, self.start)
