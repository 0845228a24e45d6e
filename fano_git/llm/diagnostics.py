"""`fano test-nuggets`: each task once, on a fixed sample, with all that went to the model and came back."""

import re
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel

from fano_git.core.errors import FanoError
from fano_git.core.progress import Progress
from fano_git.llm.council import Council, Nugget
from fano_git.llm.nuggets import curation, extraction, navigation, oracle

_QUESTION = "How many lines does the Fano plane have?"
_PLANE = "The Fano plane has seven points and seven lines. Every line holds three of the points."
_BREAD = "Sourdough rises because wild yeasts give off carbon dioxide."
_FOLDERS = ["Baking: bread and cakes.", "Geometry: finite planes, their points and lines."]
_PRINCIPLE = "By subject."


class Sample(NamedTuple):
    nugget: Nugget
    task: Callable[..., Any]
    inputs: tuple[object, ...]
    expected: str  # what a sensible model would say
    is_sensible: Callable[[Any], object]


class Diagnosis(NamedTuple):
    name: str
    model: str
    inputs: tuple[object, ...]
    prompt: str
    raw_output: str
    parsed_output: object
    seconds: float
    valid: bool  # the reply has the right shape
    sensible: bool
    expected: str
    error: str | None


def _picks_geometry(nugget: Nugget, task: Callable[..., Any], *inputs: object) -> Sample:
    return Sample(nugget, task, (_QUESTION, *inputs), "the second item alone", lambda picked: picked == [1])


def _on_the_plane(nugget: Nugget, task: Callable[..., Any], *inputs: object) -> Sample:
    return Sample(
        nugget, task, inputs, "words about the Fano plane", lambda said: "fano" in repr(said).lower()
    )


def _cites(nugget: Nugget, task: Callable[..., Any], *history: str) -> Sample:
    inputs = (*history, f"[1] {_BREAD}\n\n[2] {_PLANE}", _QUESTION)
    return Sample(nugget, task, inputs, "seven, citing [2]", re.compile(r"(?is)(seven|7).*\[2\]").search)


SAMPLES = [
    _picks_geometry(navigation.GLOBAL_MAP_SCAN, navigation.global_map_scan, _FOLDERS),
    _picks_geometry(
        navigation.ASSESS_VECTOR_CANDIDATES, navigation.assess_vector_candidates, [_BREAD, _PLANE]
    ),
    _picks_geometry(navigation.ASSESS_NEIGHBORHOOD, navigation.assess_neighborhood, "Notes", 1, _FOLDERS),
    _on_the_plane(curation.GENERATE_GIST, curation.generate_gist, _PLANE, _PRINCIPLE),
    _on_the_plane(curation.GENERATE_TITLE, curation.generate_title, _PLANE, _PRINCIPLE),
    Sample(
        curation.PROPOSE_PLACEMENT,
        curation.propose_placement,
        ("The Fano plane", _PLANE, _FOLDERS, _PRINCIPLE),
        "the second folder",
        lambda suggestion: suggestion.folder == 1,
    ),
    Sample(
        curation.AI_SPLIT,
        curation.ai_split,
        ([_PLANE, "Any two of its lines meet in one point.", _BREAD, "The dough needs a night."], _PRINCIPLE),
        "a section that starts at the third paragraph",
        lambda sections: 2 in dict(sections),
    ),
    _cites(oracle.ORACLE_ASK, oracle.oracle_ask),
    _cites(oracle.ORACLE_CHAT, oracle.oracle_chat, "Q: What is the smallest projective plane?\nA: Fano's."),
    _on_the_plane(oracle.ANSWER_GIST, oracle.answer_gist, _PLANE),
    _on_the_plane(oracle.TURN_GIST, oracle.turn_gist, _QUESTION, _PLANE),
    Sample(
        curation.ANALYZE_TREE_STRUCTURE,
        curation.analyze_tree_structure,
        ([f"Folder {_FOLDERS[0]}", f"Document: {_PLANE}", f"Folder {_FOLDERS[1]}"], _PRINCIPLE, "none"),
        "an issue with the document",
        lambda issues: any(issue.node == 1 for issue in issues),
    ),
    _on_the_plane(extraction.EXTRACT_INSIGHTS, extraction.extract_insights, f"Note:\n{_PLANE}", [], 3),
]


def run(council: Council, name: str | None, progress: Progress) -> list[Diagnosis]:
    wanted = re.sub("[^a-z]", "", (name or "").lower()).removesuffix("nugget")
    samples = [each for each in SAMPLES if not name or each.nugget.name.replace("_", "") == wanted]
    if not samples:
        names = ", ".join(each.nugget.name for each in SAMPLES)
        raise FanoError(f"no nugget is called {name!r}. They are {names}.")
    found: list[Diagnosis] = []
    for sample in samples:
        progress("Testing", len(found), len(samples))
        found.append(_diagnose(council, sample))
    progress("Testing", len(found), len(samples))
    return found


def report(diagnoses: list[Diagnosis]) -> str:
    def sections(each: Diagnosis) -> Iterator[str]:
        yield f"{'=' * 78}\n{each.name}, on {each.model}, in {each.seconds:.2f} s"
        yield f"--- Input\n{each.inputs!r}"
        yield f"--- Rendered prompt ({len(each.prompt):,} characters)\n{each.prompt}"
        yield f"--- Raw output ({len(each.raw_output):,} characters)\n{each.raw_output}"
        yield f"--- Parsed output\n{each.parsed_output!r}"
        yield f"--- Validation\n{verdict(each)}"

    parts = [part for each in diagnoses for part in sections(each)]
    return "\n\n".join([*parts, f"{'=' * 78}\nSummary", summary(diagnoses)]) + "\n"


def summary(diagnoses: list[Diagnosis]) -> str:
    return "\n".join(
        f"{each.name:25} {each.model}  {each.seconds:6.2f} s  {verdict(each)}" for each in diagnoses
    )


def verdict(diagnosis: Diagnosis) -> str:
    if not diagnosis.valid:
        return f"FAIL: {diagnosis.error}"
    return "pass" if diagnosis.sensible else f"well-formed, but a good answer would be {diagnosis.expected}"


def _diagnose(council: Council, sample: Sample) -> Diagnosis:
    client = council.client(sample.nugget.tier)
    client.last_prompt = client.last_reply = ""
    started, parsed, error = time.perf_counter(), None, None
    try:
        answer = sample.task(council, *sample.inputs)
        parsed = [*answer][-1] if isinstance(answer, Iterator) else answer
    except FanoError as failure:
        error = str(failure)
    return Diagnosis(
        name=sample.nugget.name,
        model=client.name,
        inputs=sample.inputs,
        prompt=client.last_prompt,
        raw_output=client.last_reply,
        parsed_output=parsed.model_dump() if isinstance(parsed, BaseModel) else parsed,
        seconds=round(time.perf_counter() - started, 2),
        valid=error is None,
        sensible=error is None and bool(sample.is_sensible(parsed)),
        expected=sample.expected,
        error=error,
    )
