"""Opening a zip archive, unless it would cost far more than any export does."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Self

from fano_git.core.errors import FanoError

MAX_EXPANSION = 200  # exports compress about tenfold
ALWAYS_ALLOWED_BYTES = 50_000_000
MAX_DEPTH = 2  # the privacy portal's download is a zip of zips
MAX_ENTRIES = 200_000
MAX_LISTING_BYTES = 150 * MAX_ENTRIES
MAX_FOLDER_DEPTH = 50

_TOO_MANY = f"this archive lists more than the {MAX_ENTRIES:,} files that fano opens. Unpack what you need."


@dataclass
class Allowance:
    """What an archive may still unpack to. Those inside it draw on the same, or the limits would multiply."""

    size: int
    entries: int = MAX_ENTRIES
    depth: int = 0

    @classmethod
    def of(cls, stream: IO[bytes]) -> Self:
        return cls(max(ALWAYS_ALLOWED_BYTES, stream.seek(0, os.SEEK_END) * MAX_EXPANSION))


@contextmanager
def opened(stream: IO[bytes], allowance: Allowance) -> Iterator[zipfile.ZipFile]:
    if allowance.depth >= MAX_DEPTH:
        raise FanoError(f"archives are opened {MAX_DEPTH} deep at most. Unpack this one first.")
    with ExitStack() as stack:
        if allowance.depth:
            # Each seek backwards in a compressed entry would unpack it again from its start.
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            stream = copy
        if _listing_size(stream) > MAX_LISTING_BYTES:
            raise FanoError(_TOO_MANY)
        archive = stack.enter_context(zipfile.ZipFile(stream))
        _charge(archive.infolist(), allowance)
        allowance.depth += 1
        try:
            yield archive
        finally:
            allowance.depth -= 1


def _listing_size(stream: IO[bytes]) -> int:
    """ZipFile loads this many bytes of entries, whatever their stated count, before it can be asked."""
    end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
    return int(end[zipfile._ECD_SIZE]) if end else 0  # type: ignore[attr-defined]


def _charge(entries: list[zipfile.ZipInfo], allowance: Allowance) -> None:
    allowance.size -= sum(entry.file_size for entry in entries)
    allowance.entries -= len(entries)
    if allowance.size < 0:
        raise FanoError(f"this archive expands over {MAX_EXPANSION} times, which no export does.")
    if allowance.entries < 0:
        raise FanoError(_TOO_MANY)
    for entry in entries:
        if entry.flag_bits & 1:
            raise FanoError("this archive is encrypted. Unpack it first.")
        # Only these two stop at the size that an entry states. The others unpack in full before any check.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FanoError("this archive is compressed by a method other than Deflate. Unpack it first.")
        if entry.filename.count("/") > MAX_FOLDER_DEPTH:
            raise FanoError(
                f"this archive's folders nest over {MAX_FOLDER_DEPTH} deep. Unpack what you need."
            )
