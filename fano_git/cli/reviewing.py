"""Commands that judge chunks and trace what follows."""

import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fano_git.cli import actions
from fano_git.cli.browsing import mention, rating_argument
from fano_git.cli.common import fano, json_option, knowledge, say, say_json, yes_option
from fano_git.core.chunk import RATING_NAMES, parse_rating
from fano_git.core.errors import count
from fano_git.core.text import one_line

if TYPE_CHECKING:
    from fano_git.api import Knowledge
    from fano_git.core.graph import Graph
    from fano_git.review.decisions import Decision
    from fano_git.review.tracing import Step

_MOST_WARNINGS_IN_HOOK = 20
_DEEPEST_INDENT = 12

chunk_argument = click.argument("chunk_id", metavar="ID")


@fano.command()
@click.option("--staged", is_flag=True, help="Judge what is staged, and only what it introduces.")
@click.option("--base", metavar="COMMIT", help="Judge only what has changed since this branch left that one.")
@json_option
def check(staged: bool, base: str | None, as_json: bool) -> None:
    """Find broken chunks and weakened foundations. Writes nothing."""
    findings = knowledge().check(staged=staged, base=base)
    tally = Counter(finding.severity for finding in findings)
    if as_json:
        say_json({"findings": findings})
    elif actions.running() and not staged:
        for finding in findings:
            click.echo(actions.annotation(finding))
    elif findings or not staged:
        # Warnings come first, and must not scroll a hook's errors out of sight.
        hidden = max(0, tally["warning"] - _MOST_WARNINGS_IN_HOOK) if staged else 0
        lines = [
            f"{each.path}:{each.line}: {each.severity}: {each.message} [{each.rule}]"
            for each in findings[hidden:]
        ]
        more = " `fano check` lists them all." if hidden else ""
        total = f"{count(tally['error'], 'error')}, {count(tally['warning'], 'warning')}.{more}"
        say("\n".join([*lines, total]))
    sys.exit(bool(tally["error"]))


@fano.command()
@click.option("--staged", is_flag=True, help="As a hook: follow what is staged, and fail if files changed.")
@json_option
def cascade(staged: bool, as_json: bool) -> None:
    """Record fallen and restored foundations, without committing."""
    result = knowledge().cascade(staged=staged)
    if as_json:
        say_json(result)
    else:
        for name in result.reworded:
            say(f"{name} was reworded. If it still holds, commit and run `fano confirm {name}`.")
        _say_turns(result.weakened, result.restored)
        for path in result.left:
            say(f"Left {path}, which has unstaged edits. Run `fano cascade` later.")
        if result.stamped:
            say(f"Stamped the wording of {count(len(result.stamped), 'blessed chunk')}.")
        if result.changed and staged:
            paths = shlex.join(result.changed) if len(result.changed) <= 20 else "--update knowledge/chunks"
            say(
                f"Rewrote {count(len(result.changed), 'file')}. Add them and commit again, naming no paths:",
                f"    git add {paths}",
                "If pre-commit rolls the changes back, stage or stash your other edits to these files first.",
            )
        elif result.changed:
            say(f"Rewrote {count(len(result.changed), 'file')}. Commit the changes.")
        elif not staged:
            say("Nothing to change.")
    sys.exit(staged and bool(result.changed))


@fano.command()
@chunk_argument
@click.argument("rating", callback=rating_argument)
@click.option("--reason", "-m", metavar="TEXT", help="Why, to be kept with your vote.")
@click.option("--vote", is_flag=True, help="Record your vote and leave the rating as it is.")
@json_option
@yes_option
def rate(chunk_id: str, rating: str, reason: str | None, vote: bool, as_json: bool, yes: bool) -> None:
    """Rate a chunk, follow the consequences and commit.

    RATING is blessed, interesting, discard or unrated, or one of their marks.
    """
    decision = knowledge(yes=yes).rate(chunk_id, rating, reason=reason, vote=vote)
    report(
        decision, "Recorded your vote on" if vote else f"Rated {RATING_NAMES[parse_rating(rating)]}:", as_json
    )


@fano.command()
@chunk_argument
@json_option
def confirm(chunk_id: str, as_json: bool) -> None:
    """Say that a weakened chunk still holds, and commit.

    This blesses its new wording and drops its fallen foundations.
    """
    report(knowledge().confirm(chunk_id), "Confirmed", as_json)


@fano.command("unite-votes", hidden=True)
@click.argument("versions", nargs=3, type=click.Path(path_type=Path))
def unite_votes(versions: tuple[Path, Path, Path]) -> None:
    """For git, which gives a chunk's base, our version and theirs."""
    from fano_git.review import voting

    voting.unite_files(*versions)


