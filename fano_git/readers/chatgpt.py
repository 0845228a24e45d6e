"""ChatGPT's data export: a tree of nodes, of which one branch is the conversation."""

from fano_git.core.thread import exported_id
from fano_git.core.times import optional_time
from fano_git.readers.conversation import Conversation, Message, Record, branch, speaker_of


def recognises(record: Record) -> bool:
    return "mapping" in record


def read(record: Record) -> Conversation:
    # Recent exports have no `children`, so only `parent` is used.
    nodes = branch(record["mapping"], record.get("current_node"), "parent", lambda node: _time(node) or "")
    messages = [_message(node, record.get("default_model_slug")) for node in nodes]
    return Conversation(
        [message for message in messages if message],
        exported_id(record.get("conversation_id") or record.get("id")),
        record.get("title") or "",
        optional_time(record.get("create_time")),
        optional_time(record.get("update_time")),
    )


def _time(node: Record) -> str | None:
    return optional_time((node.get("message") or {}).get("create_time"))


def _message(node: Record, default_model: str | None) -> Message | None:
    message = node.get("message") or {}
    metadata, content = message.get("metadata") or {}, message.get("content") or {}
    speaker = speaker_of((message.get("author") or {}).get("role"))
    hidden = (
        metadata.get("is_visually_hidden_from_conversation")
        or metadata.get("is_user_system_message")
        or metadata.get("is_thinking_preamble_message")
        or message.get("channel") == "analysis"
        # A tool call can be an ordinary text message; only its recipient gives it away.
        or message.get("recipient") not in ("all", None)
        or content.get("content_type", "text") not in ("text", "multimodal_text")
    )
    if hidden or speaker is None:
        return None
    text = "\n\n".join(filter(None, map(_part, content.get("parts") or [])))
    return Message(speaker, text, _time(node), metadata.get("model_slug") or default_model)


def _part(part: object) -> str | None:
    if isinstance(part, dict):
        return part.get("text") if part.get("content_type") == "audio_transcription" else None
    return part if isinstance(part, str) else None
