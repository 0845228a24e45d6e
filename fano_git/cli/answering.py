"""Commands that search and answer."""

import sys
import textwrap
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from fano_git.cli.browsing import rating_argument
from fano_git.cli.common import (
    fano,
    json_option,
    knowledge,
    offline_option,
    resolution_option,
    say,
    say_json,
    say_result,
    scope_options,
    tell,
    warn,
    write,
    yes_option,
)
from fano_git.cli.documents import describe_node
from fano_git.core.errors import count
from fano_git.core.plain import plain
from fano_git.core.progress import nowhere
from fano_git.core.text import printable, shorten

if TYPE_CHECKING:
    from fano_git.answer.oracle import Answer, Citation
    from fano_git.answer.search import Hit


_MOST_FOUNDATIONS = 4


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
@scope_options
@json_option
def search(words: tuple[str, ...], batch: BinaryIO | None, as_json: bool, **scope: Any) -> None:
    """Search chunks, documents and threads, by words and by meaning."""
    if bool(words) == bool(batch):
        raise click.UsageError("give either a query or --batch FILE.")
    if words[1:] and (option := next((word for word in words if word.startswith("--")), None)):
        raise click.UsageError(
            f"there is no option {option}. To search for it, put the whole query in quotes."
        )
    queries = _lines(batch) if batch else [" ".join(words)]
    base = knowledge()
    for query, hits in zip(queries, base.search_many(queries, **scope), strict=True):
        if as_json:
            say_json({"query": query, "hits": hits})
            continue
        if batch:
            say(f"\n# {query}")
        say(*map(_hit, hits))
        if not hits:
            tell("Nothing matches.")
    warn(base.unsearched(scope["kbs"]))


@fano.command()
def index() -> None:
    """Bring the search index up to date now, as any search would."""
    base = knowledge()
    base.index()
    say("The index is up to date.")
    warn(base.unsearched())


@fano.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--depth", type=click.IntRange(0), default=4, show_default=True, help="How far down to drill.")
@resolution_option("L2")
@scope_options
@offline_option
@json_option
@yes_option
def retrieve(words: tuple[str, ...], as_json: bool, yes: bool, **options: Any) -> None:
    """Find whole fragments, by searching and by going down the trees."""
    base = knowledge(yes=yes)
    found = base.retrieve(" ".join(words), **options)
    warn(base.unsearched(options["kbs"]))
    if as_json:
        flattened = [each.pop("node") | each for each in plain(found.results)]
        say_json({**plain(found), "results": flattened})
        return
    for each in found.results:
        say(f"[{each.phase} {each.score:.2f}; {each.trust}] {_in(each.kb)}{describe_node(each.node)}")
    judge = f"Model calls: {found.model_calls} of {found.budget}." if found.budget else "Scores judged."
    if found.useless_replies:
        judge += f" {found.useless_replies} gave no usable reply, and there the scores judged."
    targets = ", ".join(found.targets) or "no folder"
    tell(f"{count(len(found.results), 'result')}. The scan chose {targets}. {judge}")


@fano.command()
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@scope_options
@offline_option
@json_option
@yes_option
def ask(words: tuple[str, ...], as_json: bool, yes: bool, **options: Any) -> None:
    """Answer from blessed chunks and documents, with checked citations."""
    answer = knowledge(yes=yes).ask(" ".join(words), write=nowhere if as_json else write, **options)
    if as_json:
        say_json(answer)
    else:
        say_sources(answer)
    sys.exit(answer.status == "incomplete")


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
    say_result(as_json, {"report": report, "nuggets": found}, diagnostics.summary(found), f"Wrote {report}")
    sys.exit(not all(each.valid for each in found))


def say_sources(answer: "Answer") -> None:
    say("")  # the answer was written with no line end
    if answer.citations:
        say("")
    for citation in answer.citations:
        say(*_cited(citation, quote=answer.status != "passages"))
    warn(answer.warnings)


def _cited(citation: "Citation", *, quote: bool) -> Iterator[str]:
    quoted = f": {shorten(citation.hit.text, 200)}" if quote else ""
    yield f"[{citation.number}] {citation.place} ({citation.hit.trust}){quoted}"
    for caution in citation.cautions:
        yield f"    ! {caution}"
    for each in citation.foundations[:_MOST_FOUNDATIONS]:
        yield f"    rests on {each.id} ({each.trust}): {shorten(each.text, 120)}"
    if len(citation.foundations) > _MOST_FOUNDATIONS:
        yield f"    and on more: `fano why {citation.hit.id}`"


def _lines(file: BinaryIO) -> list[str]:
    """An empty line is a query too, so that each line of the output answers that line of the file."""
    from fano_git.store.files import decode

    text = decode(file.read())
    return text.removesuffix("\n").split("\n") if text else []


def _hit(hit: "Hit") -> str:
    name = hit.part_id if hit.kind == "document" else hit.id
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
