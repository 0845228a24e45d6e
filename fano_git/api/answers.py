"""The API's search, answers and conversations."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from fano_git.api.base import Base
from fano_git.core.chunk import parse_rating
from fano_git.core.errors import FanoError
from fano_git.core.progress import Write, nowhere
from fano_git.store import bases
from fano_git.store.repository import SETTINGS, Repository

if TYPE_CHECKING:
    from fano_git.answer.chat import Chat
    from fano_git.answer.conversations import Conversations
    from fano_git.answer.navigator import Retrieval
    from fano_git.answer.oracle import Answer, Oracle
    from fano_git.answer.search import Hit, Searcher
    from fano_git.answer.trust import Trust
    from fano_git.core.outline import Resolution
    from fano_git.extract.importing import Import
    from fano_git.llm.diagnostics import Diagnosis


class Scope(TypedDict, total=False):
    kinds: Sequence[str]
    ratings: Sequence[str]
    tags: Sequence[str]
    trees: Sequence[str]
    kbs: Sequence[str]  # to search as well as this repository, by name, or "all"


class Answers(Base):
    def search(self, query: str, *, limit: int = 10, **scope: Unpack[Scope]) -> list[Hit]:
        """Chunks, documents and threads, best first. Discarded chunks come only if `ratings` asks."""
        return self.search_many([query], limit=limit, **scope)[0]

    def search_many(
        self, queries: Sequence[str], *, limit: int = 10, **scope: Unpack[Scope]
    ) -> list[list[Hit]]:
        from fano_git.answer.search import KINDS, Filter, search

        _require_lists(queries=queries, **scope)
        if unknown := scope.keys() - Scope.__optional_keys__:
            raise FanoError(
                f"there is no filter {min(unknown)!r}. They are {', '.join(Scope.__annotations__)}."
            )
        if unknown := set(scope.get("kinds", ())).difference(KINDS):
            raise FanoError(f"there is no kind {min(unknown)!r}. They are {', '.join(KINDS)}.")
        if limit < 1:
            raise FanoError("the limit is at least 1.")
        searchers = self._searchers_of(scope.get("kbs", ()))
        wanted = Filter(
            tuple(scope.get("kinds", ())),
            tuple(map(parse_rating, scope.get("ratings", ()))),
            tuple(tag.casefold() for tag in scope.get("tags", ())),
            _trees(searchers, scope.get("trees", ())),
        )
        return [[each.hit for each in found] for found in search(searchers, queries, wanted, limit)]

    def unsearched(self, kbs: Sequence[str] = ()) -> list[str]:
        """A warning for each file that a search leaves out because it cannot be read."""
        return [warning for searcher in self._searchers_of(kbs) for warning in searcher.unsearched()]

    def trust(self) -> Trust:
        """Says of any chunk or text what a hit's `trust` would."""
        from fano_git.answer.trust import Trust

        return Trust(self._repository.now())

    def index(self) -> None:
        """Bring the search index up to date now, as any search would."""
        self.search_many([])

    def retrieve(
        self,
        query: str,
        *,
        trees: Sequence[str] = (),
        kbs: Sequence[str] = (),
        depth: int = 4,
        resolution: Resolution = "L2",
        offline: bool = False,
    ) -> Retrieval:
        """Whole fragments, documents and claims, found by searching and by going down the trees."""
        from fano_git.answer.navigator import Navigator
        from fano_git.answer.search import Filter

        oracle = self._oracle(trees, kbs, offline)
        oracle.require_consent()
        navigator = Navigator(query, oracle.council, oracle.searchers[0].settings.retrieval.max_model_calls)
        return navigator.run(oracle.searchers, Filter(trees=oracle.trees), depth, resolution)

    def ask(
        self,
        question: str,
        *,
        trees: Sequence[str] = (),
        kbs: Sequence[str] = (),
        offline: bool = False,
        write: Write = nowhere,
    ) -> Answer:
        """A cited answer from blessed chunks and documents. `write` gets its text as it comes."""
        return self._oracle(trees, kbs, offline).answer(question, write)

    def chat(
        self,
        resume: str | None = None,
        *,
        trees: Sequence[str] = (),
        kbs: Sequence[str] = (),
        offline: bool = False,
    ) -> Chat:
        """A new conversation, or an earlier one with the trees and bases that it had. Call its `ask`."""
        from fano_git.answer.chat import Chat
        from fano_git.answer.conversations import Conversation

        _require_lists(trees=trees, kbs=kbs)
        store = self.conversations()
        conversation = store.find(resume) if resume else Conversation()
        conversation.trees = list(trees or conversation.trees)
        conversation.kbs = list(kbs or conversation.kbs)
        return Chat(conversation, store, self._oracle(conversation.trees, conversation.kbs, offline))

    def conversations(self) -> Conversations:
        from fano_git.answer.conversations import Conversations

        return Conversations(self._repository)

    def save_conversation(self, name: str) -> Import:
        """Commit it as a thread. Saved again, the thread gains the new turns."""
        from fano_git.extract import importing
        from fano_git.store import thread_file

        self._check_settings()
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "conversation.md")
            file.write_bytes(thread_file.render(self.conversations().find(name).as_thread()).encode())
            return importing.run(self._repository, [file], importing.Selection(), False, self._progress)

    def test_nuggets(self, name: str | None = None) -> list[Diagnosis]:
        """Put a fixed sample of each model task, or of one, to the configured models."""
        from fano_git.llm import diagnostics

        if not (council := self._council(self._repository.settings(), offline=False)):
            raise FanoError("there is no model to test. Set `llm.provider` and `llm.model`.", SETTINGS)
        return diagnostics.run(council, name, self._progress)

    def _oracle(self, trees: Sequence[str], kbs: Sequence[str], offline: bool) -> Oracle:
        from fano_git.answer.oracle import Oracle

        _require_lists(trees=trees, kbs=kbs)
        searchers = self._searchers_of(kbs)
        return Oracle(searchers, _trees(searchers, trees), self._council(searchers[0].settings, offline))

    def _searchers_of(self, kbs: Sequence[str]) -> list[Searcher]:
        """This repository's first."""
        names: dict[Path, str | None] = {self.root: None}
        for base in bases.chosen(kbs):
            names.setdefault(base.path, base.name)
        return [self._searcher(root, name) for root, name in names.items()]

    def _searcher(self, root: Path, kb: str | None) -> Searcher:
        from fano_git.answer.search import Searcher
        from fano_git.index.sidecar import Index

        known = self._searchers.get(root)
        repository = self._repository
        if kb:
            repository = known.repository if known else Repository(root)
            repository.name = f"the knowledge base {kb}"
        try:
            settings = repository.settings()
        except FanoError as error:
            raise FanoError(error.message, str(root / error.path) if kb else error.path, error.line) from None
        if not known or known.settings != settings:
            index = Index(repository, settings, self._ask, self._progress)
            self._searchers[root] = Searcher(repository, settings, index, self._progress, kb)
        self._searchers[root].index.reconnect()
        return self._searchers[root]


def _require_lists(**given: object) -> None:
    for name, value in given.items():
        if isinstance(value, str):
            raise FanoError(f"`{name}` is a list. Write [{value!r}].")


def _trees(searchers: Sequence[Searcher], names: Sequence[str]) -> tuple[str, ...]:
    """A misspelt tree would look like one that has nothing to say."""
    if not names:
        return ()
    trees = {tree.path.casefold() for each in searchers for tree in each.repository.library().children[""]}
    if unknown := [name for name in names if name.casefold() not in trees]:
        raise FanoError(f"no tree is called {unknown[0]!r}. `fano browse --depth 0` shows them.")
    return tuple(name.casefold() for name in names)
