"""Redaction of credentials that people paste into chats."""

import re

REDACTED = "[REDACTED]"

# Apart, each pattern starts with a literal and is found far faster than in one alternation.
_TOKENS = [
    r"sk-(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}",  # OpenAI, Anthropic and their imitators
    r"[sr]k_(?:live|test)_[A-Za-z\d]{16,}",  # Stripe
    r"gh[pousr]_[A-Za-z\d]{30,}",
    r"github_pat_\w{30,}",
    r"glpat-[\w-]{20,}",
    r"hf_[A-Za-z\d]{30,}",
    r"gsk_[A-Za-z\d]{30,}",
    r"xai-[A-Za-z\d]{30,}",
    r"npm_[A-Za-z\d]{30,}",
    r"pypi-[\w-]{50,}",
    r"xox[abeprs]-[\w-]{10,}",
    r"hooks\.slack\.com/services/[\w/]{20,}",
    r"A[KS]IA[A-Z\d]{16}\b",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w.-]{30,}",
    r"SG\.[\w-]{20,}\.[\w-]{30,}",
    r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",  # a JSON web token
]
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----BEGIN).){0,20000}?-----END [A-Z ]{0,50}-----|(?:(?:\s|\\n)*+[A-Za-z\d+/=]{16,})*)",
    re.DOTALL,
)
_TOKEN_PATTERNS = [re.compile(token) for token in _TOKENS]
_LABELS = ("key", "token", "secret", "passw", "bearer", "authorization")
_LABELLED = re.compile(
    r"((?:(?:api|access|secret|private|account)[ _-]?key|token|secret)"
    r"[\"'*`]{0,3}(?:\s?[:=]| is)\s{0,3}[\"'`]?"
    r"|bearer |authorization: basic )(?=[\w+/=.~-]{0,200}\d)(?![\w.]{0,200}+[(\[])[\w+/=.~-]{15,}[\w=]"
    r"|(passw(?:or)?d[\"']?\s?[:=]\s?[\"']?)(?=[^\s\"']{0,60}\d)[^\s\"'()\[\]{}<>$]{6,}+(?![(\[])",
    re.IGNORECASE,
)
_IN_ADDRESS = re.compile(r"(://[^\s/:@]{1,100}:)[^\s/@]{3,200}(?=@)")


def redact(text: str) -> str:
    text = _PRIVATE_KEY.sub(REDACTED, text)
    for pattern in _TOKEN_PATTERNS:
        text = pattern.sub(_unless_inside_a_word, text)
    lowered = text.lower()
    if any(label in lowered for label in _LABELS):
        text = _LABELLED.sub(lambda match: (match[1] or match[2]) + REDACTED, text)
    return _IN_ADDRESS.sub(rf"\1{REDACTED}", text)


def _unless_inside_a_word(match: re.Match[str]) -> str:
    """Spare "task-based-Learning-in-2024-schools"."""
    before = match.string[max(0, match.start() - 2) : match.start()]
    inside = match[0].startswith("sk-") and before[-1:].isalpha() and before.isascii() and before != "\\n"
    return match[0] if inside else REDACTED
