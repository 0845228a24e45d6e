"""YAML in which every scalar is text, so that `[no, 3.10]` is not `[False, 3.1]`."""

import re
from typing import TypeAlias

import yaml

from fano_git.core.errors import FanoError

Plain: TypeAlias = "str | list[Plain] | dict[str, Plain] | None"

MAX_DEPTH = 20  # of a value that fano reads
MAX_NESTING = 200  # of any value, the user's own too
MAX_VALUES = 1_000_000
_HARMLESS = 2000  # characters, too few to exhaust the stack or the memory
# Stands in for a lone question mark, which is a rating to a reviewer and syntax to YAML.
QUESTION_MARK = "\ufdd0"
_TOO_FAR = "this YAML nests too deeply or its aliases expand too far. Write the values out."
_NULLS = {"", "~", "null", "Null", "NULL"}
_BARE = re.compile(r"(?:idea|raw)_\w+|\d{4}-\d\d-\d\dT[\d:]{8}Z|[⚡✗]")


def compose(text: str, first_line: int = 1) -> yaml.Node | None:
    try:
        if len(text) > _HARMLESS:
            _require_modest(text, first_line)
        node: yaml.Node | None = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed late; the context is where it opened.
        unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
        mark = error.context_mark if unclosed else error.problem_mark
        number = mark.line if mark else 0
        if "nesting depth" in (error.problem or ""):  # a limit that only some builds of libyaml have
            raise FanoError(_TOO_FAR, line=first_line + number) from None
        advice = _advice("\n".join(text.split("\n")[max(0, number - 1) : number + 1]))
        raise FanoError(
            f"this is not valid YAML ({error.problem}). {advice}", line=first_line + number
        ) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode().count(b"\n", 0, error.position)
        raise FanoError("YAML allows no control characters. Delete this one.", line=line) from None
    return node


def _require_modest(text: str, first_line: int) -> None:
    """The parser streams, whereas composing holds every node and recurses in C, where it can crash."""
    depth = values = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        values += isinstance(event, yaml.NodeEvent)
        if depth > MAX_NESTING:
            raise FanoError(_TOO_FAR, line=first_line + (event.start_mark.line if event.start_mark else 0))
        if values > MAX_VALUES:
            raise FanoError(f"YAML is limited to {MAX_VALUES:,} values. Split it, or save it as JSON.")


def _advice(lines: str) -> str:
    """YAML's own messages do not name the causes that cannot be seen."""
    if re.search(r"(?m)^ *\t", lines):
        return "Indent with spaces, not tabs."
    if ":\xa0" in lines:
        return "Replace the no-break space after the colon with a plain one."
    if re.search(r"(?m)^```", lines):
        return "Delete the lines of backticks around it."
    return "Put quotes around a value that holds `: ` or `#`."


def plain(node: yaml.Node, limit: int) -> Plain:
    """The node as text, lists and dictionaries. The limit on values stops aliases that multiply."""

    def convert(node: yaml.Node, depth: int) -> Plain:
        nonlocal limit
        # Long text counts as many values, or a few aliases to it would pass.
        limit -= 1 + len(node.value) // 100
        if depth > MAX_DEPTH or limit < 0:
            raise FanoError(_TOO_FAR)
        if isinstance(node, yaml.ScalarNode):
            return None if node.value in _NULLS and not node.style else node.value.replace(QUESTION_MARK, "?")
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, depth + 1) for item in node.value]
        return {str(convert(key, depth + 1)): convert(value, depth + 1) for key, value in node.value}

    return convert(node, 0)


def inline(value: object, *, nested: bool = False) -> str:
    """A value on one line, quoted where any YAML reader would otherwise misread it."""
    if value is None:
        return ""
    if isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, dict):
        pairs = (f"{inline(key, nested=True)}: {inline(item, nested=True)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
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
