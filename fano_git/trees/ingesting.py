"""`fano ingest`: read the files, recognise what is known, draft and place the rest, ask, commit."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from fano_git.core.document import Document, Fragment, sha256, tree_of
from fano_git.core.dogma import breaches
from fano_git.core.errors import FanoError, count
from fano_git.core.progress import Progress
from fano_git.core.secrets import sanitised
from fano_git.core.settings import Settings, Tree
from fano_git.core.text import one_line
from fano_git.llm.council import Council
from fano_git.readers import documents
from fano_git.readers.conversation import Skipped
from fano_git.store import tree_files
from fano_git.store.repository import Repository
from fano_git.trees import arranging, drafting
from fano_git.trees.origins import Origins, file_hash
from fano_git.trees.placing import Placement, Placer
from fano_git.trees.versions import Incoming, Versions

if TYPE_CHECKING:
    from fano_git.index.sidecar import Index


class Ingested(NamedTuple):
    id: str
    title: str
    source: str
    status: Literal["new", "version", "unchanged"]
    folder: str
    confidence: float = 1
    reason: str = ""
    fragments: tuple[Fragment, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass
class Ingest:
    documents: list[Ingested] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    commit: str | None = None
    pull_request: str | None = None

    @property
    def changes(self) -> list[Ingested]:
        return [each for each in self.documents if each.status != "unchanged"]


class Destination(NamedTuple):
    tree: str | None = None
    folder: str | None = None
    editable: bool = False
    new: bool = False  # supersede nothing


@dataclass
class Ingester:
    repository: Repository
    settings: Settings
    index: Callable[[], "Index"]
    council: Council | None
    progress: Progress

    def __post_init__(self) -> None:
        self._layout = arranging.layout_of(self.repository, self.settings)
        self._stored = self._layout.library.documents
        self._origins = Origins(self.repository.private)
        self._versions = Versions(self.repository, self._stored, self._origins)
        self._result = Ingest()
        self._warnings: dict[str, list[str]] = {}  # by content
        self._known = {each.sha256: each for each in self._stored.values()}

    def run(self, paths: Iterable[Path], where: Destination, approve: Callable[[Ingest], bool]) -> Ingest:
        with self.repository.transaction() as transaction:
            transaction.require_ready()
        trees = arranging.trees_for(self._layout, self.settings, where.tree)
        read = list(self._read([each for path in paths for each in self._files(path)]))
        drafts = self._completed(list(self._identified(read, where)), trees[0].organizing_principle)
        placer = Placer(self._layout, self.index, self.council)
        placer.prepare([] if where.folder else [each for each in drafts if each.id not in self._stored])
        for number, document in enumerate(drafts, 1):
            self._add(document, self._placement(document, where, trees, placer))
            self.progress("Placing", number, len(drafts))
        self._result.new_folders = sorted(self._layout.folders.keys() - self._layout.library.folders.keys())
        if not drafts or approve(self._result):
            self._commit(drafts)
        return self._result

    def _files(self, path: Path) -> Iterator[tuple[Path, str]]:
        """Each file, with the name by which it is cited."""
        if not path.is_dir():
            yield path, path.name
            return
        folder, found = path.resolve(), False
        for file in documents.sweep(folder, self.repository.git_dir):
            name = file.relative_to(folder).as_posix()
            if file.is_relative_to(self.repository.root / "knowledge"):
                continue
            if file.is_symlink() or not documents.is_document(file):
                reason = "links are not followed" if file.is_symlink() else "not a kind of document"
                self._skip(path / name, reason)
            else:
                found = True
                yield path / name, name
        if not found:
            self._skip(path, "there is no document in this folder.", failed=True)

    def _read(self, files: list[tuple[Path, str]]) -> Iterator[Incoming]:
        """Each file whose content is not stored yet."""
        for number, (path, name) in enumerate(files, 1):
            try:
                documents.require_readable(path)
                if known := self._origins.unchanged(path, self._stored):
                    self._unchanged(self._stored[known], name)
                    continue
                place, digest = path.resolve(), file_hash(path)
                text, title, tags, warnings = documents.read(path)
                source, content = one_line(sanitised(name)), sha256(text)
                document = Document("", title, source=source, sha256=content, tags=tags, text=text)
                incoming, stored = Incoming(place, digest, document), self._known.get(content)
                if stored and not self._versions.relabels(incoming, stored):
                    self._origins.note(place, incoming.origin_of(stored.id))
                    self._unchanged(stored, name)
                else:
                    self._warnings[content] = list(warnings)
                    yield incoming
            except documents.Empty as error:
                self._skip(path, error.message, failed=len(files) == 1)
            except FanoError as error:
                self._skip(path, error.message, failed=True)
            except OSError as error:
                self._skip(path, f"cannot be read: {error.strerror}.", failed=True)
            finally:
                self.progress("Reading", number, len(files))

    def _identified(self, read: list[Incoming], where: Destination) -> Iterator[Document]:
        versions = self._versions
        ids: dict[str, str] = {}  # by content
        for incoming in read:
            content, source = incoming.document.sha256, incoming.document.source
            old = None if where.new else versions.predecessor(incoming)
            if old and versions.is_left_behind(incoming, old):
                self._unchanged(old, source, "a later version is stored")
                continue
            if content in ids:
                self._skip(source, "the same content as another of the files")
            else:
                document = versions.identified(incoming, old)
                ids[content] = document.id
                if old and old.edited:
                    self._warnings[content].append(f"does not supersede {old.id}, which was edited by hand")
                yield document._replace(edit_mode="editable") if where.editable else document
            self._origins.note(incoming.path, incoming.origin_of(ids[content]))

    def _completed(self, drafts: list[Document], principle: str) -> list[Document]:
        def complete(document: Document) -> Document:
            return drafting.completed(document, self.settings, principle, self.council)

        if drafts and self.council:
            self.council.connect()
        done: list[Document] = []
        pool = ThreadPoolExecutor(self.settings.llm.concurrency)
        try:
            for document in (pool.map if self.council else map)(complete, drafts):
                done.append(document)
                self.progress("Splitting", len(done), len(drafts))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return done

    def _placement(
        self, document: Document, where: Destination, trees: list[Tree], placer: Placer
    ) -> Placement:
        if where.folder:
            folder = arranging.named(self._layout, [tree.id for tree in trees], where.folder)
            return Placement(folder, 1, "you named it")
        if document.id in self._stored:
            return Placement(self._layout.places[document.id], 1, "the version before is there")
        fit = [tree for tree in trees if not breaches(tree.dogma, document.text)]
        return placer.place(document, fit or trees[:1])

    def _skip(self, source: Path | str, reason: str, *, failed: bool = False) -> None:
        self._result.skipped.append(Skipped(str(source), reason, failed))

    def _unchanged(self, stored: Document, name: str, reason: str = "") -> None:
        self._result.documents.append(
            Ingested(stored.id, stored.title, name, "unchanged", stored.folder, 1, reason)
        )

    def _add(self, document: Document, placement: Placement) -> None:
        self._layout.put(document, placement.folder)
        warnings = breaches(self.settings.tree(tree_of(placement.folder)).dogma, document.text)
        warnings += self._warnings[document.sha256]
        self._result.documents.append(
            Ingested(
                document.id,
                document.title,
                document.source,
                "version" if document.id in self._stored else "new",
                *placement,
                fragments=document.fragments,
                warnings=tuple(warnings),
            )
        )

    def _commit(self, drafts: list[Document]) -> None:
        """Planning held no lock, so the plan is laid over the trees as they are now."""
        with self.repository.transaction() as transaction:
            if drafts:
                layout = arranging.layout_of(self.repository, self.settings)
                present = {each.sha256 for each in layout.documents.values()} - self._known.keys()
                for document in (each for each in drafts if each.sha256 not in present):
                    if layout.documents.get(document.id) != self._stored.get(document.id):
                        raise FanoError(
                            "another command changed this meanwhile. Run this again.", document.path
                        )
                    layout.put(document, layout.borrow(self._layout, self._layout.places[document.id]))
                tree_files.save(layout, transaction)
                self._result.commit = transaction.commit(f"Ingest {count(len(drafts), 'document')}")
            self._origins.save()
