"""What secrets look like. Patterns are source text, compiled by secrets.py only when a trigger is present.

Every repetition is possessive or bounded, so that no input makes a search slower than linear.
"""


class Detector:
    """`pattern` is tried only on text that holds one of the `triggers`; its group is the secret."""

    def __init__(self, name: str, triggers: str, pattern: str) -> None:
        self.name = name
        self.triggers = triggers.split("|")
        self.pattern = pattern


# Letters, digits, `_` and `-`, but not the `-` that closes a removal in a word diff.
_URL64 = r"(?:\w|-(?!\]))"
_BASE62 = "[A-Za-z0-9]"

# A token is a trigger at the start of a word, and then the pattern.
TOKENS = (
    Detector("aws_access_key", "AKIA|ASIA|ABIA|ACCA", rf"[A-Z0-9]{{16}}(?!{_BASE62})"),
    Detector("github_token", "ghp_|gho_|ghu_|ghs_|ghr_", rf"{_BASE62}{{20,}}+"),
    Detector("github_token", "github_pat_", r"\w{22,}+"),
    Detector("gitlab_token", "glpat-|glrt-|gldt-|glptt-", rf"{_URL64}{{20,}}+"),
    Detector("slack_token", "xox", rf"[abeoprs]-{_URL64}{{10,}}+"),
    Detector("slack_token", "xapp-", rf"{_URL64}{{10,}}+"),
    Detector("stripe_key", "sk_|rk_", rf"(?:live|test)_{_BASE62}{{16,}}+"),
    Detector("stripe_key", "whsec_", rf"{_BASE62}{{16,}}+"),
    Detector("anthropic_key", "sk-ant-", rf"{_URL64}{{20,}}+"),
    Detector("openai_key", "sk-", rf"(?:proj|svcacct|admin)-{_URL64}{{20,}}+|{_BASE62}{{20,}}+"),
    Detector("google_key", "AIza|GOCSPX-|ya29.", rf"{_URL64}{{28,}}+"),
    Detector("npm_token", "npm_", rf"{_BASE62}{{30,}}+"),
    Detector("pypi_token", "pypi-Ag", rf"{_URL64}{{30,}}+"),
    Detector("vault_token", "hvs.|hvb.|hvr.", rf"{_URL64}{{20,}}+"),
    Detector("huggingface_token", "hf_", rf"{_BASE62}{{30,}}+"),
    Detector("docker_token", "dckr_pat_", rf"{_URL64}{{20,}}+"),
    Detector("digitalocean_token", "dop_v1_", r"[a-f0-9]{40,}+"),
    Detector("sendgrid_key", "SG.", rf"{_URL64}{{20,24}}+\.{_URL64}{{30,}}+"),
    Detector("age_key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{40,}+"),
    # The rest is optional so that a run of "eyJ-" is passed once; secrets.py wants both dots.
    Detector("jwt", "eyJ", rf"{_URL64}{{7,}}+(?:\.{_URL64}{{2,}}+(?:\.{_URL64}*+){{1,3}})?"),
)

# From here on, triggers are looked for in any case.
SLACK_WEBHOOK = Detector(
    "slack_webhook", "hooks.slack.com", r"hooks\.slack\.com/[a-z]{1,12}/([A-Za-z0-9/]{20,}+)"
)
TERRAFORM_TOKEN = Detector("terraform_token", ".atlasv1.", rf"({_BASE62}{{14}}\.atlasv1\.{_URL64}{{40,}}+)")
PRIVATE_KEY = Detector(
    "private_key",
    "private key",
    r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # Armour headers and Base64, on lines that may be indented, quoted, commented or escaped.
    r"(?:(?:[\s>#\"',]|\\[nr]|\[-|-\]|\{\+|\+\}){0,200}+"
    r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}+"
    r"|[A-Za-z0-9+/=]{16,}+"
    r"|[A-Za-z0-9+/]{0,15}+={1,2}+(?![A-Za-z0-9])"
    r"|[A-Za-z0-9+/=]++(?=(?:[\s>#\"',]|\\[nr]){0,200}+(?:-----END|=\w{4}\b))))*+"
    r"(?:(?:[\s>#\"',]|\\[nr]){0,200}+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?)",
)

# In these the secret is whatever stands in a telling place, unless it is a placeholder.
URL_PASSWORD = Detector(
    "url_credentials", "://", r"://[^\s/:@\"<>]{0,200}+:(?!\d++[?#])([^\s/\"<>`]{1,500})@(?=[\w\[$<{])"
)
URL_TOKEN = Detector("url_credentials", "://", r"://([\w-]{20,200}+)@")
CURL_PASSWORD = Detector(
    "url_credentials", "curl ", r"\s(?:-u ?|--user[ =])[\"']?(?!\d++:)[\w.@-]{1,100}+:([^\s\"'`]++)"
)
OPTION_PASSWORD = Detector(
    "password",
    "mysql|sshpass|docker login|podman login|registry login|oc login|az login",
    r"(?:mysql\w{0,9} (?:[^\n|;&]{0,200}? )?-p(?![\d:]++\s)"
    r"|(?:sshpass|(?:docker|podman|registry|oc|az) login[^\n|;&]{0,200}?) -p ?)[\"']?([^\s\"'`]++)",
)
AUTHORIZATION = Detector(
    "authorization",
    "authorization|bearer",
    r"(?i:authorization\\?[\"']?[ \t]{0,9}[:=][ \t]{0,9}\\?[\"']?(?:(?:bearer|basic|token|apikey) {1,9})?"
    r"|\bbearer\s{1,9})((?:\[-|\{\+)?(?:[\w.~+/=-]|\]\{\+){8,}+\}?\]?)",
)
OTHERS = (
    SLACK_WEBHOOK,
    TERRAFORM_TOKEN,
    PRIVATE_KEY,
    URL_PASSWORD,
    URL_TOKEN,
    CURL_PASSWORD,
    OPTION_PASSWORD,
    AUTHORIZATION,
)
