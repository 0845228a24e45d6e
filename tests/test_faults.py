"""Whatever goes wrong around a command, it succeeds or says why not, and nothing is lost."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import chdir
from itertools import islice

import pytest
from support.faults import SCENARIOS, Kill, Trial, a_conversation, leave_work, pending_links, state
from support.repo import FANO, Repo, path_of

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, limits or shell")
GIT = shutil.which("git")
DISCARD = ("rate", "idea_a", "discard")
WORK = ["AM paper.txt", "?? knowledge/notes.txt"]


@pytest.fixture
def busy(tower):
    leave_work(tower)
    return tower


def assert_discarded(repo):
    assert repo.git("log", "--format=%s").count("Discard idea_a") == 1
    assert "weakened_by" in repo.git("show", f"HEAD:{path_of('idea_b')}")
    assert (repo.dirty(), state(repo)["litter"]) == (WORK, set())


def before_git(repo, word, script):
    """An environment in which this shell script runs before each git command that has the word."""
    wrapper = f'#!/bin/sh\ncase "$*" in *{word}*) {script};; esac\nexec "{GIT}" "$@"\n'
    program = repo.outside(f"before {word}/git", wrapper)
    program.chmod(0o755)
    return {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}


def dying_at(event, ending):
    """A command line for fano that dies just before an audit event on a path with this ending."""
    hook = f"lambda e, a: e == {event!r} and str(a[e == 'os.rename']).endswith({ending!r}) and os._exit(9)"
    return sys.executable, "-c", f"import os, sys, fano_git.cli as c; sys.addaudithook({hook}); c.main()"


@posix
@pytest.mark.parametrize("name", SCENARIOS)
def test_a_killed_command_is_mended_by_running_it_again(tmp_path, name):
    trial = Trial(SCENARIOS[name], tmp_path)
    last_steps = Kill(len(trial.lengths) - 8, 0, group=True)
    assert trial.suffer(last_steps)
    for kill in islice(trial.kills(seed=0), 2):
        trial.suffer(kill)


@pytest.mark.parametrize("file", ["idea_b.md", "chunks.cache"])
def test_a_kill_while_a_file_is_replaced_leaves_no_draft(busy, file):
    busy.run(*dying_at("os.rename", file), *DISCARD, status=9)
    busy.fano(*DISCARD)
    assert_discarded(busy)


@posix
def test_a_link_in_the_place_of_a_draft_is_not_written_through(busy):
    outside = busy.outside("precious.txt", "mine")
    (busy.root / "knowledge/chunks/.fano.idea_a.md.tmp").symlink_to(outside)
    busy.fano(*DISCARD)
    assert outside.read_text() == "mine"


def orphan(repo, word):
    """Kill fano as it starts this git command. The command waits until the script that is returned runs."""
    beside = f'cd "{repo.root.parent}"'
    wait = "for n in $(seq 500); do [ -e {} ] && break; sleep 0.02; done"
    late = f'({beside}; {wait.format("go")}); cd "{repo.root}"; "{GIT}" "$@"; {beside}; touch done'
    script = f"exec >/dev/null 2>&1; kill -9 $PPID; {late}; exit"
    repo.run(*FANO, *DISCARD, env=before_git(repo, word, script), status=-9)
    return f"({beside}; touch go; {wait.format('done')}; [ -e done ])"


@posix
def test_a_git_that_outlives_fano_cannot_move_the_branch_later(busy):
    before = state(busy)
    release = orphan(busy, "update-ref")
    busy.fano("status")
    busy.run("sh", "-c", release)
    assert state(busy) == before


@posix
def test_a_git_that_outlives_fano_cannot_spoil_the_next_commit(busy):
    busy.run(*FANO, *DISCARD, env=before_git(busy, "write-tree", orphan(busy, "read-tree")))
    assert_discarded(busy)


@posix
def test_the_locks_of_a_slow_git_that_was_killed_are_cleared(busy):
    slow = "sleep 1.1; touch .git/HEAD.lock; kill -9 $PPID; exit"
    busy.run(*FANO, *DISCARD, env=before_git(busy, "update-ref", slow), status=-9)
    busy.fano(*DISCARD)
    assert_discarded(busy)


def test_someone_elses_lock_is_named_and_left_alone(busy):
    lock = busy.write(f".git/{busy.git('symbolic-ref', 'HEAD')}.lock", "")
    before = state(busy)
    assert lock.name in busy.fano(*DISCARD, status=1).err
    assert state(busy) == before


def test_eight_writers_of_different_kinds_all_land(busy):
    a_conversation(busy)
    commands = [("extract", "../chat.md")] * 2 + [DISCARD] * 2
    commands += [("rate", "idea_b", "interesting", "--vote"), ("rate", "idea_c", "interesting")]
    commands += [("add", f"The code has {number} words.") for number in (16, 32)]
    writers = [subprocess.Popen([*FANO, *command], cwd=busy.root) for command in commands]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert_discarded(busy)
    verbs = sorted(subject.split()[0] for subject in busy.git("log", "--format=%s").splitlines()[:-2])
    assert verbs == ["Add", "Add", "Discard", "Extract", "Import", "Mark", "Vote"]
    assert busy.chunks()["idea_b"]["reviews"]


def with_files_up_to(size):
    """A command line for fano on a disk that takes no larger file."""
    limit = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    return sys.executable, "-B", "-c", f"import resource, fano_git.cli as c; {limit}; c.main()"


@posix
@pytest.mark.parametrize("size", [0, 60, 600], ids=["nothing", "no draft", "no index"])
def test_a_full_disk_is_reported_and_changes_nothing(busy, size):
    before = state(busy)
    [message] = busy.run(*with_files_up_to(size), *DISCARD, status=1).err.splitlines()
    assert message.startswith("error: ") and not message.endswith("failed: ")
    assert state(busy) == before
    busy.fano(*DISCARD)
    assert_discarded(busy)


@posix
def test_a_disk_that_fills_after_the_commit_says_that_it_was_made(busy):
    full = before_git(busy, "--index-info", "echo 'fatal: No space left on device' >&2; exit 128")
    message = busy.run(*FANO, *DISCARD, env=full, status=1).err
    assert "No space left" in message and "commit is made" in message
    busy.fano("status")
    assert_discarded(busy)


@posix
def test_a_disk_too_full_for_the_index_is_reported(repo):
    pending_links(repo)
    [message] = repo.run(*with_files_up_to(10_000), "resolve", status=1).err.splitlines()
    assert "disk has room" in message
    assert len(repo.json("resolve")["linked"]) == 3


@pytest.mark.parametrize("spared", [0, 0.5], ids=["all", "half"])
def test_an_index_and_caches_are_rebuilt_after_damage_that_keeps_sizes_and_times(repo, spared):
    pending_links(repo)
    answer = repo.fano("context", "perfect codes").out
    private = repo.root / ".git" / "fano"
    for path in [*private.glob("*.cache"), *filter(os.path.isfile, private.glob("index/**/*"))]:
        times = path.stat()
        path.write_bytes(path.read_bytes()[: int(times.st_size * spared)].ljust(times.st_size, b"\xff"))
        os.utime(path, (times.st_atime, times.st_mtime))
    assert repo.fano("context", "perfect codes").out == answer


def test_a_seal_that_is_not_text_is_only_a_broken_seal(repo):
    pending_links(repo)
    repo.write(".git/fano/index.seal", b"\xff")
    assert len(repo.json("resolve")["linked"]) == 3


@pytest.mark.parametrize("content", [b"", b"damaged" * 20])
def test_damage_to_gits_index_is_reported_with_the_way_out(tower, content):
    index = tower.write(".git/index", content)
    assert "`git reset`" in tower.fano(*DISCARD, status=1).err
    assert index.read_bytes() == content
    index.unlink()
    tower.git("reset")
    tower.fano(*DISCARD)


def test_a_journal_emptied_by_a_power_cut_does_not_block_every_command(busy):
    busy.run(*dying_at("open", "index.lock"), *DISCARD, status=9)
    busy.write(".git/fano/transaction/journal.json", "")
    busy.fano(*DISCARD)
    assert_discarded(busy)


def failing_signer(repo):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    return "sign", ("config", "commit.gpgsign", "false")


def no_identity(repo):
    repo.git("config", "user.name", "")
    return "user.name", ("config", "--unset", "user.name")


def conflicted_merge(repo):
    for branch in (["-c", "side"], ["-"]):
        repo.git("switch", *branch)
        repo.chunk("idea_c", f"Claim {len(branch)} holds.")
        repo.commit()
    repo.run("git", "merge", "side", status=1)
    return "merge is in progress", ("merge", "--abort")


@pytest.mark.parametrize("obstacle", [failing_signer, no_identity, conflicted_merge])
def test_a_decision_that_cannot_be_committed_changes_nothing_and_can_be_repeated(tower, obstacle):
    explanation, remedy = obstacle(tower)
    before = state(tower)
    assert explanation in tower.fano(*DISCARD, status=1).err
    assert state(tower) == before
    tower.git(*remedy)
    assert tower.json(*DISCARD)["commit"] == tower.head()


def cloned(repo, *options):
    repo.git("clone", "--quiet", *options, repo.root.as_uri(), "../clône à moi")
    return Repo(repo.root.with_name("clône à moi"))


def unborn_branch(repo):
    repo.git("switch", "--quiet", "--orphan", "new")
    repo.write("knowledge/notes.txt", "")
    return repo


def detached_head(repo):
    repo.git("switch", "--quiet", "--detach")
    return repo


def linked_worktree(repo):
    repo.git("worktree", "add", "--quiet", "../linked")
    return Repo(repo.root.with_name("linked"))


def shallow_clone(repo):
    return cloned(repo, "--depth=1")


def strict_autocrlf(repo):
    return cloned(repo, "--config=core.autocrlf=true", "--config=core.safecrlf=true")


@pytest.mark.parametrize(
    "checkout", [unborn_branch, detached_head, linked_worktree, shallow_clone, strict_autocrlf]
)
def test_the_main_job_survives_a_kill_in_a_subfolder_of_any_checkout(tower, checkout):
    repo = checkout(tower)
    leave_work(repo)
    a_conversation(repo)
    inside = Repo(repo.root / "knowledge")
    inside.run(*dying_at("os.rename", ".md"), "import", "../../chat.md", status=9)
    with chdir(inside.root):
        Repo(".").fano("extract")
    chunk = next(chunk for chunk in inside.json("list") if chunk["quote"])
    inside.fano("rate", chunk["id"], "bless")
    assert "rating: ⚡" in repo.git("show", f"HEAD:{chunk['path']}")
    assert chunk["id"] in inside.fano("why", chunk["id"]).out
    assert repo.head()[:7] in inside.fano("log", chunk["id"]).out
    assert repo.dirty() == WORK
    assert "i/crlf" not in repo.git("ls-files", "--eol")


def test_no_network_is_needed_once_the_model_is_here(repo):
    repo.fano("status", "--check-model")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        closed = f"http://127.0.0.1:{listener.getsockname()[1]}"
    proxies = ["http_proxy", "https_proxy", "all_proxy"]
    offline = dict.fromkeys(["HF_ENDPOINT", *proxies, *map(str.upper, proxies)], closed)
    a_conversation(repo)
    assert "Hamming" in repo.run(*FANO, "extract", "../chat.md", env=offline).out
