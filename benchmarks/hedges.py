"""How well the hedge rule agrees with people. See docs/figures.md.

    python benchmarks/hedges.py DATA_DIR

DATA_DIR/hedges.jsonl holds {text, hedged}.
"""

import json
import sys
from pathlib import Path
from statistics import fmean

from fano_git.core.hedges import hedge_in

if __name__ == "__main__":
    with Path(sys.argv[1], "hedges.jsonl").open(encoding="utf-8") as lines:
        findings = [json.loads(line) for line in lines]
    caught, false_alarms = (
        fmean(bool(hedge_in(each["text"])) for each in findings if each["hedged"] == label)
        for label in (True, False)
    )
    balanced = (caught + 1 - false_alarms) / 2
    print(f"caught {caught:.3f} false alarms {false_alarms:.3f} balanced accuracy {balanced:.3f}")
