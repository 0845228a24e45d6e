"""Words by which a writer declines to stand behind a claim."""

import re

from fano_git.core.sentences import prose

_HEDGE = re.compile(
    r"""\b(?:
      might | maybe | perhaps | possibly | probably | presumably | arguably | conceivably | plausibly
    | apparently | seemingly | supposedly | allegedly | reportedly | purportedly | potentially | tentatively
    | (?-i:(?<!\bin\ )(?<!\bof\ )(?<!\b\d\ )may(?!\ \d)|^May(?=\ (?:be|have|not|also)\b)|MAY(?=\ BE))
    | could(?!n['’]t|\ not\ (?!be\ (?:ruled|excluded))) | seem(?:s|ed)?
    | appear(?:s|ed)?(?=\ (?:not\ )?(?:to|that|likely|\w+(?:ive|ful|able|ous|ent|ant))\b)
    | (?<!more\ )(?<!less\ )(?<!as\ )(?<!equally\ )(?<!least\ )(?:un)?likely
    | suggest(?:s|ive)? | suggested\ that | tend(?:s|ed)?\ to
    | (?:is|are|was|were|remains?|be|it['’]s)\ (?:\w+\ )?
      (?:unclear|uncertain|unknown\ whether|doubtful|debatable|speculative|conceivable
        |(?:possible|probable)\ that|(?:thought|believed|suspected|hypothesi[sz]ed|presumed)\ (?:to|that))
    | (?:a|one|the|as)\ (?:possible|potential|putative|promising)
      (?!\ (?:energy|difference|well|barrier|function|is|of|at|values?|outcomes?|states?)\b)
    | (?:has|have|with|shows?|holds?)\ (?:\w+\ )?(?:potential|promise)\ (?:to|for|as|in)
    | (?:further|future|more)\ (?:research|stud(?:y|ies)|work|investigation)\ (?:is|are|should|ha(?:s|ve)\ to)
    | remains?\ to\ be\ (?:seen|shown|determined) | (?:should|must)\ be\ (?:further\ )?investigated
    | cast(?:s|ing)?\ doubt | (?:researchers|scientists|experts|some)\ (?:believe|think|suspect)
    | should\ (?:be\ able\ to|allow|help) | (?:is|are)\ (?:predicted|expected)\ to | plausible
    | (?:the|a)\ possibility\ (?:that|of) | not\ (?:yet\ |entirely\ )?(?:sure|certain|clear\ (?:if|whether))
    | (?:i|we)\ (?:think|guess|suspect|believe|wonder|speculate|feel|hypothesi[sz]e|conjecture)
    | my\ (?:guess|hunch) | in\ my\ opinion | (?:is|are|it['’]s)\ (?:sort|kind)\ of | somehow | hints?\ at
    )\b
    | 也许|或许|大概|似乎|かもしれ | \b(?:vielleicht|möglicherweise|peut-être|quizás?|tal\ vez|возможно)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# Mathematicians' permissions are exact: "we may assume", "two lines may intersect at most once".
_PERMISSION = re.compile(
    r"\b(?:we|one) (?:may|could) (?:\w+ly )?(?:assume|write|choose|take|suppose|define|find|pick)\b"
    r"|\bmay be (?:written|chosen|taken|expressed|identified|assumed)\b|\(possibly \w+\)"
    r"|\bpossibly (?:empty|infinite|zero|equal|trivial)\b|\bmay (?:\w+ ){1,3}at (?:most|least)\b"
    # A report of what was observed: "the protein could be detected".
    r"|\bcould (?:\w+ )?be (?:detected|observed|seen|found|identified|measured|distinguished|isolated)\b"
    r"|\btend(?:s|ed)? to (?:zero|infinity|a limit|[\d∞+-]|Xx|\w\b)",
    re.IGNORECASE,
)


def hedge_in(text: str) -> str | None:
    """The first hedging phrase, if there is one."""
    match = _HEDGE.search(_PERMISSION.sub(" ", prose(text)))
    return match[0] if match else None
