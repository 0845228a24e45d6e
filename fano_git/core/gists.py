"""Titles and gists taken from a text's own words, for when no model writes them."""

import re

from fano_git.core import sentences
from fano_git.core.markdown import masked, without_markup
from fano_git.core.text import one_line, shorten

TITLE_CHARACTERS = 120
GIST_CHARACTERS = 240

_LOOKED_AT = 30_000
_TITLE = re.compile(
    r"(?:\s|\0|<!--.*-->|\[?!\[.*|\.\. .*|[=*#]{3,}$)*+(?:#{1,2} +(.+)|(.+)\n[=*#]{3,}$)", re.MULTILINE
)
_LATEX_TITLE = re.compile(r"^\\title\{([^{}\\]{1,300})\}", re.MULTILINE)
_NOT_PROSE = re.compile(
    r"^(?:#{1,6} .*|<!--.*-->|.*\n[=~^-]{3,}|[ \t]*(?:\||\[?!\[|\.\. |:\w+:).*)$|\0+", re.MULTILINE
)
_SMALL_PRINT = re.compile(
    r"copyright|©|public licen[cs]e|licensed under|permission is|warranty|rights reserved|free software"
    r"|\. \. |\.{5}|translations? of this|copies of this|\w@\w+\.\w",
    re.IGNORECASE,
)
_ABSTRACT = re.compile(r"^[#* ]*(?:abstract|summary)(?:[*.:—]+|[ \t]*$)", re.IGNORECASE | re.MULTILINE)


def stated_title(text: str) -> str:
    visible = masked(text[:_LOOKED_AT])
    title = _LATEX_TITLE.search(visible) or _TITLE.match(visible)
    if title and visible.startswith("## ", title.start(1) - 3) and "\n## " in visible[title.end() :]:
        return ""  # the first of several sections
    return heading_text(text[slice(*title.span(title.lastindex or 0))], TITLE_CHARACTERS) if title else ""


def heading_text(heading: str, limit: int = 80) -> str:
    return shorten(without_markup(re.sub(r" #+ *$", "", heading[:1000])).strip().rstrip("¶ "), limit)


def opening_words(text: str) -> str:
    return shorten(gist_of(text), 60) or "Untitled"


def gist_of(text: str) -> str:
    """The abstract's first sentences, or else those of the first real paragraph."""
    text = text[:_LOOKED_AT]
    abstract = _ABSTRACT.search(text, 0, 3000)
    prose = _NOT_PROSE.sub("\n", masked(text[abstract.end() :] if abstract else text))
    blocks = [one_line(without_markup(block)) for block in re.split(r"\n\s*\n", prose)]
    fit = [block for block in blocks if re.search(r"\w", block) and not _SMALL_PRINT.search(block)]
    # A title page has lines that end in a full stop too, but few of their words are in lower case.
    real = (block for block in fit if len(re.findall(r"\b[a-z]{2,}|[^\0-\u024f]", block)) >= 5)
    paragraph = next((block for block in real if re.search(r"[.!?。]( |$)", block)), "")
    opening = (paragraph or next(iter(fit), "") or _wordiest_line(text))[: 2 * GIST_CHARACTERS]
    ends = [end for _, end in sentences.spans(opening)[:2] if end <= GIST_CHARACTERS]
    return shorten(opening[: max(ends, default=None)], GIST_CHARACTERS)


def _wordiest_line(code: str) -> str:
    """A program tends to open with a comment that says what it is for."""
    lines = [line.strip(" \t#/*;\"'-=") for line in code.split("\n") if not line.startswith(("```", "<!--"))]
    wordy = (line for line in lines if re.match(r"(?:[\w,'-]+ ){3}", line) and not _SMALL_PRINT.search(line))
    return next(wordy, next(filter(None, lines), ""))
