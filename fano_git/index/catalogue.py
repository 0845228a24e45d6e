"""The sections of the files as they are now, in SQLite: their words, and a copy of their vectors.

Loading Chroma takes most of a second, and only one process may have it open. With the copy, a search needs it
only when there is new text.
"""

import secrets
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from fano_git import __version__
from fano_git.core.document import Document
from fano_git.core.errors import FanoError
from fano_git.core.progress import Progress
from fano_git.core.text import fingerprint
from fano_git.index import keywords
from fano_git.index.sections import Cutter, Section
from fano_git.index.sidecar import Index, key_of
from fano_git.store import files
from fano_git.store.listings import ThreadEntry
from fano_git.store.repository import Contents, Repository

T = TypeVar("T")

_SCHEMA = f"""
create table if not exists state (recipe, files, generation);
create table if not exists owners (name primary key, version) without rowid;
create table if not exists sections (id integer primary key, name, kind, owner, part, spread, title, text);
create table if not exists passages (id integer primary key, section, first, last, page, key, vector);
create index if not exists sections_by_name on sections (name);
create index if not exists passages_by_section on passages (section);
create index if not exists passages_by_key on passages (key);
create virtual table if not exists section_words using fts5(words, tokenize='{keywords.TOKENIZER}');
create virtual table if not exists passage_words using fts5(words, tokenize='{keywords.TOKENIZER}');
"""
_DAMAGE = sqlite3.DatabaseError, ValueError, IndexError, TypeError
_PASSAGES_TO_A_COMMIT = 10_000  # as many as a kill can lose


class _State(NamedTuple):
    recipe: str
    files: str  # the digest of the snapshot that the tables match, or "" if they match none
    generation: str


class _Owner(NamedTuple):
    """A chunk, document or thread."""

    version: str
    sections: Callable[[], Iterable[Section]]


_Batch = dict[str, list[Section]]  # by the name of their owner


