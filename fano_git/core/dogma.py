"""What a tree's documents must and must not mention."""

import re
from typing import TYPE_CHECKING

from fano_git.core.text import normalise

if TYPE_CHECKING:
    from fano_git.core.settings import Dogma


def breaches(dogma: "Dogma", text: str) -> list[str]:
    missing = [concept for concept in dogma.required_context if not _mentions(text, concept)]
    return [*forbidden(dogma, text), *(f'lacks the required context "{concept}"' for concept in missing)]


def forbidden(dogma: "Dogma", text: str) -> list[str]:
    found = [concept for concept in dogma.forbidden_concepts if _mentions(text, concept)]
    return [f'mentions the forbidden concept "{concept}"' for concept in found]


def _mentions(text: str, concept: str) -> bool:
    """As whole words, in any case, singular or plural."""
    words = "[ _-]".join(map(re.escape, normalise(concept).casefold().replace("-", " ").split()))
    return bool(re.search(rf"(?<![a-z\d]){words}(?:e?s)?(?![a-z\d])", normalise(text).casefold()))
