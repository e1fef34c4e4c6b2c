import click
from click import shell_completion
from click.shell_completion import CompletionItem, ShellComplete

_SHELLS = {
    "bash": shell_completion.BashComplete,
    "zsh": shell_completion.ZshComplete,
    "fish": shell_completion.FishComplete,
}


@click.command(epilog='Example: eval "$(kronicle completion bash)"')
@click.argument("shell", type=click.Choice(list(_SHELLS)))
def command(shell: str) -> None:
    """Print the script that gives a shell completion for kronicle. In zsh, it comes after `compinit`."""
    root = click.get_current_context().find_root().command
    click.echo(_SHELLS[shell](root, {}, "kronicle", "_KRONICLE_COMPLETE").source())


class _OrFiles(ShellComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        return super().get_completions(args, incomplete) or [CompletionItem(incomplete, type="file")]


def fall_back_to_files() -> None:
    """A shell stops completing file names for a command that has a completion of its own."""
    for shell in _SHELLS.values():
        shell_completion.add_completion_class(type(shell.__name__, (_OrFiles, shell), {}))
