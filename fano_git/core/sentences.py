"""The one sentence splitter: sentencex, with mathematics, code and links hidden from it."""

import re
from collections.abc import Callable

import sentencex

MATHS = re.compile(
    r"\$\$.{1,2000}?\$\$|\\\[.{1,2000}?\\\]|\\\(.{1,1000}?\\\)"
    r"|\\begin\{(?P<environment>\w+\*?)\}.{1,2000}?\\end\{(?P=environment)\}"
    # Pandoc's rule, which keeps "$5 and $10" money.
    r"|(?<![\\A-Z])\$(?!\s)[^$`]{1,1000}(?<![\s\\])\$(?!\d|[A-Z]{2})|\$ [^$\n]{0,200}[\\^_=][^$\n]{0,200} \$",
    re.DOTALL,
)
CODE = re.compile(r"``.{1,1000}?``|`[^`\n]{1,1000}`")
_OPAQUE = re.compile(
    rf"{CODE.pattern}|{MATHS.pattern}|\[[^\[\]\n]{{0,300}}\]\([^\s()]{{0,2000}}\)|https?://\S*[^\s.,;:!?)]",
    re.DOTALL,
)
_NOT_AN_END = re.compile(
    r"\b(?i:Thm|Lem|Prop|Cor|Def|Defn|Eqs?|Eqn|Figs?|Secs?|Ch|Chap|Refs?|Tab|Vol|(?-i:No)|Ex|Alg|pp?)"
    r"\.(?= [(\[]?\d)"
    r"|\b(?i:e\.g|i\.e|cf|vs|viz|resp|approx|w\.r\.t|w\.l\.o\.g|s\.t|i\.i\.d|a\.k\.a)\."
    r"|\b(?:et al|etc|a\.e|a\.s|spp?)\.(?= [a-z\d(\[])"
    r"|(?<=[\w)])!+(?=\s?[-+*/=<>≤≥≡×·),.]| [a-z])"  # a factorial
    r"|(?<=\w)['’′]+|(?:\.\.\.|…)(?=\s*[,+*=)}\]a-z\d])"
)
# sentencex takes these for an initial or an abbreviation: "acts on a set X. The orbits ..."
_AN_END = re.compile(
    r"(?<![\w.])(?:[A-Za-z]|no|sin|max|min|mod|dim|log|gen|rev|sec|col|op|ms|mm)"
    r"(?=\. (?:The|This|That|These|Those|It|Its|If|In|Then|Thus|Hence|For|We|An?|Every|Each|So|There|Since"
    r"|Therefore|However|When|Let|Now|By|As|To|All|Any|No|But|Also|Moreover|Note|Such|They)\b(?!\.))"
    r"|(?<=[a-z] )[a-uw-z](?=\. [A-Z])"
)
_LONG = 250
# sentencex takes quadratic time over a paragraph's unmatched quotation marks.
_LONGEST_WITH_QUOTES = 5000
# It panics on a no-break space before a full stop.
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_EMPHASIS = re.compile(r"[*_]")
_EMPHASIS_OR_ENCLOSURE = re.compile(r"[*_\"'“”„‘’«»‹›()\[\]「」（）]")


def spans(text: str, *, inside_quotes: bool = False) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. Only white space lies outside the spans."""
    masked = _NOT_AN_END.sub(lambda match: "x" * len(match[0]), _WIDE_SPACE.sub(" ", prose(text)))
    masked = _AN_END.sub(lambda match: "0" * len(match[0]), masked)
    masked = "\n\n".join(
        (_EMPHASIS_OR_ENCLOSURE if inside_quotes or len(part) > _LONGEST_WITH_QUOTES else _EMPHASIS).sub(
            " ", part
        )
        for part in masked.split("\n\n")
    )
    found: list[tuple[int, int]] = []
    start = 0
    for boundary in sentencex.get_sentence_boundaries("en", masked):
        end = _cut_point(text, boundary["end_index"])
        _append(found, text, start, end)
        start = max(start, end)
    _append(found, text, start, len(text))
    if inside_quotes:
        return found
    # Quoted sentences stay with their frame, but one stray quotation mark must not swallow a paragraph.
    return [
        (start + first, start + last)
        for start, end in found
        for first, last in (
            spans(text[start:end], inside_quotes=True) if end - start > _LONG else [(0, end - start)]
        )
    ]


def split(text: str) -> list[str]:
    return [text[start:end] for start, end in spans(text)]


def prose(text: str) -> str:
    """The text without its formulas, code and links, at the same offsets."""
    return _OPAQUE.sub(_hide, text)


def outside_formulas(text: str, change: Callable[[str], str]) -> str:
    """Apply a change to the text between formulas, code and links."""
    pieces, position = [], 0
    for match in _OPAQUE.finditer(text):
        pieces += [change(text[position : match.start()]), match[0]]
        position = match.end()
    return "".join(pieces) + change(text[position:])


def _hide(match: re.Match[str]) -> str:
    # A displayed formula may hold the full stop of its sentence.
    closes = re.search(r"\.\s*(?:\$\$|\\\])$", match[0][-8:])
    return "X" + "x" * (len(match[0]) - 2) + ("." if closes else "x")


def _cut_point(text: str, end: int) -> int:
    """Give an opening bracket or emphasis mark, masked as a space, back to the sentence that it opens."""
    start = end
    while start > 0 and text[start - 1] in "*_\"'“‘«([":
        start -= 1
    return start if start > 0 and text[start - 1].isspace() and end < len(text) else end


def _append(found: list[tuple[int, int]], text: str, start: int, end: int) -> None:
    piece = text[start:end]
    if not piece.strip():
        return
    end = start + len(piece.rstrip())
    if found and not any(map(str.isalnum, piece)):
        found[-1] = (found[-1][0], end)
    else:
        found.append((start + len(piece) - len(piece.lstrip()), end))
