"""Commands commit what they wrote, whole or not at all."""

import os
import subprocess
import sys

import pytest
from support.repo import FANO, Repo, chat

# Dies without any clean-up, as SIGKILL would make it, just before or after one git command.
KILLED = """
import os, sys
from fano_git import cli
from fano_git.store.git import Git

word, when = sys.argv.pop(1), sys.argv.pop(1)
method = "move_head" if word == "update-ref" else "output"
run = getattr(Git, method)

def dying(self, *arguments, **options):
    chosen = word in arguments or method == "move_head"
    if chosen and when == "before":
        os._exit(9)
    output = run(self, *arguments, **options)
    return os._exit(9) if chosen else output

setattr(Git, method, dying)
cli.main()
"""


@pytest.fixture
def busy(repo):
    """A repository in which the user has staged, unstaged and untracked work."""
    repo.write("paper.txt", "staged")
    repo.git("add", "paper.txt")
    repo.write("paper.txt", "unstaged")
    repo.write("notes.txt", "untracked")
    return repo


def test_the_users_work_is_left_as_it_was(busy):
    busy.thread("A", "B")
    assert busy.dirty() == ["AM paper.txt", "?? notes.txt"]
    assert (busy.git("show", ":paper.txt"), busy.read("paper.txt")) == ("staged", "unstaged")


@pytest.mark.parametrize(
    "moment",
    ["commit-tree after", "update-ref before", "update-ref after", "--index-info before", "--refresh after"],
)
def test_the_next_run_finishes_an_interrupted_commit(busy, moment):
    path = busy.outside("chats.json", [chat("A", "B"), chat("C", "D")])
    busy.run(sys.executable, "-c", KILLED, *moment.split(), "import", path, status=9)
    assert len(busy.json("import", path)["threads"]) == 2
    assert busy.git("log", "--format=%s").count("Import") == 1
    assert busy.dirty() == ["AM paper.txt", "?? notes.txt"]
    assert not (busy.root / ".git" / "index.lock").exists()


def test_someones_edits_to_a_file_stop_the_command(repo):
    repo.thread("A", "B")
    [thread] = repo.json("list", "--threads")
    edited = repo.thread_text() + "\nMy remark.\n"
    repo.write(thread["path"], edited)
    assert f"{thread['path']}: has changes that are not committed" in repo.fano("extract", status=1).err
    assert repo.thread_text() == edited


def test_a_failing_signer_leaves_nothing_behind(repo):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "no-such-signer")
    head = repo.head()
    assert "sign" in repo.fano("import", repo.outside("chat.json", chat("A", "B")), status=1).err
    assert (repo.head(), repo.dirty()) == (head, [])


def test_a_missing_identity_is_explained(repo, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    repo.git("config", "user.useConfigOnly", "true")
    assert "user.name" in repo.fano("import", repo.outside("chat.json", chat("A", "B")), status=1).err


def test_nothing_is_committed_during_a_merge(repo):
    repo.write(".git/MERGE_HEAD", repo.head())
    assert (
        "merge is in progress" in repo.fano("import", repo.outside("chat.json", chat("A", "B")), status=1).err
    )


def test_writers_at_once_all_land(repo):
    paths = [repo.outside(f"{n}.json", chat("Go", f"Reply {n}")) for n in range(4)]
    writers = [
        subprocess.Popen([*FANO, "import", path], cwd=repo.root, stdout=subprocess.DEVNULL) for path in paths
    ]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert (repo.json("status")["threads"], repo.dirty()) == (4, [])


def test_a_linked_worktree_with_autocrlf_and_a_detached_head(repo):
    repo.thread("A", "B")
    repo.git("config", "core.autocrlf", "true")
    repo.git("worktree", "add", "--quiet", "--detach", "../other")
    other = Repo(repo.root.parent / "other" / "knowledge")
    other.fano("import", repo.outside("chat.json", chat("A", "B", "C", "D")))
    assert [each["exchanges"] for each in other.json("list", "--threads")] == [2]
    assert other.dirty() == []
    assert "i/crlf" not in other.git("ls-files", "--eol")


@pytest.mark.skipif(os.name == "nt", reason="making a symbolic link needs privileges on Windows")
def test_symbolic_links_lead_nowhere(repo):
    outside = repo.outside("elsewhere/secret.md", "---\nid: idea_secret\n---\nPrivate.\n")
    (repo.root / "knowledge/chunks/link.md").symlink_to(outside)
    (repo.root / "knowledge/threads").rmdir()
    (repo.root / "knowledge/threads").symlink_to(outside.parent)
    repo.commit()
    assert repo.chunks() == {}
    assert "symbolic link" in repo.fano("import", repo.outside("chat.json", chat("A", "B")), status=1).err
    assert list(outside.parent.iterdir()) == [outside]
