"""`rate`, `confirm` and `merge`, and `why`, `impact` and `log`."""

import pytest
from support.repo import chat, path_of

from fano_git.api import Knowledge

POINTS = "The Fano plane has seven points and seven lines."


def test_rating_cascades_and_commits_in_one_step(tower):
    original = tower.read(path_of("idea_b"))
    assert tower.json("rate", "a", "✗", "--reason", "A counterexample: 7")["weakened"] == ["idea_b", "idea_c"]
    assert tower.git("show", "--name-only", "--format=").split() == [path_of("idea_a"), path_of("idea_b")]
    assert tower.chunks()["idea_a"]["reviews"] == [
        {"reviewer": "Reviewer", "rating": "✗", "reason": "A counterexample: 7"}
    ]
    assert tower.json("rate", "a", "blessed")["restored"] == ["idea_b", "idea_c"]
    assert (tower.read(path_of("idea_b")), tower.dirty()) == (original, [])
    assert tower.json("rate", "a", "blessed")["commit"] is None


def test_a_vote_decides_nothing_and_can_dispute(tower, monkeypatch):
    tower.fano("rate", "idea_a", "blessed")
    assert not tower.chunks()["idea_a"]["is_disputed"]
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Second Reviewer")
    assert tower.json("rate", "idea_a", "discard", "--vote")["weakened"] == []
    chunk = tower.chunks()["idea_a"]
    assert (chunk["rating"], chunk["is_disputed"], len(chunk["reviews"])) == ("⚡", True, 2)


def test_an_edited_dependent_stops_a_rating_whole(tower):
    tower.replace("idea_b", "owner: me", "owner: you")
    assert path_of("idea_b") in tower.fano("rate", "idea_a", "discard", status=1).err
    assert tower.dirty() == [f" M {path_of('idea_b')}"]


def test_blessing_links_what_waited_by_id_or_by_description(repo):
    repo.chunk("idea_a", POINTS)
    repo.chunk("idea_b", pending_dependencies="['idea_a: its text']")
    repo.chunk(
        "idea_c",
        pending_dependencies="[the Fano plane has 7 points and 7 lines, the Fano plane is self-dual]",
    )
    repo.commit()
    assert repo.json("rate", "idea_a", "⚡")["linked"] == [["idea_b", "idea_a"], ["idea_c", "idea_a"]]
    assert repo.foundations() == {"idea_a": "solid", "idea_b": "solid", "idea_c": "pending"}


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize("command", ["rate", "cascade", "resolve"])
def test_demoting_rewording_and_blessing_does_not_launder_new_words(tower, stamped, command):
    if stamped:
        tower.fano("rate", "idea_a", "blessed")
    tower.fano("rate", "idea_a", "discard")
    tower.replace("idea_a", "holds", "fails")
    if command != "rate":
        tower.replace("idea_a", "\nrating: ✗", "\nrating: ⚡")
    tower.commit()
    tower.fano(command, *(["idea_a", "blessed"] if command == "rate" else []))
    assert tower.chunks()["idea_b"]["depends_on"] == ["idea_a"]
    assert set(tower.foundations().values()) == {"weakened"}


def test_rating_leaves_other_reviews_as_they_were_typed(repo):
    theirs = "reviews:\n  - reviewer: Other  # lead\n    rating: blessed\n    link: kept\n"
    repo.write(path_of("idea_a"), f"---\nid: idea_a\n{theirs}---\nIt holds.\n")
    repo.commit()
    repo.fano("rate", "idea_a", "x")
    assert theirs in repo.read(path_of("idea_a"))


@pytest.mark.parametrize("typed", ["idea_a", "idea_a, idea_z  # both", "\n  - idea_a\n  - idea_z"])
def test_a_list_typed_by_hand_comes_back_as_it_was(tower, typed):
    tower.chunk("idea_z", rating="⚡")
    original = tower.chunk(
        "idea_b", depends_on=typed, pending_dependencies="\n  - Lemma: see #12"
    ).read_bytes()
    tower.commit()
    for rating in ("discard", "blessed"):
        tower.fano("rate", "idea_a", rating)
    assert tower.read(path_of("idea_b")) == original.decode()


def test_blessing_does_not_close_a_cycle(tower):
    tower.fano("rate", "idea_a", "x")
    tower.chunk("idea_a", rating="x", depends_on="idea_c")
    tower.commit()
    assert "idea_a -> idea_c -> idea_b -> idea_a" in tower.fano("rate", "idea_a", "blessed", status=1).err


def test_confirming_waits_until_the_fall_is_committed(tower):
    tower.replace("idea_a", "⚡", "x")
    assert path_of("idea_a") in tower.fano("confirm", "idea_b", status=1).err
    tower.commit()
    assert tower.json("confirm", "idea_b")["dropped"] == ["idea_a"]


