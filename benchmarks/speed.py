"""Time whole processes on generated repositories, with peak memory. See docs/figures.md.

    python benchmarks/speed.py DATA_DIR [CHUNKS ...]

The sentences come from DATA_DIR/scifact/documents.jsonl ({text}). Needs a POSIX system.
"""

import compileall
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fano_git
from fano_git.api import Knowledge

FANO = [sys.executable, "-m", "fano_git"]
for role in ("AUTHOR", "COMMITTER"):
    os.environ |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}


def run(root, *command):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed: {errors.decode()}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def report(name, measure, runs=5):
    seconds, megabytes = zip(*(measure() for _ in range(runs)), strict=True)
    print(f"  {name:34} {statistics.median(seconds):7.2f} s {max(megabytes):6.0f} MB", flush=True)


def texts(data):
    with (data / "scifact" / "documents.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def fill(root, size, abstracts):
    """Blessed chunks, each resting on up to two earlier ones."""
    pool = sorted(
        {each for text in abstracts for each in re.findall(r"(?<=\. )[A-Z][\w ,-]{50,200}(?=\. )", text)}
    )
    chance = random.Random(0)
    for n in range(size):
        below = sorted({f"idea_{chance.randrange(n):06}" for _ in range(chance.randrange(3))} if n else [])
        path = root / "knowledge" / "chunks" / f"{n // 1000:03}" / f"idea_{n:06}.md"
        path.parent.mkdir(exist_ok=True)
        front = f"id: idea_{n:06}\nrating: ⚡\ntags: [t{n % 200}]\ndepends_on: [{', '.join(below)}]"
        path.write_text(f"---\n{front}\n---\n{pool[n % len(pool)]} in trial {n}.\n", encoding="utf-8")
    run(root, "git", "add", "--all")
    run(root, "git", "-c", "gc.auto=0", "commit", "--no-verify", "--message", "Fill")
    return path


def reviewing(root, size, abstracts):
    print(f"{size:,} chunks")
    last = fill(root, size, abstracts)

    def edit():
        last.write_text(last.read_text(encoding="utf-8").replace("tags: [", "tags: [x"), encoding="utf-8")
        run(root, "git", "add", last)

    def cold():
        shutil.rmtree(root / ".git" / "fano")
        return run(root, *FANO, "check", "--staged")

    def commit():
        edit()
        return run(root, "git", "-c", "gc.auto=0", "commit", "--message", "Edit")

    def api():
        start = time.perf_counter()
        Knowledge(root).why(last.stem)
        return time.perf_counter() - start, 0

    edit()
    report("check --staged, no cache", cold, runs=3)
    report("check --staged", lambda: edit() or run(root, *FANO, "check", "--staged"))
    report("git commit, with both hooks", commit)
    for command in (
        "--help",
        "check",
        "status",
        "list --json",
        "context",
        "show ID",
        "why ID",
        "impact ID",
        "log ID",
    ):
        arguments = command.replace("ID", last.stem).split()
        report(command, lambda arguments=arguments: run(root, *FANO, *arguments))
    ratings = iter(["discard", "blessed"] * 2)
    report("rate ID", lambda: run(root, *FANO, "rate", "idea_000001", next(ratings)), runs=4)
    report("Python API: why", api)
    if size <= 10_000:
        report("site build", lambda: run(root, *FANO, "site", "build"), runs=1)
        published = sum(path.stat().st_size for path in (root / "site").rglob("*") if path.is_file())
        print(f"    the site is {published / 1e6:.0f} MB")
        claims = (f"The {animal} sleeps by day." for animal in ("owl", "bat", "fox", "moth"))
        report("add, building the index", lambda: run(root, *FANO, "add", next(claims)), runs=1)
        report("add", lambda: run(root, *FANO, "add", next(claims)), runs=3)


def extracting(root, megabytes, abstracts):
    """Conversations of four replies, each an abstract."""
    export, size = root.parent / "chats.jsonl", 0
    with export.open("w", encoding="utf-8") as out:
        for start in range(0, len(abstracts), 4):
            turns = [
                (role, text)
                for reply in abstracts[start : start + 4]
                for role, text in (("user", "And?"), ("assistant", reply))
            ]
            print(
                json.dumps({"messages": [{"role": role, "content": text} for role, text in turns]}), file=out
            )
            if (size := size + sum(len(text) for _, text in turns)) > megabytes * 1e6:
                break
    print(f"{size / 1e6:.1f} MB of replies")
    report("extract", lambda: run(root, *FANO, "extract", export), runs=1)
    if megabytes == 1:
        text = root.parent / "text.txt"
        text.write_text("\n\n".join(abstracts)[:1_000_000], encoding="utf-8")
        report("ideas, on 1 MB of text", lambda: run(root, *FANO, "ideas", text), runs=1)
    report("extract again", lambda: run(root, *FANO, "extract", export), runs=1)


def main():
    abstracts = texts(Path(sys.argv[1]))
    compileall.compile_dir(Path(fano_git.__file__).parent, quiet=1)
    sizes = [(reviewing, int(size)) for size in sys.argv[2:]]
    for job, size in sizes or [(reviewing, 1000), (reviewing, 10_000), (extracting, 1), (extracting, 7)]:
        with tempfile.TemporaryDirectory() as scratch:
            run(scratch, *FANO, "init", "kb")
            job(Path(scratch, "kb"), size, abstracts)


if __name__ == "__main__":
    main()
