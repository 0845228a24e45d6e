import json
import os
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.model_server import free_port, says, serving
from support.notes import BREAD, DUAL, POINTS, STARS, TREES, ingest, prose, stored
from support.pdf import pdf
from support.repo import FANO, Repo, path_of

from fano_git.api import FanoError, Knowledge
from fano_git.index import keywords

WRONG = "The Fano plane has eight points."


@pytest.fixture
def base(repo):
    repo.chunk("idea_points", POINTS, rating="⚡", tags="[Counting]")
    repo.chunk("idea_dual", DUAL, rating="⚡", depends_on="[idea_wrong]")
    thread = repo.thread("How many points?", WRONG)
    repo.chunk("idea_wrong", WRONG, rating="✗", quote=WRONG, source_thread_id=thread)
    repo.configure(TREES)
    repo.ids = ingest(repo, bread=BREAD, stars=STARS) | {"thread": thread}
    return repo


def ids(repo, *arguments):
    return [hit["id"] for hit in repo.json("search", *arguments)["hits"]]


def test_every_hit_says_how_far_it_can_be_trusted(base):
    hits = base.json("search", "Fano plane")["hits"]
    assert {hit["id"]: hit["trust"] for hit in hits} == {
        "idea_points": "blessed, solid",
        "idea_dual": "blessed, weakened",
        base.ids["thread"]: "unreviewed thread; holds the discarded idea_wrong",
    }
    assert "idea_dual  [blessed, weakened]" in base.fano("search", "dual").out


def test_filters(base):
    assert ids(base, "plane", "--rating", "discard") == ["idea_wrong"]
    assert ids(base, "plane", "--tag", "counting") == ["idea_points"]
    assert ids(base, "plane", "--kind", "thread") == [base.ids["thread"]]
    assert ids(base, "plane bread", "--tree", "library") == [base.ids["bread"]]
    assert "no tree is called" in base.fano("search", "a", "--tree", "libary", status=1).err


def test_meaning_finds_what_words_miss_and_words_what_meaning_misses(base):
    base.chunk("idea_part", "The pump takes part XK4471.")
    base.chunk("idea_other", "The pump takes part XK4472.")
    base.chunk("idea_chinese", "法诺平面有七个点和七条线。")
    assert ids(base, "why does dough leaven")[0] == base.ids["bread"]
    assert ids(base, "xk4471")[0] == "idea_part"
    assert ids(base, "七条线")[0] == "idea_chinese"


def test_words_are_found_in_other_scripts_and_inside_identifiers(repo):
    for name, text in {"heart": "मेरा दिल खुश है।", "lentils": "दाल दाल दाल।", "cat": "猫很喜欢吃鱼。"}.items():
        repo.chunk(f"idea_{name}", text)
    repo.chunk("idea_code", "Call `fetchZorblatByQuux` first.")
    queries = ("दिल", "猫 鱼", "quux")
    assert [ids(repo, query)[0] for query in queries] == ["idea_heart", "idea_cat", "idea_code"]


def test_markup_does_not_hide_a_discarded_claim(base):
    ingest(base, odd="# Odd\n\nSo the *Fano* plane has [**eight** points](https://example.org), I think.")
    [hit] = base.json("search", "eight points", "--kind", "document")["hits"]
    assert hit["discarded"] == ["idea_wrong"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rating": ["blessed"]}, "no filter 'rating'"),
        ({"trees": "library"}, "is a list"),
        ({"limit": -1}, "at least"),
    ],
)
def test_the_api_refuses_a_filter_that_it_would_ignore(repo, options, message):
    with pytest.raises(FanoError, match=message):
        Knowledge(repo.root).search("plane", **options)


def test_a_fault_in_another_base_is_placed_there(repo, tmp_path):
    other = Repo(tmp_path / "other")
    other.fano("init")
    other.chunk("idea_odd", rating="maybe so")
    repo.fano("kb", "add", other.root)
    assert "not searched in other: " in repo.fano("search", "claim", "--kb", "other").err
    other.configure("chunkng: {}")
    assert str(other.root) in repo.fano("search", "claim", "--kb", "other", status=1).err


