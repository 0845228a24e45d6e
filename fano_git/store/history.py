"""What git remembers of a chunk. Identity is the id, so moves and renames hide nothing."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fano_git.core.chunk import Chunk
from fano_git.core.times import parse_time
from fano_git.store import chunk_file
from fano_git.store.repository import Repository

_IDS_PER_SEARCH = 200


class Change(NamedTuple):
    """One file in one commit. A blob of zeros means that there was no file."""

    commit: str
    author: str
    time: str
    is_merge: bool
    path: str
    old_blob: str
    new_blob: str


def parents(repository: Repository) -> list[str]:
    """The commits that the next commit will follow."""
    merge_head = repository.git_dir / "MERGE_HEAD"
    # During a clean merge git runs its hook before it writes MERGE_HEAD, and names the other side like this.
    merged = [
        name.removeprefix("GITHEAD_") for name in os.environ if re.fullmatch("GITHEAD_[0-9a-fA-F]+", name)
    ]
    merged += merge_head.read_text().split() if merge_head.exists() else []
    return list(dict.fromkeys(filter(None, map(repository.git.commit_id, ["HEAD", *merged]))))


def is_shallow(repository: Repository) -> bool:
    return repository.git("rev-parse", "--is-shallow-repository") == "true"


def last_texts(repository: Repository, ids: Collection[str]) -> dict[str, str]:
    """The last wording of each of these chunks that was ever committed."""
    found: dict[str, str] = {}
    wanted = sorted(ids)
    for start in range(0, len(wanted), _IDS_PER_SEARCH):
        changes = arrivals_and_departures(repository, wanted[start : start + _IDS_PER_SEARCH])
        blobs = [blob for change in changes for blob in (change.new_blob, change.old_blob)]
        versions = repository.versions(blobs)
        for chunk in filter(None, map(versions.get, blobs)):
            if chunk.id in ids:
                found.setdefault(chunk.id, chunk.insight)
    return found


def versions_of(repository: Repository, chunk_id: str) -> Iterator[tuple[Change, Chunk | None]]:
    """Each commit that changed the chunk, oldest first, with the chunk as it left it."""
    paths = {change.path for change in arrivals_and_departures(repository, [chunk_id])}
    changes = _log(repository, ["--diff-merges=first-parent", "--reverse"], sorted(paths)) if paths else []
    versions = repository.versions(blob for change in changes for blob in (change.old_blob, change.new_blob))
    ours = {blob: chunk for blob, chunk in versions.items() if chunk.id == chunk_id}
    # A merge only repeats what its branch did, unless a conflict was settled in it.
    ordinary = {change.new_blob for change in changes if not change.is_merge}
    by_commit: dict[str, Change] = {}
    for change in changes:
        if change.is_merge and change.new_blob in ordinary:
            continue
        if change.new_blob in ours:
            by_commit[change.commit] = change
        elif change.old_blob in ours and not change.new_blob.strip("0"):
            by_commit.setdefault(change.commit, change)
    for change in by_commit.values():
        chunk = ours.get(change.new_blob)
        yield change, chunk and chunk._replace(path=change.path)


def blessings(repository: Repository) -> dict[str, str]:
    """For each chunk that was ever committed as blessed, when it last became so."""
    changes = _log(repository, ["--diff-merges=first-parent"], [chunk_file.FOLDER])
    versions = repository.versions(blob for change in changes for blob in (change.old_blob, change.new_blob))
    blessed = {blob: chunk.id for blob, chunk in versions.items() if chunk.blessed}
    already = {(change.commit, blessed.get(change.old_blob)) for change in changes}
    times: dict[str, str] = {}
    # A merge only repeats its branch's blessings, unless it is the one place that has them.
    for change in sorted(changes, key=lambda change: change.is_merge):
        if (name := blessed.get(change.new_blob)) and (change.commit, name) not in already:
            times.setdefault(name, change.time)
    return times


def arrivals_and_departures(repository: Repository, ids: Sequence[str]) -> list[Change]:
    """The changes, newest first, that added or removed a line giving one of these ids."""
    names = "|".join(name.replace(".", "[.]") for name in ids)
    return _log(repository, [f"-G^ *[iI][dD] *:[^#]*({names})"], [chunk_file.FOLDER])


def _log(repository: Repository, options: list[str], paths: list[str]) -> list[Change]:
    if not (tips := parents(repository)):
        return []
    plain = ["--raw", "-z", "--root", "--no-abbrev", "--no-renames", "--no-textconv", "--no-show-signature"]
    walk = ["--full-history", "--topo-order", "--format=%x01%H%x02%an%x02%at%x02%P"]
    fields = iter(
        repository.git("log", "--no-follow", *plain, *walk, *options, *tips, "--", *paths).split("\0")
    )
    changes = []
    commit = author = seconds = parent_ids = ""
    for field in map(str.lstrip, fields):
        if field.startswith("\x01"):
            commit, author, seconds, parent_ids = field[1:].split("\x02")
        elif field.startswith(":"):
            _, _, old, new, _ = field.split()
            changes.append(
                Change(
                    commit, author, parse_time(seconds.zfill(9)), " " in parent_ids, next(fields), old, new
                )
            )
    return changes
