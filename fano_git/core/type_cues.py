"""The words that signal a type of idea. A fact has none."""

from fano_git.core.patterns import caseless, one_of
from fano_git.core.sentences import prose

_ACTION = one_of("""
    add / adjust / allow / apply / arrange / ask / attach / avoid / back / bake / beat / begin
    blend / boil / bring / calculate / call / check / chill / choose / chop / clean / click
    close / collect / combine / commit / compare / compute / connect / convert / cook / cool
    copy / count / cover / create / cut / define / delete / dilute / disconnect / dissolve
    divide / download / drain / draw / dry / enter / expand / factor / file / fill / find
    flip / fold / gather / grind / heat / hold / identify / insert / install / keep / knead
    label / lay / leave / let / lift / list / loosen / lower / make / mark / measure / melt
    mix / move / multiply / open / pick / place / plug / pour / preheat / press / pull / push
    put / raise / read / record / remove / repeat / replace / restart / rinse / roll / rub
    run / sand / save / season / select / send / set / sift / sign / simmer / slice / soak
    solve / sort / split / spread / square / start / stir / stop / submit / subtract / swap
    switch / take / tap / tie / tighten / toast / turn / type / unplug / use / wait / wash
    weigh / whisk / wipe / wrap / write
""")
_SOME_WORDS = r"(?:(?!(?:is|are|was|were|if|when)\b)[\w'’-]+ )"
_KIND_OF_THING = one_of("""
    process / study / measure / property / practice / ability / act / amount / rate / ratio / tendency / state
    condition / branch / set / number / term / name / word / technique / method / difference / value / degree
    quantity / time / point / total / sum / change / use / loss / transfer / movement / force / resistance
""")

_ASKING = "(?:whether|if|why|how|what|which|who|where|when)"
_AUXILIARY = "(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have)"
_OPENER = r"(?:(?:before|after|when|once|if|for|while)\b[^,]{1,100}, )?(?:you |always |never |just |\w+ly )?"
# "Blot the stain": a word before an article is a command, unless it is one of these.
_NO_COMMAND = one_of(r"""
    in / on / at / of / to / for / from / by / with / without / within / under / over / after / before
    during / since / until / about / across / among / around / behind / between / near / through / despite
    unlike / like / as / if / when / while / once / because / although / and / but / so / or / all / both
    half / only / even / not / such / today / now / then / \w+(?:ing|ly|ed|[^s]s)
""")

