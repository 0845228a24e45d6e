"""The chunks and the threads of one snapshot, with a finding for each file that cannot be read.

The cache holds what a file's content gives. That leaves out the path, which is each record's last field.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError, Finding
from fano_git.core.graph import Graph, complete_id
from fano_git.core.thread import Thread, steps
from fano_git.store import chunk_file, files, front_matter, thread_file
from fano_git.store.cache import Cache
from fano_git.store.snapshot import Snapshot, has_markdown_suffix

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
            claimed = self.unreadable.get(finding.path, "")
            abbreviated = (
                name and name not in self.graph.chunks and claimed.startswith((name, f"idea_{name}"))
            )
            if claimed == name or abbreviated:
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
        for entry in self.entries.values():
            if Path(name).name == Path(entry.path).name:
                return entry
        hint = "`fano list --threads` shows them"
        return self.entries[complete_id(name, self.entries, "raw_", "thread", hint)]


def chunks(source: Snapshot, cache: Cache) -> Chunks:
    found = Chunks([], [], {})
    for path, read in source.parsed(cache, _read_chunk).items():
        if isinstance(read, _Unreadable):
            found.unreadable[path] = read.id
            found.findings.append(unreadable(path, read.line, read.message))
        else:
            found.files.append(Chunk._make((*read, path)))
    return found


def threads(source: Snapshot, cache: Cache) -> Threads:
    found = Threads({}, [path for path in source.blobs if not has_markdown_suffix(path)], [])
    for path, (fields, fault) in source.parsed(cache, _read_thread).items():
        if fault:
            found.findings.append(unreadable(path, *fault))
        elif fields is None:
            found.dropped.append(path)
        elif (entry := ThreadEntry._make((*fields, path))).id in found.entries:
            found.findings.append(duplicate(path, found.entries[entry.id].path))
        else:
            found.entries[entry.id] = entry
    return found


def unreadable(path: str, line: int, message: str) -> Finding:
    return Finding(path, line, "front-matter", "error", message)


def duplicate(path: str, first: str) -> Finding:
    return Finding(path, 2, "duplicate-id", "error", f"{first} has the same id. Delete one of the two.")


def _read_chunk(data: bytes) -> tuple[Any, ...] | _Unreadable:
    try:
        return chunk_file.parse(front_matter.parse(files.decode_exactly(data)))[:-1]
    except FanoError as error:
        claimed = _CLAIMED_ID.search(data)
        return _Unreadable(claimed[1].decode() if claimed else "", error.line, error.message)


def _read_thread(data: bytes) -> tuple[tuple[Any, ...] | None, tuple[int, str] | None]:
    """The fields of its entry, or the line and message of its fault. A dropped file has neither."""
    if not thread_file.is_thread(data.decode(errors="replace")):
        return None, None
    try:
        thread = thread_file.parse(files.decode_exactly(data))
    except FanoError as error:
        return None, (error.line, error.message)
    return ThreadEntry.of(thread)[:-1], None