def test_cascade_stamps_the_committed_words_and_not_an_edit(tower):
    tower.replace("idea_b", "holds", "fails")
    assert tower.json("cascade")["reworded"] == ["idea_b"]
    assert all(chunk["blessed_as"] for chunk in tower.chunks().values())
    assert tower.foundations() == {"idea_a": "solid", "idea_b": "weakened", "idea_c": "weakened"}
    assert tower.json("cascade")["changed"] == []


@pytest.mark.parametrize("cascaded", [True, False])
def test_confirming_drops_a_fallen_foundation(tower, cascaded):
    tower.replace("idea_a", "⚡", "x")
    if cascaded:
        tower.fano("cascade")
    tower.commit()
    assert "still weakened" in tower.fano("confirm", "idea_c").out
    assert tower.json("confirm", "idea_b")["restored"] == ["idea_b", "idea_c"]
    assert tower.foundations()["idea_c"] == "solid"
    assert "# my reason" in tower.read(path_of("idea_b"))


def test_merging_repoints_dependents_and_keeps_the_source_findable(tower):
    [old] = tower.json("extract", tower.outside("chat.json", chat("Go", POINTS)))["chunks"]
    tower.fano("rate", old["id"], "blessed")
    tower.chunk("idea_d", rating="⚡", depends_on=old["id"])
    tower.commit()
    assert tower.json("merge", "idea_a", old["id"])["weakened"] == []
    keeper = tower.json("show", old["id"])
    assert (keeper["id"], keeper["dependents"], keeper["merged_from"][0]["quote"]) == (
        "idea_a",
        ["idea_b", "idea_d"],
        POINTS,
    )
    assert tower.json("log", old["id"])[-1]["changes"] == ["merged into idea_a"]
    assert tower.json("extract", "--redo", old["source_thread_id"])["chunks"] == []
    assert (tower.json("check")["findings"], tower.dirty()) == ([], [])


def test_a_branch_that_built_on_a_merged_chunk_is_repointed_by_the_cascade(tower):
    tower.chunk("idea_twin", rating="⚡")
    tower.commit()
    tower.fano("merge", "idea_a", "idea_twin")
    tower.chunk("idea_d", depends_on="idea_twin")
    tower.fano("cascade")
    assert tower.chunks()["idea_d"]["depends_on"] == ["idea_a"]


@pytest.mark.parametrize(
    ("keep", "duplicate", "cause"),
    [
        ("idea_c", "idea_a", "close a cycle"),
        ("idea_unrated", "idea_a", "Bless idea_unrated first"),
        ("idea_weak", "idea_a", "would weaken"),
        ("idea_a", "a", "into itself"),
    ],
)
def test_a_merge_that_would_do_harm_is_refused(tower, keep, duplicate, cause):
    tower.chunk("idea_unrated")
    tower.chunk("idea_weak", rating="⚡", weakened_by="idea_gone")
    tower.commit()
    assert cause in tower.fano("merge", keep, duplicate, status=1).err
    assert tower.dirty() == []


def test_why_goes_down_to_quotes_assumptions_and_causes(tower):
    tower.chunk("idea_a", rating="⚡", assumed="true", quote="the very words", depends_on="idea_gone")
    shown = tower.fano("why", "idea_c").out
    assert all(part in shown for part in ('"the very words"', "idea_gone is missing", "1 assumption: idea_a"))
    assert [step["id"] for step in tower.json("why", "idea_c")["tree"]] == [
        "idea_c",
        "idea_b",
        "idea_a",
        "idea_gone",
    ]


def test_impact_lists_all_that_would_fall(tower):
    tower.chunk("idea_w", pending_dependencies="['idea_a: its text']")
    result = tower.json("impact", "idea_a")
    assert (result["direct"], result["indirect"], result["waiting"]) == (["idea_b"], ["idea_c"], ["idea_w"])


def test_log_follows_the_id_through_a_move_a_merge_and_a_deletion(tower):
    tower.git("switch", "--quiet", "--create", "other")
    tower.git("mv", path_of("idea_b"), path_of("moved"))
    tower.replace("moved", "Claim idea_b holds", "Wholly other words")
    tower.commit()
    tower.git("switch", "--quiet", "main")
    tower.git("merge", "--no-ff", "--no-verify", "--no-edit", "other")
    tower.fano("rate", "idea_a", "x")
    tower.git("rm", "--quiet", path_of("moved"))
    tower.commit()
    assert [event["changes"] for event in tower.json("log", "idea_b")] == [
        ["added: Claim idea_b holds.", "blessed", "rests on idea_a"],
        ["reworded: Wholly other words.", f"moved to {path_of('moved')}"],
        ["weakened by idea_a"],
        ["deleted"],
    ]


