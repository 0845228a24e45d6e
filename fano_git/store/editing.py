"""Changing front-matter in place: only the lines of the entry change, and no comment is lost."""

import re
from collections.abc import Iterator, Mapping, Sequence

import yaml

from fano_git.core.errors import FanoError
from fano_git.store import yamls
from fano_git.store.front_matter import MAX_CHARACTERS, Block, Commented, entry_lines, parse, repair

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_COMMENT = re.compile(r"(?:^\s*|(?<!\s)\s+)#.*")


def edit(text: str, changes: Mapping[str, object], order: Sequence[str]) -> str:
    """Set keys, or remove those set to None. A new key goes after its nearest predecessor in `order`."""
    for key, value in changes.items():
        file = parse(text)
        lines = _LINE.findall(file.yaml_text)
        if key in file.nodes:
            first, last = extent(*file.nodes[key])
            repaired = [line.rstrip("\r\n") for line in _LINE.findall(repair(file.yaml_text))]
            new = _rewrite(repaired, *file.nodes[key], value)
        else:
            earlier = [name for name in order[: order.index(key)] if name in file.nodes]
            first = last = extent(*file.nodes[earlier[-1]])[1] if earlier else 0
            margin = next((" " * name.start_mark.column for name, _ in file.nodes.values()), "")
            new = [] if value is None else [margin + line for line in entry_lines(key, value)]
        line_end = "\r\n" if text[: file.start].endswith("\r\n") else "\n"
        lines[first:last] = [line.replace(yamls.QUESTION_MARK, "?") + line_end for line in new]
        text = text[: file.start] + "".join(lines) + text[file.start + len(file.yaml_text) :]
    return text


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _children(node: yaml.Node) -> list[yaml.Node]:
    return (
        [child for pair in node.value for child in pair] if isinstance(node, yaml.MappingNode) else node.value
    )


def extent(first: yaml.Node, last: yaml.Node) -> tuple[int, int]:
    """The lines from one node to the end of another, without the comments that YAML counts into a block."""
    for _ in range(yamls.MAX_DEPTH):
        last = _children(last)[-1] if _is_block(last) else last
    if last.start_mark.line < first.start_mark.line:
        raise FanoError("fano does not edit a YAML alias. Write the value out.")
    return first.start_mark.line, last.end_mark.line + bool(last.end_mark.column)


def _scalars(node: yaml.Node) -> Iterator[yaml.Node]:
    if isinstance(node, yaml.ScalarNode):
        yield node
    else:
        for child in _children(node):
            yield from _scalars(child)


def _comments(lines: list[str], first: int, last: int, node: yaml.Node) -> dict[int, str]:
    """The comments on these lines, each with the space before it, by line."""
    found = {}
    scalars = [(scalar.start_mark, scalar.end_mark) for scalar in _scalars(node)]
    continued = {number for start, end in scalars for number in range(start.line, end.line)}
    columns = dict(sorted((end.line, end.column) for _, end in scalars))
    for number in range(first, last):
        if number not in continued and (comment := _COMMENT.search(lines[number][columns.get(number, 0) :])):
            found[number] = comment[0]
    return found


def _rewrite(lines: list[str], key: yaml.Node, old: yaml.Node, new: object) -> list[str]:
    first, last = extent(key, old)
    if re.match(r"\s*:\s*&\w", lines[first][key.end_mark.column :]):
        raise FanoError(f"`{key.value}` has a YAML anchor, which fano does not edit. Write its aliases out.")
    comments = _comments(lines, first, last, old)
    one_to_a_line = (old.value == "" and not _is_quoted(old)) or (
        _is_block(old) and isinstance(old, yaml.SequenceNode)
    )
    if new is None and not (one_to_a_line and first in comments):
        return [comment.lstrip() for comment in comments.values()]
    if one_to_a_line and isinstance(new, tuple | None) and not isinstance(new, Commented):
        return _rewrite_items(lines, key, old, new or (), comments)
    new = new.value if isinstance(new, Commented) else new
    written = entry_lines(lines[first][: key.end_mark.column], _in_style_of(old, new))
    if (comment := comments.pop(first, None)) is not None:
        # A comment that was set apart in a column stays in it.
        column = len(lines[first]) - len(comment.lstrip())
        aligned = written[0].ljust(column - 1) + " " + comment.lstrip()
        written[0] = aligned if comment.startswith("   ") else written[0] + comment
    return [*written, *comments.values()]


def _is_quoted(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and bool(node.style)


def _in_style_of(old: yaml.Node, new: object) -> object:
    """A list that was written as `[a, b]` stays on its line, and one written as `a, b` stays bare."""
    if isinstance(new, Block):
        return tuple(new) if isinstance(old, yaml.SequenceNode) and old.value else new
    if (
        isinstance(new, tuple)
        and isinstance(old, yaml.ScalarNode)
        and not any(re.search("[,;]", str(item)) for item in new)
    ):
        return ", ".join(map(str, new))
    return new


def _rewrite_items(
    lines: list[str], key: yaml.Node, old: yaml.Node, new: tuple[object, ...], comments: dict[int, str]
) -> list[str]:
    """Edit a one-item-to-a-line list. Items that stay keep their place, spelling and comments."""
    position = key.start_mark.line + 1
    written = [lines[key.start_mark.line]]
    indent = " " * (old.start_mark.column if old.value else key.start_mark.column + 2)
    present = [yamls.plain(item, MAX_CHARACTERS) for item in old.value]
    added = [item for item in new if item not in present]
    for node, item in zip(old.value, present, strict=True):
        while added and item in new and new.index(added[0]) < new.index(item):
            written.append(f"{indent}- {yamls.inline(added.pop(0))}")
        first, last = extent(node, node)
        if item in new:
            written += lines[position:last]
        else:
            written += [
                indent + comments[n].lstrip() if n >= first else lines[n]
                for n in range(position, last)
                if n in comments
            ]
        position = last
    return written + [f"{indent}- {yamls.inline(item)}" for item in added]
