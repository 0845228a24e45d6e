"""A knowledge repository: its settings, chunks, threads and trees, and the lock under which they change."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fano_git.core.chunk import Chunk
from fano_git.core.document import TREES, Document, Folder
from fano_git.core.errors import FanoError, Finding
from fano_git.core.library import Library
from fano_git.core.thread import Thread
from fano_git.store import (
    chunk_file,
    document_file,
    files,
    listings,
    snapshot,
    source_file,
    thread_file,
    tree_files,
)
from fano_git.store.cache import Cache, blob_id
from fano_git.store.git import Git, GitError
from fano_git.store.listings import Chunks, ThreadEntry, Threads
from fano_git.store.snapshot import Snapshot
from fano_git.store.transaction import Transaction, require_direct

if TYPE_CHECKING:
    from fano_git.core.settings import Settings

SETTINGS = "knowledge/fano.yaml"


@dataclass
class Contents:
    """What one snapshot holds. Each part is read when it is first wanted."""

    repository: "Repository"
    files: Snapshot

    @cached_property
    def chunks(self) -> Chunks:
        return listings.chunks(self.files.within(chunk_file.FOLDER), self.repository.cache("chunks"))

    @cached_property
    def threads(self) -> Threads:
        return listings.threads(self.files.within(thread_file.FOLDER), self.repository.cache("threads"))

    @cached_property
    def library(self) -> Library:
        return tree_files.read(self.files.within(TREES), self.repository.cache("documents"))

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

    def chunks(self) -> Chunks:
        return self.now().chunks

    def threads(self) -> Threads:
        return self.now().threads

    def library(self) -> Library:
        return self.now().library

    def document(self, listed: Document) -> Document:
        """The document with its text."""
        return document_file.parse(self.read(listed.path))._replace(path=listed.path)

    def versions(self, blobs: Iterable[str]) -> dict[str, Chunk]:
        """The chunk in each of these objects of git's history that holds a readable one."""
        objects = Snapshot({f"{blob}.md": blob for blob in blobs if blob.strip("0")}, self.git)
        found = listings.chunks(objects, self.cache("chunks"))
        return {chunk.path.removesuffix(".md"): chunk._replace(path="") for chunk in found.files}

    def thread(self, entry: ThreadEntry | Document | Folder) -> Thread:
        return source_file.parse(entry.path, self.read(entry.path))

    def read(self, path: str) -> str:
        return files.decode_exactly((self.root / path).read_bytes())

    def ignored(self, folder: str) -> set[str]:
        """The files there that the user keeps out of git."""
        return self.untracked(folder, "--ignored")

    def untracked(self, folder: str, *options: str) -> set[str]:
        return set(
            self.git.records("ls-files", "-z", "--others", "--exclude-standard", *options, "--", folder)
        )

    def keep_original(self, path: str) -> None:
        """A copy in the git directory, of a file of the user's that is about to be rewritten or removed."""
        data = (self.root / path).read_bytes()
        files.replace(self.private / "adopted" / blob_id(data)[:12] / path.split("/", 2)[2], data)

    def edit(self, chunks: Iterable[Chunk]) -> None:
        """Bring these chunks' files in line, in the working tree. The caller is in a transaction."""
        updated = {chunk.path: chunk_file.update(self.read(chunk.path), chunk) for chunk in chunks}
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
