import sys

import pytest
from support.repo import Repo, chat, path_of

LONG = "One holds. Two holds. Three holds. Four holds."


def found(repo, *options, status=0):
    findings = repo.json("check", *options, status=status)["findings"]
    return [
        (each["path"].rpartition("/")[2], each["line"], each["rule"], each["severity"]) for each in findings
    ]


def staged(repo, status=0):
    repo.git("add", "--all")
    return found(repo, "--staged", status=status)


@pytest.mark.parametrize(
    ("text", "fields", "line", "rule"),
    [
        (LONG, {}, 4, "atomic"),
        (None, {"ratng": "⚡"}, 3, "front-matter"),
        (None, {"rating": "⚡\nrating: x"}, 4, "front-matter"),
        (None, {"depends_on": "idea_never"}, 3, "missing-dependency"),
        (None, {"depends_on": "idea_x"}, 3, "cycle"),
    ],
)
def test_an_error_blocks_only_the_commit_that_introduces_it(tower, text, fields, line, rule):
    tower.chunk("idea_x", text, **fields)
    assert ("idea_x.md", line, rule, "error") in staged(tower, status=1)
    tower.commit()
    tower.git("mv", path_of("idea_x"), path_of("moved"))
    tower.chunk("idea_y")
    assert ("moved.md", line, rule, "warning") in staged(tower)
    assert ("moved.md", line, rule, "error") in found(tower, status=1)


def test_keys_of_ones_own_are_no_mistake(repo):
    repo.chunk("idea_a", owner="me", note="later", created_by="me", review="soon", aliases="[a]")
    assert found(repo) == []


def test_a_copied_file_is_a_duplicate(tower):
    tower.write(path_of("copy"), tower.read(path_of("idea_c")))
    assert staged(tower, status=1) == [("idea_c.md", 2, "duplicate-id", "error")]
    assert "has the same id" in tower.fano("rate", "idea_c", "x", status=1).err


def test_a_cycle_is_named_in_full(tower):
    tower.chunk("idea_a", rating="⚡", depends_on="idea_c")
    assert "idea_a -> idea_c -> idea_b -> idea_a" in tower.fano("check", status=1).out


def test_a_monolithic_chunk_may_be_long_and_may_not_be_a_foundation(repo):
    repo.chunk("idea_a", LONG, rating="⚡", monolithic="true")
    assert found(repo) == []
    repo.chunk("idea_b", depends_on="idea_a")
    assert ("idea_b.md", 3, "monolithic", "error") in found(repo, status=1)


def test_what_is_staged_is_judged_and_not_what_is_on_disk(repo):
    repo.chunk("idea_a", LONG)
    assert found(repo, "--staged") == []
    repo.git("add", "--all")
    repo.chunk("idea_a")
    assert found(repo, "--staged", status=1) == [("idea_a.md", 4, "atomic", "error")]


def test_a_chunk_deleted_long_ago_is_a_cascade_to_apply(tower):
    tower.git("rm", "--quiet", path_of("idea_a"))
    tower.commit()
    tower.chunk("idea_d")
    tower.commit()
    assert {rule for _, _, rule, _ in found(tower)} == {"cascade", "weakened"}
    assert tower.dirty() == []
    assert tower.json("cascade")["weakened"] == ["idea_b", "idea_c"]
    assert tower.chunks()["idea_b"]["pending_dependencies"] == ["idea_a: Claim idea_a holds."]


def test_a_shallow_clone_does_not_call_a_deletion_a_mistake(tower):
    tower.git("rm", "--quiet", path_of("idea_a"))
    tower.commit()
    tower.git("clone", "--quiet", "--depth=1", tower.root.as_uri(), "../shallow")
    assert ("idea_b.md", 4, "missing-dependency", "warning") in found(Repo(tower.root.parent / "shallow"))


def test_an_unreadable_foundation_weakens_and_is_not_cascaded(tower):
    tower.replace("idea_a", "⚡", "great")
    assert tower.json("cascade")["weakened"] == []
    assert ("idea_b.md", 4, "weakened", "warning") in found(tower, status=1)


def test_hedges_and_pending_dependencies_warn(repo):
    repo.chunk("idea_a", "It might hold.", pending_dependencies="[a lemma]")
    assert [rule for _, _, rule, _ in found(repo)] == ["pending", "hedge"]
    repo.configure("dependencies:\n  warn_on_unresolved: false\n")
    assert [rule for _, _, rule, _ in found(repo)] == ["hedge"]


def test_a_wrong_setting_is_an_error(repo):
    repo.write("knowledge/fano.yaml", "\nchunkng: {}\n")
    assert staged(repo, status=1) == [("fano.yaml", 2, "settings", "error")]


def test_editing_a_thread_warns_of_the_quotes_that_it_breaks(repo):
    repo.fano(
        "extract", repo.outside("chat.json", chat("Go", "The Fano plane has seven points and seven lines."))
    )
    assert found(repo) == []
    [thread] = repo.json("list", "--threads")
    repo.write(thread["path"], repo.thread_text().replace("seven points", "eight points"))
    assert [rule for _, _, rule, _ in staged(repo)] == ["quote"]


@pytest.mark.parametrize("command", ["check", "cascade"])
def test_the_hooks_load_neither_chroma_nor_a_model(tower, command):
    tower.chunk("idea_a", rating="x", pending_dependencies="[a lemma]")
    tower.git("add", "--all")
    imports = tower.run(
        sys.executable, "-X", "importtime", "-m", "fano_git", command, "--staged", status=None
    ).err
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "fano_git.core.cascade" in loaded
    assert loaded.isdisjoint({"chromadb", "onnxruntime", "tokenizers", "numpy", "openai", "instructor"})
