"""What the benchmarks share: timing a process, and making a repository of a given size. Needs POSIX."""

import compileall
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import fano_git

FANO = [sys.executable, "-m", "fano_git"]
GIT = ["git", "-c", "gc.auto=0"]
for role in ("AUTHOR", "COMMITTER"):
    os.environ |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}


def run(root, *command):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed: {errors.decode()}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def report(name, measure, runs=5):
    seconds, megabytes = zip(*(measure() for _ in range(runs)), strict=True)
    print(f"  {name:34} {statistics.median(seconds):7.2f} s {max(megabytes):6.0f} MB", flush=True)
    return statistics.median(seconds)


@contextmanager
def repository():
    compileall.compile_dir(Path(fano_git.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        run(scratch, *FANO, "init", "kb")
        yield Path(scratch, "kb")


def rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_documents(folder, documents):
    for each in documents:
        write(folder / f"{each['id']}.md", f"# {each['title']}\n\n{each['text']}\n")
    return folder


def claims(data, size):
    """Each claim's text, and the numbers of up to two earlier ones that it rests on."""
    abstracts = (row["text"] for row in rows(data / "scifact" / "documents.jsonl"))
    pool = sorted(
        {each for text in abstracts for each in re.findall(r"(?<=\. )[A-Z][\w ,-]{50,200}(?=\. )", text)}
    )
    chance = random.Random(0)
    chance.shuffle(pool)
    for n in range(size):
        lap, place = divmod(n, len(pool))
        below = sorted({chance.randrange(n) for _ in range(chance.randrange(3))} if n else [])
        yield pool[place] + f" in trial {lap}" * bool(lap) + ".", below


def fill(root, data, size):
    """Commit blessed chunks, and return the last one's file."""
    for n, (text, below) in enumerate(claims(data, size)):
        ids = ", ".join(f"idea_{other:06}" for other in below)
        front = f"id: idea_{n:06}\nrating: ⚡\ntags: [t{n % 200}]\ndepends_on: [{ids}]"
        path = write(root / f"knowledge/chunks/{n // 1000:03}/idea_{n:06}.md", f"---\n{front}\n---\n{text}\n")
    commit_all(root)
    return path


def commit_all(root):
    time.sleep(1)  # git reads again every file that is as new as its index
    run(root, *GIT, "add", "--all")
    run(root, *GIT, "commit", "--no-verify", "--message", "Fill")
