"""`fano kb`: the list of the user's other knowledge repositories."""

from pathlib import Path

import click

from fano_git.cli.common import fano, json_option, say_result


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
    say_result(as_json, base, f"Added {base.name}: {base.path}")


@kb.command("list")
@json_option
def list_bases(as_json: bool) -> None:
    """List the repositories."""
    from fano_git.api import bases

    listed = bases.listed()
    lines = [f"{base.name}  {base.path}{'' if base.present else ' (missing)'}" for base in listed]
    say_result(as_json, listed, *(lines or ["None yet. Run `fano kb add DIR`."]))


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
    rows = [{"name": name, "path": path} for path, name in found.items()]
    say_result(as_json, rows, *(lines or ["None found."]))


@kb.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Take a repository off the list. Its files stay."""
    from fano_git.api import bases

    base = bases.remove(name)
    say_result(as_json, base, f"Removed {base.name} from the list. {base.path} is untouched.")
