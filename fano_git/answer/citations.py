"""Checking an answer's citations against the sources that it was given."""

import re
from collections.abc import Iterator, Sequence

from fano_git.core import sentences
from fano_git.core.text import shorten
from fano_git.core.wording import Wording, disagreement, mutual_overlap, overlap, wording

CITATION = re.compile(r"(?<!\w)\[(\d{1,4})\]")

_BRACKETS = re.compile(
    r"(\w{0,40})[\[【] ?(?:\^|sources?:? ?)?(\d{1,9}(?: ?(?:[,;–-]|,? ?and) ?\d{1,9}){0,9})"
    r"(?:,? pp?\.? ?\d{1,5})? ?[\]】]",
    re.IGNORECASE,
)
_LEAST_SUPPORT = 0.35


class Citations:
    def __init__(self, sources: Sequence[str]) -> None:
        self._sources, self._all = sources, "\n".join(sources)
        self.cited: dict[int, None] = {}
        self.invented: dict[int, None] = {}

    def checked(self, answer: str) -> str:
        """The answer with `[?]` for each citation of a source that it was not given."""
        self.cited, self.invented = {}, {}
        return _BRACKETS.sub(self._checked, answer)

    def doubts(self, answer: str) -> Iterator[str]:
        """Sentences that their sources do not seem to bear out. Only the wording is compared."""
        for sentence in sentences.split(before_stops(answer).replace("\n", " ")):
            numbers = [number for number in map(int, CITATION.findall(sentence)) if number in self.cited]
            claim = wording(CITATION.sub("", sentence))
            if numbers:
                if not _bears_out([self._sources[number - 1] for number in numbers], claim):
                    yield f'its source does not seem to say this: "{shorten(sentence, 200)}"'
            elif len(claim.stems) > 2 and "[?]" not in sentence and overlap(claim, wording(self._all)) < 0.8:
                yield f'this cites nothing, and is not in the sources: "{shorten(sentence, 200)}"'

    def _checked(self, match: re.Match[str]) -> str:
        word, listed = match.groups()
        # The `[7,4]` of a code and the `a[1]` of a program are the sources' own words.
        quoted = match[0] in self._all if word else not listed.isdecimal() and f"[{listed}]" in self._all
        numbers = list(map(int, re.findall(r"\d+", listed)))
        in_code = match.string.count("`", 0, match.start()) % 2 == 1
        subscript = len(word) == 1 and word.isascii() and word.isalpha()
        if quoted or in_code or subscript or (0 in numbers and (word or numbers[1:])):
            return match[0]
        if re.fullmatch(r"\d+ ?[–-] ?\d+", listed) and numbers[0] < numbers[1] <= len(self._sources):
            numbers = list(range(numbers[0], numbers[1] + 1))
        known = range(1, len(self._sources) + 1)
        for number in numbers:
            (self.cited if number in known else self.invented)[number] = None
        marks = "".join(f"[{number}]" if number in known else "[?]" for number in numbers)
        return f"{word} {marks}" if word else marks


def settled(partial_answer: str) -> str:
    """Without an ending that may yet become a citation."""
    return re.sub(r"[\[【][^\[\]【】]{0,140}\Z", "", partial_answer)


def without_references(source: str) -> str:
    """A paper's own `[2]`, copied into an answer, would pass for a citation of another source."""
    return CITATION.sub(r"(\1)", source)


def before_stops(answer: str) -> str:
    """With each citation inside its sentence."""
    return re.sub(r"([.!?])[ \t]*((?:\[\d+\])+)", r" \2\1", answer)


def _bears_out(sources: list[str], claim: Wording) -> bool:
    said = wording(" ".join(sources))
    if len(claim.stems) > 2 and overlap(claim, said) < _LEAST_SUPPORT:
        return False
    if set(claim.numbers) - {*said.numbers, "1"}:
        return False
    stated = (wording(sentence) for source in sources for sentence in sentences.split(source))
    close = [each for each in stated if mutual_overlap(claim, each) >= 0.6]
    return not close or not all(disagreement(claim, each, order=False) for each in close)
