"""Options that several commands share."""

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
data_dir_option = click.option("--data-dir", metavar="DIR", help="The store's folder.")
dir_option = click.option("--dir", "shim_dir", metavar="DIR", help="The shims' folder.")
actor_option = click.option("--actor", metavar="NAME", help="Who is asking. Default: KRONICLE_ACTOR.")
cwd_option = click.option(
    "--cwd", type=click.Path(exists=True, file_okay=False), help="Act as if started in this folder."
)
store_option = click.option("--store", metavar="URL", help="A shared ledger: postgresql://...")
