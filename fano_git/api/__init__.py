"""The Python API. The command line, the hooks and the MCP server do their work through it.

Each method imports its job when it runs, so that a quick command never waits for Chroma or a model client.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from fano_git.api.answers import Answers
from fano_git.api.claims import Claims
from fano_git.api.documents import Documents
from fano_git.api.extracting import Extracted, Extracting
from fano_git.api.reviewing import Resolved, Reviewing
from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError
from fano_git.store import bases

if TYPE_CHECKING:
    from fano_git.core.ideas import Idea
    from fano_git.scaffold.init import Initialised

__all__ = ["Chunk", "Extracted", "FanoError", "Knowledge", "Resolved", "bases", "ideas", "init"]


class Knowledge(Extracting, Reviewing, Claims, Documents, Answers):
    """A knowledge repository. Every call reads the files as they are at that moment.

    `ask` puts a yes-or-no question to the user. Without it, text goes only to providers already allowed.
    """


def init(folder: Path | str = ".", *, install_from: str | None = None) -> Initialised:
    """Make a knowledge repository, or add one to an existing repository, and commit it."""
    from fano_git.scaffold.init import init

    return init(Path(folder), install_from)


def ideas(text: str) -> list[Idea]:
    """Every idea of plain text, or of `{id, text}` records as JSON, with no repository or language model."""
    from fano_git.extract import raw_inputs

    return raw_inputs.ideas(text)
