"""Kill a command at a seeded point, run it again, and compare with a run that nobody disturbed."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import chdir
from itertools import pairwise
from typing import NamedTuple

from support.notes import BREAD, STARS, TAXES, ingest, prose
from support.repo import PROJECT, Repo

# Reports the time of each step that changes a file, starts git or calls Chroma, and can stop before one.
_LAUNCHER = """
import os, signal, sys, time

pipe, hold, steps, root = int(sys.argv.pop(1)), int(sys.argv.pop(1)), 0, os.getcwd()

def step():
    global steps
    os.write(pipe, b"%f\\n" % time.monotonic())
    if steps == hold:
        signal.pause()
    steps += 1

def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    changes = writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")
    if event == "subprocess.Popen" or (changes and str(arguments[0]).startswith(root)):
        step()
    elif event == "import" and arguments[0] == "chromadb_rust_bindings":
        sys.setprofile(watch_chroma)  # it writes from Rust, which raises no audit events

def watch_chroma(frame, event, argument):
    if event in ("c_call", "c_return") and argument.__qualname__.startswith("Bindings."):
        step()

sys.addaudithook(watch)
from fano_git.cli import main
main()
"""


class Scenario(NamedTuple):
    """The command runs in the repository's root. It must write the same bytes whenever it runs."""

    prepare: Callable[[Repo], object]
    command: tuple[str, ...]
    check: Callable[[Repo], object] = lambda repo: None  # its answer must be that of the undisturbed run


def a_conversation(repo):
    repo.outside("chat.md", (PROJECT / "examples" / "fano-plane.md").read_bytes())


def a_foundation(repo):
    repo.chunk("idea_a", rating="⚡")
    for name in ("idea_b", "idea_c", "idea_d"):
        repo.chunk(name, rating="⚡", depends_on="[idea_a]")
    repo.commit()


def pending_links(repo):
    claims = [
        "The Fano plane has seven points.",
        "The Hamming code is perfect.",
        "Octonions form an algebra.",
    ]
    for number, claim in enumerate(claims):
        repo.chunk(f"idea_below{number}", claim, rating="⚡")
        repo.chunk(f"idea_above{number}", pending_dependencies=f"[{claim}]")
    repo.commit()


def nearest_claims(repo):
    return repo.fano("context", "perfect codes").out


def some_notes(repo):
    for name, text in {"bread": BREAD, "stars": STARS, "money/taxes": TAXES}.items():
        repo.outside(f"notes/{name}.md", text)


def a_plan(repo):
    repo.configure("ingestion: {max_folder_size: 2}")
    ingest(
        repo,
        bread=BREAD,
        stars=STARS,
        taxes=TAXES,
        one=prose("plane"),
        again=prose("plane").replace(". ", ".\n"),
    )
    assert repo.json("audit")["plan"]


def things_to_find(repo):
    pending_links(repo)
    ingest(repo, bread=BREAD, stars=STARS)


def hits(repo):
    return repo.json("search", "perfect codes and bread")


SCENARIOS = {
    "extract": Scenario(a_conversation, ("extract", "../chat.md")),
    "rate": Scenario(a_foundation, ("rate", "idea_a", "discard")),
    "ingest": Scenario(some_notes, ("ingest", "../notes")),
    "audit": Scenario(a_plan, ("audit", "--apply")),
    "resolve": Scenario(pending_links, ("resolve",), nearest_claims),
    "index": Scenario(things_to_find, ("index",), hits),
}


def leave_work(repo):
    """Staged, unstaged and untracked work of the user's."""
    repo.write("paper.txt", "staged")
    repo.git("add", "paper.txt")
    repo.write("paper.txt", "unstaged")
    repo.write("knowledge/notes.txt", "untracked")


