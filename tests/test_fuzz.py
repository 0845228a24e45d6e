"""Damaged and repetitive input for each parser. Only FanoError may escape.

Set FUZZ_ROUNDS for a longer run, which starts with the same inputs.
"""

import io
import json
import os
import random
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from support.repo import chat

from fano_git.core import secrets, sentences, times
from fano_git.core.errors import FanoError
from fano_git.llm import insights
from fano_git.readers import json_stream, sources
from fano_git.readers.conversation import Conversation
from fano_git.recall import log
from fano_git.store import chunk_file, front_matter, settings_file, thread_file

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 400))
MARKS = [
    *"\n\r\t\0\x1b\x85\xa0\u2028\ufeff\ufdd0İß²٣⚡🙂\ue200\ue201\ue202 :#-?,.[]{}&*!|>%@`'\"\\<$=0",
    *["\r\n", "\n\n", "\n  ", "\n- ", ": ", "\n---\n", "\n...\n", "\n```\n", "\n===\n", "&a ", "*a", "!%ff "],
    *["null", "true", "[]", "{}", "1e999", "9" * 30, "\\ud83d", "&#55296;", "<think>", "<![", "$$", " … "],
]

CHUNK = """\
---
id: idea_a
rating: ?   # ⚡ blessed
tags: [no, 3.10]
depends_on:
  - idea_b  # why
  - idea_c
pending_dependencies: "idea_d: A claim."
reviews:
  - {reviewer: Ann, rating: ⚡, reason: Fine}
quote: |
  two
  lines
merged_from: [{id: idea_e, insight: Old., source_exchange_indices: [1]}]
created_at: 2026-03-14 10:00
mine: &a {x: 1}
---
# Title
<!-- aside -->
Lines have three points.
"""
THREAD = """\
---
id: raw_a
topic: "Planes: small"
created_at: 2026-03-14T10:00:00Z
chunks_extracted: true
exchanges_extracted: 1
---

## Prompt 0 <!-- fano -->

How many&#13;?

## Reply 0 (m) <!-- fano {"model": "m", "time": "2026-03-14T10:00:00Z"} -->

```
Seven.
```
<!-- fano: the message ended inside this block -->
"""
SETTINGS = (
    "format: 1\nname: Mine\nchunking:\n  mode: neutral\nllm: {provider: ollama, model: m, timeout: 1.5}\n"
)
REPLY = """\
<think>Hm.</think>
**INSIGHT 1:** Lines have $3$ points.
CONFIDENCE: high
TAGS: [a, b (c, d)], #e
DEPENDS_ON: idea_a; none
QUOTE: "three points"
===
INSIGHT: Points lie on lines.
===
"""
PROSE = 'See Thm. 2 (e.g. $n! = 6$). "It holds." Let X. The *end*… `a.b` [c](http://d.e/f). 七つ。 $$x.$$ So!'
NODE = {"author": {"role": "user"}, "create_time": 1773482400.5, "content": {"parts": ["Hi"]}}
EXPORT = [
    {"id": "a", "title": "T", "current_node": "n", "mapping": {"n": {"parent": None, "message": NODE}}},
    {"uuid": "b", "chat_messages": [{"sender": "human", "text": "Hi", "created_at": "14 March 2026"}]},
    {"header": "Gemini", "title": "Asked Hi", "time": "2026-03-14", "safeHtmlItem": [{"html": "<p>Ho</p>"}]},
    {"conversations": [{"from": "gpt", "value": '<div><ol start="2"><li>Ho</li></ol></div>'}]},
    {"id": "c", "exchanges": [{"prompt": "Hi", "response": "Ho", "role": "critic", "model": "m"}]},
    {"id": "d", "insight": "Heat melts ice.", "tags": ["t"], "reviews": {"Ann": "x"}, "created_at": "2026"},
]
SOURCES = {
    "export.json": json.dumps(EXPORT),
    "lines.jsonl": "\n".join(map(json.dumps, [chat("A", "B"), *EXPORT[-2:]])),
    "claims": "# Mine\n- id: c1\n  insight: Heat melts ice.\n  rating: ?\n  depends_on: [c2]\n",
    "labels.md": "---\ndate: 2026-03-14\n---\n## User\nHi\n```\nAI: no\n```\n## Claude 3.5 (x)\nHo\n***\n",
    "numbered.md": "## chat-1\n> Hi\n\nHo\n## chat-2\n> So?\n\nYes.\n",
    "thread.md": THREAD,
}


def mutants(sample, marks=MARKS):
    """The sample with a few pieces inserted, dropped, replaced or copied from elsewhere in it."""
    chance = random.Random(0)
    for _ in range(ROUNDS):
        mutant = sample
        for _ in range(chance.randint(1, 4)):
            at, source = chance.randint(0, len(mutant)), chance.randint(0, len(mutant))
            pieces = [
                mutant[:0],
                mutant[source : source + chance.randint(1, 40)],
                *chance.choices(marks, k=3),
            ]
            mutant = mutant[:at] + chance.choice(pieces) + mutant[at + chance.choice([0, 0, 1, 1, 2, 9]) :]
        yield mutant


def survivors(parse, inputs):
    """Each input that parses, with its result. If none did, the test would prove nothing."""
    found = []
    for each in inputs:
        try:
            found.append((each, parse(each)))
        except FanoError:
            pass
        except Exception as error:
            error.add_note(f"input: {each!r}")
            raise
    assert len(found) > ROUNDS // 50
    return found


def read_chunk(text):
    return chunk_file.parse(front_matter.parse(text))


