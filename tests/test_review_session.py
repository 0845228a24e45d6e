"""`fano review`, in a real pseudo-terminal."""

import pexpect
from support.repo import chat
from support.terminal import spawn

POINTS = "The Fano plane has seven points and seven lines."


class Terminal:
    def __init__(self, repo, **environment):
        self.child = spawn(repo, "review", **environment)
        self.screen = self.read(r"\[q\]uit")

    def read(self, until):
        self.child.expect(until)
        return " ".join(self.child.before.split())

    def press(self, key, until=r"\[q\]uit"):
        self.child.send(key)
        self.screen = self.read(until)
        return self.screen

    def leave(self, key="q"):
        self.press(key, pexpect.EOF)
        assert self.child.wait() == 0
        return self.screen


def test_the_queue_puts_weakened_and_awaited_chunks_first(tower):
    tower.chunk("idea_e", pending_dependencies="['idea_f: its text']")
    tower.chunk("idea_f")
    tower.commit()
    tower.fano("rate", "idea_a", "discard")
    terminal = Terminal(tower)
    assert "--- idea_b, 4 left" in terminal.screen
    assert "--- idea_f, 2 left" in terminal.press("c")
    assert "idea_e now rests on idea_f" in terminal.press("b")
    assert "last one" in terminal.press("i")
    assert "3 decisions committed" in terminal.leave()
    assert (tower.chunks()["idea_e"]["rating"], set(tower.foundations().values())) == ("?", {"solid"})


def test_ctrl_c_keeps_the_decisions_made_and_undo_takes_one_back(repo):
    for name in "abc":
        repo.chunk(f"idea_{name}")
    repo.commit()
    terminal = Terminal(repo)
    terminal.press("r", "next rating")
    terminal.child.sendline("Too vague")
    terminal.read(r"\[q\]uit")
    for key in ("\x1b[Bd", "b", "s", "u"):
        terminal.press(key)
    assert "--- idea_b" in terminal.press("u")
    terminal.leave("\x03")
    first, second, _ = repo.chunks().values()
    assert (first["rating"], first["reviews"][0]["reason"]) == ("✗", "Too vague")
    assert (second["rating"], second["reviews"], repo.dirty()) == (None, [], [])


def test_the_quote_is_shown_in_context_and_a_look_alike_merges(repo):
    repo.chunk("idea_keep", "There are seven points and seven lines in the Fano plane.", rating="⚡")
    repo.commit()
    repo.fano("extract", repo.outside("chat.json", chat("Go", f"Good question! {POINTS} Enjoy!")))
    terminal = Terminal(repo)
    assert f"Good question! >>{POINTS}<< Enjoy!" in terminal.screen
    terminal.press("m")
    terminal.leave()
    assert list(repo.chunks()) == ["idea_keep"]


def test_editing_and_accepting_a_suggested_link(repo):
    repo.chunk("idea_axiom", POINTS, rating="⚡")
    repo.chunk("idea_new", pending_dependencies="[the size of the plane]")
    repo.commit()
    editor = repo.outside("editor", '#!/bin/sh\necho "Better words." > "$1"\n')
    editor.chmod(0o755)
    terminal = Terminal(repo, VISUAL=str(editor.resolve()))
    assert "nearest idea_axiom" in terminal.screen
    for key in "elb":
        terminal.press(key)
    terminal.leave()
    chunk = repo.chunks()["idea_new"]
    assert (chunk["insight"], chunk["depends_on"], chunk["foundation"]) == (
        "Better words.",
        ["idea_axiom"],
        "solid",
    )


def test_without_a_terminal_it_points_to_rate(repo):
    assert "fano rate" in repo.fano("review", status=2).err
