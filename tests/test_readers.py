import io
import json
import zipfile
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.repo import chat

from fano_git.readers import json_stream, records, sources
from fano_git.readers.conversation import Conversation, Skipped


@pytest.fixture
def read(tmp_path):
    def found_in(content, name="export"):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return list(sources.read(tmp_path / name, name))

    return found_in


def said(found):
    return [[exchange[:2] for exchange in each.exchanges] for each in found if isinstance(each, Conversation)]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return buffer.getvalue()


def node(parent, role, *parts, kind="text", **fields):
    content = {"content_type": kind, "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **fields}}


def chatgpt(name="c1", answer="Seven."):
    mapping = {
        "root": {"parent": None, "message": None},
        "profile": node("root", "user", "PRIVATE", kind="user_editable_context"),
        "ask": node("profile", "user", {"content_type": "audio_transcription", "text": "How many?"}, None),
        "abandoned": node("ask", "assistant", "PRIVATE", create_time=1_700_000_000),
        "call": node("ask", "assistant", "PRIVATE", recipient="web"),
        "result": node("call", "tool", "PRIVATE"),
        "answer": node("result", "assistant", answer, create_time=1_700_000_009),
    }
    return {"id": name, "title": None, "current_node": "answer", "mapping": mapping}


def test_chatgpt_gives_the_visible_current_branch(read):
    assert said(read([chatgpt()])) == [[("How many?", "Seven.")]]


def test_chatgpt_without_a_current_node_gives_the_newest_leaf(read):
    assert said(read([chatgpt() | {"current_node": None}])) == [[("How many?", "Seven.")]]


def test_chatgpt_markers_lose_citations_and_keep_names(read):
    answer = '\ue200entity\ue202["people","Gino Fano"]\ue201 found it.\ue200cite\ue202t0\ue201【3†source】'
    assert said(read([chatgpt(answer=answer)])) == [[("How many?", "Gino Fano found it.")]]


def test_an_archive_gives_its_shards_and_nothing_beside_them(read):
    inner = {
        "conversations-000.json": [chatgpt("a")],
        "conversations-001.json": [chatgpt("b")],
        "user.json": {"email": "PRIVATE"},
        "file-1.md": "PRIVATE upload",
    }
    found = read(zipped({"data-chatgpt-0001.zip": zipped(inner), "billing.json": chat("PRIVATE", "PRIVATE")}))
    assert len(said(found)) == 2
    assert "PRIVATE" not in repr(found)


def test_an_archive_that_expands_too_far_is_refused(read):
    [refusal] = read(zipped({"conversations.json": b" " * 60_000_000}))
    assert refusal.failed
    assert "expands" in refusal.reason


def test_claude_gives_the_latest_branch_without_thinking(read):
    def message(uuid, parent, sender, time, **fields):
        return {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "created_at": time, **fields}

    blocks = [{"type": "thinking", "thinking": "PRIVATE"}, {"type": "text", "text": "Seven."}]
    messages = [
        message("q", "0", "human", "2026-01-01", text="Count", attachments=[{"extracted_content": "these"}]),
        message("new", "q", "assistant", "2026-01-03", text="PRIVATE Seven.", content=blocks),
        message("old", "q", "assistant", "2026-01-02", text="Eight."),
    ]
    assert said(read([{"uuid": "c", "chat_messages": messages}])) == [[("Count\n\nthese", "Seven.")]]


def test_gemini_records_are_grouped_by_time(read):
    def record(time, title, html, header="Gemini Apps"):
        return {
            "header": header,
            "title": title,
            "time": f"2026-01-01T{time}Z",
            "safeHtmlItem": [{"html": html}],
        }

    activity = [
        record(
            "15:00", "送信したメッセージ: Later", "<p>x_1 &lt; 2</p><script>PRIVATE</script>", "Gemini アプリ"
        ),
        record("10:06", "Searched for PRIVATE", "PRIVATE", "Search"),
        record("10:05", "Prompted\xa0Second", "<p><b>Two</b></p>"),
        record("10:01", "Used Gemini Apps", ""),
        record("10:00", "Prompted First", "<p>One</p>"),
    ]
    assert said(read(activity)) == [[("First", "One"), ("Second", "**Two**")], [("Later", "x_1 < 2")]]


def test_open_webui_follows_its_history(read):
    messages = {
        "q": {"role": "user", "content": "Count"},
        "a": {
            "role": "assistant",
            "parentId": "q",
            "content": '<details type="reasoning">PRIVATE</details>Seven.',
        },
        "b": {"role": "assistant", "parentId": "q", "content": "Eight."},
    }
    export = [{"chat": {"history": {"currentId": "a", "messages": messages}, **chat("flat", "copy")}}]
    assert said(read(export)) == [[("Count", "Seven.")]]


MESSAGES = [
    {"role": "system", "content": "PRIVATE"},
    {"role": "user", "content": [{"type": "input_text", "text": "Count"}, {"type": "image_url"}]},
    {"role": "assistant", "content": None, "tool_calls": ["PRIVATE"]},
    {"role": "tool", "content": "PRIVATE"},
    {"role": "assistant", "content": "<think>PRIVATE</think>\nSeven."},
]


@pytest.mark.parametrize(
    "content",
    [
        MESSAGES,
        {"messages": MESSAGES},
        {"conversations": [{"messages": MESSAGES}]},
        "\r\n".join(map(json.dumps, MESSAGES)),
        json.dumps([{"messages": MESSAGES}], indent=2).encode("utf-16"),
        json.dumps(MESSAGES).encode("utf-8-sig"),
        [
            {
                "conversations": [
                    {"from": "human", "value": "Count"},
                    {"from": "gpt", "value": "2 / 2<p>Seven.</p>"},
                ]
            }
        ],
    ],
)
def test_message_lists_in_each_wrapping(read, content):
    assert said(read(content)) == [[("Count", "Seven.")]]


REPLY = "Seven.\n\n## Why\n\n```\nUser: no\n## User\n```\n\nThat is all."


@pytest.mark.parametrize(
    ("user", "assistant"),
    [
        ("#### You:\n", "#### ChatGPT:\n<time datetime='x'>1</time>\n"),
        ("## Prompt:\n", "## Response:\n"),
        ("##### You said:\n", "###### ChatGPT said:\n"),
        ("## 👤 User\n", "## 🤖 Claude (2026-01-01T10:00)\n"),
        ("_Prompt_: \n", "_ChatGPT_: \n"),
        ("# Me\n", "### System\nPRIVATE\n# ChatGPT\n"),
        ("### 1. **Human** — 10:00\n", "### 2. **Claude** — 10:01\n"),
        ("**USER:** ", "**ASSISTANT:** "),
        ("User: ", "GPT-4: "),
    ],
)
def test_transcript_dialects(read, user, assistant):
    text = f"# Title\n\n{user}Count\n\n{assistant}{REPLY}\n\n---\n\n{user}Sure?\n\n{assistant}Yes.\n"
    [found] = read(text.replace("\n", "\r\n"))
    assert said([found]) == [[("Count", REPLY), ("Sure?", "Yes.")]]
    assert found.title == "Title"


def test_an_unclosed_fence_does_not_swallow_the_transcript(read):
    assert len(said(read("## User\nA\n## Claude\n```\ncut\n## User\nB\n## Claude\n```\nx\n```\n"))[0]) == 2


def test_an_exporters_header_is_left_out(read):
    text = "# T\n\n**User:** me@example.invalid\n**Created:** 1/1/2026\n\n## Prompt:\nA\n\n## Response:\nB\n"
    assert said(read(text)) == [[("A", "B")]]


def test_numbered_turns_have_no_labels(read):
    text = "## Contents\n- x\n\n## chat-1\n\n> A\n> a\n\nB\n\n___\n###### [top](#contents)\n"
    text += "## chat-2\n\n> C\n\nD\n"
    assert said(read(text)) == [[("A\na", "B"), ("C", "D")]]


@pytest.mark.parametrize(
    "text", ["[NEW_INSIGHTS]\nOne.", "Model: a small one\n\nIt works.", "{braces} are text."]
)
def test_other_text_is_a_note(read, text):
    assert said(read(text, "my-note.txt")) == [[("", text)]]


def test_one_bad_conversation_costs_only_itself(read):
    lines = [
        json.dumps(chat("A", "B")),
        '{"messages": [',
        '{"mapping": 7}',
        json.dumps(chat("C", "cut \ud83d")),
    ]
    found = read("\n".join(lines))
    assert said(found) == [[("A", "B")], [("C", "cut \ufffd")]]
    assert [each.source for each in found if isinstance(each, Skipped)] == ["export:2", "export, record 3"]


def test_a_truncated_export_gives_what_came_before_the_cut(read):
    first, failure = read(json.dumps([chat("A", "B"), chat("C", "D")])[:-9])
    assert said([first]) == [[("A", "B")]]
    assert failure.failed


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([{"uuid": "c", "chat_messages": []}], "no visible message and no claim"),
        ({"colour": "red"}, "format that fano knows"),
        ("café au lait".encode("cp1252"), "save it as UTF-8"),
        ("<!DOCTYPE html><p>x", "format to JSON"),
        ('[{"a":' * 100_000, "nests too deeply"),
        ("", "empty"),
    ],
    ids=range(6),
)
def test_a_file_that_yields_nothing_is_an_error(read, content, cause):
    failure = read(content)[-1]
    assert failure.failed
    assert cause in failure.reason


