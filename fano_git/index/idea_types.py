"""The type of an idea: by its cue words if it has any, and otherwise by its embedding."""

from collections.abc import Sequence

import numpy as np

from fano_git.core.chunk import TYPES
from fano_git.core.type_cues import cued_type
from fano_git.index import linear
from fano_git.index.embedders import local

# A question always has a cue.
UNCUED = tuple(kind for kind in TYPES if kind != "question")
# Most sentences are facts, so another type must be clearly the likeliest.
_LEAST_PROBABILITY = 0.4
# The weights know nothing of longer sentences, which are also the slow ones to embed.
_MOST_WORDS = 25


def classify(statements: Sequence[str]) -> list[str]:
    cued = [cued_type(statement) for statement in statements]
    plain = [
        text
        for text, kind in zip(statements, cued, strict=True)
        if not kind and len(text.split()) <= _MOST_WORDS
    ]
    weights = linear.weights("types")
    odds = np.exp(local()(plain) @ weights[:-1] + weights[-1])
    likeliest = {
        text: UNCUED[row.argmax()]
        for text, row in zip(plain, odds, strict=True)
        if row.max() > _LEAST_PROBABILITY * row.sum()
    }
    return [kind or likeliest.get(text, "fact") for text, kind in zip(statements, cued, strict=True)]


def filled_in(statements: Sequence[str], given: Sequence[str | None]) -> list[str]:
    """Each given type, or where there is none, the one classified."""
    found = iter(classify([text for text, kind in zip(statements, given, strict=True) if not kind]))
    return [kind or next(found) for kind in given]
