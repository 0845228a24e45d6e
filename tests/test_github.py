import re
import subprocess
import time

import pytest
from support.github import NAME, Hub
from support.model_server import finds
from support.repo import FANO, chat, path_of

from fano_git.github import markdown

POINTS = "The Fano plane has seven points and seven lines."
STEINER = f"Since t{POINTS[1:-1]}, the Fano plane is a Steiner triple system."
FACTS = [
    "The [7,4] Hamming code corrects any single-bit error.",
    "The automorphism group of the Fano plane has order 168.",
    "The E8 lattice has exactly 240 shortest vectors.",
    "The binary Golay code has 759 words of weight 8.",
]


@pytest.fixture
def hub(repo, monkeypatch):
    with Hub(repo) as running:
        for name, value in {"API_URL": running.address, "REPOSITORY": NAME, "TOKEN": "token"}.items():
            monkeypatch.setenv(f"GITHUB_{name}", value)
        yield running


def transcript(*replies):
    return "".join(f"## User\n\nGo\n\n## Assistant\n\n{reply}\n\n" for reply in replies)


def backlog(hub, size=1, open_at_once=5):
    settings = f"github: {{max_chunks_per_pull_request: {size}, max_open_pull_requests: {open_at_once}}}"
    hub.author.write("knowledge/fano.yaml", settings)
    hub.author.outside(
        "the répo/knowledge/threads/export.json", [chat(f"Go {n}", fact) for n, fact in enumerate(FACTS)]
    )
    hub.push()


def rate_on_the_web(clone, insight, old, new):
    path = clone.insights()[insight]["path"]
    clone.write(path, clone.read(path).replace(f"rating: {old}", f"rating: {new}", 1))
    clone.commit()


def test_from_a_pushed_conversation_to_a_cascade_on_main(hub):
    hub.author.write("knowledge/threads/chat.md", transcript(f"{POINTS} {STEINER}"))
    hub.push()
    assert "Opened pull/1" in hub.workflow("extract")
    [pull] = hub.pulls
    branch = pull["head"]["ref"]
    assert all(
        part in pull["body"]
        for part in (f"> {POINTS}", "- Pending: idea", f"/edit/{branch}/knowledge/chunks/")
    )

    reviewed = hub.clone(branch)
    for insight in (POINTS, STEINER):
        rate_on_the_web(reviewed, insight, "", "⚡")
    reviewed.git("push", "--quiet")
    hub.author.write("knowledge/threads/chat.md", transcript(f"{POINTS} {STEINER}", FACTS[0]))
    hub.push()
    assert "No new pull request" in hub.workflow("extract")
    assert hub.remote.git("rev-parse", branch) == reviewed.head()
    assert "### Blessed (2)" in hub.workflow("review", reviewed)

    hub.merge(pull)
    hub.workflow("publish")
    hub.workflow("extract")
    [second] = hub.open
    assert "Hamming" in second["body"]
    assert "Steiner" not in second["body"]
    hub.merge(second)

    demoting = hub.clone()
    assert demoting.insights()[STEINER]["depends_on"] == [demoting.insights()[POINTS]["id"]]
    demoting.git("switch", "--quiet", "--create", "demote")
    rate_on_the_web(demoting, POINTS, "⚡", "✗")
    log = hub.workflow("review", demoting)
    assert re.search(r"^::warning file=knowledge/chunks/\S+,line=\d+,title=cascade::", log, re.MULTILINE)
    assert all(heading in log for heading in ("### Demoted (1)", "### Weakened (1)"))
    demoting.git("push", "--quiet", "origin", "demote:main")
    main = hub.clone()
    hub.workflow("publish", main)
    assert main.insights()[STEINER]["weakened_by"] == [main.insights()[POINTS]["id"]]
    assert "Weakened." in main.read(f"site/c/{main.insights()[STEINER]['id']}/index.html")
    assert (len(main.chunks()), main.json("status")["files_to_adopt"]) == (3, 0)


def test_a_large_import_is_split_capped_and_merges_in_any_order(hub):
    backlog(hub, open_at_once=3)
    head = hub.author.head()
    result = hub.author.json("extract", "--pr")
    assert (len(result["opened"]), result["deferred"]) == (3, 1)
    assert (hub.author.head(), hub.author.dirty()) == (head, [])
    for pull in reversed(hub.open):
        hub.merge(pull)
    hub.author.fano("settle", "--push")
    hub.author.fano("extract", "--pr")
    hub.merge(*hub.open)
    assert sorted(hub.clone().insights()) == sorted(FACTS)


def test_shards_share_out_a_backlog(hub):
    backlog(hub, size=50)
    for shard in ("1/3", "2/3", "3/3"):
        hub.author.fano("extract", "--pr", "--shard", shard)
    assert len(hub.pulls) > 1
    assert sum(pull["body"].count("[rate]") for pull in hub.pulls) == len(FACTS)


def test_two_runs_at_once_cover_each_thread_once(hub):
    backlog(hub, size=50)
    runs = [
        subprocess.Popen([*FANO, "extract", "--pr", *more], cwd=hub.clone().root)
        for more in ([], ["--shard", "1/3"])
    ]
    assert [run.wait() for run in runs] == [0, 0]
    hub.author.fano("extract", "--pr")
    assert sum(pull["body"].count("[rate]") for pull in hub.pulls) == len(FACTS)


