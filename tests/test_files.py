"""Chunk, thread and settings files."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from fano_git.core.chunk import BLESSED, DISCARD, INTERESTING, Chunk, Review
from fano_git.core.errors import FanoError
from fano_git.core.thread import Exchange, Thread
from fano_git.store import chunk_file, front_matter, settings_file, thread_file


def read(text):
    return chunk_file.parse(front_matter.parse(text))


def with_front(front, body="It holds."):
    return f"---\nid: idea_1\n{front}\n---\n{body}\n"


@pytest.mark.parametrize(
    ("line", "rating"),
    [
        ("rating: ?", INTERESTING),
        ("rating: ?   # hmm", INTERESTING),
        ("rating:?", INTERESTING),
        ("rating: Interesting", INTERESTING),
        ("rating: ⚡\ufe0f", BLESSED),
        ("rating:⚡", BLESSED),
        ("rating:\xa0⚡", BLESSED),
        ("rating:      ⚡# ⚡ blessed, ? interesting, ✗ discard", BLESSED),
        ("Rating: BLESSED", BLESSED),
        *((f"rating: {mark}", DISCARD) for mark in ("✗", "✘", "❌", "x", "X", "discard")),
        ("rating:      # ⚡ blessed", None),
    ],
)
def test_ratings_as_reviewers_type_them(line, rating):
    assert read(with_front(line)).rating == rating


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("tags: a, b", "tags", ("a", "b")),
        ("tags: [no, 3.10]", "tags", ("no", "3.10")),
        ("depends_on: idea_2", "depends_on", ("idea_2",)),
        ("pending_dependencies:\n- idea_2: its text", "pending_dependencies", ("idea_2: its text",)),
        ("reviews:\n  ann: ?", "reviews", (Review("ann", INTERESTING),)),
        ("type: Fact", "type", "fact"),
    ],
)
def test_fields_as_people_type_them(line, field, value):
    assert getattr(read(with_front(line)), field) == value


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text + "\n\n",
        lambda text: "# A title\n\n" + text,
        lambda text: text.replace("It holds.", "# A title\n\nIt holds.\n<!-- checked -->"),
    ],
)
def test_how_a_file_is_saved_changes_nothing(save):
    assert read(save(with_front("rating: ⚡"))) == read(with_front("rating: ⚡"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (with_front("rating: ⚡\nrating: x"), 4, "appears twice"),
        (with_front("<<<<<<< HEAD\nrating: x\n=======\n>>>>>>> other"), 3, "conflict markers"),
        (with_front("tags: []\nrating: great"), 4, "not a rating"),
        (with_front("quote: a: b"), 3, "not valid YAML"),
        (with_front("depends_on: [../x]"), 3, "not an id"),
        ("---\nrating: ⚡\n---\nIt holds.", 1, "no `id`"),
        ("It holds.", 1, "no front-matter"),
    ],
)
def test_a_fault_is_reported_with_its_line(text, line, cause):
    with pytest.raises(FanoError, match=cause) as caught:
        read(text)
    assert caught.value.line == line


def test_aliases_that_multiply_are_refused():
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 12))
    with pytest.raises(FanoError, match="expand too far"):
        read(with_front(f"l0: &l0 x\n{levels}tags: *l11"))


def test_an_edit_changes_only_the_lines_that_it_must():
    before = (
        "\ufeff---\n# mine\nowner: {name: me}\nid: idea_1\nrating: ?  # unsure\ntags: a, b\n"
        "depends_on:\n- idea_a  # first\n# about c\n- 'idea_c'\n\nextra: |\n  kept\n---\n\nIt  holds.\n"
    ).replace("\n", "\r\n")
    after = chunk_file.update(
        before, read(before)._replace(rating=BLESSED, depends_on=("idea_a", "idea_b", "idea_c"))
    )
    assert after == before.replace("rating: ?", "rating: ⚡").replace("# about c", "- idea_b\r\n# about c")


def test_the_comment_of_a_removed_item_is_kept():
    before = with_front("depends_on:\n  - idea_a  # why\n  - idea_b")
    assert "# why" in chunk_file.update(before, read(before)._replace(depends_on=("idea_b",)))


texts = st.one_of(
    st.text(min_size=1), st.text("a :#?-[]{},'\"\\\n", min_size=1), st.sampled_from(["null", "no", "~"])
)
phrases = texts.map(str.strip).filter(lambda text: text and "\ufdd0" not in text)
ids = (
    st.lists(st.from_regex(r"\w[a-z0-9.-]{0,5}", fullmatch=True), unique=True, max_size=3)
    .map(sorted)
    .map(tuple)
)
ratings = st.sampled_from([BLESSED, INTERESTING, DISCARD])
chunks = st.builds(
    lambda **fields: Chunk(**fields),
    insight=st.just("It holds."),
    id=st.just("idea_1"),
    rating=st.none() | ratings,
    tags=st.lists(phrases, unique=True, max_size=3).map(sorted).map(tuple),
    depends_on=ids,
    weakened_by=ids,
    pending_dependencies=st.lists(phrases, unique=True, max_size=3).map(sorted).map(tuple),
    reviews=st.lists(st.builds(Review, phrases, ratings, st.none() | phrases), max_size=2, unique=True).map(
        tuple
    ),
    quote=st.none() | phrases,
)


@given(chunks)
def test_a_chunk_is_read_back_as_written_by_any_yaml_reader(chunk):
    text = chunk_file.render(chunk)
    assert read(text) == chunk
    assert yaml.safe_load(front_matter.split(text)[1]).get("quote") == chunk.quote


@given(chunks, chunks)
def test_any_chunk_can_be_edited_into_any_other(old, new):
    assert read(chunk_file.update(chunk_file.render(old), new)) == new


awkward = [
    "\n",
    "\r",
    "```",
    "---",
    "## Reply 1 <!-- fano -->",
    "<<<<<<< x",
    "&#13;",
    "&",
    " ",
    "a",
    "\u2028",
    "\0",
]
messages = st.text() | st.lists(st.sampled_from(awkward)).map("".join)
exchanges = st.tuples(messages, messages, st.none() | st.text(min_size=1)).map(lambda row: Exchange(*row))


@given(
    st.lists(exchanges, max_size=3),
    st.booleans(),
)
def test_a_thread_round_trips_whatever_its_messages_hold(exchanges, crlf):
    thread = Thread("raw_1", "A: topic", tuple(exchanges))
    text = thread_file.render(thread)
    assert thread_file.is_thread(text)
    assert thread_file.parse(text.replace("\n", "\r\n") if crlf else text) == thread


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chunking:\n  max_insight: 3", r"line 2: .*Did you mean `chunking.max_insights_per_thread`"),
        ("mode: atomic", "Did you mean `chunking.mode`"),
        ("llm:\n  base_url: http://127.0.0.1", "unknown setting `llm.base_url`"),
        ("llm:\n  provider: ollama", "set both"),
        ("format: 2\nnovelty: 1", "Upgrade fano"),
        ("chunking:\n  mode: atomic\n  mode: monolithic", "line 3: .*twice"),
        ("dependencies:\n  semantic_match_threshold: 7", "line 2: .*less than or equal to 1"),
    ],
)
def test_a_wrong_setting_is_explained(text, message):
    with pytest.raises(FanoError, match=message):
        settings_file.parse(text.encode())


def test_settings_saved_on_windows_are_read():
    settings = settings_file.parse("\ufeffChunking:\r\n  mode: Monolithic\r\nllm:\r\n".encode())
    assert (settings.chunking.mode, settings.chunking.max_insights_per_thread) == ("monolithic", 10)
