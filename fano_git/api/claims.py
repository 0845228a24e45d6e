"""The API's claims as they stand: reading, tracing, practising and publishing them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from fano_git.answer import views
from fano_git.api.base import Base
from fano_git.core.chunk import Chunk
from fano_git.store.listings import Chunks, ThreadEntry, Threads

if TYPE_CHECKING:
    from fano_git.answer.context import Context
    from fano_git.core.ideas import Idea
    from fano_git.core.thread import Thread
    from fano_git.recall.practice import Card, Recorded
    from fano_git.review.tracing import Event, Impact, Trace
    from fano_git.site.building import Built
    from fano_git.site.serving import Preview


class Claims(Base):
    def context(self, topic: str | None = None, *, budget: int = 8000) -> Context:
        """Solid claims, open questions and dead ends, in at most `budget` characters."""
        from fano_git.answer import context

        return context.gather(self.chunks().graph, budget, topic, self._index() if topic else None)

    def chunks(self) -> Chunks:
        """Every chunk, their graph, and the files that could not be read."""
        return self._repository.chunks()

    def threads(self) -> Threads:
        return self._repository.threads()

    def thread(self, name: str) -> Thread:
        return self._repository.thread(self.source(name))

    def source(self, name: str) -> ThreadEntry:
        """A thread or a document, by its id, the start of its id, or its file's name."""
        return self._repository.now().source(name)

    def show(self, chunk_id: str) -> views.Detail:
        """One chunk, with the nearest candidate for each of its pending dependencies."""
        contents = self._repository.now()
        return views.detail(contents.chunks.find(chunk_id), contents, self._index)

    def status(self) -> views.Status:
        llm = self._repository.settings().llm
        extractor = f"{llm.provider}/{llm.model}" if llm.provider else "offline"
        return views.status(self._repository.now(), extractor)

    def check_model(self) -> list[str]:
        """Send a fixed text to the language and embedding models, and name those that answered."""
        from fano_git.llm.council import Tier

        settings = self._repository.settings()
        working = []
        if council := self._council(settings, offline=False):
            for client in dict.fromkeys(map(council.client, get_args(Tier))):
                client.ping()
                working.append(client.name)
        index = self._index(settings)
        index.embed(["A test."])
        index.ping()
        return [*working, index.embed.name.partition("@")[0]]

    def source_of(self, chunk: Chunk) -> str | None:
        """Where its quote is, as a reader would cite it."""
        return views.source_of(chunk, self._repository.now())

    def why(self, chunk_id: str) -> Trace:
        from fano_git.review import tracing

        chunks = self.chunks()
        return tracing.why(chunks.find(chunk_id), chunks.graph)

    def impact(self, chunk_id: str) -> Impact:
        from fano_git.review import tracing

        chunks = self.chunks()
        return tracing.impact(chunks.find(chunk_id), chunks.graph)

    def log(self, chunk_id: str) -> list[Event]:
        from fano_git.review import tracing

        return tracing.log(self._repository, chunk_id)

    def as_ideas(self, chunks: Sequence[Chunk]) -> list[Idea]:
        from fano_git.recall import practice

        return practice.as_ideas(self._repository, chunks, self.chunks().graph)

    def due_cards(self, limit: int = 20) -> list[Card]:
        from fano_git.recall import practice

        return practice.due(self._repository, limit)

    def record_recall(self, results: Sequence[tuple[str, bool]]) -> Recorded:
        """Commit attempts, each a chunk's id and whether it was remembered."""
        from fano_git.recall import practice

        self._check_settings()
        return practice.record(self._repository, results)

    def build_site(self, out: Path | str | None = None, *, url: str | None = None) -> Built:
        """Publish the blessed chunks as a static site, replacing an earlier build."""
        from fano_git.site import building

        return building.build(self._repository, Path(out) if out else None, url)

    def site_server(self, port: int = 8000, *, everything: bool = False) -> Preview:
        """A loopback server for the site, which follows edits. Call its `serve_forever`."""
        from fano_git.site.serving import Preview

        return Preview(self._repository, port, everything=everything)
