"""What secrets look like. Patterns are source text, compiled by secrets.py only when a trigger is present.

Every repetition is possessive or bounded, so that no input makes a search slower than linear.
"""

from __future__ import annotations


class Detector:
    """`pattern` is tried on text that holds one of the lower-case `triggers`; its last group is the secret."""

    __slots__ = ("name", "pattern", "triggers")

    def __init__(self, name: str, triggers: str, pattern: str) -> None:
        self.name = name
        self.triggers = triggers.split("|")
        self.pattern = pattern


def _token(name: str, triggers: str, shape: str) -> Detector:
    # A token may follow an escape such as \n or %3D, but not the middle of a word.
    start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
    return Detector(name, triggers, f"{start}({shape})")


# Letters, digits, `_` and `-`, but not the `-` that closes a removal in a word diff.
_URL64 = r"(?:\w|-(?!\]))"

TOKENS = (
    _token("aws_access_key", "akia|asia|abia|acca", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _token("github_token", "ghp_|gho_|ghu_|ghs_|ghr_", r"gh[pousr]_[A-Za-z0-9]{20,}+"),
    _token("github_token", "github_pat_", r"github_pat_\w{22,}+"),
    _token("gitlab_token", "glpat-|glrt-|gldt-|glptt-", rf"gl(?:pat|rt|dt|ptt)-{_URL64}{{20,}}+"),
    _token("slack_token", "xox|xapp-", rf"(?:xox[abeoprs]|xapp)-{_URL64}{{10,}}+"),
    Detector("slack_webhook", "hooks.slack.com", r"hooks\.slack\.com/[a-z]{1,12}/([A-Za-z0-9/]{20,}+)"),
    _token("stripe_key", "k_live_|k_test_|whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+"),
    _token("anthropic_key", "sk-ant-", rf"sk-ant-{_URL64}{{20,}}+"),
    _token("openai_key", "sk-", rf"sk-(?:(?:proj|svcacct|admin)-{_URL64}{{20,}}+|[A-Za-z0-9]{{20,}}+)"),
    _token("google_key", "aiza|gocspx-|ya29.", rf"(?:AIza|GOCSPX-|ya29\.){_URL64}{{28,}}+"),
    _token("npm_token", "npm_", r"npm_[A-Za-z0-9]{30,}+"),
    _token("pypi_token", "pypi-ag", rf"pypi-Ag{_URL64}{{30,}}+"),
    _token("vault_token", "hvs.|hvb.|hvr.", rf"hv[sbr]\.{_URL64}{{20,}}+"),
    _token("terraform_token", ".atlasv1.", rf"[A-Za-z0-9]{{14}}\.atlasv1\.{_URL64}{{40,}}+"),
    _token("huggingface_token", "hf_", r"hf_[A-Za-z0-9]{30,}+"),
    _token("docker_token", "dckr_pat_", rf"dckr_pat_{_URL64}{{20,}}+"),
    # The rest is optional so that a run of "eyJ-" is passed once; secrets.py wants both dots.
    _token("jwt", "eyj", rf"eyJ{_URL64}{{7,}}+(?:\.{_URL64}{{2,}}+(?:\.{_URL64}*+){{1,3}})?"),
)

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

# In these three the secret is whatever stands in a telling place, unless it is a placeholder.
URL_PASSWORD = Detector(
    "url_credentials", "://", r"://[^\s/:@\"<>]{0,200}+:([^\s/\"<>`]{1,500})@(?=[\w\[$<{])"
)
CURL_PASSWORD = Detector(
    "url_credentials", "curl ", r"\s(?:-u ?|--user[ =])[\"']?[\w.@-]{1,100}+:([^\s\"'`]++)"
)
AUTHORIZATION = Detector(
    "authorization",
    "authorization|bearer",
    r"(?i:authorization\\?[\"']?[ \t]{0,9}[:=][ \t]{0,9}\\?[\"']?(?:(?:bearer|basic|token|apikey) {1,9})?"
    r"|\bbearer\s{1,9})((?:\[-|\{\+)?(?:[\w.~+/=-]|\]\{\+){6,}+\}?\]?)",
)

PASSWORD_WORDS = ("password", "passwd", "passphrase", "_pwd", "_pass")
SECRET_WORDS = (
    *PASSWORD_WORDS,
    *("secret", "token", "_auth", "secret_key_base"),
    *(
        kind + joint + "key"
        for kind in ("api", "access", "secret", "private", "account", "encryption", "signing", "master")
        for joint in ("", "_", "-")
    ),
)
