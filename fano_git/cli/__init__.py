"""The `fano` command: arguments in, `fano_git.api` called, results printed."""

import atexit
import gc
import io
import os
import sys

from fano_git.cli.common import fano, tell
from fano_git.core.errors import FanoError

__all__ = ["fano", "main"]


def main() -> None:
    # A large repository is many small objects and no cycles, so frequent collections would find nothing.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # spares the last one too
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
