"""Claims that the user already has: chunk records (`insight`) and ideas (`idea_text`)."""

import re

from fano_git.core import atomicity
from fano_git.core.chunk import ID, NEUTRAL, Chunk, new_id, with_items
from fano_git.core.errors import FanoError
from fano_git.core.secrets import sanitised
from fano_git.core.text import fingerprint, one_line
from fano_git.core.thread import thread_id
from fano_git.readers.conversation import Record
from fano_git.store.chunk_file import reject_misspelt_keys
from fano_git.store.fields import CHUNK_FIELDS, read_fields, text

_DESCRIPTION = re.compile(r"\b(?:[^\W\d_]++ ){3}")  # words, where an id was expected
_IDEA_NAMES = {
    "idea_id": "id",
    "idea_text": "insight",
    "idea_type": "type",
    "source_raw_input_id": "source_thread_id",
}


def recognises(record: Record) -> bool:
    return any(str(key).lower() in ("insight", "idea_text") for key in record)


def read(record: Record) -> Chunk:
    values = {_IDEA_NAMES.get(key.lower(), key.lower()): _safe(value) for key, value in record.items()}
    insight = text(values.get("insight")).strip()
    if not insight:
        raise FanoError("the claim has no text")
    reject_misspelt_keys(values)
    source = text(values.get("source_thread_id"))
    values["source_thread_id"] = source and thread_id(source)
    values["id"] = _usable(text(values.get("id")) or new_id(source, insight))
    values["depends_on"], described = _dependencies(values.get("depends_on"))
    if any(key.lower() == "idea_text" for key in record):
        values["extracted_by"] = NEUTRAL
    chunk = Chunk(insight, **read_fields(CHUNK_FIELDS, values.get))
    chunk = chunk._replace(pending_dependencies=with_items(chunk.pending_dependencies, *described))
    if chunk.monolithic or atomicity.fault(insight):
        return chunk._replace(monolithic=True)
    return chunk if "\n" not in insight or "$$" in insight else chunk._replace(insight=one_line(insight))


def _dependencies(edges: object) -> tuple[object, list[str]]:
    """The ids, and the descriptions that were written in the place of one."""
    if not isinstance(edges, list):
        return ([], [text(edges)]) if _DESCRIPTION.search(text(edges)) else (edges, [])
    named = [text(edge) for edge in edges if edge not in (None, "")]
    described = list(filter(_DESCRIPTION.search, named))
    return [_usable(edge) for edge in named if edge not in described], described


def _usable(name: str) -> str:
    return name if ID.fullmatch(name) else f"idea_{fingerprint(name)}"


def _safe(value: object) -> object:
    if isinstance(value, list):
        return [_safe(item) for item in value]
    if isinstance(value, dict):
        return {_safe(key): _safe(item) for key, item in value.items()}
    return sanitised(value) if isinstance(value, str) else value
