"""Foundations and the cascade, against a reference that is too simple to be wrong."""

import contextlib

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from fano_git.core import merging
from fano_git.core.cascade import cascade
from fano_git.core.chunk import BLESSED, DISCARD, INTERESTING, Chunk, with_items
from fano_git.core.errors import FanoError
from fano_git.core.graph import Graph
from fano_git.core.links import Links
from fano_git.store import chunk_file, front_matter


def reference(chunks, name, path=()):
    chunk = chunks[name]
    if name in path or chunk.weakened_by or (chunk.blessed and chunk.blessed_as not in (None, chunk.stamp)):
        return "weakened"
    if any(below not in chunks or not chunks[below].blessed for below in chunk.depends_on):
        return "weakened"
    beneath = {reference(chunks, below, (*path, name)) for below in chunk.depends_on}
    if "weakened" in beneath:
        return "weakened"
    return "pending" if chunk.pending_dependencies or "pending" in beneath else "solid"


names = st.sampled_from([f"idea_{n}" for n in range(6)])


class Reviewing(RuleBasedStateMachine):
    """Edits the text of files, so that the reader and the editor are tested along with the rules."""

    def __init__(self):
        super().__init__()
        start = [
            Chunk(f"Claim {n}.", f"idea_{n}", BLESSED, depends_on=(f"idea_{n // 2}",) * bool(n))
            for n in range(6)
        ]
        self.files = {chunk.id: chunk_file.render(chunk._replace(blessed_as=chunk.stamp)) for chunk in start}
        self.deleted = {}

    @property
    def graph(self):
        return Graph(chunk_file.parse(front_matter.parse(text)) for text in self.files.values())

    def save(self, *chunks):
        self.files |= {chunk.id: chunk_file.update(self.files[chunk.id], chunk) for chunk in chunks}

    def change(self, name, edit):
        if chunk := self.graph.chunks.get(name):
            self.save(chunk._replace(**edit(chunk)))

    @rule(name=names, rating=st.sampled_from([BLESSED, BLESSED, INTERESTING, DISCARD, None]))
    def rate(self, name, rating):
        self.change(name, lambda _: {"rating": rating})

    @rule(name=names)
    def reword(self, name):
        self.change(name, lambda chunk: {"insight": f"Truly {chunk.insight}"})

    @rule(name=names, below=names)
    def link(self, name, below):
        self.change(name, lambda chunk: {"depends_on": with_items(chunk.depends_on, below)})

    @rule(name=names)
    def describe(self, name):
        self.change(
            name, lambda chunk: {"pending_dependencies": with_items(chunk.pending_dependencies, "a lemma")}
        )

    @rule(name=names)
    def delete(self, name):
        if chunk := self.graph.chunks.get(name):
            self.deleted[name] = chunk.insight
            del self.files[name]

    @rule(keep=names, duplicate=names)
    def merge(self, keep, duplicate):
        before = self.graph
        if {keep, duplicate} <= before.chunks.keys():
            with contextlib.suppress(FanoError):
                merging.merge(links := Links(before), keep, [duplicate])
                del self.files[duplicate]
                self.save(*links.changed.values())
                after = self.graph
                assert after.find(duplicate).id == keep
                assert all(
                    before.foundations[name] == "weakened"
                    for name, now in after.foundations.items()
                    if now == "weakened"
                )

    @rule()
    def cascade_is_idempotent_and_hides_no_fall(self):
        before = self.graph
        self.save(*cascade(before, self.deleted))
        after = self.graph
        assert cascade(after, self.deleted) == []
        for chunk in before.chunks.values():
            if any(below in self.deleted and below not in before.keepers for below in chunk.depends_on):
                assert after.foundations[chunk.id] == "weakened"

    @rule(name=names)
    def demoting_then_blessing_restores_every_byte(self, name):
        self.save(*cascade(self.graph, self.deleted))
        if name in self.files and self.graph.chunks[name].blessed:
            before = dict(self.files)
            for rating in (DISCARD, BLESSED):
                self.rate(name, rating)
                self.save(*cascade(self.graph, self.deleted))
            assert self.files == before

    @invariant()
    def agrees_with_the_reference(self):
        graph = self.graph
        assert graph.foundations == {name: reference(graph.chunks, name) for name in graph.chunks}
        assert {name for group in graph.tangles for name in group} == {
            name for name in graph.chunks if name in graph.above(name)
        }


TestReviewing = Reviewing.TestCase
TestReviewing.settings = settings(max_examples=80, stateful_step_count=25)


@pytest.fixture
def chain():
    return [
        Chunk("It holds.", f"idea_{n}", BLESSED, depends_on=(f"idea_{n - 1}",) * bool(n))
        for n in range(10_000)
    ]


def test_a_fall_reaches_the_top_of_a_deep_chain_with_one_edit(chain):
    assert Graph(chain).foundations["idea_9999"] == "solid"
    graph = Graph([chain[0]._replace(rating=DISCARD), *chain[1:]])
    assert (graph.foundations["idea_9999"], len(graph.above("idea_0")), graph.tangles) == (
        "weakened",
        9999,
        [],
    )
    assert [chunk.id for chunk in cascade(graph, {})] == ["idea_1"]


def test_a_deep_cycle_is_named_in_full(chain):
    graph = Graph([chain[0]._replace(depends_on=("idea_9999",)), *chain[1:]])
    assert [len(group) for group in graph.tangles] == [10_000]
    assert graph.circle("idea_0") == ["idea_0", *(f"idea_{n}" for n in range(9999, -1, -1))]


def test_a_blessed_copy_does_not_hide_a_fallen_chunk(chain):
    assert Graph([*chain[:2], chain[0]._replace(rating=DISCARD)]).foundations["idea_1"] == "weakened"
