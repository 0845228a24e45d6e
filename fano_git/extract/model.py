"""Extraction by a language model."""

import contextlib
import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from pydantic import Field, create_model

from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.settings import Settings
from fano_git.core.text import fingerprint
from fano_git.extract import asking, windows
from fano_git.extract.proposal import Proposals
from fano_git.extract.source import Source
from fano_git.index.sidecar import Index
from fano_git.llm import insights, prompts
from fano_git.llm.client import Client, NoSchemaSupport, WrongShape
from fano_git.llm.insights import Insight, Insights
from fano_git.store import files

_TOKENS_PER_INSIGHT = 150
_LONGEST_WINDOW = 16_000  # past this, models overlook the middle of a text


class ModelExtractor:
    def __init__(self, client: Client, settings: Settings, index: Index, receipts: Path) -> None:
        self._client, self._settings, self._index, self._receipts = client, settings, index, receipts
        llm = settings.llm
        reserved = min(llm.max_output_tokens or 4096, llm.context_tokens * 3 // 8)
        # OpenAI's reasoning models think out of the same allowance, and their context is never the limit.
        self._max_tokens = llm.max_output_tokens or (16_000 if llm.provider == "openai" else reserved)
        fitting = max(3, self._max_tokens // _TOKENS_PER_INSIGHT)
        # Neutral chunking has no cap, and says each sentence twice over: as an idea and as its quote.
        self._limit = (
            None
            if settings.chunking.mode == "neutral"
            else min(settings.chunking.max_insights_per_thread, fitting)
        )
        self._room = llm.context_tokens - reserved - windows.tokens(prompts.extraction("", [], self._limit))
        # A third of the room is kept for the axioms.
        self._window = min(_LONGEST_WINDOW, self._room * 2 // 3) if self._limit else max(300, reserved // 4)
        self._most_axioms = settings.dependencies.max_blessed_in_prompt if self._limit else 0
        self._use_schema = llm.provider != "mlx"  # its server ignores schemas
        limited = Field(json_schema_extra={"maxItems": self._limit or 4 * fitting})
        self._shape = create_model("Insights", __base__=Insights, insights=(list[Insight], limited))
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
        return asking.as_proposals([future.result() for future in asked], self._client.name)

    def _answer(self, source: Source, text: str, axioms: list[Chunk]) -> Insights:
        """A reply is saved as soon as it is read, so that a crash does not make anyone pay for it twice."""
        receipt = (
            self._folder(source.thread.id) / f"{fingerprint(self._client.name, str(self._limit), text)}.json"
        )
        if receipt.exists():
            try:
                return Insights.model_validate_json(receipt.read_bytes())
            except ValueError:
                receipt.unlink()
        while (
            axioms and windows.tokens(text + "".join(each.id + each.insight for each in axioms)) > self._room
        ):
            axioms = axioms[:-1]
        answer = self._ask(text, axioms)
        with contextlib.suppress(OSError):  # an answer that cannot be saved can still be used
            files.replace(receipt, answer.model_dump_json().encode())
        return answer

    def _ask(self, text: str, axioms: list[Chunk]) -> Insights:
        if self._use_schema:
            try:
                prompt = prompts.extraction(text, axioms, self._limit, as_json=True)
                return self._client.structured(prompt, self._shape, self._max_tokens)
            except NoSchemaSupport:
                self._use_schema = False
            except WrongShape as error:
                # The server took the schema and ignored it. What it sent may still be readable.
                with contextlib.suppress(FanoError):
                    return insights.parse(error.reply)
        return insights.parse(
            self._client.text(prompts.extraction(text, axioms, self._limit), self._max_tokens)
        )

    def _folder(self, thread_id: str) -> Path:
        return self._receipts / fingerprint(thread_id)
