"""A thread as a Markdown file that reads well on GitHub and gives back every message exactly."""

import json
import re
from collections.abc import Iterator

from fano_git.core.errors import FanoError
from fano_git.core.markdown import open_fence
from fano_git.core.text import id_digest, slug
from fano_git.core.thread import Exchange, Thread
from fano_git.store import editing, front_matter
from fano_git.store.fields import THREAD_FIELDS, read_fields
from fano_git.store.front_matter import MarkdownFile

FOLDER = "knowledge/threads"

# Import changes `topic` and `updated_at`, and extraction the last three. With `created_at` between them,
# git merges the two without a conflict.
_ORDER = list(THREAD_FIELDS)
_HEADING = re.compile(r"^## (Prompt|Reply|Note) \d[^\n<]*<!-- fano(?: (\{.*\}))? -->[ \t]*$", re.MULTILINE)
_ENDING = "<!-- fano: the message ended inside this block -->"
# Whatever could pass for structure, or be changed by git or an editor, is written as a character reference.
_FRAGILE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]|&(?=#\d+;)|<(?=!-- fano)|^<(?=<{6})|^>(?=>{6})|\A\s|\s\Z",
    re.MULTILINE,
)
_REFERENCE = re.compile(r"&#(\d{1,5});")


def is_thread(text: str) -> bool:
    """Whether fano wrote this text, rather than someone having dropped it in the folder."""
    parts = front_matter.split(text)
    if parts is None or not re.search(r"^id:", parts[1], re.MULTILINE | re.IGNORECASE):
        return False
    _, yaml_text, body = parts
    return "<!-- fano" in body or (not body.strip() and "exchanges_extracted" in yaml_text)


def parse(text: str) -> Thread:
    file = front_matter.parse(text)
    fields = read_fields(THREAD_FIELDS, file.value, file.line)
    if "id" not in fields:
        raise FanoError("no `id`. Restore it from git's history.", line=file.line("id"))
    exchanges = tuple(_exchanges(file))
    fields.setdefault("exchanges_extracted", len(exchanges) if fields.get("chunks_extracted") else 0)
    return Thread(**{"topic": "", **fields}, exchanges=exchanges)


def render(thread: Thread) -> str:
    return front_matter.render({key: getattr(thread, key) for key in _ORDER}, _body(thread.exchanges))


def update(text: str, thread: Thread) -> str:
    """The file's text with only those entries and exchanges changed in which `thread` differs from it."""
    old = parse(text)
    changes = {key: getattr(thread, key) for key in _ORDER if getattr(thread, key) != getattr(old, key)}
    if thread.exchanges != old.exchanges:
        file = front_matter.parse(text)
        preface = _HEADING.split(file.body.replace("\r\n", "\n"), 1)[0].rstrip()
        body = (f"{preface}\n" if preface else "") + _body(thread.exchanges) + "\n"
        text = text.removesuffix(file.body) + body.replace("\n", file.line_end)
    return editing.edit(text, changes, _ORDER)


def path_for(thread: Thread) -> str:
    """The first two digits of the id keep folders small."""
    digest = _digest(thread)
    ending = digest if digest in thread.id else f"{slug(thread.id, 16)}-{digest[:6]}"
    return f"{FOLDER}/{digest[:2]}/{slug(thread.topic, 40) or 'thread'}-{ending}.md"


def chunk_folder(thread: Thread) -> str:
    """Without the topic, because the site's edit links show a chunk's path."""
    return f"{_digest(thread)[:2]}/{_digest(thread)}"


def _digest(thread: Thread) -> str:
    return id_digest(thread.id, "raw_")


def _body(exchanges: tuple[Exchange, ...]) -> str:
    sections = []
    for number, exchange in enumerate(exchanges):
        facts = {key: value for key in ("role", "model", "time") if (value := getattr(exchange, key))}
        if exchange.prompt:
            sections.append(_section(f"Prompt {number}", {}, exchange.prompt))
        speaker = re.sub(r"[^\w .,:/-]", "", ", ".join(filter(None, (exchange.role, exchange.model))))
        kind = "Reply" if exchange.prompt else "Note"
        title = f"{kind} {number} ({speaker})" if speaker else f"{kind} {number}"
        sections.append(_section(title, facts, exchange.reply))
    return "\n".join(sections)


def _section(title: str, facts: dict[str, str], message: str) -> str:
    hidden = " " + json.dumps(facts).replace(">", r"\u003e") if facts else ""
    escaped = _FRAGILE.sub(lambda match: f"&#{ord(match[0])};", message)
    # A reply that was cut off inside a code block would swallow the rest of the page.
    closing = f"\n{fence}\n{_ENDING}" if (fence := open_fence(escaped)) else ""
    heading = f"\n## {title} <!-- fano{hidden} -->"
    return f"{heading}\n\n{escaped}{closing}" if escaped else heading


def _exchanges(file: MarkdownFile) -> Iterator[Exchange]:
    pieces = _HEADING.split(file.body.replace("\r\n", "\n"))
    prompt = ""
    for kind, hidden, written in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        before, ended, after = written.partition(f"\n{_ENDING}")
        unclosed = before.rpartition("\n")[0] + after if ended else before
        message = _REFERENCE.sub(lambda match: chr(int(match[1])), unclosed.strip())
        if kind == "Prompt":
            if prompt:
                yield Exchange(prompt, "")
            prompt = message
            continue
        try:
            facts = json.loads(hidden or "{}")
        except (ValueError, RecursionError):
            line = file.text.count("\n", 0, file.text.find(hidden)) + 1
            raise FanoError("this heading's comment is damaged. Restore it from git.", line=line) from None
        yield Exchange(prompt, message, *(str(facts.get(k) or "") or None for k in ("role", "model", "time")))
        prompt = ""
    if prompt:
        yield Exchange(prompt, "")
