"""Checking an answer's citations against the sources that it was given."""

import re
from collections.abc import Iterator, Sequence

from fano_git.answer.brackets import before_stops, marks_in, rewritten, without_citations
from fano_git.core import markdown, sentences
from fano_git.core.text import one_line, shorten
from fano_git.core.wording import disagreement, mutual_overlap, overlap, wording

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
        return rewritten(answer, self._all, lambda mark, numbers: self._checked(mark["word"], numbers))

    def doubts(self, answer: str) -> Iterator[str]:
        """Sentences that their sources do not seem to bear out. Only the wording is compared."""
        items = _ITEM.split(markdown.blank_code(before_stops(answer)))
        for sentence in (each for item in items for each in sentences.split(item.replace("\n", " "))):
            numbers = [n for _, listed in marks_in(sentence, sentence) for n in listed if n in self.cited]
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
