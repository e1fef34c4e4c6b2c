"""`shim env`, evaluated by real shells."""

import pytest

from tests.support.programs import need
from tests.support.shims import install

EVALUATE = {
    "dash": 'eval "$(kronicle shim env)"',
    "bash": "eval $(kronicle shim env --shell bash)",
    "zsh": 'eval "$(kronicle shim env --shell zsh)"',
    "fish": "kronicle shim env --shell fish | source",
}


@pytest.mark.parametrize("shell", EVALUATE)
@pytest.mark.parametrize("name", ["shims", 'it\'s $x `y` "z" \\ [a]* é (b) !c'])
def test_the_shims_move_to_the_front_once(sandbox, shell, name):
    shims = sandbox.root / name
    install(sandbox, "--dir", shims)
    code = f"git -v >/dev/null; {EVALUATE[shell]}; {EVALUATE[shell]}; printenv PATH; command -v git"
    result = sandbox.run([need(shell), "-c", code], PATH=f"{sandbox.bin}:{shims}:{shims}:/usr/bin:{shims}")
    path, git = result.ok().stdout.splitlines()
    assert (path, result.stderr) == (f"{shims}:{sandbox.bin}:/usr/bin", "")
    assert git.startswith((str(shims), f"'{sandbox.root}/it"))


def test_an_empty_path_does_not_gain_the_current_folder(sandbox):
    install(sandbox)
    code = sandbox.run("kronicle shim env").stdout
    assert sandbox.run(f'PATH=; {code}echo "$PATH"').stdout == f"{sandbox.shims}\n"


def test_without_an_install_there_is_a_warning_beside_the_code(sandbox):
    result = sandbox.run("kronicle shim env").ok()
    assert ("NOT guarded" in result.stderr, result.stdout.startswith("export PATH=")) == (True, True)
