"""Lists of `{role, content}`, and the browser exporters' `{author, content}`."""

from fano_git.core.thread import exported_id
from fano_git.core.times import optional_time
from fano_git.readers.conversation import Conversation, Message, Record, speaker_of, text_of
from fano_git.readers.transcript import id_in_address


def recognises(record: Record) -> bool:
    messages = record.get("messages")
    return isinstance(messages, list) and (
        "exporter" in record or any(isinstance(message, dict) and is_message(message) for message in messages)
    )


def is_message(record: Record) -> bool:
    return "role" in record and ("content" in record or "tool_calls" in record)


def read(record: Record) -> Conversation:
    messages = [
        Message(speaker, text_of(message.get("content")))
        for message in record["messages"]
        if (speaker := speaker_of(message.get("role") or message.get("author")))
        and message.get("channel") != "analysis"
    ]
    return Conversation(
        messages,
        id_in_address(str(record.get("url"))) or local_id(record, messages),
        text_of(record.get("title")),
        optional_time(record.get("created_at") or record.get("date")),
    )


def local_id(record: Record, messages: list[Message]) -> str | None:
    """Data sets number their rows from 0, so the id alone would join strangers from two files."""
    return exported_id(record.get("id"), messages[0].text if messages else "")
