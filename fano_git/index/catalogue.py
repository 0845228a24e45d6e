"""The sections of the files as they are now, in SQLite: their words, and a copy of their vectors.

Loading Chroma takes most of a second, and only one process may have it open. With the copy, a search needs it
only when there is new text.
"""

import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import TypeVar

import numpy as np

from fano_git import __version__
from fano_git.core.errors import FanoError
from fano_git.core.progress import Progress
from fano_git.core.text import fingerprint
from fano_git.index import keywords
from fano_git.index.sections import Cutter, Section
from fano_git.index.sidecar import Index, key_of
from fano_git.store import files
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

_Wanted = dict[str, tuple[str, Callable[[], Iterable[Section]]]]  # each owner's version, and its sections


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
            state = database.execute("select * from state").fetchone()
            return work(database, state[2]) if state[:2] == (self._recipe, contents.files.digest) else None
        return None

    def _use(self, contents: Contents, work: Callable[[sqlite3.Connection, str], T]) -> T:
        with self._opened() as database:
            database.executescript(f"pragma synchronous = normal; {_SCHEMA}")
            state = database.execute("select * from state").fetchone()
            if state and state[0] != self._recipe:
                raise sqlite3.DatabaseError("made with other settings")
            if not state or state[1] != contents.files.digest:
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
        wanted = self._wanted(contents)
        stale = [name for name, (version, _) in wanted.items() if held.get(name) != version]
        done = 0
        for batch in self._batches(stale, wanted):
            vectors = self._vectors(database, batch, partial(self._report, done, len(batch), len(stale)))
            with database:
                self._remove(database, batch.keys() & held.keys())
                self._add(database, batch, wanted, vectors)
                self._note(database, "")
            self._progress("Indexing", done := done + len(batch), len(stale))
        # A file that changed while it was being read is not what its version says.
        now = self._repository.now() if stale else contents
        doubtful = [] if now is contents else wanted.items()
        versions = self._wanted(now) if doubtful else {}
        with database:
            changed = [name for name, (version, _) in doubtful if versions.get(name, [None])[0] != version]
            database.executemany("update owners set version = '' where name = ?", zip(changed))
            self._remove(database, gone := held.keys() - wanted.keys())
            self._note(database, "" if changed else contents.files.digest, changed=bool(gone or not held))

    def _wanted(self, contents: Contents) -> _Wanted:
        """A chunk's version is its wording, so a new rating changes nothing here."""
        repository, cut, blobs = self._repository, self._cutter, contents.files.blobs
        wanted: _Wanted = {}
        for chunk in contents.chunks.graph.chunks.values():
            wanted[f"chunk {chunk.id}"] = (
                fingerprint(chunk.insight, *chunk.tags),
                partial(cut.of_chunk, chunk),
            )
        for document in contents.library.documents.values():
            read = partial(lambda listed: cut.of_document(repository.document(listed)), document)
            wanted[f"document {document.id}"] = blobs[document.path], read
        for thread in contents.threads.entries.values():
            read = partial(lambda listed: cut.of_thread(repository.thread(listed)), thread)
            wanted[f"thread {thread.id}"] = blobs[thread.path], read
        return wanted

    def _batches(self, names: list[str], wanted: _Wanted) -> Iterator[dict[str, list[Section]]]:
        batch, size = {}, 0
        for name in names:
            try:
                batch[name] = list(wanted[name][1]())
            except FileNotFoundError:  # deleted since it was listed
                batch[name] = []
            size += sum(len(section.passages) for section in batch[name])
            if size >= _PASSAGES_TO_A_COMMIT or name is names[-1]:
                yield batch
                batch, size = {}, 0

    def _vectors(
        self, database: sqlite3.Connection, batch: dict[str, list[Section]], report: Progress
    ) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        missing: tuple[list[str], list[str]] = [], []
        for section in (section for sections in batch.values() for section in sections):
            for text in (passage.embedded for passage in section.passages):
                if row := database.execute(
                    "select vector from passages where key = ?", [key_of(text)]
                ).fetchone():
                    found[text] = row[0]
                else:
                    missing[section.kind == "chunk"].append(text)
        for claims, texts in enumerate(missing):
            vectors = self._index.vectors(texts, claims=bool(claims), progress=report)
            found |= zip(texts, map(np.ndarray.tobytes, vectors), strict=True)
        return found

    def _report(self, before: int, size: int, total: int, task: str, done: int, of: int) -> None:
        self._progress(task, min(total - 1, before + size * done // of), total)

    def _add(
        self,
        database: sqlite3.Connection,
        batch: dict[str, list[Section]],
        wanted: _Wanted,
        vectors: dict[str, bytes],
    ) -> None:
        database.executemany("insert into owners values (?, ?)", ((name, wanted[name][0]) for name in batch))
        add_words = "insert into {}_words (rowid, words) values (?, ?)"
        for name, section in ((name, section) for name, sections in batch.items() for section in sections):
            kind, owner, part, title, text, passages = section
            spread = np.linalg.norm(
                sum(np.frombuffer(vectors[each.embedded], np.float32) for each in passages)
            )
            values = name, kind, owner, part, float(spread), title, text
            row = database.execute(
                "insert into sections values (null, ?, ?, ?, ?, ?, ?, ?)", values
            ).lastrowid
            database.execute(add_words.format("section"), (row, keywords.searchable(f"{title}\n{text}")))
            for start, end, page, embedded in passages:
                place = row, start, end, page, key_of(embedded), vectors[embedded]
                number = database.execute(
                    "insert into passages values (null, ?, ?, ?, ?, ?, ?)", place
                ).lastrowid
                database.execute(add_words.format("passage"), (number, keywords.searchable(embedded)))

    def _remove(self, database: sqlite3.Connection, names: Iterable[str]) -> None:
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

    def _note(self, database: sqlite3.Connection, files: str, *, changed: bool = True) -> None:
        [generation] = database.execute("select generation from state").fetchone() or [None]
        database.execute("delete from state")
        generation = secrets.token_hex(8) if changed or not generation else generation
        database.execute("insert into state values (?, ?, ?)", (self._recipe, files, generation))
