"""Commands for documents and the trees that hold them."""

import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fano_git.cli import reports
from fano_git.cli.common import (
    confirm,
    fail_on,
    fano,
    json_option,
    knowledge,
    offline_option,
    on_terminal,
    resolution_option,
    say,
    say_json,
    tell,
    warn,
    yes_option,
)
from fano_git.core.errors import count

if TYPE_CHECKING:
    from fano_git.core.outline import Node, Resolution
    from fano_git.trees.arranging import Rearranged
    from fano_git.trees.auditing import Audit
    from fano_git.trees.ingesting import Ingest

_MOST_LISTED = 30
_SPLITS = ["document-structure", "page", "toc", "ai-assisted"]


@fano.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--tree", metavar="TREE", help="Place the documents in this tree.")
@click.option("--folder", metavar="FOLDER", help="Put them in this folder, which is made if it is new.")
@click.option("--split", type=click.Choice(_SPLITS), help="Instead of `chunking.node_strategy`.")
@click.option("--editable", is_flag=True, help="Let the stored text be edited by hand.")
@click.option("--new", is_flag=True, help="Store a changed source as a document of its own.")
@click.option("--dry-run", is_flag=True, help="Show the splits and the placement, and store nothing.")
@click.option(
    "--pr", "pull_request", is_flag=True, help="Work from the remote's main, and open a pull request."
)
@offline_option
@json_option
@yes_option
def ingest(paths: tuple[Path, ...], dry_run: bool, as_json: bool, yes: bool, **options: Any) -> None:
    """Store Markdown, text, code, HTML and PDF files as documents."""
    asks = on_terminal() and not (yes or dry_run or options["pull_request"])

    def approve(plan: "Ingest") -> bool:
        _show_plan(_plan(plan, in_full=asks or dry_run), asks=asks, as_json=as_json)
        return confirm(f"Store {count(len(plan.changes), 'document')}?") if asks else not dry_run

    result = knowledge(yes=yes).ingest(paths, approve=approve, **options)
    if as_json:
        say_json(result)
    else:
        say(_outcome(result))
    unchanged = any(each.status == "unchanged" for each in result.documents)
    if unchanged and any(options[name] for name in ("tree", "folder", "split", "editable")):
        tell("warning: what is stored already was left as it is. `fano move` moves a document.")
    for each in result.documents:
        if each.status == "unchanged" and each.reason:
            tell(f"skipped: {each.source}: {each.reason}; --new stores this one beside it.")
        warn(f"{each.source} {warning}." for warning in each.warnings)
    sys.exit(reports.tell_skipped(result.skipped))


@fano.command()
@json_option
def setup(as_json: bool) -> None:
    """Make the trees and seed folders that the settings name."""
    _report(knowledge().setup(), as_json)


@fano.command()
@click.argument("node", required=False)
@resolution_option("L1")
@click.option("--depth", type=click.IntRange(0), help="Go down only this many levels.")
@json_option
def browse(node: str | None, resolution: "Resolution", depth: int | None, as_json: bool) -> None:
    """Show the trees, or one folder, document or fragment."""
    base = knowledge()
    nodes = base.browse(node, resolution=resolution, depth=depth)
    if as_json:
        say_json(nodes)
    elif nodes:
        say("\n".join(textwrap.indent(describe_node(each), "  " * each.depth) for each in nodes))
    else:
        tell("No documents yet. Run `fano ingest PATH`.")
    fail_on(base.library().findings)


@fano.command()
@click.argument("nodes", metavar="NODE...", nargs=-1, required=True)
@click.argument("folder")
@click.option("--create", is_flag=True, help="Make the folder if it is not there.")
@json_option
def move(nodes: tuple[str, ...], folder: str, create: bool, as_json: bool) -> None:
    """Move documents or folders into FOLDER, and commit."""
    _report(knowledge().move(nodes, folder, create=create), as_json)


@fano.command()
@click.argument("tree", required=False)
@click.option("--apply", is_flag=True, help="Carry out the plan that was last shown, as one commit.")
@offline_option
@json_option
@yes_option
def audit(tree: str | None, apply: bool, offline: bool, as_json: bool, yes: bool) -> None:
    """Find what is wrong with the trees, and propose a plan."""
    asks = on_terminal() and not yes

    def approve(found: "Audit") -> bool:
        _show_plan(_findings(found), asks=asks, as_json=as_json)
        return confirm("Carry this out?") if asks and found.plan else True

    base = knowledge(yes=yes)
    if apply:
        result = base.apply_audit(tree, offline=offline, approve=approve)
    else:
        result = base.audit(tree, offline=offline)
    if as_json:
        say_json(result)
    elif not apply:
        say("\n".join(_findings(result)))
        if result.plan:
            say("`fano audit --apply` carries this out.")
    elif result.commit:
        say(f"Applied {count(len(result.plan), 'change')} (commit {result.commit[:8]}).")


