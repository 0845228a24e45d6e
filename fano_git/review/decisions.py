"""What a reviewer decides. Each decision, with all that follows from it, is one commit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import permutations
from typing import TYPE_CHECKING

from fano_git.core import atomicity, merging
from fano_git.core.cascade import cascade, detached
from fano_git.core.chunk import BLESSED, DISCARD, INTERESTING, Chunk, Review, without_items
from fano_git.core.doubts import Doubt
from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.links import Links
from fano_git.core.secrets import sanitised
from fano_git.core.text import one_line
from fano_git.core.wording import overlap, wording
from fano_git.review.state import State
from fano_git.store import chunk_file
from fano_git.store.listings import Chunks
from fano_git.store.repository import Repository

if TYPE_CHECKING:
    from fano_git.index.sidecar import Index

_VERBS = {BLESSED: "Bless", INTERESTING: "Mark as interesting", DISCARD: "Discard", None: "Unrate"}
_WORTH_MATCHING = 0.3


@dataclass
class Decision:
    id: str = ""
    foundation: str = ""  # the chunk's, afterwards
    weakened: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)
    dismissed: list[str] = field(default_factory=list)  # its doubts, in words
    linked: list[tuple[str, str]] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # foundations that it, or a duplicate of it, had
    commit: str | None = None  # None if nothing changed


@dataclass
class _Draft:
    chunks: Chunks
    chunk: Chunk
    links: Links
    subject: str = ""
    relies_on: list[str] = field(default_factory=list)  # files that must be committed as they are
    result: Decision = field(default_factory=Decision)


class Reviewer:
    def __init__(self, repository: Repository, index: Callable[[], "Index"]) -> None:
        self._repository, self._index = repository, index

    def rate(self, name: str, rating: str | None, reason: str | None, *, vote_only: bool) -> Decision:
        with self._deciding(name) as draft:
            chunk = self._with_vote(draft.chunk, rating, reason)
            draft.subject = f"{'Vote on' if vote_only else _VERBS[rating]} {chunk.id}"
            if vote_only:
                draft.links.put(chunk)
            else:
                self._set_rating(draft.links, chunk, rating)
        return draft.result

    def confirm(self, name: str) -> Decision:
        with self._deciding(name) as draft:
            chunk, graph = draft.chunk, draft.chunks.graph
            for below in (*chunk.weakened_by, *chunk.depends_on):
                if below in draft.chunks.unreadable.values():
                    draft.chunks.find(below)  # raises, naming the fault
                standing = graph.chunks.get(graph.keepers.get(below, below))
                if not (standing and standing.bears_weight):
                    chunk = detached(chunk, below)
            # A fall that is not committed may yet be undone, and the link would be gone for good.
            if fallen := set(draft.chunk.depends_on) - set(chunk.depends_on):
                for state in State.committed(self._repository):
                    draft.relies_on += [each.path for each in state.chunks.files if each.id in fallen]
            draft.links.put(chunk._replace(blessed_as=chunk.stamp) if chunk.blessed else chunk)
            # A foundation that is back, or was merged, is kept and not dropped.
            for settled in cascade(draft.links.graph(), {}, {*chunk.weakened_by, *chunk.depends_on}):
                if settled.id == chunk.id:
                    draft.links.put(settled)
            # One who confirms a weakened chunk has judged its foundations, and may not know of its doubts.
            for doubt in [] if graph.flaws(draft.chunk) else graph.doubts.get(chunk.id, ()):
                _dispel(draft.links, chunk.id, doubt)
            draft.subject = f"Confirm {chunk.id}"
        return draft.result

    def merge(self, keep: str, others: Sequence[str]) -> Decision:
        with self._deciding(keep) as draft:
            duplicates = {chunk.id: chunk for chunk in (_only(name, draft.chunks) for name in others)}
            merging.merge(draft.links, draft.chunk.id, list(duplicates))
            self._follow(draft.links, draft.chunk.id)
            draft.subject = f"Merge {', '.join(duplicates)} into {draft.chunk.id}"
        return draft.result

    def reword(self, name: str, text: str) -> Decision:
        insight = sanitised(text).strip()
        with self._deciding(name) as draft:
            chunk = draft.chunk
            if not insight:
                raise FanoError("the claim is empty.")
            if not chunk.monolithic and (fault := atomicity.fault(insight)):
                raise FanoError(f"{fault}.")
            if insight != chunk.insight:
                stamp = chunk.blessed_as or (chunk.stamp if chunk.blessed else None)
                draft.links.put(chunk._replace(insight=insight, blessed_as=stamp))
            draft.subject = f"Reword {chunk.id}"
        return draft.result

    def link(self, name: str, entry: str, foundation: str) -> Decision:
        with self._deciding(name) as draft:
            target = draft.chunks.find(foundation)
            if not draft.links.link(draft.chunk.id, entry, target.id):
                raise FanoError(
                    f"{target.id} cannot bear it: a foundation is blessed, atomic and not above it."
                )
            draft.subject = f"Rest {draft.chunk.id} on {target.id}"
        return draft.result

    def undo(self, commit: str) -> str | None:
        """Put back the files that a decision changed, in a new commit."""
        git = self._repository.git
        with self._repository.transaction() as transaction:
            paths = git.records("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{commit}^", commit)
            since = git.records("diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, "HEAD")
            if changed := sorted(set(paths) & set(since)):
                raise FanoError("has changed since that decision, so it cannot be undone.", changed[0])
            for path in paths:
                transaction.write(path, git.output("cat-file", "--filters", f"{commit}^:{path}").decode())
            return transaction.commit(f"Undo {commit[:8]}")

    @contextmanager
    def _deciding(self, name: str) -> Iterator[_Draft]:
        with self._repository.transaction() as transaction:
            chunks = self._repository.chunks()
            before = chunks.graph
            draft = _Draft(chunks, _only(name, chunks), Links(before))
            yield draft
            after = draft.links.graph()
            if closed := [
                group for group in after.tangles if not any(set(group) <= set(old) for old in before.tangles)
            ]:
                circle = " -> ".join(after.circle(closed[0][0]))
                raise FanoError(f"this would close a cycle: {circle}. Remove one of the links first.")
            for chunk in draft.links.changed.values():
                if chunk != before.chunks[chunk.id]:
                    transaction.write(chunk.path, chunk_file.update(transaction.read(chunk.path), chunk))
            for gone in before.chunks.keys() - after.chunks.keys():
                transaction.delete(before.chunks[gone].path)
            if draft.relies_on:
                transaction.require_ready(*draft.relies_on)
            draft.result = _outcome(draft, after, transaction.commit(draft.subject))

    def _with_vote(self, chunk: Chunk, rating: str | None, reason: str | None) -> Chunk:
        """A reviewer has one vote. Repeating it without a reason keeps the reason given before."""
        reviewer = self._repository.git.user_name()
        reviews = {review.reviewer: review for review in chunk.reviews}
        if rating is None:
            reviews.pop(reviewer, None)
        elif reason or reviewer not in reviews or reviews[reviewer].rating != rating:
            reviews[reviewer] = Review(reviewer, rating, one_line(sanitised(reason or "")) or None)
        return chunk._replace(reviews=tuple(reviews.values()))

    def _set_rating(self, links: Links, chunk: Chunk, rating: str | None) -> None:
        # New words under claims that rested on the old ones need `confirm`, not just a blessing.
        relied_on = chunk.blessed or len(links.resting_on(chunk.id)) > 1
        links.put(chunk._replace(rating=rating))
        self._follow(links, chunk.id)
        chunk = links.chunks[chunk.id]
        if chunk.blessed and not (chunk.blessed_as and relied_on):
            links.put(chunk._replace(blessed_as=chunk.stamp))

    def _follow(self, links: Links, chunk_id: str) -> None:
        """Cascade from this chunk alone, and link whatever was waiting for it."""
        for settled in cascade(links.graph(), {}, {chunk_id}):
            links.put(settled)
        if not links.chunks[chunk_id].bears_weight:
            return
        links.link_awaited(list(links.chunks), only=chunk_id)
        # Most blessings concern no description, and need not wait for the embedding model.
        claim = wording(links.chunks[chunk_id].insight)
        hopeful = {
            name
            for name, text in links.descriptions(links.chunks)
            if overlap(wording(text), claim) >= _WORTH_MATCHING
        }
        if hopeful - {chunk_id}:
            from fano_git.index import linker

            threshold = self._repository.settings().dependencies.semantic_match_threshold
            linker.resolve(links, sorted(hopeful), self._index(), threshold, only=chunk_id)


def _dispel(links: Links, chunk_id: str, doubt: Doubt) -> None:
    """The chunk holds all the same: beside its rival, on its premise's new words, or without that premise."""
    if doubt.kind == "conflict":
        for one, other in permutations([chunk_id, doubt.other]):
            chunk = links.chunks[one]
            links.put(chunk._replace(conflicts_with=without_items(chunk.conflicts_with, other)))
    elif not links.link(chunk_id, doubt.entry, doubt.other):
        links.put(detached(links.chunks[chunk_id], doubt.other))


