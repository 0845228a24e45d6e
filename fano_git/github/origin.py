"""The remote's branches, and a scratch checkout of its main that leaves the user's own alone."""

import os
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from fano_git.core.errors import FanoError
from fano_git.store import remote, snapshot
from fano_git.store.git import Git, GitError, nul_separated
from fano_git.store.repository import Repository

_OURS = "refs/remotes/origin/fano/"


class Origin:
    def __init__(self, repository: Repository) -> None:
        self._repository, self.git = repository, repository.git
        if not self.git.ask("config", "remote.origin.url"):
            raise FanoError("this repository has no remote called `origin`. Add one, and push to it.")
        listed = self.git("ls-remote", "--symref", "origin", "HEAD")
        default = re.match(r"ref: refs/heads/(\S+)\s+HEAD\n\w", listed)
        self.main = default[1] if default else remote.main_branch(self.git)

    def fetch(self) -> str:
        """Bring in main and fano's branches, and return main's commit."""
        wanted = [f"+refs/heads/{name}:refs/remotes/origin/{name}" for name in (self.main, "fano/*")]
        with self._repository.lock("fetch.lock"):
            self.git("fetch", "--quiet", "--prune", "--no-tags", "origin", *wanted)
        return self.git("rev-parse", f"refs/remotes/origin/{self.main}")

    def branches(self) -> dict[str, str]:
        """The tip of each of fano's branches, as of the last fetch."""
        listed = self.git("for-each-ref", "--format=%(refname:lstrip=3) %(objectname)", _OURS)
        return dict(line.split() for line in listed.splitlines())

    def create(self, branch: str, commit: str) -> bool:
        """False if the branch is there already. It is never overwritten: a reviewer may have added to it."""
        reference = f"refs/heads/{branch}"
        try:
            self.git(
                "push",
                "--quiet",
                "--no-verify",
                f"--force-with-lease={reference}:",
                "origin",
                f"{commit}:{reference}",
            )
        except GitError as error:
            if self.git("ls-remote", "origin", reference):
                return False
            raise FanoError(f"{error} (In a workflow, the job needs `contents: write`.)") from None
        return True

    def withdraw(self, branch: str, commit: str) -> None:
        """Delete a branch that this run has just made, unless someone has added to it."""
        reference = f"refs/heads/{branch}"
        self.git.ask(
            "push", "--no-verify", f"--force-with-lease={reference}:{commit}", "origin", f":{reference}"
        )

    def advance_main(self, commit: str) -> None:
        self.git("push", "--quiet", "--no-verify", "origin", f"{commit}:refs/heads/{self.main}")

    @contextmanager
    def checkout(self, commit: str) -> Iterator[Repository]:
        """It shares this clone's index, caches and consent."""
        with tempfile.TemporaryDirectory(prefix="fano-") as scratch:
            folder = Path(scratch, "checkout")
            self.git(
                "-c",
                f"core.hooksPath={os.devnull}",
                "worktree",
                "add",
                "--quiet",
                "--detach",
                str(folder),
                commit,
            )
            try:
                yield Repository(folder, private=self._repository.private)
            finally:
                self.git.ask("worktree", "remove", "--force", str(folder))


def excerpt(checkout: Repository, base: str, paths: Collection[str], message: str) -> str:
    """A commit on `base` that has just these files as the checkout's HEAD has them."""
    blobs = snapshot.committed(checkout.git, "HEAD", "knowledge").blobs
    private = Git(checkout.root, {"GIT_INDEX_FILE": str(checkout.git_dir / "excerpt")})
    private("read-tree", base)
    private(
        "update-index",
        "-z",
        "--index-info",
        stdin=nul_separated(f"100644 {blobs[path]}\t{path}" for path in paths),
    )
    return checkout.git.commit_tree(private("write-tree"), base, message)
