"""Admitted proposals become chunks, linked to what they rest on and marked with what they resemble."""

import re
from collections import defaultdict

import numpy as np

from fano_git.core import atomicity
from fano_git.core.chunk import (
    CONFIDENCES,
    PASSAGE_JOINER,
    Chunk,
    new_id,
    waiting_for,
    with_items,
    without_items,
)
from fano_git.core.links import Links
from fano_git.core.text import one_line
from fano_git.core.thread import Thread
from fano_git.core.wording import disagreement, mutual_overlap, wording
from fano_git.extract.proposal import Proposal
from fano_git.index import idea_types, linker
from fano_git.index.sidecar import Index
from fano_git.store import chunk_file, thread_file

_MOST_IN_FOLDER = 1000
_NEIGHBOURS = 4
_RELATED, _REWORDED = 0.75, 0.9
_NAMED = re.compile(r"[\[(`]?(\w[\w.-]*\w)[\])`]?(?:\s*[:(–—-]?\s+(.*?)\)?)?", re.DOTALL)


def build(
    proposals: list[Proposal], thread: Thread, extracted_by: str, links: Links, *, monolithic: bool
) -> list[Chunk]:
    chunks = []
    proposals = [_joined(proposals)] if monolithic and proposals else proposals
    types = idea_types.filled_in([each.insight for each in proposals], [each.type for each in proposals])
    for number, proposal in enumerate(proposals):
        chunk = Chunk(
            proposal.insight,
            free_id(thread.id, proposal.insight, links),
            # Neutral chunking drops nothing, not even a sentence that is too long.
            monolithic=monolithic or bool(atomicity.fault(proposal.insight)),
            type=types[number],
            confidence=proposal.confidence,
            tags=proposal.tags,
            pending_dependencies=with_items(
                (), *(pending_entry(each, links) for each in proposal.dependencies)
            ),
            source_thread_id=thread.id,
            source_exchange_indices=proposal.exchanges,
            quote=proposal.quote,
            extracted_by=extracted_by,
            created_at=thread.exchanges[proposal.exchanges[-1]].time or thread.created_at,
        )
        folder = thread_file.chunk_folder(thread) if number < _MOST_IN_FOLDER else None
        chunks.append(chunk._replace(path=chunk_file.path_for(chunk, folder)))
    return chunks


def free_id(source: str, insight: str, links: Links) -> str:
    """The usual id, unless a chunk that began with these words and was reworded since still has it."""
    chunk_id = new_id(source, insight)
    while chunk_id in links.chunks:
        chunk_id = new_id(chunk_id, insight)
    return chunk_id


def pending_entry(dependency: str, links: Links) -> str:
    """`ID: text` for a dependency that names a chunk. An invented id gives way to its description."""
    dependency = one_line(dependency)
    named = _NAMED.fullmatch(dependency)
    cited = re.search(r"\bidea_\w+", dependency)
    name = ""
    if cited:
        name = cited[0]
    elif named and (not named[2] or dependency.startswith(f"{named[1]}:")):
        name = named[1]
    if name in links.chunks:
        return waiting_for(name, links.chunks[name].insight)
    if cited:
        return named[2] if named and named[1] == name and named[2] else dependency
    return dependency


def connect(new: list[Chunk], links: Links, index: Index, threshold: float) -> list[Chunk]:
    for chunk in new:
        links.put(chunk)
    ids = [chunk.id for chunk in new]
    linker.resolve(links, ids, index, threshold)
    _await_siblings(ids, links, index, threshold)
    _mark_neighbours(ids, links, index)
    return [links.chunks[chunk_id] for chunk_id in ids]


def _await_siblings(ids: list[str], links: Links, index: Index, threshold: float) -> None:
    """A description that means another insight of the same thread waits for that chunk to be blessed."""
    wanted = links.descriptions(ids)
    families = defaultdict(list)
    for chunk in links.chunks.values():
        if chunk.source_thread_id and not chunk.monolithic:
            families[chunk.source_thread_id].append(chunk)
    pools = []
    for chunk_id, description in wanted:
        siblings = [
            each for each in families[links.chunks[chunk_id].source_thread_id or ""] if each.id != chunk_id
        ]
        cosines = (
            index.embed([each.insight for each in siblings]) @ index.embed([description])[0]
            if siblings
            else np.zeros(0)
        )
        pools.append([siblings[row].id for row in np.argsort(-cosines, kind="stable")[:10]])
    for found in linker.judge(links, wanted, pools):
        if found.reaches(threshold):
            chunk = links.chunks[found.chunk]
            entry = waiting_for(found.candidate, links.chunks[found.candidate].insight)
            others = without_items(chunk.pending_dependencies, found.description)
            links.put(chunk._replace(pending_dependencies=with_items(others, entry)))


def _mark_neighbours(ids: list[str], links: Links, index: Index) -> None:
    by_text = {chunk.insight: chunk.id for chunk in links.chunks.values()}
    chunks = [links.chunks[chunk_id] for chunk_id in ids]
    for chunk, hits in zip(
        chunks, index.nearest([each.insight for each in chunks], by_text, _NEIGHBOURS + 1), strict=True
    ):
        similar, conflicting = [], []
        for text, cosine in hits:
            if cosine < _RELATED or by_text[text] in (chunk.id, *chunk.depends_on):
                continue
            ours, theirs = wording(chunk.insight), wording(text)
            shared = mutual_overlap(ours, theirs)
            differs = disagreement(ours, theirs, order=False)
            # Two claims conflict only if, but for that difference, they say much the same.
            mine, yours = (set(each.stems) - set(each.numbers) for each in (ours, theirs))
            leeway = max(1, min(len(mine), len(yours)) // 3) + 2 * (differs == "an opposite word")
            if differs and len(mine ^ yours) <= leeway:
                conflicting.append(by_text[text])
            elif not differs and (cosine >= _REWORDED or shared >= 0.6):
                similar.append(by_text[text])
        links.put(
            chunk._replace(similar_to=tuple(sorted(similar)), conflicts_with=tuple(sorted(conflicting)))
        )


def _joined(proposals: list[Proposal]) -> Proposal:
    """One chunk for the whole thread, as `mode: monolithic` asks."""
    ordered = sorted(proposals, key=lambda proposal: proposal.exchanges)
    return Proposal(
        "\n\n".join(proposal.insight for proposal in ordered),
        max((proposal.confidence for proposal in ordered), key=CONFIDENCES.index),
        tags=tuple(dict.fromkeys(tag for proposal in proposals for tag in proposal.tags))[:8],
        dependencies=tuple(each for proposal in ordered for each in proposal.dependencies),
        quote=PASSAGE_JOINER.join(dict.fromkeys(proposal.quote for proposal in ordered)),
        exchanges=tuple(sorted({number for proposal in ordered for number in proposal.exchanges})),
    )
