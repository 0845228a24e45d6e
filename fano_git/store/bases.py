"""The user's other knowledge repositories. They are listed in the user's own config, never in a clone."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fano_git.core.errors import FanoError
from fano_git.core.text import slug
from fano_git.store import files
from fano_git.store.repository import SETTINGS, Repository

ALL = "all"

_DEEPEST = 4


class Base(NamedTuple):
    name: str
    path: Path
    present: bool


def listed() -> list[Base]:
    return [Base(name, Path(path), Path(path, "knowledge").is_dir()) for name, path in _read().items()]


def find(name: str) -> Base:
    if found := next(
        (base for base in listed() if slug(name) == base.name or Path(name).resolve() == base.path), None
    ):
        return found
    raise FanoError(
        f"no knowledge base is called {name!r}. `fano kb list` shows them, and `fano kb add` adds one."
    )


def chosen(names: Sequence[str]) -> list[Base]:
    found = listed() if ALL in names else list(map(find, names))
    if gone := next((base for base in found if not base.present), None):
        raise FanoError(
            f"{gone.name} is no longer here. Add it from its new place, or run `fano kb remove {gone.name}`.",
            str(gone.path),
        )
    return found


def add(folder: Path, name: str | None = None) -> Base:
    """A repository that has moved takes over its old name."""
    repository = Repository(folder)
    settings, root = repository.settings(), repository.root
    with _editing() as paths:
        old = next((each for each, path in paths.items() if path == str(root)), None)
        wanted = (
            [name]
            if name
            else [old, settings.id, settings.name, root.name, f"{root.parent.name}-{root.name}"]
        )
        names = [each for each in (slug(each or "") for each in wanted) if each and each != ALL]
        free = [each for each in names if each == old or each not in paths or not Path(paths[each]).exists()]
        if not free:
            raise FanoError(
                "its name is taken, or has no Latin letters. Give it another with --name.", str(root)
            )
        paths.pop(old or "", None)
        paths[free[0]] = str(root)
    return Base(free[0], root, True)


def remove(name: str) -> Base:
    """The repository itself is left as it is."""
    base = find(name)
    with _editing() as paths:
        paths.pop(base.name, None)
    return base


def discover(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise FanoError("no such folder.", str(folder))
    top = folder.resolve()
    for name, subfolders, _ in os.walk(top):
        here = Path(name)
        if (here / ".git").exists() and (here / SETTINGS).is_file():
            yield here
        deeper = len(here.relative_to(top).parts) < _DEEPEST
        subfolders[:] = sorted(each for each in subfolders if deeper and not each.startswith("."))


def _file() -> Path:
    from platformdirs import user_config_path

    return user_config_path("fano") / "knowledge-bases.json"


def _read() -> dict[str, str]:
    try:
        paths = json.loads(_file().read_bytes())
        return {str(name).casefold(): os.fspath(path) for name, path in paths.items()}
    except FileNotFoundError:
        return {}
    except (ValueError, AttributeError, TypeError):
        raise FanoError(
            'this should be JSON of the form {"NAME": "FOLDER"}. Mend or delete it.', str(_file())
        ) from None


@contextmanager
def _editing() -> Iterator[dict[str, str]]:
    from filelock import FileLock

    with FileLock(_file().with_suffix(".lock")):
        paths = _read()
        yield paths
        files.replace(_file(), json.dumps(paths, indent=2).encode() + b"\n")
