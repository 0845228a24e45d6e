"""What makes a text one claim."""

import re

from fano_git.core import sentences
from fano_git.core.text import one_line

MAX_SENTENCES = 3
MAX_CHARACTERS = 700

_DISPLAYED = re.compile(r"\s*(?:\$\$.*?\$\$|\\\[.*?\\\])\s*", re.DOTALL)
_ITEM = re.compile(r"^[ \t>]*(?:[-*+•]|\d{1,2}[.)]|\(?[a-z]\))\s|<li\b", re.MULTILINE | re.IGNORECASE)
_BREAK = re.compile(r"\n[ \t>]*\n|^#{1,6}\s|^\s*(?:```|~~~|\|.*\|\s*\n)|<(?:p|br)\b[^<>]*>", re.MULTILINE)


def fault(insight: str) -> str | None:
    """Why the text is not atomic, or None if it is."""
    text = insight.strip()
    if (length := len(one_line(text))) > MAX_CHARACTERS:
        return f"{length} characters, and a chunk holds at most {MAX_CHARACTERS}"
    # A displayed formula belongs to its sentence, blank lines and all.
    layout = _DISPLAYED.sub(" formula ", text)
    if len(_ITEM.findall(layout)) > 1:
        return "a list, and a chunk holds one claim"
    if _BREAK.search(layout):
        return "several paragraphs, and a chunk holds one"
    if len(re.findall(r"[.!?…。！？]|[^\x00-\u052f]", text)) < MAX_SENTENCES:
        return None
    if (number := len(sentences.spans(one_line(text), inside_quotes=True))) > MAX_SENTENCES:
        return f"{number} sentences, and a chunk holds at most {MAX_SENTENCES}"
    return None
