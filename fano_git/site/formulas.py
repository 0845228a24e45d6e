"""LaTeX as MathML, or as plain text. What cannot be shown faithfully is left as its source."""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element

from fano_git.core.patterns import word_set

_DELIMITERS = re.compile(r"^(?:\$\$?|\\[(\[])|(?:\$\$?|\\[)\]])$")
_SCRIPTS = {
    "_": str.maketrans("0123456789+-n", "₀₁₂₃₄₅₆₇₈₉₊₋ₙ"),
    "^": str.maketrans("0123456789+-n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"),
}
# LaTeX can ask for links and styles. Only what lays out a formula gets through.
_ELEMENTS = word_set("""
    math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom
    msub msup msubsup munder mover munderover mtable mtr mtd
""")
_ATTRIBUTES = word_set("""
    display displaystyle mathvariant stretchy fence form accent accentunder largeop movablelimits
    linethickness minsize maxsize lspace rspace width columnalign scriptlevel
""")
# Spellings that the converter misreads, and ones that it knows.
_RESPELLINGS = {
    r"\\(begin|end)\{aligned\}": r"\\\1{align*}",
    r"\\(math(?:bb|cal|frak|bf|sf|rm)) +(\w)": r"\\\1{\2}",
    r"\\mathrm\{([A-Za-z])\}": r"\\text{\1}",
    r"\\tag\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"(?<!\\)%": r"\\%",  # in a claim it is a sign, and starts no comment
    r"\\label\{[^{}]*\}": "",
}
_IN_ALPHABET = re.compile(r"(\\math(?:bb|cal|frak|scr|bf))\{([A-Za-z]{2,})\}")
_IN_WORDS = {
    r"\\(?:mathrm|mathbf|mathsf|mathcal|text|operatorname)\{([^{}]*)\}|\\left\b|\\right\b|\\(?=[{}])": r"\1",
    r"\\[dt]?frac\{(\w+)\}\{(\w+)\}": r"\1/\2",
    r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}": r"(\1)/(\2)",
    r"\\sqrt\{([^{}]*)\}": r"√(\1)",
    r"\\pmod\s*\{?(\w+)\}?": r"(mod \1)",
}


def mathml(source: str) -> str | None:
    from latex2mathml.converter import convert_to_element

    latex = _negated(_DELIMITERS.sub("", source))
    for pattern, replacement in _RESPELLINGS.items():
        latex = re.sub(pattern, replacement, latex)
    # The converter has these alphabets' letters only one at a time.
    latex = _IN_ALPHABET.sub(
        lambda word: "{" + "".join(f"{word[1]}{{{each}}}" for each in word[2]) + "}", latex
    )
    try:
        root = convert_to_element(
            latex, display="block" if source.startswith(("$$", "\\[", "\\begin")) else "inline"
        )
        written = _serialised(root)
    except Exception:  # the converter has an exception class for each way in which LaTeX can be wrong
        return None
    return written.replace("<math", f'<math alttext="{_inert(plain(source))}"', 1)


def plain(source: str) -> str:
    """For titles and drawings, which cannot hold MathML."""
    text = _negated(_DELIMITERS.sub("", source))
    for pattern, replacement in _IN_WORDS.items():
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"\\mathbb\{\w\}|\\[A-Za-z]+", lambda command: _symbol(command[0]), text)
    return re.sub(
        r"([_^])(?:\{([\dn+-]+)\}|([\dn]))", lambda at: (at[2] or at[3]).translate(_SCRIPTS[at[1]]), text
    )


def _symbol(command: str) -> str:
    from latex2mathml.symbols_parser import convert_symbol

    return chr(int(code, 16)) if (code := convert_symbol(command)) else command


def _negated(latex: str) -> str:
    """The converter draws `\\not` with a glyph that many fonts lack, which would reverse the formula."""

    def struck(match: re.Match[str]) -> str:
        symbol = unicodedata.normalize("NFC", _symbol(match[1]) + "\u0338")
        return symbol if len(symbol) == 1 else match[0]

    return re.sub(r"\\not\s*([=<>]|\\[A-Za-z]+)", struck, latex)


def _serialised(element: Element) -> str:
    text = html.unescape(element.text or "")
    unknown_command = re.match(r"\\[A-Za-z]|&$|\u29f8", text) and element.tag != "mtext"
    if element.tag not in _ELEMENTS or unknown_command:
        raise ValueError(element.tag)
    tag = "mo" if len(text) == 1 and "\u0338" in unicodedata.normalize("NFD", text) else element.tag
    attributes = "".join(
        f' {name}="{_inert(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    attributes += ' class="function"' if tag == "mi" and len(text) > 1 else ""
    return f"<{tag}{attributes}>{_inert(text)}{''.join(map(_serialised, element))}</{tag}>"


def _inert(text: str) -> str:
    return html.escape(text).replace("{", "&#123;").replace("\n", " ")
