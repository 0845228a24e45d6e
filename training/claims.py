"""Fit the weights of `fano_git.extract.salience`, and print cross-validated figures.

    python training/claims.py DATA_DIR

DATA_DIR/claims.jsonl holds answers as {question, sentences: [{text, claim}]}. See docs/figures.md.
The figures are those of the whole offline selection, each answer scored by weights that never saw it.
"""

import re
import sys
from pathlib import Path

import numpy as np
from fitting import FOLDS, fit, folds, own_examples, read_jsonl, save

from fano_git.core.thread import Exchange, Thread
from fano_git.extract import offline, passages, salience, standalone

STRENGTH = 1.5
OWN_IMPORTANCE = 6


def as_thread(question, sentences):
    reply = "".join(("\n" if re.match(r"[-*|#]|\d+\.", text) else " ") + text for text in sentences)
    return Thread("raw_training", "", (Exchange(question, reply.strip()),))


def as_seen(sentence):
    """The sentence as the extractor would hand it to the classifier."""
    label, text = standalone.lifted(" ".join(p.text for p in passages.of_thread(as_thread("", [sentence]))))
    return f"{label}: {text}" if label else text or sentence


def letters(text):
    return re.sub(r"[\W\d_]", "", text.casefold())


def quoted_labels(answer, weights):
    thread = as_thread(answer["question"], [sentence["text"] for sentence in answer["sentences"]])
    found = list(offline.candidates(thread, passages.of_thread(thread)))
    logits = salience.features([each.insight for each in found]) @ weights[:-1] + weights[-1] if found else []
    chosen = offline.select(found, [1 / (1 + np.exp(-logit)) for logit in logits])
    quotes = [letters(" ".join(part.passage.quote for part in parts)) for parts, _ in chosen]
    labelled = [(letters(sentence["text"]), sentence["claim"]) for sentence in answer["sentences"]]
    return [
        claim for text, claim in labelled if len(text) >= 12 and any(text in q or q in text for q in quotes)
    ]


def main():
    answers = read_jsonl(Path(sys.argv[1]) / "claims.jsonl")
    rows = [
        (as_seen(s["text"]), s["claim"], answer["question"], 1)
        for answer in answers
        for s in answer["sentences"]
    ]
    claims = sum(label for _, label, _, _ in rows)
    rows += [(line[2:], line[0] == "+", line, OWN_IMPORTANCE) for line in own_examples("claims.txt")]
    texts, labels, groups, importance = map(np.array, zip(*rows, strict=True))
    table, fold = salience.features(texts.tolist()), folds(groups)

    kept, own_scores = [], np.zeros(len(rows))
    for held_out in range(FOLDS):
        train = fold != held_out
        weights = fit(table[train], labels[train], importance[train], STRENGTH)
        own_scores[~train] = 1 / (1 + np.exp(-(table[~train] @ weights[:-1] + weights[-1])))
        for answer in answers:
            if folds([answer["question"]])[0] == held_out:
                kept += quoted_labels(answer, weights)
    print(f"public: precision {np.mean(kept):.3f} yield {sum(kept) / claims:.3f}")
    own = importance == OWN_IMPORTANCE
    passed = labels[own & (own_scores >= offline.LEAST_IN_CHAT)]
    print(f"own: precision {passed.mean():.3f} yield {passed.sum() / labels[own].sum():.3f}")
    credit = "Fitted on Claimify (Metropolitansky and Larson, 2025; CDLA-Permissive-2.0)."
    save("claims", fit(table, labels, importance, STRENGTH), f"Written by training/claims.py. {credit}")


if __name__ == "__main__":
    main()
