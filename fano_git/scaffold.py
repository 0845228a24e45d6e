"""`fano init`: a knowledge repository from the templates, overwriting nothing."""

import os
from pathlib import Path
from typing import NamedTuple

from fano_git.store.git import Git
from fano_git.store.repository import Repository

TEMPLATES = Path(__file__).with_name("templates")


class Initialised(NamedTuple):
    root: Path
    created: list[str]
    commit: str | None


def init(folder: Path) -> Initialised:
    """The folder becomes a repository's root, even inside another repository."""
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder)
    if not (folder / ".git").exists():
        git("init", "--quiet", f"--initial-branch={git.ask('config', 'init.defaultBranch') or 'main'}")
    repository = Repository(folder, initialised=False)
    with repository.transaction() as transaction:
        missing = {
            path: text for path, text in templates().items() if not os.path.lexists(repository.root / path)
        }
        for path, text in missing.items():
            transaction.create(path, text)
        commit = transaction.commit("Start a knowledge repository")
    for name in ("threads", "chunks"):
        (repository.root / "knowledge" / name).mkdir(exist_ok=True)
    return Initialised(repository.root, list(missing), commit)


def templates() -> dict[str, str]:
    """Each file that `init` writes, by its path in the repository."""
    found = sorted(
        path for path in TEMPLATES.rglob("*") if path.is_file() and "__pycache__" not in path.parts
    )
    return {path.relative_to(TEMPLATES).as_posix(): path.read_text(encoding="utf-8") for path in found}
