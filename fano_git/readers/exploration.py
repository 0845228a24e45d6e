"""Exploration threads: JSON with `exchanges` of a prompt and a response, each by a model in a role."""

from fano_git.core.thread import Exchange, thread_id
from fano_git.core.times import optional_time
from fano_git.readers.conversation import Conversation, Record, text_of
from fano_git.store.fields import flag


def recognises(record: Record) -> bool:
    return "exchanges" in record


def read(record: Record) -> Conversation:
    exchanges = tuple(
        Exchange(
            text_of(exchange.get("prompt")),
            text_of(exchange.get("response")),
            text_of(exchange.get("role")).lower() or None,
            text_of(exchange.get("model")) or None,
            optional_time(exchange.get("timestamp")),
        )
        for exchange in record["exchanges"] or []
    )
    name = text_of(record.get("id"))
    return Conversation(
        [],
        thread_id(name) if name else None,
        text_of(record.get("topic")),
        optional_time(record.get("created_at")),
        optional_time(record.get("updated_at")),
        exchanges,
        len(exchanges) if flag(record.get("chunks_extracted") or False) else None,
        text_of(record.get("extraction_note")) or None,
    )
