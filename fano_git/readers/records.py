"""Recognising each record of a JSON or YAML file, so that one bad conversation costs only itself."""

from collections.abc import Iterable, Iterator
from posixpath import basename
from typing import TypeAlias

from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError
from fano_git.core.secrets import redact
from fano_git.core.text import shorten
from fano_git.readers import (
    chatgpt,
    claims,
    claude,
    exploration,
    gemini,
    open_webui,
    openai_messages,
    sharegpt,
)
from fano_git.readers.cleaning import clean
from fano_git.readers.conversation import Conversation, Record, Skipped

Found: TypeAlias = Conversation | Chunk | Skipped

# Open WebUI comes before plain messages, which it also has.
_FORMATS = (chatgpt, claude, gemini, open_webui, exploration, sharegpt, openai_messages, claims)
_WRAPPERS = ("conversations", "chats", "threads", "chunks", "ideas")


class Unrecognised(FanoError):
    pass


def read(items: Iterable[object], source: str) -> Iterator[Found]:
    activity: list[Conversation] = []
    loose_messages: list[Record] = []
    strangers: list[Skipped] = []
    recognised = False
    for number, record in enumerate(_unwrapped(items), 1):
        if isinstance(record, FanoError):
            yield Skipped(f"{source}:{record.line}", record.message, failed=True)
            continue
        reader = next(
            (each for each in _FORMATS if isinstance(record, dict) and each.recognises(record)), None
        )
        if reader and isinstance(record, dict):
            recognised = True
            try:
                found = reader.read(record)
                if reader is gemini:
                    activity.append(found)
                else:
                    yield _finished(found, _name(source, number, record))
            except FanoError as error:
                yield Skipped(_name(source, number, record), error.message, failed=True)
            except Exception as error:  # the HTML parser has faults of its own
                reason = f"a field is missing or has the wrong shape ({shorten(redact(str(error)), 80)})"
                yield Skipped(_name(source, number, record), reason, failed=True)
        elif isinstance(record, dict) and openai_messages.is_message(record):
            loose_messages.append(record)
        elif len(strangers) < 1000:
            strangers.append(
                Skipped(f"{source}, record {number}", "not a conversation or a claim", failed=True)
            )
    if loose_messages:
        yield from read([{"messages": loose_messages}], source)
    elif not recognised:
        raise Unrecognised(_advice(source))
    else:
        yield from strangers
    for conversation in gemini.group(activity):
        yield _finished(conversation, source)


def _unwrapped(items: Iterable[object]) -> Iterator[object]:
    for item in items:
        if isinstance(item, dict) and not any(each.recognises(item) for each in _FORMATS):
            yield from next((item[key] for key in _WRAPPERS if isinstance(item.get(key), list)), [item])
        elif isinstance(item, list):
            yield {"messages": item}
        else:
            yield item


def _finished(found: Conversation | Chunk, name: str) -> Found:
    if isinstance(found, Chunk):
        return found
    conversation = clean(found)
    # A thread that its owner keeps empty is still theirs, and chunks may name it.
    kept = conversation.messages or (found.exchanges is not None and found.thread_id)
    return conversation if kept else Skipped(name, "no visible messages")


def _name(source: str, number: int, record: Record) -> str:
    title = record.get("title") or record.get("name") or record.get("topic")
    return f"{source}, record {number}" + (
        f" ({shorten(redact(title), 60)})" if isinstance(title, str) else ""
    )


def _advice(source: str) -> str:
    if "manifest-" in basename(source):
        return "this is Claude.ai's list of downloads. Fetch conversations-000.zip from it and import that."
    return "this holds no conversation or claim in a format that fano knows. The docs list the formats."
