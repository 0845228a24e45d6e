"""Tags: the terms of a claim that its thread keeps coming back to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from fano_git.core.patterns import word_set
from fano_git.core.sentences import prose
from fano_git.core.wording import FUNCTION_WORDS, stem
from fano_git.extract.english import VERBS
from fano_git.index.embedders import rarity

MAX_TAGS = 3

_NOT_TERMS = (
    FUNCTION_WORDS
    | VERBS
    | word_set(
        """not no all some many more most other same only one two three four five six seven eight nine ten
        between through over under within without during after before like including given called known using
        different various several important specific certain well often always never least less way example
        first second new whenever either neither together own further however therefore across against among
        states says said describes follows holds implies gives whether although though even still much
        thus both hence nobody equal number total whole large small possible"""
    )
)
_AFTER_A_VERB = word_set("a an the their its every each no exactly")
_LEAST_RARITY = 3.5


class Tagger:
    def __init__(self, topic: str, sentences: Iterable[str]) -> None:
        self._uses = Counter(_key(term) for text in (topic, topic, *sentences) for term in _terms(text))

    def tags(self, insight: str) -> tuple[str, ...]:
        """From the claim's own words alone: tags are published, and the rest of a thread is private."""
        chosen: list[str] = []
        used: set[str] = set()
        weights = {term: self._weight(term) for term in _terms(insight)}
        for term in sorted(weights, key=lambda term: -weights[term]):
            if (
                len(chosen) < MAX_TAGS
                and (weights[term] >= _LEAST_RARITY or not chosen)
                and used.isdisjoint(_key(term))
            ):
                chosen.append(tag(" ".join([*term[:-1], _singular(term[-1])])))
                used.update(_key(term))
        return tuple(chosen)

    def _weight(self, term: tuple[str, ...]) -> float:
        uses = self._uses[_key(term)]
        named = term[0][0].isupper()
        if len(term) > 1 and uses < 2 and not named:
            return 0  # words that merely stood side by side
        rarest = max(rarity(word.lower()) for word in term)
        return rarest * (0.6 + 0.2 * min(uses, 4)) * (1.6 if len(term) > 1 else 1) * (1.2 if named else 1)


def tag(text: str) -> str:
    """One spelling for a tag, whoever proposed it: `Fano Plane` and `#fano_plane` are `fano-plane`."""
    return re.sub(r"[\s_]+", "-", re.sub(r"['’]s\b", "", text).strip(" *`\"'.").lstrip("#").lower())[:60]


def _terms(text: str) -> Iterator[tuple[str, ...]]:
    """Each word that could name a thing, and each such pair of neighbours."""
    before: str | None = None
    tokens = re.findall(r"[^\W_][\w'’-]*|[^\w\s]", re.sub(r"</?\w+>|[\u3040-\u9fff]+", ",", prose(text)))
    for position, (word, after) in enumerate(zip(tokens, [*tokens[1:], ""], strict=False)):
        word = re.sub(r"['’]s?$", "", word)
        word = word.lower() if not position and not word.isupper() else word
        usable = (
            re.search(r"[^\W\d_]{3}|[A-Z]\d", word) and word.lower() not in _NOT_TERMS and "xx" not in word
        )
        if (
            usable
            and after not in _AFTER_A_VERB
            and not re.search(r"\w{3}(?:ly|ed|izes|ises|ates|ifies)$", word)
        ):
            if not re.search(r"\w{3}(?:ive|ous|ful|able|ible|ical|est|ing)$", word):
                yield from [(word,), (before, word)] if before else [(word,)]
            before = word
        else:
            before = None


@lru_cache(maxsize=100_000)
def _key(term: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(stem(_singular(word).lower()) for word in term)


def _singular(word: str) -> str:
    if word[0].isupper() or word.endswith(
        ("ss", "us", "is", "ics", "series", "species", "as", "ices", "ses")
    ):
        return word
    return re.sub(r"(?<=[cs]h)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "y", word))
