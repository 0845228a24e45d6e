"""Which folder a document belongs in."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fano_git.core.document import Document, parent, tree_of
from fano_git.core.dogma import forbidden
from fano_git.core.errors import FanoError
from fano_git.core.layout import Layout, folder_name, is_inbox
from fano_git.core.outline import summary, summary_at
from fano_git.core.settings import Tree
from fano_git.index.embedders import Vectors
from fano_git.llm.council import Council
from fano_git.llm.failures import PoorReply
from fano_git.llm.nuggets import curation

if TYPE_CHECKING:
    from fano_git.index.sidecar import Index

SURE = 0.6

# A folder must beat the others, and also this similarity, which stands for "none of them".
_UNRELATED = 0.22
_TEMPERATURE = 0.04
_MOST_EXAMPLES = 20
_SHORTLIST = 30


class Placement(NamedTuple):
    folder: str
    confidence: float
    reason: str


class Placer:
    def __init__(self, layout: Layout, index: Callable[[], "Index"], council: Council | None = None) -> None:
        self._layout, self._index, self._council = layout, index, council
        self._leaves = [path for path in layout.folders if layout.is_leaf(path) and not is_inbox(path)]
        self._vectors: dict[str, Vectors] = {}

    def prepare(self, documents: Sequence[Document]) -> None:
        """Embedding many at once is much faster than one at a time."""
        if self._leaves and documents:
            texts = [summary(document) for document in documents]
            self._vectors |= zip(texts, self._index().vectors(texts), strict=True)

    def place(self, document: Document, trees: Sequence[Tree]) -> Placement:
        """A leaf of one of these trees, which is made if it is new. When unsure, the first one's inbox."""
        ranked = self.ranked(document, [tree.id for tree in trees])
        best = ranked[0] if ranked else None
        if self._council:
            with suppress(PoorReply):
                best = self._asked(self._council, document, trees, [each.folder for each in ranked])
        if best and best.confidence >= SURE:
            return best
        if kept := self._as_the_source_was(document, trees[0]):
            return kept
        reason = f"unsure; the best fit is {best.folder}" if best else "no folder fits"
        return Placement(self._layout.inbox(trees[0].id), best.confidence if best else 0, reason)

    def ranked(self, document: Document, trees: Sequence[str]) -> list[Placement]:
        """The folders that were there at the start: a shortlist, best first."""
        if not self._leaves:
            return []
        similarities = (self._profiles @ self._vectors[summary(document)]).reshape(-1, 2).max(axis=1)
        open_to_it = [tree_of(path) in trees and self._layout.has_room(path) for path in self._leaves]
        odds = np.exp((similarities - _UNRELATED) / _TEMPERATURE) * open_to_it
        return [
            Placement(
                self._leaves[row],
                round(float(odds[row] / (1 + odds.sum())), 2),
                f"it is most like this folder and its documents (similarity {similarities[row]:.2f})",
            )
            for row in np.argsort(-odds, kind="stable")[:_SHORTLIST]
            if open_to_it[row]
        ]

    @cached_property
    def _profiles(self) -> Vectors:
        """Two rows for each leaf: what it says of itself, and the mean of that and its documents."""
        library = self._layout.library
        held: defaultdict[str, list[str]] = defaultdict(list)
        for document in library.documents.values():
            held[document.folder].append(summary(document))
        groups = [
            [summary(self._layout.folders[path]), *held[path][:_MOST_EXAMPLES]] for path in self._leaves
        ]
        vectors = self._index().vectors([text for group in groups for text in group])
        blocks = np.split(vectors, np.cumsum([len(group) for group in groups])[:-1])
        return np.stack([row for block in blocks for row in (block[0], block.mean(axis=0))])

    def _asked(
        self, council: Council, document: Document, trees: Sequence[Tree], likely: list[str]
    ) -> Placement | None:
        layout, names = self._layout, {tree.id for tree in trees}
        made = [path for path in layout.folders if path not in self._leaves and not is_inbox(path)]
        paths = [*likely, *(path for path in made if layout.has_room(path) and tree_of(path) in names)]
        listed = [summary_at(path, layout.folders[path]) for path in paths]
        principle = " ".join(f"{tree.id}: {tree.organizing_principle}" for tree in trees)
        said = curation.propose_placement(council, document.title, document.gist, listed, principle)
        if said.folder is not None:
            return Placement(paths[said.folder], said.confidence, said.reason)
        if said.confidence < SURE:
            return None
        return self._new(trees[0], said.new_folder, said.confidence, said.reason)

    def _as_the_source_was(self, document: Document, tree: Tree) -> Placement | None:
        title = parent(document.source).replace("/", " ")
        return self._new(tree, title, SURE, "its source is in a folder of that name")

    def _new(self, tree: Tree, title: str, confidence: float, reason: str) -> Placement | None:
        if title and not forbidden(tree.dogma, title) and not is_inbox(f"{tree.id}/{folder_name(title)}"):
            with suppress(FanoError):
                if self._layout.has_room(path := self._layout.make(tree.id, title)):
                    return Placement(path, confidence, reason)
        return None
