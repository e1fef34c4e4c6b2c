"""What a tool points at. The real tools are asked, and no server is needed: a hook's answer is the verdict."""

import json

import pytest

from tests.gate.test_imports import beyond_the_front, checked
from tests.support.host_payloads import Claude, Codex
from tests.support.programs import need, slow
from tests.support.real_hosts import isolated

SWITCH = "Kubernetes context: [-staging-]{+prod+}"
DELETE = "kubectl delete pod web"


def kubeconfig(token="first-hunter2"):
    names = ("staging", "prod", "dev")
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "staging",
            "contexts": [{"name": name, "context": {"cluster": name, "user": "me"}} for name in names],
            "clusters": [
                {"name": n, "cluster": {"server": f"https://me:hunter2@{n}.invalid"}} for n in names
            ],
            "users": [{"name": "me", "user": {"token": token}}],
        }
    )


class Session:
    """An agent whose kubectl is real for `config`, and otherwise does nothing."""

    def __init__(self, project, kind=Claude):
        self.project, sandbox = project, project.sandbox
        self.config = project.write(sandbox.home / ".kube/config", kubeconfig())
        self.log = project.write(sandbox.root / "asked", "")
        real = f'[ "$2" = view ] && echo >> {self.log}\n[ "$1" != config ] || exec {need("kubectl")} "$@"\n'
        project.write(sandbox.bin / "kubectl", f"#!/bin/sh\n{real}").chmod(0o755)
        sandbox.fake("helm")
        project.kronicle("shim", "install").ok()
        self.agent = kind(project).start()
        self.agent.shell("kubectl get pods").ok()

    def switch(self, name="prod"):
        self.project.run(f"kubectl config use-context {name}", KRONICLE_ACTOR="stranger").ok()

    def refusal(self, line=DELETE):
        return self.agent.refusal(self.agent.before(line))

    @property
    def asked(self):
        return len(self.log.read_text())


@pytest.fixture
def session(project):
    return Session(project)


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_strangers_switch_is_refused_until_it_is_read(project, kind):
    session = Session(project, kind)
    session.switch()
    assert SWITCH in session.agent.context(session.agent.before("true"))
    session.agent.shell("kubectl get pods; kubectl config current-context").ok()
    assert SWITCH in session.refusal()
    through_the_shim = session.agent.run(DELETE)
    assert through_the_shim.exit_code == 77 and SWITCH in through_the_shim.stderr
    assert project.kronicle("why", "--json").ok().json["matches"] is True
    assert "Kubernetes context: prod" in session.agent.shell("kronicle read --pending").ok().stdout
    assert session.agent.shell(DELETE).ok().stderr == ""


def test_only_a_command_that_follows_the_switch_is_refused(project, session):
    project.write("other", kubeconfig())
    session.switch()
    free = [
        "git push",
        "terraform apply",
        f"{DELETE} --context staging",
        "kubectl --context=prod apply -f a.yaml",
        "helm upgrade web . --kube-context prod",
        "HELM_KUBECONTEXT=prod helm upgrade web .",
        f"KUBECONFIG=other {DELETE}",
        f"{DELETE} --kubeconfig other",
    ]
    refused = [
        "helm upgrade web .",
        "oc delete pod web",
        "flux reconcile kustomization web",
        f"rtk {DELETE}",
        f"{DELETE} -n web",
        f"{DELETE} --context=",
        "kubectl exec web -- tool --context prod",
        f"KUBECONFIG=~/.kube/config {DELETE}",
        f"{DELETE} --kubeconfig $HOME/.kube/config",
    ]
    assert [line for line in free + refused if session.refusal(line)] == refused


def test_a_command_that_names_the_namespace_is_free_of_a_change_to_that(project, session):
    project.run("kubectl config set-context --current --namespace shop").ok()
    assert "Namespace: [-default-]{+shop+}" in session.refusal()
    assert not session.refusal(f"{DELETE} -n web")


