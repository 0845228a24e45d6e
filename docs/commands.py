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


def sections(group, parent):
    for name in group.list_commands(parent):
        command = group.commands[name]
        if command.hidden:
            continue
        context = click.Context(command, parent, name)
        if isinstance(command, click.Group):
            yield from sections(command, context)
            continue
        lines = [line for line in command.get_help(context).split("\n") if "Show this message" not in line]
        text = "\n".join(lines).removesuffix("Options:").rstrip()
        yield f"## {context.command_path.removeprefix('fano ')}\n\n```text\n{text}\n```\n"


def reference():
    root = click.Context(fano, info_name="fano", terminal_width=100, **fano.context_settings)
    return "\n".join([INTRODUCTION, *sections(fano, root)])


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(reference(), encoding="utf-8")
