"""Commands that bring knowledge in."""

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from fano_git.cli.common import fail_on, fano, json_option, knowledge, plain, say, say_json, tell, yes_option
from fano_git.core.chunk import TYPES, Chunk
from fano_git.core.errors import FanoError, count
from fano_git.core.text import one_line, shorten
from fano_git.core.times import parse_time

if TYPE_CHECKING:
    from fano_git.extract.importing import Import
    from fano_git.extract.job import Extraction

_Path = click.Path(path_type=Path)
_MOST_SKIPS_LISTED = 5


def _date(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    try:
        return value and parse_time(value)
    except FanoError as error:
        raise click.BadParameter(error.message) from None


def _choosing(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--dry-run", is_flag=True, help="List what would be taken, and change nothing.")(
        command
    )
    since = click.option(
        "--since", metavar="DATE", callback=_date, help="Take only conversations active since then."
    )
    return click.option("--match", metavar="TEXT", help="Take only conversations that hold this text.")(
        since(command)
    )


@fano.command()
@click.argument("folder", metavar="[DIR]", default=".", type=_Path)
@json_option
@click.pass_obj
def init(base: Path, folder: Path, as_json: bool) -> None:
    """Make a knowledge repository, or add one to a git repository."""
    from fano_git import api

    result = api.init(base / folder)
    if as_json:
        say_json(result)
    elif result.commit:
        say(f"Started a knowledge repository in {result.root} (commit {result.commit[:8]}).")
        say("Next: run `fano extract FILE` there, on a chat export or a note.")
    else:
        say(
            f"{result.root} is already a knowledge repository."
            + " Its hooks are installed." * (not result.warnings)
        )
    for warning in result.warnings:
        tell(f"warning: {warning}")


@fano.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=_Path)
@_choosing
@json_option
@yes_option
def import_(
    paths: tuple[Path, ...], match: str | None, since: str | None, dry_run: bool, as_json: bool, yes: bool
) -> None:
    """Store exports and notes as threads, and claims as chunks."""
    result = knowledge(yes=yes).import_(paths, match=match, since=since, dry_run=dry_run)
    if as_json:
        say_json(result)
    else:
        _say_import(result, dry_run, listing=True)
    _tell_skipped(result)
    sys.exit(result.failed)


@fano.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=_Path)
@_choosing
@click.option("--thread", metavar="THREAD", help="Extract only this thread.")
@click.option(
    "--reply",
    type=click.File("rb"),
    help="A chat window's answer to `fano prompt THREAD`; - is standard input.",
)
@click.option("--redo", metavar="THREAD", help="Extract this thread again, adding only what is new.")
@click.option("--offline", is_flag=True, help="Use no language model, whatever the settings say.")
@json_option
@yes_option
def extract(
    paths: tuple[Path, ...],
    match: str | None,
    since: str | None,
    dry_run: bool,
    thread: str | None,
    reply: BinaryIO | None,
    redo: str | None,
    offline: bool,
    as_json: bool,
    yes: bool,
) -> None:
    """Import, extract what is new, link and commit.

    With no PATH, files dropped in knowledge/threads/ are adopted.
    """
    from fano_git.answer import views
    from fano_git.store.files import decode

    if reply and not (thread or redo):
        raise click.UsageError("--reply needs --thread.")
    if (thread or redo) and (dry_run or (thread and redo)):
        raise click.UsageError("--thread, --redo and --dry-run do not go together.")
    base = knowledge(yes=yes)
    if dry_run:
        imported = base.import_(paths, match=match, since=since, dry_run=True)
        waiting = {entry.id for entry in base.threads().entries.values() if entry.waiting}
        waiting |= {each.id for each in imported.threads if each.status != "unchanged"}
        if as_json:
            say_json({"import": imported, "waiting": sorted(waiting)})
        else:
            _say_import(imported, dry_run, listing=True)
            say(f"Would extract {count(len(waiting), 'thread')}.")
        _tell_skipped(imported)
        sys.exit(imported.failed)
    answer = decode(reply.read()) if reply else None
    imported, result = base.extract(
        paths, match=match, since=since, thread=thread or redo, redo=bool(redo), reply=answer, offline=offline
    )
    chunks = base.chunks()
    if as_json:
        made = [views.as_json(chunk, chunks.graph) for chunk in result.chunks]
        say_json({"import": imported, **plain(result), "chunks": made})
    else:
        _say_import(imported, dry_run, listing=False)
        _say_extraction(result)
    _tell_skipped(imported)
    failures = [outcome for outcome in result.threads if outcome.error]
    for error, number in Counter(outcome.error for outcome in failures).items():
        which = (
            next(each.id for each in failures if each.error == error)
            if number == 1
            else count(number, "thread")
        )
        tell(f"error: {which} left for the next run: {error}")
    fail_on(chunks.findings)
    sys.exit(imported.failed or bool(failures))


