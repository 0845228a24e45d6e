"""`ask`, `chat` and the nuggets. Scripted replies prove the protocol and the checks, never quality."""

import json
from contextlib import chdir
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from support.model_server import finds, says, streams
from support.notes import BREAD, DUAL, POINTS, ingest
from support.repo import FANO, Repo
from support.terminal import spawn

from fano_git.answer.brackets import settled, with_references_apart, without_citations
from fano_git.answer.citations import Citations
from fano_git.api import FanoError, Knowledge
from fano_git.core.settings import NuggetName
from fano_git.llm.diagnostics import SAMPLES
from fano_git.llm.repair import read_json

QUESTION = "How many points does the Fano plane have?"
AXIOM = "Two distinct lines meet exactly once."
MODEL = "llm: {provider: compatible, model: m, retries: 0}"


@pytest.fixture
def base(repo):
    repo.chunk("idea_axiom", AXIOM, rating="⚡")
    repo.chunk("idea_points", POINTS, rating="⚡", depends_on="[idea_axiom]")
    repo.chunk("idea_guess", "The Fano plane has nine points.")
    repo.chunk("idea_wrong", "The Fano plane has eight points.", rating="✗")
    repo.thread("Go", "The Fano plane has ten points.")
    repo.commit()
    ingest(repo, bread=BREAD)
    return repo


@pytest.fixture
def modelled(base, server):
    base.configure(MODEL)
    return base


def test_with_no_model_the_best_passages_are_given_as_that(base):
    out = base.fano("ask", QUESTION).out
    assert "not an answer" in out and f"{POINTS} [1]" in out and "rests on idea_axiom (blessed, solid)" in out
    assert not any(number in out for number in ("eight", "nine", "ten "))
    assert base.json("ask", "Why does sourdough rise?")["citations"][0]["hit"]["source"] == "bread.md"


def test_when_the_sources_lack_the_answer_it_says_so(modelled, server):
    assert (modelled.json("ask", "Who painted the Mona Lisa?")["status"], server.requests) == (
        "no-answer",
        [],
    )
    server.script = [streams("NO_", "ANSWER", " I fear.")]
    assert modelled.fano("ask", "Who discovered the Fano plane?").out == "The sources do not answer this.\n"


def test_an_answer_streams_without_thinking_and_its_citations_are_checked(modelled, server):
    server.script = [
        streams("<thi", "nk>Hmm [3].</think>\n", "It has seven", " points [", "1]. It is blue [7", "].")
    ]
    pieces = []
    answer = Knowledge(modelled.root).ask(QUESTION, write=pieces.append)
    assert "".join(pieces) == answer.text == "It has seven points [1]. It is blue [?]."
    assert next(filter(None, pieces)) == "It has seven" and [each.hit.id for each in answer.citations] == [
        "idea_points"
    ]
    assert "cited [7]" in answer.warnings[0]
    assert AXIOM in server.prompts[0] and not any(number in server.prompts[0] for number in ("eight", "nine"))


@pytest.mark.parametrize(
    ("reply", "warning"),
    [
        ("It has seven points.", "cites no source"),
        ("The Fano plane has 12 points. [1]", "does not seem to say"),
        ("Seven [1]. The moon is green cheese.", "cites nothing"),
        ("Seven [1], says [Source: 9].", "cited [9]"),
    ],
)
def test_an_answer_that_its_sources_do_not_support_is_flagged(modelled, server, reply, warning):
    server.script = [streams(reply)]
    assert warning in modelled.fano("ask", QUESTION).err


def test_a_weakened_chunk_is_marked_for_the_model_and_the_reader(modelled, server):
    modelled.fano("rate", "idea_axiom", "discard")
    server.script = [streams("Seven [1].\x1b[2J")]
    out = modelled.fano("ask", QUESTION).out
    assert "WEAKENED" in out and "rests on idea_axiom (discarded" in out and "\x1b" not in out
    assert "WEAKENED" in server.prompts[0].partition("END OF SOURCES")[0] and AXIOM not in server.prompts[0]


@pytest.mark.parametrize(("ending", "message"), [(None, "stopped before the end"), ("length", "cut off")])
def test_half_an_answer_is_an_error(modelled, server, ending, message):
    server.script = [streams("Seven [1]. And", finish_reason=ending)]
    result = modelled.fano("ask", QUESTION, status=1)
    assert message in result.err and "[1] idea_points (blessed, solid)" in result.out


def test_thinking_that_shows_itself_only_by_its_end_is_no_answer(modelled, server):
    server.script = [streams("Source [1] is near.\n", "</think>", "\n\nNO_ANSWER")]
    answer = modelled.json("ask", QUESTION)
    assert (answer["status"], answer["citations"]) == ("no-answer", [])


