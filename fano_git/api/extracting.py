"""The API's ways of bringing claims in."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fano_git.api.base import Base
from fano_git.core.errors import FanoError
from fano_git.core.times import parse_time
from fano_git.store.repository import Repository

if TYPE_CHECKING:
    from fano_git.core.ideas import Idea
    from fano_git.extract.adding import Added
    from fano_git.extract.importing import Import, Selection
    from fano_git.extract.job import Extraction, Job
    from fano_git.github.proposing import Proposed
    from fano_git.readers.conversation import Skipped


class Extracted(NamedTuple):
    imported: Import
    extraction: Extraction


class Extracting(Base):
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

        self._check_settings()
        files = [Path(path) for path in paths] or None
        return importing.run(self._repository, files, _selection(match, since), dry_run, self._progress)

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
        from fano_git.trees.origins import sort_out

        if (redo or reply is not None) and not thread:
            raise FanoError("name the thread to extract.")
        job = self._job(self._repository, reply=reply, offline=offline)
        files, documents, to_ingest = sort_out(map(Path, paths), self._repository)
        ingested, skipped = self._ingest_sources(to_ingest, offline) if to_ingest else ([], [])
        takes_threads = bool(files) or not (paths or thread)
        imported = self.import_(files, match=match, since=since) if takes_threads else Import()
        imported.skipped += skipped
        contents = self._repository.now()
        if thread:
            entries = [contents.source(thread)]
        else:
            entries = list(contents.threads.entries.values()) if takes_threads else []
            entries += map(contents.source, dict.fromkeys([*documents, *ingested]))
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
        from fano_git.extract.job import Shard
        from fano_git.github.proposing import Proposer

        proposer = Proposer(self._repository, partial(self._job, offline=offline), self._progress)
        return proposer.run([Path(path) for path in paths], _selection(match, since), Shard(*shard))

    def prompt(self, thread: str, *, redo: bool = False) -> str:
        """What to paste into a chat window: the thread's new exchanges, or all of them if none is new."""
        from fano_git.extract.extractors import prompt_to_paste
        from fano_git.extract.source import Source

        settings = self._repository.settings()
        stored = self._repository.thread(self._repository.now().source(thread))
        source = Source(stored, stored.exchanges_extracted if stored.waiting and not redo else 0)
        return prompt_to_paste(source, self._repository.chunks().graph, settings, self._index(settings))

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

    def ideas(self, text: str) -> list[Idea]:
        """Like the function `ideas`, but worded by the language model if there is one. Nothing is stored."""
        from fano_git.core.settings import Chunking
        from fano_git.extract import extractors, raw_inputs

        settings = self._repository.settings().model_copy(update={"chunking": Chunking(mode="neutral")})
        extractor = extractors.chosen(
            self._repository, settings, self._index(settings), self._ask, reply=None, offline=False
        )
        return raw_inputs.ideas(text, extractor)

    def _ingest_sources(self, paths: list[Path], offline: bool) -> tuple[list[str], list[Skipped]]:
        """The ids of the documents that they are now, and what could not be read."""
        from fano_git.trees.ingesting import Destination

        ingester = self._ingester(self._repository, self._repository.settings(), offline)
        result = ingester.run(paths, Destination(), approve=lambda plan: True)
        return [each.id for each in result.documents], result.skipped

    def _job(self, repository: Repository, *, reply: str | None = None, offline: bool = False) -> Job:
        from fano_git.extract import extractors
        from fano_git.extract.job import Job

        settings = repository.settings()
        index = self._index(settings)
        extractor = extractors.chosen(repository, settings, index, self._ask, reply, offline)
        return Job(repository, settings, index, extractor)


def _selection(match: str | None, since: str | None) -> Selection:
    from fano_git.extract.importing import Selection

    return Selection(match, parse_time(since) if since else None)
