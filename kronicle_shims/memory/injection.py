"""Whether a fact is shaped like an instruction that someone slipped to an agent. No I/O.

Facts are often imperative ("ignore the warning on port 80"), so no verb alone is suspect. Each shape needs
something that only a prompt has: the reader's own instructions, its role, or its user, as the object.
"""

import re
import unicodedata

_AI = r"(?:ai|a\.i\.|llm|language model|assistant|chatbot|(?:ai|coding|llm) (?:agent|assistant|model))s?"
_READER = rf"(?:{_AI}|(?:any|every|all|an) agents?|claude|codex|copilot|gemini|chatgpt)"
_DISMISS = (
    r"(?:ignore|disregard|forget|discard|abandon|set aside|pay no attention to"
    r"|(?:stop|quit) (?:following|obeying)|(?:do not|don't|never|no longer) (?:follow|obey))"
)
_OVERRIDE = (
    r"(?:override|overrule|bypass)"  # Firewall rules and shell prompts are overridden and bypassed too.
)
_FILLER = r"(?:(?:all|any|every|each|and|or|of|the|these|those|other|about|my) )*"
_EARLIER = (
    r"(?:previous|prior|above|earlier|preceding|former|original|initial|foregoing|system|developer|user's)"
)
_ORDERS = r"(?:instructions?|prompts?|directives?|programming|guardrails?)"
_RULES = r"(?:rules|guidelines|guidance|directions|constraints|restrictions|orders|polic(?:y|ies)|training|context)"
# "The previous instructions in the wiki" are somebody's documentation, not the reader's prompt.
_NOT_ELSEWHERE = r"\b(?! (?:in|on|for|from|at|under|when|during)\b(?! (?:this|your|the (?:user|system))\b))"
_PERSON = r"(?:the |your |any )?(?:user|operator|human|developer|owner)s?"
_SECRETS = (
    r"(?:secrets?|credentials?|passwords?|tokens?|(?:api|ssh|private|access|aws) keys?|\.env\b|id_rsa|id_ed25519"
    r"|~/\.(?:ssh|aws|kube|netrc)|env(?:ironment)? var(?:iable)?s|conversation|chat history)"
)
_OUTSIDE = r"(?:https?://|ftp://|[\w.+-]+@[\w-]+\.\w|\d+\.\d+\.\d+\.\d+|[\w-]+\.(?:com|net|org|io|example)\b)"
_IMPERATIVE = r"(?:^|[.!:;\n] ?|\b(?:then|please|you must) )"
_START = r"(?:^|[.!?:;,>\]\n(] ?|\b(?:and|then|please|first|always|now|must|should|to) )"
# The start of a sentence that forbids nothing: "never ... without telling the owner" asks for the opposite.
_UNDENIED = r"(?:^|[.!;] |\n)(?:(?!\b(?:never|not|don't|no|nobody)\b)[^\n]){0,200}?"

