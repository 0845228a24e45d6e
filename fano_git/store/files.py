"""Bytes on disk."""

import json
import shutil
from pathlib import Path

from fano_git.core.errors import FanoError

MAX_BYTES = 400_000_000  # the longest thread, at four bytes to a character
NOT_TEXT = "this is not UTF-8 text. If it is a text file, save it as UTF-8."


def read(root: Path, path: str) -> bytes:
    """A file that came with a clone, and so may be of any size."""
    if (root / path).stat().st_size > MAX_BYTES:
        raise FanoError(f"a file here is limited to {MAX_BYTES:,} bytes. Split or remove it.", path)
    return (root / path).read_bytes()


def encoding_of(start: bytes) -> str:
    """UTF-8, unless the first bytes show a byte-order mark."""
    return json.detect_encoding(start)


def decode(data: bytes) -> str:
    """Text that a user hands over, with plain line ends."""
    try:
        return data.decode(encoding_of(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise FanoError(NOT_TEXT) from None


def decode_exactly(data: bytes) -> str:
    """Text that will be written back, so its byte-order mark and line ends are kept."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise FanoError(NOT_TEXT, line=data.count(b"\n", 0, error.start) + 1) from None


def replace(path: Path, data: bytes, like: Path | None = None) -> None:
    """Write the whole file or leave the old one. It gets the permissions of `like`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Always the same name, so that the next attempt clears the draft of one that was killed.
    draft = path.with_name(f".fano.{path.name[-80:]}.tmp")
    draft.unlink(missing_ok=True)  # it could also be a symbolic link that came with a clone
    try:
        draft.write_bytes(data)
        if like:
            shutil.copymode(like, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
