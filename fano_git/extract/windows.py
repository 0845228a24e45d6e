"""A thread as a model reads it, in pieces that fit its context."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fano_git.core.secrets import redact
from fano_git.core.text import INVISIBLE, one_line, shorten
from fano_git.extract.source import Source
from fano_git.llm.budget import tokens

_PROMPT_ENDS = 250  # characters kept from each end of a prompt, which often replays the whole thread
_MOST_OBJECTIONS = 3
_SCRAPS = re.compile(r"(?:\n[^\n]{1,3}(?=\n)){2,}\n")


class Window(NamedTuple):
    text: str
    exchanges: range


def whole(source: Source) -> str:
    return "\n\n".join(window.text for window in windows(source, budget=10**9))


def windows(source: Source, budget: int) -> list[Window]:
    """Whole exchanges where they fit. Each window ends with what later ones say against it."""
    room = budget - _MOST_OBJECTIONS * 60 - tokens(source.thread.topic)
    packed: list[tuple[list[str], list[int]]] = []
    used = 0
    for number, piece in _pieces(source, room):
        if not packed or used + tokens(piece) > room:
            packed.append(([f"Topic: {source.thread.topic}"], []))
            used = 0
        packed[-1][0].append(piece)
        packed[-1][1].append(number)
        used += tokens(piece)
    covered = [(pieces, range(numbers[0], numbers[-1] + 1)) for pieces, numbers in packed]
    # Threads are redacted when imported, but one can be edited by hand afterwards.
    return [Window(redact("\n\n".join([*pieces, *_later(source, span)])), span) for pieces, span in covered]


def _pieces(source: Source, room: int) -> Iterator[tuple[int, str]]:
    for number in source.replies:
        exchange = source.thread.exchanges[number]
        prompt = one_line(redact(exchange.prompt))
        if len(prompt) > 2 * _PROMPT_ENDS:
            prompt = f"{prompt[:_PROMPT_ENDS]} [...] {prompt[-_PROMPT_ENDS:]}"
        if tokens(prompt) > room // 2:
            prompt = shorten(prompt, room // 4)
        kind = f"Reply by the {exchange.role}" if exchange.role else "Reply" if prompt else "Note"
        head = (
            f"[Exchange {number}] Prompt: {prompt}\n" if prompt else ""
        ) + f"[Exchange {number}] {kind}:\n"
        reply = _SCRAPS.sub(lambda torn: f" {''.join(torn[0].split())} ", INVISIBLE.sub("", exchange.reply))
        for part in _cut(redact(reply), room - tokens(head)):
            yield number, head + part


def _cut(text: str, room: int) -> list[str]:
    """Halve at the strongest break near the middle until each part fits."""
    if tokens(text) <= room or len(text) < 50:
        return [text]
    third = len(text) // 3
    breaks = (text.rfind(mark, third, 2 * third) for mark in ("\n\n", "\n", ". ", "。", " "))
    middle = next((place + 1 for place in breaks if place > 0), len(text) // 2)
    return _cut(text[:middle].rstrip(), room) + _cut(text[middle:].lstrip(), room)


def _later(source: Source, span: range) -> list[str]:
    relevant = [
        f"[Later, in exchange {objection.attack.exchange}] {shorten(objection.words, 180)}"
        for objection in source.objections
        if objection.attack.exchange >= span.stop
        and any(target.exchange in span for target in objection.targets)
    ]
    return relevant[:_MOST_OBJECTIONS]
