"""Single key presses from the terminal. click's own reader throws away a key pressed a moment early."""

import os
import re
import sys

import click

# An arrow key sends an escape sequence that ends in a letter, which must not be taken for that letter.
_KEY = re.compile(r"\x1b(?:\[[\d;]*.?|O.|.)?|.", re.DOTALL)
_MOST_TYPED_AHEAD = 8  # more than this was pasted by mistake, and is no string of decisions


class Keyboard:
    def __init__(self) -> None:
        self._typed: list[str] = []

    def key(self) -> str:
        while not self._typed:
            keys = _KEY.findall(typed := _read())
            if not typed or "\x04" in typed:
                raise EOFError
            self._typed = keys if len(keys) <= _MOST_TYPED_AHEAD else []
        return self._typed.pop(0).lower()


def _read() -> str:
    if sys.platform == "win32":
        # Here an arrow key is a prefix and a letter, returned together.
        return key if len(key := click.getchar()) == 1 else " "
    import termios
    import tty

    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin, termios.TCSANOW)
    try:
        return os.read(sys.stdin.fileno(), 4096).decode(errors="replace")
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
