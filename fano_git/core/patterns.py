"""Writing lists of words and phrases so that they can be read."""

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def one_of(alternatives: str) -> str:
    """A pattern that matches any of these, which are themselves patterns, parted by ` / ` or by lines."""
    return "(?:" + "|".join(re.split(r"\s+/\s+|\s*\n\s*", alternatives.strip())) + ")"


def caseless(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)
