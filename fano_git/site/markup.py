"""Users' text as HTML in which it can only be text, code or mathematics."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from markupsafe import Markup

from fano_git.core.patterns import word_set
from fano_git.core.sentences import CODE, MATHS
from fano_git.core.text import one_line, printable

_SPANS = re.compile(rf"(?P<code>{CODE.pattern})|{MATHS.pattern}", re.DOTALL)
_DELIMITERS = re.compile(r"^(?:\$\$?|\\[(\[])|(?:\$\$?|\\[)\]])$")
_SCRIPTS = {"_": "₀₁₂₃₄₅₆₇₈₉", "^": "⁰¹²³⁴⁵⁶⁷⁸⁹"}
_BOLD = re.compile(r"(?<![\w*])\*\*(?=\w)([^*]+)\*\*(?!\w)")
# LaTeX can ask for links and styles. Only what lays out a formula gets through.
_ELEMENTS = word_set("""
    math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose
    msub msup msubsup munder mover munderover mtable mtr mtd
""")
_ATTRIBUTES = word_set("""
    display displaystyle mathvariant stretchy fence form accent accentunder largeop movablelimits
    linethickness minsize maxsize lspace rspace width columnalign scriptlevel
""")


def escape(text: object) -> Markup:
    """One line of inert text. Braces go too: Markdown extensions and macros act on them even in HTML."""
    if isinstance(text, Markup):
        return text
    return Markup(html.escape(re.sub(r"\s+", " ", printable(str(text)))).replace("{", "&#123;"))


@lru_cache(maxsize=50_000)
def rich(text: str) -> Markup:
    pieces, position = [], 0
    for span in _SPANS.finditer(text):
        shown = f"<code>{escape(span[0].strip('`'))}</code>" if span["code"] else _formula(span[0])
        pieces += [_prose(text[position : span.start()]), shown]
        position = span.end()
    return Markup("".join([*pieces, _prose(text[position:])]))


def plain(text: str) -> str:
    """For titles and drawings, which cannot hold MathML."""
    return one_line(printable(MATHS.sub(_spelt_out, text)))


def _prose(text: str) -> str:
    return _BOLD.sub(r"<strong>\1</strong>", str(escape(text)))


def _formula(source: str) -> str:
    from latex2mathml.converter import convert_to_element

    displayed = source.startswith(("$$", "\\[", "\\begin"))
    try:
        return _serialised(
            convert_to_element(_DELIMITERS.sub("", source), display="block" if displayed else "inline")
        )
    except Exception:  # the converter has an exception class for each way in which LaTeX can be wrong
        return f"<code>{escape(source)}</code>"


def _serialised(element: Element) -> str:
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    text = html.escape(html.unescape(element.text or "")).replace("{", "&#123;").replace("\n", " ")
    return f"<{tag}{attributes}>{text}{''.join(map(_serialised, element))}</{tag}>"


def _spelt_out(formula: re.Match[str]) -> str:
    from latex2mathml.symbols_parser import convert_symbol

    def symbol(command: re.Match[str]) -> str:
        code = convert_symbol(command[0])
        return chr(int(code, 16)) if code else command[0].lstrip("\\")

    bare = re.sub(
        r"\\(?:mathrm|text|operatorname)\{([^{}]*)\}|\\left|\\right\b|\\(?=[{}])",
        r"\1",
        _DELIMITERS.sub("", formula[0]),
    )
    spelt = re.sub(r"\\mathbb\{\w\}|\\[A-Za-z]+", symbol, bare)
    return re.sub(r"([_^])(\d)", lambda script: _SCRIPTS[script[1]][int(script[2])], spelt)
