"""Folders, documents and fragments as the nodes of one tree, at three resolutions."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from fano_git.core.document import Document, Folder, Pages, parent
from fano_git.core.errors import FanoError
from fano_git.core.gists import gist_of
from fano_git.core.layout import ABOUT
from fano_git.core.library import Library

Resolution = Literal["L0", "L1", "L2"]  # gists; titles and gists; the text too


class Node(NamedTuple):
    id: str  # a folder's path, a document's id, or that and `#N` for a fragment
    kind: str
    title: str | None
    gist: str
    text: str | None = None
    source: str | None = None
    page: int | None = None
    start: int | None = None  # a fragment's offsets in its document's text
    end: int | None = None
    depth: int = 0

    def at(self, resolution: Resolution) -> "Node":
        return self._replace(
            title=None if resolution == "L0" else self.title, text=self.text if resolution == "L2" else None
        )


class Outline:
    def __init__(self, library: Library, load: Callable[[Document], Document]) -> None:
        self.library, self._load = library, load
        self._fragments = lru_cache(32)(self._cut)

    def find(self, name: str) -> Node:
        whole, _, number = name.rpartition("#")
        if not (whole and number.isdecimal()):
            return self.node(self.library.find(name))
        fragments = self.children(self.find(whole))
        if int(number) >= len(fragments) or fragments[0].kind != "fragment":
            raise FanoError(
                f"{whole} has no fragment {number}. `fano browse {whole}` shows those that it has."
            )
        return fragments[int(number)]

    def trees(self) -> list[Node]:
        return list(map(self.node, self.library.children[""]))

    def children(self, node: Node) -> list[Node]:
        if node.kind == "folder":
            return list(map(self.node, self.library.children[node.id]))
        return self._fragments(node.id) if node.kind == "document" else []

    def filled(self, node: Node) -> Node:
        """A document with its text."""
        if node.kind != "document":
            return node
        return node._replace(text=self._load(self.library.documents[node.id]).text)

    def walk(self, node: Node, levels: int | None, resolution: Resolution, depth: int = 0) -> Iterator[Node]:
        """With no limit, fragments are shown only for a document that is named, or for their text."""
        unnamed_document = node.kind == "document" and depth > 0
        closed = levels == 0 or (levels is None and unnamed_document and resolution != "L2")
        children = [] if closed else self.children(node)
        shown = self.filled(node) if resolution == "L2" and not children else node
        yield shown._replace(depth=depth + node.depth).at(resolution)
        for child in children:
            yield from self.walk(child, None if levels is None else levels - 1, resolution, depth + 1)

    def _cut(self, document_id: str) -> list[Node]:
        if not self.library.documents[document_id].fragments:
            return []
        document = self._load(self.library.documents[document_id])
        pages = Pages(document.text)
        return [
            Node(
                id=f"{document.id}#{number}",
                kind="fragment",
                title=fragment.title,
                gist=gist_of(text) or fragment.title,
                text=text,
                source=document.source,
                page=pages.at(fragment.start),
                start=fragment.start,
                end=fragment.start + len(text),
                depth=fragment.depth - 1,
            )
            for number, (fragment, text) in enumerate(document.parts())
        ]

    @staticmethod
    def node(stored: Folder | Document) -> Node:
        if isinstance(stored, Folder):
            return Node(stored.path, "folder", stored.title, stored.gist or stored.title)
        return Node(stored.id, "document", stored.title, stored.gist or stored.title, source=stored.source)


def summary(node: Node | Document | Folder) -> str:
    """What stands for a node when it is embedded, or shown to a model."""
    # Left in, the default gist's opening makes a folder look like any text that speaks of documents.
    gist = node.gist.removeprefix(ABOUT)
    return gist.rstrip(".") if gist == f"{node.title}." else f"{node.title}: {gist}"


def summary_at(path: str, folder: Node | Folder) -> str:
    """With the way to it, since folders in different places can have one title."""
    return f"{parent(path)}/{summary(folder)}"
