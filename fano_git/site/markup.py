"""Users' text as HTML in which it can only be text, code or mathematics."""

import html
import re
from functools import lru_cache

from markupsafe import Markup

from fano_git.core.sentences import CODE, MATHS
from fano_git.core.text import one_line, printable
from fano_git.site import formulas

_SPANS = re.compile(rf"(?P<code>{CODE.pattern})|{MATHS.pattern}", re.DOTALL)
_BOLD = re.compile(r"(?<![\w*])\*\*(?=[\w(\0])([^*]+)\*\*(?!\w)")


def escape(text: object) -> Markup:
    """One line of inert text. Braces go too: Markdown extensions and macros act on them even in HTML."""
    if isinstance(text, Markup):
        return text
    return Markup(html.escape(re.sub(r"\s+", " ", printable(str(text)))).replace("{", "&#123;"))


@lru_cache(maxsize=50_000)
def rich(text: str) -> Markup:
    spans: list[str] = []

    def set_aside(span: re.Match[str]) -> str:
        typeset = None if span["code"] else formulas.mathml(span[0])
        spans.append(typeset or f"<code>{escape(span[0].strip('`'))}</code>")
        return "\0"

    # Bold type can run across code and mathematics.
    between = _SPANS.sub(set_aside, printable(text)).replace("\\$", "$").split("\0")
    prose = _BOLD.sub(r"<strong>\1</strong>", "\0".join(str(escape(each)) for each in between)).split("\0")
    return Markup("".join(words + span for words, span in zip(prose, [*spans, ""], strict=True)))


def plain(text: str) -> str:
    return one_line(printable(_SPANS.sub(lambda span: span["code"] or formulas.plain(span[0]), text)))
