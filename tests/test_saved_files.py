"""Files as editors save them and people type them give the clean result, or a message with the cause."""

import json
import warnings

import pytest
from support.repo import chat

from fano_git.core.errors import FanoError
from fano_git.core.times import parse_time
from fano_git.readers import sources
from fano_git.store import front_matter, settings_file, thread_file

SAMPLES = {
    "chat.json": json.dumps([chat("Café?", "Oui.")], indent=1, ensure_ascii=False),
    "chat.jsonl": (json.dumps(chat("Café?", "Oui."), ensure_ascii=False) + "\n") * 2,
    "chat.txt": "User: Café?\n\nAI: Oui.\n",
    "claims.yaml": "- id: a\n  insight: A café is warm.\n",
}


def read(folder, name, data):
    (folder / name).write_bytes(data)
    return list(sources.read(folder / name, name))


@pytest.mark.parametrize("name", SAMPLES)
def test_encodings_and_line_ends_change_nothing_or_are_named(tmp_path, name):
    clean = read(tmp_path, name, SAMPLES[name].encode())
    assert "afé" in str(clean)
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        for line_end in ("\r\n", "\r"):
            saved = ("\ufeff" + SAMPLES[name].replace("\n", line_end)).encode(encoding)
            assert read(tmp_path, name, saved) == clean
    assert "save it as UTF-8" in read(tmp_path, name, SAMPLES[name].encode("cp1252"))[0].reason


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "is empty"), (b"```json\n[]\n```", "```json"), (b"// mine\n[]", "// mine")],
)
def test_what_is_wrong_with_json_is_shown(tmp_path, data, cause):
    assert cause in read(tmp_path, "a.json", data)[0].reason


def test_space_around_a_role_loses_no_message(tmp_path):
    [found] = read(tmp_path, "a.json", b'[{"role": "User ", "content": "A"}]')
    assert found.exchanges[0].prompt == "A"


def test_half_an_emoji_in_a_reviewers_name_is_replaced(tmp_path):
    record = {"insight": "A holds.", "reviews": {"Ann\ud83d": "x"}}
    assert read(tmp_path, "a.json", json.dumps([record]).encode())[0].reviews[0].reviewer == "Ann\ufffd"


def test_html_that_the_parser_rejects_costs_only_its_conversation(tmp_path, monkeypatch):
    from bs4 import ParserRejectedMarkup

    def reject(_):
        raise ParserRejectedMarkup("which markup this is depends on the version of Python")

    monkeypatch.setattr("fano_git.readers.sharegpt.to_markdown", reject)
    scraped = {"conversations": [{"from": "gpt", "value": "<p><![a </p>"}]}
    lost, kept = read(tmp_path, "a.json", json.dumps([scraped, chat("A", "B")]).encode())
    assert (lost.failed, kept.title) == (True, "A")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("llm:\n\tretries: 1\n", "not tabs"),
        ("name:\xa0Mine\nformat: 1\n", "no-break space"),
        ("format: 1\nname:\xa0Mine\n", "no-break space"),
        ("```yaml\nname: Mine\n```\n", "backticks"),
    ],
)
def test_a_fault_in_yaml_that_is_hard_to_see_is_named(text, cause):
    with pytest.raises(FanoError, match=cause):
        settings_file.parse(text.encode())


def test_lone_carriage_returns_in_a_chunk_are_named():
    with pytest.raises(FanoError, match="carriage return"):
        front_matter.parse("---\rid: a\r---\rA holds.\r")


def test_a_thread_is_one_whatever_the_case_of_its_keys():
    assert thread_file.is_thread("---\nID: raw_a\n---\n## Note 0 <!-- fano -->\nA.\n")


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14 12:00 UTC+2",
        "Sat Mar 14 2026 05:00:00 GMT-0500 (Central Daylight Time)",
        "20260314100000",
        "14 March 2026 10:00 GMT",
        "14 March 2026 10:00 XYZ",
    ],
)
def test_spellings_of_one_time(text):
    with warnings.catch_warnings(action="error"):
        assert parse_time(text) == "2026-03-14T10:00:00Z"


def test_a_number_too_long_for_a_time_is_refused():
    with pytest.raises(FanoError, match="not a date"):
        parse_time("1" * 30 + "h")


def test_an_attempt_dated_far_ahead_does_not_stop_practice(tower):
    tower.fano("recall", "--record", "idea_a", "pass")
    [log] = tower.git("show", "--name-only", "--format=").split()
    tower.write(log, json.dumps({"time": "9999-12-31T23:59:59Z", "id": "idea_a", "passed": True}))
    assert "idea_b" in tower.fano("recall", "--json").out
