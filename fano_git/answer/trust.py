"""How far a claim or a passage can be trusted, in words."""

import re
from collections.abc import Sequence
from functools import cached_property

from fano_git.core.chunk import DISCARD, RATING_NAMES, Chunk, quoted_passages
from fano_git.core.markdown import without_markup
from fano_git.core.text import gist
from fano_git.core.thread import FOOTNOTE
from fano_git.store.repository import Contents

_TELLING = 20  # characters; a shorter quote turns up anywhere by chance


class Trust:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents

    def of(self, chunk: Chunk) -> str:
        foundation = self.contents.chunks.graph.foundations[chunk.id]
        marks = [RATING_NAMES[chunk.rating]]
        if chunk.blessed or foundation == "weakened":  # "unrated, solid" would sound like praise
            marks.append(foundation)
        return ", ".join([*marks, *self.contents.chunks.graph.marks(chunk)])

    def of_text(self, kind: str, text: str) -> str:
        return unreviewed(kind, [chunk.id for chunk in self.discarded_in(text)])

    def discarded_in(self, text: str) -> list[Chunk]:
        """Those whose words or quote the text has, or that it cites, wherever they were extracted from."""
        if not self.discarded:
            return []
        said, cited = _words(text), {note["name"] for note in FOOTNOTE.finditer(text)}
        return [
            chunk
            for chunk, parts in self.discarded
            if chunk.id in cited or any(part in said for part in parts)
        ]

    @cached_property
    def discarded(self) -> list[tuple[Chunk, list[str]]]:
        fallen = (chunk for chunk in self.contents.chunks.graph.chunks.values() if chunk.rating == DISCARD)
        words = (
            (chunk, set(map(_words, [chunk.insight, *quoted_passages(chunk.quote)]))) for chunk in fallen
        )
        return [(chunk, [part for part in parts if len(part) >= _TELLING]) for chunk, parts in words]


def unreviewed(kind: str, discarded: Sequence[str]) -> str:
    return f"unreviewed {kind}" + (f"; holds the discarded {', '.join(discarded)}" if discarded else "")


def _words(text: str) -> str:
    """Whatever the emphasis, links, punctuation and letter case."""
    return gist(re.sub("[*_]", "", without_markup(text)))
