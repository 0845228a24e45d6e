"""The trees as they are stored."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from fano_git.core.document import TREES, Document, Folder, folder_of, parent
from fano_git.core.errors import FanoError, Finding
from fano_git.core.graph import complete_id


@dataclass(frozen=True)
class Library:
    folders: dict[str, Folder] = field(default_factory=dict)  # by path; a tree is its top folder
    documents: dict[str, Document] = field(default_factory=dict)  # by id, without their text
    strays: list[str] = field(default_factory=list)  # files that are no readable document
    findings: list[Finding] = field(default_factory=list)

    @cached_property
    def children(self) -> dict[str, list[Folder | Document]]:
        """What each folder holds. The trees are under ""."""
        held = defaultdict[str, list[Folder | Document]](list)
        for path in sorted(self.folders):
            held[parent(path)].append(self.folders[path])
        for document in self.documents.values():
            held[document.folder].append(document)
        return held

    def holder_of(self, path: str) -> str:
        """The folder that a file is in. A directory of pictures is no folder."""
        folder = folder_of(path)
        while folder and folder not in self.folders:
            folder = parent(folder)
        return folder

    def find(self, name: str) -> Folder | Document:
        """By path, id, start of an id, title or source, whichever is first to name exactly one."""
        name = name.replace("\\", "/").removeprefix(f"{TREES}/").strip("/")
        if exact := self.documents.get(name) or self.folders.get(name):
            return exact
        nodes: list[Folder | Document] = [*self.folders.values(), *self.documents.values()]
        tests = (
            lambda node: name in (node.id, node.path.removeprefix(f"{TREES}/")),
            lambda node: node.path.casefold().endswith(f"/{name.casefold()}"),
            lambda node: f"/{getattr(node, 'source', '')}".endswith(f"/{name}"),
            lambda node: node.title.casefold() == name.casefold(),
            lambda node: isinstance(node, Folder) and self._titled(node.path).endswith(f"/{name.casefold()}"),
        )
        for test in tests if name else ():
            if len(found := list(filter(test, nodes))) > 1:
                choices = ", ".join(node.path if isinstance(node, Folder) else node.id for node in found[:5])
                raise FanoError(f"{name!r} could be {choices}. Name one of them.")
            if found:
                return found[0]
        hint = "`fano browse` shows them"
        return self.documents[complete_id(name, self.documents, "doc_", "document or folder", hint)]

    def _titled(self, path: str) -> str:
        """A folder's path, spelt with titles."""
        return (
            f"{self._titled(parent(path))}/{self.folders[path].title.casefold()}"
            if path in self.folders
            else ""
        )
