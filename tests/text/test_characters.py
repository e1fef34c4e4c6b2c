import pytest

from kronicle_shims.text.decode import NotText, decode
from kronicle_shims.text.display import escape_controls


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_every_encoding_gives_the_same_text(encoding):
    assert decode("Café – 5 €\r\n".encode(encoding)) == "Café – 5 €\n"


def test_binary_is_not_text():
    with pytest.raises(NotText):
        decode(bytes(range(256)))


def test_a_stray_byte_leaves_the_utf8_around_it_alone():
    assert decode("Café – ".encode() + b"it\x92s") == "Café – it’s"


@pytest.mark.parametrize("start", [b"plain ", "Café – ".encode()])
def test_no_two_stray_bytes_read_alike(start):
    assert len({decode(start + bytes([byte]) + b" end") for byte in range(128, 256)}) == 128


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2J\r\x9b", "\\x1b[2J\\x0d\\x9b"),
        ("a\u202eb\u200b\u3164", "a\\u202eb\\u200b\\u3164"),
        ("a\ufe0f\U000e0041\udc80", "a\\ufe0f\\U000e0041\\udc80"),
        ("é\t部署 ⚠\ufe0f\n", "é\t部署 ⚠\ufe0f\n"),
    ],
)
def test_hidden_characters_are_shown_and_others_left_alone(text, shown):
    assert escape_controls(text) == shown