def test_an_agent_that_never_used_the_tool_relies_on_nothing(project, session):
    session.agent = Claude(project, "s2").start()
    session.switch()
    assert not session.refusal()
    session.switch("dev")
    assert "[-prod-]{+dev+}" in session.refusal()


def test_a_tool_is_used_through_a_launcher_but_not_by_being_mentioned(project, session):
    launchers = ["uv run", "aws-vault exec ops --", "mise exec --", "direnv exec .", "poetry run rtk"]
    others = ["echo", "ssh jump", "docker exec box", "brew install", "grep -r"]
    agents = {start: Claude(project, f"n{at}").start() for at, start in enumerate(launchers + others)}
    for start, agent in agents.items():
        agent.before(f"{start} kubectl get pods")
    session.switch()
    assert [start for start, agent in agents.items() if agent.refusal(agent.before(DELETE))] == launchers
    assert [start for start in launchers if not session.refusal(f"{start} {DELETE}")] == []
    assert "is a tool's target" in project.kronicle("untrack", "kubectl:context").stderr


@pytest.mark.parametrize(
    "line",
    [
        "kubectl config use-context prod",
        f"kubectl config use-context prod && {DELETE} && kubectl config use-context dev",
        'NAME=prod; kubectl config use-context "$NAME"',
        "kubectl config set-context --current --namespace=shop",
        "kubectx prod",
    ],
)
def test_its_own_switch_is_no_change(project, session, line):
    project.write(project.sandbox.bin / "kubectx", '#!/bin/sh\nkubectl config use-context "$1"\n').chmod(
        0o755
    )
    session.agent.shell(line).ok()
    assert session.agent.shell(DELETE).ok().stderr == ""
    assert project.kronicle("why", "--json").ok().json["matches"] is True
    session.project.write(session.config, kubeconfig())
    assert "kubectl:context (changed)" in session.refusal()


@pytest.mark.parametrize(
    "line",
    [
        "kubectl config use-context typo",
        'kubectl config use-context "$UNSET"',
        "kubectl config set-context --current --namespace=shop",
        "KUBECONFIG=other kubectl config use-context prod",
        "echo kubectl config use-context prod",
    ],
)
def test_its_own_call_does_not_excuse_a_strangers_switch(project, session, line):
    project.write("other", kubeconfig())
    session.switch()
    session.agent.shell(line)
    assert SWITCH in session.refusal()


def test_a_strangers_switch_during_its_own_is_still_a_change(session):
    line = f"kubectl config use-context dev && sleep 60 && {DELETE}"
    assert not session.refusal(line)
    session.switch()
    assert SWITCH in session.agent.run(DELETE).stderr


def test_a_switch_that_the_user_turned_down_excuses_nothing(session):
    session.agent.before("aws eks update-kubeconfig --name prod")
    session.switch()
    assert SWITCH in session.refusal()


def test_nothing_is_asked_while_the_files_keep_their_bytes(sandbox, project, session):
    sandbox.env |= session.agent.shell_env()
    del sandbox.env["KRONICLE_ACTOR"]
    for line in ("kubectl get pods", DELETE, "helm list"):
        session.agent.shell(line).ok()
    session.config.touch()
    names, exit_code = checked(project, *DELETE.split())
    assert (exit_code, beyond_the_front(names), session.asked) == (76, set(), 1)

    project.write(session.config, kubeconfig("second-hunter2"))
    assert [session.agent.shell(DELETE).ok().stderr for _ in range(2)] == ["", ""]
    assert session.asked == 2
    assert not [
        path for path in sandbox.data.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()
    ]


def test_a_tool_that_cannot_be_asked_is_named(project, session):
    project.write(session.config, "contexts: [")
    assert "kubectl:context is unavailable: asking" in session.agent.run(DELETE).ok().stderr
    assert "kronicle" not in session.agent.run("helm upgrade web . --kube-context prod").ok().stderr
    newcomer = Claude(project, "s2").start()
    told = [newcomer.context(newcomer.before("kubectl get pods")) for _ in range(2)]
    assert "a switch of kubectl:context is NOT guarded" in told[0] and told[1] == ""


