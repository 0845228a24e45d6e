"""GitHub, as far as fano meets it: a real bare remote, the REST API for pull requests, and a runner."""

import os
import re
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import yaml

from support.loopback import Loopback
from support.repo import Repo

NAME = "owner/kb"
PAGE = 2  # far fewer than GitHub's hundred, so that every test turns pages


class Hub(Loopback):
    def __init__(self, author):
        super().__init__()
        self.author, self.pulls, self._lock = author, [], threading.Lock()
        self.faults = {"GET": [], "POST": []}  # answers to give first
        self.remote = Repo(author.root.parent / "remote.git")
        author.git("init", "--quiet", "--bare", "--initial-branch=main", self.remote.root)
        author.git("remote", "add", "origin", self.remote.root)
        self.push()

    def answer(self, method, path, headers, request):
        address = urlsplit(path)
        with self._lock:
            if (address.path, headers["Authorization"]) != (f"/repos/{NAME}/pulls", "Bearer token"):
                return 404, {"message": "Not Found"}, {}
            if self.faults[method]:
                return self.faults[method].pop(0)
            return self._create(request) if method == "POST" else self._list(address)

    def _list(self, address):
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        found = [pull for pull in reversed(self.pulls) if query["state"] in ("all", pull["state"])]
        found = [pull for pull in found if query.get("head") in (None, f"owner:{pull['head']['ref']}")]
        page = int(query.get("page", 1))
        following = f"{self.address}{address.path}?{address.query.partition('&page')[0]}&page={page + 1}"
        links = {"Link": f'<{following}>; rel="next"'} if len(found) > page * PAGE else {}
        return 200, found[(page - 1) * PAGE : page * PAGE], links

    def _create(self, request):
        if any(pull["head"]["ref"] == request["head"] for pull in self.open):
            error = {
                "resource": "PullRequest",
                "code": "custom",
                "message": "A pull request already exists for owner.",
            }
            return 422, {"message": "Validation Failed", "errors": [error]}, {}
        if request["head"] not in self.branches() or len(request["body"]) > 65_536:
            return 422, {"message": "Validation Failed"}, {}
        head = {"ref": request["head"], "repo": {"full_name": NAME}}
        self.pulls.append(
            request | {"head": head, "state": "open", "html_url": f"pull/{len(self.pulls) + 1}"}
        )
        return 201, self.pulls[-1], {}

    @property
    def open(self):
        return [pull for pull in self.pulls if pull["state"] == "open"]

    def branches(self):
        return self.remote.git("branch", "--format=%(refname:short)", "--list", "fano/*").split()

    def clone(self, branch="main"):
        folder = tempfile.mkdtemp(dir=self.author.root.parent)
        self.author.git("clone", "--quiet", "--branch", branch, self.remote.root, folder)
        return Repo(Path(folder))

    def push(self):
        self.author.git("add", "--all")
        self.author.git("commit", "--quiet", "--no-verify", "--allow-empty", "--message", "Edit")
        if self.remote.git("branch"):
            self.author.git("pull", "--quiet", "--rebase", "origin", "main")
        self.author.git("push", "--quiet", "origin", "main")

    def close(self, pull):
        pull["state"] = "closed"
        self.remote.git("branch", "--delete", "--force", pull["head"]["ref"])

    def merge(self, pull):
        """As the merge button does, with no hooks."""
        clone = self.clone()
        clone.git("merge", "--no-ff", "--no-edit", f"origin/{pull['head']['ref']}")
        clone.run("git", "push", "--quiet", env={"MAY_PUSH": "1"})
        self.close(pull)

    def protect_main(self):
        script = '#!/bin/sh\n[ "$1" != refs/heads/main ] || [ -n "$MAY_PUSH" ]\n'
        self.remote.write("hooks/update", script).chmod(0o755)

    def workflow(self, name, clone=None, status=0):
        """Run each `run:` step of a generated workflow as it is written, in a fresh checkout."""
        clone = clone or self.clone()
        known = {
            "matrix.shard": "1/1",
            "github.base_ref": "main",
            "secrets.FANO_TOKEN || github.token": "token",
        }
        summary = clone.root.with_suffix(".summary")
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        runner = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_STEP_SUMMARY": str(summary),
            "GITHUB_TOKEN": "",
            "PATH": path,
        }
        log = ""
        for job in yaml.safe_load(clone.read(f".github/workflows/fano-{name}.yml"))["jobs"].values():
            clone.run("git", "pull", "--quiet", status=None)
            for step in filter(lambda step: "run" in step, job["steps"]):
                assert re.fullmatch(r"fano [^\n{;&|]*", step["run"])
                given = (job.get("env", {}) | step.get("env", {})).items()
                env = {
                    key: re.sub(r"\$\{\{ (.*?) \}\}", lambda match: known.get(match[1], ""), text)
                    for key, text in given
                }
                result = clone.run("sh", "-c", step["run"], env=runner | env, status=None)
                log += result.out + result.err
                if result.status:
                    assert result.status == status, log
                    return log
        assert status == 0, log
        return log + (summary.read_text("utf-8") if summary.exists() else "")
