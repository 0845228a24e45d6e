"""Commands for documents and the trees that hold them."""

import sys
import textwrap
from collections import Counter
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
        if asks or not as_json:
            (tell if as_json else say)("\n".join(_plan(plan, in_full=asks or dry_run)))
        return confirm(f"Store {count(len(plan.changes), 'document')}?") if asks else not dry_run

    result = knowledge(yes=yes).ingest(paths, approve=approve, **options)
    statuses = Counter(each.status for each in result.documents)
    unchanged = f"; {statuses['unchanged']:,} stored already" * bool(statuses["unchanged"])
    if as_json:
        say_json(result)
    elif result.pull_request:
        say(f"Proposed in {result.pull_request}")
    elif result.commit:
        versions = f" and {count(statuses['version'], 'new version')}" * bool(statuses["version"])
        new = count(statuses["new"], "new document")
        say(f"Stored {new}{versions}{unchanged} (commit {result.commit[:8]}).")
    else:
        say(f"Stored nothing{unchanged}.")
    if unchanged and any(options[name] for name in ("tree", "folder", "split", "editable")):
        tell("warning: what is stored already was left as it is. `fano move` moves a document.")
    for each in result.documents:
        if each.status == "unchanged" and each.reason:
            tell(f"skipped: {each.source}: {each.reason}; --new stores this one beside it.")
        for warning in each.warnings:
            tell(f"warning: {each.source} {warning}.")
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
        say("\n".join(textwrap.indent(described(each), "  " * each.depth) for each in nodes))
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
        if asks or not as_json:
            (tell if as_json else say)("\n".join(_findings(found)))
        return not (asks and found.plan) or confirm("Carry this out?")

    base = knowledge(yes=yes)
    result = (
        base.apply_audit(tree, offline=offline, approve=approve)
        if apply
        else base.audit(tree, offline=offline)
    )
    if as_json:
        say_json(result)
    elif not apply:
        say(
            "\n".join(_findings(result)), *(["`fano audit --apply` carries this out."] if result.plan else [])
        )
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


@fano.group()
def kb() -> None:
    """Keep a list of your other knowledge repositories."""


@kb.command("add")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--name", metavar="NAME", help="Instead of the name in its settings, or its folder's.")
@json_option
def add_base(folder: Path, name: str | None, as_json: bool) -> None:
    """Add a repository to the list, so that --kb can name it."""
    from fano_git.api import bases

    base = bases.add(folder, name)
    say_json(base) if as_json else say(f"Added {base.name}: {base.path}")


@kb.command("list")
@json_option
def list_bases(as_json: bool) -> None:
    """List the repositories."""
    from fano_git.api import bases

    listed = bases.listed()
    lines = [f"{base.name}  {base.path}" + " (missing)" * (not base.present) for base in listed]
    say_json(listed) if as_json else say(*(lines or ["None yet. Run `fano kb add DIR`."]))


@kb.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@click.option("--add", is_flag=True, help="Add what is found.")
@json_option
def discover(folder: Path, add: bool, as_json: bool) -> None:
    """Find knowledge repositories under DIR, up to four folders down."""
    from fano_git.api import bases

    names = {base.path: base.name for base in bases.listed()}
    found = {
        path: names.get(path) or (bases.add(path).name if add else None) for path in bases.discover(folder)
    }
    lines = [f"{path}  {name or '(not listed; --add adds it)'}" for path, name in found.items()]
    if as_json:
        say_json([{"name": name, "path": path} for path, name in found.items()])
    else:
        say(*(lines or ["None found."]))


@kb.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Take a repository off the list. Its files stay."""
    from fano_git.api import bases

    base = bases.remove(name)
    say_json(base) if as_json else say(f"Removed {base.name} from the list. {base.path} is untouched.")


def described(node: "Node") -> str:
    name = f"{node.id}/" if node.kind == "folder" else node.id
    place = (node.source or "") if node.kind != "fragment" or not node.depth else ""
    place = f"{place}, page {node.page}".lstrip(", ") if node.page else place
    if node.title is None and node.text is None:
        return f"{name}  {node.gist}"
    heading = "  ".join(filter(None, [name, node.title, place and f"({place})"]))
    body = node.text.strip() + "\n" if node.text else "" if node.gist == node.title else node.gist
    return f"{heading}\n{textwrap.indent(body, '    ')}" if body else heading


def _plan(plan: "Ingest", *, in_full: bool) -> list[str]:
    """For approval, everything. Afterwards, enough to see what happened."""
    lines = []
    listed = plan.changes if in_full else plan.changes[:_MOST_LISTED]
    for each in listed:
        new = ", a new folder" * (each.folder in plan.new_folders)
        version = ", a new version" * (each.status == "version")
        pieces = f", {count(len(each.fragments), 'fragment')}" * bool(each.fragments)
        lines += [
            f"{each.id}  {each.title} ({each.source}{version}{pieces})",
            f"    in {each.folder}{new} (confidence {each.confidence:.2f}: {each.reason})",
            *(f"    warning: it {warning}" for warning in each.warnings if in_full),
            *(f"    {'  ' * part.depth}{part.title}" for part in each.fragments if in_full),
        ]
    more = len(plan.changes) - len(listed)
    return lines + [f"... and {more:,} more"] * bool(more)


def _findings(audit: "Audit") -> list[str]:
    lines = [f"{issue.place}: {issue.message} [{issue.rule}]" for issue in audit.issues]
    if audit.plan:
        lines += [""] * bool(lines) + [
            "Plan:",
            *(f"{number:3}. {each}" for number, each in enumerate(audit.plan, 1)),
        ]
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
    say(*([f"Deleted {count(len(result.removed), 'document')}"] if result.removed else []))
    say(f"Committed {result.commit[:8]}." if result.commit else "Nothing to change.")
