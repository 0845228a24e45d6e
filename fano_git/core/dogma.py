"""What a tree's documents must and must not mention."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fano_git.core.text import normalise

if TYPE_CHECKING:
    from fano_git.core.settings import Dogma


def breaches(dogma: "Dogma", text: str) -> list[str]:
    present = _mentioned(dogma.required_context, text)
    missing = [concept for concept in dogma.required_context if concept not in present]
    return [*forbidden(dogma, text), *(f'lacks the required context "{concept}"' for concept in missing)]


def forbidden(dogma: "Dogma", text: str) -> list[str]:
    found = _mentioned(dogma.forbidden_concepts, text)
    return [f'mentions the forbidden concept "{concept}"' for concept in found]


def _mentioned(concepts: Sequence[str], text: str) -> list[str]:
    folded = normalise(text).casefold() if concepts else ""
    return [concept for concept in concepts if re.search(_pattern(concept), folded)]


def _pattern(concept: str) -> str:
    """As whole words, singular or plural."""
    words = "[ _-]".join(map(re.escape, normalise(concept).casefold().replace("-", " ").split()))
    return rf"(?<![a-z\d]){words}(?:e?s)?(?![a-z\d])"
