"""Real `git commit` and `git merge`, through the real pre-commit framework."""

import os
import shutil
from pathlib import Path

import pytest
from support.repo import FANO, PROJECT, Repo, path_of

LONG = "One holds. Two holds. Three holds. Four holds."
# Neither fano nor its Python is here, as in an editor's git client.
BARE_PATH = {"PATH": os.pathsep.join([str(Path(shutil.which("git")).parent), os.defpath])}


def commit(repo, *options, status=0, stage=True):
    if stage:
        repo.git("add", "--all")
    result = repo.run("git", "commit", "--message", "Review", *options, status=status, env=BARE_PATH)
    return result.out + result.err


def test_blessing_by_hand_commits_at_the_first_try_and_warnings_show(repo):
    repo.chunk("idea_a", "It might hold.", rating="⚡")
    repo.chunk("idea_b", pending_dependencies="['idea_a: It might hold.']")
    assert '"might" hedges' in commit(repo)
    assert repo.dirty() == []


def test_the_staged_text_is_blocked_though_the_file_was_mended(repo):
    repo.chunk("idea_a", LONG)
    repo.git("add", "--all")
    repo.chunk("idea_a")
    assert f"{path_of('idea_a')}:4: error: 4 sentences" in commit(repo, status=1, stage=False)
    commit(repo, "--all", stage=False)


def test_demoting_rewrites_dependents_and_blessing_restores_them_exactly(tower):
    original = "\ufeff" + tower.read(path_of("idea_b")).replace("\n", "\r\n")
    tower.write(path_of("idea_b"), original)
    tower.replace("idea_a", "⚡", "?")
    output = commit(tower, status=1)
    assert "2 chunks weakened" in output
    assert "commit again" in output
    commit(tower)
    dependent = tower.chunks()["idea_b"]
    assert (dependent["depends_on"], dependent["weakened_by"]) == ([], ["idea_a"])
    assert tower.foundations()["idea_c"] == "weakened"
    tower.replace("idea_a", "?", "⚡")
    assert "2 chunks restored" in commit(tower, status=1)
    commit(tower)
    assert tower.read(path_of("idea_b")) == original


def test_a_commit_that_only_deletes_cascades(tower):
    tower.git("rm", "--quiet", path_of("idea_a"))
    assert "2 chunks weakened" in commit(tower, status=1)
    commit(tower)
    assert tower.chunks()["idea_b"]["pending_dependencies"] == ["idea_a: Claim idea_a holds."]


@pytest.mark.parametrize("stamped", [False, True], ids=["never stamped", "stamp removed"])
def test_rewording_weakens_until_confirmed(tower, stamped):
    if stamped:
        tower.fano("rate", "idea_a", "blessed")
    tower.chunk("idea_a", "The opposite holds.", rating="⚡")
    assert "fano confirm idea_a" in commit(tower, status=1)
    commit(tower)
    assert set(tower.foundations().values()) == {"weakened"}
    assert len(tower.json("confirm", "idea_a")["restored"]) == 3


def branch(repo, edit):
    repo.git("switch", "--quiet", "--create", "other")
    edit()
    repo.commit()
    repo.git("switch", "--quiet", "main")


@pytest.mark.parametrize("hooks", [[], ["--no-verify"]], ids=["with hooks", "without"])
def test_building_on_a_chunk_that_another_branch_demoted(tower, hooks):
    branch(tower, lambda: tower.chunk("idea_d", rating="⚡", depends_on="idea_c"))
    tower.fano("rate", "idea_c", "discard")
    result = tower.run("git", "merge", "--no-edit", *hooks, "other", env=BARE_PATH)
    assert ("fano cascade" in result.out + result.err) == (not hooks)
    assert (tower.foundations()["idea_d"], tower.dirty()) == ("weakened", [])


def test_a_merge_is_blocked_by_a_cycle_that_neither_side_had(tower):
    tower.chunk("idea_x", rating="⚡")
    tower.commit()
    branch(tower, lambda: tower.chunk("idea_x", rating="⚡", depends_on="idea_c"))
    tower.chunk("idea_a", rating="⚡", depends_on="idea_x")
    tower.commit()
    result = tower.run("git", "merge", "--no-edit", "other", status=1)
    assert "rest on each other" in result.out + result.err


def test_a_merge_is_not_blamed_for_the_other_sides_errors(tower):
    branch(tower, lambda: tower.chunk("idea_x", LONG))
    tower.git("merge", "--no-ff", "--no-edit", "other")
    assert "idea_x" in tower.chunks()


