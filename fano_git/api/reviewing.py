"""The API's checks and decisions, and what follows from them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from fano_git.api.base import Base
from fano_git.core.chunk import Chunk, parse_rating
from fano_git.core.errors import Finding
from fano_git.core.links import Links
from fano_git.store.repository import Repository

if TYPE_CHECKING:
    from fano_git.github.settling import Settled
    from fano_git.review.cascading import Cascade
    from fano_git.review.decisions import Decision, Reviewer
    from fano_git.review.diff import Diff
    from fano_git.review.queue import Excerpt


class Resolved(NamedTuple):
    linked: list[tuple[str, str]]  # a chunk, and the foundation that it now rests on
    pending: int


class Reviewing(Base):
    def check(self, *, staged: bool = False, base: str | None = None) -> list[Finding]:
        """Findings on the files as they are, or only on what is staged or has changed since `base`."""
        from fano_git.review import check

        if base:
            return check.since(self._repository, base)
        return check.staged(self._repository) if staged else check.everything(self._repository)

    def diff(self, base: str) -> Diff:
        """How the claims have changed since this branch left `base`."""
        from fano_git.review import diff
        from fano_git.review.state import State

        fork = State.at_fork(self._repository, base)
        return diff.between(fork.chunks.graph, self._repository.chunks().graph)

    def cascade(self, *, staged: bool = False) -> Cascade:
        """Record fallen and restored foundations in the working tree, without committing."""
        from fano_git.review import cascading

        return cascading.apply(self._repository, staged=staged)

    def resolve(self) -> Resolved:
        """Link pending dependencies to blessed chunks, in the working tree, without committing."""
        return self._resolve(self._repository)

    def settle(self) -> Settled:
        """Cascade and resolve on the remote's main, and push that, or propose it if main is protected."""
        from fano_git.github import settling

        return settling.settle(self._repository, self._resolve)

    def rate(self, chunk_id: str, rating: str, *, reason: str | None = None, vote: bool = False) -> Decision:
        """Record your vote and, unless `vote`, set the rating; then cascade, link and commit."""
        return self._reviewer().rate(chunk_id, parse_rating(rating), reason, vote_only=vote)

    def confirm(self, chunk_id: str) -> Decision:
        """Say that a chunk still holds: bless its new wording and drop its fallen foundations."""
        return self._reviewer().confirm(chunk_id)

    def merge(self, keep: str, duplicates: Sequence[str]) -> Decision:
        return self._reviewer().merge(keep, duplicates)

    def reword(self, chunk_id: str, text: str) -> Decision:
        return self._reviewer().reword(chunk_id, text)

    def link(self, chunk_id: str, entry: str, foundation: str) -> Decision:
        """Settle one pending entry by resting the chunk on a blessed one."""
        return self._reviewer().link(chunk_id, entry, foundation)

    def undo(self, commit: str) -> str | None:
        """Reverse a decision's commit with a new one."""
        return self._reviewer().undo(commit)

    def review_queue(self) -> list[Chunk]:
        from fano_git.review import queue

        return queue.in_order(self._repository.chunks().graph)

    def quote_in_context(self, chunk: Chunk) -> list[Excerpt]:
        from fano_git.review import queue

        source = self._repository.now().sources.get(chunk.source_thread_id or "")
        return queue.excerpts(chunk, self._repository.thread(source)) if source else []

    def _resolve(self, repository: Repository) -> Resolved:
        from fano_git.index import linker

        settings = repository.settings()
        with repository.transaction():
            links = Links(repository.chunks().graph)
            threshold = settings.dependencies.semantic_match_threshold
            linker.resolve(links, links.chunks, self._index(settings), threshold)
            repository.edit(links.changed.values())
        pending = sum(len(chunk.pending_dependencies) for chunk in links.chunks.values())
        return Resolved(links.new_edges(), pending)

    def _reviewer(self) -> Reviewer:
        from fano_git.review.decisions import Reviewer

        self._check_settings()
        return Reviewer(self._repository, self._index)
