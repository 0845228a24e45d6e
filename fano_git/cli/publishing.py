"""Commands for sharing: the site, and work on a remote."""

import contextlib
import os
from pathlib import Path

import click

from fano_git.cli.common import fano, json_option, knowledge, say, say_json, say_result, yes_option
from fano_git.core.errors import count


@fano.group()
def site() -> None:
    """Publish the blessed chunks as a web site."""


@site.command()
@click.option(
    "--out", metavar="DIR", type=click.Path(path_type=Path), help="Instead of the repository's site/."
)
@click.option("--url", metavar="URL", help="Where the site will be, for its sitemap and its 404 page.")
@json_option
def build(out: Path | None, url: str | None, as_json: bool) -> None:
    """Build the site, replacing an earlier build."""
    built = knowledge().build_site(out, url=url or None)
    say_result(as_json, built, f"Published {count(built.claims, 'claim')} in {built.folder}.")


@site.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--all", "everything", is_flag=True, help="Show every chunk, with quotes and pending dependencies."
)
def serve(port: int, everything: bool) -> None:
    """Show the site on this machine. Reload a page to see your edits."""
    with (
        knowledge().site_server(port, everything=everything) as server,
        contextlib.suppress(KeyboardInterrupt),
    ):
        say(f"Serving {server.address} until Ctrl-C.")
        server.serve_forever()


@fano.command()
@click.argument("base")
@json_option
def diff(base: str, as_json: bool) -> None:
    """Show how the claims have changed since this branch left BASE.

    In a GitHub workflow, this also writes the job's summary.
    """
    result = knowledge().diff(base)
    sections = result.sections()
    blocks = ["\n  ".join([heading, *lines]) for heading, lines in sections]
    say_result(as_json, result.ids, *(blocks or ["No claim changes."]))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        from fano_git.github import markdown

        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write(markdown.summary(sections))


@fano.command()
@click.option("--push", is_flag=True, help="Required, because this changes the remote.")
@json_option
@yes_option
def settle(push: bool, as_json: bool, yes: bool) -> None:
    """Cascade and resolve on the remote's main, and push the result.

    If main is protected, the result is proposed in a pull request.
    """
    if not push:
        raise click.UsageError("settle needs --push. In a clone, use `fano cascade` and `fano resolve`.")
    result = knowledge(yes=yes).settle()
    if as_json:
        say_json(result)
    elif result.pull_request:
        say(f"Main refused the push. The changes are proposed in {result.pull_request}")
    else:
        say(f"Pushed {result.commit[:8]}." if result.commit else "Nothing to change.")
