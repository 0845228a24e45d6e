"""Which of this machine's files each document came from. It is kept out of git, since it names paths."""

import contextlib
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from fano_git.core.document import Document
from fano_git.store import files
from fano_git.store.repository import Repository


class Origin(NamedTuple):
    document: str
    file_hash: str
    sha256: str  # of the text that the file gave
    labels: str = ""  # a fingerprint of the title and tags that it gave


class Origins:
    def __init__(self, private: Path) -> None:
        self._file = private / "origins.json"
        self.of: dict[str, Origin] = {}
        self._paths: defaultdict[str, set[str]] = defaultdict(set)
        self._noted: dict[str, Origin] = {}
        for path, origin in self._stored().items():
            self.of[path] = origin
            self._paths[origin.document].add(path)

    def note(self, path: Path, origin: Origin) -> None:
        self.of[str(path)] = self._noted[str(path)] = origin
        self._paths[origin.document].add(str(path))

    def unchanged(self, path: Path, stored: Mapping[str, Document]) -> str | None:
        """The id of the document that is this file as it is now."""
        origin = self.of.get(str(path.resolve()))
        if not origin or origin.document not in stored:
            return None
        return origin.document if _still_gives(path, origin, stored[origin.document]) else None

    def gave_one_of(self, path: Path, stored: Mapping[str, Document]) -> bool:
        origin = self.of.get(str(path.resolve()))
        return origin is not None and origin.document in stored

    def has_another_source(self, document: Document, path: Path) -> bool:
        """Whether some other file still gives this document as it is."""
        others = self._paths[document.id] - {str(path)}
        return any(_still_gives(Path(other), self.of[other], document) for other in others)

    def save(self) -> None:
        """The caller holds the lock."""
        if self._noted:
            files.replace(self._file, json.dumps(self._stored() | self._noted).encode())

    def _stored(self) -> dict[str, Origin]:
        with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
            return {path: Origin(*fields) for path, fields in json.loads(self._file.read_bytes()).items()}
        return {}


def sort_out(paths: Iterable[Path], repository: Repository) -> tuple[list[Path], list[str], list[Path]]:
    """Of what `fano extract` is given: the files to import, stored documents' ids, and files to ingest."""
    library, origins = repository.library(), Origins(repository.private)
    stored = library.documents
    ids = {repository.root / each.path: each.id for each in stored.values()}
    names = {*stored, *(basename(each.source) for each in stored.values())}
    to_import, documents, to_ingest = [], [], []
    for path in paths:
        if name := ids.get(path.resolve()) or origins.unchanged(path, stored):
            documents.append(name)
        elif not path.exists() and (str(path) in names or str(path).startswith("doc_")):
            documents.append(library.find(str(path)).id)
        elif path.suffix.lower() == ".pdf" or origins.gave_one_of(path, stored):
            to_ingest.append(path)
        else:
            to_import.append(path)
    return to_import, documents, to_ingest


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _still_gives(path: Path, origin: Origin, document: Document) -> bool:
    return origin.sha256 == document.sha256 and path.is_file() and file_hash(path) == origin.file_hash
