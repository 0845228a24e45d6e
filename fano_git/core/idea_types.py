"""Which of the six types of idea a statement is, from the words that signal each."""

from fano_git.core.patterns import caseless
from fano_git.core.sentences import prose

_SIGNS = {
    "question": caseless(r"[?？]\W*$"),
    "example": caseless(
        r"^(?:for (?:example|instance)|e\.g\.)",
        r"\b(?:is|are) (?:an?|one) (?:\w+ )?(?:example|instance) of\b",
        r"^(?:an?|one) (?:\w+ )?example\b|^examples (?:of|include)\b",
    ),
    "procedure": caseless(r"^to \w+[^,]{0,80}, (?!the\b|an?\b|it\b)", r"^first,? .*\bthen\b|\bby first\b"),
    "definition": caseless(
        r"\b(?:is|are) (?:defined|called|said to be|termed|known as)\b",
        r"(?<!this )(?<!which )\b(?:refers? to|means|denotes|stands for)\b",
        r"^an? (?:(?!is\b|if\b)[\w'-]+ ){1,8}is (?:an?|the) ",
        r"^[\w'-]+(?: [\w'-]+)? is the (?:\w+ )?(?:process|study|measure|property|practice|ability) ",
    ),
    "cause": caseless(
        r"\b(?:because|due to|owing to|caus(?:es?|ed|ing)|leads? to|led to|gives? rise to|triggers?)\b",
        r"\bresult(?:s|ed|ing) (?:in|from)\b|\b(?:is|explains) why\b",
    ),
}


def classify(statement: str, as_written: str = "") -> str:
    """`as_written` is the statement with any opening words, such as "For example", that it has lost."""
    texts = prose(statement), prose(as_written)
    return next((name for name, pattern in _SIGNS.items() if any(map(pattern.search, texts))), "fact")
