"""Commands that search and answer."""

import contextlib
import re
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from fano_git.cli import reports
from fano_git.cli.browsing import rating_argument
from fano_git.cli.common import (
    fano,
    json_option,
    knowledge,
    offline_option,
    resolution_option,
    say,
    say_json,
    tell,
    write,
    yes_option,
)
from fano_git.cli.documents import described
from fano_git.core.errors import FanoError, count
from fano_git.core.plain import plain
from fano_git.core.text import printable, shorten

if TYPE_CHECKING:
    from fano_git.answer.chat import Chat
    from fano_git.answer.oracle import Answer
    from fano_git.answer.search import Hit
    from fano_git.api import Knowledge


_MOST_FOUNDATIONS = 4


def _scoped(command: Callable[..., None]) -> Callable[..., None]:
    trees = click.option("--tree", "trees", metavar="TREE", multiple=True, help="Only this tree. Repeatable.")
    kbs = click.option(
        "--kb", "kbs", metavar="NAME", multiple=True, help="This knowledge base too, or `all`. Repeatable."
    )
    return trees(kbs(command))


def _ratings(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[str | None]:
    return [rating_argument(context, parameter, value) for value in values]


# A query may start with a hyphen.
@fano.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option("--batch", type=click.File("rb"), help="A query on each line; - is standard input.")
@click.option(
    "--limit", type=click.IntRange(1), default=10, show_default=True, help="At most this many hits."
)
@click.option("--kind", "kinds", type=click.Choice(["chunk", "document", "thread"], False), multiple=True)
@click.option(
    "--rating",
    "ratings",
    metavar="RATING",
    multiple=True,
    callback=_ratings,
    help="Only chunks so rated. Discarded ones come only this way.",
)
@click.option("--tag", "tags", metavar="TAG", multiple=True)
@_scoped
@json_option
def search(words: tuple[str, ...], batch: BinaryIO | None, as_json: bool, **scope: Any) -> None:
    """Search chunks, documents and threads, by words and by meaning."""
    from fano_git.store.files import decode

    if bool(words) == bool(batch):
        raise click.UsageError("give either a query or --batch FILE.")
    if words[1:] and (option := next((word for word in words if word.startswith("--")), None)):
        raise click.UsageError(
            f"there is no option {option}. To search for it, put the whole query in quotes."
        )
    lines = decode(batch.read()).split("\n") if batch else []
    queries = lines[: -1 if lines[-1:] == [""] else None] if batch else [" ".join(words)]
    base = knowledge()
    for query, hits in zip(queries, base.search_many(queries, **scope), strict=True):
        if as_json:
            say_json({"query": query, "hits": hits})
        else:
            say(*([f"\n# {query}"] if batch else []), *map(_hit, hits))
            if not hits:
                tell("Nothing matches.")
    _warn_of_unreadable(base)


@fano.command()
def index() -> None:
    """Bring the search index up to date now, as any search would."""
    base = knowledge()
    base.index()
    say("The index is up to date.")
    _warn_of_unreadable(base)


@fano.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--depth", type=click.IntRange(0), default=4, show_default=True, help="How far down to drill.")
@resolution_option("L2")
@_scoped
@offline_option
@json_option
@yes_option
def retrieve(words: tuple[str, ...], as_json: bool, yes: bool, **options: Any) -> None:
    """Find whole fragments, by searching and by going down the trees."""
    found = knowledge(yes=yes).retrieve(" ".join(words), **options)
    if as_json:
        say_json({**plain(found), "results": [each.pop("node") | each for each in plain(found.results)]})
        return
    for each in found.results:
        say(f"[{each.phase} {each.score:.2f}; {each.trust}] {_in(each.kb)}{described(each.node)}")
    judge = f"Model calls: {found.model_calls} of {found.budget}." if found.budget else "Scores judged."
    judge += f" {found.useless_replies} gave no usable reply, and there the scores judged." * bool(
        found.useless_replies
    )
    targets = ", ".join(found.targets) or "no folder"
    tell(f"{count(len(found.results), 'result')}. The scan chose {targets}. {judge}")


@fano.command()
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@_scoped
@offline_option
@json_option
@yes_option
def ask(words: tuple[str, ...], as_json: bool, yes: bool, **options: Any) -> None:
    """Answer from blessed chunks and documents, with checked citations."""
    answer = knowledge(yes=yes).ask(" ".join(words), write=len if as_json else write, **options)
    say_json(answer) if as_json else _say_sources(answer)
    sys.exit(answer.status == "incomplete")


@fano.command()
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@click.option("--resume", metavar="ID", help="Go on with this conversation, or with the `last`.")
@click.option("--list", "listing", is_flag=True, help="List the conversations.")
@click.option("--show", metavar="ID", help="Print one.")
@click.option("--search", "query", metavar="TEXT", help="Find turns in them.")
@click.option("--save", metavar="ID", help="Commit one as a thread.")
@click.option("--delete", metavar="ID", help="Delete one.")
@_scoped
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
        rows = [
            {"id": each.id, "title": each.title, "turns": len(each.turns), "time": each.turns[-1].time}
            for each in store.all()
        ]
        lines = [f"{row['id']}  {row['time']:.10}  {row['turns']:3}  {row['title']}" for row in rows]
        say_json(rows) if as_json else say(*(lines or ["No conversations yet."]))
    elif show:
        conversation = store.find(show)
        said = (f"> {each.prompt}\n\n{each.reply}\n" for each in conversation.as_thread().exchanges)
        say_json(conversation.model_dump()) if as_json else say(*said)
    elif query:
        found = store.search(query)
        lines = [f"{each.id}  {turn.time[:10]}  {turn.gist}\n    {turn.answer_gist}" for each, turn in found]
        turns = [{"id": each.id, **turn.model_dump()} for each, turn in found]
        say_json(turns) if as_json else say(*(lines or ["Nothing matches."]))
    elif save:
        _save(base, save, as_json)
    elif delete is not None:
        name = store.delete(delete)
        say_json({"id": name}) if as_json else say(f"Deleted {name}.")
    else:
        _converse(base, base.chat(**options), [" ".join(words)] if words else None, as_json)


@fano.command()
def mcp() -> None:
    """Serve the repository to an agent, over standard input and output."""
    from fano_git.mcp import server

    server(knowledge(yes=True)).run()


@fano.command("test-nuggets")
@click.argument("name", required=False)
@json_option
@yes_option
def test_nuggets(name: str | None, as_json: bool, yes: bool) -> None:
    """Try each model task, or one, and write a report in this folder."""
    from fano_git.llm import diagnostics

    found = knowledge(yes=yes).test_nuggets(name)
    report = Path(time.strftime("nugget-report-%Y%m%d-%H%M%S.txt"))
    report.write_text(printable(diagnostics.report(found)), encoding="utf-8")
    say_json({"report": report, "nuggets": found}) if as_json else say(
        diagnostics.summary(found), f"Wrote {report}"
    )
    sys.exit(not all(each.valid for each in found))


def _warn_of_unreadable(base: "Knowledge") -> None:
    for finding in base.unreadable():
        tell(f"warning: not searched: {finding}")


def _hit(hit: "Hit") -> str:
    name = hit.id if hit.kind != "document" or hit.part is None else f"{hit.id}#{hit.part}"
    places = [
        hit.source if hit.kind == "document" else "",
        f"page {hit.page}" if hit.page else "",
        shorten(hit.title, 80),
        f"exchange {hit.part}" if hit.kind == "thread" else "",
    ]
    heading = f"{hit.score:.2f}  {_in(hit.kb)}{name}  [{hit.trust}]  {', '.join(filter(None, places))}"
    return "\n      ".join([heading.rstrip(), *textwrap.wrap(hit.text, 94)])


def _in(kb: str | None) -> str:
    return f"{kb}: " if kb else ""


def _say_sources(answer: "Answer") -> None:
    say("", *([""] if answer.citations else []))
    for citation in answer.citations:
        quoted = f": {shorten(citation.hit.text, 200)}" if answer.status != "passages" else ""
        say(
            f"[{citation.number}] {citation.place} ({citation.hit.trust}){quoted}",
            *(f"    ! {caution}" for caution in citation.cautions),
            *(
                f"    rests on {each.id} ({each.trust}): {shorten(each.text, 120)}"
                for each in citation.foundations[:_MOST_FOUNDATIONS]
            ),
            *(
                [f"    and on more: `fano why {citation.hit.id}`"]
                if citation.foundations[_MOST_FOUNDATIONS:]
                else []
            ),
        )
    for warning in answer.warnings:
        tell(f"warning: {warning}")


def _converse(base: "Knowledge", chat: "Chat", questions: list[str] | None, as_json: bool) -> None:
    name = chat.conversation.id
    for question in questions or _typed():
        try:
            if question == "/save" and chat.conversation.turns:
                _save(base, name, as_json)
                continue
            if re.fullmatch(r"/\w*", question):
                tell("Type a question. After one, /save commits the conversation as a thread. /quit ends it.")
                continue
            answer = chat.ask(question, len if as_json else write)
            say_json({"conversation": name, **plain(answer)}) if as_json else _say_sources(answer)
        except (FanoError, KeyboardInterrupt) as error:
            if questions or not sys.stdin.isatty():
                raise
            tell(f"\nerror: {error}" if isinstance(error, FanoError) else "")
    if chat.conversation.turns and not as_json:
        tell(f"`fano chat --resume {name}` goes on from here.")


def _typed() -> Iterator[str]:
    with contextlib.suppress(ImportError):
        if sys.stdin.isatty():
            import readline  # noqa: F401  (gives `input` its line editing)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while (line := input("\n> " if sys.stdin.isatty() and sys.stdout.isatty() else "").strip()) not in (
            "/quit",
            "/exit",
        ):
            yield from [line] if line else []


def _save(base: "Knowledge", name: str, as_json: bool) -> None:
    result = base.save_conversation(name)
    say_json(result) if as_json else reports.say_import(result, dry_run=False, listing=True)
