import pytest
from support.repo import chat

from fano_git.store import thread_file

KEY = "sk-" + "Ab1" * 12


def exploration(*pairs, **fields):
    exchanges = [{"role": "explorer", "model": "m", "prompt": a, "response": b} for a, b in pairs]
    return {
        "id": "t1",
        "topic": "Planes",
        "created_at": "2026-01-02T03:04:05.678",
        "exchanges": exchanges,
    } | fields


def stored(repo):
    return thread_file.parse(repo.thread_text())


def test_importing_again_changes_nothing(repo):
    path = repo.outside("chats.json", [chat("A", "B", "C", "D"), chat("A", "B")])
    first = repo.json("import", path)
    assert [(each["prompts"], each["replies"]) for each in first["threads"]] == [(2, 2), (1, 1)]
    assert len({each["id"] for each in first["threads"]}) == 2
    again = repo.json("import", path)
    assert [each["id"] for each in again["threads"]] == [each["id"] for each in first["threads"]]
    assert (again["commit"], repo.dirty()) == (None, [])


def test_a_conversation_continues_only_a_thread_that_is_wholly_its_prefix(repo):
    first = repo.thread("A", "B", "C")
    assert repo.thread("A", "B", "C", "D", "E", "F") == first
    assert repo.thread("A", "B\u200b", "C", "D") == first
    assert len(stored(repo).exchanges) == 3
    assert repo.thread("A", "B", "C", "other") != first


def test_a_new_branch_is_appended_so_that_quotes_keep_their_numbers(repo):
    repo.fano("import", repo.outside("t.json", exploration(("A", "B"), ("C", "D"))))
    repo.fano("import", repo.outside("t.json", exploration(("A", "B"), ("C2", "D2"))))
    assert [exchange.reply for exchange in stored(repo).exchanges] == ["B", "D", "D2"]


def test_an_exploration_keeps_its_id_roles_and_extraction_state(repo):
    repo.fano(
        "import",
        repo.outside("t.json", exploration(("A", "B"), chunks_extracted=True, extraction_note="None")),
    )
    thread = stored(repo)
    assert (thread.id, thread.created_at, thread.waiting) == ("raw_t1", "2026-01-02T03:04:05Z", False)
    assert (thread.exchanges[0].role, thread.extraction_note) == ("explorer", "None")


def test_an_exploration_with_no_exchanges_is_kept(repo):
    repo.fano("extract", repo.outside("t.json", exploration()))
    assert (
        stored(repo).extraction_note == "No insights: there is no reply, other than errors, to extract from."
    )


def test_a_thread_that_grows_on_main_merges_with_its_extraction(repo):
    repo.fano("import", repo.outside("t.json", exploration(("A", "B"))))
    repo.git("switch", "--quiet", "--create", "extraction")
    repo.fano("extract")
    repo.git("switch", "--quiet", "main")
    repo.fano("import", repo.outside("t.json", exploration(("A", "B"), ("C", "D"), updated_at="2026-02-01")))
    repo.git("merge", "--no-verify", "--no-edit", "extraction")
    thread = stored(repo)
    assert (thread.exchanges_extracted, len(thread.exchanges), thread.waiting) == (1, 2, True)


@pytest.mark.parametrize(
    ("options", "ids"), [(["--match", "OCTONION"], ["raw_b"]), (["--since", "2026-06-01"], ["raw_a"])]
)
def test_choosing_from_an_export(repo, options, ids):
    export = [
        exploration(("A", "B"), id="a", updated_at="2026-07-01"),
        exploration(("A", "octonions"), id="b"),
    ]
    assert [
        each["id"] for each in repo.json("import", repo.outside("t.json", export), *options)["threads"]
    ] == ids


@pytest.mark.parametrize("command", ["import", "extract"])
def test_a_dry_run_changes_nothing(repo, command):
    head = repo.head()
    assert (
        "Would import 1 new thread"
        in repo.fano(command, repo.outside("t.json", chat("A", "B")), "--dry-run").out
    )
    assert (repo.head(), repo.dirty()) == (head, [])


def test_secrets_never_reach_git(repo):
    export = [
        exploration((f"Use {KEY}", f"I used {KEY}"), topic=KEY),
        {"id": "c", "insight": f"The key is {KEY}."},
    ]
    repo.fano("import", repo.outside("t.json", export))
    history = repo.git("log", "--patch")
    assert "[REDACTED]" in history
    assert KEY[3:].lower() not in history.lower()


def test_a_bad_file_is_reported_and_the_rest_go_in(repo):
    result = repo.fano("import", repo.root / "absent.json", repo.outside("t.json", chat("A", "B")), status=1)
    assert "absent.json: cannot be read" in result.err
    assert stored(repo).exchanges[0].said == ("A", "B")


