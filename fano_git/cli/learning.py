"""Commands for neutral ideas and for practising them."""

import contextlib
from typing import TYPE_CHECKING, BinaryIO

import click

from fano_git.cli.common import (
    fano,
    is_interactive,
    json_option,
    knowledge,
    offline_option,
    say,
    say_json,
    say_result,
    yes_option,
)
from fano_git.cli.keys import Keyboard
from fano_git.core.errors import FanoError, count

if TYPE_CHECKING:
    from fano_git.recall.practice import Card


@fano.command()
@click.argument("file", type=click.File("rb"), default="-")
@offline_option
@json_option
@yes_option
def ideas(file: BinaryIO, offline: bool, as_json: bool, yes: bool) -> None:
    """Print every idea of FILE, or of standard input, as JSON.

    It needs no repository. Inside one that names a language model, the model words the ideas.
    """
    from fano_git import api
    from fano_git.store.files import decode

    text = decode(file.read())
    base = None
    with contextlib.suppress(FanoError):
        base = None if offline else knowledge(yes=yes)
    say_json(base.ideas(text) if base else api.ideas(text))


@fano.command()
@click.option(
    "--record",
    type=(str, click.Choice(["pass", "fail"], case_sensitive=False)),
    metavar="ID pass|fail",
    help="Record one attempt, with no questions.",
)
@click.option(
    "--limit", type=click.IntRange(1), default=20, show_default=True, help="At most this many cards."
)
@json_option
def recall(record: tuple[str, str] | None, limit: int, as_json: bool) -> None:
    """Practise the claims that are due. With --json, list them."""
    base = knowledge()
    if record:
        recorded = base.record_recall([(record[0], record[1] == "pass")])
        lines = (f"Recall confidence in {name} is {level}." for name, level in recorded.confidence.items())
        say_result(as_json, recorded, *lines)
    elif as_json:
        say_json(base.due_cards(limit))
    elif not is_interactive():
        raise click.UsageError("practice needs a terminal. In a script, use --json and --record.")
    else:
        cards, results = base.due_cards(limit), []
        with contextlib.suppress(KeyboardInterrupt, EOFError, click.Abort):
            for number, card in enumerate(cards, 1):
                results.append((card.id, _ask(card, f"{number}/{len(cards)}")))
        base.record_recall(results)
        right = sum(passed for _, passed in results)
        say("", f"{right} right of {count(len(results), 'attempt')}." if cards else "Nothing is due.")


def _ask(card: "Card", place: str) -> bool:
    from fano_git.recall.cloze import is_right

    say("", f"[{place}] {card.prompt}")
    if is_right(click.prompt("Your answer, or Enter to see it", default="", show_default=False), card.answer):
        say(f"Right: {card.answer}")
        return True
    say(f"Answer: {card.answer}", "Did you know it? [y]es  [n]o  [q]uit")
    keyboard = Keyboard()
    while (key := keyboard.key()) not in ("y", "n"):
        if key == "q":
            raise click.Abort
    return key == "y"
