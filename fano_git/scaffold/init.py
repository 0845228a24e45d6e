"""`fano init`: a knowledge repository from the templates, with its hooks, overwriting nothing."""

import os
from pathlib import Path
from typing import NamedTuple

from fano_git.scaffold import hooks, source
from fano_git.store.git import Git
from fano_git.store.repository import SETTINGS, Repository

TEMPLATES = Path(__file__).parent.with_name("templates")


class Initialised(NamedTuple):
    root: Path
    created: list[str]
    commit: str | None
    warnings: list[str]
    hooks_installed: bool


def init(folder: Path, install_from: str | None = None) -> Initialised:
    """The folder becomes a repository's root, even inside another. In a clone, this adds the hooks."""
    requirement = source.given(install_from) if install_from else source.installed()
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
        if "fano-check" not in (theirs := transaction.read(hooks.SETTINGS)):
            transaction.write(hooks.SETTINGS, hooks.with_ours(theirs, shipped[hooks.SETTINGS]))
        if requirement and (install_from or source.PATH in missing):
            transaction.write(source.PATH, f"{shipped[source.PATH]}{requirement}\n")
        commit = transaction.commit(
            "Start a knowledge repository" if SETTINGS in missing else "Update fano's set-up"
        )
    for name in ("threads", "chunks"):
        (repository.root / "knowledge" / name).mkdir(exist_ok=True)
    obstacles = hooks.install(repository)
    warnings = obstacles + source.advice(repository.read(source.PATH))
    return Initialised(repository.root, missing, commit, warnings, not obstacles)


def templates() -> dict[str, str]:
    """Each file that `init` writes, by its path in the repository."""
    found = sorted(path for path in TEMPLATES.rglob("*") if path.is_file())
    return {path.relative_to(TEMPLATES).as_posix(): path.read_text(encoding="utf-8") for path in found}


def _inside_knowledge_repository(git: Git) -> bool:
    """Whether this is a folder under some repository's `knowledge`, where a second one is never wanted."""
    root, _, place = (git.ask("rev-parse", "--show-toplevel", "--show-prefix") or "").partition("\n")
    return place.startswith("knowledge/") and Path(root, SETTINGS).exists()
