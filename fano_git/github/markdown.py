"""Text for GitHub to render: pull requests' bodies and job summaries."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote

from fano_git.core.chunk import Chunk
from fano_git.core.errors import count
from fano_git.core.graph import Graph
from fano_git.core.text import printable, shorten

if TYPE_CHECKING:
    from fano_git.github.ledger import Cover
    from fano_git.trees.ingesting import Ingest, Ingested

_LONGEST_BODY = 60_000  # GitHub takes 65,536 characters
_LONGEST_SUMMARY = 200_000  # and 1 MiB, which this is at four bytes each
_MOST_FRAGMENTS = 60
_LINKED = re.compile(r"@|#|(?i:GH-|www)|:(?=//)")
_HOW = """\
Open each file, fill in its `rating:` line with `⚡` (blessed), `?` (interesting) or `✗` (discard), and commit
to this branch. Claims left unrated can be rated after the merge. Closing this skips these conversations.
"""


def inert(text: str, limit: int = 700) -> str:
    """Text that mentions nobody, closes nothing and loads nothing. A zero-width space stops each autolink."""
    unlinked = _LINKED.sub("\\g<0>\u200b", printable(shorten(text, limit)))
    return re.sub(r"[\\`*_\[\]<>!|~$&#]|^[-+=]", r"\\\g<0>", unlinked)


def extraction_body(
    covers: list["Cover"], new: list[Chunk], graph: Graph, topics: dict[str, str], edit_page: str
) -> str:
    def sections() -> Iterator[str]:
        by_thread: dict[str | None, list[Chunk]] = {
            cover.thread: [] for cover in covers if cover.thread in topics
        }
        for chunk in new:
            by_thread.setdefault(chunk.source_thread_id, []).append(chunk)
        for thread, chunks in by_thread.items():
            heading = f"### {inert(topics.get(thread or '', 'Imported claims'), 120)}\n"
            yield heading if chunks else f"{heading}\nNo insights.\n"
            yield from (_claim(chunk, graph, edit_page) for chunk in chunks)

    record = "\n".join(["<!--", *map(str, covers), "-->"])
    return _fitted([f"{record}\n{_HOW}", *sections()], _LONGEST_BODY)


def ingest_body(result: "Ingest") -> str:
    def described(each: "Ingested") -> str:
        lines = [
            f"### {inert(each.title)}" + (" (a new version)" if each.status == "version" else ""),
            f"From {inert(each.source)}, into {inert(each.folder)} ({each.confidence:.2f}):",
            f"{inert(each.reason)}\n",
            *(f"- Warning: it {inert(warning)}" for warning in each.warnings),
            *(f"{'  ' * (part.depth - 1)}- {inert(part.title)}" for part in each.fragments[:_MOST_FRAGMENTS]),
        ]
        return "\n".join([*lines, *(["- ..."] if each.fragments[_MOST_FRAGMENTS:] else []), ""])

    opening = (
        "Merge this to accept these splits and places. To change one, edit or move its file on this branch.\n"
    )
    return _fitted([opening, *map(described, result.changes)], _LONGEST_BODY)


def summary(sections: Iterable[tuple[str, list[str]]]) -> str:
    lines = [
        line
        for heading, items in sections
        for line in (f"\n### {heading}\n", *(f"- {inert(item, 1600)}" for item in items))
    ]
    return _fitted(["## What this changes", *(lines or ["\nNo claim changes."])], _LONGEST_SUMMARY) + "\n"


def _claim(chunk: Chunk, graph: Graph, edit_page: str) -> str:
    def named(other: str) -> str:
        return inert(f"{other}: {graph.chunks[other].insight}" if other in graph.chunks else other, 200)

    lines = [f"**{inert(chunk.insight)}** ([rate]({edit_page}/{quote(chunk.path)}))"]
    lines += [f"> {inert(chunk.quote, 500)}", ""] if chunk.quote else []
    lines += [f"- Rests on {named(other)}" for other in chunk.depends_on]
    lines += [f"- Pending: {inert(entry, 200)}" for entry in chunk.pending_dependencies]
    lines += [f"- Looks like {named(other)}" for other in chunk.similar_to]
    lines += [f"- Conflicts with {named(other)}" for other in chunk.conflicts_with]
    return "\n".join([*lines, ""])


def _fitted(parts: list[str], limit: int) -> str:
    for kept, part in enumerate(parts):
        if (limit := limit - len(part) - 1) < 0:
            return "\n".join(
                [*parts[:kept], f"\n{count(len(parts) - kept, 'more entry', 'more entries')} did not fit."]
            )
    return "\n".join(parts)