@fano.command()
@click.argument("tree", required=False)
@click.option("--prune", is_flag=True, help="Delete the documents too. They stay in git's history.")
@json_option
@yes_option
def reset(tree: str | None, prune: bool, as_json: bool, yes: bool) -> None:
    """Go back to the seed folders, in one commit.

    The documents go to the inbox. `git revert` undoes it.
    """
    base = knowledge(yes=yes)
    what = f"the tree {tree}" if tree else "every tree"
    fate = "delete the documents" if prune else "put the documents in the inbox"
    if not yes and not on_terminal():
        raise click.UsageError(f"this would reset {what} and {fate}. Say so with --yes.")
    if yes or confirm(f"Reset {what} and {fate}?"):
        _report(base.reset(tree, prune=prune), as_json)


def describe_node(node: "Node") -> str:
    name = f"{node.id}/" if node.kind == "folder" else node.id
    if node.title is None and node.text is None:
        return f"{name}  {node.gist}"
    nested = node.kind == "fragment" and node.depth > 0
    place = node.source if node.source and not nested else ""
    if node.page:
        place = f"{place}, page {node.page}".lstrip(", ")
    heading = "  ".join(filter(None, [name, node.title, place and f"({place})"]))
    gist = "" if node.gist == node.title else node.gist
    body = node.text.strip() + "\n" if node.text else gist
    return f"{heading}\n{textwrap.indent(body, '    ')}" if body else heading


def _show_plan(lines: Iterable[str], *, asks: bool, as_json: bool) -> None:
    """With --json it is shown only to someone who must approve it, and apart from the result."""
    if not as_json:
        say("\n".join(lines))
    elif asks:
        tell("\n".join(lines))


def _plan(plan: "Ingest", *, in_full: bool) -> Iterator[str]:
    """For approval, everything. Afterwards, enough to see what happened."""
    listed = plan.changes if in_full else plan.changes[:_MOST_LISTED]
    for each in listed:
        new = ", a new folder" if each.folder in plan.new_folders else ""
        version = ", a new version" if each.status == "version" else ""
        pieces = f", {count(len(each.fragments), 'fragment')}" if each.fragments else ""
        yield f"{each.id}  {each.title} ({each.source}{version}{pieces})"
        yield f"    in {each.folder}{new} (confidence {each.confidence:.2f}: {each.reason})"
        if in_full:
            yield from (f"    warning: it {warning}" for warning in each.warnings)
            yield from (f"    {'  ' * part.depth}{part.title}" for part in each.fragments)
    if more := len(plan.changes) - len(listed):
        yield f"... and {more:,} more"


def _outcome(result: "Ingest") -> str:
    if result.pull_request:
        return f"Proposed in {result.pull_request}"
    statuses = Counter(each.status for each in result.documents)
    unchanged = f"; {statuses['unchanged']:,} stored already" if statuses["unchanged"] else ""
    if not result.commit:
        return f"Stored nothing{unchanged}."
    new = count(statuses["new"], "new document")
    versions = f" and {count(statuses['version'], 'new version')}" if statuses["version"] else ""
    return f"Stored {new}{versions}{unchanged} (commit {result.commit[:8]})."


def _findings(audit: "Audit") -> list[str]:
    lines = [f"{issue.place}: {issue.message} [{issue.rule}]" for issue in audit.issues]
    if audit.plan:
        lines += ["", "Plan:"] if lines else ["Plan:"]
        lines += [f"{number:3}. {each}" for number, each in enumerate(audit.plan, 1)]
    return lines or ["The trees are in order."]


def _report(result: "Rearranged", as_json: bool) -> None:
    if as_json:
        say_json(result)
        return
    say(
        *(f"Made {path}" for path in result.new_folders),
        *(f"Removed {path}" for path in result.removed_folders),
    )
    for folder, number in Counter(result.moved.values()).items():
        say(f"Moved {count(number, 'document')} to {folder}")
    if result.removed:
        say(f"Deleted {count(len(result.removed), 'document')}")
    say(f"Committed {result.commit[:8]}." if result.commit else "Nothing to change.")
