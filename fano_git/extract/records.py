"""Bringing in claims that the user already has, with their ids, ratings and edges. None is dropped."""

from fano_git.core.chunk import Chunk, waiting_for, with_items
from fano_git.core.graph import Graph
from fano_git.core.text import fingerprint, gist
from fano_git.readers.conversation import Skipped
from fano_git.store import chunk_file


def as_chunks(claims: list[tuple[str, Chunk]], graph: Graph) -> tuple[list[Chunk], list[Skipped]]:
    """Each claim comes with the name of its file."""
    merged = {
        old.id: Chunk(old.insight, old.id) for each in graph.chunks.values() for old in each.merged_from
    }
    known = merged | graph.chunks
    new: list[tuple[str, Chunk]] = []
    notes = []
    renamed: dict[tuple[str, str], str] = {}
    for source, claim in claims:
        original = claim.id
        if claim.id in known and not _same(claim, known[claim.id]):
            # Other tools number each file's ideas from 1.
            claim = claim._replace(id=f"{claim.id[:100]}-{fingerprint(gist(claim.insight))[:6]}")
            renamed[source, original] = claim.id
        if claim.id in known:
            notes.append(Skipped(f"{source}, {original}", "already in the repository"))
        else:
            known[claim.id] = claim._replace(path=chunk_file.path_for(claim))
            new.append((source, known[claim.id]))

    chunks = []
    for source, chunk in new:
        edges = [renamed.get((source, edge)) or graph.keepers.get(edge, edge) for edge in chunk.depends_on]
        unknown = [waiting_for(edge) for edge in edges if edge not in known]
        pending = with_items(tuple(sorted(chunk.pending_dependencies)), *unknown)
        chunks.append(
            chunk._replace(depends_on=tuple(sorted(known.keys() & edges)), pending_dependencies=pending)
        )
    return chunks, notes


def _same(claim: Chunk, existing: Chunk) -> bool:
    """A chunk's file is named for its first wording, so a chunk reworded since its import is still known."""
    return gist(claim.insight) == gist(existing.insight) or (
        existing.path == chunk_file.path_for(claim) != chunk_file.path_for(existing)
    )
