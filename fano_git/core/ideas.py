"""The six-field shape in which ideas are exchanged with other programs. See docs/ideas.schema.json."""

from typing import NamedTuple


class Idea(NamedTuple):
    idea_id: str
    idea_text: str
    idea_type: str
    source_raw_input_id: str
    confidence: str = "unknown"  # earned by recall, unlike a chunk's
    linked: bool = False


def recall_confidence(passes: int, attempts: int) -> str:
    if not attempts:
        return "unknown"
    if 2 * passes < attempts:
        return "low"
    return "medium" if 5 * passes <= 4 * attempts else "high"
