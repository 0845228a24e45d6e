"""The three ways to get proposals, behind one interface."""

from collections.abc import Iterator
from typing import Protocol

from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.settings import Settings
from fano_git.extract import asking, neutral, offline, windows
from fano_git.extract.proposal import Proposals
from fano_git.extract.source import Source
from fano_git.index.sidecar import Index
from fano_git.llm import insights
from fano_git.llm.council import Council
from fano_git.llm.endpoint import Ask
from fano_git.llm.nuggets import extraction
from fano_git.store.repository import Repository


class Extractor(Protocol):
    batch_size: int  # threads to a commit

    def __call__(self, sources: list[Source], graph: Graph) -> Iterator[Proposals | FanoError]:
        """For each source in turn, its proposals or the reason why it must be tried again."""

    def settled(self, thread_id: str) -> None:
        """Called once the thread's chunks are safe."""


class Offline:
    batch_size = 500

    def __call__(self, sources: list[Source], graph: Graph) -> Iterator[Proposals]:
        return offline.propose(sources)

    def settled(self, thread_id: str) -> None:
        pass


class Pasted(Offline):
    def __init__(self, reply: str) -> None:
        self._proposals = asking.as_proposals([insights.parse(reply)], "pasted")

    def __call__(self, sources: list[Source], graph: Graph) -> Iterator[Proposals]:
        return (self._proposals for _ in sources)


class Neutral:
    """Every idea of each source. Another extractor, if given, puts them in better words."""

    def __init__(self, wording: Extractor | None = None) -> None:
        self._wording = wording
        self.batch_size = (wording or Offline).batch_size

    def __call__(self, sources: list[Source], graph: Graph) -> Iterator[Proposals | FanoError]:
        answers = self._wording(sources, graph) if self._wording else [None] * len(sources)
        for source, answer in zip(sources, answers, strict=True):
            yield answer if isinstance(answer, FanoError) else neutral.ideas(source, answer)

    def settled(self, thread_id: str) -> None:
        if self._wording:
            self._wording.settled(thread_id)


def chosen(
    repository: Repository,
    settings: Settings,
    index: Index,
    ask: Ask | None,
    reply: str | None,
    offline: bool,
) -> Extractor:
    """A model that is configured and cannot be used is an error, never a quiet fall back to offline."""
    writer: Extractor | None = None
    if reply is not None:
        writer = Pasted(reply)
    elif settings.llm.provider and not offline:
        from fano_git.extract.model import ModelExtractor

        writer = ModelExtractor(
            Council(repository, settings.llm, ask), settings, index, repository.private / "replies"
        )
    return Neutral(writer) if settings.chunking.mode == "neutral" else writer or Offline()


def prompt_to_paste(source: Source, graph: Graph, settings: Settings, index: Index) -> str:
    if not source.replies:
        raise FanoError("this thread has no reply to extract from.", source.thread.path)
    text = windows.whole(source)
    if settings.chunking.mode == "neutral":
        return extraction.as_text(settings.llm, text, [], None)
    [axioms] = asking.relevant_axioms([text], graph, index, settings.dependencies.max_blessed_in_prompt)
    return extraction.as_text(settings.llm, text, axioms, settings.chunking.max_insights_per_thread)
