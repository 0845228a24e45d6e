"""The rules of `fano check`. Each looks at one state of the repository and writes nothing."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import NamedTuple

from fano_git.core import atomicity
from fano_git.core.cascade import cascade
from fano_git.core.chunk import DISCARD, Chunk, Merged, quoted_passages
from fano_git.core.document import parent
from fano_git.core.errors import Severity, count
from fano_git.core.graph import Graph
from fano_git.core.hedges import hedge_in
from fano_git.core.text import normalise, shorten
from fano_git.review.state import State, owed_stamp
from fano_git.store import source_file


class Issue(NamedTuple):
    path: str
    place: str | int  # a key of the front-matter, "" for the claim, or a line
    rule: str
    severity: Severity
    message: str
    # What is wrong, apart from where. A commit introduces the issue if its parents lack one of these.
    facts: frozenset[Hashable]


def _issue(chunk: Chunk, key: str, rule: str, severity: Severity, message: str, *facts: Hashable) -> Issue:
    return Issue(
        chunk.path, key, rule, severity, message, frozenset((rule, fact) for fact in facts or [chunk.id])
    )


def unreadable(state: State) -> Iterator[Issue]:
    ids = state.chunks.unreadable
    for finding in state.findings:
        yield Issue(*finding, frozenset([(ids.get(finding.path) or finding.path, finding.message)]))


def read_only(state: State) -> Iterator[Issue]:
    for document in state.library.documents.values():
        if document.edited and document.edit_mode == "readonly":
            message = (
                "this document is read-only, and its text has changed. "
                "Undo the edit and ingest the changed source, or set `edit_mode: editable`."
            )
            fact = ("readonly", document.id, state.files.blobs[document.path])
            yield Issue(document.path, "", "readonly", "error", message, frozenset([fact]))


def mixed_folders(state: State) -> Iterator[Issue]:
    library = state.library
    branches = set(map(parent, library.folders))
    for document in library.documents.values():
        if document.folder in branches or "/" not in document.folder:
            message = "a document belongs in a folder that holds no folders. `fano audit` proposes one."
            yield Issue(document.path, 1, "tree", "warning", message, frozenset([("tree", document.path)]))


def wording(state: State, chunks: list[Chunk]) -> Iterator[Issue]:
    verdicts = state.repository.cache("wording").of_texts(
        (chunk.insight for chunk in chunks), lambda text: (atomicity.fault(text), hedge_in(text))
    )
    for chunk in chunks:
        fault, hedge = verdicts[chunk.insight]
        if fault and not chunk.monolithic:
            message = f"{fault}. Split it into separate chunks."
            yield _issue(chunk, "", "atomic", "error", message, (chunk.id, chunk.stamp))
        if hedge and chunk.rating != DISCARD and chunk.type != "question":
            yield _issue(
                chunk, "", "hedge", "warning", f'"{hedge}" hedges. State the claim, or rate it interesting.'
            )


def revived(graph: Graph) -> Iterator[Issue]:
    """One branch merged a chunk away while another changed it, and the conflict was settled by keeping it."""
    for keeper in graph.chunks.values():
        for old in keeper.merged_from:
            if old.id in graph.chunks and old.id != keeper.id:
                if any(each.id == keeper.id for each in graph.chunks[old.id].merged_from):
                    message = f"this and {keeper.id} were merged into each other. Delete one of the two."
                else:
                    message = (
                        f"this was merged into {keeper.id}. Delete it, or take it out of that `merged_from`."
                    )
                yield _issue(graph.chunks[old.id], "id", "duplicate-id", "warning", message)


def duplicates(state: State) -> Iterator[Issue]:
    if len(state.chunks.files) == len(state.chunks.graph.chunks):
        return
    namesakes = defaultdict(list)
    for chunk in state.chunks.files:
        namesakes[chunk.id].append(chunk)
    for first, *others in namesakes.values():
        for number, chunk in enumerate(others):
            message = f"{first.path} also has the id {chunk.id}. Give one of them a new id, or delete it."
            yield _issue(chunk, "id", "duplicate-id", "error", message, (chunk.id, number))


def edges(state: State, unknown: set[str], severity: Severity) -> Iterator[Issue]:
    """`unknown` holds the ids that no file has and git does not remember."""
    graph = state.chunks.graph
    for below, above in graph.dependents.items():
        if below in unknown:
            rule, level = "missing-dependency", severity
            message = (
                f"no chunk has ever had the id {below}. Correct it, or move it to `pending_dependencies`."
            )
        elif below in graph.chunks and graph.chunks[below].monolithic:
            rule, level = "monolithic", "error"
            message = f"{below} is monolithic and cannot be a foundation. Rest on one claim of it."
        else:
            continue
        for name in above:
            yield _issue(graph.chunks[name], "depends_on", rule, level, message, (name, below))


def cycles(graph: Graph) -> Iterator[Issue]:
    for group in graph.tangles:
        members, circle = set(group), graph.circle(group[0])
        others = f", tangled with {', '.join(rest)}" if (rest := sorted(members - set(circle))) else ""
        message = f"these rest on each other: {' -> '.join(circle)}{others}. Remove one of the links."
        links = [
            (name, below) for name in group for below in graph.chunks[name].depends_on if below in members
        ]
        yield _issue(graph.chunks[group[0]], "depends_on", "cycle", "error", message, *links)


def unapplied(graph: Graph, deleted: dict[str, str]) -> Iterator[Issue]:
    for settled in cascade(graph, deleted):
        chunk = graph.chunks[settled.id]
        moved = ", ".join(
            sorted(set(chunk.depends_on).symmetric_difference(settled.depends_on)) or chunk.weakened_by
        )
        message = f"the cascade has not recorded what became of {moved}. Run `fano cascade`."
        yield _issue(chunk, "depends_on", "cascade", "warning", message)


def weakened(graph: Graph) -> Iterator[Issue]:
    for name, foundation in graph.foundations.items():
        if foundation == "weakened" and (chunk := graph.chunks[name]).rating != DISCARD:
            if flaws := graph.flaws(chunk):
                message = f"weakened: {'; '.join(flaws)}. If it still holds, run `fano confirm {name}`."
            else:
                weak = ", ".join(
                    below for below in chunk.depends_on if graph.foundations[below] == "weakened"
                )
                message = f"weakened through {weak}. `fano why {name}` shows the cause."
            yield _issue(chunk, _place_of_weakness(chunk), "weakened", "warning", message)


def doubted(graph: Graph) -> Iterator[Issue]:
    for name, doubts in graph.doubts.items():
        message = f"{'; '.join(map(str, doubts))}. If it holds all the same, run `fano confirm {name}`."
        yield _issue(graph.chunks[name], "", "doubt", "warning", message, *((name, each) for each in doubts))


def _place_of_weakness(chunk: Chunk) -> str:
    if chunk.weakened_by:
        return "weakened_by"
    return "" if chunk.reworded else "depends_on"


def rewordings(chunks: list[Chunk], committed: list[State]) -> Iterator[Issue]:
    """Of chunks with no stamp, which only the commit before can show."""
    for chunk in chunks:
        if owed_stamp(chunk, committed):
            if len(committed) > 1:
                message = "this merge changes words that one side blessed. Check that the claim holds."
            else:
                message = f"this rewords a blessed claim, which weakens it until `fano confirm {chunk.id}`."
            yield _issue(chunk, "", "weakened", "warning", message)


def pending(chunks: list[Chunk]) -> Iterator[Issue]:
    for chunk in chunks:
        if (waits := chunk.waits) and chunk.rating != DISCARD:
            listed = "; ".join(shorten(entry, 80) for entry in waits)
            message = f"{count(len(waits), 'pending dependency', 'pending dependencies')}: {listed}"
            yield _issue(chunk, "pending_dependencies", "pending", "warning", message)


def quotes(state: State, chunks: list[Chunk]) -> Iterator[Issue]:
    by_thread: dict[str, list[tuple[Chunk, Chunk | Merged]]] = defaultdict(list)
    for chunk in chunks:
        quoting: list[Chunk | Merged] = [chunk, *chunk.merged_from]
        for source in quoting:
            if source.quote and source.source_thread_id:
                by_thread[source.source_thread_id].append((chunk, source))
    for thread_id, citing in by_thread.items():
        entry = state.sources.get(thread_id)
        exchanges = (
            source_file.parse(entry.path, state.texts([entry.path])[entry.path]).exchanges if entry else ()
        )
        # A new version of a document may have the same words on another page.
        renumbered = thread_id in state.library.documents
        said = [normalise(f"{exchange.prompt}\n{exchange.reply}") for exchange in exchanges]
        for chunk, source in citing:
            cited = [said[number] for number in source.source_exchange_indices if number < len(said)]
            parts = quoted_passages(source.quote)
            if not all(
                any(part in text for text in chain(cited, said if renumbered or not cited else ()))
                for part in parts
            ):
                cause = f"is no longer in {entry.path}" if entry else f"cites {thread_id}, which is not here"
                message = f"the quote {cause}. Check the claim against its source."
                yield _issue(chunk, "quote", "quote", "warning", message)
