"""The trees being rearranged, and the rules that a change must keep."""

import re
from collections import Counter
from itertools import count
from posixpath import basename
from typing import TYPE_CHECKING

from fano_git.core.document import Document, Folder, parent, tree_of
from fano_git.core.errors import FanoError
from fano_git.core.library import Library
from fano_git.core.text import fingerprint, slug

if TYPE_CHECKING:
    from fano_git.core.settings import SeedFolder, Tree

ABOUT = "Documents about "
MOST_IN_FOLDER = 1000  # GitHub lists no more

_PORTS = {f"{port}{number}" for port in ("com", "lpt") for number in range(10)}
_RESERVED_ON_WINDOWS = {"con", "prn", "aux", "nul", *_PORTS}


class Layout:
    """Each folder and document keeps the `path` at which it is stored. Where it is now is kept beside it."""

    def __init__(self, library: Library, max_depth: int) -> None:
        self.library, self._max_depth = library, max_depth
        self.folders = dict(library.folders)
        self.documents = dict(library.documents)
        self.places = {document.id: document.folder for document in self.documents.values()}
        self.strays = {path: library.holder_of(path) for path in library.strays}
        self.sizes = Counter(self.places.values())
        self._branches = Counter(map(parent, self.folders))

    def is_leaf(self, path: str) -> bool:
        """Whether documents may go there."""
        return "/" in path and not self._branches[path]

    def may_branch(self, path: str) -> bool:
        return path.count("/") < self._max_depth

    def folders_within(self, path: str) -> list[str]:
        """The folder and all under it, each before those that it holds."""
        return sorted(each for each in self.folders if is_within(each, path))

    def documents_within(self, path: str) -> list[Document]:
        return [self.documents[name] for name, place in self.places.items() if is_within(place, path)]

    def plant(self, tree: "Tree") -> None:
        """Make the tree and the seed folders that it lacks. One that was moved is known by its id."""
        self._describe(tree.id, tree.name or tree.id.capitalize(), tree.organizing_principle)
        self._sow(tree.id, tree.id, tree.seed_folders)

    def make(self, under: str, title: str, gist: str = "") -> str:
        """The path of the folder with this title, which is made if it is not there."""
        path = self._path(under, title)
        if path not in self.folders:
            self._require_room_for_folder(under, 1)
            self._describe(path, title, gist or default_gist(title))
        return path

    def next_inbox(self, tree: str) -> str:
        paths = (self._path(tree, f"inbox {number}".removesuffix(" 1")) for number in count(1))
        return next(filter(self.has_room, paths))

    def inbox(self, tree: str) -> str:
        """The first inbox with room, which is made if it is not there."""
        title = basename(self.next_inbox(tree)).replace("-", " ").capitalize()
        gist = "Documents that fitted no folder. `fano audit` proposes places for them."
        return self.make(tree, title, gist)

    def borrow(self, other: "Layout", path: str) -> str:
        """Make a folder as another layout has it, with the seed folders if its tree is new."""
        if path in self.folders:
            return path
        new_tree = tree_of(path) not in self.folders
        for each, folder in sorted(other.folders.items()):
            never_stored = not folder.path
            if each not in self.folders and (is_within(path, each) or (new_tree and never_stored)):
                self._require_room_for_folder(parent(each), 1)
                self._describe(each, folder.title, folder.gist, folder.id)
        return path

    def has_room(self, path: str) -> bool:
        return self.is_leaf(path) and self.sizes[path] < MOST_IN_FOLDER

    def put(self, document: Document, path: str) -> None:
        if path != self.places.get(document.id):
            if not self.is_leaf(path):
                raise FanoError(
                    f"{path} holds folders, so it cannot hold documents. Name a folder inside it."
                )
            if not self.has_room(path):
                raise FanoError(f"{path} is full, with {MOST_IN_FOLDER:,} documents. Name another folder.")
        self.remove(document.id)
        self.documents[document.id], self.places[document.id] = document, path
        self.sizes[path] += 1

    def gather(self, names: list[str], folder: str, title: str, gist: str) -> None:
        """Move documents to a folder, or with a title, to a new one under it. The rest must follow them."""
        if title:
            folder = self._path(folder, title)
            self._describe(folder, title, gist)
        elif is_inbox(folder):
            folder = self.inbox(tree_of(folder))
        self._require(folder)
        for name in names:
            self.put(self.documents[name], folder)

    def adopt(self, document: Document) -> None:
        """A stray file becomes a document where it lies."""
        self.documents[document.id], self.places[document.id] = document, self.strays[document.path]
        self.sizes[self.strays.pop(document.path)] += 1

    def remove(self, document_id: str) -> None:
        if self.documents.pop(document_id, None):
            self.sizes[self.places.pop(document_id)] -= 1

    def move_folder(self, path: str, under: str, title: str | None = None) -> str:
        """Move it, or rename it, with all that it holds."""
        folder = self._require(path)
        target = self._path(under, title) if title else f"{under}/{basename(path)}"
        if "/" not in path:
            raise FanoError(f"{path} is a tree, which stays where it is. Move the folders in it.")
        if is_within(under, path):
            raise FanoError(f"{path} cannot go inside itself.")
        if target != path and target in self.folders:
            raise FanoError(f"{target} is there already. Move the documents into it instead.")
        inside = self.folders_within(path)
        if under != parent(path):
            levels = 1 + max(each.count("/") for each in inside) - path.count("/")
            self._require_room_for_folder(under, levels)
        moved = {each: target + each.removeprefix(path) for each in inside}
        self.folders = {moved.get(each, each): held for each, held in self.folders.items()}
        self.places = {name: moved.get(each, each) for name, each in self.places.items()}
        self.strays = {name: moved.get(each, each) for name, each in self.strays.items()}
        self.sizes, self._branches = Counter(self.places.values()), Counter(map(parent, self.folders))
        if title:
            self.folders[target] = folder._replace(title=title, id=folder.id or _folder_id(target))
        return target

    def is_empty(self, path: str) -> bool:
        return not (self.sizes[path] or self._branches[path] or path in self.strays.values())

    def remove_folder(self, path: str) -> None:
        if not self.is_empty(path):
            raise FanoError(f"{path} is not empty.")
        del self.folders[path]
        self._branches[parent(path)] -= 1

    def describe(self, path: str, gist: str) -> None:
        self._describe(path, self.folders[path].title, gist)

    def _describe(self, path: str, title: str, gist: str, folder_id: str = "") -> None:
        """Whatever the folder says of itself already is kept."""
        if path not in self.folders:
            self._branches[parent(path)] += 1
        old = self.folders.get(path, Folder("", title))
        self.folders[path] = Folder(
            old.path,
            old.title if old.id else title,
            old.gist or gist,
            old.id or folder_id or _folder_id(path),
            old.has_notes,
        )

    def _sow(self, under: str, seeded_at: str, seeds: "tuple[SeedFolder, ...]") -> None:
        for seed in seeds:
            original = f"{seeded_at}/{folder_name(seed.title)}"
            folder_id = _folder_id(original)
            path = self._path_by_id(folder_id, tree_of(under))
            if path is None:
                path = self._path(under, seed.title)
                if path not in self.folders:
                    self._require_room_for_folder(under, 1)
                self._describe(path, seed.title, seed.gist or default_gist(seed.title), folder_id)
            self._sow(path, original, seed.children)

    def _path_by_id(self, folder_id: str, tree: str) -> str | None:
        for path, folder in self.folders.items():
            if folder.id == folder_id and tree_of(path) == tree:
                return path
        return None

    def _path(self, under: str, title: str) -> str:
        """A directory made by hand is reused, since some systems cannot hold two that differ only in case."""
        path = f"{under}/{folder_name(title)}"
        if path in self.folders:
            return path
        return next((each for each in self.folders if each.lower() == path.lower()), path)

    def _require(self, path: str) -> Folder:
        if path not in self.folders:
            raise FanoError(f"there is no folder {path}.")
        return self.folders[path]

    def _require_room_for_folder(self, under: str, levels: int) -> None:
        if self.sizes[under] and "/" in under:
            raise FanoError(f"{under} holds documents, so it cannot hold folders. Move them out first.")
        if under.count("/") + levels > self._max_depth:
            raise FanoError(f"folders nest {self._max_depth} deep at most (`ingestion.max_depth`).", under)


def folder_name(title: str) -> str:
    """A title that ASCII cannot spell, such as "C++" or one in Greek, is told apart by a fingerprint."""
    name = slug(title, 40)
    lossy = any(letter in "+#" or (letter.isalnum() and not slug(letter)) for letter in title)
    if lossy or not name or name in _RESERVED_ON_WINDOWS:
        return f"{name or 'folder'}-{fingerprint(title.casefold())[:6]}"
    return name


def default_gist(subject: str) -> str:
    return f"{ABOUT}{subject}."


def is_inbox(path: str) -> bool:
    return bool(re.fullmatch(r"[^/]+/inbox(?:-\d+)?", path, re.IGNORECASE))


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _folder_id(path: str) -> str:
    return f"folder_{fingerprint(path)}"
