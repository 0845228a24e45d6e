"""Scoring every section for a query, by keywords and by meaning together."""

import re
import sqlite3
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from fano_git.core import markdown, sentences
from fano_git.index import keywords
from fano_git.index.embedders import Vectors

# Each signal is taken for the whole section and for its best passage. docs/figures.md has the measurements.
_SECTION_WORDS, _PASSAGE_WORDS = 0.2, 0.13
_SECTION_MEANING, _PASSAGE_MEANING = 0.27, 0.4
_LONGEST_SENTENCE = 300
_MOST_TIED = 1000
_UNRELATED = 0.25  # a cosine, below which a section with none of the query's words is no hit


class Entry(NamedTuple):
    kind: str
    owner: str
    part: int | None


class Ranked(NamedTuple):
    entry: Entry
    score: float
    row: int


class Excerpt(NamedTuple):
    """A section, and where its best passage is."""

    title: str
    text: str
    start: int
    end: int
    page: int | None

    def around(self, margin: int) -> str:
        """The passage with the rest of its sentences, and others that lie within the margin."""
        first = max(0, self.start - margin - _LONGEST_SENTENCE)
        window = self.text[first : self.end + margin + _LONGEST_SENTENCE]
        unwrapped = re.sub(r"(?<=\S)\n(?=\S)", " ", window)
        spans = [(first + start, first + end) for start, end in sentences.spans(unwrapped)]
        near = [
            (start, end)
            for start, end in spans
            if (end > self.start and start < self.end)
            or (start >= self.start - margin and end <= self.end + margin)
        ]
        start, end = (near[0][0], near[-1][1]) if near else (self.start, self.end)
        return markdown.excerpt(self.text, start, end)


class Matrix:
    """The catalogue's vectors, in memory. An exact search of 100,000 takes a hundredth of a second."""

    def __init__(self, database: sqlite3.Connection, generation: str) -> None:
        self.generation = generation
        rows = database.execute("select id, spread, kind, owner, part from sections order by id").fetchall()
        self._rows = rows
        self.sections = np.array([row[0] for row in rows], np.int64)
        self.spreads = np.array([row[1] for row in rows], np.float32)
        pairs = database.execute(
            "select id, section from passages indexed by passages_by_section order by section, id"
        )
        self.passages, owners = np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2).T.copy()
        self.firsts = owners.searchsorted(self.sections)  # where each section's passages start
        [size] = database.execute("select length(vector) from passages").fetchone() or [4]
        blobs = chain.from_iterable(database.execute("select vector from passages order by id"))
        self.vectors = np.fromiter(blobs, f"V{size}", len(owners)).view(np.float32).reshape(-1, size // 4)

    def entry(self, row: int) -> Entry:
        return Entry(*self._rows[row][2:])


class Ranking:
    def __init__(self, database: sqlite3.Connection, matrix: Matrix, query: str, vector: Vectors) -> None:
        self._database, self._matrix = database, matrix
        self._scores = self._passages = np.zeros(0, np.float32)
        if not (len(matrix.sections) and query):
            return
        asked = keywords.terms(query)
        # Unlike a matrix product, this wakes no threads, which cost more than they save here.
        cosines = np.einsum("ij,j->i", matrix.vectors, vector)
        words = keywords.scores(database, "section_words", matrix.sections, asked)
        passage_words = keywords.scores(database, "passage_words", matrix.passages, asked)
        self._passages = _PASSAGE_MEANING * cosines + _PASSAGE_WORDS * passage_words
        related = (words > 0) | (np.maximum.reduceat(cosines, matrix.firsts) >= _UNRELATED)
        self._scores = related * (
            _SECTION_WORDS * words
            + _SECTION_MEANING * np.add.reduceat(cosines, matrix.firsts) / matrix.spreads
            + np.maximum.reduceat(self._passages, matrix.firsts)
        )

    def __iter__(self) -> Iterator[Ranked]:
        """Best first. Ties go by name, so that the order does not depend on the catalogue's history."""
        rows = np.flatnonzero(self._scores > 0)
        rows = rows[np.argsort(-self._scores[rows])]
        scores = self._scores[rows].astype(float).round(4)
        start = 0
        while start < len(rows):
            score = float(scores[start])
            end = start + int((scores[start : start + _MOST_TIED] == score).sum())
            tied = [Ranked(self._matrix.entry(row), score, int(row)) for row in rows[start:end]]
            yield from sorted(tied, key=lambda each: (each.entry.kind, each.entry.owner, each.row))
            start = end

    def excerpt(self, ranked: Ranked) -> Excerpt:
        first, *following = self._matrix.firsts[ranked.row : ranked.row + 2]
        best = first + self._passages[first : following[0] if following else None].argmax()
        joined = "select title, text, first, last, page from passages join sections on section = sections.id"
        found = self._database.execute(f"{joined} where passages.id = ?", [int(self._matrix.passages[best])])
        return Excerpt(*found.fetchone())
