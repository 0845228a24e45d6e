"""Folding duplicates into one chunk."""

from fano_git.core.cascade import repointed
from fano_git.core.chunk import DISCARD, Chunk, Merged, awaits, with_items
from fano_git.core.errors import FanoError
from fano_git.core.links import Links
from fano_git.core.wording import contradicts


def merge(links: Links, keep: str, duplicates: list[str]) -> None:
    """Refuses a merge that would weaken anything, close a cycle or reverse a foundation."""
    if keep in duplicates:
        raise FanoError(f"{keep} cannot be merged into itself.")
    blessed = next((name for name in duplicates if links.chunks[name].blessed), None)
    if blessed and not links.chunks[keep].blessed:
        raise FanoError(f"{blessed} is blessed and {keep} is not. Bless {keep} first, or keep {blessed}.")
    before = links.graph()
    for name in duplicates:
        duplicate = links.remove(name)
        refuted = duplicate.rating == DISCARD and contradicts(duplicate.insight, links.chunks[keep].insight)
        if refuted and _is_relied_on(name, keep, links):
            raise FanoError(
                f"{keep} contradicts {name}, so what rests on the one cannot move to the other. "
                f"Confirm whatever holds without {name}."
            )
        keeper = _absorbing(links.chunks[keep], duplicate)
        links.put(keeper)
        for chunk in list(links.chunks.values()):
            if chunk.pending_dependencies or name in (
                *chunk.depends_on,
                *chunk.weakened_by,
                *chunk.similar_to,
                *chunk.conflicts_with,
            ):
                links.put(repointed(chunk, name, keeper))
    after = links.graph()
    if any(keep in group for group in after.tangles):
        raise FanoError(
            f"the merge would close a cycle: {' -> '.join(after.circle(keep))}. Remove one of the links."
        )
    for name, foundation in after.foundations.items():
        if foundation == "weakened" != before.foundations[name]:
            raise FanoError(
                f"{keep} cannot bear {name}, which the merge would weaken. See `fano why {keep}`."
            )


def _is_relied_on(name: str, keep: str, links: Links) -> bool:
    return any(
        name in (*chunk.depends_on, *chunk.weakened_by) or any(awaits(each, name) for each in chunk.waits)
        for chunk in links.chunks.values()
        if chunk.id != keep
    )


def _absorbing(keeper: Chunk, duplicate: Chunk) -> Chunk:
    record = Merged(*(getattr(duplicate, name) for name in Merged._fields))
    # A keeper that rested on its duplicate comes to rest on what the duplicate did.
    if duplicate.id in keeper.depends_on:
        keeper = keeper._replace(
            depends_on=with_items(keeper.depends_on, *duplicate.depends_on),
            weakened_by=with_items(keeper.weakened_by, *duplicate.weakened_by),
            pending_dependencies=with_items(keeper.pending_dependencies, *duplicate.pending_dependencies),
            assumed=keeper.assumed or duplicate.assumed,
        )
    # Tags that nobody reviewed would be published with a blessed keeper.
    return keeper._replace(
        tags=tuple(
            dict.fromkeys(
                [*keeper.tags, *(duplicate.tags if duplicate.blessed or not keeper.blessed else ())]
            )
        ),
        merged_from=(*keeper.merged_from, record, *duplicate.merged_from),
    )
