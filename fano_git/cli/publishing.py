"""Commands that publish."""

import contextlib
from pathlib import Path

import click

from fano_git.cli.common import fano, json_option, knowledge, say, say_json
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
    say_json(built) if as_json else say(f"Published {count(built.claims, 'claim')} in {built.folder}.")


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
