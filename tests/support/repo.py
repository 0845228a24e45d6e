"""A real knowledge repository, driven through the command line."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from fano_git import cli

PROJECT = Path(__file__).parents[2]
FANO = [sys.executable, "-m", "fano_git"]


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Repo:
    def __init__(self, root):
        self.root = root

    def fano(self, *arguments, status=0):
        """Run in this process, which spares each test loading the embedding model."""
        out, err, exited = io.StringIO(), io.StringIO(), 0
        argv = ["fano", "-C", str(self.root), *map(str, arguments)]
        with mock.patch("sys.argv", argv), redirect_stdout(out), redirect_stderr(err):
            try:
                cli.main()
            except SystemExit as stop:
                exited = int(stop.code)
        assert status in (None, exited), out.getvalue() + err.getvalue()
        return Result(exited, out.getvalue(), err.getvalue())

    def json(self, *arguments, status=0):
        return json.loads(self.fano(*arguments, "--json", status=status).out)

    def run(self, *command, status=0, env=None):
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.root,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    def git(self, *arguments):
        return self.run("git", *arguments).out.rstrip()

    def commit(self):
        """Commit everything without hooks, as a web edit does."""
        self.git("add", "--all")
        self.git("commit", "--quiet", "--no-verify", "--message", "Edit")

    def head(self):
        return self.git("rev-parse", "HEAD")

    def dirty(self):
        return self.git("status", "--porcelain", "--untracked-files=all").splitlines()

    def write(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)
        return target

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def outside(self, name, content):
        """A file beside the repository. Anything but text or bytes is written as JSON."""
        return self.write(f"../{name}", content if isinstance(content, str | bytes) else json.dumps(content))

    def replace(self, chunk_id, old, new):
        text = self.read(path_of(chunk_id))
        assert old in text
        self.write(path_of(chunk_id), text.replace(old, new))

    def foundations(self):
        return {name: chunk["foundation"] for name, chunk in self.chunks().items()}

    def configure(self, settings):
        self.write("knowledge/fano.yaml", settings)
        self.commit()

    def chunk(self, chunk_id, text=None, **fields):
        front = "".join(f"{key}: {value}\n" for key, value in {"id": chunk_id, **fields}.items())
        return self.write(path_of(chunk_id), f"---\n{front}---\n{text or f'Claim {chunk_id} holds.'}\n")

    def chunks(self):
        return {chunk["id"]: chunk for chunk in self.json("list")}

    def insights(self):
        return {chunk["insight"]: chunk for chunk in self.json("list")}

    def thread(self, *turns):
        """Import a conversation and return its thread's id."""
        return self.json("import", self.outside("chat.json", chat(*turns)))["threads"][0]["id"]

    def thread_text(self):
        [thread] = self.json("list", "--threads")
        return self.read(thread["path"])


def path_of(chunk_id):
    return f"knowledge/chunks/{chunk_id}.md"


def chat(*turns):
    return {
        "messages": [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]
    }
