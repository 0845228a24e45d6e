"""A model's answer to the extraction prompt, as JSON or in the `===` format."""

import re
from typing import Literal

from pydantic import BaseModel, Field, ValidationInfo, field_validator

from fano_git.core.chunk import CONFIDENCES, TYPES
from fano_git.core.errors import FanoError
from fano_git.core.sentences import prose
from fano_git.core.text import one_line
from fano_git.llm.repair import read_json
from fano_git.readers.cleaning import without_thinking

_LABEL = re.compile(
    r"^[ \t>#*_`\d.)-]*(insight|confidence|type|tags|depends(?:\\?_|[ -])on|quote|no(?:\\?_|[ -])insights)"
    r"(?:[ _]?#?\d+)?[*_` ]*(?:[:：](?:[*_]+(?=\s|$)|\*\*)?|$)",
    re.IGNORECASE | re.MULTILINE,
)
_END_OF_VALUE = re.compile(r"^[ \t>*\\]*(?:={3,}|-{3,}|`{3,}|~{3,})|\s={3,}\s*$", re.MULTILINE)
_NOTHING = re.compile(
    r"(?:none|n/?a|nothing|null|no dependencies|standalone)(?:\W*|\s*[-–—(:,;.].*)|\W*",
    re.IGNORECASE,
)
# Not the commas of "12, 72, 4", nor one before a clause that goes on with the same item.
_COMMA = r"(?:(?<!\d),|,(?! ?\d))(?! (?:and|or|which|where|so|then|but|with|not)\b)"
_PLACEHOLDER = re.compile("single atomic aphorism here|next aphorism|brief explanation why")


class Insight(BaseModel):
    """One claim."""

    # The types make the schema. The validators spare an insight whose lesser fields ignore it.
    insight: str
    quote: str = ""
    confidence: Literal["high", "medium", "low"] = "low"
    type: Literal["fact", "definition", "cause", "example", "procedure", "question"] | None = None
    tags: list[str] = Field(default=[], json_schema_extra={"maxItems": 5})
    depends_on: list[str] = Field(default=[], json_schema_extra={"maxItems": 4})

    @field_validator("insight", "quote", mode="before")
    @classmethod
    def _text(cls, value: object) -> str:
        return _unwrapped(str(value or ""))

    @field_validator("confidence", "type", mode="before")
    @classmethod
    def _choice(cls, value: object, field: ValidationInfo) -> str | None:
        choices, otherwise = (TYPES, None) if field.field_name == "type" else (CONFIDENCES[:3], "low")
        return next((word for word in re.findall(r"\w+", str(value).lower()) if word in choices), otherwise)

    @field_validator("tags", "depends_on", mode="before")
    @classmethod
    def _list(cls, value: object) -> list[str]:
        items = value if isinstance(value, list) else _items(str(value or ""))
        return [one_line(str(item)) for item in items if item and not _NOTHING.fullmatch(str(item))]


class Insights(BaseModel):
    insights: list[Insight]
    no_insights: str | None = None


def parse(reply: str) -> Insights:
    """Read the `===` format as chat windows return it, or the JSON that was asked for, fenced or not."""
    reply = without_thinking(reply)
    if (start := re.search(r'\{\s*"insights"', reply)) and not _LABEL.search(reply[: start.start()]):
        try:
            return read_json(reply[start.start() :], Insights)
        except (ValueError, RecursionError):
            raise FanoError("the reply's JSON is cut off or has the wrong fields.") from None
    blocks, refusal = _blocks(reply)
    if any(_PLACEHOLDER.search(block["insight"]) for block in blocks):
        raise FanoError("this is the prompt, not the model's reply to it.")
    if not blocks and refusal is None:
        raise FanoError("the reply has no INSIGHT: or NO_INSIGHTS: line. Ask the model to follow the format.")
    if blocks and _cut_off(blocks, reply):
        raise FanoError(
            "the reply stops in the middle of an insight. Ask the model to continue, and paste it all. "
            "If it is whole, end it with a line of ===."
        )
    return Insights(insights=list(map(Insight.model_validate, blocks)), no_insights=refusal)


def _blocks(reply: str) -> tuple[list[dict[str, str]], str | None]:
    blocks: list[dict[str, str]] = []
    refusal = None
    pieces = _LABEL.split(reply)
    # A blank line ends the last value, and leaves out a closing "Let me know if ...".
    pieces[-1] = re.split(r"(?<=\S)\n\s*\n(?![$\\])", pieces[-1])[0]
    for label, rest in zip(pieces[1::2], pieces[2::2], strict=True):
        name, value = label.lower(), _END_OF_VALUE.split(rest, 1)[0].strip()
        if name.startswith("no"):
            refusal = one_line(value)
        elif name == "insight":
            if value:
                blocks.append({name: value})
        elif blocks:
            key = "depends_on" if name.startswith("depends") else name
            blocks[-1][key] = re.split(r"\n\s*\n|\n[A-Z_]+:", value)[0]
    return blocks, refusal


def _cut_off(blocks: list[dict[str, str]], reply: str) -> bool:
    if _END_OF_VALUE.search(_LABEL.split(reply)[-1]):
        return False
    unfinished = len(blocks[-1]) == 1 and not re.search(r"[.!?。$][^\w.!?。$]*$", blocks[-1]["insight"])
    return unfinished or any(len(block) > len(blocks[-1]) for block in blocks[-2:-1])


def _unwrapped(value: str) -> str:
    value = value.strip()
    wrapped = re.fullmatch(r'\*\*([^*]+)\*\*|\[([^\[\]]+)\]|["“]([^"“”]+)["”]|`([^`]+)`', value)
    return wrapped[wrapped.lastindex or 0] if wrapped else value


def _items(value: str) -> list[str]:
    """Split at semicolons and lines if there are any, and otherwise at those commas that part two items."""
    value = _unwrapped(value)
    if _NOTHING.fullmatch(value):
        return []
    masked = prose(value)
    for _ in range(3):
        masked = re.sub(
            r'\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|"[^"]*"|“[^“”]*”', lambda match: "x" * len(match[0]), masked
        )
    # In "protons, neutrons, and electrons" no comma parts two items.
    separator = r"[;\n]" if re.search(r"[;\n]|, \w+, (?:and|or) ", masked) else rf"{_COMMA}| (?=#\w)"
    cuts = [match.start() for match in re.finditer(separator, masked)]
    parts = [value[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(value)], strict=True)]
    return [_unwrapped(re.sub(r"^\s*(?:[-*•]|\d+[.)])\s", "", part)) for part in parts]
