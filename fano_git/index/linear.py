"""Logistic regressions whose weights ship with the package. The scripts in `training/` fit them."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).with_name("weights")


@cache
def weights(name: str) -> NDArray[np.float32]:
    """One weight for each feature, then the intercept; a column for each class if there are several."""
    return np.loadtxt(FOLDER / f"{name}.txt", np.float32)


def probability(logit: float) -> float:
    return float(1 / (1 + np.exp(-logit)))