def test_a_damaged_chunk_is_refused_or_can_be_edited():
    def edit(text):
        changes = {"rating": "⚡", "depends_on": ("idea_c", "idea_z"), "tags": (), "weakened_by": ("idea_b",)}
        wanted = read_chunk(text)._replace(**changes, pending_dependencies=("idea_b: Gone.",))
        return wanted, chunk_file.update(text, wanted)

    for text, (wanted, edited) in survivors(edit, mutants(CHUNK)):
        assert read_chunk(edited) == wanted, text


def test_a_damaged_thread_is_refused_or_can_be_written_again():
    for text, thread in survivors(thread_file.parse, mutants(THREAD)):
        assert thread_file.parse(thread_file.render(thread)).exchanges == thread.exchanges, text


@pytest.mark.parametrize("name", SOURCES)
def test_whatever_is_read_from_a_damaged_source_can_be_stored(tmp_path, name):
    def store(text):
        (tmp_path / name).write_bytes(text.encode())
        found = list(sources.read(tmp_path / name))
        for each in found:
            if isinstance(each, Conversation):
                thread = thread_file.Thread(each.thread_id or "raw_a", each.title, each.exchanges)
                assert thread_file.parse(thread_file.render(thread)).exchanges == each.exchanges
            elif isinstance(each, chunk_file.Chunk):
                assert read_chunk(chunk_file.render(each)).id == each.id
        assert found

    # A refusal here would come from storing, and would stop the whole import.
    assert len(survivors(store, mutants(SOURCES[name]))) == ROUNDS


def test_a_damaged_archive_is_read_or_reported(tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.md"), "A note.")
        archive.writestr(zipfile.ZipInfo("é.json"), json.dumps(chat("A", "B")), zipfile.ZIP_DEFLATED)
    marks = [b"\0", b"\1", b"\x08", b"\x20", b"\x40", b"\x80", b"\xff", b"\xff\xff"]
    for data in mutants(buffer.getvalue(), marks):
        (tmp_path / "a.zip").write_bytes(data)
        assert list(sources.read(tmp_path / "a.zip")), data


def test_streaming_gives_what_loading_gives(monkeypatch):
    monkeypatch.setattr(json_stream, "_BLOCK", 7)
    for text in mutants(json.dumps(EXPORT)):
        streamed = None
        with suppress(FanoError):
            streamed = list(json_stream.items(io.StringIO(text)))
        with suppress(json.JSONDecodeError):
            assert streamed == json.loads(text), text


@pytest.mark.parametrize(
    ("parse", "sample"),
    [
        (insights.parse, REPLY),
        (insights.parse, '```json\n{"insights": [{"insight": "A holds.", "tags": "a, b", "type": 1}]}\n```'),
        (lambda text: settings_file.parse(text.encode()), SETTINGS),
        (lambda text: list(log._parse("", text.encode())), '{"time": "2026-03-14", "id": "a", "passed": 1}'),
        (times.parse_time, "Sat 14 March 2026 10h30m GMT+0200"),
    ],
    ids=["reply", "json reply", "settings", "recall log", "time"],
)
def test_damaged_text_is_read_or_refused(parse, sample):
    survivors(parse, mutants(sample))


def test_sentences_hold_all_of_any_text_in_order():
    for text, spans in survivors(sentences.spans, mutants(PROSE)):
        assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())


def test_a_wide_space_before_a_full_stop_ends_a_sentence_like_any_other():
    assert sentences.split("Take the set\xa0. It is small.") == ["Take the set\xa0.", "It is small."]


def test_a_key_is_redacted_whatever_surrounds_it():
    key = "ghp_" + "a1B2" * 9
    for text in mutants('password: "hunter22" at https://me:pw123@host/, Bearer abc; curl -u me:x1y2z3 KEY'):
        assert key[4:] not in secrets.redact(text.replace("KEY", f" {key} ")), text


REPETITIVE = {
    "headings that end in a space": "read('# A \\n' * 60)",
    "a model's version": "read('User: a\\nClaude ' + '1' * N + '!')",
    "spaces in a note's field": "read('---\\ntitle: a' + ' ' * N + 'b\\n---\\nA.')",
    "addresses": "read('---\\nurl: ' + 'claude.ai/' * (N // 4) + '\\n---\\nUser: a\\nAI: b')",
    "a long word above the labels": "read('a' * N + '\\nUser: a\\nAI: b')",
    "thoughts": "read('<think>a</think>\\n' * N + 'b' * 10 * N)",
    "digits in a heading": "thread_file.parse('---\\nid: a\\n---\\n## Note ' + '1' * N)",
    "a long list": "editing.edit('---\\ntags:\\n' + '- a\\n' * 45_000 + '---\\nA.', {'tags': ()}, ['tags'])",
    "quotation marks": "sentences.split('“' * 3 * N + 'a')",
    "unclosed formulas": "sentences.split('$a \\\\[ `` ' * (N // 40))",
    "labels of secrets": "redact('curl token= sk- eyJ ://a: -----BEGIN PRIVATE KEY----- ' * (N // 40))",
}


def test_repetition_does_not_take_for_ever():
    """Together these take seconds. In quadratic time, one alone would take minutes."""
    start = """
from fano_git.core import sentences
from fano_git.core.secrets import redact
from fano_git.readers import sources
from fano_git.store import editing, thread_file
N = 400_000
def read(text): return list(sources._text(text, "note"))
"""
    steps = [f"print({name!r}, flush=True); {code}" for name, code in REPETITIVE.items()]
    try:
        subprocess.run(
            [sys.executable, "-c", "\n".join([start, *steps])], stdout=subprocess.PIPE, timeout=40, check=True
        )
    except subprocess.TimeoutExpired as late:
        pytest.fail(f"stuck on {late.stdout.decode().splitlines()[-1]}")
