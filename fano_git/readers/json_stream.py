"""The items of a JSON array or of JSON Lines, one at a time, so that memory does not grow with the export.

Built on the standard decoder because ijson fails a whole file on half a surrogate pair, which chat
exports hold wherever an emoji was cut in two.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import TextIO

from fano_git.core.errors import FanoError

MAX_ITEM_CHARACTERS = 256_000_000
_BLOCK = 1 << 20
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)


def items(stream: TextIO) -> Iterator[object]:
    """A line that cannot be read is yielded as a FanoError; damage inside an array is raised."""
    buffer, position, line = stream.read(_BLOCK).lstrip("\ufeff"), 0, 1
    in_array = buffer.lstrip().startswith("[")
    if in_array:
        position = buffer.index("[") + 1
    elif _is_lines(buffer):
        yield from _lines((buffer + stream.readline(MAX_ITEM_CHARACTERS)).split("\n"), stream)
        return
    while True:
        position = _skip(buffer, position)
        if buffer[position : position + 1] == "]" and in_array:
            in_array, position = False, position + 1
            continue
        try:
            item, position = _DECODER.raw_decode(buffer, position)
        except RecursionError:
            raise FanoError("this JSON nests too deeply to be an export.") from None
        except ValueError as error:
            if (held := len(buffer) - position) > MAX_ITEM_CHARACTERS:
                raise FanoError(f"one record is over {MAX_ITEM_CHARACTERS:,} characters.") from None
            at = getattr(error, "pos", position)
            cut_short = at >= len(buffer) - 16 or "Unterminated" in str(error)
            if cut_short and (more := stream.read(max(_BLOCK, min(held, MAX_ITEM_CHARACTERS - held)))):
                line += buffer.count("\n", 0, position)
                buffer, position = buffer[position:] + more, 0
            elif position < len(buffer) or in_array:
                cause = (
                    "ends too soon. Download it again"
                    if cut_short and at >= len(buffer)
                    else f"is damaged: {_fault(error)}"
                )
                raise FanoError(f"this JSON {cause}.", line=line + buffer.count("\n", 0, at)) from None
            else:
                return
        else:
            yield item


def _skip(buffer: str, position: int) -> int:
    between = _BETWEEN.match(buffer, position)
    return between.end() if between else position


def _is_lines(buffer: str) -> bool:
    first, *rest = [line for line in buffer.split("\n", 20) if line.strip()] or [""]
    return len(first.strip()) > 1 and any(line.startswith('{"') for line in rest)


def _lines(first: list[str], stream: TextIO) -> Iterator[object]:
    rest = iter(lambda: stream.readline(MAX_ITEM_CHARACTERS), "")
    for number, line in enumerate(chain(first[:-1] if first[-1] == "" else first, rest), 1):
        if line.strip():
            try:
                yield _DECODER.decode(line.strip().removesuffix(","))
            except (ValueError, RecursionError) as error:
                yield FanoError(f"this is not valid JSON: {_fault(error)}.", line=number)


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        # Enough to show a code fence or a comment, and too little to give a secret away.
        return f"{error.msg.removesuffix(' at')} at {error.doc[error.pos : error.pos + 8]!r}"
    return "it nests too deeply" if isinstance(error, RecursionError) else "a number is too long"
