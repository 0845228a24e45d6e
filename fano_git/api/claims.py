"""The API's claims: bringing them in, deciding on them, tracing, practising and publishing them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from posixpath import basename
from typing import TYPE_CHECKING, NamedTuple, get_args

from fano_git.answer import views
from fano_git.api.documents import Documents
from fano_git.core.chunk import Chunk, parse_rating
from fano_git.core.errors import FanoError, Finding
from fano_git.core.links import Links
from fano_git.core.times import parse_time
from fano_git.store.listings import Chunks, ThreadEntry, Threads
from fano_git.store.repository import Repository

if TYPE_CHECKING:
    from fano_git.answer.context import Context
    from fano_git.core.ideas import Idea
    from fano_git.core.thread import Thread
    from fano_git.extract.adding import Added
    from fano_git.extract.importing import Import
    from fano_git.extract.job import Extraction, Job
    from fano_git.github.proposing import Proposed
    from fano_git.github.settling import Settled
    from fano_git.readers.conversation import Skipped
    from fano_git.recall.practice import Card, Recorded
    from fano_git.review.cascading import Cascade
    from fano_git.review.decisions import Decision, Reviewer
    from fano_git.review.diff import Diff
    from fano_git.review.queue import Excerpt
    from fano_git.review.tracing import Event, Impact, Trace
    from fano_git.site.building import Built
    from fano_git.site.serving import Preview


class Extracted(NamedTuple):
    imported: Import
    extraction: Extraction


class Resolved(NamedTuple):
    linked: list[tuple[str, str]]  # a chunk, and the foundation that it now rests on
    pending: int


class Claims(Documents):
    def import_(
        self,
        paths: Sequence[Path | str],
        *,
        match: str | None = None,
        since: str | None = None,
        dry_run: bool = False,
    ) -> Import:
        """Store exports and notes as threads, and claims as chunks. With no paths, adopt dropped files."""
        from fano_git.extract import importing

        self._repository.settings()
        selection = importing.Selection(match, parse_time(since) if since else None)
        return importing.run(
            self._repository, [Path(path) for path in paths] or None, selection, dry_run, self._progress
        )

    def extract(
        self,
        paths: Sequence[Path | str] = (),
        *,
        match: str | None = None,
        since: str | None = None,
        thread: str | None = None,
        redo: bool = False,
        reply: str | None = None,
        offline: bool = False,
        shard: tuple[int, int] = (1, 1),
    ) -> Extracted:
        """Import, then extract every waiting thread, or only `thread`. `reply` answers `prompt`.

        A path that is a PDF, or a stored document's file or id, is extracted as a document.
        """
        from fano_git.extract.importing import Import
        from fano_git.extract.job import Shard

        if (redo or reply is not None) and not thread:
            raise FanoError("name the thread to extract.")
        job = self._job(self._repository, reply=reply, offline=offline)
        files, documents, skipped = self._sorted_out(paths, offline)
        everything = not (paths or thread)
        imported = self.import_(files, match=match, since=since) if files or everything else Import()
        imported.skipped += skipped
        contents = self._repository.now()
        threads = list(contents.threads.entries.values()) if files or everything else []
        entries = [contents.source(thread)] if thread else [*threads, *map(contents.source, documents)]
        if redo or (reply is not None and not entries[0].waiting):
            job.starts = {entries[0].id: 0}
        chosen = [
            entry for entry in entries if (job.starts or entry.waiting) and Shard(*shard).takes(entry.id)
        ]
        return Extracted(imported, job.run(chosen, self._progress))

    def propose(
        self,
        paths: Sequence[Path | str] = (),
        *,
        match: str | None = None,
        since: str | None = None,
        offline: bool = False,
        shard: tuple[int, int] = (1, 1),
    ) -> Proposed:
        """Extract what waits on the remote's main, and these files, into pull requests."""
        from fano_git.extract.importing import Selection
        from fano_git.extract.job import Shard
        from fano_git.github.proposing import Proposer

        proposer = Proposer(self._repository, partial(self._job, offline=offline), self._progress)
        return proposer.run(
            [Path(path) for path in paths], Selection(match, since and parse_time(since)), Shard(*shard)
        )

    def settle(self) -> Settled:
        """Cascade and resolve on the remote's main, and push that, or propose it if main is protected."""
        from fano_git.github import settling

        return settling.settle(self._repository, self._resolve)

    def prompt(self, thread: str, *, redo: bool = False) -> str:
        """What to paste into a chat window: the thread's new exchanges, or all of them if none is new."""
        from fano_git.extract.extractors import prompt_to_paste
        from fano_git.extract.source import Source

        settings = self._repository.settings()
        stored = self.thread(thread)
        source = Source(stored, stored.exchanges_extracted if stored.waiting and not redo else 0)
        return prompt_to_paste(source, self.chunks().graph, settings, self._index(settings))

    def add(
        self,
        text: str,
        *,
        type: str | None = None,
        tags: Sequence[str] = (),
        depends_on: Sequence[str] = (),
        assumed: bool = False,
        by_agent: bool = False,
    ) -> Added:
        """Commit one claim. A dependency is an id or a description; `assumed` blesses the claim."""
        from fano_git.extract import adding

        settings = self._repository.settings()
        return adding.add(
            self._repository, settings, self._index(settings), text, type, tags, depends_on, assumed, by_agent
        )

    def resolve(self) -> Resolved:
        """Link pending dependencies to blessed chunks, in the working tree, without committing."""
        return self._resolve(self._repository)

    def context(self, topic: str | None = None, *, budget: int = 8000) -> Context:
        """Solid claims, open questions and dead ends, in at most `budget` characters."""
        from fano_git.answer import context

        return context.gather(self.chunks().graph, budget, topic, self._index() if topic else None)

    def chunks(self) -> Chunks:
        """Every chunk, their graph, and the files that could not be read."""
        return self._repository.chunks()

    def threads(self) -> Threads:
        return self._repository.threads()

    def unreadable(self) -> list[Finding]:
        return self._repository.now().findings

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
        return views.status(
            self._repository.now(), f"{llm.provider}/{llm.model}" if llm.provider else "offline"
        )

    def check_model(self) -> list[str]:
        """Send a fixed text to the language and embedding models, and name those that answered."""
        from fano_git.llm.council import Tier

        settings = self._repository.settings()
        council, working = self._council(settings, offline=False), []
        for client in dict.fromkeys(map(council.client, get_args(Tier))) if council else ():
            client.ping()
            working.append(client.name)
        embedder = self._index(settings).embed
        embedder(["A test."])
        return [*working, embedder.name.partition("@")[0]]

    def check(self, *, staged: bool = False, base: str | None = None) -> list[Finding]:
        """Findings on the files as they are, or only on what is staged or has changed since `base`."""
        from fano_git.review import check

        if base:
            return check.since(self._repository, base)
        return check.staged(self._repository) if staged else check.everything(self._repository)

    def diff(self, base: str) -> Diff:
        """How the claims have changed since this branch left `base`."""
        from fano_git.review import diff
        from fano_git.review.state import State

        return diff.between(State.at_fork(self._repository, base).chunks.graph, self.chunks().graph)

    def cascade(self, *, staged: bool = False) -> Cascade:
        """Record fallen and restored foundations in the working tree, without committing."""
        from fano_git.review import cascading

        return cascading.apply(self._repository, staged=staged)

    def rate(self, chunk_id: str, rating: str, *, reason: str | None = None, vote: bool = False) -> Decision:
        """Record your vote and, unless `vote`, set the rating; then cascade, link and commit."""
        return self._reviewer().rate(chunk_id, parse_rating(rating), reason, vote_only=vote)

    def confirm(self, chunk_id: str) -> Decision:
        """Say that a chunk still holds: bless its new wording and drop its fallen foundations."""
        return self._reviewer().confirm(chunk_id)

    def merge(self, keep: str, duplicates: Sequence[str]) -> Decision:
        return self._reviewer().merge(keep, duplicates)

    def reword(self, chunk_id: str, text: str) -> Decision:
        return self._reviewer().reword(chunk_id, text)

    def link(self, chunk_id: str, entry: str, foundation: str) -> Decision:
        """Settle one pending entry by resting the chunk on a blessed one."""
        return self._reviewer().link(chunk_id, entry, foundation)

    def undo(self, commit: str) -> str | None:
        """Reverse a decision's commit with a new one."""
        return self._reviewer().undo(commit)

    def review_queue(self) -> list[Chunk]:
        from fano_git.review import queue

        return queue.in_order(self.chunks().graph)

    def quote_in_context(self, chunk: Chunk) -> list[Excerpt]:
        from fano_git.review import queue

        source = self._repository.now().sources.get(chunk.source_thread_id or "")
        return queue.excerpts(chunk, self._repository.thread(source)) if source else []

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

    def ideas(self, text: str) -> list[Idea]:
        """Like the function `ideas`, but worded by the language model if there is one. Nothing is stored."""
        from fano_git.core.settings import Chunking
        from fano_git.extract import extractors, raw_inputs

        settings = self._repository.settings().model_copy(update={"chunking": Chunking(mode="neutral")})
        extractor = extractors.chosen(
            self._repository, settings, self._index(settings), self._ask, None, False
        )
        return raw_inputs.ideas(text, extractor)

    def as_ideas(self, chunks: Sequence[Chunk]) -> list[Idea]:
        from fano_git.recall import practice

        return practice.as_ideas(self._repository, chunks, self.chunks().graph)

    def due_cards(self, limit: int = 20) -> list[Card]:
        from fano_git.recall import practice

        return practice.due(self._repository, limit)

    def record_recall(self, results: Sequence[tuple[str, bool]]) -> Recorded:
        """Commit attempts, each a chunk's id and whether it was remembered."""
        from fano_git.recall import practice

        self._repository.settings()
        return practice.record(self._repository, results)

    def build_site(self, out: Path | str | None = None, *, url: str | None = None) -> Built:
        """Publish the blessed chunks as a static site, replacing an earlier build."""
        from fano_git.site import building

        return building.build(self._repository, Path(out) if out else None, url)

    def site_server(self, port: int = 8000, *, everything: bool = False) -> Preview:
        """A loopback server for the site, which follows edits. Call its `serve_forever`."""
        from fano_git.site.serving import Preview

        return Preview(self._repository, port, everything=everything)

    def _sorted_out(
        self, paths: Sequence[Path | str], offline: bool
    ) -> tuple[list[Path], list[str], list[Skipped]]:
        """The files to import, and the documents to extract from. A PDF is ingested to become one."""
        from fano_git.trees.origins import Origins

        stored, origins = self.library().documents, Origins(self._repository.private)
        ids = {self.root / each.path: each.id for each in stored.values()}
        names = {*stored, *(basename(each.source) for each in stored.values())}
        files: list[Path] = []
        pdfs: list[Path] = []
        documents = []
        for path in map(Path, paths):
            if name := ids.get(path.resolve()) or origins.unchanged(path, stored):
                documents.append(name)
            elif not path.exists() and (str(path) in names or str(path).startswith("doc_")):
                documents.append(self.library().find(str(path)).id)
            else:
                (pdfs if path.suffix.lower() == ".pdf" else files).append(path)
        if not pdfs:
            return files, list(dict.fromkeys(documents)), []
        ingested = self.ingest(pdfs, offline=offline)
        return (
            files,
            list(dict.fromkeys([*documents, *(each.id for each in ingested.documents)])),
            ingested.skipped,
        )

    def _job(self, repository: Repository, *, reply: str | None = None, offline: bool = False) -> Job:
        from fano_git.extract import extractors
        from fano_git.extract.job import Job

        settings = repository.settings()
        index = self._index(settings)
        extractor = extractors.chosen(repository, settings, index, self._ask, reply, offline)
        return Job(repository, settings, index, extractor)

    def _resolve(self, repository: Repository) -> Resolved:
        from fano_git.index import linker

        settings = repository.settings()
        with repository.transaction():
            links = Links(repository.chunks().graph)
            linker.resolve(
                links, links.chunks, self._index(settings), settings.dependencies.semantic_match_threshold
            )
            repository.edit(links.changed.values())
        return Resolved(
            links.new_edges(), sum(len(chunk.pending_dependencies) for chunk in links.chunks.values())
        )

    def _reviewer(self) -> Reviewer:
        from fano_git.review.decisions import Reviewer

        self._repository.settings()  # a newer format must not be written to
        return Reviewer(self._repository, self._index)