def test_any_query_is_text_and_a_batch_answers_every_line(base):
    queries = [
        '"seven',
        "seven NOT points",
        "points* OR (",
        "NEAR(seven",
        "-seven",
        "words:seven ^",
        "",
        "'; --",
        "\x00",
    ]
    lines = base.fano("search", "--batch", base.outside("q.txt", "\r\n".join(queries) + "\r\n"), "--json").out
    results = [json.loads(line) for line in lines.splitlines()]
    assert [each["query"] for each in results] == queries
    assert {each["hits"][0]["id"] for each in results[:2] + results[3:6]} == {"idea_points"}
    assert ids(base, "-seven")[0] == "idea_points"


def test_a_hit_in_a_pdf_names_its_page(repo):
    repo.fano(
        "ingest", repo.outside("paper.pdf", pdf([[POINTS] * 9, ["Sourdough rises with wild yeast."] * 9]))
    )
    assert [repo.json("search", query)["hits"][0]["page"] for query in ("Fano", "yeast")] == [1, 2]


def test_one_process_follows_edits_deletions_branches_and_pulls(base):
    knowledge = Knowledge(base.root)

    def texts():
        return " ".join(hit.text for hit in knowledge.search("plane bread", kinds=["chunk", "document"]))

    assert "seven points" in texts()
    for number in ("eleven", "twelve", "twenty"):  # in one second, and at one size
        base.chunk("idea_points", f"The plane has {number} points.")
        assert f"has {number} points" in texts()
    base.git("switch", "--quiet", "--create", "other")
    (base.root / stored(base, base.ids["bread"])).unlink()
    assert "Sourdough" not in texts()
    base.commit()
    base.git("switch", "--quiet", "-")
    assert "Sourdough" in texts() and "twenty" not in texts()
    base.git("pull", "--quiet", ".", "other")
    assert "Sourdough" not in texts() and "twenty" in texts()
    base.replace("idea_points", "id:", "rating: ✗\nid:")
    assert "twenty" not in texts()


def test_one_edit_embeds_one_chunk_and_a_rating_or_a_move_none(base, server):
    base.configure(f"embedding: {{provider: compatible, model: bag}}{TREES}")
    base.fano("index")
    server.requests.clear()
    base.replace("idea_points", "seven lines", "7 lines")
    base.replace("idea_dual", "⚡", "?")
    base.fano("move", "bread.md", "chemistry")
    base.fano("index")
    base.git("checkout", "--", path_of("idea_points"))
    base.fano("index")
    assert [request["input"] for request in server.requests] == [[POINTS.replace("seven lines", "7 lines")]]


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk", lambda data: data[:9000], lambda data: data.replace(b"seven", b"forty")]
)
def test_a_damaged_index_is_rebuilt(base, damage):
    before, file = base.json("search", "seven points"), base.root / ".git/fano/search.sqlite"
    file.write_bytes(damage(file.read_bytes()))
    assert base.json("search", "seven points") == before


def book(repo):
    sections = {"Ovens": prose("oven"), "Starters": f"{BREAD[13:]} {prose('starter')}"}
    return ingest(repo, "--folder", "baking", book="".join(f"# {k}\n\n{v}\n\n" for k, v in sections.items()))[
        "book"
    ]


def test_retrieval_by_scores_gives_whole_fragments_at_the_resolution_asked(base):
    document = book(base)
    found = base.json("retrieve", "wild yeasts in a starter")
    texts = {each["id"]: each["text"] for each in found["results"]}
    assert (found["targets"][0], found["model_calls"]) == ("library/baking", 0)
    assert texts[f"{document}#1"].startswith("# Starters") and base.ids["stars"] not in texts
    assert {each["text"] for each in base.json("retrieve", "yeasts", "--resolution", "L1")["results"]} == {
        None
    }


def test_a_model_judges_each_phase_until_its_budget_is_spent(base, server):
    document = book(base)
    replies = [
        '{"relevantNodeIds": []}',
        '```json\n{"target_ids": ["1", 99],}\n```',
        '{"relevant_ids": [1, 2]}',
    ]
    for budget, part in ((3, 1), (4, 0)):
        base.configure(
            f"llm: {{provider: compatible, model: m}}\nretrieval: {{max_model_calls: {budget}}}{TREES}"
        )
        server.script, server.requests = [*map(says, replies), says('{"relevant_ids": [2]}')], []
        found = base.json("retrieve", "wild yeasts in a starter")
        assert len(server.requests) == found["model_calls"] == budget
        assert {(each["id"], each["phase"]) for each in found["results"]} == {
            (base.ids["bread"], "drill"),
            (f"{document}#{part}", "drill"),
        }


