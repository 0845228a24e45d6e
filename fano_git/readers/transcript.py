"""Markdown and plain-text transcripts, and notes: text in which nobody takes turns."""

import re
from typing import NamedTuple

from fano_git.core.markdown import blank_code, open_fence
from fano_git.core.thread import exported_id, thread_id
from fano_git.core.times import optional_time
from fano_git.readers.conversation import Conversation, Message, Speaker
from fano_git.store import front_matter

_LABEL = re.compile(
    r"""^(?P<mark>\#{1,6}[ \t]+)?(?:\d+\.[ ]|\[[\d:/ TAPM-]+\][ ])?(?P<emphasis>\*\*|__|[*_])?
    (?:[\u2190-\u2bff\U0001f000-\U0001faff][\ufe0f\u200d]*[ \t]*)*(?:\*\*)?
    (?:(?P<user>user|human|you|me|prompt|(?:q|question)(?=\**:))
      |(?P<assistant>assistant|ai|bot|model|response|bard|copilot|perplexity|cursor|codex|kimi
         |(?:a|answer)(?=\**:)
         |(?:chatgpt|claude|gemini|grok|deepseek|llama|mistral|qwen|gpt)
          (?:[- ]?(?:\d[\w.]{0,20}|opus|sonnet|haiku|pro|flash|mini)){0,3})
      |(?P<hidden>system(?:[ ]prompt)?|developer|tool(?:[ ](?:output|call|result))?|plugin|thinking))
    (?:[ ]said)?(?:[ ]?\([^()\n]{1,60}\))?
    (?P<closing>[*_]{0,2}[ ]?[:：][*_]{0,2}|[*_]{0,2}(?=[ \t]*$|[ ][—–-][ ]\d))
    (?:[ ][—–-][ ]\d[^\n]{0,40}$)?[ \t]*(?P<inline>(?=\S))?""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_QUIZ = ("q", "question", "a", "answer")
_TITLE = re.compile(r"\s*# +([^\n]+)\n?")
_FIELD = re.compile(r"^(\w+):(.*)", re.MULTILINE)
_EXPORT_HEADER = re.compile(
    r"(?:\*\*User:\*\*.*\n+)?(?:\*\*(?:Created|Updated|Exported|Link):\*\*.*\n+)+|> Exported.*\n"
)
_ADDRESS = re.compile(
    r"(?:chatgpt\.com|chat\.openai\.com|claude\.ai|gemini\.google\.com)/"
    r"(?:\S{0,300}/)?(?:c|chat|app)/([\w-]+)"
)
_NUMBERED_TURN = re.compile(r"^## chat-\d+[ \t]*\n", re.MULTILINE)
_QUOTED_PROMPT = re.compile(r"\s*(?:#{5} 📅.*\n\s*)?((?:>.*\n)+)")
_TIME_LINE = re.compile(r"\A\s*(?:<time\b.*|#{5} 📅.*|\d\d?[/.]\d\d?[/.]\d{4},? \d\d?:\d\d[: \dAPM]*)\n")
_TRAILER = re.compile(r"[-_*]{3,}|#{1,6}|#{6} \[top\]\(.*\)|Powered by \[.*|Memory updated|")


class _Label(NamedTuple):
    start: int
    end: int
    speaker: Speaker | None
    style: tuple[str, str, bool]  # heading marks, emphasis, and whether there is a colon
    name: str


def read(text: str, name: str) -> Conversation:
    fields: dict[str, str] = {}
    if (parts := front_matter.split(text)) and _FIELD.match(parts[1].lstrip()):
        # Exporters do not quote their values, so this is often not valid YAML.
        fields = {key.lower(): value.strip().strip("\"'") for key, value in _FIELD.findall(parts[1])}
        text = parts[2]
    title = fields.get("title") or fields.get("topic") or ""
    if (heading := _TITLE.match(text)) and not _LABEL.match(text.lstrip()):
        title, text = title or heading[1].strip(), text[heading.end() :]
    text = text.lstrip("\n") + "\n"
    header = _EXPORT_HEADER.match(text)
    turns = _numbered_turns(text) or _labelled_turns(text[header.end() :] if header else text)
    own_id = fields.get("id", "")
    identity = (
        id_in_address(f"{fields.get('url')} {fields.get('source')} {header and header[0]}") if turns else None
    )
    return Conversation(
        turns or [Message("assistant", text)],
        thread_id(own_id) if own_id.startswith("raw_") else identity,
        title or ("" if turns else name),
        optional_time(fields.get("created_at") or fields.get("created") or fields.get("date")),
    )


def id_in_address(text: str) -> str | None:
    """A chat's address holds the id that the official export gives it, so both become one thread."""
    match = _ADDRESS.search(text)
    return exported_id(match and match[1])


def _outside_code(text: str) -> str:
    return blank_code(text, unclosed=False)


def _numbered_turns(text: str) -> list[Message]:
    """Sections `## chat-N`, each a quoted prompt and then its reply, with no labels."""
    headings = list(_NUMBERED_TURN.finditer(text if open_fence(text) else _outside_code(text)))
    messages = []
    for heading, end in zip(headings, [*(match.start() for match in headings[1:]), len(text)], strict=False):
        if not (quoted := _QUOTED_PROMPT.match(text, heading.end(), end)):
            return []
        messages.append(Message("user", re.sub(r"(?m)^> ?", "", quoted[1])))
        messages.append(Message("assistant", _trim(text[quoted.end() : end])))
    return messages


def _labelled_turns(text: str) -> list[Message]:
    # One reply cut off inside a fence turns every later fence inside out, so then none can be trusted.
    labels = _one_dialect(text if open_fence(text) else _outside_code(text))
    if not labels:
        return []
    # Text above the first label is a prompt whose label was not copied, or else the user's own notes.
    opening: Speaker = "user" if labels[0].speaker == "assistant" else "assistant"
    messages = [Message(opening, _trim(text[: labels[0].start]))]
    for label, end in zip(labels, [*(label.start for label in labels[1:]), len(text)], strict=True):
        if label.speaker:
            messages.append(Message(label.speaker, _trim(text[label.end : end])))
    return messages


def _labels(text: str) -> list[_Label]:
    labels: list[_Label] = []
    for match in _LABEL.finditer(text):
        style = (match["mark"] or "").strip(), match["emphasis"] or "", bool(match["closing"].strip("*_"))
        speaker: Speaker | None = "user" if match["user"] else "assistant" if match["assistant"] else None
        name = (match["user"] or match["assistant"] or match["hidden"]).lower()
        label = _Label(match.start(), match.end(), speaker, style, name + " said" * ("said" in match[0]))
        last = labels[-1] if labels else None
        mid_paragraph = last and match["inline"] is not None and text[match.start() - 2] != "\n"
        # Once a reply has begun, "## System" is one of its headings.
        in_reply = (
            last and last.speaker == "assistant" and last.style == style and not style[2] and name == "system"
        )
        # "Answer:" is a speaker only where "Question:" is the other.
        out_of_place = last and (name in _QUIZ) != (labels[0].name in _QUIZ)
        if (
            (any(style) or not match[0].islower())
            and (speaker or not mid_paragraph)
            and not (in_reply or out_of_place)
        ):
            labels.append(label)
    return labels


def _one_dialect(text: str) -> list[_Label]:
    """Replies hold headings and quoted dialogue of their own, so only the opening labels' styles count."""
    labels = _labels(text)
    styles: dict[Speaker | None, tuple[str, str, bool]] = {}
    for label in labels:
        if label.speaker and all(_akin(label.style, style) for style in styles.values()):
            styles.setdefault(label.speaker, label.style)
    if not styles:
        return []
    # A copied page can lack its first label, and a note can have a line "User: deploy" some way down.
    below_prose = labels[0].style[:2] == ("", "") and re.search(
        r"(?<!\S)(?:\S++ ){7}\S+\.\n", text[: labels[0].start]
    )
    if (len(styles) < 2 or below_prose) and not labels[0].name.endswith(" said"):
        return []
    hidden = [*styles.values(), *([("###", "", False)] if styles.get("user") == ("#", "", False) else [])]
    spoken = [
        label for label in labels if label.style in ([styles.get(label.speaker)] if label.speaker else hidden)
    ]
    # Typed by hand, `## User` may once be `## User:`.
    headings = {(label.name, label.style[:2]) for label in spoken if label.style[0]}
    return sorted({*spoken, *(label for label in labels if (label.name, label.style[:2]) in headings)})


def _akin(one: tuple[str, str, bool], other: tuple[str, str, bool]) -> bool:
    """The two speakers' headings may differ in level, as in a copied page."""
    return (bool(one[0]), *one[1:]) == (bool(other[0]), *other[1:])


def _trim(message: str) -> str:
    """The message without what the exporter put around it."""
    lines = _TIME_LINE.sub("", message).removeprefix("Memory updated\n").split("\n")
    while lines and _TRAILER.fullmatch(lines[-1].strip()):
        lines.pop()
    return "\n".join(lines)
