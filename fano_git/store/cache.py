"""Results remembered by the content they were computed from, so that nothing here can go stale.

The tables lie under the git directory, where no clone can put one, so they can be pickles.
"""

import contextlib
import hashlib
import pickle
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from fano_git.store import files

T = TypeVar("T")

_MANY = 1000


class Cache:
    """One table, keyed by git's id for a file's content."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: dict[str, Any] | None = None

    def lookup(
        self,
        blobs: dict[str, str],
        read: Callable[[list[str]], Iterable[bytes]],
        compute: Callable[[bytes], T],
    ) -> dict[str, T]:
        """The result for each path in `blobs`, reading and computing only what is not remembered."""
        entries = self._load()
        results: dict[str, Any] = {path: entries.get(blob) for path, blob in blobs.items()}
        missing = [path for path, result in results.items() if result is None]
        new = {}
        for path, data in zip(missing, read(missing), strict=True):
            # Keyed by what was really read: the file may have changed since git listed it.
            blob = blob_id(data, like=blobs[path])
            if blob not in entries:
                entries[blob] = new[blob] = compute(data)
            results[path] = entries[blob]
        if new:
            self._save(entries, {*blobs.values(), *new})
        return results

    def of_texts(self, texts: Iterable[str], compute: Callable[[str], Any]) -> dict[str, Any]:
        data = {text: text.encode(errors="replace") for text in texts}
        blobs = {text: blob_id(each) for text, each in data.items()}
        return self.lookup(
            blobs, lambda missing: map(data.__getitem__, missing), lambda each: compute(each.decode())
        )

    def _load(self) -> dict[str, Any]:
        if self._entries is None:
            self._entries = {}
            with contextlib.suppress(OSError):
                stored = self._path.read_bytes()
                if stored[:20] == _seal(stored[20:]):
                    self._entries = pickle.loads(stored[20:])
        return self._entries

    def _save(self, entries: dict[str, Any], in_use: set[str]) -> None:
        # Only a look at many files says what is out of use; one at a few old versions does not.
        if len(in_use) > _MANY and len(entries) > 4 * len(in_use):
            entries = {blob: result for blob, result in entries.items() if blob in in_use}
        data = pickle.dumps(entries)
        with contextlib.suppress(OSError):  # a read-only repository can still be read
            files.replace(self._path, _seal(data) + data)


def blob_id(data: bytes, like: str = "") -> str:
    """Git's id for this content, in the hash that the id `like` uses."""
    return hashlib.new(
        "sha256" if len(like) == 64 else "sha1", b"blob %d\0%b" % (len(data), data)
    ).hexdigest()


def _seal(data: bytes) -> bytes:
    """Breaks when the table is damaged, or was computed by other code."""
    return hashlib.sha1(_code() + data).digest()


@cache
def _code() -> bytes:
    package = Path(__file__).parent.parent
    sources = sorted([*package.glob("core/*.py"), *package.glob("store/*.py")])
    return b"".join([sys.version.encode(), *(source.read_bytes() for source in sources)])
