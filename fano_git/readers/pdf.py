"""A PDF as Markdown: its pages are marked, and its outline becomes headings."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby, pairwise
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from fano_git.core.errors import FanoError
from fano_git.core.markdown import fenced
from fano_git.core.text import one_line
from fano_git.readers.pdf_lines import Line, lines_of, rejoined

MAX_PAGES = 10_000

_NUMBER = r"(?:(?:chapter|appendix|part|section)\s+)?(?:[A-Z]|[IVX]+|\d+)(?:\.\d+)*[.:]?\s+"
_PAGE_NUMBER = re.compile(r"^\d{1,5}\b|\b\d{1,5}(?=(?: ?(?:/|of) ?\d+)?\]?$)")
_PLACEHOLDER = re.compile(r"untitled|^microsoft \w+ -|[/\\]|\.\w{2,4}$|^\W*$", re.IGNORECASE)
_LEADER = re.compile(r"(.*?\S) ?(?:\. ?){4,}+ ?(\w[\w ,–-]{0,30})")
_COUNTED_HEADING = re.compile(
    r"(?:problem|exercise|question|task|step|slide|lecture|lesson|chapter|section|figure|table|week|day) \d+"
    r"|(?:\D+ )?(?:19|20)\d\d(?: \D+)?",
    re.IGNORECASE,
)
_STAMP_LINES = 4
_HEADROOM = 1.35  # the gap between paragraphs, over that between lines


def read(path: Path) -> tuple[str, list[str], list[int]]:
    """The title, if it has one, the text of each page, and the numbers of the pages that are pictures."""
    logging.getLogger("pypdfium2").setLevel(logging.ERROR)
    try:
        with pypdfium2.PdfDocument(path) as pdf:
            if len(pdf) > MAX_PAGES:
                raise FanoError(f"a PDF is limited to {MAX_PAGES:,} pages. Split it.")
            pages = [list(lines_of(pdf, number)) for number in range(len(pdf))]
            scanned = [number + 1 for number in _wordless(pages) if _is_picture(pdf, number)]
            title = one_line(pdf.get_metadata_value("Title"))
            headings = list(_outline(pdf))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise FanoError("this PDF is encrypted. Save a copy without its password.") from None
        raise FanoError("this is no PDF, or it is broken or cut short. Get a new copy.") from None
    with_text = {n for n, page in enumerate(pages, 1) if any(len(line.text) > 8 for line in page)}
    if 4 * len(with_text.difference(scanned)) < max(1, len(pages)):
        raise FanoError("this PDF is scanned: its pages are pictures with no text. Run OCR on it first.")
    pages = rejoined(pages)
    title = _largest(pages[0]) if _PLACEHOLDER.search(title) else title
    lines = [line for page in pages for line in page if line.text]
    if sum(line.code for line in lines) > 0.8 * len(lines):  # a typescript, and no listing
        pages = [[line._replace(code=False) for line in page] for page in pages]
    pages = _without_running_heads(pages)
    for number, name, level in headings:
        if number < len(pages):
            _mark_heading(pages[number], name, min(6, level + 1))
    return title, list(map(_markdown, pages)), scanned


def _outline(pdf: pypdfium2.PdfDocument) -> Iterator[tuple[int, str, int]]:
    """The page, the name and the level of each bookmark that leads to a page."""
    for mark in pdf.get_toc():
        place, name = mark.get_dest(), one_line(mark.get_title())
        number = place.get_index() if place else None
        if number is not None and name:
            yield number, name, mark.level


def _wordless(pages: list[list[Line]]) -> list[int]:
    """The pages with no words of their own, though a library may have stamped each."""
    said = [{re.sub(r"[\d\W]", "", line.text) for line in page} - {""} for page in pages]
    seen = Counter(line for page in said for line in page)
    return [
        n for n, page in enumerate(said) if len(page) <= _STAMP_LINES and all(seen[line] > 1 for line in page)
    ]


def _is_picture(pdf: pypdfium2.PdfDocument, number: int) -> bool:
    with closing(pdf[number]) as page:
        width, height = page.get_size()
        boxes = (each.get_bounds() for each in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], max_depth=1))
        return any(
            (right - left) * (top - bottom) > 0.7 * width * height for left, bottom, right, top in boxes
        )


def _largest(page: list[Line]) -> str:
    """The title is what the first page sets in the largest type."""
    lines = [line for line in page[:30] if re.search(r"\w{3}", line.text)]
    largest = max((line.size for line in lines), default=0)
    chosen = [line.text for line in lines if line.size > 0.95 * largest]
    return " ".join(chosen) if len(chosen) <= min(3, len(lines) - 1) else ""


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """A running head stands at a page's edge, and counts the pages or is the same on most."""

    def signs(number: int) -> Iterator[tuple[Line, object]]:
        lines = sorted((line for line in pages[number] if line.text), key=lambda line: line.top)
        for line in [*lines[:2], *lines[-2:]] if len(lines) > 5 else []:
            yield line, (round(line.top), line.text)
            for digits in [] if _COUNTED_HEADING.fullmatch(line.text) else _PAGE_NUMBER.findall(line.text):
                yield line, (round(line.top), int(digits) - number)

    seen: defaultdict[object, set[int]] = defaultdict(set)
    for number in range(len(pages)):
        for _, sign in signs(number):
            seen[sign].add(number)
    enough = max(3, len(pages) // 3)
    heads = [{line for line, sign in signs(n) if len(seen[sign]) >= enough} for n in range(len(pages))]
    return [
        [line for line in page if line not in running or not (number or line.text.isdigit())]
        for number, (page, running) in enumerate(zip(pages, heads, strict=True))
    ]


def _mark_heading(page: list[Line], name: str, level: int) -> None:
    """A heading that cannot be found on its page goes after those that were, or at the top."""

    def spellings(text: str) -> set[str]:
        unnumbered = re.sub(f"^{_NUMBER}", "", text, flags=re.IGNORECASE)
        return {re.sub(r"\W", "", each.casefold()) for each in (text, unnumbered)} - {""}

    wanted = spellings(name)
    start = max((number + 1 for number, line in enumerate(page) if line.level), default=0)
    for length in (1, 2):
        for number in range(start, len(page)):
            words = " ".join(line.text for line in page[number : number + length])
            if spellings(words) & wanted:
                page[number : number + length] = [page[number]._replace(text=words, level=level)]
                return
    page.insert(start, Line(name, 0, 0, level=level))


def _markdown(page: list[Line]) -> str:
    lines = [(number, line) for number, line in enumerate(page) if line.text]
    steps = [(a.top - b.top) / (m - n) for (n, a), (m, b) in pairwise(lines)]
    commonest = Counter(round(step) for step in steps if step > 1).most_common(1)
    usual_step = commonest[0][0] if commonest else 0
    # A line that was joined to the next is too long to say how wide the page is.
    unjoined = [line for n, line in lines if all(each.text for each in page[n : n + 2])]
    width = max((len(line.text) for line in unjoined), default=0)
    written = []
    stepped = zip((line for _, line in lines), [*steps, 0], strict=False)
    for code, group in groupby(stepped, lambda pair: pair[0].code and not pair[0].level):
        if code:
            written.append("\n" + fenced("\n".join(line.text for line, _ in group), "") + "\n")
        else:
            written += [_written(line, width, step > _HEADROOM * usual_step) for line, step in group]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(written)).strip()


def _written(line: Line, width: int, gap_below: bool) -> str:
    if line.level:
        return f"\n{'#' * line.level} {line.text}\n"
    # As a table's row, a line of the contents or the index is not taken for a sentence.
    if entry := _LEADER.fullmatch(line.text[:400]):
        return f"| {entry[1].rstrip('. ')} | {entry[2]} |"
    stops_short = len(line.text) < 0.8 * width and line.text.endswith((".", ":", "?", "!"))
    escaped = re.sub(r"^(?=#|```|~~~|<!--|[-=]{3})", r"\\", line.text)
    return f"{escaped}\n" if stops_short or gap_below else escaped
