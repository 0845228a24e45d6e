"""Whether a file's new content is a new document, or a new version of one."""

from collections import defaultdict
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from fano_git.core import gists
from fano_git.core.document import Document
from fano_git.core.text import fingerprint
from fano_git.store.repository import Repository
from fano_git.trees import likeness
from fano_git.trees.origins import Origin, Origins

_SAME_DOCUMENT = 0.5  # of the wording, for a file of the same name from somewhere else
_UNLIKE, _UNLIKE_IF_RETITLED = 0.02, 0.25  # of the shorter text's wording, for a file at the same path
_ENOUGH_TO_TELL = 150  # words
_MOST_NAMESAKES = 20


class Incoming(NamedTuple):
    path: Path
    file_hash: str
    document: Document  # with no id yet

    @property
    def labels(self) -> str:
        return fingerprint(self.document.title, *self.document.tags)

    def origin_of(self, document_id: str) -> Origin:
        return Origin(document_id, self.file_hash, self.document.sha256, self.labels)


class Versions:
    def __init__(self, repository: Repository, stored: dict[str, Document], origins: Origins) -> None:
        self._repository, self._stored, self._origins = repository, stored, origins
        self._superseded: set[str] = set()
        self._namesakes = defaultdict(list)
        for each in stored.values():
            self._namesakes[basename(each.source)].append(each)

    def predecessor(self, incoming: Incoming) -> Document | None:
        """A name proves nothing: every project has a README. Nor does a path such as `download.pdf`."""
        path, _, new = incoming
        origin = self._origins.of.get(str(path))
        known = self._stored.get(origin.document) if origin else None
        if known:
            return None if _is_unrelated(new, self._repository.document(known)) else known
        alike = [
            each
            for each in self._namesakes[path.name]
            if new.title in ("", each.title) and _may_be_one_path(new.source, each.source)
        ]
        if not alike:
            return None
        words = likeness.shingles(new.text)
        share, old = max(
            (likeness.shared(words, likeness.shingles(self._repository.document(each).text)), each)
            for each in sorted(alike, key=lambda each: each.source != new.source)[:_MOST_NAMESAKES]
        )
        return old if share >= _SAME_DOCUMENT else None

    def relabels(self, incoming: Incoming, stored: Document) -> bool:
        """Whether the file that gave this very text now gives it another title or other tags."""
        origin = self._origins.of.get(str(incoming.path))
        changed = origin is not None and origin.document == stored.id and origin.labels != incoming.labels
        return changed and self._may_supersede(stored, incoming.path)

    def is_left_behind(self, incoming: Incoming, old: Document) -> bool:
        """A colleague's later version is not undone by a file that has not changed."""
        origin = self._origins.of.get(str(incoming.path))
        if not old.supersedes or (origin and origin.file_hash != incoming.file_hash):
            return False
        line = f"supersedes: {incoming.document.sha256}"
        return bool(
            self._repository.git.ask("log", "-1", "--format=%h", "--follow", f"-S{line}", "--", old.path)
        )

    def identified(self, incoming: Incoming, old: Document | None) -> Document:
        """A new version keeps its document's id, so that what cites it still does."""
        path, _, new = incoming
        if old and self._may_supersede(old, path):
            self._superseded.add(old.id)
            origin = self._origins.of.get(str(path))
            if origin and origin.labels == incoming.labels:
                new = new._replace(title="", tags=())  # the stored ones may be someone's own
            return _succeeding(self._repository.document(old), new)
        name = f"doc_{fingerprint(new.sha256)}"
        while name in self._stored:
            name = f"doc_{fingerprint(name)}"
        return new._replace(id=name)

    def _may_supersede(self, old: Document, path: Path) -> bool:
        return not (old.edited or old.id in self._superseded or self._origins.has_another_source(old, path))


def _is_unrelated(new: Document, old: Document) -> bool:
    shorter, longer = sorted(map(likeness.shingles, (new.text, old.text)), key=len)
    retitled = new.title not in ("", old.title, gists.stated_title(old.text))
    if len(shorter) <= _ENOUGH_TO_TELL or (new.title and not retitled):
        return False
    return len(shorter & longer) / len(shorter) < (_UNLIKE_IF_RETITLED if retitled else _UNLIKE)


def _may_be_one_path(one: str, other: str) -> bool:
    """A source is named from whichever folder was ingested, so one name may be the end of the other."""
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def _succeeding(old: Document, new: Document) -> Document:
    """A title or a gist that the old text did not give is someone's own, and stays."""
    return old._replace(
        title=old.title if new.title in ("", gists.stated_title(old.text)) else new.title,
        gist="" if old.gist in (gists.gist_of(old.text), old.title) else old.gist,
        source=old.source if _may_be_one_path(new.source, old.source) else new.source,
        text=new.text,
        sha256=new.sha256,
        supersedes=old.supersedes if new.sha256 == old.sha256 else old.sha256,
        tags=new.tags or old.tags,
    )
