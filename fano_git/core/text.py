"""Ways of comparing and naming text."""

import hashlib
import re
import unicodedata

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe0e\ufe0f\ufeff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_TYPOGRAPHY = dict(zip("‘’“”‐‑–—−", "''\"\"-----", strict=True))
_UNSAID = re.compile(r"\*\*|[$`\"]|\\[()\[\]]|\b(?:the|an)\b|\ba(?= \w\w)|[.,;:!](?!\S)", re.IGNORECASE)


def one_line(text: str) -> str:
    return " ".join(text.split())


def normalise(text: str) -> str:
    """The text without differences of Unicode form, typography or white space."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text))
        for typeset, typed in _TYPOGRAPHY.items():
            text = text.replace(typeset, typed)
    return one_line(text)


def gist(text: str) -> str:
    """What two statements share when one merely repeats the other.

    Articles, punctuation and letter case go. Signs, numbers and word order stay, and so does the case of
    a lone letter, which is a symbol.
    """
    raised = re.sub("[²³¹\u2070-\u207f]+", r"^\g<0>", text)
    tokens = re.findall(r"\w+|\S", _UNSAID.sub(" ", re.sub(r"(?<=\w)!(?= )", "¡", normalise(raised))))
    return " ".join(token.casefold() if len(token) > 1 else token for token in tokens)


def fingerprint(*parts: str) -> str:
    """Twelve hexadecimal digits that are the same on every machine."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:12]


def id_digest(name: str, prefix: str) -> str:
    """Eight hex digits for a file's name: the id's own if fano made it, and otherwise its fingerprint's."""
    made = re.fullmatch(rf"{prefix}([0-9a-f]{{12}})", name)
    return (made[1] if made else fingerprint(name))[:8]


def slug(text: str, limit: int = 48) -> str:
    """Lower-case ASCII words joined by hyphens; empty when the text has none."""
    unaccented = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text[: limit * 8]))
    joined = "-".join(re.findall(r"[a-z0-9]+", re.sub(r"\\[a-z]+", " ", unaccented.lower())))
    return joined if len(joined) <= limit else joined[: limit + 1].rsplit("-", 1)[0][:limit]


def shorten(text: str, limit: int) -> str:
    text = one_line(text[: limit * 8])
    return text if len(text) <= limit else text[: limit - 2].rsplit(" ", 1)[0] + "..."


def printable(text: str) -> str:
    """The text without the control codes that would let it drive a terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
