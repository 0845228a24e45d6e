"""Which brackets in a text are citations, and which are code, mathematics or a source's own references."""

import re
from collections.abc import Callable, Iterator

from fano_git.core import markdown, sentences

_NUMBERS = r"\d{1,9}(?: ?(?:[,;–-]|,? ?and) ?(?:source )?\d{1,9}){0,9}"
_MARK = re.compile(
    rf"(?P<word>\w{{0,40}})(?:(?:\\?\[|[【［]) ?(?:\^|sources?:? ?)?(?P<listed>{_NUMBERS})"
    rf"(?:,? pp?\.? ?\d{{1,5}}|†\w{{0,20}})? ?(?:\\?\]|[】］])"
    rf"|\(sources?:? (?!\d{{3}})(?P<named>{_NUMBERS})\))",
    re.IGNORECASE,
)
_BEGUN = re.compile(r"(?:[\[【［][^\[\]【】［］]{0,140}|\((?:s[^()]{0,140})?)\Z", re.IGNORECASE)
_OPENER = re.compile(r"[`$]|\\[(\[](?!\d{1,2}\\\])")
# An escaped citation, and the words between two prices, only look like mathematics.
_NO_FORMULA = re.compile(r"\\\[\d{1,2}\\\]|\$[\d.,]+ [a-z]{2}[^\\]*")
_INLINE = re.compile(rf"{sentences.CODE.pattern}|{sentences.MATHS.pattern}", re.DOTALL)
_OPERATOR = re.compile(r"(?:[=∈⊂⊆→]|\breturn|\w\(\)?) ?\Z")
_BEFORE_A_VALUE = re.compile(
    r"\b(?:the|an?|is|are|(?<!ed )(?<!wn )in|on|over|interval|range|parameters) \Z", re.IGNORECASE
)
_LETTERED_INDEX = re.compile(r"\w\[[a-z]\w*\]\Z")


def settled(partial_answer: str) -> str:
    """Without an ending that may yet become a citation, or prove to be code or mathematics."""
    text = partial_answer.rstrip("`$~\\")
    prose = _prose(text)
    unclosed = _OPENER.search(prose, text.rfind("\n\n") + 1)
    end = unclosed.start() if unclosed else len(text)
    begun = _BEGUN.search(prose, 0, end)
    return text[: begun.start() if begun else end].rstrip("\\")


def renumbered(answer: str, marks: dict[int, str]) -> str:
    """An answer that has been checked, with other marks for its citations."""
    return rewritten(answer, answer, lambda mark, numbers: marks.get(numbers[0], mark[0]))


def without_citations(answer: str) -> str:
    return rewritten(answer, answer, lambda mark, numbers: "")


def with_references_apart(source: str) -> str:
    """A paper's own `[2]`, copied into an answer, would pass for a citation of another source."""

    def apart(mark: re.Match[str], numbers: list[int]) -> str:
        ends_a_clause = re.match(r"[.,;:)\[]|\s*$", mark.string[mark.end() : mark.end() + 2])
        rises = numbers == sorted(set(numbers)) and numbers[-1] < 1000
        return f"[ref. {mark[0].strip('[]')}]" if rises and (len(numbers) == 1 or ends_a_clause) else mark[0]

    return rewritten(source, source, apart)


def before_stops(answer: str) -> str:
    """With each citation inside its sentence."""
    for late in reversed(list(re.finditer(r"([.!?])[ \t]*((?:\[\d+\])+)", _prose(answer)))):
        answer = f"{answer[: late.start()]} {late[2]}{late[1]}{answer[late.end() :]}"
    return answer


def rewritten(text: str, sources: str, change: Callable[[re.Match[str], list[int]], str]) -> str:
    pieces, position = [], 0
    for mark, numbers in marks_in(text, sources):
        pieces += [text[position : mark.start()], change(mark, numbers)]
        position = mark.end()
    return "".join(pieces) + text[position:]


def marks_in(text: str, sources: str) -> Iterator[tuple[re.Match[str], list[int]]]:
    """Each citation, and its numbers. What follows a bracket never decides, so an answer can stream."""
    indexed_to = -1  # the second bracket of `grid[1][2]` is an index because the first is
    for mark in _MARK.finditer(_prose(text)):
        listed = mark["listed"] or mark["named"]
        numbers = list(map(int, re.findall(r"\d+", listed)))
        if (mark.start() == indexed_to and not mark["word"]) or _is_index(mark, numbers, sources):
            indexed_to = mark.end()
        elif not _is_value(mark, numbers, sources):
            is_range = re.fullmatch(r"\d+ ?[–-] ?\d+", listed) and 0 < numbers[1] - numbers[0] < 10
            yield mark, list(range(numbers[0], numbers[1] + 1)) if is_range else numbers


def _is_index(mark: re.Match[str], numbers: list[int], sources: str) -> bool:
    word = mark["word"]
    if not word:
        return bool(_LETTERED_INDEX.search(_before(mark)))
    return 0 in numbers or mark[0] in sources or bool(re.fullmatch("[A-Za-z]", word))


def _is_value(mark: re.Match[str], numbers: list[int], sources: str) -> bool:
    """As in "x = [5]", "on [1, 2]" and "Hamming's [7, 4] code"."""
    before = _before(mark)
    if mark["word"] or mark[0][1:2] not in "0123456789 ":
        return False
    if len(numbers) == 1 or "," not in mark[0]:
        return bool(_OPERATOR.search(before))
    quoted = mark[0].replace(" ", "") in sources.replace(" ", "")
    parameters = numbers != sorted(numbers) and (quoted or numbers[0] > 9)
    return bool(parameters or 0 in numbers or _OPERATOR.search(before) or _BEFORE_A_VALUE.search(before))


def _before(mark: re.Match[str]) -> str:
    return mark.string[max(0, mark.start() - 20) : mark.start()]


def _prose(text: str) -> str:
    """The text without its code and mathematics, at the same offsets."""

    def hidden(match: re.Match[str]) -> str:
        return match[0] if _NO_FORMULA.fullmatch(match[0]) else "\0" * len(match[0])

    return "\n\n".join(
        _INLINE.sub(hidden, part) for part in markdown.blank_code(text, fill="\0").split("\n\n")
    )
