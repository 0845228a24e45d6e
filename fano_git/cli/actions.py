"""Printing inside GitHub Actions, whose runner obeys commands that it finds in a log."""

import os
import re

from fano_git.core.errors import Finding
from fano_git.core.text import printable


def running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def defused(text: str) -> str:
    """The runner takes `::` at the start of a line, and the older `##[` anywhere, for a command."""
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", text).replace("##[", "## [") if running() else text


def annotation(finding: Finding) -> str:
    def escaped(text: str, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", printable(text))

    place = f"file={escaped(finding.path, ':,')},line={finding.line},title={finding.rule}"
    return f"::{finding.severity} {place}::{escaped(finding.message, '')}"
