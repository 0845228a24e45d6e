"""The files of a folder as they are on disk, in the index or in a commit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from fano_git.store import files
from fano_git.store.git import Git


@dataclass(frozen=True)
class Snapshot:
    """`blobs` maps each path to git's id for its content, or to "" where git does not know the content."""

    blobs: dict[str, str]
    git: Git
    root: Path | None = None  # set when the files are those on disk

    def within(self, folder: str) -> "Snapshot":
        prefix = f"{folder}/"
        return replace(
            self, blobs={path: blob for path, blob in self.blobs.items() if path.startswith(prefix)}
        )

    def read(self, paths: list[str]) -> Iterable[bytes]:
        if self.root is None:
            return self.git.blobs([self.blobs[path] for path in paths])
        return (files.read(self.root, path) for path in paths)


def on_disk(git: Git, root: Path, folder: str) -> Snapshot:
    """Git's index spares reading the files that have not changed."""
    blobs: dict[str, str] = {}
    doubtful = set()
    for record in git.records("ls-files", "-z", "-v", "--stage", "--modified", "--others", "--", folder):
        if record[0] == "?":
            doubtful.add(record[2:])
        elif record.startswith("H 100"):
            facts, _, path = record.partition("\t")
            blobs[path] = facts[9:-2]
        else:  # modified, deleted, unmerged, a link, or a file that git was told not to look at
            doubtful.add(record.partition("\t")[2])
    for path in doubtful:
        blobs.pop(path, None)
    blobs |= dict.fromkeys(_real_files(root, doubtful), "")
    return Snapshot(_visible(blobs), git, root)


def staged(git: Git, folder: str) -> Snapshot:
    return _listed(git, git.records("ls-files", "-z", "--stage", "--", folder), column=1)


def committed(git: Git, commit: str | None, folder: str) -> Snapshot:
    return _listed(git, git.records("ls-tree", "-rz", commit, "--", folder) if commit else [], column=2)


def _listed(git: Git, records: list[str], column: int) -> Snapshot:
    split = (record.partition("\t") for record in records if record.startswith("100"))
    return Snapshot(_visible({path: facts.split()[column] for facts, _, path in split}), git)


def _real_files(root: Path, paths: set[str]) -> Iterator[str]:
    """A symbolic link that came with a clone could lead anywhere, so none is followed."""
    direct = {parent for parent in {path.rpartition("/")[0] for path in paths} if is_direct(root, parent)}
    for path in paths:
        if path.rpartition("/")[0] in direct and (root / path).is_file() and not (root / path).is_symlink():
            yield path


def is_direct(root: Path, path: str) -> bool:
    """Whether the path is reached from the root through no symbolic link."""
    return (root / path).resolve() == root / path


def _visible(blobs: dict[str, str]) -> dict[str, str]:
    return {path: blobs[path] for path in sorted(blobs) if "/." not in path}
