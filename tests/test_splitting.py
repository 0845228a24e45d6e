"""Fragments and passages: whatever the text, its pieces cover it."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.notes import prose

from fano_git.core import fragments, splitters
from fano_git.core.document import Document, Fragment, paged, sha256
from fano_git.core.gists import gist_of, stated_title
from fano_git.index.embedders import MAX_TOKENS, local
from fano_git.store import document_file

CODE = "```python\n# not a heading\n\nx = 1\n\n---\n\n1. Nor A Section\n\n```"
MATHS = "$$\na = b\n\n# c\n\n---\n\n$$"
BLOCKS = ["# One", "## Two", "### Three", "Under\n=====", "---", "1. Scope", "2.1 Terms", CODE, MATHS]
words = st.text("ab é中😀.,\n\t", max_size=120)
documents = st.lists(
    st.sampled_from([*BLOCKS, prose("plane", 3), prose("line", 90)]) | words, max_size=14
).map("\n\n".join)
texts = documents | st.text(max_size=300)


def titles(text, strategy="document-structure"):
    return [(each.depth, each.title) for each in fragments.by_structure(text, strategy)]


@given(texts, st.sampled_from(["document-structure", "page", "toc"]), st.integers(1, 400), st.booleans())
def test_fragments_join_up_to_the_text_and_survive_their_file(text, strategy, threshold, with_pages):
    text = document_file.content(paged(text.split("Under")) if with_pages else text).replace("\r", "")
    cut = fragments.by_structure(text, strategy, threshold)
    document = Document("doc_a", "Title", sha256=sha256(text), fragments=cut, text=text)
    assert "".join(part for _, part in document.parts()) == text
    assert all(fragment.title and (part or not cut) for fragment, part in document.parts())
    assert document_file.parse(document_file.render(document)) == document


@given(documents, st.integers(1, 400), st.randoms(use_true_random=False))
def test_no_fragment_starts_inside_code_or_mathematics(text, threshold, chance):
    proposed = [
        Fragment(start, "By a model") for start in fragments.paragraphs(text) if chance.random() < 0.7
    ]
    starts = [
        each.start
        for each in (*fragments.by_structure(text, threshold=threshold), *fragments.at(text, proposed))
    ]
    for block in re.finditer(f"{re.escape(CODE)}|{re.escape(MATHS)}", text):
        assert not any(block.start() < start < block.end() for start in starts)


SPLITTERS = {
    "recursive": lambda text, size: splitters.recursive(text, size, size // 5),
    "fixed": lambda text, size: splitters.fixed(text, size, size // 5),
    "semantic": lambda text, size: splitters.by_similarity(
        text, size, lambda each: [len(s) % 7 for s in each[1:]]
    ),
    "proposition": lambda text, size: splitters.by_sentence(text),
}


@pytest.mark.parametrize("name", SPLITTERS)
@given(text=texts, size=st.integers(20, 300))
def test_passages_cover_all_but_white_space_and_fit(name, text, size):
    spans = list(splitters.fitted(text, SPLITTERS[name](text, size), lambda piece: len(piece) <= size))
    covered = {place for start, end in spans for place in range(start, end)}
    assert all(letter.isspace() or place in covered for place, letter in enumerate(text))
    assert all(0 <= start < end <= min(len(text), start + size) for start, end in spans)


@pytest.mark.parametrize("name", ["recursive", "fixed"])
def test_neighbouring_passages_overlap(name):
    spans = SPLITTERS[name](prose("plane"), 300)
    assert len(spans) > 3 and all(later[0] < earlier[1] for earlier, later in pairwise(spans))


@pytest.mark.parametrize("strategy", ["recursive", "fixed-512", "fixed-1024", "semantic", "proposition"])
def test_the_model_reads_the_whole_of_every_passage(repo, strategy):
    from fano_git.index.sections import Cutter
    from fano_git.index.sidecar import Index
    from fano_git.store.repository import Repository

    repo.configure(f"chunking: {{embedding_strategy: {strategy}}}")
    repository = Repository(repo.root)
    cutter = Cutter(repository.settings(), Index(repository, repository.settings(), None, print))
    text = f"{prose('plane')}\n\n{'x_1^2+' * 300}\n\n{'七点七线' * 200}"
    [section] = cutter.of_document(Document("doc_a", "Dense", text=text))
    assert max(local().tokens(each.embedded) for each in section.passages) < MAX_TOKENS
    assert section.passages[-1].end == len(text)


def test_long_sections_are_cut_at_their_own_headings_and_short_ones_are_not():
    long, short = prose("plane", 50), prose("line", 2)
    text = f"# Book\n\n{short}\n\n## A\n\n{short}\n\n### A1\n\n{short}\n\n## B\n\n{long}\n\n### B1\n\n{short}"
    assert titles(text) == [(1, "Book"), (1, "A"), (1, "B"), (2, "B1")]
    assert titles(f"# A\n\n{short}\n\n# B\n\n{short}") == []


def test_numbered_sections_are_told_from_a_list_inside_one():
    body = prose("plane")
    text = f"1 Scope\n\n{body}\n\n2 Method\n\n{body}\n\n1. Then Stir\n\n{body}\n\n3 Results\n\n{body}"
    assert [title for _, title in titles(text)] == ["1 Scope", "2 Method", "3 Results"]


def test_contents_footnotes_and_listings_are_no_sections():
    body, note = prose("plane"), "3 One caveat is that\nit runs on."
    sections = f"1. Scope\n\n{body}\n\n{note}\n\n2. Method\n\n{body}"
    text = f"Contents\n\n1. Scope\n\nand\n\n2. Method\n\n{sections}"
    assert [title for _, title in titles(text)] == ["Opening", "1. Scope", "2. Method"]
    listing = "-----\ngit bisect old\n\n# return control\n-----"
    text = f"-----\nFirst\n-----\n\n{body}\n\n{listing}\n\nSecond\n------\n\n{body}"
    assert [title for _, title in titles(text)] == ["First", "Second"]


def test_a_numbered_heading_with_nothing_below_it_joins_the_next():
    long = prose("plane", 50)
    text = f"1. Scope\n\n{long}\n\n2. Method\n\n2.1. Data\n\n{long}"
    assert [title for _, title in titles(text)] == ["1. Scope", "2. Method > 2.1. Data"]


def test_latex_is_cut_at_its_sections():
    body = prose("plane")
    text = f"\\title{{Planes}}\n\n\\section{{One}}\n{body}\n\n# a comment\n\\section*[2]{{Two}}\n{body}"
    assert (stated_title(text), titles(text)) == ("Planes", [(1, "Opening"), (1, "One"), (1, "Two")])


def test_an_underline_is_no_fence_and_a_fence_may_open_in_a_list():
    body = prose("plane")
    text = f"First\n~~~~~\n\n{body}\n\n- ```sh\n  # no\n  ```\n\n<pre>\n# nor\n</pre>\n\n"
    text += f"Second\n~~~~~~\n\n{body}"
    assert [title for _, title in titles(text)] == ["First", "Second"]


def test_rules_and_pages_divide_a_text_with_no_headings():
    assert len(titles("\n\n---\n\n".join([prose("plane")] * 3))) == 3
    assert titles(paged(["# One\n\nShort.", "Shorter."]), "page") == [(1, "Page 1"), (1, "Page 2")]


def test_a_gist_is_the_abstract_and_not_the_small_print():
    text = "# On planes\n\nA. Writer\n\nCopyright 2020 by the one who keeps the rights.\n\nAbstract\n\n"
    text += "We show that there is no plane of order six. The proof is short. It is old."
    assert (stated_title(text), gist_of(text)) == (
        "On planes",
        "We show that there is no plane of order six. The proof is short.",
    )
