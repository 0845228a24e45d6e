"""The main job: read threads, propose insights, gate them, link them, commit."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fano_git.core.chunk import DISCARD, RATING_NAMES, Chunk
from fano_git.core.errors import FanoError, count
from fano_git.core.links import Links
from fano_git.core.progress import Progress
from fano_git.core.settings import Settings
from fano_git.core.text import fingerprint
from fano_git.core.thread import Thread
from fano_git.extract import chunks
from fano_git.extract.extractors import Extractor
from fano_git.extract.gate import Gate, attack_on
from fano_git.extract.proposal import Dropped, Proposals
from fano_git.extract.source import Source
from fano_git.index.sidecar import Index
from fano_git.store import chunk_file, source_file
from fano_git.store.listings import ThreadEntry
from fano_git.store.repository import Repository

_BATCH_CHARACTERS = 5_000_000


class Outcome(NamedTuple):
    id: str
    topic: str
    chunks: int = 0
    note: str | None = None
    error: str | None = None  # the thread was left to be tried again
    warnings: tuple[str, ...] = ()


class Shard(NamedTuple):
    """The I-th of N parts of a backlog, counted from 1."""

    number: int = 1
    of: int = 1

    def takes(self, thread_id: str) -> bool:
        return int(fingerprint(thread_id), 16) % self.of == self.number - 1


@dataclass
class Extraction:
    threads: list[Outcome] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)


@dataclass
class Job:
    repository: Repository
    settings: Settings
    index: Index
    extractor: Extractor
    starts: dict[str, int] = field(default_factory=dict)  # where to start a thread, if not where it left off
    elsewhere: list[Chunk] = field(default_factory=list)  # on other branches, and not to be repeated
    keep_replies: bool = False  # for a caller whose work is not safe at the commit
    result: Extraction = field(default_factory=Extraction)

    def run(self, entries: list[ThreadEntry], progress: Progress) -> Extraction:
        self.result = Extraction()
        with self.repository.transaction() as transaction:
            transaction.require_ready(*(entry.path for entry in entries))
        for batch in self._batches(entries):
            # Proposing is the slow part, and holds no lock.
            proposed = []
            for source, answer in zip(
                batch, self.extractor(batch, self.repository.chunks().graph), strict=True
            ):
                if isinstance(answer, FanoError):
                    self.result.threads.append(
                        Outcome(source.thread.id, source.thread.topic, error=str(answer))
                    )
                else:
                    proposed.append((source, answer))
                progress("Extracting", len(self.result.threads) + len(proposed), len(entries))
            self._commit(proposed)
            for source, _ in [] if self.keep_replies else proposed:
                self.extractor.settled(source.thread.id)
        return self.result

    def _commit(self, proposed: list[tuple[Source, Proposals]]) -> None:
        """A thread's chunks and the mark that it is extracted land together."""
        with self.repository.transaction() as transaction:
            links = Links(self.repository.chunks().graph)
            gate = Gate(self.settings.chunking, [*self.elsewhere, *links.chunks.values()])
            earlier = defaultdict(list)
            for chunk in links.chunks.values():
                earlier[chunk.source_thread_id].append(chunk)
            new: list[Chunk] = []
            extracted = 0
            for source, proposals in proposed:
                text = transaction.read(source.thread.path)
                thread = source_file.parse(source.thread.path, text)
                if thread.exchanges_extracted != source.thread.exchanges_extracted:
                    continue  # another run has extracted it meanwhile
                made = self._admit(source, proposals, gate, links)
                note = None if made or earlier[thread.id] else _no_insights(source, proposals)
                if (marked := _marked(thread, source, note)) != thread:
                    transaction.write(source.thread.path, source_file.mark_extracted(text, marked))
                warnings = tuple(_attacks_on(earlier[thread.id], source))
                self.result.threads.append(Outcome(thread.id, thread.topic, len(made), note, None, warnings))
                new += made
                extracted += 1
            if self.settings.chunking.mode != "neutral":
                new = chunks.connect(
                    new, links, self.index, self.settings.dependencies.semantic_match_threshold
                )
            for chunk in new:
                transaction.create(chunk.path, chunk_file.render(chunk))
            if commit := transaction.commit(
                f"Extract {count(len(new), 'chunk')} from {count(extracted, 'thread')}"
            ):
                self.result.commits.append(commit)
            self.result.chunks += new

    def _admit(self, source: Source, proposals: Proposals, gate: Gate, links: Links) -> list[Chunk]:
        kept, dropped = gate.admit(proposals.items, source)
        monolithic = self.settings.chunking.mode == "monolithic"
        made = chunks.build(kept, source.thread, proposals.extracted_by, links, monolithic=monolithic)
        gate.remember(made)
        self.result.dropped += dropped
        return made

    def _batches(self, entries: list[ThreadEntry]) -> Iterator[list[Source]]:
        batch: list[Source] = []
        size = 0
        for entry in entries:
            thread = self.repository.thread(entry)
            batch.append(Source(thread, self.starts.get(thread.id, thread.exchanges_extracted)))
            size += sum(len(exchange.prompt) + len(exchange.reply) for exchange in thread.exchanges)
            if len(batch) == self.extractor.batch_size or size > _BATCH_CHARACTERS or entry is entries[-1]:
                yield batch
                batch, size = [], 0


def _attacks_on(earlier: list[Chunk], source: Source) -> Iterator[str]:
    """A conversation that has grown may take back what was extracted from it before."""
    for chunk in earlier:
        if not chunk.quote or chunk.rating == DISCARD:
            continue
        if attack := attack_on(chunk.insight, chunk.quote, chunk.source_exchange_indices, source):
            yield f"{chunk.id} ({RATING_NAMES[chunk.rating]}) is {attack}"


def _marked(thread: Thread, source: Source, note: str | None) -> Thread:
    return thread._replace(
        chunks_extracted=True, exchanges_extracted=source.thread.answered, extraction_note=note
    )


def _no_insights(source: Source, proposals: Proposals) -> str:
    if not source.replies:
        return "No insights: there is no reply, other than errors, to extract from."
    if proposals.items:
        return f"No insights: the gate dropped {count(len(proposals.items), 'proposal')}."
    return f"No insights: {(proposals.note or '').rstrip('.')}."
