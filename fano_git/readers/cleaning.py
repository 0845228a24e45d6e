"""From what a reader found to what may be stored: no thinking, tool calls, markers or secrets."""

import json
import re
from itertools import groupby

from fano_git.core.errors import FanoError
from fano_git.core.markdown import blank_code
from fano_git.core.secrets import redact, sanitised
from fano_git.core.text import COLOUR_CODE, printable, shorten
from fano_git.core.thread import Exchange
from fano_git.readers.conversation import Conversation, Message

MAX_CHARACTERS = 50_000_000

_HIDDEN = re.compile(
    r"^[ \t]*<(think|thinking|reasoning|antThinking|tool_call|tool_response)>.*?(?:</\1>|\Z)"
    r"|<details\s+type=\"(?:reasoning|tool_calls|code_interpreter)\".*?(?:</details>|\Z)"
    r"|<details>\s*<summary>\W*(?:Thought|Thinking|Reasoning|Reasoned).*?(?:</details>|\Z)"
    r"|\A(?:(?!<think>).)*?^</think>",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_MARKER = re.compile("\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201")
_LEFTOVER = re.compile(
    "[\ue200-\ue206]|【[^【】\n]{0,40}†[^【】\n]{0,200}】"
    r"|```\s*This block is not supported on your current device yet\.\s*```"
    rf"|{COLOUR_CODE.pattern}"
    r"|data:image/\w+;base64,[\w+/=]{100,}"
)
_CANVAS = re.compile(r"^:::writing\{[^\n]*\}\n(.*?)(?:^:::[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def clean(conversation: Conversation) -> Conversation:
    """The conversation with visible messages only, paired into exchanges, and given a title and times."""
    size = sum(len(message.text) for message in conversation.messages)
    size += sum(len(exchange.prompt) + len(exchange.reply) for exchange in conversation.exchanges or ())
    if size > MAX_CHARACTERS:
        raise FanoError(f"a conversation is limited to {MAX_CHARACTERS:,} characters. Split it.")
    if conversation.exchanges is None:
        cleaned = (
            message._replace(text=_clean(message.text, message.speaker == "assistant"))
            for message in conversation.messages
        )
        messages = [message for message in cleaned if message.text]
        exchanges = _pair(messages)
    else:
        exchanges = tuple(
            exchange._replace(
                prompt=_clean(exchange.prompt, reply=False), reply=_clean(exchange.reply, reply=True)
            )
            for exchange in conversation.exchanges
        )
        messages = [Message("user", exchange.prompt) for exchange in exchanges if exchange.prompt]
        messages += [Message("assistant", exchange.reply) for exchange in exchanges if exchange.reply]
    times = [exchange.time for exchange in exchanges if exchange.time]
    created_at = conversation.created_at or min(times, default=None)
    return conversation._replace(
        messages=messages,
        exchanges=exchanges,
        title=printable(
            shorten(redact(str(conversation.title)), 200) or shorten(messages[0].text if messages else "", 80)
        ),
        created_at=created_at,
        updated_at=conversation.updated_at or max(times, default=created_at),
        extraction_note=conversation.extraction_note and sanitised(conversation.extraction_note),
    )


def without_thinking(text: str) -> str:
    if "<" not in text:
        return text
    # A reply that explains these tags in a code block keeps them.
    cuts = [cut for match in _HIDDEN.finditer(blank_code(text, unclosed=False)) for cut in match.span()]
    return "".join(text[start:end] for start, end in zip([0, *cuts[1::2]], [*cuts[::2], None], strict=True))


def _clean(text: str, reply: bool) -> str:
    text = text.replace("\r\n", "\n")
    if reply:
        text = without_thinking(text)
    if not text.isascii():
        text = _LONE_SURROGATE.sub("\ufffd", _MARKER.sub(_marked_words, text))
    if ":::writing" in text:
        text = _CANVAS.sub(r"\1", text)
    return redact(_LEFTOVER.sub("", text)).strip()


def _marked_words(marker: re.Match[str]) -> str:
    """ChatGPT marks citations, which go, and names and links, which are words of the sentence."""
    kind, argument = marker[1], marker[2].split("\ue202")[0]
    if kind == "entity":
        try:
            return str(json.loads(argument)[1])
        except (ValueError, LookupError, TypeError):
            return argument
    return argument if kind in ("url", "link_title") else ""


def _pair(messages: list[Message]) -> tuple[Exchange, ...]:
    exchanges: list[Exchange] = []
    for speaker, group in groupby(messages, lambda message: message.speaker):
        run = list(group)
        text = "\n\n".join(message.text for message in run)
        if speaker == "user":
            exchanges.append(Exchange(text, "", time=run[0].time))
        else:
            asked = exchanges.pop() if exchanges else Exchange("", "")
            model = run[-1].model and str(run[-1].model)
            exchanges.append(Exchange(asked.prompt, text, model=model, time=run[0].time or asked.time))
    return tuple(exchanges)
