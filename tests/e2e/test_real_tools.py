"""Real tools behind the shims. Each story looks at the world itself: state file, cluster or registry."""

import json

import pytest

from tests.support import servers

MAIN_TF = """
variable "colour" { default = "red" }
resource "terraform_data" "paint" { input = var.colour }
output "colour" { value = terraform_data.paint.output }
"""


@pytest.fixture
def cluster(tmp_path_factory):
    with servers.kubernetes(tmp_path_factory.mktemp("kubernetes")) as server:
        yield server


@pytest.fixture
def registry(tmp_path_factory):
    with servers.npm_registry(tmp_path_factory.mktemp("registry")) as server:
        yield server


def guard(project, *tools):
    for tool in tools:
        project.sandbox.link(tool)
    project.kronicle("shim", "install").ok()
    project.read("runbook.md")


def change_runbook(project):
    project.write("runbook.md", (project.path / "runbook.md").read_text() + "\nOne more rule.\n")


def assert_refused(project, *commands, **options):
    for command in commands:
        result = project.run(command, **options)
        assert (result.exit_code, result.stdout) == (77, ""), (command, result)
        assert "kronicle: did NOT run" in result.stderr


def config_map(colour):
    return json.dumps(
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "paint"}, "data": {"colour": colour}}
    )


@pytest.mark.parametrize("tool", ["terraform", "tofu"])
def test_terraform_state_changes_only_after_the_read(project, tool):
    guard(project, tool)
    project.write("infra/main.tf", MAIN_TF)
    infra = project.path / "infra"
    state = infra / "terraform.tfstate"
    change_runbook(project)

    project.run(f"{tool} init && {tool} plan -out=saved", cwd=infra).ok()
    assert_refused(
        project, f"{tool} apply -auto-approve", f"{tool} apply saved", f"TF_CLI_ARGS=apply {tool}", cwd=infra
    )
    assert_refused(project.sandbox, f"{tool} -chdir=repo/infra apply -auto-approve")
    assert not state.exists()

    project.read("--pending")
    project.run(f"{tool} apply", cwd=infra, terminal=True, input="yes\n").ok()
    applied = state.read_bytes()
    assert json.loads(applied)["outputs"]["colour"]["value"] == "red"

    change_runbook(project)
    assert_refused(
        project, f"{tool} destroy -auto-approve", f"{tool} state rm terraform_data.paint", cwd=infra
    )
    assert project.run(f"{tool} output -json", cwd=infra).ok().json["colour"]["value"] == "red"
    assert project.run(f"{tool} plan -detailed-exitcode -var colour=blue", cwd=infra).exit_code == 2
    assert state.read_bytes() == applied

    project.read("--pending")
    project.run(f"{tool} destroy -auto-approve", cwd=infra).ok()
    assert json.loads(state.read_bytes())["resources"] == []


def test_a_cluster_changes_only_after_the_read(project, cluster):
    """One story for kubectl and helm, because the server is slow to start."""
    project.sandbox.env["KUBECONFIG"] = str(project.write(".kubeconfig", servers.kubeconfig(cluster)))
    guard(project, "kubectl", "helm")
    kubectl_story(project, cluster)
    helm_story(project, cluster)


def colour_in(cluster):
    found = cluster.get("/api/v1/namespaces/default/configmaps/paint")
    return found and found["data"]["colour"]


def kubectl_story(project, cluster):
    change_runbook(project)
    assert_refused(project, "kubectl apply -f -", input=config_map("red"))
    assert_refused(project, "kubectl -n default create configmap paint --from-literal=colour=red")
    assert colour_in(cluster) is None

    project.read("--pending")
    project.run("kubectl apply -f -", input=config_map("red")).ok()
    assert colour_in(cluster) == "red"

    change_runbook(project)
    assert_refused(
        project,
        "kubectl delete configmap paint",
        """kubectl patch configmap paint -p '{"data": {"colour": "blue"}}'""",
    )
    assert project.run("kubectl get configmap paint -o json").ok().json["data"] == {"colour": "red"}
    project.run("kubectl -n delete get configmaps").ok()
    assert colour_in(cluster) == "red"

    project.read("--pending")
    project.run("kubectl delete configmap paint").ok()
    assert colour_in(cluster) is None


def helm_story(project, cluster):
    project.write("chart/Chart.yaml", "apiVersion: v2\nname: paint\nversion: 1.0.0\n")
    project.write("chart/templates/paint.yaml", config_map("{{ .Values.colour }}"))
    change_runbook(project)
    assert "green" in project.run("helm template paint ./chart --set colour=green").ok().stdout
    assert_refused(project, "helm install paint ./chart --set colour=green")
    assert colour_in(cluster) is None

    project.read("--pending")
    project.run("helm install paint ./chart --set colour=green").ok()
    assert colour_in(cluster) == "green"

    change_runbook(project)
    assert_refused(project, "helm upgrade paint ./chart --set colour=blue", "helm uninstall paint")
    assert [release["revision"] for release in project.run("helm list -o json").ok().json] == ["1"]
    assert colour_in(cluster) == "green"

    project.read("--pending")
    project.run("helm upgrade paint ./chart --set colour=blue").ok()
    assert colour_in(cluster) == "blue"


def test_a_package_is_published_only_after_the_read(project, registry):
    def versions():
        return sorted((registry.get("/paint") or {}).get("versions", []))

    (project.sandbox.home / ".npmrc").write_text(
        f"registry={registry.url}/\nupdate-notifier=false\naudit=false\nfund=false\n"
        f"{registry.url.removeprefix('http:')}/:_authToken={registry.token}\n"
    )
    package = {"name": "paint", "version": "1.0.0", "scripts": {"finish": "npm publish"}}
    project.write("package.json", json.dumps(package))
    project.sandbox.link("node")
    guard(project, "npm")
    change_runbook(project)

    project.run("npm pack").ok()
    assert_refused(project, "npm publish", "npm pub", "npm --silent run finish")
    assert_refused(project.sandbox, "npm --prefix repo publish ./repo")
    assert versions() == []

    project.read("--pending")
    project.run("npm publish").ok()
    assert versions() == ["1.0.0"]

    change_runbook(project)
    assert_refused(project, "npm unpublish paint@1.0.0 --force")
    assert project.run("npm view paint version").ok().stdout == "1.0.0\n"
    assert versions() == ["1.0.0"]
