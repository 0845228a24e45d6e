"""A knowledge repository: its settings, chunks, threads and trees, and the lock under which they change."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from fano_git.core.chunk import Chunk
from fano_git.core.document import TREES, Document, Folder
from fano_git.core.errors import FanoError, Finding
from fano_git.core.graph import Graph, complete_id
from fano_git.core.library import Library
from fano_git.core.thread import Thread, steps
from fano_git.store import chunk_file, document_file, files, front_matter, snapshot, thread_file, tree_files
from fano_git.store.cache import Cache
from fano_git.store.git import Git, GitError
from fano_git.store.snapshot import Snapshot, has_markdown_suffix, is_markdown
from fano_git.store.transaction import Transaction, require_direct

if TYPE_CHECKING:
    from fano_git.core.settings import Settings

SETTINGS = "knowledge/fano.yaml"
_CLAIMED_ID = re.compile(rb"^id:[ \t]*[\"']?([\w.-]+)", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Chunks:
    """Every chunk file of one snapshot."""

    files: list[Chunk]
    findings: list[Finding]
    unreadable: dict[str, str]  # the id that each unreadable file seems to have, by path

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.files)

    def find(self, name: str) -> Chunk:
        """Like `Graph.find`, but a chunk whose file is broken is reported as that, and not as missing."""
        for finding in self.findings:
            if self.unreadable.get(finding.path) == name:
                raise finding.as_error()
        return self.graph.find(name)


class _Unreadable(NamedTuple):
    id: str
    line: int
    message: str


class ThreadEntry(NamedTuple):
    """What is known of a thread without holding its messages."""

    id: str
    topic: str
    exchanges: int
    answered: int
    extracted: int
    waiting: bool
    steps: tuple[str, ...]
    path: str

    @classmethod
    def of(cls, thread: Thread) -> "ThreadEntry":
        counts = len(thread.exchanges), thread.answered, thread.exchanges_extracted
        return cls(thread.id, thread.topic, *counts, thread.waiting, steps(thread.exchanges), thread.path)


@dataclass(frozen=True)
class Threads:
    entries: dict[str, ThreadEntry]
    dropped: list[str]  # files that someone put in the folder, which `extract` adopts
    findings: list[Finding]

    def find(self, name: str) -> ThreadEntry:
        """By id, by the start of an id, or by file name."""
        by_file = [entry for entry in self.entries.values() if Path(name).name == Path(entry.path).name]
        hint = "`fano list --threads` shows them"
        return (
            by_file[0] if by_file else self.entries[complete_id(name, self.entries, "raw_", "thread", hint)]
        )


@dataclass
class Contents:
    """What one snapshot holds. Each part is read when it is first wanted."""

    repository: "Repository"
    files: Snapshot

    @cached_property
    def chunks(self) -> Chunks:
        return self.repository.chunks(self.files.within(chunk_file.FOLDER))

    @cached_property
    def threads(self) -> Threads:
        return self.repository.threads(self.files.within(thread_file.FOLDER))

    @cached_property
    def library(self) -> Library:
        return self.repository.library(self.files.within(TREES))

    @property
    def findings(self) -> list[Finding]:
        """On the files that could not be read."""
        return [*self.chunks.findings, *self.threads.findings, *self.library.findings]

    @cached_property
    def sources(self) -> dict[str, ThreadEntry | Document]:
        """Whatever a chunk can quote, by id."""
        return {**self.library.documents, **self.threads.entries}

    def source(self, name: str) -> ThreadEntry:
        """A thread, or else a document, by its id or the start of it, or by its file's name."""
        try:
            return self.threads.find(name)
        except FanoError as no_thread:
            with suppress(FanoError):
                found = Library(documents=self.library.documents).find(name)
                return ThreadEntry.of(self.repository.thread(found))
            raise no_thread from None


