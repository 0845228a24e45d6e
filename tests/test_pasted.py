"""The `===` format, and the gate as a model's proposals meet it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fano_git.core.errors import FanoError
from fano_git.core.settings import Llm
from fano_git.llm import insights
from fano_git.llm.nuggets import extraction

POINTS = "The Fano plane has seven points and seven lines."
WORDS = "The weight-3 codewords of the Hamming code form a Steiner triple system."
DUAL = "The Fano plane is self-dual."


def block(insight, **fields):
    fields = {"confidence": "high", "tags": "Fano Plane", "depends_on": "none"} | fields
    return "".join(
        [f"===\nINSIGHT: {insight}\n", *(f"{key.upper()}: {value}\n" for key, value in fields.items())]
    )


@pytest.fixture
def paste(repo):
    thread = repo.thread(
        "Is it made of cheese?", f"{POINTS} {DUAL}", "Codes?", WORDS.replace(" form", "\nform")
    )

    def reply(*blocks, status=0):
        path = repo.outside("reply.txt", "".join(blocks) + "===\n")
        return repo.json("extract", "--thread", thread, "--reply", path, status=status)

    return reply


def test_the_format_as_chat_windows_return_it():
    reply = (
        "Sure! Here are the insights:\n\n```text\n"
        "===\n**INSIGHT:** It has\nseven points.\n**Confidence**: High (sure)\n"
        "- TAGS: [PG(2,7), planes]\n**DEPENDS\\_ON:** the order of PG(2,7), the numbers 12, 72, 4\n\n"
        "### Insight 2: **Lines meet.**\n"
        'CONFIDENCE: low\nTAGS: lines\nDEPENDS_ON: "None."\n===\n```\nAnything else?'
    )
    first, second = insights.parse(reply).insights
    assert (first.insight, first.confidence, first.tags) == (
        "It has\nseven points.",
        "high",
        ["PG(2,7)", "planes"],
    )
    assert first.depends_on == ["the order of PG(2,7)", "the numbers 12, 72, 4"]
    assert (second.insight, second.depends_on) == ("Lines meet.", [])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I cannot help with that.", "no INSIGHT"),
        (block(POINTS) + "===\nINSIGHT: The Fano pl", "stops in the middle"),
        (extraction.as_text(Llm(), "text", [], 3), "this is the prompt"),
        ('{"insights": [{"insight": "It', "cut off"),
    ],
)
def test_an_unreadable_reply_is_not_no_insights(reply, cause):
    with pytest.raises(FanoError, match=cause):
        insights.parse(reply)


@given(
    st.lists(
        st.from_regex(r"[A-Z][a-z]{2,6}( [a-z(,)0-9$]{1,5}){1,4}\.", fullmatch=True), min_size=1, max_size=4
    )
)
def test_every_block_gives_its_insight(claims):
    assert [each.insight for each in insights.parse("".join(map(block, claims))).insights] == claims


def test_the_prompt_carries_the_thread_and_the_most_relevant_axioms(repo):
    repo.configure("dependencies:\n  max_blessed_in_prompt: 1\n")
    repo.chunk("idea_plane", "A projective plane has as many points as lines.", rating="⚡")
    repo.chunk("idea_bread", "Bread rises in a warm kitchen.", rating="⚡")
    repo.chunk("idea_unrated", POINTS)
    prompt = repo.fano("prompt", repo.thread("Go", POINTS)).out
    assert all(part in prompt for part in (POINTS, "idea_plane", "NO_INSIGHTS", "ONE standalone claim"))
    assert "idea_bread" not in prompt
    assert "idea_unrated" not in prompt


def test_no_insights_is_recorded(repo, paste):
    paste("===\n**NO_INSIGHTS:** Only small talk.\n")
    assert "extraction_note: 'No insights: Only small talk.'" in repo.thread_text()


def test_code_finds_the_passages_behind_a_synthesis(paste):
    synthesis = "The seven lines of the Fano plane match the weight-3 codewords of the Hamming code."
    [chunk] = paste(block(synthesis, quote="words that nobody wrote"))["chunks"]
    assert (chunk["quote"], chunk["source_exchange_indices"]) == (f"{POINTS} … {WORDS}", [0, 1])
    assert chunk["tags"] == ["fano-plane"]


def test_an_exact_quote_is_kept_and_located(paste):
    [chunk] = paste(block("Hamming codewords of weight 3 are a Steiner system.", quote=f'"{WORDS}"'))[
        "chunks"
    ]
    assert (chunk["quote"], chunk["source_exchange_indices"]) == (WORDS, [1])


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        (block("Bananas ripen faster in paper bags.", quote=POINTS), "no passage"),
        (block("The Fano plane has nine points and nine lines.", quote=POINTS), "no passage"),
        (block("The Fano plane is not self-dual."), "no passage"),
        (block("The Fano plane was discovered by Napoleon."), "no passage"),
        (block("The plane is made of cheese.", quote="Is it made of cheese?"), "no passage"),
        (block("The Fano plane is perhaps self-dual."), "hedged"),
        (block(f"{POINTS} {DUAL} {WORDS} Good."), "not atomic: 4 sentences"),
        (block(DUAL, confidence="low"), "low confidence"),
        (block("It is self-dual."), '"It" refers'),
    ],
    ids=range(9),
)
def test_the_gate_says_why_it_drops(repo, paste, proposal, reason):
    repo.configure("chunking:\n  min_confidence_to_keep: medium\n")
    result = paste(proposal)
    assert result["chunks"] == []
    assert result["dropped"][0]["reason"].startswith(reason)


def test_rewordings_and_contradictions_are_marked_and_kept(repo, paste):
    repo.chunk("idea_like", "There are seven points and seven lines in the Fano plane.")
    repo.chunk("idea_eight", "The Fano plane has eight points and seven lines.", rating="x")
    repo.chunk("idea_not", "The Fano plane is not self-dual.")
    points, dual = paste(block(POINTS), block(DUAL))["chunks"]
    assert (points["similar_to"], points["conflicts_with"]) == (["idea_like"], ["idea_eight"])
    assert dual["conflicts_with"] == ["idea_not"]


def test_a_dependency_on_a_sibling_links_once_that_is_blessed(repo, paste):
    points, dual = paste(block(POINTS), block(DUAL, depends_on="the Fano plane has 7 points and 7 lines"))[
        "chunks"
    ]
    assert (dual["depends_on"], dual["pending_dependencies"]) == ([], [f"{points['id']}: {POINTS}"])
    repo.write(points["path"], repo.read(points["path"]).replace("rating: ", "rating: ⚡", 1))
    repo.fano("resolve")
    linked = repo.chunks()[dual["id"]]
    assert (linked["depends_on"], linked["foundation"]) == ([points["id"]], "solid")


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("It is a myth that vaccines cause autism.", "Vaccines cause autism."),
        ("Coffee may reduce the risk of gout.", "Coffee reduces the risk of gout."),
        ("Jupiter is larger than Saturn.", "Saturn is larger than Jupiter."),
    ],
)
def test_a_passage_does_not_support_what_it_denies_hedges_or_reverses(repo, source, claim):
    reply = repo.outside("reply.txt", block(claim, quote=source[-22:]))
    result = repo.json("extract", "--thread", repo.thread("Go", source), "--reply", reply)
    assert [each["reason"] for each in result["dropped"]] == ["no passage of the source supports it"]


def test_lesser_fields_need_not_be_perfect():
    [insight] = insights.parse(
        '{"insights": [{"insight": "A.", "quote": null, "type": "causal", "tags": "#x #y"}]}'
    ).insights
    assert (insight.quote, insight.type, insight.tags) == ("", None, ["#x", "#y"])
    assert insights.parse("INSIGHT: It is.\n\nWant more?").insights[0].insight == "It is."
    assert insights.parse(block("A.", depends_on="None - it is basic")).insights[0].depends_on == []


def test_a_dependency_on_a_numbered_insight_waits_for_it(paste):
    points, dual = paste(block(POINTS), block(DUAL, depends_on="Insight 1"))["chunks"]
    assert dual["pending_dependencies"] == [f"{points['id']}: {POINTS}"]
