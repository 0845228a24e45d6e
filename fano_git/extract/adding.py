"""A claim typed by a person."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fano_git.core import atomicity
from fano_git.core.chunk import BLESSED, RATING_NAMES, TYPES, Chunk, with_items
from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.hedges import hedge_in
from fano_git.core.links import Links
from fano_git.core.secrets import sanitised
from fano_git.core.settings import Settings
from fano_git.core.text import gist, one_line
from fano_git.core.times import now
from fano_git.extract import chunks
from fano_git.extract.tags import tag
from fano_git.index.idea_types import classify
from fano_git.index.sidecar import Index
from fano_git.store import chunk_file
from fano_git.store.fields import choice
from fano_git.store.repository import Repository


class Added(NamedTuple):
    chunk: Chunk
    commit: str | None
    warnings: list[str]


def add(
    repository: Repository,
    settings: Settings,
    index: Index,
    text: str,
    kind: str | None,
    tags: Sequence[str],
    dependencies: Sequence[str],
    assumed: bool,
    by_agent: bool,
) -> Added:
    insight = _claim(text)
    with repository.transaction() as transaction:
        graph = repository.chunks().graph
        links = Links(graph)
        key = gist(insight)
        if twin := next((chunk for chunk in graph.chunks.values() if gist(chunk.insight) == key), None):
            raise FanoError(f"{twin.id} ({RATING_NAMES[twin.rating]}) says this already.", twin.path)
        named = [name for each in dependencies for name in _named(each, graph)]
        chunk = Chunk(
            insight,
            chunks.free_id("manual", insight, links),
            type=choice(TYPES)(kind) if kind else classify([insight])[0],
            tags=tuple(dict.fromkeys(filter(None, (tag(sanitised(each)) for each in tags)))),
            pending_dependencies=with_items(
                (), *(chunks.pending_entry(sanitised(each), links) for each in named if each.strip())
            ),
            extracted_by="agent" if by_agent else None,
            created_at=now(),
        )
        if assumed:
            chunk = chunk._replace(rating=BLESSED, assumed=True, blessed_as=chunk.stamp)
        chunk = chunk._replace(path=chunk_file.path_for(chunk))
        [chunk] = chunks.connect([chunk], links, index, settings.dependencies.semantic_match_threshold)
        transaction.create(chunk.path, chunk_file.render(chunk))
        commit = transaction.commit(f"Add {chunk.id}")
    hedge = hedge_in(insight)
    return Added(
        chunk, commit, [f'"{hedge}" hedges. A claim is easier to judge without it.'] if hedge else []
    )


def _named(dependency: str, graph: Graph) -> list[str]:
    """Ids, whole or abbreviated and perhaps several to an argument, or else one description."""
    words = re.split(r"[,\s]+", dependency.strip())
    if all(word in graph.chunks or re.fullmatch(r"idea_\w+|(?=.*\d)[0-9a-f]{4,12}", word) for word in words):
        return [graph.find(word).id for word in words]
    return [dependency]


def _claim(text: str) -> str:
    insight = sanitised(text).strip()
    if not insight:
        raise FanoError("the claim is empty.")
    if fault := atomicity.fault(insight):
        raise FanoError(f"{fault}. Split it into separate chunks.")
    return one_line(insight)