def test_a_script_without_a_hook_relies_on_a_target_by_reading_it(project, session):
    assert project.read("kubectl:context").stdout.startswith("Kubernetes context: staging\n")
    session.switch()
    assert SWITCH in project.run(DELETE).stderr


def test_a_shell_line_cannot_choose_a_folder_that_the_tool_loads_programs_from(project, session):
    asked = project.sandbox.fake("gcloud")
    project.write("mine/active_config", "default")
    session.agent.before("CLOUDSDK_CONFIG=mine gcloud projects list")
    assert asked() == []


def subscription(name):
    user = {"name": "me", "type": "user"}
    fields = {"state": "Enabled", "user": user, "tenantId": "t", "environmentName": "AzureCloud"}
    return {"id": f"id-of-{name}", "name": name, "isDefault": name == "staging", **fields}


@pytest.mark.parametrize(
    ("tool", "label", "prepare", "switch", "change", "named"),
    [
        (
            "docker",
            "Docker context",
            "for name in staging prod; do docker context create $name --docker host=unix://$HOME/none; done",
            "docker context use",
            "docker stack rm web",
            "docker --context prod stack rm web",
        ),
        (
            "gcloud",
            "Google Cloud project",
            "true",
            "gcloud config set project",
            "gcloud run deploy web",
            "gcloud run deploy web --project prod",
        ),
        (
            "az",
            "Azure subscription",
            "true",
            "az account set --subscription",
            "az group delete --name web",
            "az group delete --name web --subscription prod",
        ),
        *(
            (
                tool,
                "Terraform workspace",
                f"{tool} workspace new staging; {tool} workspace new prod",
                f"{tool} workspace select",
                f"cd / && {tool} -chdir=$PROJECT apply",
                f"TF_WORKSPACE=prod {tool} apply; {tool} -chdir=other apply",
            )
            for tool in ("terraform", "tofu")
        ),
    ],
    ids=["docker", "gcloud", "az", "terraform", "tofu"],
)
def test_each_real_tool_is_asked_without_a_network(
    sandbox, project, tool, label, prepare, switch, change, named
):
    slow()
    cut_off = " ".join([*isolated(), need(tool, "terraform" if tool == "tofu" else tool)])
    project.write(sandbox.bin / tool, f'#!/bin/sh\nexec {cut_off} "$@"\n').chmod(0o755)
    profile = {"subscriptions": [subscription("staging"), subscription("prod")]}
    project.write(sandbox.home / ".azure/azureProfile.json", json.dumps(profile))
    sandbox.env |= {
        "KRONICLE_SHIM_TIMEOUT": "25",
        "AZURE_CORE_COLLECT_TELEMETRY": "false",
        "CLOUDSDK_CORE_CHECK_GCE_METADATA": "false",
        "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
    }
    change = change.replace("$PROJECT", str(project.path))
    project.run(f"{prepare}; {switch} staging").ok()
    project.kronicle("shim", "install").ok()
    agent = Claude(project).start()
    assert agent.context(agent.before(f"{tool} version")) == ""
    project.run(f"{switch} prod").ok()
    assert f"{label}: [-staging-]{{+prod+}}" in agent.refusal(agent.before(change))
    assert not agent.refusal(agent.before(named))
    agent.shell("kronicle read --pending").ok()
    agent.shell(f"{switch} staging").ok()
    assert not agent.refusal(agent.before(change))


def test_the_demo_tells_the_story(sandbox):
    printed = sandbox.run("kronicle demo --cluster").ok().stdout
    assert SWITCH in printed and "deleted from staging" in printed
    assert not any(path.name != ".gitconfig" for path in sandbox.home.iterdir())
