"""Telling code and displayed mathematics from the rest of a Markdown text."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"^[ \t]*(?:[-*+] +|\d{1,3}[.)] +)?(`{3,}+(?![^\n]*`)|~{3,})([^\n]*)$", re.MULTILINE)
_DISPLAYED = re.compile(
    r"`\$\$`|(?i:<pre\b(?:(?!</?pre\b)[^\0]){1,50000}+</pre>)"
    r"|<!--(?! page \d)(?:(?!<!--|-->)[^\0]){1,20000}+-->"
    r"|\$\$[^$\0]{1,20000}+\$\$|\\\[(?:(?!\\[\[\]])[^\0]){1,20000}+\\\]"
    r"|\\begin\{((?:equation|align|gather|multline|eqnarray|verbatim|lstlisting)\*?)\}"
    r"(?:(?!\\(?:begin|end)\{\1\})[^\0]){1,20000}+\\end\{\1\}"
)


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


def blank_code(text: str, *, unclosed: bool = True) -> str:
    """The text with fenced blocks turned into empty lines, at the same offsets."""
    pieces, position = [], 0
    for start, end, _ in _fences(text):
        if end is not None or unclosed:
            end = len(text) if end is None else end
            pieces += [text[position:start], "\n" * (end - start)]
            position = end
    return "".join(pieces) + text[position:]


def masked(text: str) -> str:
    """The text with each block of code or mathematics turned into one long word, at the same offsets."""
    pieces, position = [], 0
    for start, end, _ in _fences(text):
        end = len(text) if end is None else end
        pieces += [text[position:start], "\0" * (end - start)]
        position = end
    return _DISPLAYED.sub(lambda match: "\0" * len(match[0]), "".join(pieces) + text[position:])


def fenced(code: str, language: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}{language}\n{code}\n{fence}"
