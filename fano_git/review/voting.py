"""Git's merge driver for chunks: votes that two branches added to one chunk are no conflict."""

from contextlib import suppress
from pathlib import Path

from fano_git.core.chunk import Review
from fano_git.core.errors import FanoError
from fano_git.store import chunk_file, files, front_matter


def unite_files(base: Path, ours: Path, theirs: Path) -> None:
    """Give all three versions the merged votes. Git then merges whatever else differs, as it always does."""
    paths = base, ours, theirs
    with suppress(FanoError):
        texts = [files.decode_exactly(path.read_bytes()) for path in paths]
        chunks = [chunk_file.parse(front_matter.parse(text)) for text in texts]
        reviews = united(*(chunk.reviews for chunk in chunks))
        # Git takes one chunk's deletion and another's addition for a rename, if the files are alike.
        if reviews is not None and len({chunk.id for chunk in chunks}) == 1:
            updated = [
                chunk_file.update(text, chunk._replace(reviews=reviews))
                for text, chunk in zip(texts, chunks, strict=True)
            ]
            for path, text in zip(paths, updated, strict=True):
                files.replace(path, text.encode())


def united(
    base: tuple[Review, ...], ours: tuple[Review, ...], theirs: tuple[Review, ...]
) -> tuple[Review, ...] | None:
    """None if there is nothing to unite, or if one reviewer's vote changed differently on both sides."""
    was, mine, yours = ({review.reviewer: review for review in each} for each in (base, ours, theirs))
    repeated = (len(was), len(mine), len(yours)) != (len(base), len(ours), len(theirs))
    if repeated or base in (ours, theirs):
        return None
    merged = []
    for reviewer in was | mine | yours:
        changed = {mine.get(reviewer), yours.get(reviewer)} - {was.get(reviewer)}
        if len(changed) > 1:
            return None
        merged.append(changed.pop() if changed else was[reviewer])
    return tuple(filter(None, merged))
