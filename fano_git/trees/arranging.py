"""Changes to the trees that the user asks for by name: `setup`, `move` and `reset`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fano_git.core.document import TREES, Document, Folder, parent, tree_of
from fano_git.core.dogma import breaches
from fano_git.core.errors import FanoError, NotFound, count
from fano_git.core.layout import Layout, folder_name
from fano_git.core.library import Library
from fano_git.core.settings import Settings, Tree
from fano_git.store import tree_files
from fano_git.store.repository import Repository

DEFAULT_TREE = "documents"


@dataclass
class Rearranged:
    new_folders: list[str] = field(default_factory=list)
    removed_folders: list[str] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)  # a document, and its new folder
    removed: list[str] = field(default_factory=list)
    commit: str | None = None


def layout_of(repository: Repository, settings: Settings) -> Layout:
    library = repository.library()
    if library.findings:
        # What is in that file would be stored a second time, or left behind.
        raise library.findings[0].as_error()
    return Layout(library, settings.ingestion.max_depth)


def tree_names(library: Library, settings: Settings, only: str | None = None) -> list[str]:
    """Those of the settings first."""
    configured, stored = [tree.id for tree in settings.trees], sorted(map(tree_of, library.folders))
    names = list(dict.fromkeys([*configured, *stored])) or [DEFAULT_TREE]
    chosen = [name for name in names if only is None or name.casefold() == only.casefold()]
    if not chosen:
        raise FanoError(
            f"no tree is called {only!r}. The trees are {', '.join(names)}; the settings can add more."
        )
    return chosen


def trees_for(layout: Layout, settings: Settings, tree: str | None) -> list[Tree]:
    """The trees to work on. Any that has not been set up yet is."""
    trees = [settings.tree(name) for name in tree_names(layout.library, settings, tree)]
    for each in trees:
        if each.id not in layout.folders:
            layout.plant(each)
    return trees


def named(layout: Layout, trees: list[str], folder: str) -> str:
    """The one folder whose path ends so. Otherwise it is made, in the tree that it names or the first."""
    parts = folder.replace("\\", "/").removeprefix(f"{TREES}/").split("/")
    titles = [part for part in parts if part.strip(". ")]
    endings = tuple(f"/{'/'.join(map(spell, titles))}" for spell in (str.lower, folder_name))
    found = [
        path for path in layout.folders if tree_of(path) in trees and f"/{path}".lower().endswith(endings)
    ]
    if len(found) > 1:
        raise FanoError(f"{folder!r} could be {', '.join(found[:5])}. Name one of them.")
    if found:
        return found[0]
    path = trees[0]
    if len(titles) > 1 and (spelt := [tree for tree in trees if tree.lower() == titles[0].lower()]):
        path, titles = spelt[0], titles[1:]
    for title in titles:
        path = layout.make(path, title)
    return path


def set_up(repository: Repository, settings: Settings) -> Rearranged:
    with _rearranging(repository, settings, "Set up the trees") as (layout, result):
        for tree in trees_for(layout, settings, None):
            layout.plant(tree)
    return result


def move(
    repository: Repository, settings: Settings, names: list[str], target: str, create: bool
) -> Rearranged:
    with _rearranging(repository, settings, f"Move {count(len(names), 'item')}") as (layout, result):
        nodes = [layout.library.find(name) for name in names]
        if create:
            here = tree_of(nodes[0].path if isinstance(nodes[0], Folder) else nodes[0].folder)
            folder = named(layout, [here, *(tree.id for tree in trees_for(layout, settings, None))], target)
        else:
            folder = _folder(layout.library, target)
        for node in nodes:
            if isinstance(node, Document):
                layout.put(node, folder)
            elif node.path in layout.folders and parent(node.path) != folder:
                layout.move_folder(node.path, folder)
        _require_dogma_kept(layout, repository, settings)
    return result


def reset(repository: Repository, settings: Settings, tree: str | None, prune: bool) -> Rearranged:
    """Back to the seed folders. The documents go to the inbox or, with `prune`, out of the tree.

    A folder with files of the user's own stays, and without `prune`, so does one with notes in its README.
    """
    subject = "Reset the trees" if tree is None else f"Reset {tree}"
    with _rearranging(repository, settings, subject) as (layout, result):
        for each in trees_for(layout, settings, tree):
            held = layout.documents_within(each.id)
            for document in held:
                layout.remove(document.id)
            for path in reversed(layout.folders_within(each.id)):
                if layout.is_empty(path) and (prune or not layout.folders[path].has_notes):
                    layout.remove_folder(path)
            layout.plant(each)
            if not prune:
                for document in held:
                    layout.put(document, layout.inbox(each.id))
    return result


def _require_dogma_kept(layout: Layout, repository: Repository, settings: Settings) -> None:
    """Only by the documents that have changed trees."""
    for document in layout.library.documents.values():
        tree = tree_of(layout.places[document.id])
        if tree == tree_of(document.folder):
            continue
        if found := breaches(settings.tree(tree).dogma, repository.document(document).text):
            raise FanoError(f"{found[0]}, so it cannot go in the tree {tree}.", document.path)


def _folder(library: Library, name: str) -> str:
    try:
        return Library(library.folders).find(name).path
    except NotFound:
        raise FanoError(
            f"no folder is called {name!r}. `fano browse` shows them, and --create makes one."
        ) from None


@contextmanager
def _rearranging(
    repository: Repository, settings: Settings, subject: str
) -> Iterator[tuple[Layout, Rearranged]]:
    with repository.transaction() as transaction:
        layout, result = layout_of(repository, settings), Rearranged()
        yield layout, result
        before = layout.library
        tree_files.save(layout, transaction)
        result.commit = transaction.commit(subject)
    result.new_folders = sorted(layout.folders.keys() - before.folders.keys())
    result.removed_folders = sorted(before.folders.keys() - layout.folders.keys())
    result.moved = {
        name: place for name, place in layout.places.items() if place != before.documents[name].folder
    }
    result.removed = sorted(before.documents.keys() - layout.documents.keys())
