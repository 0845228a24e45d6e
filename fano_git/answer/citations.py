"""Checking an answer's citations against the sources that it was given."""

import re
from collections.abc import Callable, Iterator, Sequence

from fano_git.core import markdown, sentences
from fano_git.core.text import one_line, shorten
from fano_git.core.wording import disagreement, mutual_overlap, overlap, wording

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
_ITEM = re.compile(r"\n\s*\n|(?:\A|\n)[ \t]*(?:[-*+•]|\d{1,2}[.)]) ")
_LEAST_SUPPORT = 0.35


class Citations:
    def __init__(self, sources: Sequence[str]) -> None:
        self._sources, self._all = sources, "\n".join(sources)
        self.cited: dict[int, None] = {}
        self.invented: dict[int, None] = {}

    def checked(self, answer: str) -> str:
        """The answer with `[?]` for each citation of a source that it was not given."""
        self.cited, self.invented = {}, {}
        return _rewritten(answer, self._all, lambda mark, numbers: self._checked(mark["word"], numbers))

    def doubts(self, answer: str) -> Iterator[str]:
        """Sentences that their sources do not seem to bear out. Only the wording is compared."""
        items = _ITEM.split(markdown.blank_code(before_stops(answer)))
        for sentence in (each for item in items for each in sentences.split(item.replace("\n", " "))):
            numbers = [n for _, listed in _marks(sentence, sentence) for n in listed if n in self.cited]
            said = without_citations(sentence)
            if numbers:
                if not _bears_out([self._sources[number - 1] for number in numbers], said):
                    yield f'its source does not seem to say this: "{shorten(sentence, 200)}"'
            elif "[?]" not in sentence and self._says_more(said):
                yield f'this cites nothing, and is not in the sources: "{shorten(sentence, 200)}"'

    def _says_more(self, sentence: str) -> bool:
        claim, leads_in = wording(sentence), sentence.rstrip("* ").endswith(":")
        return len(claim.stems) > 2 and not leads_in and overlap(claim, wording(self._all)) < 0.8

    def _checked(self, word: str, numbers: list[int]) -> str:
        known = range(1, len(self._sources) + 1)
        for number in numbers:
            (self.cited if number in known else self.invented)[number] = None
        marks = "".join(f"[{number}]" if number in known else "[?]" for number in numbers)
        return f"{word} {marks}" if word else marks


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
    return _rewritten(answer, answer, lambda mark, numbers: marks.get(numbers[0], mark[0]))


def without_citations(answer: str) -> str:
    return _rewritten(answer, answer, lambda mark, numbers: "")


def with_references_apart(source: str) -> str:
    """A paper's own `[2]`, copied into an answer, would pass for a citation of another source."""

    def apart(mark: re.Match[str], numbers: list[int]) -> str:
        ends_a_clause = re.match(r"[.,;:)\[]|\s*$", mark.string[mark.end() : mark.end() + 2])
        rises = numbers == sorted(set(numbers)) and numbers[-1] < 1000
        return f"[ref. {mark[0].strip('[]')}]" if rises and (len(numbers) == 1 or ends_a_clause) else mark[0]

    return _rewritten(source, source, apart)


def before_stops(answer: str) -> str:
    """With each citation inside its sentence."""
    for late in reversed(list(re.finditer(r"([.!?])[ \t]*((?:\[\d+\])+)", _prose(answer)))):
        answer = f"{answer[: late.start()]} {late[2]}{late[1]}{answer[late.end() :]}"
    return answer


def _rewritten(text: str, sources: str, change: Callable[[re.Match[str], list[int]], str]) -> str:
    pieces, position = [], 0
    for mark, numbers in _marks(text, sources):
        pieces += [text[position : mark.start()], change(mark, numbers)]
        position = mark.end()
    return "".join(pieces) + text[position:]


def _marks(text: str, sources: str) -> Iterator[tuple[re.Match[str], list[int]]]:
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


def _bears_out(sources: list[str], sentence: str) -> bool:
    claim, said = wording(sentence), wording(" ".join(sources))
    if len(claim.stems) > 2 and overlap(claim, said) < _LEAST_SUPPORT:
        return False
    pronoun = ["1"] if re.search(r"(?i)\b(?:one|first)\b", sentence) else []
    if set(claim.numbers) - {*said.numbers, *pronoun}:
        return False
    stated = (wording(each) for source in sources for each in sentences.split(one_line(source)))
    close = [
        each
        for each in stated
        if mutual_overlap(claim, each) >= 0.6 or (claim.denied and overlap(claim, each) == 1)
    ]
    return not close or not all(disagreement(claim, each, order=False) for each in close)
