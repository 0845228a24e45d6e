"""`fano settle --push`: after a merge, bring main's files in line with what was decided."""

import re
from collections.abc import Callable
from typing import NamedTuple

from fano_git.core.errors import FanoError
from fano_git.core.progress import quietly
from fano_git.extract import importing
from fano_git.github.origin import Origin
from fano_git.github.rest import GitHub
from fano_git.readers.sources import is_readable
from fano_git.review import cascading
from fano_git.store.git import GitError
from fano_git.store.repository import Repository

_PREFIX = "fano/settle-"
_SUBJECT = "Apply the cascade and link pending dependencies"
_BODY = "Main is protected, so fano proposes these changes. They follow from ratings already merged."
_PROTECTED = re.compile("protected|declined|rule violation", re.IGNORECASE)
_TRIES = 3


class Settled(NamedTuple):
    commit: str | None = None  # pushed to main
    pull_request: str | None = None  # or proposed here


def settle(repository: Repository, resolve: Callable[[Repository], object]) -> Settled:
    origin = Origin(repository)
    base = origin.fetch()
    for _ in range(_TRIES):
        with origin.checkout(base) as checkout:
            checkout.settings()
            cascading.apply(checkout, staged=False)
            resolve(checkout)
            _remove_adopted(checkout)
            checkout.git("add", "--update", "knowledge")
            tree = checkout.git("write-tree")
        if tree == repository.git("rev-parse", f"{base}^{{tree}}"):
            return Settled()
        commit = repository.git.commit_tree(tree, base, f"{_SUBJECT}\n")
        try:
            origin.advance_main(commit)
            return Settled(commit)
        except GitError as refusal:
            if base != (base := origin.fetch()):
                continue
            if not _PROTECTED.search(refusal.message):
                raise
        return Settled(pull_request=_propose(origin, GitHub(repository.git), _PREFIX + base[:12], commit))
    raise FanoError("main kept moving. The run for its newest commit will settle it.")


def _remove_adopted(checkout: Repository) -> None:
    """A raw export goes once everything in it is on main as threads or chunks."""
    for path in filter(is_readable, checkout.threads().dropped):
        found = importing.run(checkout, [checkout.root / path], importing.Selection(), True, quietly)
        if not (
            found.failed or found.chunks or any(thread.status != "unchanged" for thread in found.threads)
        ):
            (checkout.root / path).unlink()


def _propose(origin: Origin, github: GitHub, branch: str, commit: str) -> str:
    """One at a time: merging the open one starts another run."""
    ours = [each for each in github.pull_requests("all") if each.branch.startswith(_PREFIX)]
    if earlier := next((each for each in ours if each.is_open or each.branch == branch), None):
        return earlier.url
    origin.create(branch, commit)
    return github.open(branch, origin.main, _SUBJECT, _BODY).url
