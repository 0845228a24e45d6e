"""Write commands.md from the command line's own help."""

from pathlib import Path

import click

from fano_git.cli import fano

INTRODUCTION = """\
# Commands

`-C DIR`, before the command's name, chooses the repository. Other paths stay relative to where you are.
`--json` prints only JSON on standard output; progress and errors go to standard error.

The exit status is 0 for success, warnings included; 1 for errors found or a failed job; 2 for wrong usage.
"""


def reference():
    root = click.Context(fano, info_name="fano", terminal_width=100, **fano.context_settings)
    sections = [INTRODUCTION]
    for name, command in sorted(fano.commands.items()):
        text = command.get_help(click.Context(command, root, name))
        lines = [line for line in text.split("\n") if "Show this message" not in line]
        sections.append(
            f"## {name}\n\n```text\n" + "\n".join(lines).removesuffix("Options:").rstrip() + "\n```\n"
        )
    return "\n".join(sections)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(reference(), encoding="utf-8")
