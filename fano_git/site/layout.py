"""Places for the graph's nodes: layers from the foundations upward, each node near those that it touches."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

_SWEEPS = 4
_LAYER_GAP = 0.3  # in rows


def places(below: Mapping[str, Sequence[str]]) -> dict[str, tuple[float, float]]:
    """Column and height of each node. A layer too wide for a screen is folded into several rows."""
    above = defaultdict(list)
    for name, foundations in below.items():
        for foundation in foundations:
            above[foundation].append(name)
    layers = _layers(below, above)
    width = max(8, math.ceil(math.sqrt(len(below)) * 0.9))
    columns: dict[str, float] = {}

    def centre(name: str) -> float:
        placed = [columns[other] for other in (*below[name], *above[name]) if other in columns]
        return fmean(placed) if placed else columns.get(name, 0)

    # The barycentre method: sorting each layer by its neighbours' places uncrosses most edges.
    for sweep in range(_SWEEPS + 1):
        for layer in layers if sweep % 2 == 0 else reversed(layers):
            layer.sort(key=centre)
            rows = math.ceil(len(layer) / width)
            columns |= {name: n // rows - (len(layer) - 1) // rows / 2 for n, name in enumerate(layer)}
    found: dict[str, tuple[float, float]] = {}
    height = 0.0
    for layer in layers:
        rows = math.ceil(len(layer) / width)
        found |= {name: (columns[name], round(height + n % rows, 1)) for n, name in enumerate(layer)}
        height += rows + _LAYER_GAP
    return found


def _layers(below: Mapping[str, Sequence[str]], above: Mapping[str, list[str]]) -> list[list[str]]:
    """Each node lies one above its highest foundation. What stands on a cycle goes on top."""
    waiting = {name: len(foundations) for name, foundations in below.items()}
    layers, layer = [], [name for name, number in waiting.items() if not number]
    while layer:
        layers.append(layer)
        layer = []
        for name in (name for foundation in layers[-1] for name in above[foundation]):
            waiting[name] -= 1
            layer += [] if waiting[name] else [name]
    circling = [name for name, number in waiting.items() if number]
    return layers + [circling] * bool(circling)
