"""Reading the JSON that models really write: fenced, after some thinking, or with a comma too many."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import json_repair
from pydantic import BaseModel

from fano_git.readers.cleaning import without_thinking

Shape = TypeVar("Shape", bound=BaseModel)


def read_json(reply: str, shape: type[Shape]) -> Shape:
    """Raises ValueError if the reply has no such object."""
    text = re.sub(r'(?<=[{,])(\s*)" +(?="\w+"\s*:)', r"\1", without_thinking(reply))
    for candidate in reversed(list(_whole_objects(text))):
        with suppress(ValueError):
            return shape.model_validate(_snake_cased(json_repair.loads(candidate)))
    raise ValueError("no such object")


def _whole_objects(text: str) -> Iterator[str]:
    """The library would close a reply that was cut off, and half an answer would pass for a whole one."""
    start = depth = 0
    for token in re.finditer(r'(?<=[{\[,:])\s*"(?:[^"\\]|\\.)*+"|[{}]', text):
        if depth == 0:
            start = token.start()
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth = max(0, depth - 1)
            if depth == 0:
                yield text[start : token.end()]


def _snake_cased(value: object) -> object:
    if isinstance(value, dict):
        return {
            re.sub("(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower(): _snake_cased(item)
            for key, item in value.items()
        }
    return list(map(_snake_cased, value)) if isinstance(value, list) else value
