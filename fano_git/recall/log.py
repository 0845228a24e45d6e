"""The recall log: a folder for each person, to which each sitting adds one file.

No file is ever changed, so branches merge without conflict even where merge drivers do not run, as on GitHub.
"""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fano_git.core.errors import FanoError, count
from fano_git.core.graph import Graph
from fano_git.core.ideas import recall_confidence
from fano_git.core.text import fingerprint, slug
from fano_git.core.times import parse_time
from fano_git.store.fields import flag
from fano_git.store.repository import Repository

FOLDER = "knowledge/recall"


class Attempt(NamedTuple):
    time: str
    id: str
    passed: bool


def person(repository: Repository) -> str:
    name = repository.git.user_name()
    return f"{slug(name) or 'person'}-{fingerprint(name)[:4]}"


def append(repository: Repository, attempts: list[Attempt]) -> str | None:
    if not attempts:
        return None
    time = attempts[0].time
    path = f"{FOLDER}/{person(repository)}/{time[:7]}/{slug(time)}-{secrets.token_hex(3)}.jsonl"
    with repository.transaction() as transaction:
        transaction.create(path, "".join(json.dumps(attempt._asdict()) + "\n" for attempt in attempts))
        return transaction.commit(f"Record {count(len(attempts), 'recall attempt')}")


def read(repository: Repository, graph: Graph, only: str = "") -> dict[str, list[Attempt]]:
    """Everyone's attempts or one person's, oldest first, by chunk. A merged chunk's count for its keeper."""
    source = repository.now().files.within(f"{FOLDER}/{only}".rstrip("/"))
    paths = [path for path in source.blobs if path.endswith(".jsonl")]
    attempts = [
        attempt
        for path, data in zip(paths, source.read(paths), strict=True)
        for attempt in _parse(path, data)
    ]
    by_chunk = defaultdict(list)
    for attempt in sorted(attempts, key=lambda attempt: attempt.time):
        by_chunk[graph.keepers.get(attempt.id, attempt.id)].append(attempt)
    return dict(by_chunk)


def confidence(attempts: list[Attempt]) -> str:
    return recall_confidence(sum(attempt.passed for attempt in attempts), len(attempts))


def _parse(path: str, data: bytes) -> Iterator[Attempt]:
    for number, line in enumerate(data.splitlines(), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            yield Attempt(parse_time(fields["time"]), str(fields["id"]), flag(fields["passed"]))
        except (FanoError, ValueError, LookupError, TypeError, RecursionError):
            raise FanoError(
                "this is not a recall attempt. Restore the file from git.", path, number
            ) from None
