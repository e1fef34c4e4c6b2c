import base64
import random
import string
from pathlib import Path

import pytest

from kronicle_shims.front.log import may_hold_secret
from kronicle_shims.secrets.masking import (
    Secret,
    differ_only_in_redaction,
    mask,
    mask_argv,
    redact,
    scan,
    triggers,
)
from kronicle_shims.text.blocks import split
from kronicle_shims.text.diff import word_diff
from kronicle_shims.text.paging import next_page
from kronicle_shims.text.view import whole_view

# Made up, and put together at run time so that no scanner takes this file for a leak.
TOKEN = "Zq81" + "mK4p" * 8
PASSWORD = "hunter2" + "Xy9"
SHAPES = {
    "github_token": "ghp_@@",
    "gitlab_token": "glpat-@@",
    "slack_token": "xoxb-@@",
    "slack_webhook": "https://hooks.slack.com/services/T0/B0/@@",
    "stripe_key": "sk_live_@@",
    "anthropic_key": "sk-ant-@@",
    "openai_key": "sk-proj-a_b-@@",
    "google_key": "AIza@@",
    "npm_token": "npm_@@",
    "pypi_token": "pypi-AgE@@",
    "vault_token": "hvs.@@",
    "terraform_token": "a1b2c3d4e5f6g7.atlasv1.abcd@@",
    "huggingface_token": "hf_@@",
    "docker_token": "dckr_pat_@@",
    "sendgrid_key": "SG." + "a1" * 11 + ".@@",
    "jwt": "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.@@",
    "private_key": "-----BEGIN PRIVATE" + " KEY-----\n@@\n\nProse.",
}
PLAIN_FORMS = [
    *SHAPES.values(),
    *("DB_PASSWORD=@@", "DB_PASS=@@", "token: @@", '{"api_key": "@@"}', "run --token @@"),
    *("Authorization: Bearer @@", "https://u:@@@host/"),
]
TOKEN_FORMS = [
    *PLAIN_FORMS,
    *("aws configure set aws_secret_access_key @@", "API key: `@@`", "STRIPE_KEY=@@", '"auth": "@@"'),
    *("client-key-data: @@", "https://@@@host/a", "https://h/a?sig=@@", "secret: |\n  @@", "x\\nsk-@@"),
]
PASSWORD_FORMS = [
    *("**Password:** @@", "| password | @@ |", "The password is @@.", "DB_PASSWORD_PROD=@@", "pass: @@"),
    *("mysql -uroot -p@@ db", "docker login -u a -p @@", "sshpass -p @@ ssh h", "curl -u a:@@ h"),
    *("Server=x;Pwd=@@;", "<password>@@</password>", "WITH PASSWORD '@@';", "IDENTIFIED BY '@@'"),
    *("- name: DB_PASSWORD\n  value: @@", 'variable "password" {\n  default = "@@"\n}', 'password: "(@@"'),
]
SECRETS = [*((form, TOKEN) for form in TOKEN_FORMS), *((form, PASSWORD) for form in PASSWORD_FORMS)]
PLACES = Path(__file__).with_name("secret_places.txt").read_text().replace("SECRET", "@@").splitlines()
SECRETS += [(form.replace("\\n", "\n"), "q7Rw" + "2LmZ9x" * 2) for form in PLACES]
ORDINARY = Path(__file__).with_name("no_secrets.txt").read_text().splitlines()


@pytest.mark.parametrize(("form", "value"), SECRETS, ids=[form for form, _ in SECRETS])
def test_a_secret_is_taken_out_and_changing_it_is_a_change(form, value):
    text, other = form.replace("@@", value, 1), form.replace("@@", value + "9", 1)
    stored = redact(text, b"key")
    assert value not in stored + mask(text)
    assert stored == redact(stored, b"key") == mask(stored) != redact(other, b"key")
    assert mask(mask(text)) == mask(text)
    assert stored.count("\n") == text.count("\n")


@pytest.mark.parametrize("detector", SHAPES)
def test_a_finding_names_detector_and_line(detector):
    assert scan("Use\n" + SHAPES[detector].replace("@@", TOKEN)) == [Secret(detector, 2)]


@pytest.mark.parametrize("escape", ["\x1b[2J", "\x1b[1;31m", "\x1b[m", "\\n", "%3D"])
def test_a_token_right_after_an_escape_is_found(escape):
    assert TOKEN not in mask(f"log{escape}ghp_{TOKEN}")


def test_an_aws_key_is_found_by_its_exact_length():
    key = "AKIA" + "Q7" * 8
    assert scan(f"{key}\n{key}X\nX{key}") == [Secret("aws_access_key", 1)]


@pytest.mark.parametrize("form", PLAIN_FORMS)
def test_a_diff_of_two_secrets_can_still_be_masked(form):
    assert TOKEN not in mask(word_diff(form.replace("@@", TOKEN), form.replace("@@", TOKEN + "9"), 500))


