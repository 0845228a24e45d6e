"""Running git."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, cast

from fano_git.core.errors import FanoError
from fano_git.core.secrets import redact

try:
    import git
except ImportError:
    raise FanoError("git was not found. Install it and put it on PATH.") from None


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
            raise GitError(f"git {arguments[0]} failed: {redact(errors.strip())}")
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


def nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
