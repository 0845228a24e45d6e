"""A chunk as a Markdown file."""

import re
from collections.abc import Callable, Iterable

from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError
from fano_git.core.text import id_digest, slug
from fano_git.store import editing, front_matter
from fano_git.store.fields import CHUNK_FIELDS, read_fields
from fano_git.store.front_matter import Block, Commented, MarkdownFile

FOLDER = "knowledge/chunks"

_ORDER = list(CHUNK_FIELDS)
_TITLE = re.compile(r"#{1,6} [^\n]*\n\s*(?=\S)")
_COMMENT_LINE = re.compile(r"^<!--(?:(?!-->|<!--).)*-->[ \t]*(?:\n|\Z)", re.MULTILINE | re.DOTALL)
_SYNONYMS = {"depends": "depends_on", "dependencies": "depends_on", "rated": "rating", "rate": "rating"}
_OTHER_WORDS = {"review", "reviewer", "assumes"}


def parse(file: MarkdownFile) -> Chunk:
    reject_misspelt_keys(file.nodes, file.line)
    fields = read_fields(CHUNK_FIELDS, file.value, file.line)
    if "id" not in fields:
        raise FanoError("no `id`. Add one that no other chunk has.", line=file.line("id"))
    insight = file.body.replace("\r\n", "\n").strip()
    if not fields.get("monolithic"):
        insight = _COMMENT_LINE.sub("", insight).strip() if "<!--" in insight else insight
        insight = insight[title.end() :] if (title := _TITLE.match(insight)) else insight
    if not insight:
        raise FanoError("no claim. Write it below the front-matter.", line=file.body_line)
    return Chunk(insight, **fields)


def reject_misspelt_keys(keys: Iterable[str], line_of: Callable[[str], int] = lambda _: 0) -> None:
    """Read without its `depend_on`, a chunk would look more solid than it is."""
    for key in sorted(set(keys) - CHUNK_FIELDS.keys() - _OTHER_WORDS):
        from rapidfuzz.distance import OSA

        near = (
            known
            for known in _ORDER[1:]
            if key[:1] == known[0] and OSA.distance(key, known) <= 1 + len(known) // 14
        )
        if meant := _SYNONYMS.get(key) or next(near, None):
            raise FanoError(f"`{key}` has no effect. Did you mean `{meant}`?", line=line_of(key))


def render(chunk: Chunk) -> str:
    fields = {key: value for key in _ORDER if (value := _written(chunk, key)) is not None}
    # Indented, a line of the claim cannot be taken for one of git's conflict markers.
    return front_matter.render(fields, re.sub(r"(?m)^(?=<{7}|>{7})", " ", chunk.insight))


def update(text: str, chunk: Chunk) -> str:
    """The file's text with only those entries changed in which `chunk` differs from it."""
    try:
        return _updated(text, chunk)
    except FanoError as error:
        raise FanoError(error.message, chunk.path, error.line) from None


def _updated(text: str, chunk: Chunk) -> str:
    file = front_matter.parse(text)
    old = parse(file)
    changed = [key for key in _ORDER if getattr(chunk, key) != getattr(old, key)]
    changes = {key: _as_typed(_written(chunk, key), key, chunk, file) for key in changed}
    # Left in place, the key comes back exactly as it was when a fallen foundation is blessed again.
    if "depends_on" in changes and chunk.weakened_by:
        changes["depends_on"] = chunk.depends_on
    text = editing.edit(text, changes, _ORDER)
    if chunk.insight != old.insight:
        before, was, after = file.body.replace("\r\n", "\n").rpartition(old.insight)
        body = (
            before + chunk.insight + after
            if was
            else f"{chunk.insight}\n{''.join(_COMMENT_LINE.findall(after))}"
        )
        text = text.removesuffix(file.body) + body.replace("\n", file.line_end)
    return text


def path_for(chunk: Chunk, folder: str | None = None) -> str:
    """Beside its siblings, in their thread's folder; without a thread, in one named by hash."""
    digest = id_digest(chunk.id, "idea_")
    ending = digest if digest in chunk.id else f"{slug(chunk.id, 20)}-{digest[:4]}"
    folder = folder or f"added/{digest[:2]}"
    return f"{FOLDER}/{folder}/{slug(chunk.insight) or 'claim'}-{ending}.md"


def _as_typed(written: object, key: str, chunk: Chunk, file: MarkdownFile) -> object:
    """A list whose surviving items are as the file has them, with any keys of the user's own."""
    typed = file.value(key)
    if not isinstance(written, Block) or not isinstance(typed, list | dict):
        return written
    items = typed if isinstance(typed, list) else [{name: value} for name, value in typed.items()]
    originals = {read[0]: item for item in items if len(read := CHUNK_FIELDS[key]([item])) == 1}
    return Block(originals.get(value, new) for value, new in zip(getattr(chunk, key), written, strict=True))


def _written(chunk: Chunk, key: str) -> object:
    value = getattr(chunk, key)
    if key == "rating":
        return Commented(value, "⚡ blessed, ? interesting, ✗ discard")
    if value == Chunk._field_defaults.get(key):
        return None
    if key in ("reviews", "merged_from"):
        return Block({name: item for name, item in each._asdict().items() if item} for each in value)
    return Block(value) if key == "pending_dependencies" else value
