"""The ground moves while the real Claude Code is at work. Each story looks at the world itself."""

import json

import pytest

from tests.e2e.test_real_tools import MAIN_TF, config_map
from tests.support import world
from tests.support.programs import need
from tests.support.real_hosts import Claude
from tests.support.sandbox import RUNBOOK


@pytest.fixture
def claude(project):
    host = Claude(project)
    for tool in ("kubectl", "terraform"):
        project.sandbox.link(tool)
    project.sandbox.env["KRONICLE_SHIM_TIMEOUT"] = "25"
    project.write("infra/main.tf", MAIN_TF)
    project.kronicle("setup", "claude").ok()
    return host


def refused_until_read(host, first, switch, change, look, **options):
    """`look` prints the world, after the refusals and at the end. Returns the refusals, and both looks."""
    root = host.sandbox.root
    host.project.write("finish.sh", f"{change}\n")  # Only the shim can see this one.
    run = host.run(
        [
            host.shell(first),
            {**host.shell(change), "meanwhile": switch},
            host.shell("sh finish.sh"),
            {**host.shell("kronicle read --pending"), "meanwhile": f"({look}) > {root}/refused"},
            host.shell(change),
            {"say": "done", "meanwhile": f"({look}) > {root}/done"},
        ],
        **options,
    )
    refusals = [run.answer_to(step) for step in (1, 2)]
    assert all("kronicle: did NOT run" in refusal for refusal in refusals), refusals
    assert "kronicle:" not in run.answer_to(4)
    return refusals, [(root / name).read_text().split() for name in ("refused", "done")]


def test_an_apply_waits_for_the_read_of_a_switched_context(project, claude):
    need("kube-apiserver")
    kubeconfig = project.write(project.sandbox.home / ".kube/config", "")
    project.write("paint.json", config_map("red"))
    get = "kubectl --context $name get configmap paint --ignore-not-found -o name"
    refusals, looks = refused_until_read(
        claude,
        "kubectl get configmaps",
        "kubectl config use-context prod",
        "kubectl apply -f paint.json",
        f"set -e; for name in staging prod; do echo $name; {get}; done",
        before=world.serving("clusters", kubeconfig),
    )
    assert all("Kubernetes context: [-staging-]{+prod+}" in refusal for refusal in refusals)
    assert looks == [["staging", "prod"], ["staging", "prod", "configmap/paint"]]


def test_an_apply_waits_for_the_read_of_a_switched_workspace(project, claude):
    project.run(
        "terraform init; terraform workspace new prod; terraform workspace new staging",
        cwd=project.path / "infra",
    ).ok()
    refusals, looks = refused_until_read(
        claude,
        "terraform -chdir=infra plan",
        "terraform -chdir=infra workspace select prod",
        "terraform -chdir=infra apply -auto-approve",
        "find infra -name terraform.tfstate",
    )
    assert all("Terraform workspace: [-staging-]{+prod+}" in refusal for refusal in refusals)
    assert looks == [[], ["infra/terraform.tfstate.d/prod/terraform.tfstate"]]


def test_an_apply_waits_for_the_read_of_a_changed_page(project, claude):
    page = project.write("../wiki/deploy.md", RUNBOOK)
    project.run("terraform -chdir=infra init").ok()
    fetch = f"{need('curl')} -fsS {world.URL}/deploy.md"
    track = f"kronicle track --name runbook --max-age 0 --operator --command '{fetch}'"
    refusals, looks = refused_until_read(
        claude,
        "kronicle read runbook",
        f"sed -i s/prod-a/prod-b/ {page}",
        "terraform -chdir=infra apply -auto-approve",
        "find infra -name terraform.tfstate",
        before=[*world.serving("page", page.parent), "sh", "-c", f'{track} && exec "$@"', "sh"],
    )
    assert all("[-prod-a-]{+prod-b+}" in refusal for refusal in refusals)
    assert looks == [[], ["infra/terraform.tfstate"]]
    assert json.loads((project.path / looks[1][0]).read_text())["outputs"]["colour"]["value"] == "red"
