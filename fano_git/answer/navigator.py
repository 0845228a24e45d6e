"""`fano retrieve`: seeds from the search, a scan of the map, and drilling down from what the scan chose."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from fano_git.answer.search import Filter, Found, Searcher, View
from fano_git.core.document import parent, tree_of
from fano_git.core.outline import Node, Outline, Resolution, summary, summary_at
from fano_git.core.text import shorten
from fano_git.index.ranking import Ranking
from fano_git.llm.council import Council
from fano_git.llm.failures import PoorReply
from fano_git.llm.nuggets import navigation

_SEEDS = 10
_SHOWN = 30  # to a judge
_BRANCHES = 3
_SCORED = 2000
_RELEVANT = 0.25
_NEARLY_AS_GOOD = 0.75
_FOLDER_MEANING = 0.8  # puts a folder's cosine on the scale of the search's scores


class Retrieved(NamedTuple):
    node: Node
    phase: str  # `seed` or `drill`
    score: float
    trust: str
    kb: str | None


class Retrieval(NamedTuple):
    results: list[Retrieved]
    targets: list[str]  # the folders that the scan chose
    model_calls: int
    useless_replies: int  # where the scores judged instead
    budget: int


class Navigator:
    def __init__(self, query: str, council: Council | None, budget: int) -> None:
        self._query, self._council, self._budget = query, council, budget if council else 0
        self._calls = self._useless = 0

    def run(
        self, searchers: Sequence[Searcher], wanted: Filter, depth: int, resolution: Resolution
    ) -> Retrieval:
        results: dict[tuple[str | None, str], Retrieved] = {}
        targets = []
        for searcher in searchers:
            [(view, seeds, scores)] = searcher.rank([self._query], partial(_read, wanted=wanted))
            outline = Outline(view.contents.library, searcher.repository.document)
            reached = [_seed(found, outline) for found in self._seeds(seeds)]
            scanned = self._scan(outline, scores, searcher, wanted.trees)
            targets += [node.id for node in scanned]
            for node in map(outline.filled, self._drill(scanned, outline, scores, depth)):
                trust = view.trust.of_text(node.kind, node.text or "")
                reached.append(Retrieved(node, "drill", scores.get(node.id, 0), trust, view.kb))
            for each in reached:
                results.setdefault((each.kb, each.node.id), each)
        ranked = sorted(results.values(), key=lambda each: -each.score)
        return Retrieval(
            [each._replace(node=each.node.at(resolution)) for each in ranked],
            targets,
            self._calls,
            self._useless,
            self._budget,
        )

    def _seeds(self, seeds: list[Found]) -> list[Found]:
        def ask(council: Council) -> list[int]:
            passages = [f"{shorten(each.hit.title, 80)}: {each.hit.text}" for each in seeds]
            return navigation.assess_vector_candidates(council, self._query, passages)

        return [seeds[place] for place in self._judged([each.hit.score for each in seeds], _SEEDS, ask)]

    def _scan(
        self, outline: Outline, scores: dict[str, float], searcher: Searcher, trees: Sequence[str]
    ) -> list[Node]:
        """A folder scores as the best of what it holds, or by what it says of itself."""
        library = outline.library
        paths = [
            path
            for path in library.folders
            if "/" in path and (not trees or tree_of(path).casefold() in trees)
        ]
        nodes = {path: outline.node(library.folders[path]) for path in paths}
        vectors = searcher.index.embed([self._query, *map(summary, nodes.values())])
        for path, cosine in zip(paths, vectors[1:] @ vectors[0], strict=True):
            _lift(scores, path, round(_FOLDER_MEANING * float(cosine), 4))
        # Of a folder and its parent with one score, the folder is nearer the answer.
        likely = sorted(paths, key=lambda path: (-scores.get(path, 0), -path.count("/")))[:_SHOWN]

        def ask(council: Council) -> list[int]:
            listed = [summary_at(path, nodes[path]) for path in likely]
            return navigation.global_map_scan(council, self._query, listed)

        chosen = self._judged([scores.get(path, 0) for path in likely], _BRANCHES, ask)
        return [nodes[likely[place]] for place in chosen]

    def _drill(
        self, targets: list[Node], outline: Outline, scores: dict[str, float], depth: int
    ) -> list[Node]:
        """Level by level, so that the budget goes on the choices nearest the top."""
        reached, seen, level = [], {node.id for node in targets}, targets
        for number in range(1, depth + 1):
            opened, level = level, []
            for node in opened:
                children = sorted(outline.children(node), key=lambda child: -scores.get(child.id, 0))[:_SHOWN]
                if not children and node.kind != "folder":
                    reached.append(node)
                ask = partial(self._ask_about, node, number, children)
                for place in self._judged([scores.get(child.id, 0) for child in children], _BRANCHES, ask):
                    if children[place].id not in seen:
                        seen.add(children[place].id)
                        level.append(children[place])
        return reached + level

    def _ask_about(self, node: Node, depth: int, children: list[Node], council: Council) -> list[int]:
        where, listed = f'the {node.kind} "{node.title}"', list(map(summary, children))
        return navigation.assess_neighborhood(council, self._query, where, depth, listed)

    def _judged(self, scores: list[float], most: int, ask: Callable[[Council], list[int]]) -> list[int]:
        """The model judges while the budget lasts. Otherwise, or if its reply is of no use, the scores do."""
        if self._council and scores and self._calls < self._budget:
            self._calls += 1
            try:
                return ask(self._council)[:most]
            except PoorReply:
                self._useless += 1
        least = max(_RELEVANT, _NEARLY_AS_GOOD * max(scores, default=0))
        return [place for place, score in enumerate(scores[:most]) if score >= least]


def _read(view: View, ranking: Ranking, wanted: Filter) -> tuple[View, list[Found], dict[str, float]]:
    """The seeds, and for each node of the trees, the best score at or under it."""
    seeds = [view.found(ranking, each) for each in islice(view.admitted(ranking, wanted), _SEEDS)]
    scores: dict[str, float] = {}
    documents = view.admitted(ranking, wanted._replace(kinds=("document",)))
    for (_, owner, part), score, _ in islice(documents, _SCORED):
        scores.setdefault(f"{owner}#{part}", score)
        scores.setdefault(owner, score)
        _lift(scores, view.contents.library.documents[owner].folder, score)
    return view, seeds, scores


def _lift(scores: dict[str, float], folder: str, score: float) -> None:
    """The folder and those above it score at least this."""
    while folder and scores.get(folder, 0) < score:
        scores[folder], folder = score, parent(folder)


def _seed(found: Found, outline: Outline) -> Retrieved:
    """The whole of what was hit. It may hold a discarded claim that the passage does not."""
    hit, excerpt, view = found
    if hit.kind == "document":
        node = outline.filled(outline.find(hit.part_id))._replace(page=hit.page)
    else:
        node = Node(hit.part_id, hit.kind, hit.title or None, hit.text, excerpt.text, hit.source)
    trust = hit.trust if hit.kind == "chunk" else view.trust.of_text(node.kind, node.text or "")
    return Retrieved(node, "seed", hit.score, trust, view.kb)
