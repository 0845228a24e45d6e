"""A document as a Markdown file, and a folder as the README of its directory."""

import re
from collections.abc import Mapping
from typing import Any

from fano_git.core import fragments
from fano_git.core.document import Document, Folder, Fragment, sha256
from fano_git.core.errors import FanoError
from fano_git.core.text import id_digest, slug
from fano_git.store import editing, fields, front_matter
from fano_git.store.front_matter import Block

README = "README.md"


def _fragments(value: object) -> tuple[Fragment, ...]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise FanoError("write each fragment as `{start: OFFSET, title: TITLE}`, or delete the list.")
    return tuple(
        Fragment(
            fields.number(each.get("start")),
            fields.text(each.get("title")),
            fields.number(each.get("depth", 1)),
        )
        for each in value
    )


_FOLDER_FIELDS: dict[str, fields.Reader] = {
    "id": fields.identifier,
    "title": fields.text,
    "gist": fields.text,
}
_FIELDS: dict[str, fields.Reader] = {
    **_FOLDER_FIELDS,
    "source": fields.text,
    "sha256": lambda value: fields.text(value).lower(),
    "supersedes": fields.text,
    "edit_mode": fields.choice(("readonly", "editable")),
    "tags": fields.CHUNK_FIELDS["tags"],
    "extracted_as": fields.text,
    "fragments": _fragments,
}


def is_document(text: str) -> bool:
    """As opposed to a note that someone put in a tree."""
    parts = front_matter.split(text)
    return bool(parts and re.search(r"^ *(?:id|sha256) *:", parts[1], re.MULTILINE | re.IGNORECASE))


def parse(text: str) -> Document:
    """Offsets hold only for the text that they were taken in, so an edited text is cut afresh."""
    file = front_matter.parse(text)
    found = fields.read_fields(_FIELDS, file.value, file.line)
    if "id" not in found:
        raise FanoError("no `id`. Restore it from git's history.", line=file.line("id"))
    defaults: dict[str, Any] = {"title": "", "edit_mode": "readonly" if "sha256" in found else "editable"}
    document = Document(**defaults | found, text=content(file.body))
    if sha256(document.text) != document.sha256:
        return document._replace(edited=True, fragments=fragments.by_structure(document.text))
    starts = [fragment.start for fragment in document.fragments]
    if starts and (starts[0] != 0 or starts != sorted(set(starts)) or starts[-1] >= len(document.text)):
        message = "the fragments must start at 0 and rise, within the text. Mend them, or delete the list."
        raise FanoError(message, line=file.line("fragments"))
    return document


def content(text: str) -> str:
    """The text as it is stored and hashed. Indented, no line can be taken for a conflict marker."""
    plain = re.sub(r"\A\s*\n", "", text.replace("\r\n", "\n")).rstrip()
    return re.sub(r"(?m)^(?=(?:<{7}|>{7})(?: |$))", " ", plain)


def render(document: Document) -> str:
    written = _written(document)
    return front_matter.render({key: value for key, value in written.items() if value}, document.text)


def update(text: str, document: Document) -> str:
    """The file's text with only those entries changed in which `document` differs from it."""
    old, file = parse(text), front_matter.parse(text)
    if document.text and document.text != old.text:
        text = text.removesuffix(file.body) + f"{document.text}\n".replace("\n", file.line_end)
        return _edited(text, {}, _written(document))
    return _edited(text, _written(old), _written(document))


def name_for(document: Document) -> str:
    return f"{slug(document.title, 40) or 'document'}-{id_digest(document.id, 'doc_')}.md"


def parse_folder(text: str) -> dict[str, Any]:
    if not front_matter.split(text):
        return {"has_notes": bool(text.strip())}
    file = front_matter.parse(text)
    return fields.read_fields(_FOLDER_FIELDS, file.value, file.line) | {"has_notes": bool(file.body.strip())}


def update_folder(text: str, folder: Folder) -> str:
    """Whatever someone wrote below the front-matter is kept."""
    written = {key: getattr(folder, key) for key in _FOLDER_FIELDS}
    if front_matter.split(text):
        return _edited(text, parse_folder(text), written)
    return front_matter.render(written, text.strip()).rstrip() + "\n"


def _edited(text: str, old: Mapping[str, object], new: Mapping[str, object]) -> str:
    changes = {key: value or None for key, value in new.items() if value != old.get(key)}
    # Taken out whole first, a long list need not be compared item by item.
    cleared = editing.edit(text, {"fragments": None} if "fragments" in changes else {}, list(new))
    return editing.edit(cleared, changes, list(new))


def _written(document: Document) -> dict[str, object]:
    listed = Block(
        {"start": each.start, "depth": each.depth, "title": each.title} for each in document.fragments
    )
    return {key: getattr(document, key) for key in _FIELDS} | {"fragments": listed}
