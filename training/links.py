"""Fit the weights of `fano_git.index.match`, and print cross-validated figures.

    python training/links.py DATA_DIR

DATA_DIR/links holds blessed.jsonl ({id, text}) and queries.jsonl ({text, expect}). See docs/figures.md.
"""

import sys
from pathlib import Path

import numpy as np
from fitting import FOLDS, fit, folds, own_examples, read_jsonl, save

from fano_git.core.settings import Dependencies
from fano_git.index.embedders import local
from fano_git.index.match import CONSIDERED, Candidate, features

STRENGTH = 30


def public(folder):
    blessed, queries = read_jsonl(folder / "blessed.jsonl"), read_jsonl(folder / "queries.jsonl")
    similarity = (
        local()([query["text"] for query in queries]) @ local()([claim["text"] for claim in blessed]).T
    )
    examples = []
    for query, nearest in zip(queries, np.argsort(-similarity)[:, :CONSIDERED], strict=True):
        candidate = Candidate.best(query["text"], [blessed[row]["text"] for row in nearest])
        examples.append((candidate, blessed[nearest[0]]["id"] == query["expect"]))
    return examples, sum(query["expect"] is not None for query in queries)


def own():
    """Technical claims, each alone in its repository: the case that the public data lacks."""
    examples, claim = [], ""
    for line in own_examples("links.txt"):
        if line[0] in "+-":
            examples.append((Candidate(line[2:], claim), line[0] == "+"))
        else:
            claim = line
    return examples


def main():
    examples, linkable = public(Path(sys.argv[1]) / "links")
    is_own = np.arange(len(examples + own())) >= len(examples)
    candidates, labels = zip(*examples, *own(), strict=True)
    rows, labels = features(candidates), np.array(labels)
    possible = np.array([row is not None for row in rows])
    width = len(next(filter(None, rows)))
    table = np.array([row or [0] * width for row in rows])
    importance = np.where(is_own & ~labels, 2, 1)

    fold, scores = folds(candidate.claim for candidate in candidates), np.zeros(len(labels))
    for held_out in range(FOLDS):
        train, test = possible & (fold != held_out), possible & (fold == held_out)
        weights = fit(table[train], labels[train], importance[train], STRENGTH)
        scores[test] = 1 / (1 + np.exp(-(table[test] @ weights[:-1] + weights[-1])))
    for threshold in (0.6, Dependencies().semantic_match_threshold, 0.8):
        for name, part, total in (("public", ~is_own, linkable), ("own", is_own, labels[is_own].sum())):
            linked = labels[part & (scores >= threshold)]
            print(
                f"{threshold:.2f} {name}: precision {linked.mean():.3f} recall {linked.sum() / total:.3f}",
                end="  ",
            )
        print()
    weights = fit(table[possible], labels[possible], importance[possible], STRENGTH)
    save("links", weights, "Written by training/links.py.")


if __name__ == "__main__":
    main()