class Repository:
    def __init__(self, folder: Path, *, initialised: bool = True, private: Path | None = None) -> None:
        if not folder.is_dir():
            raise FanoError("no such folder.", str(folder))
        try:
            root, git_dir = Git(folder)("rev-parse", "--show-toplevel", "--absolute-git-dir").split("\n")
        except GitError as error:
            if "not a git repository" not in error.message:
                raise
            raise FanoError(
                "this is not in a git repository. Run `fano init`.", str(folder.resolve())
            ) from None
        self.root, self.git_dir = Path(root).resolve(), Path(git_dir)
        self.git = Git(self.root)
        self.private = private or self.git_dir / "fano"
        self.name = "this repository"  # in a question to the user
        self._caches: dict[str, Cache] = {}
        self._working_tree = snapshot.WorkingTree(self.git, self.root, self.git_dir)
        self._contents: Contents | None = None
        self._journal = Transaction(self.root, self.git_dir).journal
        self._recover()
        if initialised and not (self.root / "knowledge").is_dir():
            raise FanoError("this repository has no `knowledge` folder. Run `fano init`.", str(self.root))

    def settings(self) -> "Settings":
        from fano_git.store import settings_file

        require_direct(self.root, SETTINGS)
        path = self.root / SETTINGS
        try:
            return settings_file.parse(files.read(self.root, SETTINGS) if path.exists() else b"")
        except FanoError as error:
            raise FanoError(error.message, SETTINGS, error.line) from None

    def cache(self, name: str) -> Cache:
        """For results that the code of `core` and `store` alone decides."""
        return self._caches.setdefault(name, Cache(self.private / f"{name}.cache"))

    def now(self) -> Contents:
        """The files as they are on disk. What was read of them is kept until one changes."""
        self._recover()
        found = self._working_tree.look()
        if self._contents is None or self._contents.files is not found:
            self._contents = Contents(self, found)
        return self._contents

    def chunks(self, source: Snapshot | None = None) -> Chunks:
        if source is None:
            return self.now().chunks
        blobs = {path: blob for path, blob in source.blobs.items() if is_markdown(path)}
        found = Chunks([], [], {})
        for path, read in self.cache("chunks").lookup(blobs, source.read, _read_chunk).items():
            if isinstance(read, _Unreadable):
                found.unreadable[path] = read.id
                found.findings.append(Finding(path, read.line, "front-matter", "error", read.message))
            else:
                found.files.append(Chunk._make((*read, path)))
        return found

    def threads(self, source: Snapshot | None = None) -> Threads:
        if source is None:
            return self.now().threads
        blobs = {path: blob for path, blob in source.blobs.items() if is_markdown(path)}
        found = Threads({}, [path for path in source.blobs if not has_markdown_suffix(path)], [])
        for path, (fields, faults) in self.cache("threads").lookup(blobs, source.read, _read_thread).items():
            found.findings.extend(Finding(path, line, "front-matter", "error", text) for line, text in faults)
            if fields is None:
                found.dropped.extend([] if faults else [path])
            elif (entry := ThreadEntry._make((*fields, path))).id in found.entries:
                message = f"{found.entries[entry.id].path} has the same id. Delete one of the two."
                found.findings.append(Finding(path, 2, "duplicate-id", "error", message))
            else:
                found.entries[entry.id] = entry
        return found

    def library(self, source: Snapshot | None = None) -> Library:
        return tree_files.read(source, self.cache("documents")) if source else self.now().library

    def document(self, listed: Document) -> Document:
        """The document with its text."""
        return document_file.parse(self.read(listed.path))._replace(path=listed.path)

    def versions(self, blobs: Iterable[str]) -> dict[str, Chunk]:
        """The chunk in each of these objects of git's history that holds a readable one."""
        found = self.chunks(Snapshot({f"{blob}.md": blob for blob in blobs if blob.strip("0")}, self.git))
        return {chunk.path.removesuffix(".md"): chunk._replace(path="") for chunk in found.files}

    def thread(self, entry: ThreadEntry | Document | Folder) -> Thread:
        return as_source(entry.path, self.read(entry.path))

    def read(self, path: str) -> str:
        return files.decode_exactly((self.root / path).read_bytes())

    def edit(self, chunks: Iterable[Chunk]) -> None:
        """Bring these chunks' files in line, in the working tree. The caller is in a transaction."""
        updated = {chunk.path: updated_text(self.read(chunk.path), chunk) for chunk in chunks}
        for path, text in updated.items():
            files.replace(self.root / path, text.encode(), like=self.root / path)

    @contextmanager
    def lock(self, name: str = "lock") -> Iterator[None]:
        """The operating system frees this when its holder dies, so it is never stale."""
        from filelock import FileLock

        self.private.mkdir(exist_ok=True)
        with FileLock(self.private / name):
            yield

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self.lock():
            transaction = Transaction(self.root, self.git_dir)
            transaction.finish()
            try:
                yield transaction
            finally:
                transaction.finish()

    def _recover(self) -> None:
        """Wait for a commit that is landing, or finish one that was interrupted."""
        if self._journal.exists():
            with self.transaction():
                pass


def as_source(path: str, text: str) -> Thread:
    """A thread, or a document as extraction reads it."""
    source = document_file.parse(text).as_thread() if path.startswith(TREES) else thread_file.parse(text)
    return source._replace(path=path)


def updated_source(text: str, source: Thread) -> str:
    if source.is_document:
        return document_file.update(text, document_file.parse(text)._replace(chunks_extracted=True))
    return thread_file.update(text, source)


def updated_text(text: str, chunk: Chunk) -> str:
    try:
        return chunk_file.update(text, chunk)
    except FanoError as error:
        raise FanoError(error.message, chunk.path, error.line) from None


def _read_chunk(data: bytes) -> tuple[Any, ...] | _Unreadable:
    try:
        return chunk_file.parse(front_matter.parse(files.decode_exactly(data)))[:-1]
    except FanoError as error:
        claimed = _CLAIMED_ID.search(data)
        return _Unreadable(claimed[1].decode() if claimed else "", error.line, error.message)


def _read_thread(data: bytes) -> tuple[tuple[Any, ...] | None, list[tuple[int, str]]]:
    if not thread_file.is_thread(data.decode(errors="replace")):
        return None, []
    try:
        thread = thread_file.parse(files.decode_exactly(data))
    except FanoError as error:
        return None, [(error.line, error.message)]
    return ThreadEntry.of(thread)[:-1], []
