"""The user's chats with fano. They stay in the git directory, out of every commit, until one is saved."""

import secrets
from itertools import count
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from fano_git.answer.brackets import before_stops, renumbered
from fano_git.answer.oracle import PASSAGES
from fano_git.core.errors import FanoError
from fano_git.core.graph import complete_id
from fano_git.core.markdown import fenced, open_fence
from fano_git.core.text import printable, shorten
from fano_git.core.thread import ANSWERER, Exchange, Thread, footnote
from fano_git.core.times import now
from fano_git.core.wording import overlap, wording
from fano_git.store import files
from fano_git.store.repository import Repository

_RELATED = 0.4


class Reference(BaseModel):
    number: int
    kind: str
    id: str
    kb: str | None
    place: str
    trust: str  # when it was cited
    text: str
    passage: str  # all that the answer was given
    standing: str = ""  # by which a later turn knows that the source has changed

    @property
    def remark(self) -> str:
        trust = f"{self.trust} when cited"
        return trust if self.place == self.id else f"{self.place}; {trust}"


class Turn(BaseModel):
    question: str
    answer: str
    gist: str
    answer_gist: str
    subject: str  # what was searched for, which a follow-up question leans on
    status: str
    warnings: list[str] = []
    references: list[Reference] = []
    bases: list[str] = []  # the other repositories whose text it may hold
    time: str = Field(default_factory=now)


class Conversation(BaseModel):
    id: str = Field(default_factory=lambda: f"chat_{secrets.token_hex(6)}")
    trees: list[str] = []
    kbs: list[str] = []
    turns: list[Turn] = []

    @property
    def title(self) -> str:
        return shorten(self.turns[0].question, 80) if self.turns else ""

    def as_thread(self) -> Thread:
        """Citations become footnotes, by which extraction knows what merely restates a chunk."""
        numbers = count(1)
        exchanges = []
        for turn in self.turns:
            notes = {each.number: (next(numbers), each) for each in turn.references}
            marks = {old: f"[^{new}]" for old, (new, _) in notes.items()}
            said = renumbered(before_stops(turn.answer.removeprefix(PASSAGES).lstrip()), marks)
            said += f"\n{fence}" if (fence := open_fence(said)) else ""
            # As code, they are there for the reviewer, and are not taken for claims.
            warnings = [fenced(f"warning: {each}", "text") for each in turn.warnings]
            lines = [footnote(new, each.id, each.remark, each.text) for new, each in notes.values()]
            reply = "\n\n".join([said, *warnings, *lines])
            exchanges.append(Exchange(turn.question, reply, ANSWERER, time=turn.time))
        first, last = self.turns[0].time, self.turns[-1].time
        return Thread(self.id.replace("chat_", "raw_"), self.title, tuple(exchanges), first, last)


class Conversations:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        # Not with the caches, which may be deleted, nor in a linked worktree's directory, which goes with it.
        self._folder = repository.root / repository.git("rev-parse", "--git-common-dir") / "fano-chats"

    def all(self) -> list[Conversation]:
        """The latest first."""
        return list(map(_read, self._files()))

    def find(self, name: str) -> Conversation:
        return _read(self._file(name))

    def search(self, query: str, limit: int = 10) -> list[tuple[Conversation, Turn]]:
        from fano_git.index.embedders import local

        pairs = [(each, turn) for each in self.all() for turn in each.turns]
        vectors = local()([printable(query), *(f"{turn.question} {turn.answer_gist}" for _, turn in pairs)])
        asked = wording(query)
        scores = [
            cosine + overlap(asked, wording(f"{turn.question} {turn.answer}")) / 2
            for cosine, (_, turn) in zip(vectors[1:] @ vectors[0], pairs, strict=True)
        ]
        best = sorted(range(len(pairs)), key=lambda place: -scores[place])[:limit]
        return [pairs[place] for place in best if scores[place] >= _RELATED]

    def record(self, conversation: Conversation, turn: Turn) -> None:
        """Add the turn, or replace it with a better version. Another terminal may have added its own."""
        path = self._folder / f"{conversation.id}.json"
        with self._repository.lock("chats.lock"):
            stored = _read(path).turns if path.exists() else []
            others = [each for each in stored if (each.time, each.question) != (turn.time, turn.question)]
            conversation.turns = [*others, turn]
            files.replace(path, conversation.model_dump_json(indent=1).encode())

    def delete(self, name: str) -> str:
        path = self._file(name)
        path.unlink()
        return path.stem

    def _files(self) -> list[Path]:
        paths = self._folder.glob("chat_*.json")
        return sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)

    def _file(self, name: str) -> Path:
        ids = [path.stem for path in self._files()]
        name = ids[0] if ids and name == "last" else name
        found = complete_id(name, ids, "chat_", "conversation", "`fano chat --list` shows them")
        return self._folder / f"{found}.json"


def _read(path: Path) -> Conversation:
    try:
        return Conversation.model_validate_json(path.read_bytes())
    except ValidationError:
        raise FanoError(
            f"this conversation is damaged. Run `fano chat --delete {path.stem}`.", str(path)
        ) from None
