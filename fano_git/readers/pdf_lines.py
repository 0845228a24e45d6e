"""The lines of a PDF's pages, spelt as they were meant: with exponents, and whole words."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from fano_git.core.text import one_line

_LIGATURES = str.maketrans(dict(zip("ﬀﬁﬂﬃﬄ", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)))
_TYPEWRITER = re.compile(
    rb"(?i:mono(?!type)|courier|consol|typewriter|menlo)|NimbusMon|(?:CM|SF|tx|t1x)S?L?(?:TT|tt)"
)
_BROKEN = re.compile(r"(?<!\w)(\w*+)\ufffe(?=(\w*))")
_MAY_BE_RAISED = re.compile(r"(?<=[\w)])[-−]?\d+")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


class Line(NamedTuple):
    text: str
    top: float
    size: float  # of its type
    code: bool = False
    level: int = 0  # as a heading


def lines_of(pdf: pypdfium2.PdfDocument, number: int) -> Iterator[Line]:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as letters:
        offset = 0
        for raw in letters.get_text_range().split("\r\n"):
            spelt = one_line(_with_exponents(raw, letters, offset))
            if text := re.sub("[\x00-\x08\x0b-\x1f]", "", spelt).translate(_LIGATURES):
                indexes = [
                    pdfium.FPDFText_GetCharIndexFromTextIndex(letters, offset + n) for n in _samples(raw)
                ]
                bottom = top = 0
                if indexes[0] >= 0:
                    _, bottom, _, top = letters.get_charbox(indexes[0], loose=True)
                yield Line(text, top, top - bottom, all(_is_typewritten(letters, n) for n in indexes))
                # PDFium joins the halves of a hyphenated word with U+FFFE, and so the two lines as well.
                yield from [Line("", top, 0)] * raw.count("\ufffe")
            offset += len(raw.encode("utf-16-le", errors="replace")) // 2 + len("\r\n")


def _with_exponents(line: str, letters: pypdfium2.PdfTextPage, offset: int) -> str:
    """As bare text, a million would read as 106."""

    def box(place: int) -> tuple[float, float]:
        index = pdfium.FPDFText_GetCharIndexFromTextIndex(letters, offset + place)
        _, bottom, _, top = letters.get_charbox(index, loose=True) if index >= 0 else (0, 0, 0, 0)
        return bottom, top - bottom

    def spelt(digits: re.Match[str]) -> str:
        base, size = box(digits.start() - 1)

        def is_raised(place: int) -> bool:
            bottom, height = box(place)
            return 0 < height < 0.9 * size and bottom > base + 0.2 * size

        if not is_raised(digits.end() - 1):
            return digits[0]
        first = next(filter(is_raised, range(*digits.span())))
        return line[digits.start() : first] + line[first : digits.end()].translate(_RAISED)

    return _MAY_BE_RAISED.sub(spelt, line)


def rejoined(pages: list[list[Line]]) -> list[list[Line]]:
    """A hyphen at the end of a line stays if it belongs to a name, an address or a compound."""
    words = set(re.findall(r"\w+(?:-\w+)?", " ".join(line.text for page in pages for line in page).lower()))

    def joined(broken: re.Match[str]) -> str:
        first, second = broken.groups()
        token = broken.string[max(0, broken.start() - 200) : broken.end()].rpartition(" ")[2]
        compound = f"{first}-{second}".lower() in words and f"{first}{second}".lower() not in words
        in_a_name = second[:1].isdigit() or (second[:1].isupper() and not first.isupper()) or "/" in token
        return f"{first}-" if compound or in_a_name else first

    return [[line._replace(text=_BROKEN.sub(joined, line.text)) for line in page] for page in pages]


def _samples(line: str) -> tuple[int, int, int]:
    """The places of the first letter, of one near the middle, and of the last."""
    return len(line) - len(line.lstrip()), line.find(" ", len(line) // 2) + 1, len(line.rstrip()) - 1


def _is_typewritten(letters: pypdfium2.PdfTextPage, index: int) -> bool:
    font = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(letters, index, font, len(font), None)
    return bool(_TYPEWRITER.search(font.value))
