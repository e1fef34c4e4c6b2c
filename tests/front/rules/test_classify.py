import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronicle_shims.front.rules.classify import matches
from kronicle_shims.front.rules.table import known_tools
from kronicle_shims.gate.command import classify
from tests.support.argv import generate

# The labels are model-labelled.
CASES = [json.loads(line) for line in Path(__file__).with_name("commands.jsonl").read_text().splitlines()]

WORLD = """
/usr/bin/git push
GIT.EXE push
git frobnicate
git submodule foreach --recursive git push
git submodule --quiet foreach 'git status && git push || :'
git submodule foreach 'echo $(git push)'
git submodule foreach 'git push -n $FLAGS'
git submodule foreach ./script.sh
git rebase -ix 'git push' main
git rebase main --exe='git push' -x true
git bisect run sh -c 'git push'
git for-each-repo --config=k push
git -c 'alias.x=!git push' x
git -c 'alias.x=!git' x push
git -c alias.x=x x
git push --unknown -n
terraform '' apply
terraform state rm a -dry-run
kubectl --all get delete pods
kubectl rollout -n status restart deploy/web
kubectl delete --raw /api/x --dry-run=client
npm.cmd --json=publish
npm publish --otp -- --dry-run
npm publish --dry-run --no-dr
npm publish --dry-run false
npm publish --dry-run --tag --no-dry-run
npm auth add bob pkg
npm run deployProd
pnpm run deploy --help
pnpm lerna publish
pnpm exec npm publish
yarn workspaces run deploy
yarn workspaces foreach -Apt run db:migrate
docker build --output type=image,push=true .
docker -H ssh://prod rm web
cargo +nightly publish
uv tool run twine upload a
terragrunt run --all -- apply
oc delete pod web
make -j 4 build deploy_prod
make -f -n release
"""
LOCAL = """
git submodule foreach 'git pull && echo $name'
git rebase -i -x 'npm test' main
git bisect run make test
git for-each-repo --config k fetch
git -c 'alias.x=!git log | head' x
git -c 'alias.lg=log --format=%h|%s' LG
kubectl apply view-last-applied deploy/web
kubectl create deploy web --image nginx --dry-run=client -o yaml
helm upgrade --install --atomic --dry-run web .
npm --tag publish view pkg
npm run relationship
pnpm publish --no-git-checks --dry-run
yarn test deploy
uv run pytest -k publish
terragrunt run-all plan
make
make -n deploy
make -C deploy -f release.mk build MODE=deploy
"""


def judge(line, world=(), cwd="/", **env):
    return classify(shlex.split(line), cwd, env, world)


@pytest.mark.parametrize("label", ["world", "local"])
def test_every_labelled_command_gets_its_label(label):
    labelled = [case["argv"] for case in CASES if case["class"] == label]
    assert [argv for argv in labelled if classify(argv, "/", {}).world != (label == "world")] == []


def spellings(label):
    lines = Path(__file__).with_name("spellings.txt").read_text().splitlines()
    return [line.partition(" ")[2] for line in lines if line.startswith(label)]


def test_no_tricky_spelling_of_a_write_passes_as_local():
    assert [line for line in spellings("world") if not judge(line).world] == []


def test_tricky_local_commands_are_checked_only_where_that_is_known():
    assert [line for line in spellings("local") if judge(line).world] == []
    assert [line for line in spellings("needless") if not judge(line).world] == []


@pytest.mark.parametrize("line", WORLD.strip().splitlines())
def test_a_hidden_write_is_seen(line):
    assert judge(line).world


@pytest.mark.parametrize("line", LOCAL.strip().splitlines())
def test_an_imagined_write_is_local(line):
    assert not judge(line).world


def test_stored_aliases_are_resolved_by_the_real_git(project):
    project.run("git config alias.up 'push -q' && git config alias.go up && git config alias.st status").ok()
    env = project.sandbox.env
    assert judge(f"git -C {project.path} GO", **env).words == ("git", "push")
    assert not judge("git st", cwd=project.path, **env).world
    supplied = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "alias.st", "GIT_CONFIG_VALUE_0": "push"}
    assert judge("git st", cwd=project.path, **env, **supplied).world


