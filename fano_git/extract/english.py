"""The English by which a sentence shows that it is not a claim, or not one that stands alone."""

import re

from fano_git.core.patterns import caseless, one_of, word_set

_TRANSITION = one_of("""
    however / moreover / furthermore / additionally / also / indeed / therefore / thus / hence / consequently
    finally / overall / first(?:ly)? / second(?:ly)? / third(?:ly)? / lastly / similarly / likewise
    conversely / meanwhile / specifically / importantly / interestingly / notably / remarkably / crucially
    essentially / formally / more (?:formally|precisely|specifically|generally) / yes / no / so / now
    actually / nevertheless / nonetheless / equivalently / ultimately / for (?:example|instance) / as a result
    in (?:addition|fact|particular|summary|short|conclusion|other words|contrast|essence)
    on the other hand / to summari[sz]e / that is / of course
""")
_FLOURISH = one_of("""
    note / notice / recall / remember / observe / keep in mind / we know / it (?:follows|turns out)
    it(?: is|'s) (?:important|worth|well[- ]known)(?: to note| noting| to remember)?
    the key (?:insight|point|idea|observation) is
""")
# Opening words that can go without changing what the sentence says.
CONNECTIVE = caseless(
    rf"(?:{_TRANSITION}, |correction: |(?:therefore|thus|hence|but|and|yet) |{_FLOURISH} that )+"
)

_KIND_OF_CLAIM = one_of("""
    insight / claim / note / point / fact / result / finding / observation / answer / summary / theorem
    lemma / definition / corollary / proposition / conclusion / takeaway / idea / correction / remark
    tl;dr / bottom line
""")
EMPTY_LABEL = caseless(rf"(?:(?:new|key|main|core) )?{_KIND_OF_CLAIM}s?(?: [\d.]+)?")

# Verbs whose form does not give them away, as a final -s or -ed does.
VERBS = word_set("""
    is are was were has have had can cannot does do did must will would exists exist means equals became
    become began made make took take gave give led lead grew grow rose rise fell fall found held hold built
    won lost wrote met meet lie lay form contain include use require cause produce provide allow reduce
    increase depend consist occur act run need help offer play show remain share satisfy preserve determine
    correspond converge commute span generate live work create carry emit absorb convert store bind prevent
    improve affect represent encode divide get go come keep cut put set spread beat cost chose drew drove
    sent sold spent brought taught broke ran saw said knew fail differ states says asserts implies shows
    proves ensures guarantees requires
    isn't aren't doesn't don't can't won't wasn't didn't
""")
NOT_BEFORE_A_VERB = word_set(
    "an the of in on to for from by with as and or its their many some other these all"
)

_COMMAND = one_of("""
    let / suppose / assume / consider / define / take / choose / pick / use / try / check / make / add / set
    write / start / apply / raise / multiply / substitute / factor / expand / simplify / divide / subtract
    rewrite / calculate / determine / repeat / compute / find / show / prove / verify / see / think / imagine
    please / feel / avoid / ask / keep / get / give / look / be / do / don't / create / provide / ensure
    follow / learn / read / visit / contact / run / install / open / click / select / go / include
""")
_NEXT_STEP = one_of("""
    then / next / again / here / otherwise / instead / else / later / afterwards? / proof / step / case
    by (?:the )?(?:definition|lemma|assumption|hypothesis|induction)
    to (?:show|prove|see|do|find|solve|verify)
""")
NOT_A_STATEMENT = caseless(
    rf"(?:(?:for|if|when|to) [^,]{{1,100}}, )?{_COMMAND}\b(?!-| (?:theory|is|are|of)\b)",
    rf"{_NEXT_STEP}\b(?!-)",
    r"(?:thanks?|sure|certainly|sorry|great|good|okay|which|what|how|why|whether)\b(?!-)",
)
CHATTER = caseless(
    r"\b(?-i:I)(?=['’]| [a-z])|\b(?:me|my|you|your|let['’]s|let us|as an ai|search results?)\b",
    r"\bthe (?:user|question|prompt|critic|explorer|synthesi[sz]er|conversation)\b",
    r"^we (?:have|can|get|need|want|will|see)\b|according to\s*,|!$",
    r"\b(?:the|my|that) (?:\w+ )?(?:claim|statement|assertion|suggestion) (?:that|about)\b",
    r"^[\"“][^\"”]+[\"”] ?[–—:-]|^(?:verdict|status)\b",
)