def test_a_dropped_export_is_adopted_and_set_aside(repo):
    repo.write(
        "knowledge/threads/export.json",
        '{"account": "PRIVATE", "messages": [{"role": "user", "content": "A"}]}',
    )
    repo.fano("extract")
    assert (stored(repo).topic, repo.dirty()) == ("A", [])
    assert "PRIVATE" not in repo.git("log", "--patch")
    assert "PRIVATE" in next((repo.root / ".git/fano/adopted").rglob("export.json")).read_text()


def test_titles_cannot_choose_where_a_file_goes(repo):
    export = exploration(("A", "B"), id="../../x", topic="../CON: \x1b[31mÉté?")
    [thread] = repo.json("import", repo.outside("t.json", export))["threads"]
    assert thread["path"].split("/")[-1].startswith("con-31mete-")
    assert "\x1b" not in repo.fano("list", "--threads").out


RECORDS = """\
- id: c1
  insight: Lines have three points.
  rating: ⚡
  created_at: 2026-01-02 03:04:05
- id: c2
  insight: One holds. Two holds. Three holds. Four holds.
  rating: ?
  depends_on: [c1, gone]
  source_thread_id: t1
  is_disputed: true
"""


def test_existing_claims_keep_their_ids_ratings_and_edges(repo):
    path = repo.outside("claims.yaml", RECORDS)
    repo.fano("import", path)
    first, second = (repo.chunks()[name] for name in ("c1", "c2"))
    assert (first["rating"], first["created_at"]) == ("⚡", "2026-01-02T03:04:05Z")
    assert (second["rating"], second["monolithic"], second["is_disputed"]) == ("?", True, True)
    assert (second["depends_on"], second["pending_dependencies"]) == (
        ["c1"],
        ["gone: (not in this repository)"],
    )
    assert repo.json("import", path)["commit"] is None


def test_an_edge_to_an_unknown_id_links_when_that_chunk_arrives(repo):
    repo.fano("import", repo.outside("claims.yaml", RECORDS))
    repo.fano("import", repo.outside("more.json", {"id": "gone", "insight": "It is here.", "rating": "⚡"}))
    assert repo.json("resolve")["linked"] == [["c2", "gone"]]


def test_ideas_that_share_an_id_are_both_kept(repo):
    def idea(text):
        fields = {
            "idea_type": "cause",
            "source_raw_input_id": "raw_001",
            "confidence": "unknown",
            "linked": False,
        }
        return [{"idea_id": "idea_001", "idea_text": text, **fields}]

    paths = (
        repo.outside("a.json", idea("Heat melts ice.")),
        repo.outside("b.json", idea("Cold freezes water.")),
    )
    repo.fano("import", *paths)
    chunks = repo.insights()
    assert (chunks["Heat melts ice."]["id"], chunks["Heat melts ice."]["source_thread_id"]) == (
        "idea_001",
        "raw_001",
    )
    assert chunks["Cold freezes water."]["type"] == "cause"
    assert repo.json("import", *paths)["commit"] is None


def test_a_dropped_file_that_git_ignores_is_imported_only_by_name(repo):
    repo.write(".gitignore", "*.private.md\n")
    diary = repo.write("knowledge/threads/diary.private.md", "My salary is modest.")
    assert "git ignores it" in repo.fano("extract").err and repo.json("list", "--threads") == []
    assert len(repo.json("import", diary)["threads"]) == 1


def test_an_imported_claim_loses_no_dependency_and_no_vote(repo):
    claims = [
        {"id": "a", "insight": "A holds.", "dependsOn": ["z"]},
        {"id": "b", "insight": "B holds.", "depends_on": "the base claim is true"},
        {"id": "c", "insight": "C holds.", "reviews": [{"Reviewer": "Ann", "Rating": "discard"}]},
    ]
    assert "Did you mean `depends_on`" in repo.fano("import", repo.outside("c.json", claims), status=1).err
    repo.fano("import", repo.outside("c.json", claims[1:]))
    chunks = repo.chunks()
    assert chunks["b"]["pending_dependencies"] == ["the base claim is true"]
    assert chunks["c"]["reviews"] == [{"reviewer": "Ann", "rating": "✗", "reason": None}]


@pytest.mark.parametrize(
    "text",
    [
        "Me: One?\n\nChatGPT 4o: Yes.\n\nMe: Two?\n\nChatGPT 4o: No.",
        "## User\n\nOne?\n\n## Assistant\n\nYes.\n\n## User:\n\nTwo?\n\n## Assistant\n\nNo.",
    ],
)
def test_a_prompt_is_not_taken_for_a_reply_however_it_is_labelled(repo, text):
    [thread] = repo.json("import", repo.outside("chat.txt", text))["threads"]
    assert (thread["prompts"], thread["replies"]) == (2, 2)
