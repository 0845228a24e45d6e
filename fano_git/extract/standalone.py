"""Whether a sentence is a statement that means the same when lifted out of its conversation."""

import re
from itertools import pairwise

from fano_git.core.sentences import MATHS, prose
from fano_git.core.wording import FUNCTION_WORDS, overlap, stem, wording
from fano_git.extract import english, symbols
from fano_git.extract.clauses import capitalised

_LABEL = re.compile(r"((?:[^\s:]+ ){0,6}?[^\s:]{2,})(?::| [–—-]) (?=[A-Z$])")
_CJK = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_PARTICULAR = re.compile(r"(?:[^:]{1,40}: )?(?:Since |[$(\\]|[B-HJ-Za-z]\b(?![ -]\w{4}))")


def lifted(text: str) -> tuple[str, str]:
    """A list item's label, and the sentence without it or the words that tie it to the one before."""
    label = ""
    if (match := _LABEL.match(prose(text))) and not english.VERBS.intersection(match[1].split()):
        label, text = text[: match.end(1)], text[match.end() :]
    if connective := english.CONNECTIVE.match(text):
        text = capitalised(text[connective.end() :])
    redundant = label and (
        english.EMPTY_LABEL.fullmatch(label) or overlap(wording(label), wording(text)) > 0.6
    )
    return "" if redundant else label, text


def is_statement(text: str, *, in_note: bool) -> bool:
    """A complete declarative sentence about a subject, and not about the conversation."""
    words = prose(text)
    if _CJK.search(words):
        return (
            len(words) >= 10
            and words.endswith(("。", "."))
            and not re.match("[这那它其此我你您こそあ]", words)
        )
    if len(re.findall(r"[^\W\d_]{2,}", words)) < 4 or re.search(r"(?:[?:,;…]|\.\.\.)\W?$", words):
        return False
    if (
        english.NOT_A_STATEMENT.match(words)
        or (english.CHATTER.search(words) and not in_note)
        or not _balanced(text)
    ):
        return False
    return (in_note or not words[0].islower() or not words.split()[0].islower()) and _has_main_verb(words)


def leans_on_context(text: str, *, mathematical: bool) -> bool:
    words = english.POINTER.sub(_unless_outward, prose(text))
    if english.LEANS.search(words):
        return True
    if not mathematical:
        return False
    if any(
        stem(match[1].lower()) not in words[: match.start()].lower()
        for match in english.THE_OBJECT.finditer(words)
    ):
        return True
    unexplained, explained = symbols.free(text)
    if (unexplained or explained) and _PARTICULAR.match(text):
        return True  # it speaks of particular objects, which were named before it
    # A statement that introduces its objects may go on to use a few running variables.
    allowed = 0
    if english.NAMED_RESULT.search(words):
        allowed = 4
    elif explained and all(map(str.islower, unexplained)):
        allowed = 2
    return len(unexplained) > allowed or bool(english.PROOF_TALK.search(words))


def _unless_outward(pointer: re.Match[str]) -> str:
    """In "a set of points, and the lines through these points", "these" points within the sentence."""
    earlier = wording(pointer.string[: pointer.start()]).stems
    inward = pointer[1] is None or any(noun and stem(noun) in earlier for noun in pointer.groups())
    return "every " if inward else pointer[0]


def premise(text: str) -> str | None:
    """The X of "Since X, ...". "Since 1990, ..." has none."""
    if not (opening := english.PREMISE.match(text)):
        return None
    words = prose(text)
    for comma in re.finditer(r", (?!and\b|or\b|which\b|\d)", words):
        stated = text[opening.end() : comma.start()]
        if _balanced(stated) and _has_main_verb(prose(stated)):
            return stated
    return None


def _has_main_verb(words: str) -> bool:
    """Tells a sentence from a list item such as "Reusable bags, which save plastic"."""
    main = re.sub(r",? (?:which|who|where|such as)\b[^,]*|\([^()]*\)", "", words).lower()
    tokens = re.findall(r"[\w'’-]+|[=<>≤≥]", main.replace("’", "'"))
    if not FUNCTION_WORDS.intersection(tokens) and not words.isascii():
        return True  # another language, whose verbs are beyond these rules
    gerund = bool(tokens) and tokens[0].endswith("ing")
    for position, (before, token) in enumerate(pairwise(tokens), 2):
        if before in english.NOT_BEFORE_A_VERB or (before == "that" and gerund):
            continue
        inflected = re.search(r"\w\w(?:[^su']s|ed)$", token) and token not in FUNCTION_WORDS and before != "a"
        after = tokens[position : position + 1]
        if (
            token in english.VERBS
            or token in "=<>≤≥"
            or (inflected and after and after[0] not in ("of", "and", "or", "that"))
        ):
            return True
    return False


def _balanced(text: str) -> bool:
    """An odd bracket, or LaTeX outside a formula, means that a formula was cut."""
    words = prose(text)
    if re.search(r"\$(?![\d ]?\d)|\\[a-zA-Z(\[]", words) or words.count('"') % 2:
        return False
    formulas = "".join(match[0] for match in MATHS.finditer(text))
    opened, closed = (sum(map(words.count, brackets)) for brackets in ("([{", ")]}"))
    return opened == closed and formulas.count("{") == formulas.count("}")
