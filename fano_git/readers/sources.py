"""Opening what the user names: a file, a folder or a zip archive."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from fano_git.core.errors import FanoError
from fano_git.core.progress import Progress, quietly
from fano_git.readers import archives, json_stream, records, transcript
from fano_git.readers.archives import Allowance
from fano_git.readers.cleaning import MAX_CHARACTERS, clean
from fano_git.readers.conversation import Conversation, Skipped
from fano_git.readers.records import Found, Unrecognised
from fano_git.store import files, front_matter, thread_file, yamls

MAX_TEXT_CHARACTERS = MAX_CHARACTERS
MAX_REPORTS = 10_000

_JSON = re.compile(r'\s*(?:\[\s*(?:\{|\[\s*\{|\]\s*$|null\s*,)|\{\s*["}])')
_YAML_CLAIMS = re.compile(
    r"(?:\s*+(?:#.*+|---)[ \t]*+\n)*+\s*+(?:-\s+\{?)?\w+:(?s:.*?)(?<=[\s{])(?:insight|idea_text):",
    re.IGNORECASE,
)
_EXPORT = re.compile(r"conversations(?:-\d+)?\.(?:json|zip)|.*-chatgpt-\d+.*\.zip", re.IGNORECASE)
_BLOCK = 1 << 16
_WORTH_A_BAR = 1_000_000
_DATA = {".json", ".jsonl", ".ndjson", ".zip", ".yaml", ".yml"}
_TEXT = {".md", ".markdown", ".txt", ".text"}


class _Member(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]]


class _Watched(io.BufferedReader):
    """A file that reports how far it has been read."""

    def __init__(self, path: Path, progress: Progress) -> None:
        super().__init__(io.FileIO(path))
        self._progress, self._size = progress, path.stat().st_size

    def read(self, size: int | None = -1) -> bytes:
        self._report()
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        self._report()
        return super().read1(size)

    def _report(self) -> None:
        if self._size > _WORTH_A_BAR:
            self._progress("Reading", self.tell(), self._size)


def read(path: Path, name: str = "", progress: Progress = quietly) -> Iterator[Found]:
    """Everything in the source. Faults are yielded, not raised, so that the rest can still go in."""
    name = name or str(path)
    found = (
        _folder(path, name, progress)
        if path.is_dir()
        else _file(_Member(name, partial(_Watched, path, progress)), None)
    )
    useful, explained, reports = False, False, 0
    for item in _guarded(found, name):
        if isinstance(item, Skipped):
            explained, reports = explained or item.failed, reports + 1
            if reports > MAX_REPORTS:
                continue
        else:
            useful = True
        yield item
    if reports > MAX_REPORTS:
        yield Skipped(name, f"{reports - MAX_REPORTS:,} more were skipped", explained)
    if not useful and not explained:
        yield Skipped(
            name, "holds no visible message and no claim. The export's format may have changed.", True
        )


def is_readable(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _DATA | _TEXT


def _guarded(found: Iterator[Found], name: str, *, optional: bool = False) -> Iterator[Found]:
    try:
        yield from found
    except FanoError as error:
        failed = not (optional and isinstance(error, Unrecognised))
        yield Skipped(f"{name}:{error.line}" if error.line else name, error.message, failed)
    except UnicodeError:
        yield Skipped(name, files.NOT_TEXT, failed=True)
    except MemoryError:
        yield Skipped(name, "there is not enough memory to read this. Split it.", failed=True)
    except OSError as error:
        yield Skipped(name, f"cannot be read: {error.strerror or error}.", failed=True)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        yield Skipped(name, f"this archive is damaged ({error}). Download it again.", failed=True)


def _folder(root: Path, name: str, progress: Progress) -> Iterator[Found]:
    members = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [subfolder for subfolder in subfolders if not subfolder.startswith(".")]
        paths = [Path(folder, each) for each in names]
        members += [
            _Member(f"{name}/{path.relative_to(root).as_posix()}", partial(_Watched, path, progress))
            for path in paths
            if path.is_file() and not path.is_symlink()
        ]
    yield from _collection(members, None)


def _archive(stream: IO[bytes], name: str, allowance: Allowance) -> Iterator[Found]:
    with archives.opened(stream, allowance) as archive:
        members = [
            _Member(f"{name}/{entry.filename}", partial(archive.open, entry))
            for entry in archive.infolist()
            if "__MACOSX" not in entry.filename
        ]
        yield from _collection(members, allowance)


def _collection(members: list[_Member], allowance: Allowance | None) -> Iterator[Found]:
    """Beside an export's conversations lie account details and uploads, none of which is read."""
    places = {member.name: PurePosixPath(member.name) for member in members}
    exports = {place.parent for place in places.values() if _EXPORT.fullmatch(place.name)}
    unpacked = {
        place.parent for place in places.values() if re.fullmatch(r"users?\.json|chat\.html", place.name)
    }
    private = exports if allowance else exports & unpacked
    for member in sorted(members, key=lambda member: member.name):
        place = places[member.name]
        if place.name.startswith(".") or (
            private.intersection(place.parents) and not _EXPORT.fullmatch(place.name)
        ):
            continue
        takeout_page = place.suffix == ".html" and "Gemini" in member.name
        uploaded_to_gemini = "Takeout" in place.parts and place.suffix.lower() in _TEXT
        if takeout_page or (is_readable(member.name) and not uploaded_to_gemini):
            yield from _guarded(_file(member, allowance), member.name, optional=not takeout_page)
        elif not allowance:
            yield Skipped(member.name, "not a chat export, a note or a list of claims")