def test_a_chat_does_not_repeat_a_fallen_claim_or_another_bases_text(modelled, server, tmp_path):
    other = Repo(tmp_path / "other")
    other.fano("init")
    other.chunk("idea_z", "The zebra project launches in March.", rating="⚡")
    modelled.fano("kb", "add", other.root)
    assert (
        "March"
        in modelled.fano("chat", "--offline", "--kb", "other", "When is the zebra project launch?").out
    )
    modelled.fano("kb", "remove", "other")
    modelled.fano("chat", "--offline", "--resume", "last", "--kb", "all", QUESTION)
    [thread] = modelled.json("chat", "--save", "last")["threads"]
    modelled.fano("rate", "idea_points", "discard")
    server.script = [streams("Yeast [1]."), says("Gist")]
    modelled.fano("chat", "--resume", "last", "Why does sourdough bread rise?")
    assert QUESTION in server.prompts[0] and not any(word in server.prompts[0] for word in ("zebra", "seven"))
    hits = {hit["id"]: hit["discarded"] for hit in modelled.json("search", POINTS)["hits"]}
    assert hits[thread["id"]] == ["idea_points"]


def test_withdrawn_consent_counts_in_a_running_process(base, server, monkeypatch):
    base.configure("embedding: {provider: compatible, model: bag-cloud}")
    monkeypatch.setenv("FANO_ALLOW_PROVIDER", "compatible")
    knowledge = Knowledge(base.root)
    assert knowledge.search("Fano plane")
    monkeypatch.delenv("FANO_ALLOW_PROVIDER")
    with pytest.raises(FanoError, match="have not let"):
        knowledge.search("sourdough")


def test_brackets_that_are_the_sources_own_words_are_no_citations():
    checker = Citations(["The [7,4] code sets a[9] to 0.", "Another."])
    assert (
        checker.checked("The [7,4] code sets a[9] in [0,1] [1, 2].")
        == "The [7,4] code sets a[9] in [0,1] [1][2]."
    )
    assert (list(checker.cited), list(checker.invented)) == ([1, 2], [])


@pytest.mark.parametrize(
    "text",
    [
        "The [7, 4] code, Hamming's [7, 4] code and Golay's [23,12,7] code",
        "It is $[1, 2]$, or \\([2]\\), or \\[x = [1]\\], or x = [2] on [1, 2]",
        "Use `row [1]` or H[0][1][2]\n\n```\nprint([1])\n\nprint([2])\n```",
    ],
)
def test_code_and_mathematics_hold_no_citations(text):
    checker = Citations(["The [7,4] code.", "Another."])
    assert (checker.checked(text), checker.cited, checker.invented) == (text, {}, {})
    assert with_references_apart(text) == without_citations(text) == text


@pytest.mark.parametrize(
    "mark",
    ["[1-2]", "(Sources 1 and 2)", "[Source 1, Source 2]", "【1†source】［2］", "\\[1\\][^2]", "[1, 2]"],
)
def test_citations_are_read_as_models_spell_them(mark):
    checker = Citations([with_references_apart("It helps [1, 2]."), "Another."])
    assert checker.checked(f"A stray ` costs $5 {mark} [9].") == "A stray ` costs $5 [1][2] [?]."


@pytest.mark.parametrize(
    ("answer", "doubted"),
    [
        ("1. The code has minimum distance 3 [1]\n2. The code corrects one error [1]", []),
        ("The code does not have minimum distance 3 [1].", ["does not have"]),
        ("The code has minimum distance 1 [1].", ["distance 1"]),
        ("Facts worth your knowing:\n- Aliens invented it in Paris\n- The code is binary [1]", ["Aliens"]),
    ],
)
def test_each_item_of_an_answer_is_compared_with_its_source(answer, doubted):
    checker = Citations(["The binary linear Hamming code has minimum distance 3, so it corrects any error."])
    doubts = list(checker.doubts(checker.checked(answer)))
    assert len(doubts) == len(doubted) and all(map(str.__contains__, doubts, doubted))


@given(st.lists(st.sampled_from([*"[]129,- a`$\n", "\n\n", "[1]", "[9]", "the ", "(Source 1)"]), max_size=30))
def test_nothing_that_is_streamed_is_later_taken_back(pieces):
    checker, answer = Citations(["a[9]", "[1,9] [9,1]"]), "".join(pieces)
    shown = [checker.checked(settled(answer[:end])) for end in range(len(answer) + 1)]
    assert all(checker.checked(answer).startswith(each) for each in shown)


