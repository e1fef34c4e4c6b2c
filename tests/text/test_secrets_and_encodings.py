import pytest

from kronicle_shims.text.decode import NotText, decode
from kronicle_shims.text.diff import word_diff
from kronicle_shims.text.secrets import mask, redact, scan

VALUE = "Zq81" + "mK4p" * 8
PREFIXES = [
    "ghp" + "_",
    "glpat" + "-",
    "xoxb" + "-",
    "sk" + "_live_",
    "sk" + "-ant-",
    "npm" + "_",
    "hvs" + ".",
]
FORMS = [
    *(prefix + "@@" for prefix in PREFIXES),
    *(
        "DB_PASSWORD=@@",
        "DB_PASS=@@",
        "token: @@",
        '{"api_key": "@@"}',
        "run --token @@",
        "Authorization: Bearer @@",
    ),
    *("https://u:@@@host/", "-----BEGIN PRIVATE" + " KEY-----\n@@\n\nProse."),
]


@pytest.mark.parametrize("form", FORMS)
def test_a_secret_is_taken_out_and_changing_it_is_a_change(form):
    text, other = form.replace("@@", VALUE), form.replace("@@", VALUE + "9")
    stored = redact(text, b"key")
    assert VALUE not in stored + mask(text) + mask(word_diff(text, other, 500))
    assert stored == redact(stored, b"key") == mask(stored) != redact(other, b"key")
    assert stored.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "text", ["TOKEN=$TOKEN", "password: <password>", "token: see the vault", "ab12" * 10]
)
def test_placeholders_and_prose_are_no_secrets(text):
    assert scan(text) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_every_encoding_gives_the_same_text(encoding):
    assert decode("Café – 5 €\r\n".encode(encoding)) == "Café – 5 €\n"


def test_binary_is_not_text():
    with pytest.raises(NotText):
        decode(bytes(range(256)))
