"""Chroma, as a store of vectors keyed by the hash of their text.

It holds no text and no status. Each search names the texts to search among, so an edit, a pull or a switch
of branch cannot make an answer stale, and clones on different branches can share one server.
"""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from fano_git.core.errors import FanoError
from fano_git.core.progress import Progress
from fano_git.core.settings import Settings
from fano_git.core.text import fingerprint, shorten
from fano_git.index import embedders
from fano_git.index.embedders import Vectors
from fano_git.llm.endpoint import Ask
from fano_git.store.repository import Repository

if TYPE_CHECKING:
    from chromadb import Collection

SERVER_VARIABLE = "FANO_CHROMA_URL"
_BATCH = 4000  # Chroma refuses more than 5,461
_EMBEDDED_TOGETHER = 1000
_CLAIMS, _PASSAGES = "fano", "fano-passages"

T = TypeVar("T")


class Index:
    def __init__(
        self, repository: Repository, settings: Settings, ask: Ask | None, progress: Progress
    ) -> None:
        self._repository, self._settings, self._ask = repository, settings.embedding, ask
        self._progress = progress
        self._folder = repository.private / "index"

    @cached_property
    def embed(self) -> embedders.Embedder:
        if self._settings.provider is None:
            return embedders.local()
        from fano_git.llm.client import connect

        return embedders.RemoteEmbedder(connect(self._repository, self._settings, self._ask))

    def reconnect(self) -> None:
        """Check consent again at the next use, and forget failures."""
        vars(self).pop("embed", None)

    @property
    def context_tokens(self) -> int:
        """How much of a text the embedding model reads."""
        return self._settings.context_tokens if self._settings.provider else embedders.MAX_TOKENS

    def ping(self) -> None:
        """Fails if a Chroma server is named and does not answer."""
        if os.environ.get(SERVER_VARIABLE):
            self._use(lambda collection: collection.count())

    def nearest(
        self, queries: Sequence[str], among: Iterable[str], limit: int
    ) -> list[list[tuple[str, float]]]:
        """For each query, the most similar of the texts with their cosines, best first."""
        texts = {key_of(text): text for text in among}
        if not texts or not queries or not limit:
            return [[] for _ in queries]
        vectors = self.embed(queries)

        def search(collection: "Collection") -> list[list[tuple[str, float]]]:
            self._add_missing(collection, texts)
            # Naming the ids makes a search ten times slower, and is needless when they are all there is.
            everything = SERVER_VARIABLE not in os.environ and collection.count() == len(texts)
            found = []
            for start in range(0, len(queries), _BATCH):
                result = collection.query(
                    vectors[start : start + _BATCH],
                    ids=None if everything else list(texts),
                    n_results=min(limit, len(texts)),
                    include=["distances"],
                )
                for keys, distances in zip(result["ids"], result["distances"] or [], strict=True):
                    found.append(
                        [(texts[key], 1 - distance) for key, distance in zip(keys, distances, strict=True)]
                    )
            return found

        return self._use(search)

    def vectors(
        self, texts: Sequence[str], *, claims: bool = False, progress: Progress | None = None
    ) -> Vectors:
        """Each text's vector, embedded only if Chroma lacks it. Claims share theirs with `nearest`."""
        keyed = {key_of(text): text for text in texts}

        def fetch(collection: "Collection") -> dict[str, Vectors]:
            found = self._add_missing(collection, keyed, progress)
            stored = [key for key in keyed if key not in found]
            for start in range(0, len(stored), _BATCH):
                result: Any = collection.get(ids=stored[start : start + _BATCH], include=["embeddings"])
                found |= zip(result["ids"], result["embeddings"], strict=True)
            return found

        found = self._use(fetch, _CLAIMS if claims else _PASSAGES) if texts else {}
        return np.array([found[key_of(text)] for text in texts], np.float32)

    def _add_missing(
        self, collection: "Collection", texts: dict[str, str], progress: Progress | None = None
    ) -> dict[str, Vectors]:
        keys, missing, added = list(texts), [], dict[str, Vectors]()
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            present = set(collection.get(ids=batch, include=[])["ids"])
            missing += [key for key in batch if key not in present]
        for start in range(0, len(missing), _EMBEDDED_TOGETHER):
            batch = missing[start : start + _EMBEDDED_TOGETHER]
            (progress or self._progress)("Indexing", start, len(missing))
            collection.upsert(batch, vectors := self.embed([texts[key] for key in batch]))
            added |= zip(batch, vectors, strict=True)
            (progress or self._progress)("Indexing", start + len(batch), len(missing))
        return added

    def _use(self, work: Callable[["Collection"], T], shelf: str = _CLAIMS) -> T:
        if address := os.environ.get(SERVER_VARIABLE):
            try:
                with self._opened(address, shelf) as collection:
                    return work(collection)
            except FanoError:
                raise
            except Exception as error:
                cause = shorten(str(error), 200)
                raise FanoError(f"the Chroma server that {SERVER_VARIABLE} names failed: {cause}") from error
        # Embedded Chroma is not safe across processes, so it is opened and closed under a lock.
        with self._repository.lock("index.lock"):
            try:
                return self._embedded(work, shelf)
            except (FanoError, KeyboardInterrupt):
                raise
            except BaseException:  # a damaged store can make Chroma panic, which is no Exception
                pass
            try:
                return self._embedded(work, shelf)
            except (FanoError, OSError):
                raise
            except Exception as error:
                cause = shorten(str(error), 200)
                raise FanoError(
                    f"Chroma could not build the index: {cause}. Check that the disk has room.",
                    str(self._folder),
                ) from error

    def _embedded(self, work: Callable[["Collection"], T], shelf: str) -> T:
        """A store is trusted only while its files are as the last successful use left them."""
        seal = self._folder.with_suffix(".seal")
        if not seal.exists() or seal.read_bytes() != self._state().encode():
            shutil.rmtree(self._folder, ignore_errors=True)
        seal.unlink(missing_ok=True)
        with self._opened(None, shelf) as collection:
            result = work(collection)
        seal.write_text(self._state())
        return result

    def _state(self) -> str:
        found = [(path.name, path.stat()) for path in sorted(self._folder.rglob("*")) if path.is_file()]
        return fingerprint(*(f"{name} {stat.st_size} {int(stat.st_mtime)}" for name, stat in found))

    @contextmanager
    def _opened(self, address: str | None, shelf: str) -> Iterator["Collection"]:
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient

        # By default Chroma takes its settings from a `.env` file, which a clone could bring along.
        unconfigured: dict[str, Any] = {"_env_file": None}
        settings = chromadb.config.Settings(anonymized_telemetry=False, **unconfigured)
        client: Any = None
        # Passages are only ever fetched by key, so the least graph will do, and is built many times faster.
        graph: Any = {"space": "cosine"} | (
            {"ef_construction": 2, "max_neighbors": 2} if shelf == _PASSAGES else {}
        )
        try:
            client = (
                chromadb.HttpClient(address, settings=settings)
                if address
                else chromadb.PersistentClient(self._folder, settings)
            )
            yield client.get_or_create_collection(
                f"{shelf}-{fingerprint(self.embed.name)}",
                configuration={"hnsw": graph},
                embedding_function=None,
            )
        finally:
            if client:
                client.close()
            else:
                SharedSystemClient.clear_system_cache()


def key_of(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()
