"""A hook under a Windows Python, given paths as Cursor and Git Bash write them."""

import json

from tests.support import wine


def test_a_root_and_a_read_with_the_drive_as_a_folder_are_guarded(project, tmp_path):
    project.write("AGENTS.md", "Release from main.\n")
    project.write("docs/deploy.md", "Use prod-a.\n")
    with wine.started(tmp_path) as env:
        windows = wine.Windows(project, env)

        def hook(name, **fields):
            common = {"conversation_id": "c1", "workspace_roots": [f"/z:{project.path}"]}
            project.write("payload.json", json.dumps({**common, "hook_event_name": name, **fields}))
            line = "kronicle hook cursor < payload.json"
            return windows.run(line, KRONICLE_ACTOR=None, KRONICLE_SHIM_TIMEOUT="25").ok().json

        hook("sessionStart")
        hook("afterShellExecution", command=f"cat /z{project.path}/docs/deploy.md", output="Use prod-a.")
        project.edit("AGENTS.md", "main", "staging")
        project.edit("docs/deploy.md", "prod-a", "prod-b")
        refusal = hook("beforeShellExecution", command=r"cd .\docs; git.exe push")["agent_message"]
    assert "{+staging" in refusal and "{+prod-b" in refusal
