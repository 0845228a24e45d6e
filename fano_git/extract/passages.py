"""A thread's replies as sentences of running prose, each knowing where it stands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fano_git.core import sentences
from fano_git.core.markdown import WIKI_LINK, blank_code
from fano_git.core.text import INVISIBLE, one_line
from fano_git.core.thread import Exchange, Thread
from fano_git.core.wording import FUNCTION_WORDS

_ERROR = re.compile(
    r"\W*(?:(?:\w*error|failed|exception)\b[^\n.]{0,40}[:\]]|(?:an? )?(?:\w+ )?error (?:has )?occurred"
    r"|(?:network|connection|server|api) (?:error|failed|lost|reset|refused|timed out)"
    r"|something (?:went|seems to have gone) wrong|too many requests|request timed out"
    r"|the server (?:had|is|has)|there was (?:an error|a problem)|\d{3} (?:bad|service|gateway|internal)"
    r"|timed? ?out|net::|(?:response|request|stream) (?:failed|interrupted)"
    r"|rate limit (?:reached|exceeded)"
    r"|(?:unable|failed) to (?:connect|fetch|get|load)|hmm\.\.\. ?something|you've reached (?:our|the|your))",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"#{1,6}\s+(.*)|\*\*([^*]{1,80}[^*.])\*\*:?$|(?:\*\*)?\[([A-Z][A-Z_ ]{2,40})\](?:\*\*)?:?\s*"
)
_ITEM = re.compile(r"(?:[-*+•◦]|\d{1,3}[.)]|\(?[a-zA-E]\)|\([ivx\d]+\))\s+")
_NOT_PROSE = re.compile(r"\|.*\|.*\|$|[-*_=]{3,}$|!\[|<\/?[a-z]+[ >]|\[\^?\d+\^?\]:|(?:>|&gt;)")
_DISPLAYED = re.compile(r"\$\$.*\$\$[.,]?|\\\[.*\\\][.,]?|\\begin\{.*\}", re.DOTALL)
_RELATION = re.compile(r"[=<>≤≥≡≅∈⊆→]")
_FINISHED = re.compile(r"(?:[.!?。！？:][\"'”’)*_]*|\$\$|\\\])$")
_DECORATION = re.compile(r"\s*\[\^\w+\^?\]|[\U0001f300-\U0001faff✅❌⚠✨⭐]")
_CITATIONS = re.compile(r"(?P<before>[\w.]{0,40}|= ?)(?: ?\[\d+\^?\])+(?!\()(?=\s*(?:[.,;]|$))")
_OF_PROGRAMS = re.compile(r"\w\[(?:0|[i-n])\]|```")
_BOLD = re.compile(r"(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\w(])|^\*\*|\*\*$")
_LINK = re.compile(r"\[([^\[\]]*)\]\(https?://[^\s()]*(?:\([^\s()]*\))?[^\s()]*\)")
_EMPHASIS = re.compile(r"(?<![\w*\\])([*_]|__(?=[^\W_]+ ))([^\W_](?:[^*_]*[^\W_]|[^*_]*[.)])?)\1(?![\w*])")


class Passage(NamedTuple):
    quote: str  # as the source has it
    text: str  # without citations and emphasis
    exchange: int
    block: int  # shared by the sentences of one paragraph or list item
    first: bool  # in its block
    marker: str  # of its list item, if it is in one
    heading: str
    lead_in: str  # the sentence that introduces its list
    whole: bool  # not cut off, nor torn apart by a browser's copy of a formula


class _Block(NamedTuple):
    text: str
    marker: str
    heading: str


def is_failure(exchange: Exchange) -> bool:
    """Whether the reply is only a report that the model could not be reached. A note never is."""
    return (
        bool(exchange.prompt or exchange.role)
        and len(exchange.reply) < 400
        and bool(_ERROR.match(exchange.reply))
    )


def of_thread(thread: Thread, start: int = 0) -> list[Passage]:
    found: list[Passage] = []
    for number, exchange in enumerate(thread.exchanges[start:], start):
        blocks = [] if is_failure(exchange) else list(_joined(_blocks(exchange.reply, not exchange.prompt)))
        lead_in, of_programs = "", bool(_OF_PROGRAMS.search(exchange.reply))
        for block in blocks:
            place = Passage(
                quote="",
                text="",
                exchange=number,
                block=len(found),
                first=True,
                marker=block.marker,
                heading=block.heading,
                lead_in=lead_in if block.marker else "",
                whole=True,
            )
            found += _sentences(block.text, place, of_programs)
            if not block.marker:
                lead_in = found[-1].text if found[-1].text.endswith((":", "?")) else ""
        # A reply, unlike a note or a list, ends with a full stop unless it was cut off.
        if blocks and exchange.prompt and not found[-1].marker and not _FINISHED.search(found[-1].text):
            found[-1] = found[-1]._replace(whole=False)
    return found


def _sentences(text: str, place: Passage, of_programs: bool) -> Iterator[Passage]:
    for position, (begin, end) in enumerate(sentences.spans(text.replace("\n", " "))):
        quote = text[begin:end]
        yield place._replace(
            quote=one_line(quote), text=_plain(quote, of_programs), first=not position, whole=not _torn(quote)
        )


def _blocks(reply: str, is_note: bool) -> Iterator[_Block]:
    """Paragraphs and list items. An empty block stands for anything else, such as code or a table."""
    text = sentences.MATHS.sub(lambda formula: re.sub(r"\n\s*", " ", formula[0]), blank_code(reply))
    text = re.sub(r"~~[^~\n]+~~", "\n\n", text)  # struck through
    lines: list[str] = []
    marker = heading = ""
    for raw in [*text.split("\n"), ""]:
        line = raw.strip().removeprefix("> ") if is_note else raw.strip()
        title, item = _HEADING.match(line), _ITEM.match(line)
        other = _NOT_PROSE.match(line) and not (lines and len(line) < 3)
        if lines and (not line or title or item or other or _stands_apart(lines, line)):
            yield _Block("\n".join(lines), marker, heading)
            lines = []
        if title:
            heading, line = title[title.lastindex or 0], line[title.end() :]
            item = _ITEM.match(line)
        if title or other:
            yield _Block("", "", heading)
        if line and not other:
            if not lines:
                marker = item[0].strip("(). \t") if item else ""
            lines.append(line[item.end() :] if item else line)


def _stands_apart(lines: list[str], following: str) -> bool:
    """Whether a line is a title or a jotting of its own, and not half of a wrapped sentence."""
    last = lines[-1]
    if last.split()[-1].lower() in FUNCTION_WORDS or last.endswith((",", ";")) or _FINISHED.search(last):
        return False
    return not 60 <= len(last) <= 120 and len(last) > 3 and bool(re.match(r"[A-Z]\w* \w", following))


def _joined(blocks: Iterator[_Block]) -> Iterator[_Block]:
    """A displayed formula belongs to the sentence that leads into it, as does a "where ..." after it."""
    held: _Block | None = None
    after_formula = False
    for block in blocks:
        formula = not block.marker and _is_formula(block.text)
        continues = formula or (after_formula and block.text[:1].islower() and not block.marker)
        if held and continues and not held.text.endswith((".", "?", "!")):
            held = held._replace(text=f"{held.text} {block.text}")
        else:
            yield from [held] if held else []
            held = block if block.text else None
        after_formula = formula
    yield from [held] if held else []


def _is_formula(text: str) -> bool:
    if _DISPLAYED.fullmatch(text) or sentences.MATHS.fullmatch(text.rstrip(".,")):
        return True
    return bool(_RELATION.search(text)) and len(re.findall(r"\b[a-z]{4,}\b(?!\()", text)) <= 1


def _torn(quote: str) -> bool:
    """A browser copies a typeset formula one symbol to a line, with zero-width spaces between."""
    lines = quote.split("\n")
    scrap = any(len(line.strip()) <= 3 for line in lines[1:-1])
    return scrap or (len(lines) > 1 and bool(re.search("[\u200b\U0001d400-\U0001d7ff]", quote)))


def _plain(quote: str, of_programs: bool) -> str:
    def uncited(marks: re.Match[str]) -> str:
        """A search engine's `cells[1]` looks just like a program's `argv[1]`."""
        before = marks["before"]
        attached = before[-1:].isalnum() and marks[0][len(before)] == "["
        is_name = of_programs or "[0]" in marks[0] or re.fullmatch(r"[A-Za-z]|arg[sv]|.*[._]\D+", before)
        return marks[0] if before.startswith("=") or (attached and is_name) else before

    def unadorned(part: str) -> str:
        part = _CITATIONS.sub(uncited, _DECORATION.sub("", WIKI_LINK.sub(r"\1", part)))
        return _EMPHASIS.sub(r"\2", part if unpacks else _BOLD.sub("", part))

    text = one_line(INVISIBLE.sub("", quote))
    if re.search(r"[*_\[\U0001f300-\U0001faff✅❌⚠✨⭐]", text):
        unpacks = text.count("**") == 1 and re.search(r"[ (]\*\*[a-z_]+[\W]*$|\*\*kw", text)
        text = re.sub(rf"(?<=[.!?])(?:\s*\(?{_LINK.pattern}\)?)+$|\s*\({_LINK.pattern}\)", "", text)
        text = sentences.outside_formulas(_LINK.sub(r"\1", text), unadorned)
    return re.sub(r" (?=[.,;](?: |$))", "", one_line(text))
