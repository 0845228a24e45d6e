"""From a file's content to a document with a title, a gist and fragments."""

import re
from contextlib import suppress
from itertools import pairwise
from posixpath import basename

from fano_git.core import fragments, gists
from fano_git.core.document import Document, Fragment
from fano_git.core.settings import Settings
from fano_git.core.text import shorten
from fano_git.llm.council import Council
from fano_git.llm.failures import PoorReply
from fano_git.llm.nuggets import curation

_OPENING_CHARACTERS = 160


def completed(document: Document, settings: Settings, principle: str, council: Council | None) -> Document:
    """Where a model's reply is of no use, the document's own words serve."""
    title, gist, parts, text = document.title, document.gist, None, document.text
    strategy, limits = settings.chunking.node_strategy, settings.ingestion
    if council:
        with suppress(PoorReply):
            title = title or curation.generate_title(council, text, principle)
        with suppress(PoorReply):
            gist = curation.generate_gist(council, text, principle)
        with suppress(PoorReply):
            if strategy == "ai-assisted" and len(text) > limits.split_threshold:
                parts = _proposed(text, council, principle)
    title = title or _from_name(document.source)
    return document._replace(
        title=title,
        gist=gist or gists.gist_of(text) or title,
        fragments=parts or fragments.by_structure(text, strategy, limits.split_threshold, limits.max_depth),
    )


def _proposed(text: str, council: Council, principle: str) -> tuple[Fragment, ...]:
    starts = fragments.paragraphs(text)
    openings = [
        shorten(text[start:end], _OPENING_CHARACTERS) for start, end in pairwise([*starts, len(text)])
    ]
    sections = curation.ai_split(council, openings, principle) if len(starts) > 1 else []
    return fragments.at(text, (Fragment(starts[number], title) for number, title in sections))


def _from_name(source: str) -> str:
    """A program keeps its whole name."""
    name = basename(source)
    stem = re.sub(r"(?i)\.(?:md|markdown|txt|text|rst|html?|pdf)$", "", name)
    return (
        shorten(name if stem == name else re.sub(r"_+|(?<!\d)-+|-+(?!\d)", " ", stem), gists.TITLE_CHARACTERS)
        or name
    )
