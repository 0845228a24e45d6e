"""Extraction with no model, through the real embedding model and Chroma."""

import pytest
from support.repo import PROJECT, chat

from fano_git.core.thread import Exchange, Thread
from fano_git.extract.passages import of_thread

POINTS = "The Fano plane has seven points and seven lines."
ORDER = "The automorphism group of the Fano plane has order 168."
CODE = "The [7,4] Hamming code corrects any single-bit error."


def extracted(repo, *turns):
    repo.fano("extract", repo.outside("chat.json", chat(*turns)))
    return repo.insights()


def test_a_chunk_quotes_its_source_and_lands_with_the_flag(repo):
    chunk = extracted(
        repo,
        "Hi",
        "Hello!",
        "The moon is made of 7 cheeses.",
        f"Sure! However, **t{POINTS[1:9]}**{POINTS[9:]}",
    )[POINTS]
    assert chunk["quote"] == "However, **the Fano **plane has seven points and seven lines."
    assert (chunk["rating"], chunk["source_exchange_indices"], chunk["type"]) == (None, [1], "fact")
    assert any("fano" in tag for tag in chunk["tags"])
    assert len(repo.chunks()) == 1
    commit = repo.git("show", "HEAD")
    assert "+chunks_extracted: true" in commit
    assert chunk["path"] in commit
    assert repo.dirty() == []


@pytest.mark.parametrize(
    "reply",
    [
        "This shows that it has 168 symmetries in total.",
        "The Fano plane might have 168 automorphisms.",
        "Let $G$ be a group. Therefore, $H$ is a subgroup of index 2 in $G$.",
        "Suppose the claim fails. The Fano plane has eight points and nine lines.",
        "I hope that you enjoy the 7 points of the Fano plane!",
        "[OPEN_QUESTIONS]\nEvery projective plane has prime power order.",
        "The Fano plane has \n𝑞\n2\n+\n𝑞\n+\n1\n\u200b\n points when the order is two.",
        "```\nThe Fano plane has seven points and seven lines.\n```",
        "The Fano plane has seven points and seven",
        "[Error: Connection reset by 7 peers while the model was generating.]",
        "Try these:\n- Reusable bags, which save 500 plastic bags a year.",
    ],
)
def test_what_cannot_stand_alone_is_passed_over(repo, reply):
    assert extracted(repo, "Tell me.", reply) == {}
    assert "extraction_note: 'No insights" in repo.thread_text()


def test_a_displayed_formula_stays_with_its_sentence(repo):
    reply = "Fermat's theorem states that for any prime $p$ and any integer $a$:"
    reply += "\n\n$$\na^p \\equiv a \\pmod p.\n$$\n\nNeat!"
    [insight] = extracted(repo, "State it.", reply)
    assert insight.endswith("$$ a^p \\equiv a \\pmod p. $$")


def test_a_note_gives_its_jottings(repo):
    repo.fano(
        "extract",
        repo.outside(
            "note.md", "# Caching\n\n- Redis evicts keys when it reaches its memory limit\n- buy milk\n"
        ),
    )
    assert list(repo.insights()) == ["Redis evicts keys when it reaches its memory limit."]


def test_the_sample_links_a_premise_and_drops_what_was_retracted(repo):
    axiom = repo.json("add", "--assumed", "Any two points of the Fano plane lie on exactly one line.")["id"]
    result = repo.json("extract", PROJECT / "examples" / "fano-plane.md")
    [steiner] = [chunk for chunk in result["chunks"] if "Steiner" in chunk["insight"]]
    assert (steiner["depends_on"], steiner["foundation"]) == ([axiom], "solid")
    [attacked] = [each for each in result["dropped"] if each["reason"].startswith("attacked in exchange 1")]
    assert "order 42" in attacked["insight"]
    assert any("order 168" in chunk["insight"] for chunk in result["chunks"])


WRONG = "The Fano plane has 14 automorphisms."


@pytest.mark.parametrize(
    "attack",
    [
        "The claim that the Fano plane has 14 automorphisms is false.",
        "Claim 2 is false.",
        "Point 2 fails: seven points and seven lines allow more.",
        f"**Claim:** {WRONG}\n**Verdict:** ❌ Rejected",
        "You are right, I withdraw the automorphism claim.",
        "The Fano plane does not have 14 automorphisms?",
    ],
    ids=range(6),
)
def test_a_critic_fells_one_claim_for_good_and_leaves_the_others(repo, attack):
    replies = {"explorer": f"[NEW_INSIGHTS]\n1. {POINTS}\n2. {WRONG}", "critic": attack, "synthesizer": WRONG}
    exchanges = [{"role": role, "prompt": "Go", "response": reply} for role, reply in replies.items()]
    repo.fano("extract", repo.outside("t.json", {"id": "t", "topic": "Planes", "exchanges": exchanges}))
    assert list(repo.insights()) == [POINTS]


def test_a_correction_within_one_reply(repo):
    assert list(extracted(repo, "Go", f"{WRONG} Wait, that is wrong. {ORDER}")) == [ORDER]


@pytest.mark.parametrize(
    "reply",
    [
        f"- ❌ **{WRONG}**\n- ✅ {POINTS}",
        f"- {WRONG[:-1]} ❌\n- {POINTS}",
        f"1. {WRONG} Not true.\n2. {POINTS} **True.**",
        f"**Claim (false).** {WRONG}\n\n{POINTS}",
        f"{WRONG} That is a myth. {POINTS}",
        f"{WRONG} (Edit: it is 168.)\n\n{POINTS}",
        f"{POINTS}\n\n## Errors in your draft\n\n{WRONG}",
        f"{POINTS} These hold only for my toy model:\n\n- {WRONG}",
        f"{POINTS} Which is correct?\n\nA) {WRONG}\nB) {ORDER}",
    ],
    ids=range(9),
)
def test_what_is_marked_false_or_holds_only_in_a_frame_is_no_claim(repo, reply):
    assert list(extracted(repo, "Check these.", reply)) == [POINTS]


