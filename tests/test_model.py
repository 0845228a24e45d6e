"""The model path against a scripted server, and against a real Ollama."""

import threading
import time

import pytest
from support.model_server import fails, finds, free_port, says
from support.repo import chat

from fano_git.llm.budget import tokens

POINTS = "The Fano plane has seven points and seven lines."
DUAL = "The Fano plane is self-dual."
GOOD = finds({"insight": POINTS})


def use(repo, provider="compatible", model="m", **options):
    lines = {"provider": provider, "model": model, "retries": 1} | options
    repo.configure("llm:\n" + "".join(f"  {key}: {value}\n" for key, value in lines.items()))


def test_a_model_is_asked_for_a_schema_and_its_ids_are_checked(repo, server):
    repo.chunk("idea_axiom", "A projective plane has as many points as lines.", rating="⚡")
    use(repo)
    repo.thread("Go", POINTS)
    cited = ["idea_axiom", "idea_invented: Planes are finite", "idea_0123456789ab"]
    server.script = [finds({"insight": POINTS, "quote": "an invented quote", "depends_on": cited})]
    [chunk] = repo.json("extract")["chunks"]
    assert (chunk["depends_on"], chunk["quote"], chunk["extracted_by"]) == (
        ["idea_axiom"],
        POINTS,
        "compatible/m",
    )
    assert chunk["pending_dependencies"] == ["Planes are finite", "idea_0123456789ab"]
    assert server.requests[0]["response_format"]["type"] == "json_schema"
    assert "idea_axiom" in server.prompts[0]


@pytest.mark.parametrize(
    "fault",
    [
        fails(429),
        fails(500),
        fails(400, "Unsupported parameter.", param="max_tokens"),
        fails(400, "Only the default is supported.", param="temperature"),
    ],
    ids=["429", "500", "max_tokens", "temperature"],
)
def test_a_passing_fault_is_overcome(repo, server, fault):
    use(repo)
    repo.thread("Go", POINTS)
    server.script = [fault, GOOD]
    assert len(repo.json("extract")["chunks"]) == 1
    assert fault[1]["error"].get("param") not in server.requests[-1]


@pytest.mark.parametrize(
    "first",
    [fails(400, "response_format is not supported"), says("Here is an essay.")],
    ids=["refuses", "ignores"],
)
def test_a_server_without_schemas_is_asked_in_text(repo, server, first):
    use(repo)
    repo.thread("Go", POINTS)
    server.script = [first, says(f"<think>INSIGHT: no</think>===\nINSIGHT: {POINTS}\nCONFIDENCE: high\n===")]
    repo.fano("extract")
    assert list(repo.insights()) == [POINTS]
    assert "response_format" not in server.requests[-1]


def slowly(request):
    time.sleep(1)
    return GOOD


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (fails(500), "answered 500"),
        (fails(429, "No credit.", code="insufficient_quota"), "No credit"),
        (fails(401), "Check FANO_LLM_API_KEY"),
        (slowly, "timed out"),
        (says('{"insights": [', "length"), "cut off"),
        (says("Hello."), "no INSIGHT"),
        ((200, {"status": "ok"}), "other than a chat completion"),
        (
            (200, GOOD[1] | {"usage": {"prompt_tokens": 512, "completion_tokens": 1, "total_tokens": 513}}),
            "read only 512",
        ),
    ],
    ids=range(8),
)
def test_a_failure_leaves_the_thread_to_be_tried_again(repo, server, fault, cause):
    use(repo, timeout=0.5, retries=0)
    repo.thread("Go", POINTS + " More words follow here." * 100)
    server.script, head = [fault], repo.head()
    assert cause in repo.fano("extract", status=1).err
    assert repo.head() == head
    server.script = [GOOD]
    assert len(repo.json("extract")["chunks"]) == 1


def test_a_prompt_that_exactly_fills_ollamas_context_was_cut(repo, server):
    use(repo, "ollama")
    repo.thread("Go", POINTS)
    usage = {"prompt_tokens": 2048, "completion_tokens": 1, "total_tokens": 2049}
    server.script = [(200, GOOD[1] | {"usage": usage})]
    assert "read only 2048" in repo.fano("extract", status=1).err


def test_no_insights_is_an_answer_and_an_error_reply_is_not_sent(repo, server):
    use(repo)
    server.script = [finds(no_insights="Small talk")]
    path = repo.outside("chats.json", [chat("Hi", "Hello."), chat("Go", "Error: connection timed out")])
    notes = {each["note"] for each in repo.json("extract", path)["threads"]}
    assert notes == {
        "No insights: Small talk.",
        "No insights: there is no reply, other than errors, to extract from.",
    }
    assert len(server.requests) == 1


