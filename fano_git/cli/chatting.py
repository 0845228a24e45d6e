"""`fano chat`: a conversation, and the care of earlier ones."""

import contextlib
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from fano_git.cli import reports
from fano_git.cli.answering import say_sources
from fano_git.cli.common import (
    fano,
    is_interactive,
    json_option,
    knowledge,
    offline_option,
    say_json,
    say_result,
    scope_options,
    tell,
    write,
    yes_option,
)
from fano_git.core.errors import FanoError
from fano_git.core.plain import plain
from fano_git.core.progress import nowhere

if TYPE_CHECKING:
    from fano_git.answer.chat import Chat
    from fano_git.answer.conversations import Conversation, Turn
    from fano_git.api import Knowledge


@fano.command()
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@click.option("--resume", metavar="ID", help="Go on with this conversation, or with the `last`.")
@click.option("--list", "listing", is_flag=True, help="List the conversations.")
@click.option("--show", metavar="ID", help="Print one.")
@click.option("--search", "query", metavar="TEXT", help="Find turns in them.")
@click.option("--save", metavar="ID", help="Commit one as a thread.")
@click.option("--delete", metavar="ID", help="Delete one.")
@scope_options
@offline_option
@json_option
@yes_option
def chat(
    words: tuple[str, ...],
    listing: bool,
    show: str | None,
    query: str | None,
    save: str | None,
    delete: str | None,
    as_json: bool,
    yes: bool,
    **options: Any,
) -> None:
    """Ask in a conversation that remembers, and stays out of git.

    With no QUESTION, it reads one from each line until the end of input or /quit.
    /save commits the conversation as a thread.
    """
    if sum(map(bool, (words or options["resume"], listing, show, query, save, delete))) > 1:
        raise click.UsageError("--list, --show, --search, --save and --delete each go alone.")
    base = knowledge(yes=yes)
    store = base.conversations()
    if listing:
        _list(store.all(), as_json)
    elif show:
        _show(store.find(show), as_json)
    elif query:
        _list_turns(store.search(query), as_json)
    elif save:
        _save(base, save, as_json)
    elif delete is not None:
        name = store.delete(delete)
        say_result(as_json, {"id": name}, f"Deleted {name}.")
    else:
        _converse(base, base.chat(**options), [" ".join(words)] if words else None, as_json)


def _list(conversations: list["Conversation"], as_json: bool) -> None:
    rows = [
        {"id": each.id, "title": each.title, "turns": len(each.turns), "time": each.turns[-1].time}
        for each in conversations
    ]
    lines = [f"{row['id']}  {row['time']:.10}  {row['turns']:3}  {row['title']}" for row in rows]
    say_result(as_json, rows, *(lines or ["No conversations yet."]))


def _show(conversation: "Conversation", as_json: bool) -> None:
    said = (f"> {each.prompt}\n\n{each.reply}\n" for each in conversation.as_thread().exchanges)
    say_result(as_json, conversation.model_dump(), *said)


def _list_turns(found: list[tuple["Conversation", "Turn"]], as_json: bool) -> None:
    rows = [{"id": each.id, **turn.model_dump()} for each, turn in found]
    lines = [f"{each.id}  {turn.time[:10]}  {turn.gist}\n    {turn.answer_gist}" for each, turn in found]
    say_result(as_json, rows, *(lines or ["Nothing matches."]))


def _save(base: "Knowledge", name: str, as_json: bool) -> None:
    result = base.save_conversation(name)
    if as_json:
        say_json(result)
    else:
        reports.say_import(result, dry_run=False, listing=True)


def _converse(base: "Knowledge", chat: "Chat", questions: list[str] | None, as_json: bool) -> None:
    name, broke_off = chat.conversation.id, False
    scripted = bool(questions) or not sys.stdin.isatty()
    for question in questions or _typed():
        try:
            if question == "/save" and chat.conversation.turns:
                _save(base, name, as_json)
            elif re.fullmatch(r"/\w*", question):
                tell("Type a question. After one, /save commits the conversation as a thread. /quit ends it.")
            else:
                answer = chat.ask(question, nowhere if as_json else write)
                broke_off |= answer.status == "incomplete"
                if as_json:
                    say_json({"conversation": name, **plain(answer)})
                else:
                    say_sources(answer)
        except (FanoError, KeyboardInterrupt) as error:
            # A person can try again. A script must learn of the failure.
            if scripted:
                raise
            tell(f"\nerror: {error}" if isinstance(error, FanoError) else "")
    if chat.conversation.turns and not as_json:
        tell(f"`fano chat --resume {name}` goes on from here.")
    sys.exit(scripted and broke_off)


def _typed() -> Iterator[str]:
    with contextlib.suppress(ImportError):
        if sys.stdin.isatty():
            import readline  # noqa: F401  (gives `input` its line editing)
    prompt = "\n> " if is_interactive() else ""
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while (line := input(prompt).strip()) not in ("/quit", "/exit"):
            if line:
                yield line
