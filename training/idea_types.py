"""Fit the weights of `fano_git.index.idea_types`, and print the accuracy on the held-out sentences.

python training/idea_types.py
"""

import numpy as np
from fitting import own_examples, save
from sklearn.linear_model import LogisticRegression

from fano_git.core.type_cues import cued_type
from fano_git.index.embedders import local
from fano_git.index.idea_types import UNCUED, classify


def labelled(name):
    return zip(*(line.split("\t") for line in own_examples(name)), strict=True)


def main():
    examples = [*zip(*labelled("types.txt"), strict=True)]
    # Most real sentences are facts, and more technical than those.
    examples += [
        ("fact", line[2:])
        for line in own_examples("claims.txt")
        if line[0] == "+" and not cued_type(line[2:])
    ]
    kinds, sentences = zip(*(example for example in examples if example[0] in UNCUED), strict=True)
    model = LogisticRegression(C=10, max_iter=1000).fit(local()(sentences), list(map(UNCUED.index, kinds)))
    save("types", np.vstack([model.coef_.T, model.intercept_]), "Written by training/idea_types.py.")
    kinds, sentences = labelled("../tests/idea_types.txt")
    print(f"held out: accuracy {np.mean(np.array(classify(sentences)) == kinds):.3f}")


if __name__ == "__main__":
    main()