def long_thread(repo):
    filler = "Plain words fill the page and say little. " * 60
    return repo.thread(
        *(text for claim in (DUAL, "", "", "", POINTS) for text in (filler * 4, f"{claim} {filler}"))
    )


def by_window(request):
    prompt = request["messages"][0]["content"]
    if POINTS in prompt:
        return GOOD
    return finds({"insight": DUAL, "confidence": "low"}) if DUAL in prompt else finds()


def test_a_long_thread_goes_in_windows_and_its_best_insight_is_kept(repo, server):
    repo.configure("llm: {provider: compatible, model: m}\nchunking: {max_insights_per_thread: 1}\n")
    long_thread(repo)
    server.script = [by_window]
    repo.fano("extract")
    assert len(server.requests) > 2
    assert all(
        tokens(each["messages"][0]["content"]) + each["max_tokens"] <= 4096 for each in server.requests
    )
    assert [(text, chunk["source_exchange_indices"]) for text, chunk in repo.insights().items()] == [
        (POINTS, [4])
    ]


def test_a_reply_that_was_paid_for_is_not_requested_again(repo, server):
    use(repo, retries=0, concurrency=1)
    thread = long_thread(repo)
    server.script = [by_window, fails(500), by_window]
    repo.fano("extract", status=1)
    windows = len(server.requests)
    repo.fano("extract")
    assert (len(server.requests), len(repo.chunks())) == (windows + 1, 2)
    assert repo.json("extract", "--redo", thread)["chunks"] == []
    assert len(server.requests) == 2 * windows + 1


def test_requests_run_together_up_to_the_limit(repo, server):
    use(repo, concurrency=2)
    running, seen, both = set(), [], threading.Barrier(2, timeout=20)

    def counting(request):
        running.add(id(request))
        both.wait()
        time.sleep(0.05)
        seen.append(len(running))
        running.remove(id(request))
        return finds()

    server.script = [counting]
    repo.fano("extract", repo.outside("chats.json", [chat("Go", f"Reply {n}.") for n in range(6)]))
    assert max(seen) == 2


def test_neither_a_key_nor_the_settings_nor_yes_is_consent(repo, server, monkeypatch):
    use(repo, "openai")
    repo.thread("Go", POINTS)
    server.script = [GOOD]
    monkeypatch.setenv("OPENAI_API_KEY", "the-key")
    assert "FANO_ALLOW_PROVIDER=openai" in repo.fano("extract", "--yes", status=1).err
    assert server.requests == []
    monkeypatch.setenv("FANO_ALLOW_PROVIDER", "openai")
    repo.fano("extract")
    assert server.keys == ["Bearer the-key"]


def test_consent_is_asked_once_in_a_clone(repo, server, monkeypatch):
    from fano_git.api import Knowledge

    use(repo, "openai")
    monkeypatch.setenv("OPENAI_API_KEY", "the-key")
    server.script, questions = [says("OK")], []
    for _ in range(2):
        Knowledge(repo.root, ask=lambda question: not questions.append(question)).check_model()
    assert (len(questions), len(server.requests), repo.dirty()) == (1, 2, [])


def test_a_missing_key_is_an_error_and_not_a_fall_back(repo, server, monkeypatch):
    use(repo, "openai")
    monkeypatch.setenv("FANO_ALLOW_PROVIDER", "openai")
    assert "OPENAI_API_KEY is not set" in repo.fano("extract", status=1).err


def test_the_openai_key_goes_to_no_other_provider(repo, server, monkeypatch):
    use(repo)
    monkeypatch.setenv("OPENAI_API_KEY", "the-key")
    server.script = [says("", "length")]
    assert "compatible/m answers" in repo.fano("status", "--check-model").out
    assert "the-key" not in server.keys[0]


def test_checking_a_server_that_is_down(repo, monkeypatch):
    use(repo, "ollama", retries=0)
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
    assert "cannot reach ollama/m" in repo.fano("status", "--check-model", status=1).err


def test_a_real_ollama_from_thread_to_commit(repo, ollama):
    """The model is tiny and its insights poor, so this shows the protocol and the gate, not quality."""
    use(repo, "ollama", ollama)
    assert "ollama/small answers" in repo.fano("status", "--check-model").out
    repo.thread("What is the Fano plane?", f"{POINTS} {DUAL}")
    result = repo.json("extract")
    assert result["chunks"] or result["dropped"] or result["threads"][0]["note"]
    assert all(
        part in f"{POINTS} {DUAL}" for chunk in result["chunks"] for part in chunk["quote"].split(" … ")
    )
    assert "+chunks_extracted: true" in repo.git("show", "HEAD")
