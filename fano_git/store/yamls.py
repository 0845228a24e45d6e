"""YAML in which every scalar is text, so that `[no, 3.10]` is not `[False, 3.1]`."""

import re
from collections.abc import Iterator
from itertools import count
from typing import TypeAlias

import yaml

from fano_git.core.errors import FanoError

Plain: TypeAlias = "str | list[Plain] | dict[str, Plain] | None"

MAX_DEPTH = 20
# Stands in for a lone question mark, which is a rating to a reviewer and syntax to YAML.
QUESTION_MARK = "\ufdd0"
_NULLS = {"", "~", "null", "Null", "NULL"}
_BARE = re.compile(r"(?:idea|raw)_\w+|\d{4}-\d\d-\d\dT[\d:]{8}Z|[⚡✗]")


def compose(text: str, first_line: int = 1) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed late; the context is where it opened.
        unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
        mark = error.context_mark if unclosed else error.problem_mark
        raise FanoError(
            f"this is not valid YAML ({error.problem}). Put quotes around a value that holds `: ` or `#`.",
            line=first_line + (mark.line if mark else 0),
        ) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode().count(b"\n", 0, error.position)
        raise FanoError("YAML allows no control characters. Delete this one.", line=line) from None
    return node


def plain(node: yaml.Node, limit: int) -> Plain:
    """The node as text, lists and dictionaries. The limit on values stops aliases that multiply."""
    return _plain(node, count(limit, -1), 0)


def _plain(node: yaml.Node, allowance: Iterator[int], depth: int) -> Plain:
    if depth > MAX_DEPTH or next(allowance) < 0:
        raise FanoError("this YAML nests too deeply or its aliases expand too far. Write the values out.")
    if isinstance(node, yaml.ScalarNode):
        return None if node.value in _NULLS and not node.style else node.value.replace(QUESTION_MARK, "?")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, allowance, depth + 1) for item in node.value]
    return {str(_plain(k, allowance, depth + 1)): _plain(v, allowance, depth + 1) for k, v in node.value}


def inline(value: object, *, nested: bool = False) -> str:
    """A value on one line, quoted where any YAML reader would otherwise misread it."""
    if value is None:
        return ""
    if isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(
                f"{inline(key, nested=True)}: {inline(item, nested=True)}" for key, item in value.items()
            )
            + "}"
        )
    if isinstance(value, list | tuple):
        return "[" + ", ".join(inline(item, nested=True) for item in value) + "]"
    text = str(value)
    if _BARE.fullmatch(text):
        return text
    style = None if text.isprintable() else '"'
    listed = yaml.dump(
        [text],
        None,
        yaml.CSafeDumper,
        default_style=style,
        default_flow_style=nested,
        width=-1,
        allow_unicode=True,
    )
    return listed[1:-2] if nested else listed[2:-1]
