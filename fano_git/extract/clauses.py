"""Splitting a compound sentence, only where each part is sure to say what it said in the whole."""

import re

from fano_git.core.patterns import caseless, word_set
from fano_git.core.sentences import prose
from fano_git.extract import english

# Forms that are verbs wherever they follow a subject. "Plays" and "cuts" may be nouns, and are not here.
_VERBS = word_set("""
    is are was were has have had contains contain absorbs absorb emits emit produces requires require
    provides provide carries carry converts boils boil freezes melts melt orbits eats eat lives grows grow
    becomes become became consists consist occurs occur creates create reduces reduce prevents prevent
    regulates protects protect destroys dissolves expands expand breathes breathe writes wrote sells sold
    built won lost died rose fell grew took gave made found began invented discovered founded
""")
_JOINT = re.compile(r"; |, (?:and|but) | and ")
# Under any of these, a clause is not asserted by itself, or shares something with its neighbour.
_SCOPE = caseless(
    r"\b(?:if|when|whenever|unless|that|whether|either|neither|nor|or|not|no|never|because|since|although|while"
    r"|which|who|where|until|only|both|between|respectively|suppose|assume|let|says?|said|thinks?|thought|believes?"
    r"|claims?|claimed|may|might|perhaps|maybe|then|so|too|same|others?|some|few|one|than|according)\b|n['’]t\b",
    r"^(?:in|on|at|for|by|under|during|after|before|with|without)\b|[?:\"“(\[]",
    r"(?<!^)\b(?:it|its|they|their|them|he|she|his|her|this|these|those|there)\b",
)
_PREPOSITION = re.compile(r"\b(?:in|on|at|for|by|under|during|after|before|with|from|to)\b")


def split(sentence: str) -> list[str]:
    words = prose(sentence)
    if _SCOPE.search(words) or not sentence.endswith("."):
        return [sentence]
    for joint in _JOINT.finditer(words):
        left, right = sentence[: joint.start()], sentence[joint.end() : -1]
        subject = _subject(words[: joint.start()])
        rest = words[joint.end() : -1]
        if subject is None or "," in words[: joint.start()]:
            break
        # A closing "at sea level" may belong to both halves, unless the first has its own.
        if len(_PREPOSITION.findall(rest)) > len(_PREPOSITION.findall(left)) and joint[0] == " and ":
            break
        if rest.partition(" ")[0] in _VERBS and not subject.startswith(("A ", "An ")):
            return [f"{left}.", *split(f"{sentence[: len(subject)]} {right}.")]
        if joint[0] != " and " and _subject(rest) and not english.LEANS.search(rest):
            return [f"{left}.", *split(f"{capitalised(right)}.")]
    return [sentence]


def capitalised(text: str) -> str:
    """A symbol such as x, or a name such as mRNA, keeps its case."""
    return text[:1].upper() + text[1:] if re.match(r"a |[a-z]{2,}(?![\w(])", text) else text


def _subject(clause: str) -> str | None:
    """The words before the verb, if the clause is plainly a subject, a verb and something more."""
    words = clause.split(" ")
    verb = next((n for n, word in enumerate(words[1:6], 1) if word in _VERBS), None)
    return " ".join(words[:verb]) if verb and verb < len(words) - 1 else None
