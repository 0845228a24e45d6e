"""Conversations become threads, and existing claims become chunks, in one commit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fano_git.core.chunk import Chunk
from fano_git.core.errors import count
from fano_git.core.progress import Progress
from fano_git.core.secrets import redact
from fano_git.core.text import normalise
from fano_git.core.thread import Thread, grown, steps
from fano_git.core.times import now, optional_time
from fano_git.extract import records
from fano_git.readers import sources
from fano_git.readers.conversation import Conversation, Skipped
from fano_git.store import chunk_file, snapshot, thread_file
from fano_git.store.listings import Threads
from fano_git.store.repository import Repository
from fano_git.store.transaction import Transaction


class Selection(NamedTuple):
    """Which conversations of an export to take."""

    match: str | None = None  # words in the title or in any message
    since: str | None = None

    def takes(self, conversation: Conversation) -> bool:
        if self.since and (conversation.updated_at or "") < self.since:
            return False
        wanted = normalise(self.match or "").casefold()
        texts = (conversation.title, *(message.text for message in conversation.messages))
        return not wanted or any(wanted in normalise(text).casefold() for text in texts)


class ImportedThread(NamedTuple):
    id: str
    path: str
    topic: str
    prompts: int
    replies: int
    status: str  # new, grown or unchanged


@dataclass
class Import:
    threads: list[ImportedThread] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    not_selected: int = 0
    commit: str | None = None

    @property
    def failed(self) -> bool:
        return any(each.failed for each in self.skipped)


def run(
    repository: Repository,
    paths: Iterable[Path] | None,
    selection: Selection,
    dry_run: bool,
    progress: Progress,
) -> Import:
    """With no paths, adopt what was dropped in the threads folder."""
    with repository.transaction() as transaction:
        known = repository.threads()
        importer = _Importer(transaction, known, selection, progress)
        dropped = {repository.root / path: path for path in known.dropped if sources.is_readable(path)}
        adopted = []
        ignored: set[str] = set()
        if paths is None:
            ignored = repository.ignored(thread_file.FOLDER)
            for private in sorted(ignored.intersection(dropped.values())):
                importer.result.skipped.append(Skipped(private, "git ignores it; name it to import it"))
            chosen: Iterable[Path] = [path for path, name in dropped.items() if name not in ignored]
        else:
            chosen = paths
        for path in chosen:
            name = dropped.get(path.resolve())
            # The time of its commit, unlike the time now, is the same in every clone that adopts it.
            pushed = name and repository.git.ask("log", "-1", "--format=%cI", "--", name)
            if importer.read(path, name or str(path), optional_time(pushed) or now()) and name:
                adopted.append(name)
        result = importer.result
        result.chunks, repeats = records.as_chunks(importer.claims, repository.chunks().graph)
        result.skipped += repeats
        if dry_run:
            return result
        for chunk in result.chunks:
            transaction.create(chunk.path, chunk_file.render(chunk))
        for name in adopted:
            _set_aside(name, repository, transaction)
        if paths is None:
            _adopt_new_threads(known, ignored, repository, transaction)
        changed = count(len({each.id for each in result.threads if each.status != "unchanged"}), "thread")
        result.commit = transaction.commit(
            f"Import {changed} and {count(len(result.chunks), 'chunk')}".removesuffix(" and 0 chunks")
        )
    return result


class _Importer:
    def __init__(
        self, transaction: Transaction, known: Threads, selection: Selection, progress: Progress
    ) -> None:
        if known.findings:
            # Its thread would be imported a second time.
            raise known.findings[0].as_error()
        self._transaction, self._selection, self._progress = transaction, selection, progress
        self._paths = {entry.id: entry.path for entry in known.entries.values()}
        self._passing_through = {step: entry.id for entry in known.entries.values() for step in entry.steps}
        self._ending_at = {entry.steps[-1]: entry.id for entry in known.entries.values() if entry.steps}
        self.claims: list[tuple[str, Chunk]] = []
        self.result = Import()

    def read(self, path: Path, name: str, time: str) -> bool:
        """Whether everything in the file went in. `time` stands in where a conversation has none."""
        whole, stored = True, []
        for found in sources.read(path, name, self._progress):
            if isinstance(found, Chunk):
                self.claims.append((name, found))
            elif isinstance(found, Skipped):
                self.result.skipped.append(found)
                whole = whole and not found.failed
            elif self._selection.takes(found):
                stored.append(self._store(found, time))
            else:
                self.result.not_selected += 1
                whole = False
        # Only now: two conversations of one file are two threads, even if one starts as the other does.
        for thread_id, chain in stored:
            self._passing_through |= dict.fromkeys(chain, thread_id)
            self._ending_at |= dict.fromkeys(chain[-1:], thread_id)
        return whole

    def _store(self, conversation: Conversation, time: str) -> tuple[str, tuple[str, ...]]:
        exchanges = conversation.exchanges or ()
        chain = steps(exchanges)
        thread_id = conversation.thread_id or self._identify(chain)
        if path := self._paths.get(thread_id):
            text = self._transaction.read(path)
            old = thread_file.parse(text)
            thread = old._replace(exchanges=grown(old.exchanges, exchanges))
            if thread != old:
                thread = thread._replace(
                    updated_at=max(conversation.updated_at or time, old.updated_at or "")
                )
                self._transaction.write(path, thread_file.update(text, thread))
            status = "unchanged" if thread == old else "grown"
        else:
            thread, status = _new_thread(thread_id, conversation, time), "new"
            path = self._paths[thread_id] = thread_file.path_for(thread)
            self._transaction.create(path, thread_file.render(thread))
        prompts = sum(message.speaker == "user" for message in conversation.messages)
        replies = len(conversation.messages) - prompts
        self.result.threads.append(ImportedThread(thread_id, path, thread.topic, prompts, replies, status))
        return thread_id, chain if status != "unchanged" else ()

    def _identify(self, chain: tuple[str, ...]) -> str:
        """A conversation with no id is a thread already here, or continues one that is wholly its prefix."""
        own = f"raw_{chain[-1]}"
        if own in self._paths or chain[-1] in self._passing_through:
            return own if own in self._paths else self._passing_through[chain[-1]]
        continued = next((step for step in reversed(chain) if step in self._ending_at), None)
        return self._ending_at.pop(continued) if continued else own


def _new_thread(thread_id: str, conversation: Conversation, time: str) -> Thread:
    created_at = conversation.created_at or conversation.updated_at or time
    return Thread(
        thread_id,
        conversation.title,
        conversation.exchanges or (),
        created_at,
        conversation.updated_at or created_at,
        conversation.exchanges_extracted is not None,
        conversation.exchanges_extracted or 0,
        conversation.extraction_note,
    )


def _set_aside(name: str, repository: Repository, transaction: Transaction) -> None:
    """A raw export holds account details, so it leaves the working tree. The git directory keeps a copy."""
    repository.keep_original(name)
    transaction.adopt(name)
    transaction.delete(name)


def _adopt_new_threads(
    known: Threads, ignored: set[str], repository: Repository, transaction: Transaction
) -> None:
    """Files in fano's own format, copied from another repository."""
    committed = snapshot.committed(repository.git, repository.git.commit_id("HEAD"), thread_file.FOLDER).blobs
    for entry in known.entries.values():
        if entry.path not in committed and entry.path not in ignored:
            transaction.adopt(entry.path)
            transaction.write(entry.path, redact(transaction.read(entry.path)))
