"""Which mathematical symbols a sentence uses without saying what they stand for."""

import re

from fano_git.core.patterns import caseless
from fano_git.core.sentences import CODE, MATHS

_GREEK = "alpha|beta|gamma|delta|(?:var)?epsilon|theta|lambda|mu|nu|xi|rho|sigma|tau|(?:var)?phi|psi|omega"
# The number systems, and names such as S_4, GF(2) and E8, mean the same everywhere.
_NAMED = re.compile(
    r"\\mathbb\s*\{?\w\}?|\\(?:text|operatorname|mathrm|begin|end)\s*\{[^{}]*\}|\b[A-Z](?:_\{?\d+\}?|[₀-₉]+)|\bO\([^()]*\)"
    r"|\b(?:i\.e|e\.g)\.|['’][st]\b|\b[A-Za-z](?=-[a-z]{3}|\. [A-Z])|\b[NZQRC](?=\^|/\w*Z)|°[CF]"
)
_SYMBOL = re.compile(rf"\\(?i:{_GREEK})\b|(?<![^\W\d_])(?<!\\)[A-Za-zα-ορ-ωΑ-Ω](?![^\W_])")
_WORD_NOT_SYMBOL = re.compile(
    r"(?:^|(?<=[:.] ))A(?= \w)|\ba(?= (?!and\b|or\b|is\b|in\b|be\b)[\w$\\\"'(\[])|\bI(?= [a-z])"
)
_THING = r"(?:§\d+§|[A-Za-zα-ωΑ-Ω](?![^\W\d_])\S*)"
_THINGS = rf"({_THING}(?:(?:,| and|, and)? {_THING})*)"
_KIND = r"(?:(?!(?:the|of|in|on|to|is|if|that|and|with|containing|by|from)\b)(?:§\d+§-)?[a-z-]{3,} ){1,4}"
_INTRODUCED = caseless(
    rf"\b(?:an?|any|every|each|all|some|two|no|exists?|given|of|and|for|many|between) {_KIND}{_THINGS}",
    rf"\b(?:any|every|each|all|some|exists?) {_THINGS}",
    rf"(?:\b(?:if|when|where|and|let|whenever)|,) {_THINGS} "
    r"(?:is|are|be|denotes?) (?:an?|the|any|two|\w+s)\b",
    rf"\bof (?:order|degree|dimension|length|size) {_THINGS}",
    rf"\b(?:with|as) {_THINGS}(?= [a-z]{{3,}}s\b)",  # "with n vertices", "as n grows"
    rf"^an? (?:[a-z-]+ ){{1,3}}(?:of|on|for) {_THINGS} is an? ",  # "A basis of G is a ..."
)
_CONSTANTS = {"e"}
_INDICES = set("ijkn")
_MATHEMATICAL = re.compile(
    r"\b(?:[Ll]et|[Ss]uppose|If|Since) [A-HJ-Zb-z]'? (?:be|is|has|and|does)\b"
    r"|\b[A-Za-z]\)? ?[=∈⊆≤≥<>] ?[\w({]|\w\^[\w({]|\b[a-zA-Z]_[\w{]\b"
)


def is_mathematical(text: str) -> bool:
    """Elsewhere a lone letter is a name: vitamin D, T cells."""
    text = CODE.sub("", text)
    return bool(MATHS.search(text) or _MATHEMATICAL.search(text))


def free(sentence: str) -> tuple[set[str], set[str]]:
    """The symbols that the sentence does not introduce, and those that it does."""
    formulas: list[str] = []

    def hold(match: re.Match[str]) -> str:
        # In a formula, "nk" is two symbols.
        formulas.append(re.sub(r"(?<![\\A-Za-z{])([A-Za-z])([a-z])\b", r"\1 \2", match[0]))
        return f"§{len(formulas) - 1}§"

    def symbols(part: str) -> set[str]:
        restored = re.sub(r"§(\d+)§", lambda match: formulas[int(match[1])], part)
        return set(_SYMBOL.findall(_NAMED.sub(" ", restored)))

    text = MATHS.sub(hold, CODE.sub("code", sentence.replace("§", "")))
    text = _WORD_NOT_SYMBOL.sub("an", text)
    bound: set[str] = set()
    for start in (word.start() for word in re.finditer(r"\b\w|,", text)):
        if match := _INTRODUCED.match(text, start):
            # In "every $g \in G$" only g is new.
            named = re.sub(
                r"§(\d+)§",
                lambda held: re.split(r"\\in\b|\\subset|[=:<>]", formulas[int(held[1])])[0],
                match[match.lastindex or 0],
            )
            bound |= symbols(named)
    return symbols(text) - bound - _CONSTANTS - (_INDICES if bound else set()), bound
