"""Claude.ai's export: a flat list of messages that includes abandoned branches."""

from fano_git.core.thread import exported_id
from fano_git.core.times import optional_time
from fano_git.readers.conversation import Conversation, Message, Record, branch, speaker_of, text_of


def recognises(record: Record) -> bool:
    return "chat_messages" in record


def read(record: Record) -> Conversation:
    messages = record["chat_messages"] or []
    if any(message.get("parent_message_uuid") for message in messages[1:]):
        nodes = {message["uuid"]: message for message in messages}
        leaf = record.get("current_leaf_message_uuid")
        messages = branch(nodes, leaf, "parent_message_uuid", lambda node: _time(node) or "")
    return Conversation(
        [
            Message(speaker, _text(message), _time(message))
            for message in messages
            if (speaker := speaker_of(message.get("sender")))
        ],
        exported_id(record.get("uuid")),
        record.get("name") or "",
        optional_time(record.get("created_at")),
        optional_time(record.get("updated_at")),
    )


def _time(message: Record) -> str | None:
    return optional_time(message.get("created_at"))


def _text(message: Record) -> str:
    blocks = message.get("content") or []
    said = text_of(blocks)
    # The flat `text` runs thinking into the answer.
    if not said and not any(isinstance(block, dict) and block.get("type") == "thinking" for block in blocks):
        said = text_of(message.get("text"))
    pasted = [attachment.get("extracted_content") for attachment in message.get("attachments") or []]
    return text_of([said, *pasted])
