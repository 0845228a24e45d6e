"""`fano check`: everything on disk, or what the staged commit would introduce."""

from collections.abc import Iterator

from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError, Finding
from fano_git.review import rules
from fano_git.review.rules import Issue
from fano_git.review.state import State
from fano_git.store import history
from fano_git.store.repository import SETTINGS, Repository


def everything(repository: Repository) -> list[Finding]:
    state = State.on_disk(repository)
    committed = State.committed(repository)
    deleted = state.deleted([State.staged(repository), *committed]) if state.missing else {}
    touched = _touched(state, committed)
    reworded = rules.rewordings([chunk for chunk in state.chunks.files if chunk.path in touched], committed)
    return _findings(state, [*_issues(state, state.chunks.files, deleted), *reworded], judge_settings=True)


def staged(repository: Repository) -> list[Finding]:
    return _introduced(State.staged(repository), State.committed(repository))


def since(repository: Repository, base: str) -> list[Finding]:
    return _introduced(State.on_disk(repository), [State.at_fork(repository, base)])


def _introduced(state: State, earlier: list[State]) -> list[Finding]:
    """An error blocks only the commit that introduces it. Old warnings show only for changed files."""
    touched = _touched(state, earlier)
    changed = [chunk for chunk in state.chunks.files if chunk.path in touched]
    issues = list(_issues(state, changed, state.deleted(earlier), quoting=_quoting(state, earlier, touched)))
    inherited = {
        fact for old in earlier if issues for issue in _former_issues(old, changed) for fact in issue.facts
    }
    shown = []
    for issue in issues:
        if not issue.facts <= inherited:
            shown.append(issue)
        elif issue.path in touched:
            shown.append(issue._replace(severity="warning"))
    shown += rules.rewordings(changed, earlier)
    return _findings(state, shown, judge_settings=SETTINGS in touched)


def _touched(state: State, earlier: list[State]) -> set[str]:
    return {
        path
        for path, blob in state.files.blobs.items()
        if all(old.files.blobs.get(path) != blob for old in earlier)
    }


def _issues(
    state: State, chunks: list[Chunk], deleted: dict[str, str], quoting: list[Chunk] | None = None
) -> Iterator[Issue]:
    """Rules about one file run on `chunks`; rules about the graph run on all of it."""
    unknown = state.missing - deleted.keys()
    # A shallow clone cannot tell a chunk that was deleted from one that never was.
    yield from rules.edges(
        state, unknown, "warning" if unknown and history.is_shallow(state.repository) else "error"
    )
    yield from _structural(state, chunks)
    yield from rules.unapplied(state.chunks.graph, deleted)
    yield from rules.pending(chunks)
    yield from rules.quotes(state, chunks if quoting is None else quoting)


def _structural(state: State, chunks: list[Chunk]) -> Iterator[Issue]:
    yield from rules.unreadable(state)
    yield from rules.read_only(state)
    yield from rules.mixed_folders(state)
    yield from rules.wording(state, chunks)
    yield from rules.duplicates(state)
    yield from rules.revived(state.chunks.graph)
    yield from rules.cycles(state.chunks.graph)
    yield from rules.weakened(state.chunks.graph)
    yield from rules.doubted(state.chunks.graph)


def _former_issues(old: State, changed: list[Chunk]) -> Iterator[Issue]:
    before = old.chunks.graph.chunks
    yield from rules.edges(old, old.missing, "error")
    yield from _structural(old, [before[chunk.id] for chunk in changed if chunk.id in before])


def _quoting(state: State, earlier: list[State], touched: set[str]) -> list[Chunk]:
    """The chunks whose quotes this commit could break: it changes them or their thread."""
    threads = {entry.id for entry in state.sources.values() if entry.path in touched}
    threads |= {name for old in earlier for name in old.sources} - state.sources.keys()
    return [
        chunk for chunk in state.chunks.files if chunk.path in touched or chunk.source_thread_id in threads
    ]


def _findings(state: State, issues: list[Issue], *, judge_settings: bool) -> list[Finding]:
    findings = []
    if judge_settings or any(issue.rule == "pending" for issue in issues):
        warn, line, fault = _settings_verdict(state)
        issues = [issue for issue in issues if warn or issue.rule != "pending"]
        if fault:
            findings.append(
                Finding(SETTINGS, line or 1, "settings", "error" if judge_settings else "warning", fault)
            )
    lines = iter(state.lines([(issue.path, issue.place) for issue in issues if isinstance(issue.place, str)]))
    for path, place, rule, severity, message, _ in issues:
        findings.append(
            Finding(path, place if isinstance(place, int) else next(lines), rule, severity, message)
        )
    return sorted(findings, key=lambda finding: (finding.severity == "error", finding))


def _settings_verdict(state: State) -> tuple[bool, int, str]:
    """Whether to warn of pending dependencies, and the line and message of any mistake."""
    if SETTINGS not in state.files.blobs:
        return True, 0, ""
    # Validating the settings costs a tenth of a second, most of it in loading pydantic.
    blobs = {SETTINGS: state.files.blobs[SETTINGS]}
    return state.repository.cache("settings").lookup(blobs, state.files.read, _judged)[SETTINGS]


def _judged(settings: bytes) -> tuple[bool, int, str]:
    from fano_git.store import settings_file

    try:
        return settings_file.parse(settings).dependencies.warn_on_unresolved, 0, ""
    except FanoError as error:
        return True, error.line, error.message
