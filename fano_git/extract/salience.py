"""How likely a sentence is to state something specific that could be checked."""

import math
import re
from collections.abc import Sequence

import numpy as np

from fano_git.core.wording import wording
from fano_git.index import linear
from fano_git.index.embedders import Vectors, local, rarity

_CUES = [
    re.compile(pattern)
    for pattern in (
        r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|half|twice)\b",
        r"\b(?:[Ee]very|[Aa]ny|[Ee]ach|exactly|never|always|only|[Ii]f|when|whenever|than|because)\b",
        r"[=<>≤≥$^]",
        r"\b(?:1\d|20)\d\d\b",
        r"(?<=[a-z,] )[A-Z]",
        r"\(",
        r"\b(?:was|were|had)\b|\w{3}ed\b",
        r"\b(?:such as|including|includes?|called|known as|means|refers to|defined)\b",
        r"\b(?:can|will|would)\b",
        r"\b(?:should|must|needs?|requires?|have to)\b",
        r"\b(?:important|crucial|essential|key|vital|significant|great|best|effective|complex|fascinating|unique|powerful)\b",
        r"\b(?:many|some|several|various|different|variety|numerous)\b",
        r"^There (?:is|are|have|has)\b",
        r"\b(?:[Ww]e|our|us)\b",
        r"\b(?:help|ways?|factors|challenges|benefits|aspects|strategies|depend\w*)\b",
        r"^(?:By |To )?\w+ing\b",
    )
]


def scores(sentences: Sequence[str]) -> list[float]:
    weights = linear.weights("claims")
    return (
        [linear.probability(logit) for logit in features(sentences) @ weights[:-1] + weights[-1]]
        if sentences
        else []
    )


def features(sentences: Sequence[str]) -> Vectors:
    """The sentence's embedding, then its length and surface cues, scaled to weigh about the same."""
    cues = [
        [math.log(len(text)) - 5, *(math.log1p(len(cue.findall(text))) for cue in _CUES), *_jargon(text)]
        for text in sentences
    ]
    return np.hstack([local()(sentences), np.array(cues, np.float32) / 2])


def _jargon(text: str) -> tuple[float, float]:
    """Technical terms are rare words."""
    rarities = sorted(map(rarity, wording(text).words)) or [0.0]
    return sum(rarities) / len(rarities) / 2, sum(rarities[-2:]) / 6
