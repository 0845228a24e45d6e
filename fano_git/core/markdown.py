"""Telling code and displayed mathematics from the rest of a Markdown text."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"^[ \t]*(?:[-*+] +|\d{1,3}[.)] +)?(`{3,}+(?![^\n]*`)|~{3,})([^\n]*)$", re.MULTILINE)
_DISPLAYED = re.compile(
    r"`\$\$`|(?i:<pre\b(?:(?!</?pre\b)[^\0]){1,50000}+</pre>)"
    # AsciiDoc's listing, which is not reStructuredText's heading between two rules.
    r"|(?<=\n\n)(?P<rule>-{4,})\n(?! ?[A-Z].*\n(?P=rule)\n|\n)"
    r"(?:(?!(?P=rule)\n).*+\n){1,200}+(?<!\n\n)(?P=rule)(?=\n|\Z)"
    r"|<!--(?! page \d)(?:(?!<!--|-->)[^\0]){1,20000}+-->"
    r"|\$\$[^$\0]{1,20000}+\$\$|\\\[(?:(?!\\[\[\]])[^\0]){1,20000}+\\\]"
    r"|\\begin\{(?P<name>(?:equation|align|gather|multline|eqnarray|verbatim|lstlisting)\*?)\}"
    r"(?:(?!\\(?:begin|end)\{(?P=name)\})[^\0]){1,20000}+\\end\{(?P=name)\}"
)
WIKI_LINK = re.compile(r"(?<![\w\]])\[\[(?=[^\W\d])(?:[^\[\]|\n]*\|)?([^\[\]\n]+)\]\]")
_MARKUP = re.compile(
    rf"!\[\[[^\[\]\n]*\]\]|{WIKI_LINK.pattern}|!?\[([^\[\]]*)\]\([^()\s]*\)|\*\*|`"
    r"|</?(?:[abip]|br|div|em|span|strong|code|kbd)\b[^<>]{0,300}>|^[ \t]*(?:>|[-*+] )",
    re.MULTILINE,
)


def without_markup(text: str) -> str:
    """The words of links, wiki links among them, and of bold type, code, quotations and list items."""
    return _MARKUP.sub(r"\1\2", text)


def _fences(text: str) -> Iterator[tuple[int, int | None, str]]:
    """Each fenced block's start, its end if it has one, and its opening mark."""
    opening = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = None if _underlines(fence) else fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield opening.start(), fence.end(), opening[1]
            opening = None
    if opening:
        yield opening.start(), None, re.sub(r"\S", " ", text[opening.start() : opening.start(1)]) + opening[1]


def _underlines(fence: re.Match[str]) -> bool:
    """In reStructuredText, a row of tildes as long as the line above makes that a heading."""
    above = fence.string[max(0, fence.start() - 200) : fence.start()].split("\n")[-2:][0].strip()
    return fence[0] == fence[1] and fence[1].startswith("~~~~") and 0 < len(above) <= len(fence[1])


def open_fence(text: str) -> str | None:
    """The line that would close the code block in which the text ends."""
    return next((mark for _, end, mark in _fences(text) if end is None), None)


def blank_code(text: str, *, unclosed: bool = True, fill: str = "\n") -> str:
    """The text with fenced blocks turned into empty lines, or another filling, at the same offsets."""
    pieces, position = [], 0
    for start, end, _ in _fences(text):
        if end is not None or unclosed:
            end = len(text) if end is None else end
            pieces += [text[position:start], fill * (end - start)]
            position = end
    return "".join(pieces) + text[position:]


def masked(text: str) -> str:
    """The text with each block of code or mathematics turned into one long word, at the same offsets."""
    return _DISPLAYED.sub(lambda match: "\0" * len(match[0]), blank_code(text, fill="\0"))


def excerpt(text: str, start: int, end: int) -> str:
    """Part of a text, in which code that the cut runs through is still whole lines in a fence."""
    if fence := open_fence(text[:start]):
        start = text.rfind("\n", 0, start) + 1
        fence = open_fence(text[:start])
    part = f"{fence}\n{text[start:end]}" if fence else text[start:end]
    if fence := open_fence(part):
        part += text[end:].partition("\n")[0]
        fence = open_fence(part)
    return f"{part}\n{fence}" if fence else part


def fenced(code: str, language: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}{language}\n{code}\n{fence}"
