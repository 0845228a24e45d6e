"""`fano init`: a knowledge repository from the templates, with its hooks, overwriting nothing."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import yaml

from fano_git.core.errors import FanoError
from fano_git.store import editing, yamls
from fano_git.store.git import Git
from fano_git.store.repository import Repository

TEMPLATES = Path(__file__).with_name("templates")
_HOOK_SETTINGS = ".pre-commit-config.yaml"


class Initialised(NamedTuple):
    root: Path
    created: list[str]
    commit: str | None
    warnings: list[str]


def init(folder: Path) -> Initialised:
    """The folder becomes a repository's root, even inside another. In a clone, this adds the hooks."""
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder)
    if not (folder / ".git").exists() and not _inside_knowledge_repository(git):
        git("init", "--quiet", f"--initial-branch={git.ask('config', 'init.defaultBranch') or 'main'}")
    repository = Repository(folder, initialised=False)
    with repository.transaction() as transaction:
        shipped = templates()
        missing = [path for path in shipped if not os.path.lexists(repository.root / path)]
        for path in missing:
            transaction.create(path, shipped[path], executable=shipped[path].startswith("#!"))
        if "fano-check" not in (theirs := transaction.read(_HOOK_SETTINGS)):
            transaction.write(_HOOK_SETTINGS, _with_our_hooks(theirs, shipped[_HOOK_SETTINGS]))
        commit = transaction.commit("Start a knowledge repository")
    for name in ("threads", "chunks"):
        (repository.root / "knowledge" / name).mkdir(exist_ok=True)
    return Initialised(repository.root, missing, commit, _install_hooks(repository))


def templates() -> dict[str, str]:
    """Each file that `init` writes, by its path in the repository."""
    found = sorted(path for path in TEMPLATES.rglob("*") if path.is_file())
    return {path.relative_to(TEMPLATES).as_posix(): path.read_text(encoding="utf-8") for path in found}


def _inside_knowledge_repository(git: Git) -> bool:
    """Whether this is a folder under some repository's `knowledge`, where a second one is never wanted."""
    root, _, place = (git.ask("rev-parse", "--show-toplevel", "--show-prefix") or "").partition("\n")
    return place.startswith("knowledge/") and Path(root, "knowledge", "fano.yaml").exists()


def _with_our_hooks(theirs: str, ours: str) -> str:
    """Their settings with one entry added to the end of `repos`, and nothing else changed."""
    try:
        root = yamls.compose(theirs)
    except FanoError as error:
        raise FanoError(error.message, _HOOK_SETTINGS, error.line) from None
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
        raise FanoError("write `repos` one item to a line, so that fano can add its hooks.", _HOOK_SETTINGS)
    return line_end.join([*lines, ""])


def _install_hooks(repository: Repository) -> list[str]:
    """pre-commit keeps a hook that is already there, and goes on running it."""
    repository.git("config", "--local", "fano.python", Path(sys.executable).as_posix())
    if folder := repository.git.ask("config", "core.hooksPath"):
        return [
            f"core.hooksPath is set, so no hook was installed. In {folder}, call `sh hooks/fano-hook check` "
            "from pre-commit and pre-merge-commit, and `sh hooks/fano-hook cascade` from pre-commit."
        ]
    kinds = ["--hook-type=pre-commit", "--hook-type=pre-merge-commit"]
    command = [sys.executable, "-P", "-m", "pre_commit", "install", "--allow-missing-config", *kinds]
    done = subprocess.run(command, cwd=repository.root, capture_output=True, text=True, errors="replace")
    return [f"the hooks were not installed: {(done.stdout + done.stderr).strip()}"] if done.returncode else []