@fano.command()
@click.argument("thread")
@click.option("--redo", is_flag=True, help="Include the exchanges that are already extracted.")
@json_option
@yes_option
def prompt(thread: str, redo: bool, as_json: bool, yes: bool) -> None:
    """Print the extraction prompt, to paste into a chat window."""
    text = knowledge(yes=yes).prompt(thread, redo=redo)
    say_json({"prompt": text}) if as_json else say(text)
    tell(
        "Save the answer in a file, then run: "
        f"fano extract {'--redo' if redo else '--thread'} {thread} --reply FILE"
    )


@fano.command()
@click.argument("text")
@click.option(
    "--type", "kind", type=click.Choice(TYPES, case_sensitive=False), help="Otherwise it is inferred."
)
@click.option(
    "--tag", "--tags", "tags", metavar="TAG", multiple=True, help="Repeat it, or separate tags with commas."
)
@click.option(
    "--depends-on", metavar="ID|TEXT", multiple=True, help="A chunk's id, or a description. Repeatable."
)
@click.option("--assumed", is_flag=True, help="Bless the claim as a working assumption.")
@json_option
@yes_option
def add(
    text: str,
    kind: str | None,
    tags: tuple[str, ...],
    depends_on: tuple[str, ...],
    assumed: bool,
    as_json: bool,
    yes: bool,
) -> None:
    """Commit one claim of your own."""
    from fano_git.answer import views

    base = knowledge(yes=yes)
    result = base.add(text, type=kind, tags=",".join(tags).split(","), depends_on=depends_on, assumed=assumed)
    if as_json:
        say_json({**views.as_json(result.chunk, base.chunks().graph), "commit": result.commit})
    else:
        _say_chunk(result.chunk)
        say(f"Added {result.chunk.path}")
    for warning in result.warnings:
        tell(f"warning: {warning}")


@fano.command()
@json_option
@yes_option
def resolve(as_json: bool, yes: bool) -> None:
    """Link pending dependencies to blessed chunks, without committing."""
    result = knowledge(yes=yes).resolve()
    if as_json:
        say_json(result)
        return
    say(*(f"{chunk} now rests on {foundation}" for chunk, foundation in result.linked))
    say(
        f"Made {count(len(result.linked), 'link')}; {result.pending:,} still pending."
        + " Commit the changes." * bool(result.linked)
    )


def _say_import(result: "Import", dry_run: bool, *, listing: bool) -> None:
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


def _tell_skipped(result: "Import") -> None:
    harmless = Counter(each.reason for each in result.skipped if not each.failed)
    for each in result.skipped:
        if each.failed or harmless[each.reason] <= _MOST_SKIPS_LISTED:
            tell(f"{'error' if each.failed else 'skipped'}: {each.source}: {each.reason}")
    for reason, number in harmless.items():
        if number > _MOST_SKIPS_LISTED:
            tell(f"skipped {number:,}: {reason} (--json lists them)")


def _say_extraction(result: "Extraction") -> None:
    made: dict[str | None, list[Chunk]] = {}
    dropped: dict[str, list[str]] = {}
    for chunk in result.chunks:
        made.setdefault(chunk.source_thread_id, []).append(chunk)
    for each in result.dropped:
        dropped.setdefault(each.thread, []).append(f"  dropped, {each.reason}: {shorten(each.insight, 90)}")
    finished = [outcome for outcome in result.threads if not outcome.error]
    for outcome in finished:
        say("", f"{outcome.topic} ({outcome.id})", *([f"  {outcome.note}"] if outcome.note else []))
        for chunk in made.get(outcome.id, []):
            _say_chunk(chunk, indent="  ")
        say(*dropped.get(outcome.id, []))
    if finished:
        commit = f" (commit {result.commits[-1][:8]})" if result.commits else ""
        say(
            "",
            f"Extracted {count(len(result.chunks), 'chunk')} from {count(len(finished), 'thread')}{commit}.",
        )
    elif not result.threads:
        say("Nothing to extract.")


def _say_chunk(chunk: Chunk, indent: str = "") -> None:
    say(f"{indent}{chunk.id}  {one_line(chunk.insight)}")
    for relation, others in (
        ("rests on", chunk.depends_on),
        ("pending", chunk.pending_dependencies),
        ("similar to", chunk.similar_to),
        ("conflicts with", chunk.conflicts_with),
    ):
        say(*(f"{indent}    {relation}: {other}" for other in others))
