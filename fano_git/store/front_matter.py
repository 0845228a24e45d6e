"""Front-matter: read as people type it, and written so that any YAML reader agrees."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from fano_git.core.errors import FanoError
from fano_git.store import yamls

MAX_CHARACTERS = 200_000
MAX_FILE_CHARACTERS = 100_000_000  # GitHub takes no larger file

_ABOVE = re.compile(r"\ufeff?\s*(?:# [^\n]*\n\s*)?")
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
# What typing beside the template's comment produces: `rating:⚡`, `⚡# ...` and `rating: ?`.
_CRAMPED = re.compile(
    r"^(rating[ \t]*:)(?=\S)|^(rating[ \t]*:[ \t]*[^\s#]+)(?=#)", re.MULTILINE | re.IGNORECASE
)
_LONE_QUESTION_MARK = re.compile(r"(:[ \t]+)\?(?=[ \t]*(?:[#,}\r\n]|$))")
# Line breaks that only YAML sees, and the no-break space that comes with pasting.
_ODD_SPACE = re.compile(r"(^\w+:)\xa0|[\x85\u2028\u2029]", re.MULTILINE)


class Block(tuple[object, ...]):
    """A list that is written one item to a line."""


class Commented(NamedTuple):
    value: object
    comment: str


class _Handler(YAMLHandler):
    FM_BOUNDARY = re.compile(r"^---+[ \t]*(?:\r?\n|\Z)", re.MULTILINE)

    def export(self, metadata: dict[str, object], **kwargs: object) -> str:
        return "\n".join(line for key, value in metadata.items() for line in entry_lines(key, value))


_HANDLER = _Handler()


@dataclass(frozen=True)
class MarkdownFile:
    text: str
    body: str
    start: int  # offset of the YAML in `text`
    yaml_text: str
    nodes: dict[str, tuple[yaml.Node, yaml.Node]]

    def value(self, key: str) -> yamls.Plain:
        return yamls.plain(self.nodes[key][1], MAX_CHARACTERS) if key in self.nodes else None

    def line(self, key: str) -> int:
        """The key's line in the file, or the first line if there is no such key."""
        above = self.text.count("\n", 0, self.start)
        return above + 1 + self.nodes[key][0].start_mark.line if key in self.nodes else 1

    @property
    def line_end(self) -> str:
        return "\r\n" if "\r\n" in self.yaml_text else "\n"

    @property
    def body_line(self) -> int:
        return self.text.count("\n", 0, len(self.text) - len(self.body.lstrip())) + 1


def render(fields: Mapping[str, object], body: str) -> str:
    post = frontmatter.Post("")
    post.metadata.update(fields)
    front = _HANDLER.format(post)
    text = f"{front}\n{body}\n"
    if len(front) > MAX_CHARACTERS or len(text) > MAX_FILE_CHARACTERS:
        raise FanoError(
            f"{fields.get('id')} is too large to store: a file is limited to {MAX_FILE_CHARACTERS:,} "
            f"characters, and its fields to {MAX_CHARACTERS:,}. Shorten it."
        )
    return text


def split(text: str) -> tuple[int, str, str] | None:
    """The offset of the YAML, the YAML and the body; None if the text opens with no front-matter."""
    above = _ABOVE.match(text)
    rest = text[above.end() :] if above else text
    if not _HANDLER.detect(rest):
        return None
    try:
        yaml_text, body = _HANDLER.split(rest)
    except ValueError:
        return None
    return len(text) - len(rest) + rest.index("\n") + 1, yaml_text, body


def parse(text: str) -> MarkdownFile:
    if len(text) > MAX_FILE_CHARACTERS:
        raise FanoError(f"a chunk or thread is limited to {MAX_FILE_CHARACTERS:,} characters. Split it.")
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (conflict := _CONFLICT.search(text)):
        line = text.count("\n", 0, conflict.start()) + 1
        raise FanoError(
            "git's conflict markers are still here. Settle the conflict and delete them.", line=line
        )
    parts = split(text)
    if parts is None and re.match(r"\ufeff?---\r(?!\n)", text):
        raise FanoError("lines end in a lone carriage return. Save the file with LF or CRLF.", line=1)
    if parts is None:
        raise FanoError("no front-matter. Start the file with `---`, then `id: ...`, then `---`.", line=1)
    start, yaml_text, body = parts
    if len(yaml_text) > MAX_CHARACTERS:
        raise FanoError(f"the front-matter is over {MAX_CHARACTERS:,} characters. Shorten it.", line=1)
    first_line = text.count("\n", 0, start) + 1
    root = yamls.compose(repair(yaml_text), first_line)
    if root is not None and (not isinstance(root, yaml.MappingNode) or root.flow_style):
        raise FanoError("front-matter must be lines of `key: value`.", line=first_line)
    nodes: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for key, value in root.value if root else ():
        name = key.value.lower() if isinstance(key.value, str) else None
        if name is None or name in nodes:
            message = f"`{name}` appears twice. Keep one." if name else "a key must be a word."
            raise FanoError(message, line=first_line + key.start_mark.line)
        nodes[name] = key, value
    return MarkdownFile(text, body, start, yaml_text, nodes)


def repair(yaml_text: str) -> str:
    """Valid YAML with the same lines."""
    spaced = _CRAMPED.sub(r"\g<0> ", _CRAMPED.sub(r"\g<0> ", _ODD_SPACE.sub(r"\1 ", yaml_text)))
    return _LONE_QUESTION_MARK.sub(rf"\1{yamls.QUESTION_MARK}", spaced) if "?" in spaced else spaced


def entry_lines(key: str, value: object) -> list[str]:
    if isinstance(value, Commented):
        return [f"{key}: {yamls.inline(value.value)}".ljust(24) + f" # {value.comment}"]
    if isinstance(value, Block) and value:
        return [f"{key}:", *(f"  - {yamls.inline(item)}" for item in value)]
    return [f"{key}: {yamls.inline(value)}".rstrip()]