def test_a_sources_lists_and_dates_are_not_taken_for_its_references():
    source = "The shape [3, 224, 224], after [1, 2, 4] seconds, in rows[i][1] on [2019-03-04]."
    assert with_references_apart(f"{source} It helps [3-5].") == f"{source} It helps [ref. 3-5]."


def test_a_passage_keeps_its_code_and_a_saved_chat_keeps_the_passage(base):
    code = "```python\nfor row in grid:\n    print(row[1][2], [1])\n```"
    ingest(base, grid=f"# Grids\n\nRead a cell of a nested list by indexing twice [1].\n\n{code}")
    answer = base.json("chat", "How do I read a cell of a nested list?")["text"]
    assert f"indexing twice [ref. 1].\n\n{code}\n[1]" in answer
    assert f"{code}\n[^1]" in base.fano("chat", "--show", "last").out


def test_a_chat_follows_a_change_of_subject(base):
    chat = Knowledge(base.root).chat()
    chat.ask(QUESTION)
    chat.ask("What about sourdough bread?")
    assert chat.ask("Why does it rise?").citations[0].hit.source == "bread.md"
    assert chat.ask("Is it true that distinct lines meet once?").citations[0].hit.id == "idea_axiom"
    assert "sourdough" not in chat.conversation.turns[-1].subject


def test_a_follow_up_with_no_pronoun_reaches_the_model(modelled, server):
    server.script = [streams("Seven [1]."), says("Gist"), streams("Simply seven [1]."), says("Gist")]
    chat = Knowledge(modelled.root).chat()
    chat.ask(QUESTION)
    assert chat.ask("Explain in simpler terms").citations[0].hit.id == "idea_points"


def test_a_chat_keeps_an_answers_faults_and_forgets_a_deleted_document(modelled, server):
    server.script = [streams("Wild yeast [1]. But", finish_reason="length"), says("Gist")]
    modelled.fano("chat", "Why does sourdough bread rise?", status=1)
    assert "warning: the reply was cut off" in modelled.fano("chat", "--show", "last").out
    server.script = [streams("Seven [1]."), says("Gist")] * 2
    modelled.fano("chat", "--resume", "last", QUESTION)
    assert "A: (cut off) Wild yeast" in server.prompts[-2]
    modelled.fano("reset", "--prune", "--yes")
    modelled.fano("chat", "--resume", "last", QUESTION)
    assert "Wild yeast" not in server.prompts[-2] and "A: Seven" in server.prompts[-2]


def test_a_model_may_give_up_on_part_of_a_question(modelled, server):
    server.script = [streams("Seven [1]. ", "NO", "_ANS", "WER")]
    assert modelled.fano("ask", QUESTION).out.startswith("Seven [1]. The sources do not answer this.\n\n[1]")


def test_an_answer_names_the_files_that_it_could_not_read(base):
    base.chunk("idea_odd", "Mona Lisa was painted by Leonardo.", rating="maybe so")
    assert "not searched: knowledge/chunks/" in base.fano("ask", "Who painted the Mona Lisa?").err


def test_another_knowledge_bases_text_needs_its_own_consent(modelled, server, tmp_path, monkeypatch):
    other = Repo(tmp_path / "other")
    other.fano("init")
    modelled.fano("kb", "add", other.root)
    modelled.configure("llm: {provider: compatible, model: big-cloud}")
    questions = []
    knowledge = Knowledge(
        modelled.root, ask=lambda question: questions.append(question) or "this repo" in question
    )
    with pytest.raises(FanoError, match="the knowledge base other"):
        knowledge.ask(QUESTION, kbs=["other"])
    assert (len(questions), server.requests) == (2, [])


def test_a_chat_remembers_and_is_listed_resumed_searched_and_deleted(modelled, server):
    server.script = [
        streams("Seven points [1]."),
        says("Counting points"),
        streams("Seven lines [1]."),
        says("Lines"),
    ]
    name = modelled.json("chat", QUESTION)["conversation"]
    assert modelled.json("chat", "--resume", "last", "And how many lines does it have?")["citations"]
    assert f"Q: {QUESTION}\nA: Seven points ." in server.prompts[2]
    assert [(each["id"], each["turns"]) for each in modelled.json("chat", "--list")] == [(name, 2)]
    assert modelled.json("chat", "--search", "Fano points")[0]["gist"] == "Counting points"
    assert (modelled.dirty(), len(modelled.json("list", "--threads"))) == ([], 1)
    modelled.fano("chat", "--delete", name)
    assert modelled.json("chat", "--list") == []


