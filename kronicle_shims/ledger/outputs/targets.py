"""What a tool points at: a cluster, a workspace, an account. Its rule file says how to ask it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from kronicle_shims import files, globs, inputs
from kronicle_shims.front.rules import points_at
from kronicle_shims.front.rules.table import Verb
from kronicle_shims.hashing import fingerprint, seal
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.outputs import process
from kronicle_shims.ledger.outputs.source import NoOutput
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.programs import unshimmed

KIND = "target"
_LOGIN = r"(?<=://)[^/\s]*@"


class Target(NamedTuple):
    """Its text has a line for each of the rule's `labels`. It lasts while the files at `place` keep their bytes."""

    rule: Verb
    place: str

    @property
    def key(self) -> str:
        return points_at.key_of(self.rule.name, self.place)

    @property
    def slug(self) -> str:
        return f"{self.rule.name}@{seal((self.place,))[:12]}"

    @property
    def title(self) -> str:
        is_usual = os.path.expanduser(self.rule.text("usual_place")) == self.place
        return self.rule.name if is_usual else f"{self.rule.name} of {self.place}"

    @property
    def details(self) -> dict[str, Any]:
        source = {"kind": KIND, "name": self.rule.name, "place": self.place}
        return {"source": source, "syntax": "plain", "global": True}

    @property
    def commands(self) -> Sequence[str]:
        return ()

    @property
    def max_age(self) -> None:
        return None

    @property
    def switches(self) -> list[str]:
        return [*self.rule.spec.get("selected_by", ()), *self.rule.spec.get("switched_by", ())]

    def state(self, key: bytes) -> str:
        """With the rule, so that a release which asks another way does ask."""
        held = [(path, fingerprint(data, key)) for path, data in self._contents().items()]
        return seal((self.rule.spec, held))

    def run(self, timeout: float) -> str:
        printed = self._ask(timeout) if self._contents() else ""
        values = re.sub(_LOGIN, "", printed).strip().split("\n")
        values = [value or self.rule.text("unset") or "(none)" for value in values]
        return "".join(
            f"{label}: {value}\n" for label, value in zip(self.rule.spec["labels"], values, strict=False)
        )

    def gates(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], changed: Sequence[str]) -> bool:
        aim = points_at.aim(argv, cwd, env, is_located=True)
        if aim is None or aim.key != self.key or aim.names("named_by"):
            return False
        is_only_last = [line.partition(": ")[0] for line in changed] == self.rule.spec["labels"][-1:]
        return not (is_only_last and aim.names("last_named_by"))

    def _contents(self) -> dict[str, bytes]:
        """Of the files that exist. With none, nothing has been chosen, and there is no need to ask."""
        paths, found = self.place.split(os.pathsep), {}
        if patterns := self.rule.words("files"):
            paths = [path for pattern in patterns for path in globs.expand(self.place, pattern)]
        for path in paths:
            try:
                found[path] = inputs.read(path)
            except (FileNotFoundError, NotADirectoryError, files.NotRegular):  # Asking would drain a pipe.
                continue
            except OSError:  # The tool will say so.
                found[path] = b"\0"
        return found

    def _ask(self, timeout: float) -> str:
        """In the home folder, so that no repository chooses the program, by PATH or through a version manager."""
        rule = self.rule
        if not points_at.may_ask(rule, self.place):
            raise NoOutput(f"it is not asked about {self.place}, which is not its folder for this process")
        naming = {*rule.words("named_by"), *rule.words("last_named_by")}
        env = {name: value for name, value in os.environ.items() if f"${name}" not in naming}
        env["PATH"] = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
        env |= {**rule.spec.get("env", {}), rule.words("place")[0].removeprefix("$"): self.place}
        program = next(filter(None, (unshimmed(name, env) for name in rule.words("programs"))), None)
        if program is None:
            raise NoOutput(f"there is no {' or '.join(rule.words('programs'))} on PATH to ask")
        try:
            return process.output_of([program, *rule.spec["ask"]], os.path.expanduser("~"), env, timeout)
        except NoOutput as error:
            raise NoOutput(str(error).replace("its command", f"asking {program}")) from None


def of_document(data_dir: str, document: Document) -> Target:
    source = document.described.get("source", {})
    rule = points_at.rule_named(str(source.get("name")))
    if rule is None:
        raise NoOutput("no rule file says how to ask for it. Upgrade kronicle")
    return Target(rule, str(source.get("place")))


def named(data_dir: str, name: str, cwd: str) -> Target | None:
    rule = points_at.rule_named(name)
    return Target(rule, points_at.without_flags(rule, cwd, os.environ).place) if rule else None


def relied_on(data_dir: str, relied: Iterable[Reliance]) -> list[Target]:
    found = []
    for item in relied:
        if item.document.is_output and item.document.source_kind == KIND:
            with suppress(NoOutput):  # A check names it.
                found.append(of_document(data_dir, item.document))
    return found


def of_aim(aim: points_at.Aim) -> Target:
    rule = points_at.rule_named(aim.rule.name)
    assert rule
    return Target(rule, aim.place)