def test_a_closed_pull_request_still_covers_its_exchanges_but_a_forks_does_not(hub, server):
    hub.author.configure("llm: {provider: compatible, model: m}")
    server.script = [finds({"insight": POINTS})]
    hub.author.thread("Go", POINTS)
    assert hub.author.json("extract", "--pr", "--offline")["unpushed"] == 1
    hub.push()
    hub.author.fano("extract", "--pr")
    hub.close(hub.pulls[0])
    assert hub.author.json("extract", "--pr")["opened"] == []
    assert len(server.requests) == 1
    hub.author.thread("Go", POINTS, "More", FACTS[0])
    hub.push()
    hub.author.fano("extract", "--pr")
    assert POINTS not in server.prompts[-1]
    hub.close(hub.pulls[1])
    for pull in hub.pulls:
        pull["head"]["repo"] = {"full_name": "stranger/kb"}
    assert len(hub.author.json("extract", "--pr")["opened"]) == 1


def test_a_refused_pull_request_names_the_setting_and_the_next_run_opens_it(hub):
    hub.faults["POST"] = [
        (403, {"message": "GitHub Actions is not permitted to create or approve pull requests."}, {})
    ]
    error = hub.author.fano(
        "extract", "--pr", hub.author.outside("chat.json", chat("Go", POINTS)), status=1
    ).err
    assert all(part in error for part in ("Allow GitHub Actions to create", "/compare/main...fano/extract-"))
    assert hub.author.json("extract", "--pr")["opened"] == ["pull/1"]
    assert (len(hub.branches()), POINTS in hub.pulls[0]["body"]) == (1, True)


def test_rate_limits_are_waited_out_and_a_duplicate_is_found(hub):
    exhausted = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()))}
    hub.faults = {"GET": [(403, {"message": "API rate limit exceeded"}, exhausted)], "POST": []}
    create = hub._create

    def create_and_lose_the_answer(request):
        hub._create = create
        create(request)
        return 403, {"message": "You have exceeded a secondary rate limit."}, {"retry-after": "1"}

    hub._create = create_and_lose_the_answer
    assert hub.author.json("extract", "--pr", hub.author.outside("chat.json", chat("Go", POINTS)))[
        "opened"
    ] == ["pull/1"]
    assert len(hub.pulls) == 1


def test_a_model_without_consent_fails_the_workflow(hub):
    hub.author.write(
        "knowledge/fano.yaml", "llm: {provider: openai, model: m}"
    )  # no key reaches the job either
    hub.push()
    assert "FANO_ALLOW_PROVIDER" in hub.workflow("extract", status=1)


def test_a_protected_main_gets_one_pull_request_for_the_cascade(hub, tower):
    tower.replace("idea_a", "⚡", "?")
    hub.push()
    hub.protect_main()
    assert [tower.json("settle", "--push")["pull_request"] for _ in range(2)] == ["pull/1"] * 2
    hub.merge(*hub.open)
    assert hub.clone().chunks()["idea_b"]["weakened_by"] == ["idea_a"]
    assert tower.json("settle", "--push") == {"commit": None, "pull_request": None}


def test_a_pull_request_fails_only_for_its_own_errors(hub):
    hub.author.chunk("idea_old", "A. B holds. C holds. D holds. E holds.")
    hub.push()
    clone = hub.clone()
    clone.chunk("idea_new", "One.\n\n::add-mask::x ##[error]y")
    log = hub.workflow("review", clone, status=1)
    assert [line.partition(",")[0] for line in log.splitlines() if line.lstrip().startswith("::")] == [
        f"::error file={path_of('idea_new')}"
    ]
    assert "##[" not in log


def test_a_rewording_shows_all_that_it_weakens_even_without_a_stamp(tower):
    tower.replace("idea_a", "holds", "fails")
    changes = {kind: ids for kind, ids in tower.json("diff", "HEAD").items() if ids}
    assert changes == {"reworded": ["idea_a"], "weakened": ["idea_a", "idea_b", "idea_c"]}


def test_text_from_chats_does_nothing_on_github():
    text = markdown.inert(
        "@team fixes #12, closes GH-3 ![x](https://host.invalid/i.png) <img src=x> --> &#64;a"
    )
    assert not re.search(r"@\w|#\d|GH-\d|://|(?<!\\)[\[<&]|-->", text)


@pytest.mark.parametrize(
    ("given", "recorded"),
    [
        ("git+https://u:p@host.invalid/fano@abc", "git+https://host.invalid/fano@abc"),
        ("https://host.invalid/f", "git+https://host.invalid/f"),
    ],
)
def test_init_records_where_fano_comes_from(repo, given, recorded):
    assert "no address to install fano from" in repo.fano("init").err
    assert repo.json("init", "--install-from", given)["warnings"] == []
    assert repo.read(".github/fano-source.txt").endswith(f"fano-git @ {recorded}\n")
    assert "takes a URL" in repo.fano("init", "--install-from", "fano-git", status=1).err


def test_overlapping_branches_left_by_two_cancelled_runs_are_sorted_out(hub):
    backlog(hub, size=50)
    hub.faults["POST"] = [(401, {"message": "Bad credentials"}, {})]
    hub.author.fano("extract", "--pr", status=1)
    hub.remote.git("branch", "fano/extract-twin", *hub.branches())
    hub.author.fano("extract", "--pr")
    assert [pull["head"]["ref"] for pull in hub.pulls] == hub.branches() == ["fano/extract-twin"]


def test_a_rating_made_on_a_branch_merges_with_the_stamp_made_on_main(hub):
    hub.author.fano("extract", hub.author.outside("chat.json", chat("Go", POINTS)))
    rate_on_the_web(hub.author, POINTS, "", "⚡")
    hub.push()
    rate_on_the_web(hub.author, POINTS, "⚡", "✗")
    assert hub.author.json("settle", "--push")["commit"]
    hub.push()
    assert hub.clone().insights()[POINTS]["rating"] == "✗"