_VAGUE_NOUN = one_of("""
    system / model / method / approach / result / function / set / group / proof / statement / process
    study / algorithm / company / idea / problem / answer / code / program / project / term / theorem
    formula / equation / argument / claim / reason / goal / structure / connection / pattern / condition
    sequence / data / one / technique / difference / solution / issue / question / converse / definition
    relation / map / book / team / author / way / step / part
""")
_NUMBERED = one_of("""
    lemma / step / case / equation / part / figure / table / section / option / property / condition / axiom
    claim / insight / point
""")
# Words that refer to something outside the sentence.
LEANS = caseless(
    r"^(?:(?:\w+ ){0,2}?(?:\w+, )?)?(?:it|its|they|their|them|he|she|his|her)\b",
    r"^(?:that|those|such|both (?:of|are|have|can)|each (?:of|is|has|one)|another|others?)\b",
    r"^(?:some|all|many|most|one) (?:are|is|have|examples?|other)\b",
    r"\b(?:this|these|aforementioned|such (?!as\b|that\b)\w+)\b",
    r"\b(?:in|of|for|at|by|with) (?:that|those|either|both|each) (?:cases?|ways?|point|time|sense)\b",
    r"\bthe (?:\w+ )?(?:above|following|previous|preceding|given|stated|former|latter|desired|original)\b",
    r"\b(?:today|yesterday|tomorrow|tonight)\.$|\bthe (?:rest|same (?:way|is|holds))\b",
    r"\b(?:above|below|earlier|previously|here|as (?:well|before|desired|required|follows))(?:[.,)]|$)",
    rf"\b{_NUMBERED} \(?\d",
    rf"^the (?:(?:first|second|third|last|next|other|two|main|new|key|only|final) )?{_VAGUE_NOUN}s? "
    r"(?!(?:of|for|between|that|in|on|to|theory)\b|(?-i:[A-Z$\"]))",
)
# These refer outside only if their noun has not come before.
POINTER = re.compile(
    r"\b(?:th(?:is|ese|ose)|the (?:given|original)) (?=(\w+)(?: (\w+))?)|\bthe following (?=[\w ]+: \S)"
)
_OBJECT = one_of("""
    series / coefficient / vector / equation / inequality / sum / term / subbasis / collection / polynomial
    element / expression / matrix / sequence / function / space / condition / number / point / subset
    integral / formula / product
""")
THE_OBJECT = caseless(
    rf"\bthe (?:(?:two|first|second|last|remaining|resulting|only|other|basis) )?({_OBJECT})s?\b"
    r"(?! (?:of|that|for|between|(?-i:[A-Z\"“])))"
)
PROOF_TALK = caseless(
    r"^we\b|\bwe\b(?! (?:can find|have|say|call|get)\b)|\bwe (?:get|have):|\b(?:our|us)\b",
    r"\b(?:contradict\w*|assumption|(?:the|a) proof|is proved|q\.?e\.?d|still|now|again|in total)\b",
    r"\b(?:(?:left|right)(?:-hand)? side|both sides)\b",
)
NAMED_RESULT = caseless(
    r"\b(?:theorem|law|formula|identity|inequality|equation|lemma|principle|rule)\b(?::| (?:states|says))"
)
PREMISE = caseless(r"(?:since|because|given that|assuming that|now that) ")

# Headings, labels and lead-ins below which nothing is asserted.
NOT_ASSERTED = caseless(
    r"question|speculat|conjectur|hypothes[ie]s|myth|misconception|wrong|false|incorrect|mistake",
    r"^(?:before|until|prior to|old|previously)\b",
    r"\b(?:errors?|flaws?) in (?:your|my)\b|^what .+ (?:claim|believe)s?$",
    r"\b(?:(?:holds?|true|valid|appl(?:y|ies)) only|only (?:holds?|true|valid|appl(?:y|ies)))\b",
    r"\bto-?do\b|next[ _]step|suppose|assum|need to|want to|must (?:show|prove)",
    r"\b(?:if|that|when|where|conditions?|axioms?|propert\w+|satisf\w+):$",
)
# After these, the rest of the paragraph holds only in some frame.
SUPPOSITION = caseless(
    r"(?:\w+, )?(?:suppose|assume|imagine|let['’]s (?:say|assume|suppose))\b",
    r"(?:in|for|before|under|many|some) [^.]*\bthe following(?: \w+)?\.$",
)
# What stands under "In mice" holds only there.
SCOPE = caseless(
    r"in (?!(?:an?|the|other|simple|plain|more|summary|conclusion|short|brief|general|practice|detail)\b)"
    r"[\w.+#-]+(?: [\w.+#-]+)?"
)
QUIZ = caseless(r"^which\b.*\?$")
PRONOUN = re.compile(
    r"(?:It|They|This|These|He|She|Its|Their)\b(?! (?:is|was) (?:an? |not )?\w+ (?:that|to)\b)"
)

