"""The `fano` command: arguments in, `fano_git.api` called, results printed."""

import io
import os
import sys

from fano_git.cli import answering, browsing, documents, extracting, learning, publishing, reviewing, session
from fano_git.cli.common import fano, tell
from fano_git.core.errors import FanoError

__all__ = [
    "answering",
    "browsing",
    "documents",
    "extracting",
    "fano",
    "learning",
    "main",
    "publishing",
    "reviewing",
    "session",
]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a redirected stream the local code page, which would spoil `fano prompt > file`.
            chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if chosen else "utf-8", errors="backslashreplace")
    try:
        fano(prog_name="fano")
    except FanoError as error:
        tell(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        tell(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.")
        sys.exit(1)
