"""Commands that only read."""

from typing import TYPE_CHECKING

import click

from fano_git.cli.common import fail_on, fano, json_option, knowledge, say, say_json, tell, yes_option
from fano_git.core.chunk import RATING_NAMES, Chunk, parse_rating
from fano_git.core.errors import FanoError, count
from fano_git.core.plain import plain
from fano_git.core.text import one_line, shorten

if TYPE_CHECKING:
    from fano_git.answer.views import Detail
    from fano_git.core.graph import Graph
    from fano_git.store.listings import Threads


def rating_argument(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    """Checks the rating early, so that a wrong one is a usage error."""
    try:
        parse_rating(value or "")
    except FanoError as error:
        raise click.BadParameter(error.message) from None
    return value


@fano.command("list")
@click.option(
    "--rating", metavar="RATING", callback=rating_argument, help="blessed, interesting, discard or unrated."
)
@click.option("--foundation", type=click.Choice(["solid", "pending", "weakened"], case_sensitive=False))
@click.option("--disputed", is_flag=True, help="Only chunks on which reviewers disagree.")
@click.option("--tag", metavar="TAG")
@click.option("--thread", metavar="THREAD", help="Only the chunks from this thread or document.")
@click.option("--threads", "of_threads", is_flag=True, help="List threads instead of chunks.")
@click.option(
    "--format",
    "shape",
    type=click.Choice(["ideas"]),
    help="Print JSON in the six-field shape of `fano ideas`.",
)
@json_option
def list_(
    rating: str | None,
    foundation: str | None,
    disputed: bool,
    tag: str | None,
    thread: str | None,
    of_threads: bool,
    shape: str | None,
    as_json: bool,
) -> None:
    """List chunks, or threads."""
    from fano_git.answer import views

    base = knowledge()
    if of_threads:
        _list_threads(base.threads(), as_json)
        return
    chunks = base.chunks()
    graph, source = chunks.graph, thread and base.source(thread).id
    chosen = views.matching(
        chunks, rating=rating, foundation=foundation, tag=tag, source=source, disputed=disputed
    )
    if shape:
        say_json(base.as_ideas(chosen))
    elif as_json:
        say_json([graph.as_json(chunk) for chunk in chosen])
    elif chosen:
        say("\n".join(_row(chunk, graph) for chunk in chosen))
    elif chunks.files:
        tell("No chunk matches.")
    else:
        tell("No chunks yet. Run `fano extract FILE` or `fano add TEXT`.")
    fail_on(chunks.findings)


@fano.command()
@click.argument("chunk_id", metavar="ID")
@json_option
@yes_option
def show(chunk_id: str, as_json: bool, yes: bool) -> None:
    """Show one chunk, with its quote and its links."""
    from fano_git.answer import views

    detail = knowledge(yes=yes).show(chunk_id)
    if as_json:
        say_json(views.detail_as_json(detail))
    else:
        say(*describe(detail))


@fano.command()
@click.option("--check-model", is_flag=True, help="Test the connection to the language and embedding models.")
@json_option
@yes_option
def status(check_model: bool, as_json: bool, yes: bool) -> None:
    """Count threads, documents and chunks, and what waits for you."""
    base = knowledge(yes=yes)
    state = base.status()
    working = base.check_model() if check_model else None
    if as_json:
        say_json({**plain(state), "models_answering": working})
    else:
        dropped = f", {count(state.files_to_adopt, 'file')} to adopt" if state.files_to_adopt else ""
        say(
            f"Threads      {state.threads:,} ({state.threads_waiting:,} to extract{dropped})",
            f"Documents    {state.documents:,}",
            f"Chunks       {state.chunks:,} ({_tally(state.ratings)}; {state.disputed:,} disputed)",
            f"Foundations  {_tally(state.foundations)}",
            f"Extractor    {state.extractor}",
            *(f"Model        {name} answers" for name in working or []),
        )
    fail_on(state.problems)


@fano.command()
@click.argument("topic", nargs=-1, metavar="[TOPIC]")
@click.option(
    "--budget",
    type=click.IntRange(200),
    default=8000,
    show_default=True,
    help="At most this many characters.",
)
@json_option
@yes_option
def context(topic: tuple[str, ...], budget: int, as_json: bool, yes: bool) -> None:
    """Print what to paste into the next conversation."""
    result = knowledge(yes=yes).context(" ".join(topic) or None, budget=budget)
    if as_json:
        say_json(result)
    elif result.text:
        say(result.text.rstrip("\n"))
    if result.left_out:
        tell(f"{count(result.left_out, 'more chunk')} did not fit. Raise --budget, or name a narrower topic.")
    elif not result.text:
        tell(f"No reviewed chunk{' bears on this topic' if topic else ' yet'}.")


def describe(detail: "Detail") -> list[str]:
    chunk, graph = detail.chunk, detail.graph
    marks = graph.marks(chunk) + (["monolithic"] if chunk.monolithic else [])
    rows = [
        ("Rating", ", ".join([RATING_NAMES[chunk.rating], *marks])),
        *(("  because", str(doubt)) for doubt in graph.doubts.get(chunk.id, ())),
        ("Foundation", graph.foundations[chunk.id]),
        *(("  because", flaw) for flaw in graph.flaws(chunk)),
        ("Type", chunk.type),
        ("Confidence", chunk.confidence != "unknown" and chunk.confidence),
        ("Tags", ", ".join(chunk.tags)),
        ("Quote", chunk.quote and one_line(chunk.quote)),
        ("Source", detail.source),
        *(("Rests on", mention(other, graph)) for other in chunk.depends_on),
        *(("Weakened by", mention(other, graph)) for other in chunk.weakened_by),
    ]
    for entry, candidate, score in detail.pending:
        rows.append(("Pending", entry))
        if candidate and score is not None:
            rows.append(("  nearest", f"{mention(candidate, graph)} (score {score:.2f})"))
    rows += [
        *(("Supports", mention(other, graph)) for other in graph.dependents.get(chunk.id, [])),
        *(("Similar to", mention(other, graph)) for other in chunk.similar_to),
        *(("Conflicts", mention(other, graph)) for other in chunk.conflicts_with),
        *(
            ("Review", ": ".join(filter(None, [each.reviewer, RATING_NAMES[each.rating], each.reason])))
            for each in chunk.reviews
        ),
        *(
            ("Merged from", f"{old.id} ({old.source_thread_id or 'no source'}) {old.insight}")
            for old in chunk.merged_from
        ),
        ("File", chunk.path),
    ]
    return [chunk.id, chunk.insight, "", *(f"{name:12}{value}" for name, value in rows if value)]


def mention(chunk_id: str, graph: "Graph") -> str:
    if chunk := graph.chunks.get(chunk_id):
        return f"{chunk_id} ({RATING_NAMES[chunk.rating]}) {shorten(chunk.insight, 120)}"
    return f"{chunk_id} (missing)"


def _list_threads(threads: "Threads", as_json: bool) -> None:
    entries = threads.entries.values()
    if as_json:
        rows = [{key: value for key, value in each._asdict().items() if key != "steps"} for each in entries]
        say_json(rows)
    else:
        for each in entries:
            say(f"{each.id}  {'waiting' if each.waiting else 'extracted':9}  {shorten(each.topic, 70)}")
    fail_on(threads.findings)


def _row(chunk: Chunk, graph: "Graph") -> str:
    rating, foundation = RATING_NAMES[chunk.rating], graph.foundations[chunk.id]
    marks = "".join(f" ({mark})" for mark in graph.marks(chunk))
    return f"{chunk.id}  {rating:11}  {foundation:8}  {one_line(chunk.insight)}{marks}"


def _tally(numbers: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in numbers.items())
