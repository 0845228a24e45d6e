"""What every reader produces, and the steps that several formats share."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from fano_git.core.errors import FanoError
from fano_git.core.thread import Exchange

Record = dict[str, Any]
Speaker = Literal["user", "assistant"]

_SPEAKERS: dict[str, Speaker] = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(
        ["assistant", "gpt", "chatgpt", "ai", "model", "bot", "bing", "bard", "claude"], "assistant"
    ),
}
_TEXT_PARTS = {"text", "input_text", "output_text"}


class Message(NamedTuple):
    speaker: Speaker
    text: str
    time: str | None = None
    model: str | None = None


class Conversation(NamedTuple):
    messages: list[Message]
    thread_id: str | None = None  # None where the export has no id
    title: str = ""
    created_at: str | None = None
    updated_at: str | None = None
    exchanges: tuple[Exchange, ...] | None = None  # set by the formats that pair messages themselves
    exchanges_extracted: int | None = None
    extraction_note: str | None = None


class Skipped(NamedTuple):
    source: str
    reason: str
    failed: bool = False  # something was lost, as opposed to there being nothing to take


def speaker_of(role: object) -> Speaker | None:
    """None for system, developer and tool messages, which never reach a thread."""
    return _SPEAKERS.get(str(role).strip().lower())


def text_of(content: object) -> str:
    """The visible text of a string or a list of typed parts."""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text")) if content.get("type") in _TEXT_PARTS else ""
    return "" if content is None else str(content)


def branch(
    nodes: Mapping[str, Record], leaf: object, parent_key: str, time_of: Callable[[Record], str]
) -> list[Record]:
    """The path from the root to the current leaf, or to the newest leaf if none is named."""
    if leaf not in nodes:
        parents = {node.get(parent_key) for node in nodes.values()}
        leaves = [key for key in nodes if key not in parents]
        if nodes and not leaves:
            raise FanoError("its messages form a loop")
        leaf = max(reversed(leaves), key=lambda key: time_of(nodes[key]), default=None)
    path: dict[object, Record] = {}
    while isinstance(leaf, str) and leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = nodes[leaf].get(parent_key)
    return list(reversed(path.values()))
