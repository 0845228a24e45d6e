"""Time every command, the hooks, the API and MCP, with peak memory. See docs/figures.md.

    python benchmarks/speed.py DATA_DIR [chunks=N | documents=N | megabytes=N ...]

The text comes from DATA_DIR/scifact/documents.jsonl ({id, title, text}) and queries.jsonl ({text}).
Commands that wait on a person, a remote or a language model are left out.
"""

import itertools
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from timing import FANO, GIT, fill, report, repository, rows, run, write, write_documents

QUERY = "'protein expression in tumour cells raises mortality'"
USUAL = "chunks=1000 chunks=10000 chunks=100000 documents=518 documents=5183 megabytes=0.7 megabytes=7"


def time_commands(root, *commands, runs=5, **words):
    for command in commands:
        report(command, lambda line=command: run(root, *FANO, *shlex.split(line.format(**words))), runs)


def chunks(root, data, size):
    last = fill(root, data, int(size))
    words = {"ID": last.stem, "QUERY": QUERY}

    def edited(*command):
        write(last, last.read_text(encoding="utf-8").replace("tags: [", "tags: [x"))
        run(root, *GIT, "add", last)
        return run(root, *command)

    def cold():
        shutil.rmtree(root / ".git" / "fano")
        return edited(*FANO, "check", "--staged")

    report("check --staged, no cache", cold, runs=3)
    report("check --staged", lambda: edited(*FANO, "check", "--staged"))
    report("git commit, with both hooks", lambda: edited(*GIT, "commit", "--message", "Edit"))
    time_commands(root, "check", runs=3)
    time_commands(root, "index", runs=1)
    time_commands(root, "search {QUERY}", **words)
    subprocess.run(
        [sys.executable, Path(__file__).with_name("sessions.py"), data, root, last.stem], check=True
    )
    if size > 10_000:
        return
    time_commands(
        root,
        "--help",
        "status",
        "list --json",
        "context",
        "diff HEAD~",
        "resolve",
        "recall --json",
        "kb list",
    )
    time_commands(root, "show {ID}", "why {ID}", "impact {ID}", "log {ID}", **words)
    time_commands(root, "context {QUERY}", "retrieve {QUERY}", "ask {QUERY}", "chat {QUERY}", runs=3, **words)
    ratings = itertools.cycle(["discard", "blessed"])
    report("rate", lambda: run(root, *FANO, "rate", "idea_000001", next(ratings)), runs=4)
    time_commands(
        root, "confirm {ID}", "merge idea_000000 {ID}", "recall --record idea_000000 pass", runs=1, **words
    )
    animals = iter(["owl", "bat", "fox", "moth"])
    report("add", lambda: run(root, *FANO, "add", f"The {next(animals)} sleeps by day."), runs=3)
    report("search, after a new claim", lambda: run(root, *FANO, "search", "owl"), runs=1)
    time_commands(root, "site build", runs=1)
    published = sum(path.stat().st_size for path in (root / "site").rglob("*") if path.is_file())
    print(f"    the site is {published / 1e6:.0f} MB")
    time_commands(root, "cascade", runs=1)


def documents(root, data, size):
    write_documents(root.parent / "papers", rows(data / "scifact" / "documents.jsonl")[: int(size)])
    time_commands(root, "ingest ../papers", runs=1)
    report("ingest again", lambda: run(root, *FANO, "ingest", "../papers"), runs=3)
    time_commands(root, "browse", "check", runs=3)
    first = min(path.name for path in (root.parent / "papers").iterdir())
    time_commands(
        root, "setup", "move {FILE} first --create", "audit", "audit --apply", "index", runs=1, FILE=first
    )
    time_commands(root, "search {QUERY}", "retrieve {QUERY}", "ask {QUERY}", runs=3, QUERY=QUERY)
    time_commands(root, "reset --yes", runs=1)


def megabytes(root, data, size):
    """Conversations of four replies, each an abstract."""
    text = "\n".join(row["text"].replace("\n", " ") for row in rows(data / "scifact" / "documents.jsonl"))
    replies = text[: int(size * 1e6)].split("\n")
    turns = [
        {"role": role, "content": said}
        for reply in replies
        for role, said in (("user", "And?"), ("assistant", reply))
    ]
    chats = (json.dumps({"messages": turns[start : start + 8]}) for start in range(0, len(turns), 8))
    write(root.parent / "chats.jsonl", "\n".join(chats))
    write(root.parent / "text.txt", "\n\n".join(replies))
    time_commands(root, "import ../chats.jsonl", runs=1)
    thread = min((root / "knowledge" / "threads").rglob("*.md")).name
    time_commands(root, "prompt {THREAD}", "extract", "ideas ../text.txt", runs=1, THREAD=thread)
    report("extract again", lambda: run(root, *FANO, "extract", "../chats.jsonl"), runs=1)


def main():
    for job in sys.argv[2:] or USUAL.split():
        name, size = job.split("=")
        print(f"{size} {name}", flush=True)
        with repository() as root:
            {each.__name__: each for each in (chunks, documents, megabytes)}[name](
                root, Path(sys.argv[1]).resolve(), float(size)
            )


if __name__ == "__main__":
    main()
