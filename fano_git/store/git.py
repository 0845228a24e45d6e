"""Running git."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

from fano_git.core.errors import FanoError
from fano_git.core.secrets import redact

try:
    import git
except ImportError:
    raise FanoError("git was not found. Install it and put it on PATH.") from None


_DAMAGED_INDEX = re.compile(r"index file (corrupt|smaller than expected)")


class GitError(FanoError):
    pass


class Git:
    def __init__(self, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        self._git = git.Git(folder)
        # Paths come from file names, in which `*` and `:` mean themselves.
        self._environment = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", **(environment or {})}

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        with tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            status, output, errors = self._git.execute(
                ["git", *arguments],
                istream=cast(BinaryIO, source),
                env=self._environment,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        if status:
            raise _failure(arguments[2 if arguments[0] == "-c" else 0], status, errors)
        return output

    def __call__(self, *arguments: str, stdin: bytes = b"") -> str:
        return self.output(*arguments, stdin=stdin).decode(errors="surrogateescape").rstrip("\n")

    def ask(self, *arguments: str) -> str | None:
        """For questions that git answers "no" by failing."""
        try:
            return self(*arguments)
        except GitError:
            return None

    def records(self, *arguments: str) -> list[str]:
        """The NUL-separated output of a command run with `-z`."""
        return self(*arguments).split("\0")[:-1]

    def user_name(self) -> str:
        return (self.ask("var", "GIT_AUTHOR_IDENT") or "").partition(" <")[0]

    def commit_id(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit_tree(self, tree: str, parent: str | None, message: str) -> str:
        """A commit on no branch, signed if the user's commits are."""
        options = ["-p", parent] if parent else []
        if self.ask("config", "--type=bool", "commit.gpgsign") == "true":
            options.append("-S")
        return self("commit-tree", tree, *options, stdin=message.encode())

    def move_head(self, commit: str, parent: str | None, reason: str) -> None:
        """Git locks the branch and then waits for our word, so it cannot move it long after we are killed."""
        running = self._git.execute(
            ["git", "update-ref", "-m", reason, "--stdin"],
            istream=cast(BinaryIO, subprocess.PIPE),
            env=self._environment,
            as_process=True,
        )
        process = running.proc
        assert process and process.stdin and process.stdout
        with suppress(BrokenPipeError):  # git has failed already, and says why below
            request = f"start\nupdate HEAD {commit} {parent or '0' * len(commit)}\nprepare\n"
            os.write(process.stdin.fileno(), request.encode())
        # An older git keeps its answer in a buffer, so waiting for it would never end.
        prepared = self._git.version_info < (2, 34) or b"prepare: ok\n" in process.stdout
        _, errors = process.communicate(b"commit\n" if prepared else None)
        if process.returncode or not prepared:
            raise _failure("update-ref", process.returncode, errors.decode(errors="replace"))

    def blobs(self, ids: Sequence[str]) -> Iterator[bytes]:
        output = self.output("cat-file", "--batch", stdin="\n".join([*ids, ""]).encode()) if ids else b""
        position = 0
        for blob in ids:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise GitError(f"git does not have the object {blob}. Run `git fsck`.")
            position = start + int(size) + 1
            yield output[start : position - 1]


def _failure(command: str, status: int, errors: str) -> GitError:
    if _DAMAGED_INDEX.search(errors):
        return GitError(
            "git's index is damaged. Delete the file that `git rev-parse --git-path index` names and run "
            "`git reset`. That keeps your edits, but unstages them."
        )
    cause = redact(errors.strip()) or (signal.strsignal(-status) if status < 0 else f"exit status {status}")
    return GitError(f"git {command} failed: {cause}")


def nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