@pytest.fixture
def waiting(repo):
    repo.chunk("idea_p", "The drug lowers blood pressure.")
    repo.chunk("idea_q", rating="⚡", pending_dependencies="['idea_p: The drug lowers blood pressure.']")
    repo.commit()
    return repo


def doubted(repo):
    return [each["message"] for each in repo.json("check")["findings"] if each["rule"] == "doubt"]


def test_a_premise_that_was_reversed_while_it_waited_is_linked_only_by_a_person(waiting):
    waiting.replace("idea_p", "lowers", "raises")
    waiting.commit()
    decision = waiting.json("rate", "idea_p", "blessed")
    assert (decision["linked"], decision["doubted"]) == ([], ["idea_q"])
    waiting.fano("resolve")
    assert waiting.foundations()["idea_q"] == "pending" and "now says otherwise" in doubted(waiting)[0]
    assert waiting.json("confirm", "idea_q")["linked"] == [["idea_q", "idea_p"]]


def test_a_discarded_premise_puts_what_waits_for_it_in_doubt(waiting):
    assert "1 chunk in doubt: idea_q" in waiting.fano("rate", "idea_p", "discard").out
    assert "it waits for idea_p, which is discarded" in waiting.fano("why", "idea_q").out
    assert [chunk.id for chunk in Knowledge(waiting.root).review_queue()] == ["idea_q"]
    assert waiting.json("diff", "HEAD^")["doubted"] == ["idea_q"]
    waiting.fano("site", "build")
    assert "in doubt" in waiting.read("site/c/idea_q/index.html") and "idea_p" not in waiting.read(
        "site/graph.json"
    )
    assert "IN DOUBT" in waiting.fano("ask", "Claim idea_q holds?").out
    assert (waiting.json("confirm", "idea_q")["foundation"], doubted(waiting)) == ("solid", [])


def test_two_blessed_claims_that_conflict_are_in_doubt(repo):
    old = repo.json("add", "Liquid nitrogen boils at 90 K.")["id"]
    repo.fano("rate", old, "blessed")
    new = repo.json("add", "Liquid nitrogen boils at 77 K.")["id"]
    assert repo.json("rate", new, "blessed")["doubted"] == sorted([old, new])
    assert len(doubted(repo)) == repo.fano("context").out.count("it conflicts with") == 2
    assert repo.json("search", "nitrogen")["hits"][0]["trust"] == "blessed, solid, in doubt"
    assert "No longer a doubt" in repo.fano("confirm", old).out and doubted(repo) == []


def test_claims_that_can_both_hold_raise_no_doubt_and_a_fall_dismisses_none(repo):
    repo.chunk("idea_a", "Python 3.11 was released in 2022.", rating="⚡")
    repo.chunk("idea_b", "Python 3.12 was released in 2023.", rating="⚡", conflicts_with="[idea_a]")
    assert doubted(repo) == []
    repo.chunk("idea_x", rating="✗")
    claim = "Python 3.11 was released in 2021."
    repo.chunk("idea_c", claim, rating="⚡", conflicts_with="[idea_a]", weakened_by="[idea_x]")
    repo.commit()
    assert (repo.json("confirm", "idea_c")["foundation"], len(doubted(repo))) == ("solid", 2)


def test_a_merge_does_not_rest_claims_on_the_opposite_of_their_foundation(repo):
    repo.chunk("idea_a", "The enzyme needs magnesium ions.", rating="✗")
    repo.chunk("idea_k", "The enzyme does not need magnesium ions.", rating="⚡")
    repo.chunk("idea_b", rating="⚡", weakened_by="[idea_a]")
    repo.commit()
    assert "contradicts" in repo.fano("merge", "idea_k", "idea_a", status=1).err
    repo.fano("confirm", "idea_b")
    repo.fano("merge", "idea_k", "idea_a")


def test_context_marks_what_rests_on_an_assumption(repo):
    repo.chunk("idea_flat", "Space is flat.", rating="⚡", assumed="true")
    repo.chunk("idea_sum", "A triangle's angles sum to 180 degrees.", rating="⚡", depends_on="[idea_flat]")
    assert "180 degrees. (rests on an assumption)" in repo.fano("context", "triangle").out


def test_votes_are_not_united_across_two_chunks_that_git_took_for_one(repo):
    def version(name, chunk_id, *reviewers):
        votes = "".join(f"  - {{reviewer: {each}, rating: ⚡}}\n" for each in reviewers)
        return repo.outside(name, f"---\nid: {chunk_id}\nreviews:\n{votes}---\nIt holds.\n")

    for ours_id, carried in (("idea_other", False), ("idea_a", True)):
        ours = version("ours", ours_id, "Al", "Cy")
        repo.fano(
            "unite-votes", version("base", "idea_a", "Al"), ours, version("theirs", "idea_a", "Al", "Bo")
        )
        assert ("Bo" in ours.read_text(encoding="utf-8")) == carried
