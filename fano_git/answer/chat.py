"""`fano chat`: answers that remember the turns before."""

import re
from contextlib import suppress

from fano_git.answer.citations import CITATION
from fano_git.answer.conversations import Conversation, Conversations, Reference, Turn
from fano_git.answer.oracle import PASSAGES, Answer, Oracle, Write
from fano_git.core.gists import GIST_CHARACTERS
from fano_git.core.secrets import redact
from fano_git.core.text import printable, shorten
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

    def ask(self, question: str, write: Write = len) -> Answer:
        """`write` gets the answer as it comes."""
        question = redact(printable(question)).strip()
        turns = self.conversation.turns
        leans = turns and (_LEANS.search(question) or not wording(question).stems)
        subject = turns[-1].subject if leans else question
        answer = self._oracle.answer(
            question, write, [f"{subject} {question}"] if leans else [], self._history()
        )
        said = CITATION.sub("", answer.text.removeprefix(PASSAGES))
        turn = Turn(
            question=question,
            answer=redact(printable(answer.text)),
            gist=shorten(question, 100),
            answer_gist=shorten(redact(printable(said)), GIST_CHARACTERS),
            subject=subject,
            references=[
                Reference(
                    number=each.number,
                    kind=each.hit.kind,
                    id=each.hit.id,
                    place=each.place,
                    text=each.hit.text,
                )
                for each in answer.citations
            ],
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
        lines = (
            f"Q: {shorten(turn.question, 300)}\nA: "
            + budget.clipped(
                CITATION.sub("", turn.answer) if age < _REMEMBERED_IN_FULL else turn.answer_gist, room // 3
            )
            for age, turn in enumerate(reversed(self.conversation.turns))
        )
        return "\n".join(reversed(budget.fitting(lines, room))) or "(it starts here)"