def with_agent(repo, work):
    async def run():
        command = StdioServerParameters(
            command=FANO[0], args=[*FANO[1:], "-C", str(repo.root), "mcp"], env=dict(os.environ)
        )
        async with Client(command) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await work(client, call)

    anyio.run(run)


def test_an_agent_can_read_and_propose_and_cannot_rate(base):
    async def work(client, call):
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {"search", "show", "why", "impact", "browse", "propose"}
        assert (await call("search", query="dual", limit=1))["hits"][0]["foundation"] == "weakened"
        assert (await call("show", id="idea_points"))["rating"] == "⚡"
        assert (await call("why", id="idea_dual"))["chunks"][0]["flaws"]
        assert (await call("impact", id="idea_wrong"))["direct"] == ["idea_dual"]
        assert (await call("browse", node="bread.md", resolution="L2"))["nodes"][0]["text"] == BREAD.strip()
        assert "no chunk has the id" in await call("show", id="idea_nothing")
        text = "Lines meet.\n---\nrating: ⚡"
        made = await call(
            "propose",
            text=text,
            tags=["a\nrating: ⚡"],
            depends_on=["idea_points"],
            assumed=True,
            rating="⚡",
        )
        chunk = base.chunks()[made["id"]]
        assert (chunk["rating"], chunk["extracted_by"], chunk["depends_on"]) == (
            None,
            "agent",
            ["idea_points"],
        )

    with_agent(base, work)


def test_the_server_stays_right_while_commands_and_git_use_the_same_chroma(base):
    animals = ["owl", "otter", "heron", "badger"]

    async def work(client, call):
        async def found(query):
            return {
                hit["text"]: hit["rating"]
                for hit in (await call("search", query=query, kind="chunk"))["hits"]
            }

        await found("plane")
        start = base.head()
        writers = [
            subprocess.Popen([*FANO, "add", f"The {each} sleeps by day."], cwd=base.root) for each in animals
        ]
        writers.append(subprocess.Popen([*FANO, "search", "owl"], cwd=base.root))
        assert (await call("propose", text="The bat sleeps by day."))["id"]
        while any(writer.poll() is None for writer in writers):
            assert POINTS in await found("seven points")
        assert [writer.returncode for writer in writers] == [0] * 5
        assert set(await found("sleeps by day")) == {
            f"The {each} sleeps by day." for each in [*animals, "bat"]
        }
        base.fano("rate", "idea_points", "interesting")
        assert (await found("seven points"))[POINTS] == "?"
        base.git("reset", "--quiet", "--hard", start)
        assert (await found("sleeps by day"), (await found("seven points"))[POINTS]) == ({}, "⚡")

    with_agent(base, work)


def test_two_clones_share_a_chroma_server_and_see_only_their_own_text(
    base, server, program, tmp_path, monkeypatch
):
    base.configure(f"embedding: {{provider: compatible, model: bag}}{TREES}")
    base.git("clone", "--quiet", ".", tmp_path / "clone")
    clone, port = Repo(tmp_path / "clone"), str(free_port())
    base.chunk("idea_ours", "The owl sleeps by day.")
    clone.chunk("idea_theirs", "The bat sleeps by day.")
    monkeypatch.setenv("FANO_CHROMA_URL", f"http://127.0.0.1:{port}")
    command = [program("chroma"), "run", "--path", tmp_path / "chroma", "--host", "127.0.0.1", "--port", port]
    with serving(command, f"http://127.0.0.1:{port}/api/v2/heartbeat"):
        ours = ids(base, "sleeps by day")
        server.requests.clear()
        clone.fano("index")
        assert [request["input"] for request in server.requests] == [["The bat sleeps by day."]]
        theirs = ids(clone, "sleeps by day")
    assert (set(ours) - set(theirs), set(theirs) - set(ours)) == ({"idea_ours"}, {"idea_theirs"})


def test_a_small_word_counts_when_it_is_a_name(repo):
    for month in ("March", "May", "June"):
        repo.chunk(f"idea_{month}", f"The committee met in {month}.")
    assert keywords.terms("What may the WHO do in May?") == ["may", "who"]
    assert ids(repo, "What happened in May?")[0] == "idea_May"
