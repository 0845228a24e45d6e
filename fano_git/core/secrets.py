"""Redaction of credentials that people paste into chats."""

import re

from fano_git.core.text import printable

REDACTED = "[REDACTED]"

# Apart, each pattern starts with a literal and is found far faster than in one alternation.
_TOKENS = [
    r"sk-(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}",  # OpenAI, Anthropic and their imitators
    r"[sr]k_(?:live|test)_[A-Za-z\d]{16,}",  # Stripe
    r"gh[pousr]_[A-Za-z\d]{30,}",
    r"github_pat_\w{30,}",
    r"django-insecure-[^\s\"']{20,}",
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
    r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",  # a JSON web token
]
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----BEGIN).){0,20000}?-----END [A-Z ]{0,50}-----|(?:(?:\s|\\n)*+[A-Za-z\d+/=]{16,})*)",
    re.DOTALL,
)
_TOKEN_PATTERNS = [re.compile(token) for token in _TOKENS]
_LABELS = ("key", "token", "secret", "pass", "pwd", "bearer", "authorization", "sessionid", "curl ", "mysql")
_ASSIGNED = r"[\"'*`]{0,3}(?:\s?[:=>]| is)[*`]{0,3}[ \t]{0,3}"
_VALUE = r"(?P<value>\"[^\"\n]{6,200}\"|'[^'\n]{6,200}'|[^\s\"'`<]{5,4000}[^\s\"'`<.,;)])"
_LABELLED = re.compile(
    rf"(?:(?P<password>(?:passw(?:or)?d|passphrase|_pass|pwd){_ASSIGNED}|--password |mysql .{{0,80}} -p"
    rf"|curl .{{0,200}}?(?:-u|--user) [\w.@-]+:)"
    rf"|(?:(?:api|access|secret|private|account)[ _-]?key|token|secret|sessionid){_ASSIGNED}"
    rf"|bearer |authorization: basic )`?{_VALUE}",
    re.IGNORECASE,
)
_CODE = re.compile(r"[$%{\[<*]|[A-Za-z_][\w.]*[(\[]|[a-z_]+(?:\.[a-z_]+)+$|your[_-]", re.IGNORECASE)
_IN_ADDRESS = re.compile(r"(://[^\s/:@]{0,100}:)[^\s/]{3,200}(?=@[\w\[])")


def redact(text: str) -> str:
    text = _PRIVATE_KEY.sub(REDACTED, text)
    for pattern in _TOKEN_PATTERNS:
        text = pattern.sub(_unless_inside_a_word, text)
    lowered = text.lower()
    if any(label in lowered for label in _LABELS):
        text = _LABELLED.sub(_unless_a_word_or_code, text)
    return _IN_ADDRESS.sub(rf"\1{REDACTED}", text)


def sanitised(text: str) -> str:
    """Text from a user, a file or a model, fit to be stored: it has no control codes and no secrets."""
    return redact(printable(text))


def _unless_a_word_or_code(match: re.Match[str]) -> str:
    """Spare "password: required" and "token = lexer.next()"."""
    value = match["value"].strip("\"'")
    mixed = re.search(r"\d", value) and re.search(r"[^\d.,]", value)
    if match["password"]:
        secret = (
            mixed
            or value.isdigit()
            or len(value) >= 16
            or value != match["value"]
            or match["password"].isupper()
        )
    else:
        secret = mixed and len(value) >= 16
    return (
        match[0].removesuffix(match["value"]) + match["value"].replace(value, REDACTED)
        if secret and not _CODE.match(value)
        else match[0]
    )


def _unless_inside_a_word(match: re.Match[str]) -> str:
    """Spare "task-based-Learning-in-2024-schools"."""
    before = match.string[max(0, match.start() - 2) : match.start()]
    inside = match[0].startswith("sk-") and before[-1:].isalpha() and before.isascii() and before != "\\n"
    return match[0] if inside else REDACTED
