from kronicle_shims.cli.discovery import PackageGroup

command = PackageGroup(
    "shim",
    package=__name__,
    help="Install and inspect the shims in front of git, terraform and their kin.",
    short_help="Install, inspect and explain the shims.",
    epilog="Example: kronicle shim install --git-hook",
)
