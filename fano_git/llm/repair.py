"""Reading the JSON that models really write: fenced, after some thinking, or with a comma too many."""

import re
from typing import TypeVar

import json_repair
from pydantic import BaseModel

from fano_git.readers.cleaning import without_thinking

Shape = TypeVar("Shape", bound=BaseModel)


def read_json(reply: str, shape: type[Shape]) -> Shape:
    """Raises ValueError if the reply has no such object."""
    text = re.sub(r'(?<=[{,])(\s*)" +(?="\w+"\s*:)', r"\1", without_thinking(reply))
    text = text[max(0, text.find("{")) : text.rfind("}") + 1]
    # The library would close a reply that was cut off, and half an answer would pass for a whole one.
    bare = re.sub(r'"(?:[^"\\]|\\.)*+"', "", text)
    if bare.count("{") + bare.count("[") > bare.count("}") + bare.count("]"):
        raise ValueError("cut off")
    return shape.model_validate(_snake_cased(json_repair.loads(text)))


def _snake_cased(value: object) -> object:
    if isinstance(value, dict):
        return {
            re.sub("(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower(): _snake_cased(item)
            for key, item in value.items()
        }
    return list(map(_snake_cased, value)) if isinstance(value, list) else value
