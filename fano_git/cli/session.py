"""`fano review`: a queue of chunks, one key to a decision. Each decision is committed as it is made."""

import shutil
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from fano_git.cli.browsing import describe, mention
from fano_git.cli.common import fano, is_interactive, knowledge, say
from fano_git.cli.keys import Keyboard
from fano_git.cli.reviewing import report
from fano_git.core.errors import FanoError, count
from fano_git.core.text import printable

if TYPE_CHECKING:
    from fano_git.answer.views import Detail
    from fano_git.api import Knowledge
    from fano_git.review.decisions import Decision

T = TypeVar("T")
_RATINGS = {"b": "blessed", "i": "interesting", "d": "discard"}


@fano.command()
def review() -> None:
    """Go through weakened and unrated chunks, one key each."""
    if not is_interactive():
        raise click.UsageError("review needs a terminal. In a script, use `fano rate`.")
    session = Session(knowledge())
    try:
        session.run()
    except (KeyboardInterrupt, EOFError, click.Abort):
        say("")
    say(f"{count(sum(bool(commit) for _, commit in session.done), 'decision')} committed.")


class Session:
    def __init__(self, base: "Knowledge") -> None:
        self._base, self._keyboard = base, Keyboard()
        self.done: list[tuple[str, str | None]] = []  # each chunk dealt with, and the commit unless skipped
        self._passed: set[str] = set()
        self._current: str | None = None
        self._reason: str | None = None
        self._draft: str | None = None

    def run(self) -> None:
        while True:
            queue = [chunk.id for chunk in self._base.review_queue() if chunk.id not in self._passed]
            if not (queue or self._current or self.done):
                say("Nothing to review.")
                return
            self._current = self._current or next(iter(queue), None)
            detail = self._base.show(self._current) if self._current else None
            actions = self._actions(detail)
            if detail:
                self._show(detail, len({*queue, self._current}))
            else:
                say("", "That was the last one.")
            say("  ".join(label for label, _ in actions.values()) + "  [q]uit")
            while (key := self._keyboard.key()) not in (*actions, "q"):
                pass
            if key == "q":
                return
            try:
                actions[key][1]()
            except (FanoError, click.ClickException) as error:
                say(f"error: {error}")

    def _actions(self, detail: "Detail | None") -> dict[str, tuple[str, Callable[[], None]]]:
        """The keys that make sense now."""
        actions: dict[str, tuple[str, Callable[[], None]]] = {}
        if detail:
            chunk, graph = detail.chunk, detail.graph
            actions["b"] = "[b]less", lambda: self._rate(chunk.id, "b")
            actions["i"] = "[i]nteresting", lambda: self._rate(chunk.id, "i")
            actions["d"] = "[d]iscard", lambda: self._rate(chunk.id, "d")
            if graph.needs_confirming(chunk):
                actions["c"] = "[c]onfirm", lambda: self._record(self._base.confirm(chunk.id), "Confirmed")
            actions["r"] = "[r]eason", self._ask_reason
            actions["e"] = "[e]dit", lambda: self._edit(detail)
            if any(each.score is not None for each in detail.pending):
                actions["l"] = "[l]ink", lambda: self._link(detail)
            if _look_alikes(detail):
                actions["m"] = "[m]erge", lambda: self._merge(detail)
            actions["s"] = "[s]kip", lambda: self._finish(chunk.id, None)
        return actions | ({"u": ("[u]ndo", self._undo)} if self.done else {})

    def _show(self, detail: "Detail", left: int) -> None:
        width = min(100, shutil.get_terminal_size().columns) - 1
        excerpts = self._base.quote_in_context(detail.chunk)
        name, claim, _, *rows = describe(detail)
        say("", f"--- {name}, {left:,} left ".ljust(width, "-"))
        click.secho(textwrap.fill(printable(claim), width), bold=True)
        indented = textwrap.TextWrapper(width, initial_indent="    ", subsequent_indent="    ")
        for before, quote, after in excerpts:
            say("", indented.fill(f"{before}>>{quote}<<{after}"))
        rows = [row for row in rows if not (excerpts and row.startswith("Quote"))]
        say("", *(textwrap.fill(row, width, subsequent_indent=" " * 12) for row in rows))
        if self._reason:
            say(f"Your reason {self._reason}")
        say("")

    def _rate(self, chunk_id: str, key: str) -> None:
        decision = self._base.rate(chunk_id, _RATINGS[key], reason=self._reason)
        # Blessing mends no foundation, so the chunk stays up for `c`.
        self._record(
            decision, f"Rated {_RATINGS[key]}:", stay=key == "b" and self._needs_confirming(chunk_id)
        )

    def _needs_confirming(self, chunk_id: str) -> bool:
        graph = self._base.chunks().graph
        return graph.needs_confirming(graph.chunks[chunk_id])

    def _ask_reason(self) -> None:
        self._reason = click.prompt("Reason for your next rating", default="", show_default=False)

    def _edit(self, detail: "Detail") -> None:
        """Words that are refused are kept for the next try."""
        self._draft = click.edit(
            self._draft or f"{detail.chunk.insight}\n", extension=".md", require_save=False
        )
        self._record(self._base.reword(detail.chunk.id, self._draft or ""), "Reworded", stay=True)
        self._draft = None

    def _link(self, detail: "Detail") -> None:
        offers = {
            (entry, candidate): f"{entry} -> {mention(candidate, detail.graph)}"
            for entry, candidate, score in detail.pending
            if candidate and score is not None
        }
        if chosen := self._choose(offers):
            self._record(self._base.link(detail.chunk.id, *chosen), "Linked", stay=True)

    def _merge(self, detail: "Detail") -> None:
        if keeper := self._choose({name: mention(name, detail.graph) for name in _look_alikes(detail)}):
            decision = self._base.merge(keeper, [detail.chunk.id])
            report(decision, "Merged into")
            self._finish(detail.chunk.id, decision.commit)

    def _choose(self, offers: dict[T, str]) -> T | None:
        """The only offer, or the one whose number is pressed."""
        numbered = dict(zip("123456789", offers, strict=False))
        if len(numbered) == 1:
            return numbered["1"]
        say(*(f"[{number}] {offers[offer]}" for number, offer in numbered.items()), "Any other key cancels.")
        return numbered.get(self._keyboard.key())

    def _undo(self) -> None:
        chunk_id, commit = self.done[-1]
        if commit:
            self._base.undo(commit)
        self.done.pop()
        self._passed.discard(chunk_id)
        self._current, self._reason, self._draft = chunk_id, None, None
        say("Undone.")

    def _record(self, decision: "Decision", done: str, *, stay: bool = False) -> None:
        report(decision, done)
        # A chunk that this decision weakened is worth a second look, even if it had its turn.
        self._passed.difference_update(decision.weakened)
        if stay:
            self.done.append((decision.id, decision.commit))
        else:
            self._finish(decision.id, decision.commit)

    def _finish(self, chunk_id: str, commit: str | None) -> None:
        self.done.append((chunk_id, commit))
        self._passed.add(chunk_id)
        self._current = self._reason = self._draft = None


def _look_alikes(detail: "Detail") -> list[str]:
    return [name for name in detail.chunk.similar_to if name in detail.graph.chunks]
