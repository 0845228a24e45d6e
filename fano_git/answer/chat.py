"""`fano chat`: answers that remember the turns before."""

import re
from contextlib import suppress

from fano_git.answer.citations import CITATION
from fano_git.answer.conversations import Conversation, Conversations, Reference, Turn
from fano_git.answer.oracle import PASSAGES, Answer, Oracle
from fano_git.answer.trust import Trust
from fano_git.core.gists import GIST_CHARACTERS
from fano_git.core.progress import Write, nowhere
from fano_git.core.secrets import sanitised
from fano_git.core.text import shorten
from fano_git.core.wording import wording
from fano_git.llm import budget
from fano_git.llm.failures import ModelError
from fano_git.llm.nuggets import oracle

_LEANS = re.compile(
    r"\b(?:it|its|they|them|their|this|these|those|he|she|his|her|that(?=\W*$| one| is| mean))\b"
    r"|^\W*(?:and|but|what about|how about|tell me more)\b",
    re.IGNORECASE,
)
_REMEMBERED_IN_FULL = 2


class Chat:
    def __init__(self, conversation: Conversation, store: Conversations, answerer: Oracle) -> None:
        self.conversation, self._store, self._oracle = conversation, store, answerer
        self._bases = [str(each.repository.root) for each in answerer.searchers[1:]]

    def ask(self, question: str, write: Write = nowhere) -> Answer:
        """`write` gets the answer as it comes."""
        question = sanitised(question).strip()
        turns = self.conversation.turns
        follows_up = bool(turns) and _leans_on_the_last(question)
        subject = turns[-1].subject if follows_up else question
        queries = [f"{subject} {question}"] if follows_up else []
        answer = self._oracle.answer(question, write, queries, self._history())
        said = CITATION.sub("", answer.text.removeprefix(PASSAGES))
        turn = Turn(
            question=question,
            answer=sanitised(answer.text),
            gist=shorten(question, 100),
            answer_gist=shorten(sanitised(said), GIST_CHARACTERS),
            subject=subject,
            references=[
                Reference(number=each.number, place=each.place, **each.hit._asdict())
                for each in answer.citations
            ],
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

    def _history(self) -> str:
        """The last turns in full and earlier ones in brief, without numbers that meant other sources."""
        room = self._oracle.council.room(oracle.ORACLE_CHAT) // 3 if self._oracle.council else 0
        trusts = {each.kb: Trust(each.repository.now()) for each in self._oracle.searchers if room}

        def remembered(turn: Turn, age: int) -> str:
            if not all(_still_stands(each, trusts.get(each.kb)) for each in turn.references):
                return "(left out, since the review of its sources has changed)"
            said = CITATION.sub("", turn.answer) if age < _REMEMBERED_IN_FULL else turn.answer_gist
            return budget.clipped(said, room // 3)

        # Consent was given for the bases that are open now, and for no other.
        turns = [turn for turn in self.conversation.turns if set(turn.bases) <= set(self._bases)]
        lines = (
            f"Q: {shorten(turn.question, 300)}\nA: {remembered(turn, age)}"
            for age, turn in enumerate(reversed(turns))
        )
        return "\n".join(reversed(budget.fitting(lines, room))) or "(it starts here)"


def _leans_on_the_last(question: str) -> bool:
    if pronoun := _LEANS.search(question):
        # In "What is the Hamming code, and how many errors does it correct?" the pronoun looks no further.
        return len(wording(question[: pronoun.start()]).stems) <= 2
    return not wording(question).stems


def _still_stands(reference: Reference, trust: Trust | None) -> bool:
    if trust and reference.kind == "chunk":
        chunk = trust.contents.chunks.graph.chunks.get(reference.id)
        return chunk is not None and trust.of(chunk) == reference.trust
    return trust is not None and trust.of_text(reference.kind, reference.text) == reference.trust