def test_no_cascade_runs_while_a_conflict_is_settled(tower):
    branch(tower, lambda: tower.replace("idea_a", "⚡", "?"))
    tower.replace("idea_a", "⚡", "x")
    tower.commit()
    tower.run("git", "merge", "other", status=1)
    assert "conflict markers" in commit(tower, status=1)
    tower.chunk("idea_a", rating="?")
    commit(tower)
    assert (tower.foundations()["idea_b"], tower.dirty()) == ("weakened", [])


def test_init_keeps_the_hooks_that_are_there(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init", "--quiet")
    theirs = "# ours\nrepos:\n- repo: local\n  hooks:\n"
    theirs += "  - {id: a, name: their check, entry: git --version, language: system}\n"
    repo.write(".pre-commit-config.yaml", theirs + "fail_fast: false\n")
    repo.commit()
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho their script\n").chmod(0o755)
    repo.fano("init")
    assert repo.read(".pre-commit-config.yaml").startswith(theirs)
    repo.chunk("idea_a", LONG)
    output = commit(repo, status=1)
    assert all(part in output for part in ("their script", "their check", "4 sentences"))


def test_init_leaves_a_hooks_path_alone_and_says_what_to_add(repo):
    repo.git("config", "core.hooksPath", ".husky")
    assert "sh hooks/fano-hook check" in repo.fano("init").err


def test_another_repository_can_use_the_published_hooks(repo, tmp_path):
    source = Repo(tmp_path / "fano")
    shutil.copytree(PROJECT / "hooks", source.root / "hooks")
    shutil.copy(PROJECT / ".pre-commit-hooks.yaml", source.root)
    source.git("init", "--quiet")
    source.commit()
    hooks = "[{id: fano-check}, {id: fano-cascade}]"
    repo.write(
        ".pre-commit-config.yaml",
        f"repos:\n- repo: {source.root.as_uri()}\n  rev: '{source.head()}'\n  hooks: {hooks}\n",
    )
    repo.git("rm", "-r", "--quiet", "hooks")
    repo.git("config", "--unset", "fano.python")
    repo.chunk("idea_a", LONG)
    assert "4 sentences" in commit(repo, status=1)


def test_a_commit_that_changes_no_chunk_is_not_held_up_by_an_old_cascade(tower):
    tower.replace("idea_a", "⚡", "x")
    tower.commit()
    tower.write("notes.txt", "Unrelated.")
    assert "Run `fano cascade`" in commit(tower)


def on_two_branches(repo, ours, theirs, status=0):
    """Each side's command is run by another reviewer, and then the two are merged."""
    repo.chunk("idea_a")
    repo.chunk("idea_b")
    repo.commit()
    repo.git("branch", "theirs")
    for name, command in (("Ours", ours), ("Theirs", theirs)):
        repo.run(*FANO, *command.split(), env={"GIT_AUTHOR_NAME": name})
        repo.git("switch", "--quiet", "theirs" if name == "Ours" else "-")
    repo.run("git", "merge", "--no-edit", "theirs", status=status)


@pytest.mark.parametrize("theirs", ["rate idea_a blessed", "rate idea_a discard --vote -m No"])
def test_votes_from_two_branches_merge_by_themselves(repo, theirs):
    on_two_branches(repo, "rate idea_a blessed", theirs)
    chunk, disputed = repo.chunks()["idea_a"], "discard" in theirs
    assert (chunk["rating"], [each["reviewer"] for each in chunk["reviews"]]) == ("⚡", ["Ours", "Theirs"])
    assert (len(repo.json("list", "--disputed")), "disputed" in repo.fano("context").out) == (
        disputed,
        disputed,
    )


def test_two_different_ratings_still_conflict_and_no_vote_is_lost(repo):
    on_two_branches(repo, "rate idea_a blessed", "rate idea_a discard", status=1)
    text = repo.read("knowledge/chunks/idea_a.md")
    assert "<<<<<<<" in text and all(f"reviewer: {name}" in text for name in ("Ours", "Theirs"))
    assert "conflict markers" in repo.fano("show", "a", status=1).err


def test_a_merged_chunk_that_a_conflict_brought_back_is_noticed(repo):
    on_two_branches(repo, "merge idea_a idea_b", "rate idea_b discard", status=1)
    repo.commit()
    assert "was merged into idea_a" in repo.fano("check").out
