"""Whether a file's new content is a new document, or a new version of one."""

from collections import defaultdict
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from fano_git.core.document import Document
from fano_git.core.text import fingerprint
from fano_git.store.repository import Repository
from fano_git.trees import likeness
from fano_git.trees.origins import Origins

_SAME_DOCUMENT = 0.5  # of the wording, for a file of the same name from somewhere else
_NOTHING_ALIKE, _ENOUGH_TO_TELL = 0.02, 150  # a share, in at least so many words
_MOST_NAMESAKES = 20


class Incoming(NamedTuple):
    path: Path
    file_hash: str
    document: Document  # with no id yet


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
        alike = [each for each in self._namesakes[path.name] if new.title in ("", each.title)]
        candidates = [known] if known else sorted(alike, key=lambda each: each.source != new.source)
        if not candidates:
            return None
        words = likeness.shingles(new.text)
        share, old = max(
            (likeness.shared(words, likeness.shingles(self._repository.document(each).text)), each)
            for each in candidates[:_MOST_NAMESAKES]
        )
        retitled = new.title not in ("", old.title)
        unrelated = retitled and share < _NOTHING_ALIKE and len(words) > _ENOUGH_TO_TELL
        return None if unrelated or (not known and share < _SAME_DOCUMENT) else old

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
            return old._replace(
                title=new.title,
                text=new.text,
                sha256=new.sha256,
                supersedes=old.sha256,
                tags=new.tags or old.tags,
                chunks_extracted=False,
            )
        name = f"doc_{fingerprint(new.sha256)}"
        while name in self._stored:
            name = f"doc_{fingerprint(name)}"
        return new._replace(id=name)

    def _may_supersede(self, old: Document, path: Path) -> bool:
        return not (old.edited or old.id in self._superseded or self._origins.has_another_source(old, path))
