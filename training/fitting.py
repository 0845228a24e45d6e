"""What the training scripts share."""

import json
import zlib
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from fano_git.index import linear

FOLDS = 10


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def own_examples(name):
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def folds(groups):
    """Examples of one group stay together, so that none is judged by a model that saw its relatives."""
    return np.array([zlib.crc32(group.encode()) % FOLDS for group in groups])


def fit(features, labels, importance, strength):
    """The weights, then the intercept."""
    model = LogisticRegression(C=strength, max_iter=5000).fit(features, labels, sample_weight=importance)
    return np.append(model.coef_[0], model.intercept_)


def save(name, weights, header):
    np.savetxt(linear.FOLDER / f"{name}.txt", weights, fmt="%.3f", header=header)
