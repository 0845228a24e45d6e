"""Adding fano's hooks to whatever hook set-up a repository has."""

import subprocess
import sys
import textwrap
from pathlib import Path

import yaml

from fano_git.core.errors import FanoError
from fano_git.store import editing, files, yamls
from fano_git.store.repository import Repository

SETTINGS = ".pre-commit-config.yaml"

_MERGED_BY_FANO = b"knowledge/chunks/**/*.md merge=fano\n"


def with_ours(theirs: str, ours: str) -> str:
    """Their settings with one entry added to the end of `repos`, and nothing else changed."""
    try:
        root = yamls.compose(theirs)
    except FanoError as error:
        raise FanoError(error.message, SETTINGS, error.line) from None
    line_end = "\r\n" if "\r\n" in theirs else "\n"
    lines = theirs.removesuffix(line_end).split(line_end) if theirs else []
    entries = root.value if isinstance(root, yaml.MappingNode) else []
    key, repos = next(((key, value) for key, value in entries if key.value == "repos"), (None, None))
    if not repos or not repos.value:
        first, last = editing.extent(key, repos) if key and repos else (len(lines), len(lines))
        lines[first:last] = ours.splitlines()
    elif repos.flow_style is False and key:
        entry = textwrap.indent(textwrap.dedent(ours.partition("\n")[2]), " " * repos.start_mark.column)
        last = editing.extent(key, repos)[1]
        lines[last:last] = entry.splitlines()
    else:
        raise FanoError("write `repos` one item to a line, so that fano can add its hooks.", SETTINGS)
    return line_end.join([*lines, ""])


def install(repository: Repository) -> list[str]:
    """pre-commit keeps a hook that is already there, and goes on running it."""
    repository.git("config", "--local", "fano.python", Path(sys.executable).as_posix())
    _install_merge_driver(repository)
    if folder := repository.git.ask("config", "core.hooksPath"):
        return [
            f"core.hooksPath is set, so no hook was installed. In {folder}, call `sh hooks/fano-hook check` "
            "from pre-commit and pre-merge-commit, and `sh hooks/fano-hook cascade` from pre-commit."
        ]
    kinds = ["--hook-type=pre-commit", "--hook-type=pre-merge-commit"]
    command = [sys.executable, "-P", "-m", "pre_commit", "install", "--allow-missing-config", *kinds]
    done = subprocess.run(command, cwd=repository.root, capture_output=True, text=True, errors="replace")
    return [f"the hooks were not installed: {(done.stdout + done.stderr).strip()}"] if done.returncode else []


def _install_merge_driver(repository: Repository) -> None:
    """Git's own merge has the last word, so a clone whose fano has gone still merges as usual."""
    unite = '"$(git config fano.python)" -P -m fano_git unite-votes %O %A %B'
    merge = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    repository.git("config", "--local", "merge.fano.driver", f"{unite}; {merge}")
    attributes = repository.root / repository.git("rev-parse", "--git-path", "info/attributes")
    present = attributes.read_bytes() if attributes.exists() else b""
    if _MERGED_BY_FANO not in present:
        files.replace(attributes, _MERGED_BY_FANO + present)  # first, so that the user's own lines win
