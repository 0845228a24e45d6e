"""What an audit proposes. A plan is kept as it was shown, and carried out as it was kept."""

import json
from pathlib import Path
from posixpath import basename
from typing import Literal, NamedTuple

from fano_git.core.document import TREES, Document, parent, sha256
from fano_git.core.errors import FanoError, count
from fano_git.core.layout import Layout
from fano_git.core.settings import Settings
from fano_git.core.text import fingerprint, shorten
from fano_git.readers import documents
from fano_git.store import files, tree_files
from fano_git.store.repository import Contents, Repository
from fano_git.trees import drafting
from fano_git.trees.arranging import layout_of


class Action(NamedTuple):
    kind: Literal["move", "cluster", "rename", "describe", "adopt", "prune"]
    folder: str = ""  # where the documents go, what a cluster goes under, or the folder concerned
    documents: tuple[str, ...] = ()  # ids; for `adopt`, a path
    title: str = ""
    gist: str = ""
    labels: tuple[str, ...] = ()  # the documents' titles, for the reader

    def __str__(self) -> str:
        named = zip(self.documents, self.labels, strict=True)
        names = [f'{name} "{shorten(label, 70)}"' if label else name for name, label in named]
        listed = "".join(f"\n       {name}" for name in names) if self.kind == "cluster" else ", ".join(names)
        return {
            "move": f"move {listed} to {self.folder}",
            "cluster": f'gather in "{self.title}", under {self.folder}:{listed}',
            "rename": f'rename {self.folder} to "{self.title}"',
            "describe": f'give {listed or self.folder} the gist "{self.gist}"',
            "adopt": f"give {listed} front-matter",
            "prune": f"delete {listed or self.folder}",
        }[self.kind]


def perform(action: Action, layout: Layout, repository: Repository, settings: Settings) -> None:
    kind, folder, names, title, gist, _ = action
    if kind == "adopt":
        layout.adopt(_adopted(names[0], repository, settings))
    elif kind == "rename":
        layout.move_folder(folder, parent(folder), title)
    elif kind == "describe" and names:
        document = layout.documents[names[0]]
        layout.put(document._replace(title=document.title or title, gist=gist), layout.places[document.id])
    elif kind == "describe":
        layout.describe(folder, gist)
    elif kind == "prune" and names:
        layout.remove(names[0])
    elif kind == "prune":
        layout.remove_folder(folder)
    else:
        layout.gather(list(names), folder, title, gist)


def keep(actions: list[Action], repository: Repository, tree: str | None, state: str) -> None:
    with repository.transaction():
        files.replace(_file(repository), json.dumps([tree, state, actions]).encode())


def kept(repository: Repository, tree: str | None = None) -> list[Action] | None:
    """The plan that was last shown, if one was."""
    try:
        audited, state, rows = json.loads(_file(repository).read_bytes())
        actions = [
            Action._make(tuple(each) if isinstance(each, list) else each for each in row) for row in rows
        ]
    except (FileNotFoundError, ValueError, TypeError):
        return None
    if tree and tree != audited:
        return None
    if actions and state != state_of(repository.now()):
        raise FanoError("the trees have changed since the plan was shown. Run `fano audit` to see a new one.")
    return actions or None


def carry_out(actions: list[Action], repository: Repository, settings: Settings) -> str | None:
    with repository.transaction() as transaction:
        if kept(repository) != actions:
            raise FanoError("another audit has replaced the plan. Run `fano audit` to see it.")
        layout = layout_of(repository, settings)
        for action in actions:
            perform(action, layout, repository, settings)
        tree_files.save(layout, transaction)
        adopted = {each.documents[0] for each in actions if each.kind == "adopt"}
        for path in adopted & repository.untracked(TREES) if adopted else ():
            repository.keep_original(path)  # it may lose a secret
            transaction.adopt(path)
        # Dropped first, or after a kill in the commit the next run would refuse the plan as out of date.
        transaction.require_ready()
        _file(repository).unlink()
        subject = f"Apply an audit's {count(len(actions), 'change')}"
        return transaction.commit(subject, "\n".join(map(str, actions)))


def cited(contents: Contents) -> set[str]:
    quoted = {source for chunk in contents.chunks.files for source in chunk.sources}
    return contents.library.documents.keys() & quoted


def state_of(contents: Contents) -> str:
    """A chunk may have come to cite a document that the plan would delete."""
    return fingerprint(contents.files.within(TREES).digest, *sorted(cited(contents)))


def _adopted(path: str, repository: Repository, settings: Settings) -> Document:
    text, title, tags, _ = documents.read(repository.root / path)
    document = Document(
        f"doc_{fingerprint(path, text)}",
        title,
        source=basename(path),
        sha256=sha256(text),
        edit_mode="editable",
        tags=tags,
        text=text,
        path=path,
    )
    return drafting.completed(document, settings, principle="", council=None)


def _file(repository: Repository) -> Path:
    return repository.private / "audit-plan.json"