keys = st.sampled_from(
    [
        "mapping",
        "message",
        "parent",
        "content",
        "role",
        "messages",
        "chat_messages",
        "sender",
        "text",
        "exchanges",
    ]
) | st.sampled_from(["insight", "id", "conversations", "from", "history", "chat", "header", "title", "time"])
values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", "assistant", "Gemini", "", 'é"\\']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
)
objects = st.lists(st.dictionaries(keys, values, max_size=5), max_size=4)


@given(objects)
def test_records_of_any_shape_are_read_or_reported(items):
    found = list(records.read([chat("A", "B"), *items], "export"))
    assert said(found)[0] == [("A", "B")]


@given(objects, st.integers(2, 30), st.sampled_from([None, 1]))
def test_streaming_agrees_with_loading_wherever_the_blocks_fall(items, block, indent):
    with mock.patch.object(json_stream, "_BLOCK", block):
        assert list(json_stream.items(io.StringIO(json.dumps(items, indent=indent)))) == items


def test_a_heading_named_system_in_a_reply_is_kept(read):
    assert said(read("## User\nHow?\n## Assistant\nSo.\n\n## System\nRing 0.\n")) == [
        [("How?", "So.\n\n## System\nRing 0.")]
    ]


def test_questions_and_answers_are_turns_only_to_each_other(read):
    assert said(read("Q: Is it?\nA: No.\n")) == [[("Is it?", "No.")]]
    assert said(read("User: Quiz me\nAI: Here.\nQ: Is it?\nA: No.\n")) == [
        [("Quiz me", "Here.\nQ: Is it?\nA: No.")]
    ]


def test_labels_some_way_down_a_note_do_not_make_it_a_transcript(read):
    text = "The kernel schedules threads with a fair algorithm.\n\nUser: deploy\n\nIt works.\n\nAI: try it"
    assert said(read(text)) == [[("", text)]]
