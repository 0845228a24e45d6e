"""`fano audit`: what is wrong with the trees, and a plan to mend it.

Each action is tried on a layout as it is proposed, so the plan is known to work in the order shown.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count as numbers
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fano_git.core import dogma, gists
from fano_git.core.document import Document, parent, tree_of
from fano_git.core.errors import FanoError, count
from fano_git.core.layout import Layout, default_gist, folder_name, is_inbox, is_within
from fano_git.core.library import Library
from fano_git.core.outline import summary, summary_at
from fano_git.core.progress import Progress
from fano_git.core.settings import Settings, Tree
from fano_git.llm.council import Council
from fano_git.llm.failures import PoorReply
from fano_git.llm.nuggets import curation
from fano_git.readers.documents import is_document
from fano_git.store.repository import Repository
from fano_git.store.snapshot import is_markdown
from fano_git.trees import arranging, clusters, likeness, plan
from fano_git.trees.placing import SURE, Placer
from fano_git.trees.plan import Action

if TYPE_CHECKING:
    from fano_git.index.sidecar import Index

_EXAMPLES = 8  # of each folder's documents, for the model


class Issue(NamedTuple):
    rule: str
    place: str
    message: str


@dataclass
class Audit:
    issues: list[Issue] = field(default_factory=list)
    plan: list[Action] = field(default_factory=list)
    commit: str | None = None


@dataclass
class Auditor:
    repository: Repository
    settings: Settings
    index: Callable[[], "Index"]
    council: Council | None
    progress: Progress

    def run(self, only: str | None) -> Audit:
        state = plan.state_of(self.repository.now())
        self._layout = arranging.layout_of(self.repository, self.settings)
        self._audit = Audit()
        self._cited = plan.cited(self.repository.now())
        names = arranging.tree_names(self._layout.library, self.settings, only)
        trees = [self.settings.tree(name) for name in names if name in self._layout.folders]
        self._strays(names)
        self._contents(
            [each for each in self._layout.library.documents.values() if tree_of(each.folder) in names]
        )
        for tree in trees:
            for step in (self._misplaced, self._criticised, self._overfull, self._folders):
                step(tree)
        plan.keep(self._audit.plan, self.repository, only, state)
        return self._audit

    def _strays(self, trees: list[str]) -> None:
        """Pictures and data may lie beside documents."""
        for path, folder in list(self._layout.strays.items()):
            if (not folder or tree_of(folder) in trees) and is_document(Path(path)):
                adoptable = folder and is_markdown(path)
                advice = "" if adoptable else " Ingest it, and delete it."
                self._found("orphan", path, f"is among the trees and is no document in one.{advice}")
                if adoptable:
                    self._propose(Action("adopt", documents=(path,)))

    def _contents(self, documents: list[Document]) -> None:
        stored = self._layout.library.documents
        filled = []
        for number, listed in enumerate(documents, 1):
            document = self.repository.document(listed)
            if not document.text:
                self._found("missing-content", document.path, "has no text.")
                self._prune(document)
            else:
                filled.append(document.id)
                self._judge(document)
            self.progress("Reading", number, len(documents))

        def text_of(name: str) -> str:
            return self.repository.document(stored[name]).text

        for one, other, share in likeness.near_duplicates(filled, text_of):
            if one in self._layout.documents and other in self._layout.documents:
                same = likeness.is_same(text_of(one), text_of(other))
                how = "has the words of" if same else f"shares {min(share, 0.99):.0%} of its words with"
                self._found("near-duplicate", stored[other].path, f"{how} {stored[one].path}.")
                if same:
                    self._prune(stored[one if other in self._cited else other])

    def _judge(self, document: Document) -> None:
        for breach in dogma.breaches(self.settings.tree(tree_of(document.folder)).dogma, document.text):
            self._found("dogma", document.path, f"{breach}.")
        if not (document.title and document.gist):
            self._found("missing-content", document.path, "has no title or no gist.")
            title = gists.stated_title(document.text) or gists.opening_words(document.text)
            gist = document.gist or gists.gist_of(document.text) or title
            self._propose(Action("describe", documents=(document.id,), title=title, gist=gist))

    def _prune(self, document: Document) -> None:
        if document.id not in self._cited:
            self._propose(Action("prune", documents=(document.id,)))

    def _misplaced(self, tree: Tree) -> None:
        """Documents beside folders, and those in the inbox that now have a place."""
        layout = self._layout
        homeless = [each for each in self._documents(tree.id) if not layout.is_leaf(layout.places[each.id])]
        waiting = [
            *homeless,
            *(each for each in self._documents(tree.id) if is_inbox(layout.places[each.id])),
        ]
        placer = Placer(layout, self.index)
        placer.prepare(waiting)
        for document in dict.fromkeys(waiting):
            best = next(
                (each for each in placer.ranked(document, [tree.id]) if each.confidence >= SURE), None
            )
            if document in homeless:
                self._found(
                    "tree-rule", document.path, "is beside folders; documents belong in a leaf folder."
                )
            elif best:
                self._found("misplaced", document.path, f"is in the inbox, and fits {best.folder}.")
            if best:
                self._propose(Action("move", best.folder, (document.id,)))
            elif document in homeless:
                self._propose(Action("move", layout.next_inbox(tree.id), (document.id,)))

    def _criticised(self, tree: Tree) -> None:
        """The model's advice counts only where it keeps the trees' rules."""
        layout = self._layout
        nodes: list[str | Document] = []
        for path in sorted(path for path in layout.folders if is_within(parent(path), tree.id)):
            nodes += [
                path,
                *[each for each in self._documents(path) if layout.places[each.id] == path][:_EXAMPLES],
            ]
        if not (self.council and nodes):
            return
        lines = [
            f"Folder {summary_at(node, layout.folders[node])}"
            if isinstance(node, str)
            else f"Document: {node.title}"
            for node in nodes
        ]
        try:
            advice = curation.analyze_tree_structure(
                self.council, lines, tree.organizing_principle, str(tree.dogma)
            )
        except PoorReply as error:
            self._found("model", tree.id, f"was not judged by the model: {error}")
            return
        for place, problem, move_to, title in advice:
            node, target = nodes[place], None if move_to is None else nodes[move_to]
            self._found("model", node if isinstance(node, str) else node.path, problem)
            if isinstance(node, Document) and isinstance(target, str) and target != layout.places[node.id]:
                self._propose(Action("move", target, (node.id,)))
            elif (
                isinstance(node, str)
                and title
                and not is_inbox(node)
                and not dogma.forbidden(tree.dogma, title)
            ):
                self._propose(Action("rename", node, title=title))

    def _overfull(self, tree: Tree) -> None:
        layout, most = self._layout, self.settings.ingestion.max_folder_size
        full = sorted(path for path, size in layout.sizes.items() if size > most and tree_of(path) == tree.id)
        for path in full:
            self._found("overfull", path, f"holds {count(layout.sizes[path], 'document')}, over {most}.")
        # An inbox says nothing of a subject, so the inboxes are divided as one, and into folders beside them.
        for paths in [
            [path for path in full if is_inbox(path)],
            *([path] for path in full if not is_inbox(path)),
        ]:
            if documents := [each for path in paths for each in self._documents(path)]:
                nests = not is_inbox(paths[0]) and layout.may_branch(paths[0])
                self._cluster(documents, paths[0] if nests else parent(paths[0]), tree)

    def _cluster(self, documents: list[Document], under: str, tree: Tree) -> None:
        texts = [summary(document) for document in documents]
        groups = list(clusters.divide(self.index().vectors(texts), self.settings.ingestion.max_folder_size))
        for rows, words in zip(
            groups, clusters.keywords([[texts[row] for row in rows] for rows in groups]), strict=True
        ):
            words = [word for word in words if not dogma.forbidden(tree.dogma, word)] or ["documents"]
            titles = (
                f"{', '.join(words[:3]).capitalize()} {number}".removesuffix(" 1") for number in numbers(1)
            )
            title = next(
                title for title in titles if f"{under}/{folder_name(title)}" not in self._layout.folders
            )
            gist = default_gist(", ".join(words))
            self._propose(Action("cluster", under, tuple(documents[row].id for row in rows), title, gist))

    def _folders(self, tree: Tree) -> None:
        layout = self._layout
        seeded = Layout(Library(), self.settings.ingestion.max_depth)
        seeded.plant(tree)
        wanted = {folder.id for folder in seeded.folders.values()}
        for path in sorted((path for path in layout.folders if is_within(path, tree.id)), reverse=True):
            folder = layout.folders[path]
            if "/" in path and layout.is_empty(path) and not (folder.id in wanted or folder.has_notes):
                self._found("empty-folder", path, "holds nothing, or will once the plan is carried out.")
                self._propose(Action("prune", path))
                continue
            if not folder.gist:
                self._found("missing-content", path, "has no gist.")
                gist = default_gist(folder.title) if "/" in path else tree.organizing_principle
                self._propose(Action("describe", path, gist=gist))
            if not layout.may_branch(parent(path)):
                self._found("tree-rule", path, "is deeper than `ingestion.max_depth`. Move it up.")
            for breach in (
                dogma.forbidden(tree.dogma, folder.title) if "/" in path and not is_inbox(path) else []
            ):
                self._found("dogma", path, f"{breach} in its title.")
                [words] = clusters.keywords([[summary(each) for each in self._documents(path)]])
                if title := ", ".join([word for word in words if not dogma.forbidden(tree.dogma, word)][:3]):
                    self._propose(Action("rename", path, title=title.capitalize()))
                    break

    def _documents(self, folder: str) -> list[Document]:
        return [
            self._layout.documents[name]
            for name, place in self._layout.places.items()
            if is_within(place, folder)
        ]

    def _found(self, rule: str, place: str, message: str) -> None:
        self._audit.issues.append(Issue(rule, place, message))

    def _propose(self, action: Action) -> None:
        """An action that would break a rule, or whose folder an earlier one has renamed, is left out."""
        with suppress(FanoError):
            known = self._layout.documents
            labels = tuple(known[name].title if name in known else "" for name in action.documents)
            plan.perform(action, self._layout, self.repository, self.settings)
            self._audit.plan.append(action._replace(labels=labels))
