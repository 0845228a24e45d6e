"""fano in a real pseudo-terminal."""

import os
import signal

import pexpect
import pytest

from support.repo import FANO


def spawn(repo, command, **environment):
    if os.name == "nt":
        pytest.skip("Windows has no pseudo-terminals")
    return pexpect.spawn(
        FANO[0],
        [*FANO[1:], *command.split()],
        cwd=repo.root,
        env=os.environ | environment,
        encoding="utf-8",
        # A shell makes its background jobs, and so perhaps these tests, ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
