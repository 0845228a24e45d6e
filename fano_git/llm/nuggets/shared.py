"""Numbered lists for a model to choose from, and its one-line replies."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field

from fano_git.core.secrets import sanitised
from fano_git.core.text import one_line, shorten
from fano_git.llm import budget
from fano_git.llm.failures import WrongShape


def _digits(value: object) -> object:
    """A model may copy `[3]` where 3 was asked for."""
    return value.strip("[]# ") if isinstance(value, str) else value


Number = Annotated[int, BeforeValidator(_digits)]
Numbers = Annotated[list[Number], Field(json_schema_extra={"maxItems": 8})]
Remark = Annotated[
    str,
    BeforeValidator(lambda value: shorten(sanitised(str(value or "")), 300)),
    Field(json_schema_extra={"maxLength": 300}),
]


def numbered(items: Sequence[str], room: int) -> list[str]:
    """As many of the first items as fit, counted from 1."""
    return budget.fitting((f"[{number}] {one_line(item)}" for number, item in enumerate(items, 1)), room)


def chosen(numbers: Sequence[int], shown: Sequence[str]) -> list[int]:
    """The positions of the items that were really shown."""
    return [number - 1 for number in dict.fromkeys(numbers) if 0 < number <= len(shown)]


def one_chosen(number: int | None, shown: Sequence[str]) -> int | None:
    return next(iter(chosen([number or 0], shown)), None)


def line(reply: str, limit: int) -> str:
    """The reply without the label, fence or quotation marks that a model puts around it."""
    bare = re.sub(
        r"(?im)^```.*|\A(?:here|sure)\b.*:$|^[#* ]*(?:title|gist|summary)\W*:\**", "", reply.strip()
    )
    first = bare.strip().partition("\n\n")[0].strip('"“”*#` \n')
    if not re.search(r"\w", first):
        raise WrongShape(reply)
    return shorten(sanitised(first), limit)
