"""What an audit proposes. A plan is kept as it was shown, and carried out as it was kept."""

import json
from pathlib import Path
from typing import Literal, NamedTuple

from fano_git.core.document import Document, folder_of, parent, sha256
from fano_git.core.errors import FanoError, count
from fano_git.core.gists import gist_of, stated_title
from fano_git.core.layout import Layout
from fano_git.core.settings import Settings
from fano_git.core.text import fingerprint
from fano_git.store import document_file, files, tree_files
from fano_git.store.repository import Repository
from fano_git.trees.arranging import layout_of


class Action(NamedTuple):
    kind: Literal["move", "cluster", "rename", "describe", "adopt", "prune"]
    folder: str = ""  # where the documents go, what a cluster goes under, or the folder concerned
    documents: tuple[str, ...] = ()  # ids; for `adopt`, a path
    title: str = ""
    gist: str = ""

    def __str__(self) -> str:
        listed = ", ".join(self.documents)
        return {
            "move": f"move {listed} to {self.folder}",
            "cluster": f'gather in "{self.title}", under {self.folder}: {listed}',
            "rename": f'rename {self.folder} to "{self.title}"',
            "describe": f'give {listed or self.folder} the gist "{self.gist}"',
            "adopt": f"give {listed} front-matter",
            "prune": f"delete {listed or self.folder}",
        }[self.kind]


def perform(action: Action, layout: Layout, repository: Repository) -> None:
    kind, folder, names, title, gist = action
    if kind == "adopt":
        layout.adopt(_adopted(names[0], repository))
    elif kind == "rename":
        layout.move_folder(folder, parent(folder), title)
    elif not names:
        layout.remove_folder(folder) if kind == "prune" else layout.describe(folder, gist)
    elif kind == "describe":
        document = layout.documents[names[0]]
        layout.put(document._replace(title=document.title or title, gist=gist), layout.places[document.id])
    elif kind == "prune":
        layout.remove(names[0])
    else:
        layout.gather(list(names), folder, title, gist)


def keep(actions: list[Action], repository: Repository, tree: str | None, state: str) -> None:
    with repository.lock():
        files.replace(_file(repository), json.dumps([tree, state, actions]).encode())


def kept(repository: Repository, tree: str | None = None) -> list[Action] | None:
    """The plan that was last shown, if one was."""
    try:
        audited, state, rows = json.loads(_file(repository).read_bytes())
        actions = [Action(kind, folder, tuple(names), *words) for kind, folder, names, *words in rows]
    except (FileNotFoundError, ValueError, TypeError):
        return None
    if tree and tree != audited:
        return None
    # Chunks count too: one may have come to cite a document that the plan would delete.
    if actions and state != repository.now().files.digest:
        raise FanoError(
            "the knowledge has changed since the plan was shown. Run `fano audit` to see a new one."
        )
    return actions or None


def carry_out(actions: list[Action], repository: Repository, settings: Settings) -> str | None:
    with repository.transaction() as transaction:
        if kept(repository) != actions:
            raise FanoError("another audit has replaced the plan. Run `fano audit` to see it.")
        layout = layout_of(repository, settings)
        for action in actions:
            perform(action, layout, repository)
        tree_files.save(layout, transaction)
        for action in (each for each in actions if each.kind == "adopt"):
            transaction.adopt(action.documents[0])
        # Dropped first, or after a kill in the commit the next run would refuse the plan as out of date.
        transaction.require_ready()
        _file(repository).unlink()
        return transaction.commit(
            f"Apply an audit's {count(len(actions), 'change')}", "\n".join(map(str, actions))
        )


def _adopted(path: str, repository: Repository) -> Document:
    text = document_file.content(files.decode((repository.root / path).read_bytes()))
    name = path.rpartition("/")[2]
    title = stated_title(text) or name.rpartition(".")[0]
    document_id = f"doc_{fingerprint(folder_of(path), name, text)}"
    return Document(
        document_id, title, gist_of(text) or title, name, sha256(text), None, "editable", text=text, path=path
    )


def _file(repository: Repository) -> Path:
    return repository.private / "audit-plan.json"
