"""`fano ask`: an answer from blessed chunks and documents, with citations that code has checked."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from fano_git.answer import brackets
from fano_git.answer.citations import Citations
from fano_git.answer.search import Filter, Found, Hit, Searcher, View, search
from fano_git.core.errors import FanoError
from fano_git.core.graph import reachable
from fano_git.core.progress import Write
from fano_git.core.text import one_line, shorten
from fano_git.llm import budget
from fano_git.llm.council import Council
from fano_git.llm.failures import ModelError
from fano_git.llm.nuggets import oracle

NO_ANSWER = "The sources do not answer this."
PASSAGES = "No language model was used, so this is not an answer. These are the best passages:"
LONGEST_QUESTION = 2000

_SIGNAL = re.compile(oracle.NO_ANSWER.replace("_", r"\\?_") + r"\.?")
_GIVES_UP = re.compile(rf"[*`\s]*{_SIGNAL.pattern}")
_MAY_GIVE_UP = re.compile(r"[*`]*\bN(?:O\\?_?[A-Z]{0,5})?\Z|\A[*`\s]+\Z")

# Scores below which a source is not worth a model's reading, and not worth showing unread.
_WORTH_READING, _WORTH_SHOWING = 0.25, 0.33
_NEARLY_AS_GOOD = 0.6
_MOST_READ, _MOST_SHOWN = 8, 3
_MOST_FOUNDATIONS = 10
_LEAST_MARGIN, _MOST_MARGIN = 120, 1500  # characters, on each side of a passage


class Foundation(NamedTuple):
    id: str
    text: str
    trust: str


class Citation(NamedTuple):
    number: int
    hit: Hit
    passage: str  # as the model saw it
    foundations: list[Foundation]  # any that has fallen first, then the nearest
    cautions: list[str]

    @property
    def place(self) -> str:
        hit = self.hit
        page = f"page {hit.page}" if hit.page else ""
        name = hit.id if hit.kind == "chunk" else ", ".join(filter(None, [hit.source, page, hit.title]))
        return f"{hit.kb}: {name}" if hit.kb else name


class Answer(NamedTuple):
    question: str
    status: Literal["answered", "uncited", "incomplete", "passages", "no-answer"]
    text: str
    citations: list[Citation]
    warnings: list[str]


class Oracle(NamedTuple):
    searchers: Sequence[Searcher]
    trees: tuple[str, ...]
    council: Council | None

    def require_consent(self) -> None:
        """Before each question, since consent can be withdrawn and a server can come back."""
        for searcher in self.searchers:
            searcher.index.reconnect()
            if self.council:
                self.council.require_consent(searcher.repository)
        if self.council:
            self.council.reconnect()

    def answer(
        self, question: str, write: Write, queries: Sequence[str] = (), history: str | None = None
    ) -> Answer:
        """`write` gets the text as it comes. `queries` are searched for as well as the question."""
        if not question.strip() or len(question) > LONGEST_QUESTION:
            raise FanoError(f"a question has from 1 to {LONGEST_QUESTION:,} characters.")
        self.require_consent()
        answer = self._answer(question, self._sources([question, *queries]), write, history)
        unsearched = [warning for searcher in self.searchers for warning in searcher.unsearched()]
        return answer._replace(warnings=[*answer.warnings, *unsearched])

    def _answer(self, question: str, found: list[Found], write: Write, history: str | None) -> Answer:
        if not found:
            write(NO_ANSWER)
            return Answer(question, "no-answer", NO_ANSWER, [], [])
        if not self.council:
            shown = _citations(found[:_MOST_SHOWN], _LEAST_MARGIN)
            text = "\n\n".join([PASSAGES, *map(_for_the_reader, shown)])
            write(text)
            return Answer(question, "passages", text, shown, [])
        nugget = oracle.ORACLE_ASK if history is None else oracle.ORACLE_CHAT
        room = self.council.room(nugget, question, history or "")
        given = _citations(found, max(_LEAST_MARGIN, min(_MOST_MARGIN, room // 6)))
        whole = [_for_the_model(each) for each in given]
        blocks = budget.fitting(whole, room) or [budget.clipped(whole[0], room)]
        context = "\n\n".join(blocks)
        if history is None:
            reply = oracle.oracle_ask(self.council, context, question)
        else:
            reply = oracle.oracle_chat(self.council, history, context, question)
        return _checked(question, reply, given[: len(blocks)], blocks, write)

    def _sources(self, queries: list[str]) -> list[Found]:
        answers = search(self.searchers, queries, Filter(trees=self.trees, citable=True), _MOST_READ)
        ranked = sorted((each for answer in answers for each in answer), key=lambda each: -each.hit.score)
        best = ranked[0].hit.score if ranked else 0
        least = max(_WORTH_READING if self.council else _WORTH_SHOWING, _NEARLY_AS_GOOD * best)
        distinct: dict[object, Found] = {}
        for each in (each for each in ranked if each.hit.score >= least):
            distinct.setdefault((each.hit.kb, each.hit.id, each.excerpt.text), each)
        return list(distinct.values())[:_MOST_READ]


def _checked(
    question: str, reply: Iterator[str], given: list[Citation], blocks: list[str], write: Write
) -> Answer:
    checker = Citations([block.partition(" ")[2] for block in blocks])
    whole = written = ""
    failure = None

    def show(text: str) -> None:
        """A model may turn out to have been thinking aloud, and then its answer starts afresh."""
        nonlocal written
        write(text.removeprefix(written) if text.startswith(written) else f"\n\n{text}")
        written = text

    try:
        for whole in reply:
            if not _GIVES_UP.match(whole):
                show(checker.checked(brackets.settled(_MAY_GIVE_UP.sub("", _in_words(whole)))))
    except ModelError as error:
        if not written:
            raise
        failure = str(error)  # what was shown still needs its sources, and their marks
    if _GIVES_UP.match(whole):
        show(NO_ANSWER)
        return Answer(question, "no-answer", NO_ANSWER, [], [])
    show(checker.checked(_in_words(whole)))
    cited = [given[number - 1] for number in sorted(checker.cited)]
    warnings = [
        f"the model cited [{number}], which it was not given. That is shown as [?]."
        for number in checker.invented
    ]
    if cited or NO_ANSWER in written:
        warnings += checker.doubts(written.replace(NO_ANSWER, ""))
    else:
        warnings.append("this answer cites no source, so nothing supports it.")
    answer = Answer(question, "answered" if cited else "uncited", written.strip(), cited, warnings)
    if failure:
        return answer._replace(status="incomplete", warnings=[*warnings, failure])
    return answer._replace(status="no-answer") if NO_ANSWER in written and not cited else answer


def _in_words(reply: str) -> str:
    """A model may answer part of a question, and give up on the rest."""
    return _SIGNAL.sub(NO_ANSWER, reply)


def _citations(sources: list[Found], margin: int) -> list[Citation]:
    numbered = []
    for number, (hit, excerpt, view) in enumerate(sources, 1):
        text = excerpt.around(margin)
        if hit.kind == "chunk":
            foundations, cautions = _grounds(hit, view)
        else:
            foundations = []
            cautions = [
                f"DISCARDED by the reviewer: {each.insight}" for each in view.trust.discarded_in(text)
            ]
        passage = brackets.with_references_apart(re.sub(r"\n\s*\n", "\n\n", text))
        numbered.append(Citation(number, hit, passage, foundations, cautions))
    return numbered


def _grounds(hit: Hit, view: View) -> tuple[list[Foundation], list[str]]:
    """What a chunk rests on, and the cautions that this calls for."""
    graph = view.contents.chunks.graph

    def under(name: str) -> list[str]:
        above = graph.chunks[name]
        return [each for each in (*above.depends_on, *above.weakened_by) if each in graph.chunks]

    chunk = graph.chunks[hit.id]
    beneath = [graph.chunks[name] for name in reachable([hit.id], under)]
    beneath.sort(key=lambda each: each.blessed)
    foundations = [
        Foundation(each.id, one_line(each.insight), view.trust.of(each))
        for each in beneath[:_MOST_FOUNDATIONS]
    ]
    cautions = []
    if hit.foundation == "weakened":
        flaws = graph.flaws(chunk)
        cautions.append(f"WEAKENED: {flaws[0] if flaws else 'something beneath it has fallen'}")
    for each in (chunk, *beneath):
        cautions += [f"IN DOUBT: {each.id}: {doubt}" for doubt in graph.doubts.get(each.id, ())][:2]
    assumed = [each.insight for each in (chunk, *beneath) if each.assumed]
    cautions += [f"ASSUMED: {shorten(text, 200)}" for text in assumed[:3]]
    return foundations, cautions


def _for_the_reader(citation: Citation) -> str:
    closes_a_fence = citation.passage.endswith(("```", "~~~"))
    return ("\n" if closes_a_fence else " ").join([citation.passage, f"[{citation.number}]"])


def _for_the_model(citation: Citation) -> str:
    """A fallen foundation's words are kept from the model, which might repeat them."""
    hit = citation.hit
    label = f"A reviewed claim ({hit.trust})" if hit.kind == "chunk" else f"From {shorten(hit.title, 120)}"
    standing = [each for each in citation.foundations if each.trust.startswith("blessed")][:3]
    notes = [*citation.cautions, *(f"It rests on: {each.text}" for each in standing)]
    lines = [brackets.with_references_apart(one_line(note)) for note in notes]
    # Indented, no line of a source can pass for the start of another, or for the end of them all.
    passage = citation.passage.replace("\n", "\n    ")
    return "\n".join([f"[{citation.number}] {label}: {passage}", *lines])
