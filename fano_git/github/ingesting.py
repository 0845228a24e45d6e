"""`fano ingest --pr`: the splits and the placement go to a pull request for approval."""

from collections.abc import Callable

from fano_git.core.errors import count
from fano_git.core.text import fingerprint
from fano_git.github import markdown
from fano_git.github.origin import Origin
from fano_git.github.rest import GitHub
from fano_git.store.repository import Repository
from fano_git.trees.ingesting import Ingest

_PREFIX = "fano/ingest-"


def propose(repository: Repository, ingest: Callable[[Repository], Ingest]) -> Ingest:
    """The branch is named for the documents, so sending them again finds the same pull request."""
    origin, github = Origin(repository), GitHub(repository.git)
    with origin.checkout(origin.fetch()) as checkout:
        result = ingest(checkout)
        contents = sorted(checkout.library().documents[each.id].sha256 for each in result.changes)
    if result.commit:
        branch = _PREFIX + fingerprint(*contents)
        pull_request = next(iter(github.pull_requests("open", branch)), None)
        if not pull_request:
            origin.create(branch, result.commit)
            title = f"Review {count(len(contents), 'document')}"
            pull_request = github.open(branch, origin.main, title, markdown.ingest_body(result))
        result.commit, result.pull_request = None, pull_request.url
    return result
