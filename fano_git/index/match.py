"""Does a description mean this claim? Similarity finds the candidate; this decides.

The decision always uses the local model, on which the weights were fitted.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from fano_git.core.text import gist
from fano_git.core.wording import Wording, disagreement, mutual_overlap, overlap, stem, wording
from fano_git.index import linear
from fano_git.index.embedders import Vectors, local, rarity

# In a small repository the runner-up is far away by chance, which is no evidence for the leader.
_LEAST_RIVAL = 0.5
_UNRELATED = 0.4
_NEAR_COPY = 0.6
_SYNONYM = 0.7
_ARTICLES = ("a", "an", "the")
CONSIDERED = 5


class Candidate(NamedTuple):
    description: str
    claim: str
    runner_up: str = ""  # the next most similar claim

    @classmethod
    def best(cls, description: str, ranked: Sequence[str]) -> "Candidate":
        """A claim that contradicts the description is no rival, however similar."""
        rivals = (claim for claim in ranked[1:] if not disagreement(wording(description), wording(claim)))
        return cls(description, ranked[0], next(rivals, ranked[-1] if len(ranked) >= CONSIDERED else ""))


def scores(candidates: Sequence[Candidate]) -> list[float]:
    """The probability that each description means its claim."""
    weights = linear.weights("links")

    def score(candidate: Candidate, row: list[float] | None) -> float:
        if gist(candidate.description) == gist(candidate.claim):
            return 1.0
        return linear.probability(np.array(row) @ weights[:-1] + weights[-1]) if row else 0.0

    return list(map(score, candidates, features(candidates)))


def features(candidates: Sequence[Candidate]) -> list[list[float] | None]:
    """None where a link is out of the question."""
    embed = local()
    embed([text for candidate in candidates for text in candidate])
    possible = [_possible(candidate) for candidate in candidates]
    texts = [
        text for candidate, kept in zip(candidates, possible, strict=True) if kept for text in candidate[:2]
    ]
    embed([word for text in texts for word in wording(text).words])
    return [
        _features(candidate) if kept else None for candidate, kept in zip(candidates, possible, strict=True)
    ]


def alignment(asked: Wording, offered: Wording) -> tuple[Vectors, Vectors]:
    """For each word asked: how well some word offered matches it, from 0 to 1, and how rare it is."""
    embed = local()
    alike = np.clip((embed(asked.words) @ embed(offered.words).T - 0.35) * 2, 0, 1).max(axis=1)
    alike[np.isin(asked.stems, offered.stems)] = 1
    return alike, np.array([rarity(word) for word in asked.words], np.float32)


def _possible(candidate: Candidate) -> bool:
    asked, offered = wording(candidate.description), wording(candidate.claim)
    description, claim = local()(candidate[:2])
    related = bool(asked.words and offered.words) and description @ claim >= _UNRELATED
    return related and not disagreement(asked, offered)


def _features(candidate: Candidate) -> list[float] | None:
    asked, offered = wording(candidate.description), wording(candidate.claim)
    description, claim, runner_up = local()(candidate)
    cosine = float(description @ claim)
    margin = min(0.3, cosine - max(float(description @ runner_up), _LEAST_RIVAL))

    alike, weight = alignment(asked, offered)
    matched = float(alike @ weight)

    covered = overlap(asked, offered)
    length = min(1, len(asked.tokens) / len(offered.tokens))
    copied = Indel.normalized_similarity(asked.tokens, offered.tokens)
    common = [1, cosine, margin, matched / weight.sum(), covered, length, math.log1p(matched)]
    # In a near copy, the little that differs is the point. In a paraphrase, differences are expected.
    unmatched, usurped = 1 - alike.min(), _usurped(asked, offered)
    if copied >= _NEAR_COPY and any(pair[::-1] in usurped for pair in usurped):
        return None  # moving a phrase keeps a sentence's meaning; exchanging two words seldom does
    if (
        alike[0] < _SYNONYM
        and asked.stems[1:2] == offered.stems[1:2] != ()
        and asked.stems[0] != offered.stems[0]
    ):
        return None  # the same thing said of another subject
    near = [*common, copied, unmatched, bool(usurped) * (1 - unmatched)]
    far = [*common, length * ((1 - alike) * weight).max()]
    if copied >= _NEAR_COPY or mutual_overlap(asked, offered) >= 0.8:
        return [*near, *[0.0] * len(far)]
    return [*[0.0] * len(near), *far]


def _usurped(one: Wording, other: Wording) -> set[tuple[str, str]]:
    """Where shared words come in another order: each with the word that has taken its place."""
    shared = set(one.stems) & set(other.stems)
    if [word for word in one.stems if word in shared] == [word for word in other.stems if word in shared]:
        return set()
    ours, theirs = ([stem(token) for token in each.tokens if token not in _ARTICLES] for each in (one, other))
    found = set()
    for step in (1, -1):  # a place is known by the word before it, or by the word after
        mine, yours = ({*pairwise(["", *stems[::step]])} for stems in (ours, theirs))
        found |= {
            (word, rival)
            for beside, word in mine - yours
            for same, rival in yours - mine
            if beside == same and beside not in ("and", "or") and {word, rival} <= shared
        }
    return found
