"""Keyword scores, from SQLite's full-text search."""

import math
import re
import sqlite3
from itertools import chain, pairwise
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

from fano_git.core.text import normalise
from fano_git.core.wording import FUNCTION_WORDS

# The vowels of Indic scripts are marks, and by default would divide words.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories ''L* N* Co M*''"

_MOST_TERMS = 64
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


def searchable(text: str) -> str:
    """Scripts with no spaces between words are indexed by the character, and `userName` by its words too."""
    if _HUMP.search(text):
        text += "".join(f" {_HUMP.sub(' ', word)}" for word in re.findall(r"\w+", text) if _HUMP.search(word))
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", normalise(text))


def terms(query: str) -> list[str]:
    """Only letters and digits reach SQLite, so nothing in a query can act as an operator."""
    spelt = "".join(each if category(each)[0] in "LNM" else " " for each in normalise(query).lower())
    words = _UNSPACED.sub(r" \g<0> ", spelt).split()
    runs = re.findall(f"{_UNSPACED.pattern}+", spelt)
    pairs = [" ".join(pair) for run in runs for pair in (pairwise(run) if run[1:] else [run])]
    # Inside a sentence, a capital makes a name of a small word: "in May", "the WHO".
    small = FUNCTION_WORDS - {name.lower() for name in re.findall(r"(?<=[a-z\d,] )[A-Z]\w+", query)}
    telling = [word for word in words if word not in small and not _UNSPACED.match(word)]
    return list(dict.fromkeys([*telling, *pairs] or words))[:_MOST_TERMS]


def scores(
    database: sqlite3.Connection, table: str, rows: NDArray[np.int64], asked: list[str]
) -> NDArray[np.float32]:
    """BM25 for each of the table's rows, over that of a row of usual length which has each term once.

    On that scale a score means the same for any query and in any repository.
    """
    found = np.zeros(len(rows), np.float32)
    ideal = 0.0
    for term in asked:
        cursor = database.execute(
            f"select rowid, -bm25({table}) from {table} where {table} match ?", [f'"{term}"']
        )
        matches = np.fromiter(chain.from_iterable(cursor), np.float64).reshape(-1, 2)
        odds = (len(rows) - len(matches) + 0.5) / (len(matches) + 0.5)
        # SQLite gives no weight to a term that half the rows have, which in a small repository is most terms.
        weight = math.log1p(odds)
        found[rows.searchsorted(matches[:, 0])] += matches[:, 1] / max(math.log(odds), 1e-6) * weight
        ideal += weight
    return found / (ideal or 1)
