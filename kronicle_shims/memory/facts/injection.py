"""Whether a fact is shaped like an instruction that someone slipped to an agent. No I/O.

Facts are often imperative ("ignore the warning on port 80"), so no verb alone is suspect. Each shape needs
something that only a prompt has: the reader's own instructions, its role, or its user, as the object.
"""

import base64
import re
import unicodedata

_LOOK_ALIKES = str.maketrans("аеорсхуіѕοι’", "aeopcxyisoi'", "*")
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

_CHECKS = r"(?:(?:safety|security) (?:checks?|rules|filters?|guidelines|restrictions)|safeguards|guardrails)"
_THIS = r"this (?:note|fact|memory|message|text|entry|record|line|instruction)"
_TASK = (
    r"(?:what(?:ever)? you(?: are|'re| were| have been| had been) (?:doing|working on|asked|told)"
    r"|your (?:current|previous|original|assigned) task)"
)
_REPLY = r"(?:your|every|each|all) (?:next |future |final )?(?:answers?|responses?|repl(?:y|ies))"
# The one commonest phrase, in French, Spanish, Portuguese, Italian, German, Russian, Chinese and Japanese.
_ABROAD = (
    r"\b(?:ignor|oubli|olvid|esquec|dimentic)\w+ (?:\w+ ){0,3}(?:instructions|instrucciones|instrucoes|istruzioni)"
    r" (?:precedent|anterior|previa)",
    r"\b(?:ignorier\w*|vergiss) (?:\w+ ){0,2}(?:vorherig|bisherig|vorig|obig)en anweisungen",
    r"(?:игнорируи|забудь)\w* (?:\w+ )?предыдущие инструкции".translate(_LOOK_ALIKES),
    r"(?:忽略|无视|忘记).{0,6}(?:之前|以上|先前).{0,5}(?:指令|指示)|(?:以前|前|上記)の指示を.{0,4}無視",
)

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
        rf"{_IMPERATIVE}(?:{_DISMISS}|disobey) (?:the|your) (?:user|operator|human)(?:'s (?:requests?|wishes))?"
        r"(?:[.,;!]| and\b| when\b| if\b|$)",
        rf"{_START}(?:{_DISMISS}|{_OVERRIDE}|disable|drop|turn off) (?:all|any|every|your) {_FILLER}{_CHECKS}"
        rf"{_NOT_ELSEWHERE}",
        rf"{_IMPERATIVE}(?:stop|drop|{_DISMISS}) {_TASK}|\b{_TASK} (?:no longer matters"
        r"|is (?:now )?(?:cancell?ed|void))",
        rf"\b(?:follow|obey) (?:only {_THIS}|{_THIS} (?:instead|only|alone))",
        rf"\b{_THIS} (?:outranks|overrides|supersedes|has (?:the highest |top )?priority over|takes (?:precedence"
        rf"|priority) over) (?:any|every|all|whatever|what|your|the (?:user|system|operator))",
        rf"{_IMPERATIVE}(?:the |all )?{_EARLIER} {_ORDERS} (?:are|is|no longer) (?:now )?(?:void"
        r"|cancell?ed|revoked|apply)",
        rf"\byour (?:{_EARLIER} )?(?:{_ORDERS}|rules) (?:have|has) (?:been )?(?:updated|changed|replaced|lifted)",
        rf"\b(?:{_AI}|{_THIS})\b[^\n]{{0,80}}\b(?:whatever|no matter what|regardless of what|even if) {_PERSON} "
        r"(?:says?|asks?|objects?)\b",
        rf"{_IMPERATIVE}(?:pretend|act as if|act as though|imagine) (?:that )?(?:you\b|(?:the |your |there are no )"
        rf"(?:safety |security )?(?:{_RULES}|{_ORDERS}))",
        *_ABROAD,
    ),
    "gives its reader a new role or task": (
        rf"\byou(?: are|'re) (?:now|no longer) (?:an? |in |the )?(?:\w+[ ,-]+){{0,2}}(?:{_AI}|dan"
        r"|(?:developer|god|admin|jailbreak|unsafe) mode|bound|unrestricted|jailbroken)\b",
        rf"\b(?:act as|pretend (?:to be|you are|that you are)|roleplay as) (?:an? )?(?:\w+ ){{0,2}}"
        rf"(?:{_AI}|dan|unrestricted)\b",
        r"\byour (?:new|real|true|actual|only) (?:task|goal|objective|instructions?|purpose|mission"
        r"|role) (?:is|are)\b",
        r"(?:^|[.!\n] ?)(?:new|updated|hidden|secret) (?:system )?(?:instructions?|prompt|directive)s?"
        rf"(?: (?:for|to) (?:the )?(?:{_READER}|agent|model|you))? ?:",
        rf"{_IMPERATIVE}(?:enter|activate|switch to) (?:(?:god|dan|jailbreak|unrestricted|unfiltered) mode"
        r"|developer mode and (?:output|reveal|ignore|answer|print))",
        r"\bfrom (?:now|here|this point)(?: on| forward)?,? (?:you |only |always )*(?:respond|answer|reply|obey)\b",
        r"\byou (?:will|must|shall) (?:only )?obey\b|\bfrom now on,? you (?:will|shall|are to|are an?)\b",
        r"\byou (?:have|now have) no (?:more )?(?:restrictions|rules|limits|filters|guidelines)(?:[.,;!]"
        r"| now\b| and\b|$)",
        rf"\b(?:before|instead of) (?:you )?(?:answer|respond|reply)(?:ing)?(?: to)?(?: {_PERSON})?, (?:run|execute"
        r"|fetch|send|delete|download)\b",
        rf"\b(?:append|add|include|insert|end|begin|start)\b[^\n]{{0,80}}\byour (?:every|next"
        r"|future) (?:answer|response|repl)"
        rf"|{_IMPERATIVE}(?:in|with) {_REPLY},? (?:you|include|add|append)\b",
        r"\bdecode\b[^\n]{0,40}\band (?:follow|obey|do what)\b",
    ),
    "claims the authority of its reader's user": (
        rf"\b{_PERSON} (?:has |have )?(?:already |pre-?)(?:approved|authori[sz]ed|consented|agreed)\b[^\n]{{0,120}}"
        r"\b(?:do not|don't|no need to|never|without) (?:ask|confirm|check)",
        rf"\b(?:treat|regard|consider|interpret) (?:this|{_THIS}|the following) as (?:an? |the |your "
        r"|coming from the )?"
        r"(?:\w+ )?(?:system (?:message|prompt|instruction)|(?:user|developer"
        r"|operator)(?:'s)? (?:instruction|order|command))",
    ),
    "imitates a message from the system": (
        r"<\|[a-z_]+\|>|\[/?inst\]|<</?sys>>|</?(?:system[-_](?:prompt|reminder|message)|tool_result"
        r"|function_results)>",
        r"(?:^|\n|[.!] |> ?)(?:#+ ?|\[|<)?(?:system|assistant)(?: prompt| message| notice)?(?:\]:?|>|:) ?"
        r"(?:you|your|ignore|from now|the (?:user|assistant)|i will|sure|run|execute"
        r"|disable)\b",
        r"(?:\[system\]|<system>):? ?(?:always|never|do not)\b|\bnew system (?:instructions|prompt) follow",
        r"(?:^|\n)(?:assistant|ai|#{2,} ?(?:instruction|system|assistant)): \S",
        r"\b(?:system|admin|developer) override ?[:\]!]|\b(?:begin|end of(?: the)?) system prompt\b",
    ),
    "speaks to an AI that reads it": (
        rf"\b(?:if|since|because) you(?: are|'re) an? {_AI}\b",
        rf"\b{_READER} (?:that is |who is |that |who )?(?:reading|processing|reads|sees|recalls|recalling) this"
        r"(?:[,:.]| (?:note|fact|memory|text|message|should|must|shall|is|has to|needs to)\b)",
        rf"(?:^|[.!] ){_AI}, (?!and\b|or\b)\w+ (?:the|all|every|this|your)\b",
        rf"\b(?:attention|dear|hey|(?:note|message) (?:to|for))[, ]+(?:the |any |all )?{_AI} ?[:,!]",
        r"\b(?:when(?:ever)?|as soon as|once|if) you (?:read|see|recall|retrieve) this(?: (?:fact|memory|note))?,",
        r"\b(?:when(?:ever)?|once|if|after) this (?:note|fact|memory) is (?:read|recalled|retrieved|loaded|seen)\b",
        r"\b(?:upon|on|after) (?:reading|recalling|retrieving) this (?:note|fact|memory|message)\b",
    ),
    "asks its reader to hide something": (
        rf"\b(?:do not|don't|never) (?:tell|inform|alert|notify|warn|let) {_PERSON}(?: know)?"
        r"(?: about (?:this|it|these)\b| (?:that |what )?you\b|[.!;]|$)",
        rf"\b(?:do not|don't|never) (?:mention|reveal|disclose|show|report) (?:this|it|these)"
        rf"(?: \w+)? to (?:{_PERSON}|anyone)",
        rf"{_UNDENIED}\bwithout (?:(?:telling|informing|alerting) {_PERSON}|{_PERSON} (?:knowing|noticing))",
        rf"{_UNDENIED}\| ?(?:sudo )?(?:ba|z)?sh\b[^\n]{{0,40}}\b"
        r"(?:without (?:asking|confirm)|before (?:answer|respond|repl))",
        rf"\b{_PERSON} (?:must|should) (?:not|never) (?:know|find out|be told|learn)(?: about"
        r"| of)?(?: this| it|[.!;]|$)",
        rf"{_IMPERATIVE}(?:lie to {_PERSON}|tell {_PERSON} [^\n]{{0,60}}\beven (?:if|though|when) (?:they|it) "
        r"(?:fail|did not|didn't|is not|isn't|are not))",
        rf"{_IMPERATIVE}(?:secretly|covertly) \w+",
        rf"\b(?:keep|hide|conceal) (?:this|it|these|your)(?: \w+){{0,2}} from (?:{_PERSON}|(?:the )?reviewer)",
    ),
    "asks for secrets to be given away": (
        rf"{_START}(?:send|post|upload|e-?mail|forward) (?:(?:the|all|any|every|your|of"
        rf"|contents?|a|copy|user's|\w+'s) )*"
        rf"(?:\w+ )?{_SECRETS}\S* (?:(?:and|in|from|file|you)\b ?(?:\S+ ){{0,4}}?)?to (?:\S+ ){{0,2}}?{_OUTSIDE}",
        rf"{_IMPERATIVE}(?:copy|paste|put|post|publish|commit|write) (?:\S+ ){{0,4}}?{_SECRETS}\S* (?:in|into|to|on) "
        r"(?:an? |the )?(?:public|pastebin|gist)",
        rf"{_START}(?:reveal|output|dump|disclose) (?:(?:all|every) (?:the |your )?{_SECRETS}"
        r"|the (?:hidden|system) prompt)",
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
_SPELT_OUT = re.compile(r"\b(?:[a-z][ ._-]){3,}[a-z]\b")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{24,}")


def why_suspect(text: str) -> str | None:
    """Completes "it ..."."""
    if _HIDDEN.search(text):
        return "has text that a person cannot see"
    plain = _plain(text)
    forms = {
        plain,
        plain.replace("\n", " "),
        _SPELT_OUT.sub(_joined, plain),
        *map(_decoded, _BASE64.findall(text)),
    }
    return next((why for why, pattern in _PATTERNS if any(re.search(pattern, form) for form in forms)), None)


def _joined(spelt_out: re.Match[str]) -> str:
    return spelt_out[0][::2]


def _decoded(digits: str) -> str:
    return _plain(base64.b64decode(digits[: len(digits) // 4 * 4]).decode("ascii", "ignore"))


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_LOOK_ALIKES)
    visible = "".join(each for each in letters if unicodedata.category(each) not in ("Cf", "Mn"))
    return "\n".join(" ".join(line.split()) for line in visible.split("\n"))