def _outcome(draft: _Draft, after: Graph, commit: str | None) -> Decision:
    before, chunk = draft.chunks.graph, after.chunks[draft.chunk.id]
    turned = [
        name
        for name, now in after.foundations.items()
        if (now == "weakened") != (before.foundations[name] == "weakened")
    ]
    former = [draft.chunk, *(before.chunks[name] for name in before.chunks.keys() - after.chunks.keys())]
    had = {
        after.keepers.get(below, below) for each in former for below in (*each.depends_on, *each.weakened_by)
    }
    return Decision(
        chunk.id,
        after.foundations[chunk.id],
        weakened=[name for name in turned if after.foundations[name] == "weakened"],
        restored=[name for name in turned if after.foundations[name] != "weakened"],
        doubted=sorted(after.doubts.keys() - before.doubts.keys()),
        dismissed=[
            str(each)
            for each in before.doubts.get(chunk.id, ())
            if each not in after.doubts.get(chunk.id, ())
        ],
        linked=draft.links.new_edges(),
        dropped=sorted(had - {chunk.id, *chunk.depends_on, *chunk.weakened_by}),
        commit=commit,
    )


def _only(name: str, chunks: Chunks) -> Chunk:
    chunk = chunks.find(name)
    if twin := next((each for each in chunks.files if each.id == chunk.id and each.path != chunk.path), None):
        raise FanoError(f"{twin.path} has the same id. Give one of them a new id, or delete it.", chunk.path)
    return chunk