@pytest.mark.parametrize("options", [(), ("--offline",)])
def test_extracting_a_saved_chat_brings_no_cited_chunk_back(modelled, server, options):
    again, new = (
        "Exactly 7 points make up the smallest projective plane",
        "Sourdough bread rises because of wild yeasts",
    )
    server.script = [streams(f"{again}. [1] {new} in the starter."), says("Gist")]
    modelled.fano("chat", QUESTION)
    [thread] = modelled.json("chat", "--save", "last")["threads"]
    server.script = [
        finds(
            {"insight": f"{again}."},
            {"insight": "Fano's plane has 7 points and 7 lines.", "quote": POINTS},
            {"insight": f"{new}."},
        )
    ]
    result = modelled.json("extract", "--thread", thread["id"], *options)
    assert "restates idea_points, which the answer cites" in [each["reason"] for each in result["dropped"]]
    assert all("Sourdough" in chunk["insight"] for chunk in result["chunks"]) and (
        options or result["chunks"]
    )


def test_a_chat_on_a_terminal(base):
    base.chunk("idea_dual", DUAL, rating="⚡")
    terminal = spawn(base, "chat")
    for typed, expected in (
        (QUESTION, "idea_points"),
        ("Is it self-dual?", "idea_dual"),
        ("/save", "1 new thread"),
    ):
        terminal.expect("> ")
        terminal.sendline(typed)
        terminal.expect(expected)
    terminal.sendline("/quit")
    terminal.expect("--resume chat_")
    assert base.run(*FANO, "chat", "--show", "last").out.count("\n> ") == 1


class Picked(BaseModel):
    relevant_ids: list[int]


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"relevant_ids": [1, 2,],}\n```',
        '<think>{"relevant_ids": [9]}</think>\nHere: {"relevantIds": [1, 2]} Done.',
        '{" "relevantIds": [1, 2]}',
        'Of {1, 2, 4} I pick {"relevant_ids": [1, 2], "why": "a }"} and not {4}.',
        "{'relevant_ids': ['1', 2]}",
    ],
)
def test_nearly_valid_json_is_repaired(reply):
    assert read_json(reply, Picked).relevant_ids == [1, 2]


@pytest.mark.parametrize(
    "reply", ['{"a": {"b": 1}, "relevant_ids": [1, 2', '{"relevant_ids": [1], "a": [{"b": 1}, ', "No."]
)
def test_json_that_was_cut_off_is_not_closed_and_believed(reply):
    with pytest.raises(ValueError):
        read_json(reply, Picked)


def test_the_settings_can_replace_any_prompt_but_not_drop_its_input(modelled, server):
    assert {sample.nugget.name for sample in SAMPLES} == set(get_args(NuggetName))
    server.script = [streams("Seven [1].")]
    modelled.configure(
        "llm:\n  provider: compatible\n  model: m\n  prompts: {oracle_ask: '{a} {query} {{context}}'}"
    )
    modelled.fano("ask", "Fano points {context}?")
    assert server.prompts[0].startswith("{a} Fano points {context}? [1] ")
    modelled.configure(
        "llm:\n  provider: compatible\n  model: m\n  prompts: {extract_insights: 'Go {format}'}"
    )
    assert "has no {exploration}" in modelled.fano("extract", status=1).err


def test_the_nugget_report_shows_what_was_sent_and_what_came_back(modelled, server, tmp_path):
    server.script = [says('<think>Hm.</think>{"targetIds": [2]}'), says("No JSON.")]
    with chdir(tmp_path):
        [result] = modelled.json("test-nuggets", "GlobalMapScan")["nuggets"]
        [report] = tmp_path.glob("nugget-report-*.txt")
        assert (result["parsed_output"], result["valid"], result["sensible"]) == ([1], True, True)
        assert all(
            part in report.read_text(encoding="utf-8")
            for part in (server.prompts[0], "<think>Hm.", "Summary")
        )
        assert "FAIL" in modelled.fano("test-nuggets", "ai_split", status=1).out


def test_a_real_ollama_answers_chats_and_runs_every_nugget(base, ollama, tmp_path):
    """The model is tiny, so this shows the protocol and the checks, not quality."""
    base.configure(f"llm: {{provider: ollama, model: {ollama}, max_output_tokens: 150}}")
    for command in (["ask"], ["chat"], ["chat", "--resume", "last"]):
        answer = base.json(*command, QUESTION)
        assert answer["text"] and answer["status"] != "passages"
        assert {each["hit"]["id"] for each in answer["citations"]} <= {"idea_points", "idea_axiom"}
    with chdir(tmp_path):
        nuggets = json.loads(base.fano("test-nuggets", "--json", status=None).out)["nuggets"]
    assert len(nuggets) == 13 and all(each["raw_output"] for each in nuggets)
    assert all(each["valid"] or "cut off" in each["error"] for each in nuggets)
    assert sum(each["valid"] for each in nuggets) >= 5
