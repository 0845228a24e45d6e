"""Reading the trees from their directories, and writing a new layout back."""

from collections.abc import Iterable
from dataclasses import replace
from posixpath import basename

from fano_git.core.document import TREES, Document, Folder, folder_of, parent
from fano_git.core.errors import FanoError
from fano_git.core.layout import Layout
from fano_git.core.library import Library
from fano_git.core.text import fingerprint
from fano_git.store import document_file, files, listings
from fano_git.store.cache import Cache
from fano_git.store.document_file import README
from fano_git.store.snapshot import Snapshot, has_markdown_suffix
from fano_git.store.transaction import Transaction

_Files = dict[str, Folder | Document]  # by the path of its file


def read(source: Snapshot, cache: Cache) -> Library:
    inside = replace(source, blobs={path: blob for path, blob in source.blobs.items() if folder_of(path)})
    library = Library(_implied_folders(inside.blobs))
    readmes = [path for path in inside.blobs if path.endswith(f"/{README}")]
    for path, data in zip(readmes, source.read(readmes), strict=True):
        try:
            said = document_file.parse_folder(files.decode_exactly(data))
            library.folders[folder_of(path)] = library.folders[folder_of(path)]._replace(**said)
        except FanoError as error:
            library.findings.append(listings.unreadable(path, error.line, error.message))
    for path, (document, fault) in inside.parsed(cache, _listed).items():
        if fault:
            library.findings.append(listings.unreadable(path, *fault))
        elif document and document.id in library.documents:
            library.findings.append(listings.duplicate(path, library.documents[document.id].path))
        elif document:
            library.documents[document.id] = document._replace(path=path)
    known = {f"{TREES}/{README}", *readmes, *(document.path for document in library.documents.values())}
    library.strays.extend(path for path in source.blobs if path not in known)
    return library


def save(layout: Layout, transaction: Transaction) -> None:
    """Only what differs from the stored trees is touched."""
    library = layout.library
    before: _Files = {_readme(path): folder for path, folder in library.folders.items()}
    before |= {document.path: document for document in library.documents.values()}
    after: _Files = {_readme(path): folder for path, folder in layout.folders.items()}
    for document in layout.documents.values():
        after[_path_for(document, layout, before, after)] = document
    # All are read before any is written, since one file may take the place of another.
    texts = {
        path: _text(node, before, transaction) for path, node in after.items() if before.get(path) != node
    }
    adopted = [path for path in library.strays if path not in layout.strays]
    existing = {*before, *adopted}
    for path in existing - after.keys():
        if transaction.exists(path):
            transaction.delete(path)
    for path, text in texts.items():
        if text and path in existing:
            transaction.write(path, text)
        elif text:
            transaction.create(path, text)
    for path, folder in layout.strays.items():
        if folder != (was := library.holder_of(path)):
            transaction.move(path, f"{TREES}/{folder}" + path.removeprefix(f"{TREES}/{was}"))


def _implied_folders(paths: Iterable[str]) -> dict[str, Folder]:
    """Each directory with Markdown in it or under it, titled by its name until a README says more."""
    folders: dict[str, Folder] = {}
    for folder in {folder_of(path) for path in paths if has_markdown_suffix(path)}:
        while folder and folder not in folders:
            folders[folder] = Folder(folder, basename(folder).replace("-", " "))
            folder = parent(folder)
    return folders


def _readme(folder: str) -> str:
    return f"{TREES}/{folder}/{README}"


def _path_for(document: Document, layout: Layout, before: _Files, taken: _Files) -> str:
    """A document keeps its file's name, unless one that stays in the folder has that name."""
    folder = layout.places[document.id]

    def is_free(path: str) -> bool:
        holder = before.get(path)
        held = holder and holder.id != document.id and layout.places.get(holder.id) == folder
        return not (held or path in taken or path in layout.strays)

    names = [basename(document.path), document_file.name_for(document), f"{fingerprint(document.id)}.md"]
    return next(filter(is_free, (f"{TREES}/{folder}/{name}" for name in names if name)))


def _text(node: Folder | Document, before: _Files, transaction: Transaction) -> str:
    path = _readme(node.path) if isinstance(node, Folder) else node.path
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
