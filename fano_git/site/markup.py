"""Users' text as HTML in which it can only be text, code or mathematics."""

import html
import re
from functools import lru_cache

from markupsafe import Markup

from fano_git.core.sentences import CODE, MATHS
from fano_git.core.text import one_line, printable
from fano_git.site import formulas

_SPANS = re.compile(rf"(?P<code>{CODE.pattern})|{MATHS.pattern}", re.DOTALL)
_BOLD = re.compile(r"(?<![\w*])\*\*(?=\w)([^*]+)\*\*(?!\w)")


def escape(text: object) -> Markup:
    """One line of inert text. Braces go too: Markdown extensions and macros act on them even in HTML."""
    if isinstance(text, Markup):
        return text
    return Markup(html.escape(re.sub(r"\s+", " ", printable(str(text)))).replace("{", "&#123;"))


@lru_cache(maxsize=50_000)
def rich(text: str) -> Markup:
    pieces, position = [], 0
    for span in _SPANS.finditer(text):
        typeset = None if span["code"] else formulas.mathml(printable(span[0]))
        pieces += [
            _prose(text[position : span.start()]),
            typeset or f"<code>{escape(span[0].strip('`'))}</code>",
        ]
        position = span.end()
    return Markup("".join([*pieces, _prose(text[position:])]))


def plain(text: str) -> str:
    return one_line(printable(_SPANS.sub(lambda span: span["code"] or formulas.plain(span[0]), text)))


def _prose(text: str) -> str:
    return _BOLD.sub(r"<strong>\1</strong>", str(escape(text.replace("\\$", "$"))))
