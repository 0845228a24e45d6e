"""Reading `knowledge/fano.yaml`, with the line of any mistake."""

import yaml
from pydantic import ValidationError

from fano_git.core.errors import FanoError
from fano_git.core.settings import FORMAT, Settings, nearest_key
from fano_git.store import files, yamls

MAX_BYTES = 1_000_000


def parse(data: bytes) -> Settings:
    if len(data) > MAX_BYTES:
        raise FanoError(f"settings are limited to {MAX_BYTES:,} bytes.")
    root = yamls.compose(files.decode(data))
    if root is None or root.value == "":
        return Settings()
    if not isinstance(root, yaml.MappingNode):
        raise FanoError("settings must be lines of `key: value`.", line=root.start_mark.line + 1)
    yamls.plain(root, limit=10_000)
    lines: dict[str, int] = {}
    values = _values(root, "", lines)
    if str(values.get("format")).isdecimal() and int(str(values["format"])[:9]) > FORMAT:
        message = (
            f"this repository has format {values['format']}, and this fano reads {FORMAT}. Upgrade fano."
        )
        raise FanoError(message, line=lines["format"])
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = ".".join(map(str, error["loc"])).removesuffix(".[key]")
        if error["type"] == "extra_forbidden":
            message = f"unknown setting `{key}`. Did you mean `{nearest_key(key)}`?"
        elif error["type"] == "model_type":
            message = f"`{key}` is a section. Put its settings on indented lines below it."
        elif error["type"] == "tuple_type":
            message = f"`{key}` is a list. Start each item on a line of its own, with `- `."
        else:
            message = f"`{key}`: {error['msg'].removeprefix('Value error, ')}."
        raise FanoError(message, line=lines.get(key) or lines.get(key.rpartition(".")[0], 0)) from None


def _values(section: yaml.MappingNode, prefix: str, lines: dict[str, int]) -> dict[str, object]:
    """The settings that have a value. Each key's line is noted in `lines`."""
    values: dict[str, object] = {}
    for key, node in section.value:
        name, line = str(key.value).lower(), key.start_mark.line + 1
        if prefix + name in lines:
            raise FanoError(f"`{prefix}{name}` appears twice. Keep one.", line=line)
        lines[prefix + name] = line
        if (value := _value(node, f"{prefix}{name}.", lines)) is not None:
            values[name] = value
    return values


def _value(node: yaml.Node, prefix: str, lines: dict[str, int]) -> object:
    if isinstance(node, yaml.SequenceNode):
        lines |= {f"{prefix}{number}": item.start_mark.line + 1 for number, item in enumerate(node.value)}
        return [_value(item, f"{prefix}{number}.", lines) for number, item in enumerate(node.value)]
    return _values(node, prefix, lines) if isinstance(node, yaml.MappingNode) else yamls.plain(node, limit=1)
