"""The two things that fano asks of GitHub's REST API: to list pull requests, and to open one."""

import os
import shutil
import subprocess
import time
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

import requests

from fano_git.core.errors import FanoError
from fano_git.core.text import shorten
from fano_git.store import remote
from fano_git.store.git import Git

_TRIES = 4
_LONGEST_WAIT = 900  # seconds
_SETTING = 'Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests"'


class PullRequest(NamedTuple):
    branch: str
    is_open: bool
    body: str
    url: str


class GitHub:
    def __init__(self, git: Git) -> None:
        origin = remote.origin(git)
        self._name = os.environ.get("GITHUB_REPOSITORY") or (origin.name if origin else "")
        # A token goes to no host but GitHub's unless the environment names one.
        usual = "https://api.github.com" if origin and origin.host == "github.com" else ""
        self._api = (os.environ.get("GITHUB_API_URL") or usual).rstrip("/")
        if not (self._name and self._api):
            raise FanoError(
                "`origin` is not on github.com. For another host, set GITHUB_API_URL and GITHUB_REPOSITORY."
            )
        server = os.environ.get("GITHUB_SERVER_URL") or f"https://{origin.host if origin else 'github.com'}"
        self.page = f"{server}/{self._name}"
        self._session = requests.Session()
        self._session.headers["Accept"] = "application/vnd.github+json"
        self._session.auth = partial(_sign, _token())  # as a header, a .netrc entry would replace it
        self._last_write = 0.0

    def pull_requests(self, state: str, head: str = "") -> list[PullRequest]:
        """Those from this repository's own branches. Anyone can open one from a fork, saying anything."""
        owner = self._name.partition("/")[0]
        address: str | None = f"{self._api}/repos/{self._name}/pulls?state={state}&per_page=100"
        address = f"{address}&head={quote(f'{owner}:{head}')}" if head else address
        found = []
        while address and address.startswith(f"{self._api}/"):
            response = self._request("GET", address)
            if not response.ok:
                raise _refusal("list pull requests", response)
            found += [_pull_request(item) for item in response.json() if self._is_ours(item["head"])]
            address = response.links.get("next", {}).get("url")
        return found

    def open(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        # GitHub asks for a second between writes.
        time.sleep(max(0.0, self._last_write + 1 - time.monotonic()))
        fields = {"head": branch, "base": base, "title": title, "body": body}
        response = self._request("POST", f"{self._api}/repos/{self._name}/pulls", fields)
        self._last_write = time.monotonic()
        if response.ok:
            return PullRequest(branch, True, body, response.json()["html_url"])
        if "A pull request already exists" in response.text and (
            already := self.pull_requests("open", branch)
        ):
            return already[0]
        advice = f"Turn on {_SETTING}." if "not permitted to create" in response.text else ""
        raise FanoError(
            f"{_refusal('open a pull request', response, advice)} The branch is pushed, and the next run "
            f"will finish the job. Or open it yourself: {self.page}/compare/{base}...{branch}"
        )

    def _is_ours(self, head: dict[str, Any]) -> bool:
        source = head.get("repo", {"full_name": self._name})
        return bool(source) and source["full_name"].lower() == self._name.lower()

    def _request(self, method: str, address: str, fields: dict[str, str] | None = None) -> requests.Response:
        attempt = 0
        while True:
            try:
                response = self._session.request(method, address, json=fields, timeout=60)
            except requests.RequestException as error:
                raise FanoError(f"cannot reach GitHub ({type(error).__name__}). Run this again.") from None
            if response.ok and response.text.lstrip()[:1] not in ("[", "{"):
                raise FanoError(f"{self._api} does not answer as GitHub's API does. Check GITHUB_API_URL.")
            wait, attempt = _wait(response, attempt), attempt + 1
            if wait is None or wait > _LONGEST_WAIT or attempt == _TRIES:
                return response
            time.sleep(wait)


def _sign(token: str, request: requests.PreparedRequest) -> requests.PreparedRequest:
    request.headers["Authorization"] = f"Bearer {token}"
    return request


def _wait(response: requests.Response, attempt: int) -> float | None:
    """How long GitHub's rules say to wait before asking again; None if that would not help."""
    headers = response.headers
    if response.status_code in (403, 429):
        if headers.get("retry-after", "").isdigit():
            return int(headers["retry-after"])
        if headers.get("x-ratelimit-remaining") == "0":
            return max(0, int(headers.get("x-ratelimit-reset", 0)) - time.time())
        return 60.0 * 2**attempt if response.status_code == 429 or "rate limit" in response.text else None
    return 2.0**attempt if response.status_code >= 500 else None


def _refusal(action: str, response: requests.Response, advice: str = "") -> FanoError:
    if not advice and response.status_code in (401, 403, 404) and "rate limit" not in response.text:
        advice = "The token needs the permissions `contents: write` and `pull-requests: write`."
    return FanoError(
        f"GitHub would not {action} ({response.status_code}: {shorten(response.text, 300)}). {advice}".strip()
    )


def _pull_request(item: dict[str, Any]) -> PullRequest:
    return PullRequest(item["head"]["ref"], item["state"] == "open", item.get("body") or "", item["html_url"])


def _token() -> str:
    token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")
    if not token and (gh := shutil.which("gh")) and "GITHUB_API_URL" not in os.environ:
        token = subprocess.run([gh, "auth", "token"], capture_output=True, text=True).stdout
    if not token:
        raise FanoError("there is no GitHub token. Set GITHUB_TOKEN, or run `gh auth login`.")
    return token.strip()