def state(repo):
    """Everything that a fault must not change."""
    repo.git("fsck", "--no-dangling")
    paths = {path.relative_to(repo.root).as_posix(): path for path in repo.root.rglob("*")}
    return {
        "tree": repo.git("rev-parse", "HEAD^{tree}"),
        "commits": repo.git("log", "--format=%s"),
        "staged": repo.git("ls-files", "--stage"),
        "files": {
            name: path.read_bytes()
            for name, path in paths.items()
            if path.is_file() and name.split("/")[0] != ".git"
        },
        "litter": {name for name in paths if name.endswith((".lock", ".tmp", "fano/transaction"))}
        - {".git/fano/index.lock", ".git/fano/search.lock"},  # only names for the operating system's locks
    }


class Kill(NamedTuple):
    step: int
    delay: float  # seconds after the step starts; at 0 it never does
    group: bool  # or only Python, so that a git child lives on


class Trial:
    """One scenario, prepared once in `folder` and copied for each kill."""

    def __init__(self, scenario, folder):
        self._scenario, self._original = scenario, Repo(folder.resolve() / "original")
        self._original.fano("init")
        scenario.prepare(self._original)
        leave_work(self._original)
        repo = self._copy()
        process, steps = self._start(repo)
        with steps:
            times = [*map(float, steps), time.monotonic()]
        assert process.wait() == 0, f"fano {scenario.command} fails undisturbed"
        self.lengths = [end - start for start, end in pairwise(times)]
        self._expected = self._outcome(repo)
        changed = self._expected["files"] != state(self._original)["files"]
        assert changed or self._expected["check"], "a command that changes no file needs a check"

    def kills(self, seed):
        """Without end. Most fall evenly on the steps, which crowd round a commit; the rest evenly in time."""
        chance = random.Random(seed)
        steps = range(len(self.lengths))
        while True:
            kind = chance.choice(["before", "before", "during", "during", "any time"])
            [step] = chance.choices(steps, self.lengths if kind == "any time" else None)
            delay = chance.random() * self.lengths[step] * (kind != "before")
            yield Kill(step, delay, chance.random() < 0.6)

    def suffer(self, kill):
        """Where the kill fell, or None if the command ended first. Asserts that a second run mends all."""
        repo = self._copy()
        process, steps = self._start(repo, hold=-1 if kill.delay else kill.step)
        with steps:
            for _ in range(kill.step + 1):
                steps.readline()
            time.sleep(kill.delay)
            if process.poll() is None:
                (os.killpg if kill.group else os.kill)(process.pid, signal.SIGKILL)
            if process.wait() != -signal.SIGKILL:
                return None
        place = _place(repo.root / ".git" / "fano")
        with chdir(repo.root):
            repo.fano(*self._scenario.command)
        outcome = self._outcome(repo)
        assert outcome == self._expected, f"{kill}: {_differences(outcome, self._expected)}"
        return place

    def _outcome(self, repo):
        return state(repo) | {"check": self._scenario.check(repo)}

    def _copy(self):
        root = self._original.root.with_name("copy")
        shutil.rmtree(root, ignore_errors=True)
        repo = Repo(shutil.copytree(self._original.root, root))
        repo.git("status")  # refreshes git's index, to which a copied file looks changed
        return repo

    def _start(self, repo, hold=-1):
        reading, writing = os.pipe()
        process = subprocess.Popen(
            [sys.executable, "-c", _LAUNCHER, str(writing), str(hold), *self._scenario.command],
            cwd=repo.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[writing],
            start_new_session=True,
        )
        os.close(writing)
        return process, os.fdopen(reading)


def _place(private):
    if (private / "transaction" / "journal.json").exists():
        return "committing"
    if (private / "transaction").exists():
        return "drafting"
    if (private / "index").exists() and not (private / "index.seal").exists():
        return "indexing"
    return "elsewhere"


def _differences(found, expected):
    if not (isinstance(found, dict) and isinstance(expected, dict)):
        return found
    wrong = [key for key in found | expected if found.get(key) != expected.get(key)]
    return {key: _differences(found.get(key), expected.get(key)) for key in wrong}
