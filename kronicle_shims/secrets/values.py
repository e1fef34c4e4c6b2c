"""Tells a secret from what stands in its place: a placeholder, a reference or a word."""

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

_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_BRACKETS = {"<": ">", "{": "}", "[": "]", "(": ")"}
_TEMPLATE_STARTS = ("$(", "%(", "%s", "!!", "!Ref", "!Sub", "!vault", "=", "\\$")
_PATH_STARTS = ("/", "./", "../", "~/", "@/", "arn:", "vault:", "env:", "file:", "ssm:", "ENC[", "id=")
_CODE_STARTS = (
    *("var.", "local.", "data.", "module.", "each.", "dependency."),
    *("self.", "this.", "os.", "process.", "secrets.", "config.", "settings."),
)
_STAND_IN_PARTS = frozenset(
    ("your", "example", "placeholder", "redacted", "changeme", "here", "dummy", "todo", "replace", "insert")
)
_ORDINARY = frozenset(
    (
        *("true", "false", "null", "none", "nil", "yes", "no", "on", "off", "empty", "unset", "unknown"),
        *("required", "optional", "string", "str", "secretstr", "bytes", "text", "value", "hidden", "masked"),
        *("read", "write", "inherit", "enabled", "disabled", "expired", "invalid", "missing", "rotated"),
        *("ask", "prompt", "unchanged", "same", "blank", "generated", "tbd", "n/a", "argon2id"),
        *("vault", "1password", "bitwarden", "lastpass", "keepass", "keychain"),
        *("password", "pass", "passwd", "pwd", "pw", "secret", "token", "key", "change-me", "change_me"),
    )
)


def is_secret_name(name: str) -> bool:
    return ("_" + name.lower().lstrip("-")).endswith(SECRET_WORDS)


def is_placeholder(value: str) -> bool:
    """Does this stand for a secret, or say where one is, rather than being one?"""
    lowered = value.lower()
    if lowered in _ORDINARY or not lowered.strip("x*•.-_#? ") or "[redacted:" in lowered:
        return True
    if value.startswith(_TEMPLATE_STARTS) or "${" in value or "{{" in value or "..." in value or "…" in value:
        return True
    if value[0] in _BRACKETS and (_BRACKETS[value[0]] in value or not is_mixed(value)):
        return True
    if value[0] in "$%" and _is_variable(value[1:].removeprefix("env:").rstrip("%")):
        return True
    parts = lowered.replace("-", "_").replace(" ", "_").split("_")
    return "xxxxxx" in lowered or "***" in value or not _STAND_IN_PARTS.isdisjoint(parts)


def _is_variable(name: str) -> bool:
    is_one_case = name.isupper() or name.islower() or name.isalpha()
    return name.isdigit() or (name.isidentifier() and is_one_case)


def is_reference(value: str, quoted: bool) -> bool:
    """A path, an address, the name of a variable or a piece of code."""
    if value.startswith(_PATH_STARTS) and not (value[0] == "/" and _looks_random(value)):
        return True
    if "://" in value or (value.isupper() and "_" in value and value.replace("_", "").isalpha()):
        return True
    if value.isidentifier() and value.replace("_", "").isalpha() and "_" in value and is_secret_name(value):
        return True
    if quoted:
        return False
    is_attribute = "." in value and is_wordlike(value) and is_secret_name(value.replace(".", "_"))
    return _is_call(value) or is_attribute or _is_code(value)


def _is_call(value: str) -> bool:
    callee = value.replace("[", "(").partition("(")[0]
    if callee == value or not callee.replace(".", "_").isidentifier():
        return False
    return "." in callee or value[-1] == "(" or (is_wordlike(callee) and value[-1] in "[)]")


def _is_code(value: str) -> bool:
    """`var.password`, or a Terraform resource's attribute such as `random_password.db[0].result`."""
    kind, *rest = value.split(".")
    return value.startswith(_CODE_STARTS) or (len(rest) > 1 and "_" in kind and value.islower())


def _looks_random(value: str) -> bool:
    return len(value) >= 20 and sum(map(str.isupper, value)) > len(value) // 5


def is_wordlike(value: str) -> bool:
    """Words, perhaps joined by punctuation, as in `rotated`, `read-only` or `SecretStr`."""
    letters = value.translate(dict.fromkeys(b"-_./:*)?"))
    return letters.isalpha() and (letters.isupper() or not _looks_random(letters))


def is_resource_name(value: str) -> bool:
    """`db-creds-v2`, `keys/deploy_2024.pem` or `AES-256-GCM`."""
    parts = value.translate(dict.fromkeys(b"-_./", " ")).split()
    is_one_case = value.islower() or value.isupper()
    return is_one_case and len(parts) > 1 and all(part.isalnum() and _turns(part) <= 2 for part in parts)


def is_mixed(value: str) -> bool:
    """Has it capitals, small letters and digits, as rules for passwords demand?"""
    return all(any(map(test, value)) for test in (str.isupper, str.islower, str.isdigit))


def is_generated(value: str) -> bool:
    """Random Base64 or Base62, which keeps turning between capitals, small letters and digits."""
    is_encoded = value.isascii() and value.translate(dict.fromkeys(b"+/=_-%")).isalnum()
    return len(value) >= 20 and is_encoded and is_mixed(value) and _turns(value) > 0.45 * len(value)


def is_password(value: str) -> bool:
    """For a place that holds nothing else, unless prose or an example has put a word there."""
    if len(value) < 6 or value[0] == "-" or is_placeholder(value) or is_reference(value, False):
        return False
    words = value.strip(".,;:)*").translate(dict.fromkeys(b"-_./:@", " ")).split()
    is_words = all(word.isalpha() and (word.isupper() or word[1:] == word[1:].lower()) for word in words)
    return not is_words and any(map(str.isalpha, value))


def is_chosen(value: str) -> bool:
    """For a place that often holds a name too."""
    return (
        is_password(value)
        and " " not in value
        and not is_resource_name(value)
        and not _is_mostly_words(value)
    )


def is_random(value: str) -> bool:
    """For a place that mostly holds something else."""
    digits = value.replace("-", "")
    is_hex = len(digits) >= 20 and not digits.lower().strip("0123456789abcdef") and not digits.isdigit()
    has_both_cases = not (value.islower() or value.isupper())
    is_varied = len(value) >= 10 and is_chosen(value) and (has_both_cases or 3 * _turns(value) >= len(value))
    return is_varied or (is_hex and not is_placeholder(value))


def _is_mostly_words(value: str) -> bool:
    """As `myAppSecretV2` is."""
    spaced = "".join(c if c.islower() else f" {c}" if c.isupper() else " " for c in value)
    words = [word for word in spaced.split() if len(word) > 2 and word.lower().strip(_CONSONANTS)]
    return 3 * sum(map(len, words)) > 2 * sum(map(str.isalnum, value))


def _turns(value: str) -> int:
    kinds = [(letter.isupper(), letter.isdigit()) for letter in value]
    return sum(kinds[at - 1] != kinds[at] for at in range(1, len(kinds)))