@pytest.mark.parametrize(
    ("objection", "apology"),
    [
        ("Isn't it 168?", "Yes, it's 168. Sorry about that."),
        ("The plane has far more automorphisms.", "You're absolutely right, and I apologize for the error."),
    ],
)
def test_an_apology_takes_back_what_was_objected_to(repo, objection, apology):
    other = "Penicillin inhibits the synthesis of bacterial cell walls."
    assert list(extracted(repo, "Go", f"{WRONG} {other}", objection, apology)) == [other]


@pytest.mark.parametrize(
    "turns",
    [
        ["Go", f"## In a nutshell\n\n{ORDER}"],
        ["Go", f"It has only this:\n\n- {ORDER}"],
        ["Give the pros and cons.", f"- ❌ {ORDER}"],
        [
            "Go",
            ORDER,
            "Too terse. Give me 3 facts on its automorphism group.",
            "I apologize for the confusion.",
        ],
    ],
    ids=range(4),
)
def test_what_only_looks_like_a_frame_or_a_retraction_costs_no_claim(repo, turns):
    assert list(extracted(repo, *turns)) == [ORDER]


def test_a_headings_condition_goes_into_the_claim(repo):
    claim = "Rapamycin extends the median lifespan by about 25%."
    assert list(extracted(repo, "Go", f"## In mice\n\n{claim}")) == [f"In mice: {claim}"]


def test_a_correction_in_a_later_export_is_proposed_and_names_what_it_attacks(repo):
    old = extracted(repo, "Go", WRONG)[WRONG]["id"]
    grown = chat("Go", WRONG, "Check", "Correction: the Fano plane has 168 automorphisms, not 14.")
    assert f"{old} (unrated) is attacked" in repo.fano("extract", repo.outside("chat.json", grown)).err
    assert "The Fano plane has 168 automorphisms, not 14." in repo.insights()


@pytest.mark.parametrize(
    ("written", "claim"),
    [
        ("The script's name is in sys.argv[0].", None),
        ("The first element of v is v[1].", None),
        ("The expression 2 ** 10 is 1024.", None),
        ("The method __init__ collects keywords with **kwargs.", None),
        ("**Ice** floats on __cold water__[1][2], *always* [3].", "Ice floats on cold water, always."),
    ],
)
def test_citations_and_emphasis_go_and_code_stays(written, claim):
    [passage] = of_thread(Thread("raw_a", "", (Exchange("Go", written),)))
    assert passage.text == (claim or written)


def test_no_tag_comes_from_a_private_heading(repo):
    assert "nightjar" not in extracted(repo, "Go", f"## Nightjar\n\n{POINTS}")[POINTS]["tags"]


def test_a_note_with_one_fact_to_a_line(repo):
    facts = ["DNA is a double helix", "RNA contains uracil instead of thymine"]
    repo.fano("extract", repo.outside("note.txt", "\n".join(facts)))
    assert sorted(repo.insights()) == [f"{fact}." for fact in facts]


def test_running_again_or_redoing_changes_nothing(repo):
    repo.configure("chunking:\n  max_insights_per_thread: 2\n")
    result = repo.json("extract", repo.outside("chat.json", chat("Go", f"{POINTS} {ORDER} {CODE}")))
    assert len(result["chunks"]) == 2
    assert [each["reason"] for each in result["dropped"]] == ["over the cap of 2 (`max_insights_per_thread`)"]
    head = repo.head()
    repo.fano("extract", repo.root.parent / "chat.json")
    repo.fano("extract", "--redo", result["threads"][0]["id"])
    assert (repo.head(), repo.dirty()) == (head, [])


def test_only_new_exchanges_are_extracted(repo):
    first = extracted(repo, "Go", POINTS, "More")[POINTS]
    repo.git("rm", "--quiet", first["path"])
    repo.commit()
    assert list(extracted(repo, "Go", POINTS, "More", CODE)) == [CODE]


def test_a_discarded_claim_does_not_come_back(repo):
    repo.chunk("idea_old", POINTS.lower(), rating="x")
    result = repo.json("extract", repo.outside("chat.json", chat("Go", POINTS)))
    assert [each["reason"] for each in result["dropped"]] == ["repeats idea_old (discarded)"]


def test_two_clones_write_the_same_bytes(repo):
    path = repo.outside("chat.json", chat("Go", f"{POINTS} {CODE}") | {"created_at": "2026-01-01"})
    start = repo.head()
    repo.fano("extract", path)
    first = repo.git("rev-parse", "HEAD^{tree}")
    repo.git("reset", "--quiet", "--hard", start)
    repo.fano("extract", path)
    assert repo.git("rev-parse", "HEAD^{tree}") == first


def test_monolithic_mode_makes_one_chunk_that_bears_nothing(repo):
    repo.configure("chunking:\n  mode: monolithic\n")
    [chunk] = extracted(repo, "Go", f"{POINTS} {ORDER}", "More", CODE).values()
    assert (chunk["monolithic"], chunk["source_exchange_indices"]) == (True, [0, 1])
    assert all(claim in chunk["insight"] for claim in (POINTS, ORDER, CODE))
    repo.write(chunk["path"], repo.read(chunk["path"]).replace("rating: ", "rating: ⚡", 1))
    assert repo.json("add", "Codes exist.", "--depends-on", chunk["id"])["depends_on"] == []
