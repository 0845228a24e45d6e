"""Score search with each embedding splitter, and how often `ask` rightly finds nothing. See docs/figures.md.

    python benchmarks/retrieval.py DATA_DIR [STRATEGY[:TOKENS] ...]

DATA_DIR/locomo and DATA_DIR/scifact each hold documents.jsonl ({id, title, text}) and queries.jsonl
({text, relevant}). A document ranks where its best hit does.
"""

import math
import statistics
import sys
from pathlib import Path

from timing import repository, rows, write, write_documents

from fano_git.api import Knowledge

SETS = ["locomo", "scifact"]
USUAL = "recursive recursive:128 recursive:512 fixed-512 semantic proposition"


def scores(hits, relevant):
    ranked = list(dict.fromkeys(Path(hit.source).stem for hit in hits))[:10]
    ranks = [rank for rank, name in enumerate(ranked, 1) if name in relevant]
    ideal = sum(1 / math.log2(rank + 1) for rank in range(1, min(10, len(relevant)) + 1))
    return sum(rank <= 5 for rank in ranks) / len(relevant), sum(
        1 / math.log2(rank + 1) for rank in ranks
    ) / ideal


def refusals(knowledge, queries):
    return statistics.mean(knowledge.ask(query["text"]).status == "no-answer" for query in queries)


def main(data, *splitters):
    queries = {name: rows(Path(data, name, "queries.jsonl")) for name in SETS}
    for name, other in (SETS, SETS[::-1]):
        with repository() as root:
            knowledge = Knowledge(root)
            knowledge.ingest([write_documents(root.parent / name, rows(Path(data, name, "documents.jsonl")))])
            for splitter in splitters or USUAL.split():
                strategy, _, tokens = splitter.partition(":")
                chunking = f"embedding_strategy: {strategy}, embedding_chunk_tokens: {tokens}"
                write(root / "knowledge" / "fano.yaml", f"chunking: {{{chunking}}}")
                found = knowledge.search_many([query["text"] for query in queries[name]], limit=50)
                each = [
                    scores(hits, query["relevant"]) for hits, query in zip(found, queries[name], strict=True)
                ]
                recall, gain = map(statistics.mean, zip(*each, strict=True))
                print(f"{name:8} {splitter:14} recall@5 {recall:.3f}  nDCG@10 {gain:.3f}", flush=True)
                if splitter == "recursive":
                    own, foreign = refusals(knowledge, queries[name]), refusals(knowledge, queries[other])
                    print(f"{name:8} no answer to {own:.3f} of its questions, and {foreign:.3f} of {other}'s")


if __name__ == "__main__":
    main(*sys.argv[1:])