def _file(member: _Member, allowance: Allowance | None) -> Iterator[Found]:
    with member.open() as opened:
        stream = opened if opened.seekable() else io.BytesIO(opened.read())
        start = stream.read(4096)
        stream.seek(0)
        if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from _archive(stream, member.name, allowance or Allowance.of(stream))
            return
        encoding = files.encoding_of(start)
        opening = start.decode(encoding, errors="ignore")
        if "\0" in opening or opening.startswith("%PDF"):
            raise Unrecognised("this is not a chat export or a text file.")
        if not start:
            raise Unrecognised("this file is empty.")
        text = io.TextIOWrapper(stream, encoding)
        if _JSON.match(opening) or member.name.lower().endswith((".json", ".jsonl")):
            yield from records.read(json_stream.items(text), member.name)
        else:
            # In blocks, because zipfile unpacks all that is asked for, whatever size the entry states.
            blocks = islice(iter(partial(text.read, _BLOCK), ""), MAX_TEXT_CHARACTERS // _BLOCK + 1)
            yield from _text("".join(blocks), member.name)


def _text(text: str, name: str) -> Iterator[Found]:
    place = PurePosixPath(name.replace("\\", "/"))
    if len(text) > MAX_TEXT_CHARACTERS:
        raise FanoError(f"a transcript or note is limited to {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    if not text.strip():
        raise Unrecognised("this file is empty.")
    if re.match(r"\s*<(?:!doctype html|html)", text, re.IGNORECASE):
        raise FanoError(
            "this is a web page, which `fano ingest` takes. Of a chat export, import the JSON; "
            "in Takeout, set My Activity's format to JSON."
        )
    is_yaml = place.suffix.lower() in (".yaml", ".yml")
    if is_yaml or (
        place.suffix.lower() not in _TEXT and not front_matter.split(text) and _YAML_CLAIMS.match(text[:9000])
    ):
        root = yamls.compose(front_matter.repair(text))
        content = yamls.plain(root, limit=min(len(text) + 1000, 2 * yamls.MAX_VALUES)) if root else []
        yield from records.read(content if isinstance(content, list) else [content], name)
    elif thread_file.is_thread(text):
        yield clean(_stored_thread(text))
    else:
        conversation = clean(transcript.read(text, re.sub(r"[_-]+", " ", place.stem)))
        yield conversation if conversation.messages else Skipped(name, "no visible messages")


def _stored_thread(text: str) -> Conversation:
    thread = thread_file.parse(text)
    extracted = thread.exchanges_extracted if thread.chunks_extracted else None
    return Conversation(
        [],
        thread.id,
        thread.topic,
        thread.created_at,
        thread.updated_at,
        thread.exchanges,
        extracted,
        thread.extraction_note,
    )
