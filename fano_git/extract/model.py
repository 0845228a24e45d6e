"""Extraction by a language model."""

import contextlib
import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.settings import Settings
from fano_git.core.text import fingerprint
from fano_git.extract import asking, windows
from fano_git.extract.proposal import Proposals
from fano_git.extract.source import Source
from fano_git.index.sidecar import Index
from fano_git.llm.budget import tokens
from fano_git.llm.council import LONGEST_PROMPT, Council
from fano_git.llm.insights import Insights
from fano_git.llm.nuggets import extraction
from fano_git.store import files


class ModelExtractor:
    def __init__(self, council: Council, settings: Settings, index: Index, receipts: Path) -> None:
        self._council, self._settings, self._index, self._receipts = council, settings, index, receipts
        self._model = council.client(extraction.EXTRACT_INSIGHTS.tier).name
        llm = settings.llm
        # Neutral chunking has no cap, and says each sentence twice over: as an idea and as its quote.
        self._limit = (
            None if settings.chunking.mode == "neutral" else settings.chunking.max_insights_per_thread
        )
        self._room = (
            llm.context_tokens - llm.reserved_tokens - tokens(extraction.as_text(llm, "", [], self._limit))
        )
        # A third of the room is kept for the axioms.
        self._window = (
            min(LONGEST_PROMPT, self._room * 2 // 3) if self._limit else max(300, llm.reserved_tokens // 4)
        )
        self._most_axioms = settings.dependencies.max_blessed_in_prompt if self._limit else 0
        self.batch_size = 4 * llm.concurrency

    def __call__(self, sources: list[Source], graph: Graph) -> Iterator[Proposals | FanoError]:
        cut = [windows.windows(source, self._window) for source in sources]
        texts = [window.text for pieces in cut for window in pieces]
        axioms = iter(asking.relevant_axioms(texts, graph, self._index, self._most_axioms))
        pool = ThreadPoolExecutor(self._settings.llm.concurrency)
        try:
            asked = [
                [pool.submit(self._answer, source, window.text, next(axioms)) for window in pieces]
                for source, pieces in zip(sources, cut, strict=True)
            ]
            yield from map(self._gathered, asked)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def settled(self, thread_id: str) -> None:
        """The thread's chunks are committed, so its replies need not be kept."""
        shutil.rmtree(self._folder(thread_id), ignore_errors=True)

    def _gathered(self, asked: list[Future[Insights]]) -> Proposals | FanoError:
        for error in [future.exception() for future in asked]:
            if isinstance(error, FanoError):
                return error
        return asking.as_proposals([future.result() for future in asked], self._model)

    def _answer(self, source: Source, text: str, axioms: list[Chunk]) -> Insights:
        """A reply is saved as soon as it is read, so that a crash does not make anyone pay for it twice."""
        receipt = self._folder(source.thread.id) / f"{fingerprint(self._model, str(self._limit), text)}.json"
        if receipt.exists():
            try:
                return Insights.model_validate_json(receipt.read_bytes())
            except ValueError:
                receipt.unlink()
        while axioms and tokens(text + "".join(each.id + each.insight for each in axioms)) > self._room:
            axioms = axioms[:-1]
        answer = extraction.extract_insights(self._council, text, axioms, self._limit)
        with contextlib.suppress(OSError):  # an answer that cannot be saved can still be used
            files.replace(receipt, answer.model_dump_json().encode())
        return answer

    def _folder(self, thread_id: str) -> Path:
        return self._receipts / fingerprint(thread_id)
