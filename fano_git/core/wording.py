"""A statement as words, and the differences of wording that embeddings cannot see.

MiniLM puts "is self-dual" and "is not self-dual" at a cosine of 0.98.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fano_git.core.patterns import word_set
from fano_git.core.text import normalise

FUNCTION_WORDS = word_set(
    """a an the this that these those it its they them their he him his she her we us our you your i me my
    is are was were be been being am has have had having do does did done will would shall should can could
    may might must of in on at to for from by with as into onto about and or but if then than so such which
    who whom whose what when where why how there here also just very s up out via per while because since
    exactly precisely really actually indeed itself themselves fact any each every"""
)
_NEGATIONS = word_set("not no never none nothing nobody neither nowhere cannot without non lack lacks lacked")
_DIRECTIONS = word_set("from to into by of for in on with")
_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBERS = {
    **{word: str(value) for value, word in enumerate(_CARDINALS.split())},
    **{word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)},
    **{word: str(value * 10) for value, word in enumerate(_TENS.split(), 3)},
    "twice": "2",
    "dozen": "12",
    "thousand": "1e3",
    "million": "1e6",
    "billion": "1e9",
    "trillion": "1e12",
}
_TOKEN = re.compile(r"(?:(?<![\w)\]-])-)?\d+(?:,\d{3}\b)*(?:\.\d+)?|[^\W\d_]+|[<>≤≥⊂⊃∈+]")
_ENDING = re.compile(
    r"(?<=\w{3})(?:ations?|ities|ity|ness|ments?|ings?|ions?|ies|ied|ed|es|ly|(?<![su])s|y|e)$"
)
_NEGATED_CLAUSE = re.compile(rf"\b(?:{'|'.join(_NEGATIONS)})\b.*?(?=[,;.] | but | because | so |$)")
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "non", "anti", "a", "de", "mis")
_OPPOSITES = """
    increase,raise,accelerate,rise,grow,gain,boost,improve/decrease,reduce,reduction,lower,fall,drop,worsen
    more,higher,greater,larger,above,>,≥/less,fewer,lower,smaller,below,<,≤ maximum,most/minimum,least
    large,big,largest,major/small,smallest,minor high,highest/low,lowest long,longest/short,shortest
    before,earlier,early,precede/after,later,late,follow open/closed odd/even true,correct/false,wrong
    positive/negative win,won,succeed,success,pass,gain/lose,lost,fail,failure all,always/some,sometimes
    cause,promote,activate,enable/prevent,inhibit,block allow,permit,support,accept/forbid,ban,oppose,reject
    include,inside,inner,internal/exclude,outside,outer,external converge/diverge same,equal,similar/different
    strong/weak good,best,better/bad,worst,worse hot,warm/cold,cool prime/composite upper,top/lower,bottom
    start,begin,first/end,stop,last easy,simple/hard,difficult,complex old/new,young common,many/rare,few
    injective/surjective union/intersection public/private fast,faster/slow,slower north/south east/west
    buy,import/sell,export necessary/sufficient left/right grow,expand/shrink,contract,decline
"""


class Wording(NamedTuple):
    words: tuple[str, ...]  # the content words in order, as written
    stems: tuple[str, ...]
    numbers: tuple[str, ...]
    denied: frozenset[str] | None  # the stems within reach of a negation; None if there is no negation
    tokens: tuple[str, ...]  # every word


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return _ENDING.sub("", word)


_OPPOSED = {
    (stem(one), stem(other))
    for pair in _OPPOSITES.split()
    for sides in (pair.split("/"), pair.split("/")[::-1])
    for one in sides[0].split(",")
    for other in sides[1].split(",")
    if one != other
}


@lru_cache(maxsize=20_000)
def wording(text: str) -> Wording:
    plain = re.sub(r"\\(?:neq?|notin)\b|n't\b|!=|[≠∉]", " not ", normalise(text).lower())
    plain = re.sub(
        r"\bnot (?:only|just)\b|(?<=\d)(?:st|nd|rd|th)\b|\\(?:math\w+|text\w*|left|right)", " ", plain
    )
    plain = re.sub(r"\b(?:ca|wo) +not\b|\b(?:other|rather) than\b|\bfail(?:s|ed)? to\b", "not", plain)
    tokens = [_NUMBERS.get(token, token.replace(",", "")) for token in _TOKEN.findall(plain)]
    words = tuple(token for token in tokens if token not in FUNCTION_WORDS and token not in _NEGATIONS)
    return Wording(
        words,
        stems=tuple(map(stem, words)),
        numbers=tuple(word for word in words if word[-1].isdigit()),
        denied=_denied(plain),
        tokens=tuple(tokens),
    )


def _denied(plain: str) -> frozenset[str] | None:
    clauses = _NEGATED_CLAUSE.findall(plain)
    return frozenset(stem(word) for word in _TOKEN.findall(" ".join(clauses))) if clauses else None


def overlap(part: Wording, whole: Wording) -> float:
    """The share of one statement's content words that the other has."""
    return len(set(part.stems) & set(whole.stems)) / len(set(part.stems)) if part.stems else 0.0


def mutual_overlap(one: Wording, other: Wording) -> float:
    """High only if neither statement says much that the other does not."""
    return min(overlap(one, other), overlap(other, one))


def disagreement(one: Wording, other: Wording, *, order: bool = True) -> str | None:
    """How two statements on one subject part ways, if they do. Word order is the weakest sign."""
    if _denies(one, other) or _denies(other, one):
        return "a negation"
    if Counter(one.numbers) - Counter(other.numbers) and Counter(other.numbers) - Counter(one.numbers):
        return "a number"
    ours, theirs = set(one.stems) - set(other.stems), set(other.stems) - set(one.stems)
    if any(_opposed(mine, yours) for mine in ours for yours in theirs):
        return "an opposite word"
    if order and _exchanged(one, other):
        return "which thing is which"
    return None


def contradicts(one: str, other: str) -> bool:
    """Whether two statements say much the same, but for a negation, a number or an opposite word."""
    ours, theirs = wording(one), wording(other)
    return mutual_overlap(ours, theirs) >= 0.5 and bool(disagreement(ours, theirs, order=False))


def _denies(one: Wording, other: Wording) -> bool:
    """A negation counts unless it is an aside about something that the other does not mention."""
    if one.denied is None or other.denied is not None:
        return False
    aside = len(one.stems) > len(other.stems) + 2 and not one.denied.intersection(other.stems)
    return not aside or not one.denied.intersection(one.stems)


def _opposed(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    negated = len(shorter) > 3 and longer.endswith(shorter) and longer[: -len(shorter)] in _NEGATING_PREFIXES
    return negated or (one, other) in _OPPOSED


def _exchanged(one: Wording, other: Wording) -> bool:
    """Whether two words have changed places around a third, as in "A causes B" and "B causes A"."""
    if mutual_overlap(one, other) < 0.7:
        return False
    once = [word for word in one.stems if one.stems.count(word) == other.stems.count(word) == 1]
    places = [other.stems.index(word) for word in once]
    crossed = any(max(places[:n]) > place > min(places[n + 1 :]) for n, place in enumerate(places[1:-1], 1))
    if ("by" in one.tokens) != ("by" in other.tokens):  # the passive voice crosses them and means the same
        return False
    # "From London to Paris" and "to London from Paris" keep their order.
    ours, theirs = set(pairwise(one.tokens)), set(pairwise(other.tokens))
    moved = [(lead, word) for lead, word in ours - theirs if lead in _DIRECTIONS]
    return crossed or any({(a, y), (b, x)} <= theirs - ours for a, x in moved for b, y in moved)
