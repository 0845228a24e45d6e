"""Google Takeout's My Activity: a record for each exchange, newest first, seldom with a chat id."""

import re
from datetime import datetime, timedelta

from fano_git.core.thread import exported_id
from fano_git.core.times import parse_time
from fano_git.readers.conversation import Conversation, Message, Record
from fano_git.readers.html import to_markdown

_PAUSE = timedelta(minutes=30)  # a longer silence starts a new conversation
_PROMPTED = re.compile(r"(?:Prompted|Asked|Live Prompt|Prompt\s?:)\s+")
_TRANSLATED = re.compile(r"[^:：\n]{1,30}[:：]\s*")
_CHAT = re.compile(r"gemini\.google\.com/(?:u/\d+/)?app/(\w+)")


def recognises(record: Record) -> bool:
    return {"header", "title", "time"} <= record.keys()


def read(record: Record) -> Conversation:
    """One exchange, or none for other products' records and for activity that is not a prompt."""
    header, title = str(record["header"]), str(record["title"] or "").strip()
    answer = "\n\n".join(to_markdown(item.get("html") or "") for item in record.get("safeHtmlItem") or [])
    prefix = _PROMPTED.match(title) or (answer and _TRANSLATED.match(title))
    if not re.search("Gemini|Bard", header) or not (prefix or answer):
        return Conversation([])
    time = parse_time(record["time"])
    prompt = title[prefix.end() :] if prefix else title
    chat = _CHAT.search(f"{record.get('details')} {record.get('titleUrl')}")
    messages = [Message("user", prompt, time), Message("assistant", answer, time)]
    return Conversation(messages, exported_id(chat and chat[1]), created_at=time)


def group(exchanges: list[Conversation]) -> list[Conversation]:
    """Join exchanges into conversations: by id where there is one, otherwise by time."""
    grouped: dict[str | None, list[Message]] = {}
    sitting, last = None, None
    for exchange in sorted(
        filter(lambda found: found.messages, exchanges[::-1]), key=lambda e: e.created_at or ""
    ):
        moment = datetime.fromisoformat(exchange.created_at or "")
        if exchange.thread_id is None:
            if last is None or moment - last > _PAUSE:
                sitting = exported_id(exchange.created_at, exchange.messages[0].text)
            last = moment
        grouped.setdefault(exchange.thread_id or sitting, []).extend(exchange.messages)
    return [Conversation(messages, thread_id) for thread_id, messages in grouped.items()]
