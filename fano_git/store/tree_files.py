"""Reading the trees from their directories, and writing a new layout back."""

from posixpath import basename

from fano_git.core.document import TREES, Document, Folder, folder_of, parent
from fano_git.core.errors import FanoError, Finding
from fano_git.core.layout import Layout
from fano_git.core.library import Library
from fano_git.core.text import fingerprint
from fano_git.store import document_file, files
from fano_git.store.cache import Cache
from fano_git.store.document_file import README
from fano_git.store.snapshot import Snapshot, has_markdown_suffix, is_markdown
from fano_git.store.transaction import Transaction


def read(source: Snapshot, cache: Cache) -> Library:
    library = Library()
    inside = {path: blob for path, blob in source.blobs.items() if folder_of(path)}
    for folder in {folder_of(path) for path in inside if has_markdown_suffix(path)}:
        while folder and folder not in library.folders:
            library.folders[folder] = Folder(folder, basename(folder).replace("-", " "))
            folder = parent(folder)
    readmes = [path for path in inside if path.endswith(f"/{README}")]
    for path, data in zip(readmes, source.read(readmes), strict=True):
        try:
            said = document_file.parse_folder(files.decode_exactly(data))
            library.folders[folder_of(path)] = library.folders[folder_of(path)]._replace(**said)
        except FanoError as error:
            library.findings.append(Finding(path, error.line, "front-matter", "error", error.message))
    parsed = cache.lookup(
        {path: blob for path, blob in inside.items() if is_markdown(path)}, source.read, _listed
    )
    for path, (document, fault) in parsed.items():
        if fault:
            library.findings.append(Finding(path, fault[0], "front-matter", "error", fault[1]))
        elif document and document.id in library.documents:
            message = f"{library.documents[document.id].path} has the same id. Delete one of the two."
            library.findings.append(Finding(path, 2, "duplicate-id", "error", message))
        elif document:
            library.documents[document.id] = document._replace(path=path)
    known = {*readmes, *(document.path for document in library.documents.values())}
    library.strays.extend(path for path in source.blobs if path not in known and path != f"{TREES}/{README}")
    return library


def save(layout: Layout, transaction: Transaction) -> None:
    """Only what differs from the stored trees is touched."""
    library = layout.library
    before: dict[str, Folder | Document] = {
        **{f"{TREES}/{path}/{README}": folder for path, folder in library.folders.items()},
        **{document.path: document for document in library.documents.values()},
    }
    after: dict[str, Folder | Document] = {
        f"{TREES}/{path}/{README}": each for path, each in layout.folders.items()
    }
    for name, document in layout.documents.items():
        names = [
            basename(document.path),
            document_file.name_for(document),
            f"{fingerprint(name)}.md",
        ]
        paths = (f"{TREES}/{layout.places[name]}/{each}" for each in names if each)
        after[next(path for path in paths if path not in after and _is_free(path, name, layout, before))] = (
            document
        )
    texts = {
        path: _text(node, before, transaction) for path, node in after.items() if before.get(path) != node
    }
    adopted = [path for path in library.strays if path not in layout.strays]
    for path in {*before, *adopted} - after.keys():
        if transaction.exists(path):
            transaction.delete(path)
    for path, text in texts.items():
        if text:
            (transaction.write if path in before or path in adopted else transaction.create)(path, text)
    for path, folder in layout.strays.items():
        if folder != (was := library.holder_of(path)):
            transaction.move(path, f"{TREES}/{folder}{path.removeprefix(f'{TREES}/{was}')}")


def _is_free(path: str, name: str, layout: Layout, before: dict[str, Folder | Document]) -> bool:
    """A document that stays where it is keeps its file's name."""
    holder = before.get(path)
    return path not in layout.strays and (
        not holder or holder.id == name or layout.places.get(holder.id) != folder_of(path)
    )


def _text(node: Folder | Document, before: dict[str, Folder | Document], transaction: Transaction) -> str:
    path = f"{TREES}/{node.path}/{README}" if isinstance(node, Folder) else node.path
    text = transaction.read(path) if path in before and transaction.exists(path) else ""
    if before.get(path) == node:
        return text
    if isinstance(node, Folder):
        return document_file.update_folder(text, node)
    return document_file.update(text, node) if text else document_file.render(node)


def _listed(data: bytes) -> tuple[Document | None, tuple[int, str] | None]:
    if not document_file.is_document(data.decode(errors="replace")):
        return None, None
    try:
        return document_file.parse(files.decode_exactly(data))._replace(text=""), None
    except FanoError as error:
        return None, (error.line, error.message)
