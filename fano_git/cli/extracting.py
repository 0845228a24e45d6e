"""Commands that bring knowledge in."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import click

from fano_git.cli import reports
from fano_git.cli.common import (
    fail_on,
    fano,
    json_option,
    knowledge,
    offline_option,
    say,
    say_json,
    say_result,
    tell,
    warn,
    yes_option,
)
from fano_git.core.chunk import TYPES
from fano_git.core.errors import FanoError, count
from fano_git.core.plain import plain
from fano_git.core.times import parse_time

_Path = click.Path(path_type=Path)


def _date(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    try:
        return value and parse_time(value)
    except FanoError as error:
        raise click.BadParameter(error.message) from None


def _shard(context: click.Context, parameter: click.Parameter, value: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", value)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("write it as I/N, with I from 1 to N.")
    return int(parts[1]), int(parts[2])


def _choosing(command: Callable[..., None]) -> Callable[..., None]:
    match = click.option("--match", metavar="TEXT", help="Take only conversations that hold this text.")
    since = click.option(
        "--since", metavar="DATE", callback=_date, help="Take only conversations active since then."
    )
    dry_run = click.option("--dry-run", is_flag=True, help="List what would be taken, and change nothing.")
    return match(since(dry_run(command)))


@fano.command()
@click.argument("folder", metavar="[DIR]", default=".", type=_Path)
@click.option("--install-from", metavar="URL", help="Where the GitHub workflows install fano from.")
@json_option
@click.pass_obj
def init(base: Path, folder: Path, install_from: str | None, as_json: bool) -> None:
    """Make a knowledge repository, or add one to a git repository."""
    from fano_git import api

    result = api.init(base / folder, install_from=install_from)
    if as_json:
        say_json(result)
    elif result.commit:
        say(f"Set up the knowledge repository in {result.root} (commit {result.commit[:8]}).")
        say("Next: run `fano extract FILE` there, on a chat export or a note.")
    else:
        hooks = " Its hooks are installed." if result.hooks_installed else ""
        say(f"{result.root} is already a knowledge repository.{hooks}")
    warn(result.warnings)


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
        reports.say_import(result, dry_run, listing=True)
    sys.exit(reports.tell_skipped(result.skipped))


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
@offline_option
@click.option("--pr", is_flag=True, help="Work from the remote's main, and open pull requests.")
@click.option(
    "--shard", metavar="I/N", default="1/1", callback=_shard, help="Take only this part of the backlog."
)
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
    pr: bool,
    shard: tuple[int, int],
    as_json: bool,
    yes: bool,
) -> None:
    """Import, extract what is new, link and commit.

    With no PATH, files dropped in knowledge/threads/ are adopted. A PDF, or a stored document's id or
    file, is extracted as a document.
    """
    from fano_git.store.files import decode

    if reply and not (thread or redo):
        raise click.UsageError("--reply needs --thread.")
    if sum(map(bool, (thread, redo, dry_run, pr))) > 1:
        raise click.UsageError("--thread, --redo, --dry-run and --pr do not go together.")
    base = knowledge(yes=yes)
    if pr:
        proposed = base.propose(paths, match=match, since=since, offline=offline, shard=shard)
        reports.report_proposal(proposed, bool(paths), as_json)
    if dry_run:
        imported = base.import_(paths, match=match, since=since, dry_run=True)
        reports.report_dry_run(imported, base.threads(), as_json)
    answer = decode(reply.read()) if reply else None
    imported, result = base.extract(
        paths,
        match=match,
        since=since,
        thread=thread or redo,
        redo=bool(redo),
        reply=answer,
        offline=offline,
        shard=shard,
    )
    chunks = base.chunks()
    if as_json:
        made = [chunks.graph.as_json(chunk) for chunk in result.chunks]
        say_json({"import": imported, **plain(result), "chunks": made})
    else:
        reports.say_import(imported, dry_run, listing=False)
        reports.say_extraction(result)
    failed = reports.tell_skipped(imported.skipped) | reports.tell_failures(result.threads)
    fail_on(chunks.findings)
    sys.exit(failed)


@fano.command()
@click.argument("thread")
@click.option("--redo", is_flag=True, help="Include the exchanges that are already extracted.")
@json_option
@yes_option
def prompt(thread: str, redo: bool, as_json: bool, yes: bool) -> None:
    """Print the extraction prompt, to paste into a chat window."""
    text = knowledge(yes=yes).prompt(thread, redo=redo)
    say_result(as_json, {"prompt": text}, text)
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

    base = knowledge(yes=yes)
    result = base.add(text, type=kind, tags=",".join(tags).split(","), depends_on=depends_on, assumed=assumed)
    if as_json:
        say_json({**base.chunks().graph.as_json(result.chunk), "commit": result.commit})
    else:
        reports.say_chunk(result.chunk)
        say(f"Added {result.chunk.path}")
    warn(result.warnings)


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
    advice = " Commit the changes." if result.linked else ""
    say(f"Made {count(len(result.linked), 'link')}; {result.pending:,} still pending.{advice}")
