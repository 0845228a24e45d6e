"""Open WebUI's export, with or without the `chat` wrapper."""

from fano_git.core.thread import exported_id
from fano_git.core.times import optional_time
from fano_git.readers.conversation import Conversation, Message, Record, branch, speaker_of, text_of


def recognises(record: Record) -> bool:
    chat = record.get("chat", record)
    return isinstance(chat, dict) and isinstance(chat.get("history"), dict) and "messages" in chat["history"]


def read(record: Record) -> Conversation:
    chat = record.get("chat", record)
    history = chat["history"]
    nodes = branch(history["messages"], history.get("currentId"), "parentId", lambda node: _time(node) or "")
    return Conversation(
        [
            Message(speaker, _text(node), _time(node), node.get("model"))
            for node in nodes
            if (speaker := speaker_of(node.get("role")))
        ],
        exported_id(record.get("id") or chat.get("id")),
        chat.get("title") or record.get("title") or "",
        optional_time(record.get("created_at") or chat.get("timestamp")),
        optional_time(record.get("updated_at")),
    )


def _time(node: Record) -> str | None:
    return optional_time(node.get("timestamp"))


def _text(node: Record) -> str:
    output = [item.get("content") for item in node.get("output") or [] if item.get("type") == "message"]
    return text_of(output) or text_of(node.get("content"))