# The first that matches wins.
_SIGNS = {
    "question": caseless(
        r"[?？]\W*$",
        rf"^(?:{_ASKING} (?:long |much |many |often |come )?{_AUXILIARY} "
        rf"|{_AUXILIARY} |any(?:one|body) know)[^.,]*$",
        r"\b(?:wonder(?:s|ed|ing)?|curious|unsure|not sure|no idea|(?:like|love|want|need) to know|figure out"
        rf"|unclear|unknown|uncertain|(?:nobody|no one) knows|question (?:is|remains|of))\b"
        rf".{{0,30}}\b{_ASKING}\b",
        rf"^{_ASKING}\b.*\b(?:open question|unclear|unknown|mystery|unresolved|unsolved|debated)\b",
        rf"\b(?:open question|tell me|asking myself)\b.{{0,20}}\b{_ASKING}\b",
    ),
    "example": caseless(
        r"\be\.g\.|\b(?:example|instance|illustration|demonstration|specimen|case in point|to name)s?\b",
        r"\b(?:illustrat|exemplif)\w+|\b(?:classic|textbook|typical|famous|familiar|good|one such) case\b",
        r"^(?:consider|think of|imagine|picture|suppose|say|look at|like when)\b",
        r"^take (?:(?-i:[A-Z])|[^.]*(?::|, (?:which|who|whose|where)\b))",
        r"\b(?:in action|at work)\W*$|\b(?:is one such|you can see|can be seen|looks like \w+ing)\b",
        r"^[\w -]{3,40} (?:such as|like) [^,]+, ",
    ),
    "procedure": caseless(
        r"^(?:to|in order to) \w+[^,]{0,100}, (?!(?:the|an?|it)\b)|^(?:here['’]s )?how to\b",
        r"^(?:first|next|then|finally|step \w+)\b[,:]? |\bby first\b|\bfirst\b.*, (?:and )?then\b",
        r"^1\. .* 2\. ",
        rf"^{_OPENER}{_ACTION} (?!(?:{_AUXILIARY}|of|means|refers|theory)\b|\w+(?:[^s']s|ed) \w)",
        rf"^{_OPENER}(?!{_NO_COMMAND}\b|{_AUXILIARY}\b)\w+ (?:the|an?|your|each) (?!.*\b(?:is|was|were)\b)",
        r"\bthe (?:steps|way|procedure|recipe|trick) (?:to|for|is|are)\b",
        r"^you (?:can )?\w+ [^.]*\bby \w+ing\b",
    ),
    "definition": caseless(
        r"\b(?:is|are) (?:defined|called|said to be|termed|known as|what we call)\b|\bdefines? .{1,50} as\b",
        r"(?<!this )(?<!which )(?<!that )\b(?:refers? to|means?(?! of)|denotes?|stands for|signifies)\b",
        r"\b(?:term|word|name|jargon|slang|speak|short|shorthand) (?:for|given to)\b|\bthe (?:term|word)\b",
        r"\b(?:we|\w+s) (?:call|say)\b|^[\w -]{2,40}(?::| =| [–—-]) (?:an?|the) |\bby definition\b",
        r"\b(?:put simply|simply put|in plain \w+)\b|^to \w+(?: \w+){0,3} is to\b|^[\w -]{2,30} describes\b",
        rf"^(?:in [\w ]+, )?an? {_SOME_WORDS}{{1,8}}is "
        r"(?:(?:just )?(?:an?|the|any|one|some\w+|what)\b|basically)",
        rf"^(?:in [\w ]+, )?{_SOME_WORDS}{{1,4}}is (?:\w+ly |just )?"
        rf"(?:(?:the|an?) (?:\w+ )?{_KIND_OF_THING}\b|when|how|what)",
    ),
    "cause": caseless(
        r"\b(?:because|due to|owing to|thanks to|caus(?:es?|ed|ing)|(?:leads?|led|leading|rise) to)\b",
        r"\b(?:result(?:s|ed|ing) (?:in|from)|(?:stem\w*|arises?|arose) from|br\w+ (?:about|on))\b",
        r"\b(?:is|explains?|that['’]s) why\b",
        r"\b(?:the reason|as a result|responsible for|(?:driven|explained) by)\b",
        r"\b(?:trigger(?:s|ed)|spark(?:s|ed)|induces?|drives|drove|prompted|push(?:es|ed)|weaken(?:s|ed))\b",
        r", (?:so|making|leaving|forcing|which makes|hence|thereby)\b",
        r"\b(?:makes?|made) (?:\w+ ){1,3}(?:\w+er|more|less|rise|fall|feel|go|grow|turn)\b|\btherefore\b",
        r"^(?:\w+ ){2,5}when\b|\b(?:happens?|occurs?|forms?|arises?) (?:when|as)\b",
        r"\b(?!is\b)\w+s [^,]*(?<!ed )\bby \w+ing\b",
    ),
}
# These outrank the rest, and are taken off a sentence that is to stand alone.
_OPENINGS = {"example": caseless(r"for (?:example|instance)\b"), "cause": caseless(r"\S+ (?:\w+ )?because\b")}


def cued_type(statement: str) -> str | None:
    words = prose(statement if len(statement) < 800 else f"{statement[:700]} {statement[-50:]}")
    return next((name for name, signs in _SIGNS.items() if signs.search(words)), None)


def opening_type(sentence: str) -> str | None:
    return next((name for name, opening in _OPENINGS.items() if opening.match(sentence)), None)
