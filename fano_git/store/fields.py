"""Field values in the shapes that people and other programs write them."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from fano_git.core.chunk import CONFIDENCES, ID, TYPES, Merged, Review, parse_rating
from fano_git.core.errors import FanoError
from fano_git.core.times import parse_time

Reader = Callable[[Any], Any]


def text(value: object) -> str:
    if isinstance(value, list | dict):
        raise FanoError("expected one piece of text. Put quotes around it.")
    return "" if value is None else str(value)


def identifier(value: object) -> str:
    name = text(value).strip()
    if not ID.fullmatch(name):
        raise FanoError(f"{name[:40]!r} is not an id. Use letters, digits, `_`, `-` and `.`.")
    return name


def flag(value: object) -> bool:
    word = text(value).lower()
    if word not in {"true", "yes", "on", "1", "false", "no", "off", "0"}:
        raise FanoError(f"{word[:40]!r} is neither `true` nor `false`.")
    return word in {"true", "yes", "on", "1"}


def number(value: object) -> int:
    if not re.fullmatch(r"\d{1,9}", text(value).strip()):
        raise FanoError(f"{text(value)[:40]!r} is not a whole number.")
    return int(text(value))


def choice(options: tuple[str, ...]) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (word := text(value).strip().lower()) not in options:
            raise FanoError(f"{word[:40]!r} is not one of {', '.join(options)}.")
        return word

    return read


def several(read: Reader, separator: str) -> Callable[[object], tuple[Any, ...]]:
    """A list, which may also be typed as `a, b` or as one bare item."""

    def read_all(value: object) -> tuple[Any, ...]:
        items = re.split(separator, value) if isinstance(value, str) else value
        listed = items if isinstance(items, list) else [items]
        return tuple(dict.fromkeys(read(item) for item in listed if item is not None and item != ""))

    return read_all


def _sentence(value: object) -> str:
    # Unquoted, `idea_1: its text` is a mapping to YAML.
    if isinstance(value, dict) and len(value) == 1:
        [(before, after)] = value.items()
        return f"{before}: {text(after)}".strip()
    return text(value).strip()


def _reviews(value: object) -> tuple[Review, ...]:
    """A list of `{reviewer, rating, reason}`, or names mapped to a rating or to `{rating, reason}`."""
    votes: list[Mapping[str, object]] = []
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            raise FanoError("write each review as `{reviewer: NAME, rating: blessed, reason: WHY}`.")
        if "reviewer" in _lowered(item):
            votes.append(_lowered(item))
        else:
            votes += [
                {"reviewer": k, **(_lowered(v) if isinstance(v, dict) else {"rating": v})}
                for k, v in item.items()
            ]
    return tuple(
        Review(
            text(vote["reviewer"]),
            parse_rating(text(vote.get("rating", vote.get("vote")))),
            text(vote.get("reason")) or None,
        )
        for vote in votes
    )


def _lowered(fields: Mapping[object, object]) -> dict[str, object]:
    return {str(key).lower(): value for key, value in fields.items()}


def _merged(value: object) -> Merged:
    if not isinstance(value, dict):
        return Merged(identifier(value), "")
    fields = read_fields({key: CHUNK_FIELDS.get(key, text) for key in Merged._fields}, value.get)
    return Merged(**{"insight": "", **fields, "id": identifier(value.get("id"))})


_ids = several(identifier, r"[\s,;]+")

CHUNK_FIELDS: dict[str, Reader] = {
    "id": identifier,
    "rating": lambda value: parse_rating(text(value)),
    "assumed": flag,
    "monolithic": flag,
    "type": choice(TYPES),
    "confidence": choice(CONFIDENCES),
    "tags": several(lambda value: text(value).strip(), r"(?:(?<!\s)\s+)?[,;]\s*"),
    "depends_on": _ids,
    "weakened_by": _ids,
    "pending_dependencies": several(_sentence, r"\n"),
    "similar_to": _ids,
    "conflicts_with": _ids,
    "is_disputed": flag,
    "reviews": _reviews,
    "source_thread_id": text,
    "source_exchange_indices": several(number, r"[\s,;]+"),
    "quote": text,
    "merged_from": several(_merged, r"[\s,;]+"),
    "extracted_by": text,
    "created_at": lambda value: parse_time(text(value)),
    # Last: right under the rating, a new stamp would conflict with any branch that changes that.
    "blessed_as": text,
}

THREAD_FIELDS: dict[str, Reader] = {
    "id": identifier,
    "topic": text,
    "updated_at": CHUNK_FIELDS["created_at"],
    "created_at": CHUNK_FIELDS["created_at"],
    "chunks_extracted": flag,
    "exchanges_extracted": number,
    "extraction_note": text,
}


def read_fields(
    readers: Mapping[str, Reader],
    value_of: Callable[[str], object],
    line_of: Callable[[str], int] = lambda _: 0,
) -> dict[str, Any]:
    """The fields that have a value."""
    found = {}
    for key, read in readers.items():
        try:
            if (value := value_of(key)) is not None and value != "":
                found[key] = read(value)
        except FanoError as error:
            raise FanoError(f"`{key}`: {error.message}", line=line_of(key)) from None
    return found