def test_an_excerpt_that_is_cut_inside_a_secret_shows_none_of_it():
    old = split("word " * 12 + "ghp_" + TOKEN, True)
    assert TOKEN[:4] not in next_page(whole_view(old), [], True, 1000).text


def test_ordinary_runbooks_manifests_and_code_hold_no_secrets():
    assert [line for line in ORDINARY if scan(line.replace("\\n", "\n"))] == []


def test_certificates_and_embedded_images_hold_no_secrets():
    blob = base64.encodebytes(random.Random(6).randbytes(600_000)).decode()
    assert (
        scan(blob)
        == scan(blob.replace("\n", "\n  "))
        == scan(blob.replace("\n", "\\n"))
        == scan(blob.replace("\n", ""))
        == []
    )


def test_redacting_any_mixture_is_idempotent_and_hides_no_edit():
    rng = random.Random(5)
    parts = [*(form.replace("@@", value, 1) for form, value in SECRETS), *ORDINARY[::3]]
    for _ in range(400):
        text = "".join(part + rng.choice(["\n", " ", ", ", "\n\n"]) for part in rng.choices(parts, k=3))
        stored = redact(text, b"key")
        assert redact(stored, b"key") == stored
        at = rng.randrange(len(text))
        assert redact(text[:at] + rng.choice(["", "é", text[at] * 2]) + text[at + 1 :], b"key") != stored


@pytest.mark.parametrize(
    "line",
    [
        "kubectl --token @@ get pods",
        "helm upgrade --password=@@",
        "helm upgrade --set db.password=@@",
        "terraform apply -var password=@@",
        "terraform apply -var=api_key=@@",
        "npm publish --otp @@",
        "docker login -p @@",
        "twine upload -p @@",
        "git push https://me:@@@host/a",
        "curl -u me:@@",
        "kubectl create secret generic x --from-literal=db=@@",
        "kubectl exec p -- mysql -uroot -p@@",
        "docker exec cache redis-cli -a @@ ping",
        "gh secret set REGION --body @@",
    ],
)
def test_a_secret_argument_is_masked_however_plain(line):
    argv = line.replace("@@", "plain", 1).split()
    masked = mask_argv(argv)
    assert "plain" not in " ".join(masked) and may_hold_secret(argv, triggers())
    assert sum(word != shown for word, shown in zip(argv, masked, strict=True)) == 1


@pytest.mark.parametrize(
    "line",
    ["git push -u origin main", "kubectl delete secret db", "cargo publish -p web", "docker run -u 1:1 a"],
)
def test_other_arguments_are_shown_as_they_are(line):
    assert mask_argv(line.split()) == line.split()


def test_the_front_leaves_to_the_detectors_every_command_that_they_would_mask():
    known, rng = triggers(), random.Random(0)
    forms = [*PLACES, *SHAPES.values(), "x --user a:@@", "x --db_pwd @@", "x https://@@@host", "x sk live_@@"]
    lines = [form.replace("\\n", "\n").replace("@@", TOKEN, 1) for form in forms]
    words = [word for line in lines for word in line.split()]
    commands = [*([line] for line in lines), *map(str.split, lines)]
    commands += (rng.choices(words, k=3) for _ in range(2000))
    assert [argv for argv in commands if not may_hold_secret(argv, known) and mask_argv(argv) != argv] == []
    for line in ("git push -u origin main", "kubectl apply -f k8s/web.yaml", "docker push shop/web:1.2"):
        assert not may_hold_secret(line.split(), known)


def test_nearly_every_random_password_is_found_in_each_place():
    rng = random.Random(3)
    values = ["".join(rng.choices(string.ascii_letters + string.digits, k=16)) for _ in range(100)]
    for form in PLACES:
        missed = [
            value for value in values if value in mask(form.replace("\\n", "\n").replace("@@", value, 1))
        ]
        assert len(missed) <= 1, form


def test_a_secret_in_a_command_that_is_one_argument_is_masked():
    assert PASSWORD not in str(mask_argv(["ssh", "cache", f"redis-cli -a {PASSWORD} flushall"]))
    assert "horse" not in str(mask_argv(["gh", "secret", "set", "A", "--body", "correct horse"]))


def test_two_redactions_are_the_same_text_only_if_the_secret_and_the_rest_are():
    text = f"redis-cli -a {PASSWORD} ping with ghp_{TOKEN} twice"
    partly = text.replace(f"ghp_{TOKEN}", redact(f"ghp_{TOKEN}", b"key"))
    wholly = redact(text, b"key")
    assert differ_only_in_redaction(partly, wholly, b"key") and differ_only_in_redaction(wholly, text, b"key")
    for old, new in [(PASSWORD, PASSWORD + "1"), (TOKEN, TOKEN + "1"), ("ping", "pong"), ("twice", "twice!")]:
        assert not differ_only_in_redaction(partly, redact(text.replace(old, new), b"key"), b"key")
