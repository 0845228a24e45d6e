"""ShareGPT data sets, cleaned or as scraped."""

import re

from fano_git.readers.conversation import Conversation, Message, Record, speaker_of, text_of
from fano_git.readers.html import to_markdown
from fano_git.readers.openai_messages import local_id

_SCRAPED = re.compile(r"(?:\d+ / \d+)?\s*<(?:div|p)[ >].*</(?:div|p)>\s*", re.DOTALL)
_PAGE_LEFTOVERS = re.compile(
    r"^\d+ / \d+\s*|<button\b[^<>]*>(?:(?!<button).){0,2000}?</button>|Copy code", re.DOTALL
)


def recognises(record: Record) -> bool:
    turns = record.get("conversations")
    return isinstance(turns, list) and any(
        isinstance(turn, dict) and {"from", "role"} & turn.keys() for turn in turns
    )


def read(record: Record) -> Conversation:
    messages = []
    for turn in record["conversations"]:
        if speaker := speaker_of(turn.get("from") or turn.get("role")):
            text = text_of(turn.get("value", turn.get("content")))
            if speaker == "assistant" and _SCRAPED.fullmatch(text):
                text = to_markdown(_PAGE_LEFTOVERS.sub("", text))
            messages.append(Message(speaker, text))
    return Conversation(messages, local_id(record, messages))
