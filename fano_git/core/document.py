"""A document, the fragments that it falls into, and the folders that hold it."""

import hashlib
import re
from bisect import bisect_right
from typing import NamedTuple

from fano_git.core import sentences
from fano_git.core.thread import Exchange, Thread

TREES = "knowledge/trees"
PAGE = re.compile(r"^<!-- page (\d{1,5}) -->$", re.MULTILINE)

_FINISHED = re.compile(r"[.!?:。！？][\"'”’)]*\Z|^#[^\n]*\Z", re.MULTILINE)


class Fragment(NamedTuple):
    """It runs from `start` to the start of the next, so no text can fall between two."""

    start: int
    title: str
    depth: int = 1


class Document(NamedTuple):
    id: str
    title: str
    gist: str = ""
    source: str = ""
    sha256: str = ""
    supersedes: str | None = None  # the SHA-256 of the version before
    edit_mode: str = "readonly"
    tags: tuple[str, ...] = ()
    extracted_as: str = ""  # the stamp of the text that claims were extracted from
    fragments: tuple[Fragment, ...] = ()  # none if it is in one piece
    edited: bool = False  # the text no longer has that SHA-256
    text: str = ""  # left out of listings
    path: str = ""

    @property
    def folder(self) -> str:
        return folder_of(self.path)

    @property
    def stamp(self) -> str:
        return sha256(self.text)[:12]

    def parts(self) -> list[tuple[Fragment, str]]:
        fragments = self.fragments or (Fragment(0, self.title),)
        ends = [*(each.start for each in fragments[1:]), len(self.text)]
        return [(each, self.text[each.start : end]) for each, end in zip(fragments, ends, strict=True)]

    def as_thread(self) -> Thread:
        """What extraction reads: exchange N is page N, or where there are no pages, fragment N."""
        texts = _by_page(self.text) if PAGE.match(self.text) else [text for _, text in self.parts()]
        thread = Thread(self.id, self.title, tuple(Exchange("", text) for text in texts), path=self.path)
        done = self.extracted_as == self.stamp
        return thread._replace(chunks_extracted=done, exchanges_extracted=thread.answered if done else 0)


class Folder(NamedTuple):
    path: str  # TREE/NAME/NAME
    title: str
    gist: str = ""
    id: str = ""  # empty for a directory that has no README
    has_notes: bool = False  # someone has written in its README


class Pages:
    """Which page an offset is on."""

    def __init__(self, text: str) -> None:
        marks = list(PAGE.finditer(text)) if PAGE.match(text) else []
        self._starts = [mark.start() for mark in marks]
        self._numbers = [int(mark[1]) for mark in marks]

    def at(self, offset: int) -> int | None:
        return self._numbers[bisect_right(self._starts, offset) - 1] if self._starts else None


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def paged(pages: list[str]) -> str:
    return "\n\n".join(f"<!-- page {number} -->\n{text}".rstrip() for number, text in enumerate(pages, 1))


def folder_of(path: str) -> str:
    return parent(path).removeprefix(TREES).lstrip("/")


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def tree_of(folder: str) -> str:
    return folder.partition("/")[0]


def _by_page(text: str) -> list[str]:
    """A sentence that runs over the end of a page is kept whole, on the page where it starts."""
    pages = [""]
    for page in map(str.strip, PAGE.split(text)[2::2]):
        if pages[-1] and page[:1].islower() and not _FINISHED.search(pages[-1][-200:]):
            end = sentences.spans(page.partition("\n\n")[0].replace("\n", " "))[0][1]
            pages[-1], page = f"{pages[-1]}\n{page[:end]}", page[end:].lstrip()
        pages.append(page)
    return pages
