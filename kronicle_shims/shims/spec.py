"""Everything that one generated script needs to know. Each dialect has `render(shim) -> bytes`."""

from dataclasses import dataclass

from kronicle_shims.shims.fastpath import FastPath


@dataclass(frozen=True)
class Shim:
    tool: str
    fast_path: FastPath
    shim_dir: str
    python: str
    launcher: str
    data_dir: str
    deny_on_error: bool
