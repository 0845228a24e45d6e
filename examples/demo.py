"""Extract the sample conversation into a scratch repository, and show what came of it."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLE = Path(__file__).with_name("fano-plane.md")
# The scratch repository must work for someone who has not told git their name yet.
IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "fano demo"), ("EMAIL", "demo@example.invalid"))
}


def main():
    folder = Path(tempfile.mkdtemp(prefix="fano-demo-"))

    def run(program, *arguments):
        print(f"\n$ {shlex.join([program, *arguments])}", flush=True)
        command = [sys.executable, "-m", "fano_git"] if program == "fano" else [program, "--no-pager"]
        subprocess.run([*command, *arguments], cwd=folder, env=os.environ | IDENTITY, check=True)

    run("fano", "init")
    run("fano", "add", "--assumed", "Any two points of the Fano plane lie on exactly one line.")
    run("fano", "extract", str(SAMPLE))
    run("fano", "status")
    run("git", "show", "--stat", "--format=%h %s")
    chunks = sorted((folder / "knowledge" / "chunks").rglob("*.md"))
    linked = next(path for path in chunks if "depends_on" in path.read_text(encoding="utf-8"))
    run("git", "show", f"HEAD:{linked.relative_to(folder).as_posix()}")
    print(f"\nThe repository is in {folder}")


if __name__ == "__main__":
    main()
