"""Where the repository lives on the web."""

import re
from typing import NamedTuple

from fano_git.store.git import Git

_ADDRESS = re.compile(
    r"(?:https?://(?:[^/]*@)?|ssh://(?:[^/]*@)?|[\w.-]+@)([\w.-]+\.\w+)(?::\d+/|[:/])([\w./-]+?)(?:\.git)?/?"
)


class Remote(NamedTuple):
    host: str
    name: str  # OWNER/REPOSITORY

    @property
    def page(self) -> str:
        return f"https://{self.host}/{self.name}"


def origin(git: Git) -> Remote | None:
    """Without the user name or token that a remote's address may hold."""
    match = _ADDRESS.fullmatch(git.ask("config", "remote.origin.url") or "")
    return Remote(match[1], match[2]) if match else None


def main_branch(git: Git) -> str:
    named = git.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD") or git.ask(
        "symbolic-ref", "--short", "HEAD"
    )
    return (named or "main").removeprefix("origin/")
