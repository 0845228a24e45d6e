"""Kill commands with SIGKILL at seeded points, and check that running them again mends everything.

    python benchmarks/faults.py [--kills 200] [--seed 0] [SCENARIO ...]

The scenarios and the checks are in tests/support/faults.py. Needs a POSIX system.
"""

import argparse
import os
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.faults import SCENARIOS, Trial

os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
for role in ("AUTHOR", "COMMITTER"):
    os.environ |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}


def failures(name, kills, seed):
    places = Counter()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(SCENARIOS[name], Path(folder))
        points = trial.kills(seed)
        while places.total() < kills:
            kill = next(points)
            try:
                if place := trial.suffer(kill):
                    places[place] += 1
            except Exception:
                places["failed"] += 1
                print(f"{name}, {kill}: {traceback.format_exc()}", file=sys.stderr)
    failed = places.pop("failed", 0)
    where = ", ".join(f"{number} {place}" for place, number in sorted(places.items()))
    print(f"{name:10} {kills - failed} of {kills} recovered ({where})", flush=True)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS), help=", ".join(SCENARIOS))
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    names = options.scenarios
    shares = [len(range(start, options.kills, len(names))) for start in range(len(names))]
    failed = sum(failures(name, share, options.seed) for name, share in zip(names, shares, strict=True))
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
