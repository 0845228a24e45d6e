"""`fano chat`: answers that remember the turns before."""

import re
from contextlib import suppress

from fano_git.answer.brackets import without_citations
from fano_git.answer.conversations import Conversation, Conversations, Reference, Turn
from fano_git.answer.oracle import PASSAGES, Answer, Citation, Oracle
from fano_git.answer.trust import Trust
from fano_git.core.gists import GIST_CHARACTERS
from fano_git.core.progress import Write, nowhere
from fano_git.core.secrets import sanitised
from fano_git.core.text import fingerprint, shorten
from fano_git.core.wording import wording
from fano_git.llm import budget
from fano_git.llm.failures import ModelError
from fano_git.llm.nuggets import oracle

_PRONOUN = re.compile(
    r"\b(?:it(?! (?:is )?(?:\w+ that|possible to)\b)|its|they|them|their|this|these|those|he|she|his|her"
    r"|that(?=\W*$| one| is| mean))\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\W*(?:and|but|what about|how about|tell me more)\b", re.IGNORECASE)
# Words that ask for another answer, and name no subject.
_OF_THE_ANSWER = """
    tell more explain elaborate expand clarify rephrase summarise summarize continue go give show prove proof
    example another one other detail simple simpler simply plain terms words english short shorter briefly
    please again further mean understand sure source sources step intuition analogy
"""
_REMEMBERED_IN_FULL = 2


class Chat:
    def __init__(self, conversation: Conversation, store: Conversations, answerer: Oracle) -> None:
        self.conversation, self._store, self._oracle = conversation, store, answerer
        self._bases = [str(each.repository.root) for each in answerer.searchers[1:]]

    def ask(self, question: str, write: Write = nowhere) -> Answer:
        """`write` gets the answer as it comes."""
        question = sanitised(question).strip()
        subject, queries = self._subject(question)
        answer = self._oracle.answer(question, write, queries, self._history())
        said = without_citations(answer.text.removeprefix(PASSAGES))
        trusts = self._trusts()
        turn = Turn(
            question=question,
            answer=sanitised(answer.text),
            gist=shorten(question, 100),
            answer_gist=shorten(sanitised(said), GIST_CHARACTERS),
            subject=subject,
            status=answer.status,
            warnings=list(map(sanitised, answer.warnings)),
            references=[_reference(each, trusts[each.hit.kb]) for each in answer.citations],
            bases=self._bases,
        )
        self._store.record(self.conversation, turn)
        if (council := self._oracle.council) and answer.status != "no-answer":
            # The turn is safe already, and its own words will do if the model fails.
            with suppress(ModelError):
                turn.gist = oracle.turn_gist(council, question, said)
                if len(said) > GIST_CHARACTERS:
                    turn.answer_gist = oracle.answer_gist(council, said)
            self._store.record(self.conversation, turn)
        return answer

    def _subject(self, question: str) -> tuple[str, list[str]]:
        """What the conversation is about now, and what to search for as well as the question."""
        if not self.conversation.turns:
            return question, []
        last = self.conversation.turns[-1].subject
        if _leans_on_the_last(question):
            return last, [f"{last} {question}"]
        return question, [f"{last} {question}"] if _GOES_ON.match(question) else []

    def _trusts(self) -> dict[str | None, Trust]:
        return {each.kb: Trust(each.repository.now()) for each in self._oracle.searchers}

    def _history(self) -> str:
        """The last turns in full and earlier ones in brief, without numbers that meant other sources."""
        room = self._oracle.council.room(oracle.ORACLE_CHAT) // 3 if self._oracle.council else 0
        trusts = self._trusts() if room else {}

        def remembered(turn: Turn, age: int) -> str:
            if any(_standing(each, trusts.get(each.kb)) != each.standing for each in turn.references):
                return "(left out, since its sources or their review have changed)"
            said = without_citations(turn.answer) if age < _REMEMBERED_IN_FULL else turn.answer_gist
            remark = {"incomplete": "(cut off) ", "uncited": "(with no source) "}.get(turn.status, "")
            return remark + budget.clipped(said, room // 3)

        # Consent was given for the bases that are open now, and for no other.
        turns = [turn for turn in self.conversation.turns if set(turn.bases) <= set(self._bases)]
        lines = (
            f"Q: {shorten(turn.question, 300)}\nA: {remembered(turn, age)}"
            for age, turn in enumerate(reversed(turns))
        )
        return "\n".join(reversed(budget.fitting(lines, room))) or "(it starts here)"


def _leans_on_the_last(question: str) -> bool:
    if pronoun := _PRONOUN.search(question):
        # In "What is the Hamming code, and how many errors does it correct?" the pronoun looks no further.
        return len(wording(question[: pronoun.start()]).stems) <= 2
    return set(wording(question).stems) <= set(wording(_OF_THE_ANSWER).stems)


def _reference(citation: Citation, trust: Trust) -> Reference:
    made = Reference(
        number=citation.number, place=citation.place, passage=citation.passage, **citation.hit._asdict()
    )
    made.standing = _standing(made, trust)
    return made


def _standing(reference: Reference, trust: Trust | None) -> str:
    """A fingerprint of the source's words and of their review. A source that is gone has none."""
    if trust and (chunk := trust.contents.chunks.graph.chunks.get(reference.id)):
        return fingerprint(chunk.insight, trust.of(chunk))
    if trust and (document := trust.contents.library.documents.get(reference.id)):
        version = trust.contents.files.blobs[document.path] if document.edited else document.sha256
        return fingerprint(version, trust.of_text(reference.kind, reference.passage))
    return ""
