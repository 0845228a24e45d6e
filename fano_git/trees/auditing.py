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
from fano_git.core.document import TREES, Document, parent, tree_of
from fano_git.core.errors import FanoError, count
from fano_git.core.layout import Layout, default_gist, folder_name, is_inbox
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
        contents = self.repository.now()
        self._layout = arranging.layout_of(self.repository, self.settings)
        self._audit = Audit()
        self._cited = plan.cited(contents)
        names = arranging.tree_names(self._layout.library, self.settings, only)
        trees = [self.settings.tree(name) for name in names if name in self._layout.folders]
        self._strays(names)
        stored = self._layout.library.documents.values()
        with_text = self._contents([each for each in stored if tree_of(each.folder) in names])
        self._duplicates(with_text)
        for tree in trees:
            self._misplaced(tree)
            if self.council:
                self._criticised(tree, self.council)
            self._overfull(tree)
            self._folders(tree)
        plan.keep(self._audit.plan, self.repository, only, plan.state_of(contents))
        return self._audit

    def _strays(self, trees: list[str]) -> None:
        """Pictures and data may lie beside documents."""
        ignored = self.repository.ignored(TREES)
        for path, folder in list(self._layout.strays.items()):
            if (not folder or tree_of(folder) in trees) and is_document(Path(path)) and path not in ignored:
                adoptable = folder and is_markdown(path)
                advice = "" if adoptable else " Ingest it, and delete it."
                self._found("orphan", path, f"is among the trees and is no document in one.{advice}")
                if adoptable:
                    self._propose(Action("adopt", documents=(path,)))

    def _contents(self, documents: list[Document]) -> list[str]:
        """Judge each by itself, and return the ids of those that have any text."""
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
        return filled

    def _duplicates(self, names: list[str]) -> None:
        stored = self._layout.library.documents

        def text_of(name: str) -> str:
            return self.repository.document(stored[name]).text

        for one, other, share in likeness.near_duplicates(names, text_of):
            if one in self._layout.documents and other in self._layout.documents:
                same = likeness.is_same(text_of(one), text_of(other))
                how = "has the words of" if same else f"shares {min(share, 0.99):.0%} of its words with"
                self._found("near-duplicate", stored[other].path, f"{how} {stored[one].path}.")
                if same:
                    self._prune(min(stored[other], stored[one], key=self._care_taken))

    def _care_taken(self, document: Document) -> tuple[bool, int, bool]:
        return document.id in self._cited, len(document.tags), not is_inbox(document.folder)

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
        documents = layout.documents_within(tree.id)
        homeless = {each.id: each for each in documents if not layout.is_leaf(layout.places[each.id])}
        waiting = homeless | {each.id: each for each in documents if is_inbox(layout.places[each.id])}
        placer = Placer(layout, self.index)
        placer.prepare(list(waiting.values()))
        for document in waiting.values():
            sure = [each.folder for each in placer.ranked(document, [tree.id]) if each.confidence >= SURE]
            if document.id in homeless:
                message = "is beside folders; documents belong in a leaf folder."
                self._found("tree-rule", document.path, message)
                self._propose(Action("move", sure[0] if sure else layout.next_inbox(tree.id), (document.id,)))
            elif sure:
                self._found("misplaced", document.path, f"is in the inbox, and fits {sure[0]}.")
                self._propose(Action("move", sure[0], (document.id,)))

    def _criticised(self, tree: Tree, council: Council) -> None:
        """The model's advice counts only where it keeps the trees' rules."""
        layout = self._layout
        nodes: list[str | Document] = []  # a folder is its path
        lines = []
        for path in layout.folders_within(tree.id):
            if path != tree.id:
                held = [each for each in layout.documents_within(path) if layout.places[each.id] == path]
                nodes += [path, *held[:_EXAMPLES]]
                lines.append(f"Folder {summary_at(path, layout.folders[path])}")
                lines += [f"Document: {each.title}" for each in held[:_EXAMPLES]]
        if not nodes:
            return
        try:
            advice = curation.analyze_tree_structure(
                council, lines, tree.organizing_principle, str(tree.dogma)
            )
        except PoorReply as error:
            self._found("model", tree.id, f"was not judged by the model: {error}")
            return
        for place, problem, move_to, title in advice:
            node = nodes[place]
            if isinstance(node, Document):
                self._found("model", node.path, problem)
                target = None if move_to is None else nodes[move_to]
                if isinstance(target, str) and target != layout.places[node.id]:
                    self._propose(Action("move", target, (node.id,)))
            else:
                self._found("model", node, problem)
                if title and not is_inbox(node) and not dogma.forbidden(tree.dogma, title):
                    self._propose(Action("rename", node, title=title))

    def _overfull(self, tree: Tree) -> None:
        layout, most = self._layout, self.settings.ingestion.max_folder_size
        full = sorted(path for path, size in layout.sizes.items() if size > most and tree_of(path) == tree.id)
        for path in full:
            self._found("overfull", path, f"holds {count(layout.sizes[path], 'document')}, over {most}.")
        # An inbox says nothing of a subject, so the inboxes are divided as one, and into folders beside them.
        unsorted = [each for path in filter(is_inbox, full) for each in layout.documents_within(path)]
        self._cluster(unsorted, tree.id, tree)
        for path in full:
            if not is_inbox(path):
                under = path if layout.may_branch(path) else parent(path)
                self._cluster(layout.documents_within(path), under, tree)

    def _cluster(self, documents: list[Document], under: str, tree: Tree) -> None:
        if not documents:
            return
        texts = [summary(document) for document in documents]
        groups = list(clusters.divide(self.index().vectors(texts), self.settings.ingestion.max_folder_size))
        keywords = clusters.keywords([[texts[row] for row in rows] for rows in groups])
        for rows, words in zip(groups, keywords, strict=True):
            words = _allowed(words, tree) or ["documents"]
            title, gist = self._free_title(under, _title(words)), default_gist(", ".join(words))
            self._propose(Action("cluster", under, tuple(documents[row].id for row in rows), title, gist))

    def _free_title(self, under: str, title: str) -> str:
        titles = (f"{title} {number}".removesuffix(" 1") for number in numbers(1))
        return next(each for each in titles if f"{under}/{folder_name(each)}" not in self._layout.folders)

    def _folders(self, tree: Tree) -> None:
        layout = self._layout
        seeded = Layout(Library(), self.settings.ingestion.max_depth)
        seeded.plant(tree)
        wanted = {folder.id for folder in seeded.folders.values()}
        for path in reversed(layout.folders_within(tree.id)):
            folder, is_top = layout.folders[path], path == tree.id
            if not is_top and layout.is_empty(path) and not (folder.id in wanted or folder.has_notes):
                self._found("empty-folder", path, "holds nothing, or will once the plan is carried out.")
                self._propose(Action("prune", path))
                continue
            if not folder.gist:
                self._found("missing-content", path, "has no gist.")
                gist = tree.organizing_principle if is_top else default_gist(folder.title)
                self._propose(Action("describe", path, gist=gist))
            if not layout.may_branch(parent(path)):
                self._found("tree-rule", path, "is deeper than `ingestion.max_depth`. Move it up.")
            if not is_top and not is_inbox(path):
                self._forbidden_title(path, folder.title, tree)

    def _forbidden_title(self, path: str, title: str, tree: Tree) -> None:
        for breach in dogma.forbidden(tree.dogma, title):
            self._found("dogma", path, f"{breach} in its title.")
            [words] = clusters.keywords([[summary(each) for each in self._layout.documents_within(path)]])
            if allowed := _allowed(words, tree):
                self._propose(Action("rename", path, title=_title(allowed)))
                break

    def _found(self, rule: str, place: str, message: str) -> None:
        self._audit.issues.append(Issue(rule, place, message))

    def _propose(self, action: Action) -> None:
        """An action that would break a rule, or whose folder an earlier one has renamed, is left out."""
        with suppress(FanoError):
            known = self._layout.documents
            labels = tuple(known[name].title if name in known else "" for name in action.documents)
            plan.perform(action, self._layout, self.repository, self.settings)
            self._audit.plan.append(action._replace(labels=labels))


def _allowed(words: list[str], tree: Tree) -> list[str]:
    return [word for word in words if not dogma.forbidden(tree.dogma, word)]


def _title(keywords: list[str]) -> str:
    return ", ".join(keywords[:3]).capitalize()
