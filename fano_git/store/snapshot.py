"""The files of a folder as they are on disk, in the index or in a commit."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from fano_git.core.document import parent
from fano_git.core.text import fingerprint
from fano_git.store import files
from fano_git.store.cache import Cache, blob_id
from fano_git.store.git import Git

FOLDER = "knowledge"


@dataclass(frozen=True)
class Snapshot:
    """`blobs` maps each path to git's id for its content, or to "" for a new file that is not Markdown."""

    blobs: dict[str, str]
    git: Git
    root: Path | None = None  # set when the files are those on disk

    @cached_property
    def digest(self) -> str:
        return fingerprint(*self.blobs, *self.blobs.values())

    def within(self, folder: str) -> "Snapshot":
        prefix = f"{folder}/"
        return replace(
            self, blobs={path: blob for path, blob in self.blobs.items() if path.startswith(prefix)}
        )

    def read(self, paths: list[str]) -> Iterable[bytes]:
        if self.root is None:
            return self.git.blobs([self.blobs[path] for path in paths])
        return (files.read(self.root, path) for path in paths)

    def parsed(self, cache: Cache, parse: Callable[[bytes], Any]) -> dict[str, Any]:
        """What `parse` makes of each Markdown file, by path."""
        blobs = {path: blob for path, blob in self.blobs.items() if is_markdown(path)}
        return cache.lookup(blobs, self.read, parse)


class WorkingTree:
    """Git's index spares reading the files that have not changed."""

    def __init__(self, git: Git, root: Path, git_dir: Path) -> None:
        self._git, self._root = git, root
        self._index = root / os.environ.get("GIT_INDEX_FILE", git_dir / "index")
        self._listed_at: tuple[int, ...] | None = None
        self._known: dict[str, str] = {}
        self._doubtful: set[str] = set()
        self._last: tuple[dict[str, str], Snapshot] | None = None

    def look(self) -> Snapshot:
        """The very same snapshot for as long as nothing has changed."""
        stat = self._index.stat() if self._index.exists() else None
        index = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) if stat else ()
        if index != self._listed_at or not self._doubtful.issuperset(self._changed()):
            self._sort(
                self._git.records("ls-files", "-z", "-v", "--stage", "--modified", "--others", "--", FOLDER)
            )
            self._listed_at = index
        read = {path: self._blob(path) for path in _real_files(self._root, self._doubtful)}
        if not self._last or read != self._last[0]:
            self._last = read, Snapshot(_visible(self._known | read), self._git, self._root)
        return self._last[1]

    def _changed(self) -> list[str]:
        """Unlike `ls-files`, this looks at the files on several threads."""
        status = self._git.records(
            "status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored", "--", FOLDER
        )
        return [record[3:] for record in status if record[1] != " "]

    def _sort(self, listing: list[str]) -> None:
        known, doubtful = {}, set()
        for record in listing:
            if record[0] == "?":
                doubtful.add(record[2:])
            elif record.startswith("H 100"):
                facts, _, path = record.partition("\t")
                known[path] = facts[9:-2]
            else:  # modified, deleted, unmerged, a link, or a file that git was told not to look at
                doubtful.add(record.partition("\t")[2])
        for path in doubtful:
            known.pop(path, None)
        self._known, self._doubtful, self._last = known, doubtful, None

    def _blob(self, path: str) -> str:
        knowledge = has_markdown_suffix(path) and "/." not in path
        return blob_id(files.read(self._root, path)) if knowledge else ""


def staged(git: Git, folder: str) -> Snapshot:
    return _listed(git, git.records("ls-files", "-z", "--stage", "--", folder), column=1)


def committed(git: Git, commit: str | None, folder: str) -> Snapshot:
    return _listed(git, git.records("ls-tree", "-rz", commit, "--", folder) if commit else [], column=2)


def _listed(git: Git, records: list[str], column: int) -> Snapshot:
    split = (record.partition("\t") for record in records if record.startswith("100"))
    return Snapshot(_visible({path: facts.split()[column] for facts, _, path in split}), git)


def _real_files(root: Path, paths: set[str]) -> Iterator[str]:
    """A symbolic link that came with a clone could lead anywhere, so none is followed."""
    direct = {folder for folder in set(map(parent, paths)) if is_direct(root, folder)}
    for path in paths:
        if parent(path) in direct and (root / path).is_file() and not (root / path).is_symlink():
            yield path


def is_direct(root: Path, path: str) -> bool:
    """Whether the path is reached from the root through no symbolic link."""
    return (root / path).resolve() == root / path


def has_markdown_suffix(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def is_markdown(path: str) -> bool:
    """A README explains its folder, and is no part of the knowledge."""
    return has_markdown_suffix(path) and not path.lower().endswith("/readme.md")


def _visible(blobs: dict[str, str]) -> dict[str, str]:
    return {path: blobs[path] for path in sorted(blobs) if "/." not in path}
