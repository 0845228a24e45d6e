"""Time the import of a large, made-up ChatGPT export, with peak memory. See docs/figures.md.

    python benchmarks/large_export.py [MEGABYTES]

Exits with 1 if an import takes over 500 MB of memory. Needs a POSIX system, and disk for thrice the export.
"""

import json
import random
import string
import sys
import tempfile
import uuid
import zipfile
from pathlib import Path

from timing import FANO, run

TARGET_MEGABYTES = 500


def paragraphs(chance):
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(5000)]
    # Real replies are seldom pure ASCII, and hold words and marks that wake the cleaning and the redaction.
    words += ["key", "token", "—", "café", "✅", "🙂", "$x^2 < y$", "`code`"] * 8
    sentences = [" ".join(chance.choices(words, k=chance.randint(6, 20))) + "." for _ in range(20_000)]
    return [" ".join(map(str.capitalize, chance.choices(sentences, k=4))) for _ in range(20_000)]


def conversation(chance, pool, time):
    """Two to forty messages, each with the bookkeeping that makes up half of a real export."""
    names = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(2 * chance.randint(1, 20) + 1)]
    mapping = {names[0]: {"id": names[0], "message": None, "parent": None, "children": names[1:2]}}
    for n, name in enumerate(names[1:], 1):
        role, length = ("user", 1) if n % 2 else ("assistant", chance.randint(1, 8))
        message = {
            "id": name,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": time + n + chance.random(),
            "update_time": None,
            "content": {"content_type": "text", "parts": ["\n\n".join(chance.choices(pool, k=length))]},
            "status": "finished_successfully",
            "end_turn": True,
            "weight": 1.0,
            "metadata": {"model_slug": "made-up", "request_id": name, "parent_id": name, "citations": []},
            "recipient": "all",
        }
        parent, children = names[n - 1], names[n + 1 : n + 2]
        mapping[name] = {"id": name, "message": message, "parent": parent, "children": children}
    return {
        "title": chance.choice(pool)[:40],
        "create_time": time,
        "update_time": time + len(names),
        "mapping": mapping,
        "current_node": names[-1],
        "conversation_id": names[0],
    }


def generate(path, size):
    """One line, as ChatGPT writes it. Returns the number of conversations."""
    chance, total = random.Random(0), 0
    pool = paragraphs(chance)
    with path.open("wb") as export:
        while export.tell() < size:
            record = json.dumps(conversation(chance, pool, 1.7e9 + total * 600))
            export.write((b", " if total else b"[") + record.encode())
            total += 1
        export.write(b"]")
    return total


def measure(source, total):
    with tempfile.TemporaryDirectory() as root:
        run(root, *FANO, "init")
        seconds, megabytes = run(root, *FANO, "import", source)
        stored = len(list(Path(root, "knowledge", "threads").glob("*/*.md")))
    if stored != total:
        sys.exit(f"{total:,} conversations gave {stored:,} threads")
    size = source.stat().st_size / 1e6
    print(
        f"  {source.name:20} {size:5.0f} MB on disk {seconds:7.1f} s {megabytes:6.0f} MB at peak", flush=True
    )
    return megabytes


def main(megabytes=500):
    with tempfile.TemporaryDirectory() as folder:
        plain, zipped = Path(folder, "conversations.json"), Path(folder, "export.zip")
        total = generate(plain, int(megabytes) * 1_000_000)
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(plain, plain.name)
        print(f"{total:,} conversations", flush=True)
        if max(measure(source, total) for source in (plain, zipped)) > TARGET_MEGABYTES:
            sys.exit(f"over the target of {TARGET_MEGABYTES} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
