"""Text to unit vectors."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fano_git.core.errors import FanoError
from fano_git.core.secrets import redact
from fano_git.llm import budget

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

    from fano_git.llm.client import Client

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
MAX_TOKENS = 256
_TOKENS_PER_BATCH = 512
_REMEMBERED = 50_000


class Embedder(ABC):
    """Embeds each text once, however many steps of a job ask for it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._known: dict[str, Vectors] = {}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, DIMENSIONS), np.float32)
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        if new := list(dict.fromkeys(text for text in texts if text not in self._known)):
            vectors = self._embed(new)
            self._known.update(
                zip(new, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True)
            )
        return np.stack([self._known[text] for text in texts])

    def tokens(self, text: str) -> int:
        return budget.tokens(text)

    @abstractmethod
    def _embed(self, texts: list[str]) -> Vectors: ...


class LocalEmbedder(Embedder):
    def _embed(self, texts: list[str]) -> Vectors:
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch([text[:4000] for text in texts])]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        # Texts of one length need no padding: nothing is wasted, and no vector depends on its batch.
        for length, group in groupby(
            sorted(range(len(texts)), key=lambda n: len(tokens[n])), lambda n: len(tokens[n])
        ):
            rows, size = list(group), max(1, _TOKENS_PER_BATCH // length)
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                ids = np.array([tokens[row] for row in batch], np.int64)
                inputs = {
                    "input_ids": ids,
                    "attention_mask": np.ones_like(ids),
                    "token_type_ids": np.zeros_like(ids),
                }
                vectors[batch] = self._session.run(None, inputs)[0].mean(axis=1)
        return vectors

    def tokens(self, text: str) -> int:
        """At most `MAX_TOKENS`."""
        return len(self.tokenizer.encode(text))

    @cached_property
    def tokenizer(self) -> "CompiledTokenizer":
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(_model_file("tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        return tokenizer.compile()

    @cached_property
    def _session(self) -> "InferenceSession":
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # A spinning thread takes the core that git needs during a search.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return onnxruntime.InferenceSession(_model_file("onnx/model.onnx"), options, ["CPUExecutionProvider"])


class RemoteEmbedder(Embedder):
    def __init__(self, client: "Client") -> None:
        super().__init__(client.name)
        self._client = client

    def _embed(self, texts: list[str]) -> Vectors:
        return np.array(self._client.embed([redact(text) for text in texts]), np.float32)


@cache
def local() -> LocalEmbedder:
    return LocalEmbedder(f"{MODEL}@{REVISION}")


@lru_cache(maxsize=100_000)
def rarity(word: str) -> float:
    """From 0 to 8. The model's vocabulary lists its words by frequency, starting near number 2,000."""
    pieces = local().tokenizer.encode(word, add_special_tokens=False).ids
    return math.log(max(pieces[0] - 1900, 30) / 20) if len(pieces) == 1 else 8.0


def _model_file(name: str) -> str:
    if folder := os.environ.get("FANO_EMBEDDING_DIR"):
        if not (Path(folder) / name).is_file():
            raise FanoError(f"FANO_EMBEDDING_DIR has no {name}. Point it at a copy of {MODEL}.", folder)
        return str(Path(folder) / name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL, name, revision=REVISION), str):
        return cached
    try:
        return hf_hub_download(MODEL, name, revision=REVISION)
    except Exception as error:
        raise FanoError(
            f"could not download the embedding model {MODEL} (90 MB, needed once): {type(error).__name__}. "
            "Check the connection, or set FANO_EMBEDDING_DIR to a copy of it."
        ) from error