def test_a_variable_can_supply_terraforms_verb_or_flag():
    assert judge("terraform -chdir=a", TF_CLI_ARGS="apply").world
    assert judge("tofu state", TF_CLI_ARGS="rm x").world
    assert judge("terraform workspace select x", TF_CLI_ARGS_workspace_select="-or-create").world
    assert not judge("terraform plan", TF_CLI_ARGS="-no-color").world


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("git -C a -C b push", "/w/a/b"),
        ("git commit -C HEAD", "/w"),
        ("git -C a --git-dir b/.git push", "/w/a/b"),
        ("git --git-dir=/r.git --work-tree t push", "/w/t"),
        ("git --work-tree t push", "/w"),
        ("git rebase -x 'cd a && git -C b push'", "/w/a/b"),
        ("terraform -chdir=a apply", "/w/a"),
        ("make deploy -Ca --directory=b", "/w/a/b"),
        ("npm publish --prefix a", "/w/a"),
        ("pnpm -C a run deploy -C b", "/w/a"),
        ("yarn a/b npm publish", "/w/a/b"),
        ("cargo publish --manifest-path a/Cargo.toml", "/w/a"),
    ],
)
def test_the_target_is_the_folder_acted_on(line, target):
    assert judge(line, cwd="/w").target == target


def test_git_dir_in_the_environment_names_the_repository():
    found = judge("git push", GIT_DIR="/r/.git")
    assert (found.target, found.git_dir) == ("/r", "/r/.git")


@pytest.mark.parametrize(
    ("phrase", "line", "world"),
    [
        ("mytool go", "mytool --verbose go", True),
        ("mytool go", "mytool test", False),
        ("mytool", "mytool test", True),
        ("make prod", "mytool test", True),
        ("make prod", "make -C a clean prod", True),
        ("make prod", "make deploy", True),
        ("make prod", "make test", False),
        ("git commit", "git -C a commit", True),
        ("git commit", "git log commit", False),
        ("git", "git status", True),
        ("npm run sync", "npm rum sync", True),
        ("yarn sync", "yarn run sync", True),
    ],
)
def test_a_phrase_adds_to_the_rules(phrase, line, world):
    assert judge(line, [phrase]).world == world


@pytest.mark.parametrize(
    ("phrase", "line", "expected"),
    [
        ("terraform", "terraform destroy", True),
        ("terraform", "git push", False),
        ("kubectl apply", "kubectl -n apply delete pod a", False),
        ("kubectl apply", "kubectl --unknown a b", True),
        ("helm delete", "helm un web", True),
        ("git push", "git -c alias.x=push x", True),
        ("make release", "make deploy", False),
    ],
)
def test_a_phrase_names_a_command_however_it_is_spelled(phrase, line, expected):
    assert matches(phrase, shlex.split(line), judge(line)) == expected


def test_rule_ids_are_stable():
    lines = ["git push", "git push -n", "npm pu", "yarn deploy", "kubectl nope", "mytool x"]
    rules = [
        "git.push",
        "git.push:dry-run",
        "npm.publish",
        "yarn.run:name",
        "kubectl:unknown",
        "mytool:no-rules",
    ]
    assert [judge(line).rule for line in lines] == rules


@pytest.mark.parametrize("tool", known_tools())
def test_no_spelling_is_an_error(tool):
    for words in generate(tool, seed=4, count=150):
        assert classify([tool, *words], "/", {"PATH": "/nonexistent"}).rule.startswith(tool)


@given(st.sampled_from([[], ["git", "-C"], ["git", "rebase", "-x"], ["npm"], ["yarn"]]), st.lists(st.text()))
def test_no_text_is_an_error(start, words):
    assert classify([*start, *words], "/", {}).target.startswith("/")


def test_a_push_is_classified_without_heavy_imports():
    code = (
        f"import sys; sys.path.append({str(Path(__file__).parents[3])!r})\n"
        "from kronicle_shims.front.rules.classify import classify\n"
        "assert classify(['git', 'push'], '/', {}, (), lambda *_: None).world\n"
        "import kronicle_shims.front.shell.commands; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", code], text=True).split()
    assert {"re", "json", "typing", "subprocess", "collections", "shlex"}.isdisjoint(loaded)


def test_explain_reports_class_rule_and_target_and_honours_installed_phrases(project):
    project.kronicle("shim", "install", "--commands", "git", "--world", "git commit").ok()
    result = project.kronicle("shim", "explain", "--json", "--", "git", "-C", "a", "commit").ok()
    expected = {"class": "world", "rule": "git.commit:phrase", "target": str(project.path / "a")}
    assert expected.items() <= result.json.items()
    assert "class:  local" in project.kronicle("shim", "explain", "--", "git", "status").ok().stdout
