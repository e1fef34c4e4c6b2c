"""The root of the command line, and its one error boundary."""

import io
import os
import sys
from typing import NoReturn

import click

from kronicle_shims import __version__
from kronicle_shims.cli.commands.gate import completion
from kronicle_shims.cli.discovery import PackageGroup
from kronicle_shims.cli.output import emit_json, warn
from kronicle_shims.errors import KronicleError

SECTIONS = {
    "Everyday": ("setup", "doctor", "read", "pending", "why", "demo"),
    "The gate": ("shim", "run", "pulse", "init", "freeze", "thaw", "approve", "hook", "completion"),
    "Documents": ("track", "untrack", "watch", "history", "impact", "timeline", "report"),
    "Memory": (
        *("orient", "recall", "remember", "correct", "forget", "release", "put", "get"),
        *("supersede", "tombstone", "verify", "audit", "serve", "token"),
    ),
    "The ledger": ("backup", "export", "import", "purge", "verify-chain", "rebuild", "checkpoint", "anchor"),
}


@click.group(
    "kronicle",
    cls=PackageGroup,
    sections=SECTIONS,
    options_metavar="[--version]",
    epilog="`kronicle COMMAND --help` gives its options and an example.",
    package="kronicle_shims.cli.commands",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="kronicle")
def root() -> None:
    """Refuse a push, apply or publish until the caller has read the current text."""
    names_store = os.environ.get("KRONICLE_DATA_DIR") or any(w.startswith("--data-dir") for w in sys.argv)
    if os.environ.get("KRONICLE_LITE_DATA_DIR") and not names_store:
        warn(
            "KRONICLE_LITE_DATA_DIR is not used: KRONICLE_DATA_DIR names kronicle's store. To bring that "
            "ledger here, export it with kronicle-lite and run `kronicle import --in FILE`."
        )


def run() -> NoReturn:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 - it lives as long as the process
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if "_KRONICLE_COMPLETE" in os.environ:
        completion.fall_back_to_files()
    try:
        sys.exit(root.main(prog_name="kronicle", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "kronicle"
        cause = " ".join(error.format_message().split()).removesuffix(".")
        _fail(KronicleError(f"{cause}{'' if cause.endswith('?') else '.'} See `{command} --help`."))
    except click.Abort:
        sys.exit(130)
    except KronicleError as error:
        _fail(error)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        advice = "Check the path, its permissions and the free space."
        _fail(KronicleError(f"{where}{error.strerror or error}. {advice}", code="io"))
    except Exception as error:
        if os.environ.get("KRONICLE_DEBUG"):
            raise
        advice = "Run it again with KRONICLE_DEBUG=1 for a traceback to report."
        _fail(KronicleError(f"internal error: {type(error).__name__}: {error}. {advice}", code="internal"))


def _fail(error: KronicleError) -> NoReturn:
    message = warn(str(error))
    own_words = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    if "--json" in own_words:
        emit_json({"error": error.code, "message": message, **error.details})
    sys.exit(error.exit_code)
