"""Where the workflows install fano from. On PyPI, its bare name would fetch a stranger's code."""

import json
import re
from importlib import metadata

from fano_git.core.errors import FanoError

PATH = ".github/fano-source.txt"
_DISTRIBUTION = "fano-git"
_URL = re.compile(r"(?:git\+(?:https|ssh|file)|https)://[^\s;]+")


def given(source: str) -> str:
    source = source.removeprefix(f"{_DISTRIBUTION} @ ")
    if source == "." or re.fullmatch(r"\./[\w./-]+", source):
        return source
    if not _URL.fullmatch(source):
        raise FanoError(
            "--install-from takes a URL such as git+https://HOST/PATH@COMMIT, or a path such as ./tool."
        )
    is_archive = source.startswith("git+") or source.endswith((".whl", ".zip", ".tar.gz"))
    return _requirement(source if is_archive else f"git+{source}")


def installed() -> str | None:
    """From the record that pip keeps of a package installed from git."""
    try:
        record = json.loads(metadata.distribution(_DISTRIBUTION).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    return (
        _requirement(f"git+{record['url']}@{record['vcs_info']['commit_id']}")
        if "vcs_info" in record
        else None
    )


def advice(recorded: str) -> list[str]:
    lines = [line for line in recorded.splitlines() if line.strip() and not line.startswith("#")]
    if lines and "file://" not in lines[0]:
        return []
    return [
        "the GitHub workflows have no address to install fano from. "
        "To use them, run `fano init --install-from git+https://HOST/PATH@COMMIT`."
    ]


def _requirement(url: str) -> str:
    """Without credentials, since the file is committed."""
    return f"{_DISTRIBUTION} @ {re.sub(r'(?<=https://)[^/]*@', '', url)}"
