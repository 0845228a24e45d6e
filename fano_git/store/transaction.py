"""The one commit path: all of a command's files land in one commit, or none does.

Files are drafted under the git directory and the commit is built from a private index, so nothing is
visible until the branch moves. A journal written before that moment lets the next run finish the rest:
putting the files in the working tree and the user's index.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from fano_git.core.errors import FanoError
from fano_git.core.text import one_line, printable
from fano_git.store import files
from fano_git.store.cache import blob_id
from fano_git.store.git import Git, GitError, nul_separated
from fano_git.store.snapshot import is_direct

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
_OUR_LOCK = b"Held by fano. If no fano is running, run any fano command to finish its work.\n"


class Journal(NamedTuple):
    commit: str
    before: dict[str, str | None]  # each path's content on disk when the commit was built


class Transaction:
    """Use through `Repository.transaction`, which holds the lock."""

    def __init__(self, root: Path, git_dir: Path) -> None:
        self._root, self._git_dir, self._git = root, git_dir, Git(root)
        self._folder = git_dir / "fano" / "transaction"
        self._drafts = self._folder / "files"
        self.journal = self._folder / "journal.json"
        # Our own, because the git of a run that was killed may still be writing to that run's.
        self._index = self._folder / f"index-{os.urandom(4).hex()}"
        self._before: dict[str, str | None] = {}
        self._adopted: set[str] = set()

    def read(self, path: str) -> str:
        """The file as this transaction would leave it."""
        drafted = self._drafts / path
        return files.decode_exactly((drafted if drafted.exists() else self._root / path).read_bytes())

    def exists(self, path: str) -> bool:
        require_direct(self._root, path)
        return (self._root / path).is_file()

    def write(self, path: str, text: str) -> None:
        self._touch(path)
        drafted = self._drafts / path
        drafted.parent.mkdir(parents=True, exist_ok=True)
        drafted.write_bytes(text.encode(errors="replace"))
        if self._before[path] is not None:
            shutil.copymode(self._root / path, drafted)

    def create(self, path: str, text: str, *, executable: bool = False) -> None:
        self.write(path, text)
        if executable:
            (self._drafts / path).chmod(0o755)
        if self._before[path] is not None:
            raise FanoError("fano would write a new file here, and one is in the way. Move or mend it.", path)

    def delete(self, path: str) -> None:
        self._touch(path)
        (self._drafts / path).unlink(missing_ok=True)

    def move(self, path: str, target: str) -> None:
        self.create(target, "")
        drafted = self._drafts / path
        shutil.copy(drafted if drafted.exists() else self._root / path, self._drafts / target)
        self.delete(path)

    def adopt(self, path: str) -> None:
        """Allow a change to this file although its present content is not committed."""
        self._adopted.add(path)

    def commit(self, subject: str, body: str = "") -> str | None:
        """The new commit's id, or None if there was nothing to commit."""
        if not self._before:
            return None
        self.require_ready(*(path for path in self._before if path not in self._adopted))
        parent = self._git.commit_id("HEAD")
        commit = self._build(parent, printable(f"{one_line(subject)}\n\n{body}").strip() + "\n")
        journal = Journal(commit, self._before)
        files.replace(self.journal, json.dumps(journal).encode())
        with self._index_locked():
            if commit != parent:
                self._git.move_head(commit, parent, f"fano: {one_line(subject)}")
            self._check_out(journal)
        self.journal.unlink()
        return commit if commit != parent else None

    def require_ready(self, *paths: str) -> None:
        """Stop unless a commit can be made that changes these files and includes nobody's edits."""
        for marker, operation in _OPERATIONS.items():
            if (self._git_dir / marker).exists():
                raise FanoError(f"a git {operation} is in progress. Finish or abort it, then run this again.")
        if not self._git.ask("var", "GIT_COMMITTER_IDENT") or not self._git.ask("var", "GIT_AUTHOR_IDENT"):
            raise FanoError(
                "git does not know who you are. Run `git config --global user.name NAME` and "
                "`git config --global user.email ADDRESS`, then run this again."
            )
        if not paths:
            return
        scope = sorted({path.split("/")[0] for path in paths})
        status = self._git.records(
            "status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored", "--", *scope
        )
        if edited := sorted({record[3:] for record in status}.intersection(paths)):
            if f"!! {edited[0]}" in status:
                raise FanoError(
                    "git ignores this, and fano would have to commit it. Move it away.", edited[0]
                )
            raise FanoError("has changes that are not committed. Commit or undo them first.", edited[0])

    def finish(self) -> None:
        """Complete a commit that was interrupted after the branch moved, and drop anything less."""
        if self.journal.exists():
            try:
                journal = Journal(*json.loads(self.journal.read_bytes()))
            except ValueError:  # a power cut can leave a new file empty
                journal = Journal("", {})
            self._clear_our_locks(journal)
            if self._git.ask("merge-base", "--is-ancestor", journal.commit, "HEAD") is not None:
                try:
                    with self._index_locked():
                        self._check_out(journal)
                except (GitError, OSError) as error:
                    raise FanoError(
                        f"fano's commit is made, but its files could not be put in place: {error}\n"
                        "Mend that, then run `fano status` before you commit anything."
                    ) from error
            self.journal.unlink()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _touch(self, path: str) -> None:
        if path not in self._before:
            require_direct(self._root, path)
            self._before[path] = self._on_disk(path)

    def _on_disk(self, path: str) -> str | None:
        try:
            return blob_id((self._root / path).read_bytes())
        except FileNotFoundError:
            return None

    def _build(self, parent: str | None, message: str) -> str:
        """The commit of the drafts, or the parent itself if they change nothing."""
        self._drafts.mkdir(parents=True, exist_ok=True)
        places = {
            "GIT_DIR": self._git_dir,
            "GIT_WORK_TREE": self._drafts,
            "GIT_INDEX_FILE": self._index,
        }
        private = Git(self._drafts, {name: str(place) for name, place in places.items()})
        private("read-tree", parent or "--empty")
        # With core.safecrlf and core.autocrlf both on, git refuses any file that has plain line ends.
        add = ("-c", "core.safecrlf=false", "update-index", "--add", "--remove", "-z", "--stdin")
        private(*add, stdin=nul_separated(self._before))
        tree = private("write-tree")
        if parent and tree == self._git("rev-parse", f"{parent}^{{tree}}"):
            return parent
        return self._git.commit_tree(tree, parent, message)

    def _check_out(self, journal: Journal) -> None:
        for path, before in journal.before.items():
            drafted, target = self._drafts / path, self._root / path
            if self._on_disk(path) != before:
                continue  # already in place, or edited since by its owner
            if drafted.exists():
                files.replace(target, drafted.read_bytes(), like=drafted)
            else:
                target.unlink(missing_ok=True)
                _remove_if_empty(target.parent, self._root / "knowledge")
        index, copy = self._git_dir / "index", self._index
        for leftover in (copy, copy.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
        if index.exists():
            shutil.copy2(index, copy)
        listing = self._git.records(
            "ls-tree", "-rz", "HEAD", "--", *{p.split("/")[0] for p in journal.before}
        )
        entries = dict.fromkeys(journal.before, f"0 {'0' * len(journal.commit)}")
        entries |= {
            path: facts for facts, _, path in (row.partition("\t") for row in listing) if path in entries
        }
        updated = Git(self._root, {"GIT_INDEX_FILE": str(copy)})
        updated(
            "update-index", "-z", "--index-info", stdin=nul_separated(f"{v}\t{k}" for k, v in entries.items())
        )
        updated.ask("update-index", "-q", "--unmerged", "--refresh")
        copy.replace(index)

    @contextmanager
    def _index_locked(self) -> Iterator[None]:
        """Git's own lock, so that no `git commit` sees the new branch with the old index and undoes it."""
        lock = self._git_dir / "index.lock"
        for _ in range(50):
            self.journal.touch()  # its time tells an empty lock of ours from another's
            try:
                with lock.open("xb") as held:
                    held.write(_OUR_LOCK)
                break
            except FileExistsError:
                time.sleep(0.1)
        else:
            raise GitError("another git command is running. If none is, delete this file.", str(lock))
        try:
            yield
        finally:
            lock.unlink(missing_ok=True)

    def _clear_our_locks(self, journal: Journal) -> None:
        """Ours hold our words or our commit, or are empty and were made after the journal.

        "After" is within a second, or at any time while we held the index and so kept other commits out.
        """
        names = ["index", "HEAD", self._git.ask("symbolic-ref", "HEAD") or "HEAD"]
        written = self.journal.stat().st_mtime
        locks = [self._root / self._git("rev-parse", "--git-path", f"{name}.lock") for name in names]
        held = locks[0].exists() and locks[0].read_bytes() == _OUR_LOCK
        for lock in reversed(locks):
            with suppress(FileNotFoundError):  # a git that outlived us may be removing it too
                content, later = lock.read_bytes().strip(), lock.stat().st_mtime - written
                if content:
                    ours = content in (_OUR_LOCK.strip(), journal.commit.encode())
                else:
                    ours = later >= 0 and (held or later < 1)
                if ours:
                    lock.unlink()


def _remove_if_empty(folder: Path, top: Path) -> None:
    """As git does, but for the folders directly under `top`, where people drop files."""
    with suppress(OSError):
        while top in folder.parent.parents:
            folder.rmdir()
            folder = folder.parent


def require_direct(root: Path, path: str) -> None:
    if not is_direct(root, path):
        raise FanoError(
            "is behind a symbolic link, which fano does not follow. Use a real folder or file.", path
        )
