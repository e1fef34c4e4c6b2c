import click
from click.shell_completion import get_completion_class


@click.command(epilog='Example: eval "$(kronicle completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script that gives a shell completion for kronicle."""
    completion = get_completion_class(shell)
    assert completion
    root = click.get_current_context().find_root().command
    click.echo(completion(root, {}, "kronicle", "_KRONICLE_COMPLETE").source())
