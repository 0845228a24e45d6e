"""What the commands share: the repository to open, and ways to print."""

import json
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fano_git import __version__
from fano_git.cli import actions
from fano_git.core.errors import Finding
from fano_git.core.plain import plain
from fano_git.core.text import printable

if TYPE_CHECKING:
    from fano_git.api import Knowledge

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
offline_option = click.option(
    "--offline", is_flag=True, help="Use no language model, whatever the settings say."
)
yes_option = click.option(
    "--yes", "-y", is_flag=True, help="Ask no questions. This does not allow a hosted provider."
)


class _Commands(click.Group):
    """Each module adds its commands when it is imported, and a hook should wait for no others."""

    _MODULES = (
        "reviewing",
        "browsing",
        "answering",
        "documents",
        "extracting",
        "publishing",
        "learning",
        "session",
        "chatting",
        "bases",
    )

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        for module in self._MODULES:
            if name not in self.commands:
                import_module(f"fano_git.cli.{module}")
        return self.commands.get(name)

    def list_commands(self, context: click.Context) -> list[str]:
        self.get_command(context, "")
        return sorted(self.commands)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.option(
    "-C",
    "folder",
    metavar="DIR",
    default=".",
    type=click.Path(path_type=Path),
    help="The repository to work on.",
)
@click.version_option(__version__, message="fano %(version)s")
@click.pass_context
def fano(context: click.Context, folder: Path) -> None:
    """Turn conversations with language models into a reviewed body of knowledge in git."""
    context.obj = folder


def knowledge(*, yes: bool = False) -> "Knowledge":
    from fano_git.api import Knowledge

    context = click.get_current_context()
    bars = _Bars()
    context.call_on_close(bars.close)
    return Knowledge(context.obj, ask=confirm if on_terminal() and not yes else None, progress=bars)


def on_terminal() -> bool:
    """Whether a question can be put. It goes to standard error, so the result may still be piped."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def is_interactive() -> bool:
    """Whether a person both types the input and sees the output."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def scope_options(command: Callable[..., None]) -> Callable[..., None]:
    trees = click.option("--tree", "trees", metavar="TREE", multiple=True, help="Only this tree. Repeatable.")
    kbs = click.option(
        "--kb", "kbs", metavar="NAME", multiple=True, help="This knowledge base too, or `all`. Repeatable."
    )
    return trees(kbs(command))


def resolution_option(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    levels = click.Choice(["L0", "L1", "L2"], case_sensitive=False)
    meaning = "L0 gives gists, L1 titles and gists, and L2 the text."
    return click.option(
        "--resolution",
        "--level",
        type=levels,
        metavar="L0|L1|L2",
        default=default,
        show_default=True,
        help=meaning,
    )


def say(*lines: str) -> None:
    for line in lines:
        click.echo(actions.defused(printable(line)))


def write(text: str) -> None:
    """Part of a line. In a workflow a piece could finish another's `::`, so there each colon is spaced."""
    click.echo(printable(text.replace(":", ": ").replace("#", "# ") if actions.running() else text), nl=False)


def tell(line: str) -> None:
    """For progress, warnings and errors, which must not mix with a result."""
    click.echo(actions.defused(printable(line)), err=True)


def say_json(value: object) -> None:
    # Written so, "##[" cannot be taken for a command by the runner of a GitHub workflow.
    click.echo(json.dumps(plain(value)).replace("##[", r"#\u0023["))


def say_result(as_json: bool, result: object, *lines: str) -> None:
    """The result for a program, or these lines for a person."""
    if as_json:
        say_json(result)
    else:
        say(*lines)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"warning: {warning}")


def fail_on(findings: Iterable[Finding]) -> None:
    """A result that leaves out an unreadable file is printed, and is then an error."""
    findings = list(findings)
    for finding in findings:
        tell(f"error: {finding}")
    if findings:
        sys.exit(1)


def confirm(question: str) -> bool:
    return click.confirm(printable(question), err=True)


class _Bars:
    """One progress bar at a time, on a terminal only."""

    def __init__(self) -> None:
        self._bar: Any = None

    def __call__(self, task: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None or (self._bar.desc, self._bar.total) != (task, total):
            from tqdm import tqdm

            self.close()
            self._bar = tqdm(desc=task, total=total, leave=False, bar_format="{l_bar}{bar}| {remaining} left")
        self._bar.update(done - self._bar.n)
        if done >= total:
            self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
