"""What import and extraction tell the user."""

import sys
from collections import Counter
from typing import TYPE_CHECKING, NoReturn

from fano_git.cli.common import say, say_json, tell, warn
from fano_git.core.chunk import Chunk
from fano_git.core.errors import count
from fano_git.core.text import one_line, shorten

if TYPE_CHECKING:
    from fano_git.extract.importing import Import
    from fano_git.extract.job import Extraction, Outcome
    from fano_git.github.proposing import Proposed
    from fano_git.readers.conversation import Skipped
    from fano_git.store.listings import Threads

_MOST_LISTED = 5


def say_import(result: "Import", dry_run: bool, *, listing: bool) -> None:
    statuses = Counter(each.status for each in result.threads)
    for each in result.threads:
        if listing and each.status != "unchanged":
            say(
                f"{each.id}  {each.status:5}  {count(each.replies, 'reply', 'replies'):>11}  "
                f"{shorten(each.topic, 60)}"
            )
    parts = [count(statuses["new"], "new thread")]
    parts += [f"{statuses[status]:,} {status}" for status in ("grown", "unchanged") if statuses[status]]
    parts += [f"{result.not_selected:,} not selected"] if result.not_selected else []
    parts += [count(len(result.chunks), "chunk")] if result.chunks else []
    if listing or result.threads or len(parts) > 1:
        commit = f" (commit {result.commit[:8]})" if result.commit else ""
        say(f"{'Would import' if dry_run else 'Imported'} {', '.join(parts)}{commit}.")


def tell_skipped(skipped: list["Skipped"]) -> bool:
    """True if something was lost."""
    harmless = Counter(each.reason for each in skipped if not each.failed)
    for each in skipped:
        if each.failed or harmless[each.reason] <= _MOST_LISTED:
            tell(f"{'error' if each.failed else 'skipped'}: {each.source}: {each.reason}")
    for reason, number in harmless.items():
        if number > _MOST_LISTED:
            tell(f"skipped {number:,}: {reason} (--json lists them)")
    return any(each.failed for each in skipped)


def tell_failures(outcomes: list["Outcome"]) -> bool:
    by_error: dict[str, list[str]] = {}
    for outcome in outcomes:
        if outcome.error:
            by_error.setdefault(outcome.error, []).append(outcome.id)
    for error, ids in by_error.items():
        tell(
            f"error: {ids[0] if len(ids) == 1 else count(len(ids), 'thread')} left for the next run: {error}"
        )
    return bool(by_error)


def report_dry_run(imported: "Import", threads: "Threads", as_json: bool) -> NoReturn:
    waiting = {entry.id for entry in threads.entries.values() if entry.waiting}
    waiting |= {each.id for each in imported.threads if each.status != "unchanged"}
    if as_json:
        say_json({"import": imported, "waiting": sorted(waiting)})
    else:
        say_import(imported, dry_run=True, listing=True)
        say(f"Would extract {count(len(waiting), 'thread')}.")
    sys.exit(tell_skipped(imported.skipped))


def report_proposal(result: "Proposed", from_files: bool, as_json: bool) -> NoReturn:
    if as_json:
        say_json(result)
    else:
        say(*([f"Opened {address}" for address in result.opened] or ["No new pull request."]))
    warn(result.warnings)
    if result.covered:
        tell(f"Skipped {count(len(result.covered), 'thread')} that an open or closed pull request covers.")
    if result.deferred:
        tell(f"Left {count(result.deferred, 'thread')} until fewer pull requests are open.")
    if from_files and (result.covered or result.deferred):
        tell("What was left is only in your files. Run this again with them after the next merge.")
    if result.unpushed:
        tell(f"warning: {count(result.unpushed, 'thread')} here must be pushed before --pr can take them.")
    sys.exit(tell_skipped(result.skipped) | tell_failures(result.failures))


def say_extraction(result: "Extraction") -> None:
    made: dict[str | None, list[Chunk]] = {}
    dropped: dict[str, dict[str, list[str]]] = {}
    for chunk in result.chunks:
        made.setdefault(chunk.source_thread_id, []).append(chunk)
    for each in result.dropped:
        dropped.setdefault(each.thread, {}).setdefault(each.reason, []).append(shorten(each.insight, 90))
    finished = [outcome for outcome in result.threads if not outcome.error]
    for outcome in finished:
        say("", f"{outcome.topic} ({outcome.id})", *([f"  {outcome.note}"] if outcome.note else []))
        warn(outcome.warnings)
        for chunk in made.get(outcome.id, []):
            say_chunk(chunk, indent="  ")
        for reason, insights in dropped.get(outcome.id, {}).items():
            more = [f"{len(rest):,} more (--json lists them)"] if (rest := insights[_MOST_LISTED:]) else []
            say(*(f"  dropped, {reason}: {insight}" for insight in [*insights[:_MOST_LISTED], *more]))
    if finished:
        noun = "document" if all(each.id.startswith("doc_") for each in finished) else "thread"
        commit = f" (commit {result.commits[-1][:8]})" if result.commits else ""
        say(
            "",
            f"Extracted {count(len(result.chunks), 'chunk')} from {count(len(finished), noun)}{commit}.",
        )
    elif not result.threads:
        say("Nothing to extract.")


def say_chunk(chunk: Chunk, indent: str = "") -> None:
    say(f"{indent}{chunk.id}  {one_line(chunk.insight)}")
    for relation, others in (
        ("rests on", chunk.depends_on),
        ("pending", chunk.pending_dependencies),
        ("similar to", chunk.similar_to),
        ("conflicts with", chunk.conflicts_with),
    ):
        say(*(f"{indent}    {relation}: {other}" for other in others))
