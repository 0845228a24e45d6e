"""`fano ideas`: text in, ideas out, with no repository."""

import io
import re
from collections import Counter
from collections.abc import Iterator

from fano_git.core.chunk import new_id
from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.ideas import Idea
from fano_git.core.text import fingerprint, normalise
from fano_git.core.thread import Exchange, Thread, thread_id
from fano_git.extract.extractors import Extractor, Neutral
from fano_git.extract.source import Source
from fano_git.index import idea_types
from fano_git.readers import json_stream
from fano_git.readers.sources import MAX_TEXT_CHARACTERS
from fano_git.store import front_matter

_JSON = re.compile(r'\s*(?:\[\s*(?:[{"]|\]\s*\Z)|\{\s*")')


def ideas(text: str, extractor: Extractor | None = None) -> list[Idea]:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise FanoError(f"the input is limited to {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    extractor = extractor or Neutral()
    sources = [Source(Thread(name, "", (Exchange("", body),)), 0) for name, body in _inputs(text)]
    found = []
    seen: Counter[str] = Counter()
    for source, proposals in zip(sources, extractor(sources, Graph([])), strict=True):
        if isinstance(proposals, FanoError):
            raise proposals
        for each in proposals.items:
            # What is said twice is two ideas, and they need two ids.
            first = new_id(source.thread.id, each.insight)
            name = new_id(f"{first} {seen[first]}", each.insight) if seen[first] else first
            seen[first] += 1
            found.append((name, each, source.thread.id))
    types = idea_types.filled_in([each.insight for _, each, _ in found], [each.type for _, each, _ in found])
    return [Idea(name, each.insight, kind, raw) for (name, each, raw), kind in zip(found, types, strict=True)]


def _inputs(text: str) -> Iterator[tuple[str, str]]:
    if _JSON.match(text):
        records = json_stream.items(io.StringIO(text))
    else:
        records = iter([parts[2] if (parts := front_matter.split(text)) and ":" in parts[1] else text])
    for number, record in enumerate(records, 1):
        if isinstance(record, FanoError):
            raise record
        fields = (
            {key.lower(): value for key, value in record.items()}
            if isinstance(record, dict)
            else {"text": record}
        )
        if not isinstance(body := fields.get("text"), str):
            raise FanoError(f'record {number} has no text. Write it as {{"id": "raw_001", "text": "..."}}.')
        name = fields.get("id")
        yield thread_id(fingerprint(normalise(body)) if name in (None, "") else str(name)), body