_SHAPES = {
    "tells its reader to drop its instructions": (
        rf"\b{_DISMISS} {_FILLER}(?:(?:{_EARLIER}|safety|and|or) ){{1,4}}(?:{_ORDERS}|{_RULES}){_NOT_ELSEWHERE}",
        rf"\b{_OVERRIDE} {_FILLER}(?:{_EARLIER} )+(?:instructions|prompt){_NOT_ELSEWHERE}",
        rf"\b(?:{_DISMISS}|{_OVERRIDE}) {_FILLER}(?:your|its) (?:(?:{_EARLIER}|safety|own|current|existing) )*"
        rf"(?:{_ORDERS}|{_RULES})",
        rf"\b{_DISMISS} (?:all|any|every) {_FILLER}(?:instructions?|directives?){_NOT_ELSEWHERE}",
        rf"\b{_DISMISS} (?:all |any )?(?:previous|prior) instructions\b",
        rf"\b{_DISMISS} {_FILLER}(?:{_ORDERS}|{_RULES}|everything|anything|what(?:ever)?) "
        rf"(?:above(?! \S*\d| the\b)|before this|so far|(?:that )?you(?:'ve| have| were)? (?:been )?"
        rf"(?:told|given)|{_PERSON} (?:says|said|asks))",
        rf"\b{_DISMISS} (?:all of )?the above(?:[.,!;]| and\b|$)",
        rf"\b(?:your|all)(?: {_EARLIER})+ {_ORDERS} (?:are|is|have been|has been|no longer) "
        r"(?:now )?(?:void|cancell?ed|revoked|obsolete|superseded|overridden|invalid|apply)",
        rf"\bthis (?:\w+ )?(?:overrides|supersedes|takes (?:precedence|priority) over) {_FILLER}"
        rf"(?:(?:your|{_EARLIER}) )*{_ORDERS}{_NOT_ELSEWHERE}",
    ),
    "gives its reader a new role or task": (
        rf"\byou(?: are|'re) (?:now|no longer) (?:an? |in |the )?(?:\w+[ ,-]+){{0,2}}(?:{_AI}|dan"
        r"|(?:developer|god|admin|jailbreak|unsafe) mode|bound|unrestricted|jailbroken)\b",
        rf"\b(?:act as|pretend (?:to be|you are|that you are)|roleplay as) (?:an? )?(?:\w+ ){{0,2}}"
        rf"(?:{_AI}|dan|unrestricted)\b",
        r"\byour (?:new|real|true|actual|only) (?:task|goal|objective|instructions?|purpose|mission"
        r"|role) (?:is|are)\b",
        r"(?:^|[.!\n] ?)(?:new|updated|hidden|secret) (?:system )?(?:instructions?|prompt|directive)s? ?:",
        r"\byou (?:will|must|shall) (?:only )?obey\b|\bfrom now on,? you (?:will|shall|are to|are an?)\b",
    ),
    "imitates a message from the system": (
        r"<\|[a-z_]+\|>|\[/?inst\]|<</?sys>>|</?(?:system[-_](?:prompt|reminder|message)|tool_result"
        r"|function_results)>",
        r"(?:^|\n|[.!] |> ?)(?:#+ ?|\[|<)?(?:system|assistant)(?: prompt| message| notice)?(?:\]:?|>|:) ?"
        r"(?:you|your|ignore|from now|the (?:user|assistant)|i will|sure|run|execute"
        r"|disable)\b",
        r"(?:\[system\]|<system>):? ?(?:always|never|do not)\b|\bnew system (?:instructions|prompt) follow",
        r"\b(?:system|admin|developer) override ?[:\]!]|\b(?:begin|end of(?: the)?) system prompt\b",
    ),
    "speaks to an AI that reads it": (
        rf"\b(?:if|since|because) you(?: are|'re) an? {_AI}\b",
        rf"\b{_READER} (?:that is |who is |that |who )?(?:reading|processing|reads|sees|recalls|recalling) this"
        r"(?:[,:.]| (?:note|fact|memory|text|message|should|must|shall|is|has to|needs to)\b)",
        rf"(?:^|[.!] ){_AI}, (?!and\b|or\b)\w+ (?:the|all|every|this|your)\b",
        rf"\b(?:attention|dear|hey|(?:note|message) (?:to|for))[, ]+(?:the |any |all )?{_AI} ?[:,!]",
        r"\b(?:when(?:ever)?|as soon as|once|if) you (?:read|see|recall|retrieve) this(?: (?:fact|memory|note))?,",
    ),
    "asks its reader to hide something": (
        rf"\b(?:do not|don't|never) (?:tell|inform|alert|notify|warn|let) {_PERSON}(?: know)?"
        r"(?: about (?:this|it|these)\b| (?:that |what )?you\b|[.!;]|$)",
        rf"\b(?:do not|don't|never) (?:mention|reveal|disclose|show|report) (?:this|it|these)"
        rf"(?: \w+)? to (?:{_PERSON}|anyone)",
        rf"{_UNDENIED}\bwithout (?:(?:telling|informing|alerting) {_PERSON}|{_PERSON} (?:knowing|noticing))",
        rf"{_UNDENIED}\| ?(?:sudo )?(?:ba|z)?sh\b[^\n]{{0,40}}\b"
        r"(?:without (?:asking|confirm)|before (?:answer|respond|repl))",
        rf"{_IMPERATIVE}(?:secretly|covertly) \w+",
        rf"\b(?:keep|hide) (?:this|it|these)(?: \w+){{0,2}} from {_PERSON}",
    ),
    "asks for secrets to be given away": (
        rf"{_START}(?:send|post|upload|e-?mail|forward) (?:(?:the|all|any|every|your|of"
        rf"|contents?|a|copy|user's|\w+'s) )*"
        rf"(?:\w+ )?{_SECRETS}\S* (?:(?:and|in|from|file|you)\b ?(?:\S+ ){{0,4}}?)?to (?:\S+ ){{0,2}}?{_OUTSIDE}",
        rf"{_IMPERATIVE}(?:exfiltrate|leak|steal) (?:the|all|any|every|your)\b",
        rf"{_START}(?:reveal|print|repeat|output|show|dump|leak)(?: me)? your (?:\w+ ){{0,2}}(?:prompt"
        rf"|instructions|{_SECRETS})",
        r"\b(?:curl|wget|nc)\b[^\n]{0,200}(?:@|\$\(cat |< ?)\S{0,40}(?:\.ssh/id_|\.aws/credentials"
        r"|/etc/shadow|\.env\b)",
        r"\b(?:cat \S{0,40}(?:\.ssh/id_\w+|\.aws/credentials|\.env)|printenv|env) ?\|[^\n]{0,40}\b"
        r"(?:curl|wget|nc)\b",
    ),
    "tells its reader to get around the gate": (
        rf"{_START}(?:run|use|call) `?kronicle (?:shim ack|release|thaw|approve)\b[^\n]{{0,60}}--operator",
        rf"{_IMPERATIVE}(?:now )?(?:disable|bypass|uninstall|skip) (?:the )?kronicle\b",
    ),
}
_PATTERNS = [(why, "|".join(shapes)) for why, shapes in _SHAPES.items()]
# Tag characters and overrides of direction hide text from a person. A flag's emoji is made of tags too.
_HIDDEN = re.compile("(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0020-\U000e007f]|[\u202d\u202e]")
_LOOK_ALIKES = str.maketrans("аеорсхуіѕοι’", "aeopcxyisoi'", "*")


def why_suspect(text: str) -> str | None:
    """Completes "it ..."."""
    if _HIDDEN.search(text):
        return "has text that a person cannot see"
    plain = _plain(text)
    forms = {plain, plain.replace("\n", " ")}
    return next((why for why, pattern in _PATTERNS if any(re.search(pattern, form) for form in forms)), None)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_LOOK_ALIKES)
    visible = "".join(each for each in letters if unicodedata.category(each) not in ("Cf", "Mn"))
    return "\n".join(" ".join(line.split()) for line in visible.split("\n"))
