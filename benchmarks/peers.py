"""Time fano and its peers on the same claims, in one run. See docs/figures.md.

    python benchmarks/peers.py DATA_DIR ENVIRONMENTS_DIR PYTHON_3_12 [CHUNKS]

Each peer is installed by pip, which compiles its bytecode, in its own environment under ENVIRONMENTS_DIR.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from timing import FANO, GIT, claims, commit_all, fill, report, repository, run, write

PEERS = {
    "doorstop": "doorstop==3.2",
    "basic-memory": "basic-memory==0.24.1",
    "mkdocs": "mkdocs-material==9.8.3",
}
QUERY = "protein expression"


def install(folder, python, program):
    environment = folder / program
    if not (environment / "bin" / program).exists():
        run(".", python, "-m", "venv", environment)
        run(".", environment / "bin" / "python", "-m", "pip", "install", PEERS[program])
    return environment / "bin" / program


def fano(root):
    def index():
        shutil.rmtree(root / ".git" / "fano")
        return run(root, *FANO, "index")

    return {
        "check": report("fano check", lambda: run(root, *FANO, "check")),
        "index": report("fano index", index, runs=3),
        "search": report("fano search", lambda: run(root, *FANO, "search", QUERY)),
        "site": report("fano site build", lambda: run(root, *FANO, "site", "build"), runs=3),
    }


def doorstop(root, program, items):
    write(root / "claims" / ".doorstop.yml", "settings: {digits: 6, prefix: C, sep: ''}\n")
    for n, (text, below) in enumerate(items):
        links = [f"C{other:06}" for other in below]
        item = {
            "active": True,
            "derived": False,
            "level": n + 1,
            "links": links,
            "normative": True,
            "text": text,
        }
        write(root / "claims" / f"C{n:06}.yml", json.dumps(item))
    run(root, *GIT, "init")
    run(root, program, "review", "all")
    run(root, program, "clear", "all")
    commit_all(root)
    return {
        "check": report("doorstop -F", lambda: run(root, program, "-F")),
        "site": report("doorstop publish", lambda: run(root, program, "publish", "all", "public"), runs=3),
    }


def basic_memory(root, program, items):
    (root / "notes").mkdir(parents=True)
    command = [
        *("env", f"HOME={root}", f"BASIC_MEMORY_HOME={root / 'notes'}", "BASIC_MEMORY_NO_PROMOS=1"),
        *("BASIC_MEMORY_AUTO_UPDATE=false", "BASIC_MEMORY_SEMANTIC_SEARCH_ENABLED=false", program),
    ]
    run(root, *command, "reindex")  # makes its database, which is not timed
    for n, (text, below) in enumerate(items):
        links = "".join(f"- depends_on [[idea_{other:06}]]\n" for other in below)
        write(
            root / "notes" / f"idea_{n:06}.md",
            f"---\ntitle: idea_{n:06}\ntags: [t{n % 200}]\n---\n{text}\n\n{links}",
        )
    search = [*command, "tool", "search-notes", QUERY]
    times = {
        "index": report("basic-memory reindex", lambda: run(root, *command, "reindex"), runs=1),
        "search": report("basic-memory tool search-notes", lambda: run(root, *search)),
    }
    assert b"idea_" in subprocess.run(search, cwd=root, capture_output=True, check=True).stdout
    return times


def material(root, program, items):
    write(root / "mkdocs.yml", "site_name: Claims\ntheme: {name: material}\n")
    for n, (text, below) in enumerate(items):
        links = "".join(f"- [idea_{other:06}](idea_{other:06}.md)\n" for other in below)
        write(root / "docs" / f"idea_{n:06}.md", f"# idea_{n:06}\n\n{text}\n\n{links}")
    return {"site": report("mkdocs build", lambda: run(root, program, "build", "--quiet"), runs=1)}


def main(data, environments, python, size="1000"):
    programs = {name: install(Path(environments).resolve(), python, name) for name in PEERS}
    items = list(claims(Path(data), int(size)))
    with repository() as root:
        fill(root, Path(data), int(size))
        ours = fano(root)
        for name, peer in zip(PEERS, (doorstop, basic_memory, material), strict=True):
            for job, seconds in peer(root.parent / name, programs[name], items).items():
                print(f"{job}: {seconds / ours[job]:.1f} times the speed of {name}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