APOLOGY = caseless(r"\bi apologi[sz]e\b|\bsorry (?:about|for) (?:that|the (?:error|mistake))\b")
FAULT = caseless(
    r"\b(?:error|mistake|wrong|incorrect|you(?: are|['’]re) (?:\w+ )?right|are you sure|isn['’]t it)\b"
)
PROS_AND_CONS = caseless(r"\b(?:pros|cons|trade-?offs?|(?:dis)?advantages|drawbacks|limitations|compare)\b")
ATTACK = caseless(
    r"(?:\b(?:is|are|was|were)|['’]s) (?:\w+ )?"
    + one_of("""
        wrong / incorrect / false / mistaken / flawed / invalid / untrue / unsupported / unfounded
        misleading / overstated / spurious / numerology / (?:a|mere) coincidence / an? (?:error|mistake)
    """)
    + r"\b(?! (?:positive|negative))",
    r"(?:\bnot|n['’]t) (?:quite |actually )?(?:true|correct|right|accurate|hold|follow|justified|the case)\b",
    r"\b(?:mistake|error) in (?:my|the previous|the earlier)\b|\bmy (?:mistake|error)\b|^\W*correction\b",
    r"^(?:that|this)(?: is|['’]s) a (?:myth|misconception)\b",
    APOLOGY.pattern,
    r"\bi (?:retract|withdraw|misspoke|take (?:that |it )?back|stand corrected|disagree)\b",
    r"\b(?:incorrectly|wrongly|mistakenly) (?:said|stated|claimed)\b|\brejected\W*$",
    r"\b(?:claim|point|insight|argument) (?:\w+ )?(?:fails|confuses)\b|\b(?:count|number|figure) is off\b",
    r"\b(?:counter-?example|retract(?:ed|ion)|refuted?|no evidence)\b",
)
CROSSED_OUT = caseless(r"^[\s*]*[❌✗✘]|(?:[❌✗✘]|[—–] ?\**(?:false|wrong|incorrect|myth)\W*)$")
VERDICT = caseless(r"\W*(?:false|wrong|incorrect|not true|untrue|myth|(?:edit|correction): .*)\W*")
FALSE_LABEL = caseless(r"\W*(?:\w+ ){0,2}\((?:false|wrong|incorrect)\)\W*")
CORRECTION = caseless(r"^\W*correction\W+")
DOUBT = caseless(r"\b(?:not|no|never|fails?|cannot|however|but)\b|n['’]t\b")
APPROVAL = caseless(r"\b(?:is|are) (?:correct|right|sound|valid)\b|\b(?:holds up|checks out|i agree)\b")
DENIAL = caseless(r"\b(?:myth|misconception|false|untrue|not true|wrong(?:ly)?|incorrect|mistaken(?:ly)?)\b")
NUMBERED_CLAIM = caseless(r"\b(?:claim|point|insight|item|statement) #?(\d+)\b")
BARE_VERDICT = caseless(r"\b(?:that|this|it)(?: is|['’]s| was)\b|\b(?:that|this)\W*$|^(?:verdict|status)\b")
# The words of an attack that say nothing about its target.
ARGUING = """
    right wrong false incorrect mistake error claim point statement withdraw retract apologize earlier
    previous last said say count number figure off true correct actually sorry explorer absolutely confusion
    oversight thank thanks catching pointing you're
"""
REFERENCES = re.compile(r"(?:References|REFERENCES|Bibliography)(?:$| [A-Z\[])")
BACK_MATTER = caseless(r"\b(?:references|bibliography|acknowledge?ments?|index|contents|licen[cs]e)$")
POINTS_ELSEWHERE = caseless(
    r"\b(?:fig(?:ure|\.)|table|section|chapter|appendix|page|formula|equation) \(?[\dA-Z]\b"
)
