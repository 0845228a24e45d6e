"""Cutting a document along its own structure, and never inside code or mathematics."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from fano_git.core.document import PAGE, Fragment
from fano_git.core.gists import heading_text, opening_words
from fano_git.core.markdown import masked

MAX_FRAGMENTS = 1200  # as many as fit in front-matter
LONGEST = 8000  # characters; a longer stretch with no structure is cut between paragraphs

_HEADING = re.compile(
    r"^ {0,3}(?P<marks>#{1,6})[ \t]+(?P<title>.+)$"
    r"|(?:\A|(?<=\n\n))(?:[=*#-]{3,}\n)?(?P<underlined> ?\w.{0,200})\n(?P<line>[=~^*#-])(?P=line){2,}[ \t]*$",
    re.MULTILINE,
)
_LATEX_LEVELS = ("chapter", "section", "subsection", "subsubsection")
_LATEX = re.compile(
    rf"^ *\\({'|'.join(_LATEX_LEVELS)})\*?(?:\[[^\]\n]*\])?\{{((?:[^{{}}\n]|\{{[^{{}}\n]*\}})++)\}}",
    re.MULTILINE,
)
_RULE = re.compile(r"(?<=\n\n)([-*_])(?: ?\1){2,}[ \t]*$", re.MULTILINE)
_NUMBERED = re.compile(
    r"(?:\A|(?<=\n\n)|(?<=-->\n)) {0,3}(?:Chapter )?"
    r"(?P<number>\d{1,2}(?:\.\d{1,2})*\.?|[A-Z]\.|[IVX]{1,5}\.)[ \t]+"
    r"(?P<title>[A-Z](?:[^\n]{1,80}(?<![.,;:\d])$(?!\n *\d+[.)] )|[^\n.]{1,60}\.(?=\n\n(?! *\d+\. )))"
    r"|(?<=\.\d\. )[a-z/][^\n]{1,80}(?<![.,;:\d])(?=\n\n))",
    re.MULTILINE,
)
_RUNS_ON = re.compile(r"\n *[a-z](?!(?:.+\n){0,2}.*\?$)", re.MULTILINE)  # as a heading does only to ask
_PARAGRAPH = re.compile(r"(?<=\n\n)(?=\S)")
_BARE = re.compile(r"(?:\s|<!-- page \d+ -->|#.*\n)*+")


class _Cut(NamedTuple):
    start: int
    rank: int  # the lower, the greater the break
    title: str


def by_structure(
    text: str, strategy: str = "document-structure", threshold: int = 2000, max_depth: int = 3
) -> tuple[Fragment, ...]:
    """A stretch of at most `threshold` characters is left whole."""
    if len(text) <= threshold and strategy != "page":
        return ()
    visible = masked(text)
    if strategy == "page" and PAGE.match(text):
        return at(text, (Fragment(cut.start, cut.title) for cut in _pages(visible)))
    if strategy == "toc":
        kinds = [_headings(text, visible), _numbered(text, visible)]
    else:
        kinds = [_headings(text, visible), _rules(visible), _numbered(text, visible), _pages(visible)]
    # One stray `# comment` in a text file must not override its numbered sections.
    found = [cuts for cuts in map(list, kinds) if any(cut.start for cut in cuts)]
    cuts = next((cuts for cuts in found if len(cuts) > 1), found[0] if found else [])
    return at(text, _nested(cuts, 0, len(text), threshold, range(1, max_depth + 1)))


def paragraphs(text: str) -> list[int]:
    """The offsets at which a fragment may start."""
    return [0, *(match.start() for match in _PARAGRAPH.finditer(masked(text)))]


def at(text: str, proposed: Iterable[Fragment]) -> tuple[Fragment, ...]:
    """Fragments that cover the text, each with a title and something below it, and none much too long."""
    breaks = paragraphs(text)
    found: list[Fragment] = []
    for fragment, end in _with_text(text, proposed):
        title = fragment.title or (opening_words(text[fragment.start : end]) if found else "Opening")
        found.append(fragment._replace(title=title))
        for number, cut in enumerate(_relief(breaks, fragment.start, end), 2):
            found.append(Fragment(cut, f"{title} ({number})", fragment.depth))
    stride = math.ceil(len(found) / MAX_FRAGMENTS)
    return tuple(found[::stride]) if len(found) > 1 else ()


def _with_text(text: str, proposed: Iterable[Fragment]) -> Iterator[tuple[Fragment, int]]:
    """Each fragment and its end. A heading with nothing below it joins the fragment after it."""
    starts = {0: Fragment(0, "")} | {each.start: each for each in sorted(proposed)}
    bare = None
    for fragment, (start, end) in zip(starts.values(), pairwise([*starts, len(text)]), strict=True):
        is_bare = _BARE.fullmatch(text, start, end) or text[start:end].strip() == fragment.title
        if bare:
            # At the very start it is the document's own title, which need not be said again.
            above = "" if bare.start == 0 and fragment.title else bare.title
            fragment = bare._replace(title=heading_text(" > ".join(filter(None, [above, fragment.title]))))
        bare = fragment if end < len(text) and is_bare else None
        if not bare:
            yield fragment, end


def _nested(cuts: list[_Cut], start: int, end: int, threshold: int, depths: range) -> Iterator[Fragment]:
    if not cuts or not depths or end - start <= threshold:
        return
    greatest = min(cut.rank for cut in cuts)
    chosen = [number for number, cut in enumerate(cuts) if cut.rank == greatest]
    # A lone title over everything divides nothing, and so costs no depth.
    deeper = depths if chosen == [0] and depths.start == 1 else depths[1:]
    yield from _nested(cuts[: chosen[0]], start, cuts[chosen[0]].start, threshold, depths)
    for number, following in pairwise([*chosen, len(cuts)]):
        cut = cuts[number]
        stop = cuts[following].start if following < len(cuts) else end
        yield Fragment(cut.start, cut.title, depths.start)
        yield from _nested(cuts[number + 1 : following], cut.start, stop, threshold, deeper)


def _relief(breaks: list[int], start: int, end: int) -> Iterator[int]:
    """Where to cut a stretch that is too long."""
    while end - start > LONGEST:
        following = bisect_right(breaks, start + LONGEST // 2)
        if following == len(breaks) or breaks[following] >= end:
            return
        start = breaks[following]
        yield start


def _headings(text: str, visible: str) -> Iterator[_Cut]:
    if sections := list(_LATEX.finditer(visible)):
        yield from (
            _Cut(each.start(), _LATEX_LEVELS.index(each[1]), heading_text(each[2])) for each in sections
        )
        return
    styles: dict[str, int] = {"=": 1, "-": 2}
    for match in _HEADING.finditer(visible):
        rank = len(match["marks"] or "") or styles.setdefault(match["line"], len(styles) + 1)
        title = text[slice(*match.span("title" if match["marks"] else "underlined"))]
        yield _Cut(match.start(), rank, heading_text(title))


def _rules(visible: str) -> Iterator[_Cut]:
    return (_Cut(match.start(), 1, "") for match in _RULE.finditer(visible))


def _numbered(text: str, visible: str) -> Iterator[_Cut]:
    """Sections count upwards. The items of a list inside one start again, and are passed over."""
    reached: list[int] = []
    # A table of contents has the same lines, earlier.
    last = {(each["number"].rstrip("."), each["title"][:20]): each for each in _NUMBERED.finditer(visible)}
    for match in sorted(last.values(), key=re.Match.start):
        label = match["number"].rstrip(".")
        if label[0].isdigit():
            number = list(map(int, label.split(".")))
            is_a_note = len(number) == 1 and _RUNS_ON.match(visible, match.end())
            if is_a_note or number <= reached or (reached and number[0] > reached[0] + 3):
                continue
            rank, reached = 1 + len(number), number
        else:
            rank, reached = (0 if label[0] in "IVX" else 1), []
        yield _Cut(match.start(), rank, heading_text(text[slice(*match.span())]).rstrip("."))


def _pages(visible: str) -> Iterator[_Cut]:
    return (_Cut(match.start(), 1, f"Page {match[1]}") for match in PAGE.finditer(visible))
