"""Which exchanges are spoken for. Each branch says so in its commit, and each pull request in its body."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fano_git.core.thread import Thread, steps
from fano_git.github.origin import Origin
from fano_git.github.rest import PullRequest
from fano_git.store.listings import ThreadEntry

PREFIX = "fano/extract-"
_COVER = re.compile(r"^Fano-Covers: (\S+) (\d+) (\w+)\r?$", re.MULTILINE)


class Cover(NamedTuple):
    thread: str
    exchanges: int
    step: str  # recognises the conversation even if it has no id and has grown since

    @classmethod
    def of(cls, thread: Thread) -> "Cover":
        return cls(thread.id, thread.answered, (steps(thread.exchanges) or ("none",))[-1])

    def __str__(self) -> str:
        return f"Fano-Covers: {self.thread} {self.exchanges} {self.step}"


class Ledger:
    def __init__(self, origin: Origin, base: str, pull_requests: Iterable[PullRequest]) -> None:
        ours = [each for each in pull_requests if each.branch.startswith(PREFIX)]
        closed = {each.branch for each in ours if not each.is_open} - {
            each.branch for each in ours if each.is_open
        }
        self.tips = {
            name: tip
            for name, tip in origin.branches().items()
            if name.startswith(PREFIX) and name not in closed
        }
        pushed = {
            name: _covers(origin.git("log", "--format=%B", f"{base}..{tip}"))
            for name, tip in self.tips.items()
        }
        # What is under review or about to be, by branch. A branch that is wholly on main covers nothing.
        self.active = {name: covers for name, covers in pushed.items() if covers}
        self.orphans = sorted(self.active.keys() - {each.branch for each in ours})
        self._past = {cover for each in ours for cover in _covers(each.body)}
        self._exchanges: dict[str, int] = {}
        for cover in self._past:
            for key in (cover.thread, cover.step):
                self._exchanges[key] = max(cover.exchanges, self._exchanges.get(key, 0))
        self._busy = {
            key for covers in self.active.values() for cover in covers for key in (cover.thread, cover.step)
        }

    def start(self, entry: ThreadEntry) -> int | None:
        """The first exchange that no pull request has covered; None if there is nothing to do now.

        What a thread gains during its review waits, since two changes to its flags would conflict.
        """
        # Only a conversation with no id of its own is known by its words.
        keys = [entry.id, *(entry.steps if entry.id.removeprefix("raw_") in entry.steps else ())]
        covered = max((self._exchanges[key] for key in keys if key in self._exchanges), default=None)
        if (
            not entry.waiting
            or self._busy.intersection(keys)
            or (covered is not None and covered >= entry.answered)
        ):
            return None
        return max(covered or 0, entry.extracted)

    def has(self, cover: Cover) -> bool:
        return cover in self._past or cover.thread in self._busy

    def rivals(self, branch: str) -> list[str]:
        """Other active branches that cover a thread of this one."""
        threads = {cover.thread for cover in self.active.get(branch, [])}
        return [
            name
            for name, covers in self.active.items()
            if name != branch and any(each.thread in threads for each in covers)
        ]


def _covers(text: str) -> list[Cover]:
    return [Cover(thread, int(exchanges), step) for thread, exchanges, step in _COVER.findall(text)]