class Catalogue:
    def __init__(self, repository: Repository, cutter: Cutter, index: Index, progress: Progress) -> None:
        self._repository, self._cutter, self._index, self._progress = repository, cutter, index, progress
        self._file = repository.private / "search.sqlite"
        self._seal = self._file.with_suffix(".seal")
        self._recipe = fingerprint(__version__, _SCHEMA, cutter.name, index.embed.name)

    def use(self, contents: Contents, work: Callable[[sqlite3.Connection, str], T]) -> T:
        """`work` gets the tables, matching these contents, and a name that changes whenever they do."""
        with self._repository.lock("search.lock"):
            try:
                return self._use(contents, work)
            except _DAMAGE:
                self._discard()
            try:
                return self._use(contents, work)
            except sqlite3.OperationalError as error:
                raise FanoError(f"cannot write the search index: {error}.", str(self._file)) from None
            except ValueError:
                message = "the embedding model's vectors have changed size. Delete this folder."
                raise FanoError(message, str(self._repository.private / "index")) from None

    def use_if_current(self, contents: Contents, work: Callable[[sqlite3.Connection, str], T]) -> T | None:
        with self._repository.lock("search.lock"), suppress(*_DAMAGE), self._opened() as database:
            state = _state(database)
            if state and (state.recipe, state.files) == (self._recipe, contents.files.digest):
                return work(database, state.generation)
        return None

    def _use(self, contents: Contents, work: Callable[[sqlite3.Connection, str], T]) -> T:
        with self._opened() as database:
            database.executescript(f"pragma synchronous = normal; {_SCHEMA}")
            state = _state(database)
            if state and state.recipe != self._recipe:
                raise sqlite3.DatabaseError("made with other settings")
            if not state or state.files != contents.files.digest:
                self._seal.unlink(missing_ok=True)
                self._update(database, contents)
                files.replace(self._seal, self._stamp())
            return work(database, database.execute("select generation from state").fetchone()[0])

    def _opened(self) -> closing[sqlite3.Connection]:
        # SQLite recovers from a kill, but cannot tell that something else has written to its file.
        if self._seal.exists() and self._seal.read_bytes() != self._stamp():
            self._discard()
        return closing(sqlite3.connect(self._file))

    def _stamp(self) -> bytes:
        stat = self._file.stat() if self._file.exists() else None
        return str(stat and (stat.st_size, stat.st_mtime_ns)).encode()

    def _discard(self) -> None:
        for path in (self._file, self._seal, self._file.with_name(f"{self._file.name}-journal")):
            path.unlink(missing_ok=True)

    def _update(self, database: sqlite3.Connection, contents: Contents) -> None:
        held = dict(database.execute("select name, version from owners"))
        wanted = self._owners(contents)
        stale = [name for name, owner in wanted.items() if held.get(name) != owner.version]
        done = 0
        for batch in _batches(stale, wanted):
            vectors = self._vectors(database, batch, partial(self._report, done, len(batch), len(stale)))
            with database:
                _remove(database, batch.keys() & held.keys())
                for name, sections in batch.items():
                    database.execute("insert into owners values (?, ?)", (name, wanted[name].version))
                    for section in sections:
                        _add(database, name, section, vectors)
                self._note(database, "")
            done += len(batch)
            self._progress("Indexing", done, len(stale))
        # A file that changed while it was being read is not what its version says.
        doubtful = self._changed_since(contents, wanted) if stale else []
        gone = held.keys() - wanted.keys()
        with database:
            database.executemany("update owners set version = '' where name = ?", zip(doubtful))
            _remove(database, gone)
            self._note(database, "" if doubtful else contents.files.digest, changed=bool(gone or not held))

    def _changed_since(self, contents: Contents, owners: dict[str, _Owner]) -> list[str]:
        now = self._repository.now()
        if now is contents:
            return []
        versions = {name: owner.version for name, owner in self._owners(now).items()}
        return [name for name, owner in owners.items() if versions.get(name) != owner.version]

    def _owners(self, contents: Contents) -> dict[str, _Owner]:
        """A chunk's version is its wording, so a new rating changes nothing here."""

        def of_document(listed: Document) -> Iterator[Section]:
            return self._cutter.of_document(self._repository.document(listed))

        def of_thread(listed: ThreadEntry) -> Iterator[Section]:
            return self._cutter.of_thread(self._repository.thread(listed))

        owners, blobs = {}, contents.files.blobs
        for chunk in contents.chunks.graph.chunks.values():
            version = fingerprint(chunk.insight, *chunk.tags)
            owners[f"chunk {chunk.id}"] = _Owner(version, partial(self._cutter.of_chunk, chunk))
        for document in contents.library.documents.values():
            owners[f"document {document.id}"] = _Owner(blobs[document.path], partial(of_document, document))
        for thread in contents.threads.entries.values():
            owners[f"thread {thread.id}"] = _Owner(blobs[thread.path], partial(of_thread, thread))
        return owners

    def _vectors(self, database: sqlite3.Connection, batch: _Batch, report: Progress) -> dict[str, bytes]:
        """By text. Only those that the tables lack are asked of Chroma."""
        found: dict[str, bytes] = {}
        passages: list[str] = []
        claims: list[str] = []
        for section in chain.from_iterable(batch.values()):
            missing = claims if section.kind == "chunk" else passages
            for text in (passage.embedded for passage in section.passages):
                row = database.execute("select vector from passages where key = ?", [key_of(text)]).fetchone()
                if row:
                    found[text] = row[0]
                else:
                    missing.append(text)
        for texts in (passages, claims):
            vectors = self._index.vectors(texts, claims=texts is claims, progress=report)
            found |= zip(texts, map(np.ndarray.tobytes, vectors), strict=True)
        return found

    def _report(self, before: int, size: int, total: int, task: str, done: int, of: int) -> None:
        """A batch's progress as part of the whole, which is not finished until the batch is stored."""
        self._progress(task, min(total - 1, before + size * done // of), total)

    def _note(self, database: sqlite3.Connection, digest: str, *, changed: bool = True) -> None:
        state = _state(database)
        generation = state.generation if state and not changed else secrets.token_hex(8)
        database.execute("delete from state")
        database.execute("insert into state values (?, ?, ?)", _State(self._recipe, digest, generation))


def _state(database: sqlite3.Connection) -> _State | None:
    row = database.execute("select * from state").fetchone()
    return _State(*row) if row else None


def _batches(names: list[str], owners: dict[str, _Owner]) -> Iterator[_Batch]:
    batch, size = {}, 0
    for name in names:
        try:
            batch[name] = list(owners[name].sections())
        except FileNotFoundError:  # deleted since it was listed
            batch[name] = []
        size += sum(len(section.passages) for section in batch[name])
        if size >= _PASSAGES_TO_A_COMMIT:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _add(database: sqlite3.Connection, name: str, section: Section, vectors: dict[str, bytes]) -> None:
    def insert(table: str, values: tuple[object, ...], words: str) -> int | None:
        row = database.execute(f"insert into {table}s values (null{', ?' * len(values)})", values).lastrowid
        searchable = keywords.searchable(words)
        database.execute(f"insert into {table}_words (rowid, words) values (?, ?)", (row, searchable))
        return row

    kind, owner, part, title, text, passages = section
    # Dividing the sum of its passages' cosines by this gives the cosine of the section as a whole.
    spread = np.linalg.norm(sum(np.frombuffer(vectors[each.embedded], np.float32) for each in passages))
    row = insert("section", (name, kind, owner, part, float(spread), title, text), f"{title}\n{text}")
    for start, end, page, embedded in passages:
        insert("passage", (row, start, end, page, key_of(embedded), vectors[embedded]), embedded)


def _remove(database: sqlite3.Connection, names: Collection[str]) -> None:
    sections = "select id from sections where name = ?"
    passages = f"passages where section in ({sections})"
    for statement in (
        f"delete from passage_words where rowid in (select id from {passages})",
        f"delete from {passages}",
        f"delete from section_words where rowid in ({sections})",
        "delete from sections where name = ?",
        "delete from owners where name = ?",
    ):
        database.executemany(statement, zip(names))
