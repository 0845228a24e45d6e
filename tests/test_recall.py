import json

import pytest
from support.terminal import spawn

from fano_git.core.chunk import Chunk
from fano_git.core.ideas import recall_confidence
from fano_git.recall.cloze import cloze


def confidences(repo):
    return {idea["idea_id"]: idea["confidence"] for idea in repo.json("list", "--format", "ideas")}


def due(repo):
    return [card["id"] for card in repo.json("recall")]


@pytest.mark.parametrize(
    ("passes", "attempts", "level"),
    [
        (0, 0, "unknown"),
        (0, 1, "low"),
        (49, 100, "low"),
        (1, 2, "medium"),
        (4, 5, "medium"),
        (81, 100, "high"),
    ],
)
def test_confidence_is_earned(passes, attempts, level):
    assert recall_confidence(passes, attempts) == level


@pytest.mark.parametrize(
    ("text", "fields", "prompt"),
    [
        ("Water boils at 100°C.", {}, "Water boils at _____°C."),
        ("A perfect code is a tiling.", {"type": "definition"}, "A _____ is a tiling."),
        (
            "The Fano plane is its own dual plane.",
            {"tags": ("fano-plane",)},
            "The _____ is its own dual plane.",
        ),
        ("Mitochondria make $ATP_4$ for mitochondria.", {}, "_____ make $ATP_4$ for _____."),
        ("$e = mc^2$.", {}, "_____."),
    ],
)
def test_the_key_term_is_blanked_wherever_it_stands(text, fields, prompt):
    assert cloze(Chunk(text, "idea_a", **fields))[0] == prompt


def test_foundations_come_first_and_weakened_chunks_never(repo):
    repo.chunk("idea_a", rating="⚡", depends_on="idea_z")
    repo.chunk("idea_z", rating="⚡")
    repo.chunk("idea_weak", rating="⚡", weakened_by="idea_gone")
    repo.chunk("idea_unrated")
    repo.chunk("idea_discarded", rating="x", extracted_by="neutral")
    assert due(repo) == ["idea_z", "idea_a"]
    assert "weakened" in repo.fano("recall", "--record", "idea_weak", "pass", status=1).err


def test_a_card_rests_after_an_attempt_and_comes_back_when_due(tower, monkeypatch):
    assert tower.json("recall", "--record", "idea_a", "pass")["confidence"] == {"idea_a": "high"}
    [log] = tower.git("show", "--name-only", "--format=").split()
    assert log.startswith("knowledge/recall/reviewer-")
    assert due(tower) == ["idea_b", "idea_c"]
    with monkeypatch.context() as other:
        other.setenv("GIT_AUTHOR_NAME", "Second Reviewer")
        assert len(due(tower)) == 3
    tower.write(log, json.dumps({"time": "2020-01-01", "id": "idea_a", "passed": True}))
    assert due(tower)[0] == "idea_a"
    tower.write(log, "\n{oops")
    assert f"{log}:2" in tower.fano("recall", "--json", status=1).err


def test_two_branches_that_both_practised_merge_cleanly(tower):
    tower.git("switch", "--quiet", "--create", "other")
    tower.fano("recall", "--record", "idea_a", "pass")
    tower.git("switch", "--quiet", "main")
    tower.fano("recall", "--record", "idea_a", "fail")
    tower.git("merge", "--no-edit", "other")
    assert confidences(tower) == {"idea_a": "medium", "idea_b": "unknown", "idea_c": "unknown"}


def test_practice_in_a_terminal_keeps_its_attempts_on_ctrl_c(repo):
    for name in "abc":
        repo.chunk(f"idea_{name}", "The plane has seven points.", rating="⚡")
    repo.commit()
    child = spawn(repo, "recall")
    for seen, typed in [
        ("has _____ points.*see it", "7\n"),
        ("Right.*see it", "\n"),
        (r"Answer: seven.*uit", "n"),
        ("see it", "\x03"),
    ]:
        child.expect(seen)
        child.send(typed)
    child.expect("1 right of 2 attempts")
    assert confidences(repo) == {"idea_a": "high", "idea_b": "low", "idea_c": "unknown"}