@fano.command()
@click.argument("keep")
@click.argument("duplicates", metavar="ID...", nargs=-1, required=True)
@json_option
@yes_option
def merge(keep: str, duplicates: tuple[str, ...], as_json: bool, yes: bool) -> None:
    """Fold duplicates into the chunk KEEP, and commit."""
    decision = knowledge(yes=yes).merge(keep, duplicates)
    report(decision, f"Merged {count(len(duplicates), 'chunk')} into", as_json)


@fano.command()
@chunk_argument
@json_option
def why(chunk_id: str, as_json: bool) -> None:
    """Show what a chunk rests on, down to the quotes."""
    base = knowledge()
    trace = base.why(chunk_id)
    if as_json:
        say_json(trace.as_json())
        return
    lines = (
        "  " * min(step.depth, _DEEPEST_INDENT) + line
        for step in trace.steps
        for line in _step(step, trace.graph, base)
    )
    say("\n".join(lines))
    if assumptions := trace.assumptions:
        say(f"\nIt stands on {count(len(assumptions), 'assumption')}: {', '.join(assumptions)}")


@fano.command()
@chunk_argument
@json_option
def impact(chunk_id: str, as_json: bool) -> None:
    """Show what would fall with a chunk."""
    result = knowledge().impact(chunk_id)
    if as_json:
        say_json(result.as_json())
        return
    chunk, direct, indirect, already, waiting, graph = result
    say(mention(chunk.id, graph), f"{count(len(direct) + len(indirect), 'chunk')} would fall with it.")
    groups = {
        "Resting on it": direct,
        "Further up": indirect,
        "Weakened by its fall": already,
        "Waiting for it": waiting,
    }
    for title, ids in groups.items():
        if ids:
            say("\n  ".join([f"\n{title}:", *(mention(name, graph) for name in ids)]))


@fano.command()
@chunk_argument
@json_option
def log(chunk_id: str, as_json: bool) -> None:
    """Show a chunk's history, oldest first."""
    events = knowledge().log(chunk_id)
    if as_json:
        say_json(events)
        return
    for each in events:
        say("\n    ".join([f"{each.time[:10]}  {each.commit[:8]}  {each.author}", *each.changes]))


def report(decision: "Decision", done: str, as_json: bool = False) -> None:
    if as_json:
        say_json(decision)
        return
    if decision.commit:
        say(f"{done} {decision.id} (commit {decision.commit[:8]}).")
    else:
        say(f"{decision.id} needs no change.")
    say(*(f"{chunk} now rests on {foundation}." for chunk, foundation in decision.linked))
    say(*(f"{decision.id} does not rest on {foundation} from now on." for foundation in decision.dropped))
    _say_turns(decision.weakened, decision.restored)
    say(*(f"No longer a doubt: {doubt}." for doubt in decision.dismissed))
    if doubted := decision.doubted:
        say(f"{count(len(doubted), 'chunk')} in doubt: {_some(doubted)}. `fano review` says why.")
    if decision.foundation == "weakened" and decision.id not in decision.weakened:
        say(f"It is still weakened. `fano why {decision.id}` shows the cause.")


def _say_turns(weakened: list[str], restored: list[str]) -> None:
    if weakened:
        say(f"{count(len(weakened), 'chunk')} weakened: {_some(weakened)}.")
        say("Next: `fano review` goes through them; `fano confirm ID` keeps one that still holds.")
    if restored:
        say(f"{count(len(restored), 'chunk')} restored: {_some(restored)}.")


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:8]) + (f" and {len(ids) - 8:,} more" if len(ids) > 8 else "")


def _step(step: "Step", graph: "Graph", base: "Knowledge") -> list[str]:
    chunk = graph.chunks.get(step.id)
    if chunk is None or step.repeated:
        return [f"{step.id} ({'see above' if chunk else 'missing'})"]
    state = [RATING_NAMES[chunk.rating], graph.foundations[chunk.id], *graph.marks(chunk)]
    from_document = (chunk.source_thread_id or "").startswith("doc_")
    quoted = [(chunk.quote, base.source_of(chunk) if from_document else chunk.source_thread_id)]
    quoted += [(old.quote, old.source_thread_id) for old in chunk.merged_from]
    return [
        f"{chunk.id} ({', '.join(state)}) {one_line(chunk.insight)}",
        *(
            f'  | "{one_line(quote)}"' + (f" ({source})" if source else "")
            for quote, source in quoted
            if quote
        ),
        *(f"  ! {flaw}" for flaw in (*graph.flaws(chunk), *graph.doubts.get(chunk.id, ()))),
        *(f"  ? pending: {one_line(entry)}" for entry in chunk.pending_dependencies),
    ]
