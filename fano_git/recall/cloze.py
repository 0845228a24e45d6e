"""A claim with its key term blanked out."""

import re

from fano_git.core.chunk import Chunk
from fano_git.core.sentences import MATHS, prose
from fano_git.core.wording import FUNCTION_WORDS, wording

BLANK = "_____"
_DEFINED = re.compile(
    r"\b(?:called|termed|known as) (?:an? |the )?([\w' -]{2,40})\.$"
    r"|^(?:An? |The )?([\w' -]{2,40}?) (?:is|are|means|refers to)\b"
)


def cloze(chunk: Chunk) -> tuple[str, str]:
    """The prompt and its answer."""
    text, words = chunk.insight, prose(chunk.insight)
    term = _key_term(chunk, words)
    places = [match.span() for match in _whole(term).finditer(words)] if term else []
    if not places:  # it is all formula, or in a script with no spaces
        formula = MATHS.search(text)
        places = [formula.span() if formula else (len(text) // 2, len(text))]
    prompt = text
    for start, end in reversed(places):
        prompt = prompt[:start] + BLANK + prompt[end:]
    return prompt, text[slice(*places[0])]


def is_right(typed: str, answer: str) -> bool:
    given, wanted = wording(typed), wording(answer)
    return bool(wanted.stems) and (given.stems, given.denied) == (wanted.stems, wanted.denied)


def _key_term(chunk: Chunk, words: str) -> str | None:
    """The term defined, or else the last number, or else the longest tag or word."""
    if chunk.type == "definition" and (defined := _DEFINED.search(words)):
        return defined[1] or defined[2]
    tokens = re.findall(r"\w+(?:[.,'’-]\w+)*", re.sub(r"\bXx+\b", " ", words))
    numbers = [token for token in tokens if wording(token).numbers and token.lower() not in ("one", "first")]
    tags = [match[0] for tag in chunk.tags if tag and (match := _whole(tag).search(words))]
    plain = [token for token in tokens if token.lower() not in FUNCTION_WORDS and 2 * len(token) < len(words)]
    return numbers[-1] if numbers else max(tags or plain, key=len, default=None)


def _whole(term: str) -> re.Pattern[str]:
    return re.compile(
        r"(?<!\w)" + "[ -]".join(map(re.escape, re.split("[ -]", term))) + r"s?(?!\w)", re.IGNORECASE
    )
