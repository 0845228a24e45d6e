"""`fano extract --pr`: the state of the remote says what to do, so a run can be repeated or cut short."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from fano_git.core.chunk import Chunk
from fano_git.core.errors import count
from fano_git.core.progress import Progress
from fano_git.core.text import fingerprint
from fano_git.extract import importing
from fano_git.extract.job import Job, Outcome, Shard
from fano_git.github import markdown
from fano_git.github.ledger import PREFIX, Cover, Ledger
from fano_git.github.origin import Origin, excerpt
from fano_git.github.rest import GitHub
from fano_git.readers.conversation import Skipped
from fano_git.review.state import State
from fano_git.store.listings import ThreadEntry
from fano_git.store.repository import Repository

_MOST_THREADS = 100  # GitHub shows no diff of over 300 files


@dataclass
class Proposed:
    opened: list[str] = field(default_factory=list)  # addresses of pull requests
    deferred: int = 0  # threads left until fewer pull requests are open
    covered: list[str] = field(default_factory=list)  # threads that a pull request has, or had
    unpushed: int = 0  # threads that wait in this clone and are not on the remote
    skipped: list[Skipped] = field(default_factory=list)
    failures: list[Outcome] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Proposer:
    def __init__(
        self, repository: Repository, new_job: Callable[[Repository], Job], progress: Progress
    ) -> None:
        self._repository, self._new_job, self._progress = repository, new_job, progress
        self._origin, self._github = Origin(repository), GitHub(repository.git)
        self._base = self._origin.fetch()
        self._result = Proposed()

    def run(self, paths: list[Path], selection: importing.Selection, shard: Shard) -> Proposed:
        ledger = self._finish_earlier_runs()
        with self._origin.checkout(self._base) as checkout:
            job = self._new_job(checkout)
            tips = (State.at(self._repository, ledger.tips[branch]) for branch in ledger.active)
            job.elsewhere = [chunk for tip in tips for chunk in self._added(tip)]
            job.keep_replies = True
            self._propose_claims(job, self._import(checkout, paths, selection), shard)
            entries = checkout.threads().entries
            starts = {
                name: ledger.start(entry)
                for name, entry in entries.items()
                if entry.waiting and shard.takes(name)
            }
            job.starts = {name: start for name, start in starts.items() if start is not None}
            waiting = [entries[name] for name in job.starts]
            while waiting and self._has_room(job):
                self._propose_some(job, waiting)
        local = self._repository.threads().entries.values()
        self._result.unpushed = sum(each.waiting and each.id not in entries for each in local)
        self._result.covered = sorted(starts.keys() - job.starts.keys())
        self._result.deferred = len(waiting)
        return self._result

    def _finish_earlier_runs(self) -> Ledger:
        """Give each branch that has no pull request one, unless another branch has its threads."""
        ledger = self._ledger()
        for branch in ledger.orphans:
            if ledger.rivals(branch):
                self._origin.withdraw(branch, ledger.tips[branch])
                ledger = self._ledger()
            elif branch in ledger.orphans:
                self._open(branch, ledger)
        return ledger

    def _propose_claims(self, job: Job, claims: list[Chunk], shard: Shard) -> None:
        """In one pull request, since their edges would not survive a split."""
        key = fingerprint(*(chunk.id for chunk in claims))
        if claims and shard.takes(key) and self._has_room(job):
            subject = f"Import {count(len(claims), 'chunk')}"
            self._propose(job.repository, [Cover("claims", 0, key)], [each.path for each in claims], subject)

    def _import(self, checkout: Repository, paths: list[Path], selection: importing.Selection) -> list[Chunk]:
        """Each pull request brings its own threads. A raw export stays on main until all are there."""
        runs = [importing.run(checkout, None, importing.Selection(), False, self._progress)]
        runs += [importing.run(checkout, paths, selection, False, self._progress)] if paths else []
        self._result.skipped = [each for run in runs for each in run.skipped]
        return [chunk for run in runs for chunk in run.chunks]

    def _has_room(self, job: Job) -> bool:
        ours = [each for each in self._github.pull_requests("open") if each.branch.startswith(PREFIX)]
        return len(ours) < job.settings.github.max_open_pull_requests

    def _propose_some(self, job: Job, waiting: list[ThreadEntry]) -> None:
        """Take threads from the front of `waiting` until they make a pull request of reviewable size."""
        size = job.settings.github.max_chunks_per_pull_request
        each = job.settings.chunking.max_insights_per_thread
        done: list[ThreadEntry] = []
        chunks: list[Chunk] = []
        while waiting and len(done) < _MOST_THREADS and (not done or len(chunks) + each <= size):
            number = min(max(1, (size - len(chunks)) // each), _MOST_THREADS - len(done))
            taken, waiting[:number] = waiting[:number], []
            result = job.run(taken, self._progress)
            failed = {outcome.id: outcome for outcome in result.threads if outcome.error}
            self._result.failures += failed.values()
            self._result.warnings += [each for outcome in result.threads for each in outcome.warnings]
            done += [entry for entry in taken if entry.id not in failed]
            chunks += result.chunks
        if done:
            covers = [Cover.of(job.repository.thread(entry)) for entry in done]
            subject = f"Extract {count(len(chunks), 'chunk')} from {count(len(done), 'thread')}"
            self._propose(
                job.repository, covers, [each.path for each in done] + [each.path for each in chunks], subject
            )
            for entry in done:
                job.extractor.settled(entry.id)

    def _propose(self, checkout: Repository, covers: list[Cover], paths: list[str], subject: str) -> None:
        record = "\n".join(map(str, covers))
        branch = PREFIX + fingerprint(self._base, record)
        commit = excerpt(checkout, self._base, paths, f"{subject}\n\n{record}\n")
        before = self._ledger()
        if any(before.has(cover) for cover in covers) or not self._origin.create(branch, commit):
            return  # another run got there while this one was extracting
        # Of two runs that push overlapping branches at one moment, at least one sees the other here.
        after = self._ledger()
        if after.rivals(branch):
            self._origin.withdraw(branch, commit)
        elif branch in after.orphans:
            self._open(branch, after)

    def _open(self, branch: str, ledger: Ledger) -> None:
        state = State.at(self._repository, ledger.tips[branch])
        new = self._added(state)
        topics = {entry.id: entry.topic for entry in state.threads.entries.values()}
        edit_page = f"{self._github.page}/edit/{quote(branch)}"
        body = markdown.extraction_body(ledger.active[branch], new, state.chunks.graph, topics, edit_page)
        title = f"Review {count(len(new), 'claim')}" if new else "Mark conversations that had no insights"
        self._result.opened.append(self._github.open(branch, self._origin.main, title, body).url)

    def _added(self, tip: State) -> list[Chunk]:
        return [chunk for chunk in tip.chunks.files if chunk.id not in self._on_main]

    @cached_property
    def _on_main(self) -> set[str]:
        return set(State.at(self._repository, self._base).chunks.graph.chunks)

    def _ledger(self) -> Ledger:
        return Ledger(self._origin, self._origin.fetch(), self._github.pull_requests("all"))
