import json
import subprocess
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.model_server import finds
from support.repo import FANO, PROJECT

from fano_git import api
from fano_git.extract import clauses
from fano_git.index.idea_types import classify

SCHEMA = json.loads((PROJECT / "docs" / "ideas.schema.json").read_text())
REASON = "This is because heat provides energy for molecules to escape."
EXAMPLE = json.dumps({"id": "raw_001", "text": f"Water boils at 100°C. {REASON}"})


def texts(text):
    return [idea.idea_text for idea in api.ideas(text)]


def test_the_example_from_standard_input_with_no_repository(tmp_path):
    done = subprocess.run(
        [*FANO, "ideas"], cwd=tmp_path, input=EXAMPLE.encode(), capture_output=True, check=True
    )
    ideas = json.loads(done.stdout)
    jsonschema.validate(ideas, SCHEMA)
    assert [list(idea.values())[1:] for idea in ideas] == [
        ["Water boils at 100°C.", "fact", "raw_001", "unknown", False],
        ["Heat provides energy for molecules to escape.", "cause", "raw_001", "unknown", False],
    ]
    assert [idea["idea_id"] for idea in ideas] == [idea.idea_id for idea in api.ideas(EXAMPLE)]
    assert all(idea["idea_id"].startswith("idea_") for idea in ideas)


def test_a_model_rewords_and_what_it_passes_over_is_kept(repo, server):
    repo.configure("llm: {provider: compatible, model: m}\n")
    reworded = "Heat provides energy for water molecules to escape during boiling."
    server.script = [
        finds({"insight": reworded, "quote": REASON, "type": "cause"}, {"insight": "Cats purr."})
    ]
    ideas = repo.json("ideas", repo.outside("input.json", EXAMPLE))
    assert [(idea["idea_text"], idea["confidence"]) for idea in ideas] == [
        ("Water boils at 100°C.", "unknown"),
        (reworded, "unknown"),
    ]
    assert "do not evaluate" in server.prompts[0]


@pytest.mark.parametrize("wrap", [json.dumps, lambda records: "\n".join(map(json.dumps, records))])
def test_several_inputs_keep_their_ids_and_a_repeat_gets_its_own(wrap):
    ideas = api.ideas(
        wrap([{"id": "raw_a", "text": "Ice melts. Ice melts."}, {"id": 7, "text": "Ice melts."}])
    )
    assert [idea.source_raw_input_id for idea in ideas] == ["raw_a", "raw_a", "raw_7"]
    assert len({idea.idea_id for idea in ideas}) == 3


def test_a_record_without_text_is_named(repo):
    assert "record 1 has no text" in repo.fano("ideas", repo.outside("in.json", {"id": "a"}), status=1).err


def test_nothing_is_judged_or_capped():
    sentences = ["It might rain.", "Why is it so?", "Error: none.", *(f"Item {n} counts." for n in range(30))]
    assert texts(" ".join(sentences)) == sentences
    assert texts("Error: the disk is full.") == ["Error: the disk is full."]


def test_a_list_of_bare_items_stays_with_its_lead_in():
    assert texts("The gas giants are:\n- Jupiter\n- Saturn\n\nMars is not.") == [
        "The gas giants are: Jupiter; Saturn.",
        "Mars is not.",
    ]


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("Water boils at 100°C and freezes at 0°C.", ["Water boils at 100°C.", "Water freezes at 0°C."]),
        ("Mars is red, and Venus has thick clouds.", ["Mars is red.", "Venus has thick clouds."]),
        ("Cats are small; mRNA is short-lived.", ["Cats are small.", "mRNA is short-lived."]),
    ],
)
def test_plain_compounds_are_split(sentence, parts):
    assert clauses.split(sentence) == parts


@pytest.mark.parametrize(
    "sentence",
    [
        "If ice is heated, it melts, and water is left.",
        "Nobody thinks Mars is blue, and Venus is cold.",
        "It is false that Mars is blue and has rings.",
        "In 1900, Paris was large, and London was larger.",
        "Salt and pepper are seasonings.",
        "Mars is red, and it has two moons.",
        "Ice melts and boils at high temperatures.",
        "Some birds are small and have wings.",
        "The shop sells cars and trucks at auction.",
        "Is Mars red, and is Venus hot?",
    ],
)
def test_a_sentence_whose_meaning_could_change_stays_whole(sentence):
    assert clauses.split(sentence) == [sentence]


@given(
    st.lists(
        st.sampled_from(["Mars", "is", "has", "red", "and", ", and", ";", "moons", "$a, b$", "at"]),
        min_size=1,
    )
)
def test_splitting_loses_no_word_but_the_conjunction(words):
    sentence = " ".join(words).replace(" ,", ",").replace(" ;", ";") + "."
    kept = " ".join(clauses.split(sentence)).lower()
    assert all(word.lower() in kept for word in set(words) - {"and", ", and", ";"})


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("fact", "Paris is the capital of France."),
        ("definition", "A prime is a number with exactly two divisors."),
        ("cause", "Ice floats because it is less dense than water."),
        ("example", "For instance, seven is prime."),
        ("procedure", "To reset the router, hold the button for ten seconds."),
        ("question", "Why is the sky blue?"),
    ],
)
def test_each_type(kind, sentence):
    assert [idea.idea_type for idea in api.ideas(sentence)] == [kind]


def test_types_of_held_out_sentences():
    lines = Path(__file__).with_name("idea_types.txt").read_text(encoding="utf-8").splitlines()
    kinds, sentences = zip(*(line.split("\t") for line in lines[1:]), strict=True)
    assert sum(found == kind for found, kind in zip(classify(sentences), kinds, strict=True)) >= 0.8 * len(
        kinds
    )


def test_neutral_mode_stores_ordinary_chunks(repo):
    repo.configure("chunking: {mode: neutral, max_insights_per_thread: 1, min_confidence_to_keep: high}\n")
    repo.chunk("idea_a", "Ice floats on water.", rating="⚡")
    note = f"Since ice floats on water, lakes may freeze from the top. Why? {'Word ' * 200}end."
    chunks = repo.json("extract", repo.outside("note.md", note))["chunks"]
    assert [(each["confidence"], each["depends_on"], each["pending_dependencies"]) for each in chunks] == [
        ("unknown", [], [])
    ] * 3
    assert {finding["rule"] for finding in repo.json("check")["findings"]} == {"hedge"}
    assert len(repo.json("recall")) == 4


def test_any_chunk_exports_as_an_idea(tower):
    tower.chunk("idea_alone", "Why is it so?", confidence="high", source_thread_id="raw_t")
    ideas = {idea["idea_id"]: idea for idea in tower.json("list", "--format", "ideas")}
    jsonschema.validate(list(ideas.values()), SCHEMA)
    assert list(ideas["idea_alone"].values())[2:] == ["question", "raw_t", "unknown", False]
    assert [(ideas[name]["linked"], ideas[name]["source_raw_input_id"]) for name in ("idea_a", "idea_c")] == [
        (True, "raw_manual")
    ] * 2
