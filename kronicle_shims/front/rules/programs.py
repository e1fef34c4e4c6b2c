"""A program without rules is judged by its name and its first verbs. The lists are in names.json."""

from __future__ import annotations

from kronicle_shims.front.rules.scripts import any_in, parts, sounds_world_changing
from kronicle_shims.front.rules.table import (
    LOCAL,
    UNSURE,
    WORLD,
    has_rules,
    is_verb,
    names,
    program_of_package,
    tool_name,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# What a verb means. Each has its lists in names.json.
_READS, _WORKS, _SHIPS, _WRITES, _ACTS = "reads", "works", "ships", "writes", "acts"
_MAY_READ = "may read"  # `proxy-status` does, but the `run_list` of `run_list add` is a noun.
_FIRST = 4  # So many verbs are looked at.


def usual_name(program: str) -> str:
    """The command that `wrangler@4`, `@railway/cli`, `python3.12` or `docker-compose` stands for."""
    name = tool_name(program).partition("@")[0].partition("=")[0].partition("[")[0]
    if name == "cli" and program.startswith("@"):
        name = program[1:].partition("/")[0]
    unnumbered = name.rstrip("0123456789.")
    return program_of_package(unnumbered if unnumbered != name and has_rules(unnumbered) else name)


def is_plain(program: str) -> bool:
    """Whether it stays on this machine, whatever its words are."""
    lists = ("reading_programs", "file_programs", "local_programs")
    return any_in([tool_name(program)], *lists) and not _is_script(program)


def judge(argv: Sequence[str], env: Mapping[str, str]) -> tuple[str, str]:
    """The class, and what decided it."""
    program, words = argv[0], _own_words(argv)
    is_builder = any_in([_stem(program)], "build_programs")
    is_script = _is_script(program) and not is_builder and not _is_client(program)
    otherwise = (LOCAL, "verb") if is_builder else (UNSURE, "no-rules")
    verbs = _first_verbs(words)
    # A project's own script may never look at its flags.
    if any_in(words, "dry_run_flags") or (any_in(words, "help_flags") and not is_script):
        return otherwise
    if verbs and _meaning(verbs[0]) == _READS:
        return otherwise
    is_far = names_far(words, env)
    if not is_builder and _is_named_for_the_world(program, is_far):
        return WORLD, "name"
    if is_builder or is_script:
        found = _deciding(verbs, (_SHIPS, _WRITES) if is_far else (_SHIPS,), may_work=False)
    else:
        found = _deciding(verbs, (_SHIPS, _WRITES, _ACTS), may_work=True)
    flags = [word.partition("=")[0] for word in words]
    is_client = _is_client(program) or (any_in(flags, "client_flags") and not is_script and not is_builder)
    if found == WORLD or (not found and is_client and _asks_something(words, verbs)):
        return WORLD, "verb"
    return (WORLD, "flag") if not found and any_in(words, "world_flags") else otherwise


def names_far(words: Sequence[str], env: Mapping[str, str]) -> bool:
    """`prod`, `--env=staging` or `s3://shop`, or a variable such as `RAILS_ENV=production`."""
    places = [word.lstrip("-").rpartition("=")[2].partition(":")[0] for word in words]
    return any_in([*places, *(env.get(name, "") for name in names("place_variables"))], "far_parts")


def only_reads(argv: Sequence[str]) -> bool:
    """Whether it leaves even its own machine as it was."""
    name = tool_name(argv[0])
    if _is_script(argv[0]) or name in names("file_programs"):
        return False
    if name in names("reading_programs") or name in ("curl", "find"):
        flags = [entry.partition(":")[2] for entry in names("writing_flags") if entry.startswith(f"{name}:")]
        return not any(_is_flag(word, flag) for word in argv[1:] for flag in flags)
    first = next((verb for verb in _first_verbs(_own_words(argv)) if _meaning(verb)), "")
    reads = _meaning(first) in (_READS, _MAY_READ) and not any_in(parts(first), "fetching_verbs")
    return reads or list(argv[1:]) in (["--version"], ["--help"])


def carried_command(argv: Sequence[str]) -> list[str]:
    """What it may be a launcher for: `doppler run -- ./deploy.sh`, `retry 3 git push`."""
    if "--" in argv:
        return list(argv[argv.index("--") + 1 :])
    for at, word in enumerate(argv[1 : 2 * _FIRST], 1):
        if _meaning(word) == _READS:
            break
        if is_verb(word) and has_rules(word) and argv[at + 1 :]:
            return list(argv[at:])
    return []


def _is_flag(word: str, flag: str) -> bool:
    is_cluster = len(flag) == len("-x") and word.startswith("-") and not word.startswith("--")
    return flag[1] in word if is_cluster else word.startswith(flag)


def _own_words(argv: Sequence[str]) -> Sequence[str]:
    return argv[1 : argv.index("--", 1)] if "--" in argv[1:] else argv[1:]


def _is_script(program: str) -> bool:
    """`./test` is the project's own, whatever its name."""
    *folders, name = program.replace("\\", "/").split("/")
    is_installed = not folders or folders[-1] in ("bin", ".bin", "sbin", "Scripts") or program[0] == "@"
    return not is_installed or "." in tool_name(name)[1:]


def _stem(program: str) -> str:
    return tool_name(program).removesuffix(".sh")


def _is_client(program: str) -> bool:
    return _stem(program) in names("service_clients") or (
        _stem(program).endswith("ctl") and not _is_script(program)
    )


def _is_named_for_the_world(program: str, is_far: bool) -> bool:
    *folders, name = program.replace("\\", "/").split("/")
    stem = name.rpartition(".")[0] if name.lower().endswith(tuple(names("script_endings"))) else name
    own = parts(stem)
    # The name of `deploy/run.sh` says nothing. `target/release/main` is no script.
    if stem != name and folders and all(any_in([part], "empty_parts", "far_parts") for part in own):
        stem = f"{folders[-1]}/{stem}"
    writes_far = is_far and any_in(own, "writing_verbs") and _is_script(program)
    return sounds_world_changing(f"{stem} prod" if writes_far else stem)


def _first_verbs(words: Sequence[str]) -> list[str]:
    """Paths, sentences and most of what may be a flag's value are left out, as in `-c release`."""
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if is_verb(word) and not _may_be_value(before, word)][:_FIRST]


def _may_be_value(before: str, word: str) -> bool:
    if not before.startswith("-") or "=" in before:
        return False
    if before in names("valued_flags") or word == "release":
        return True
    lists = ("world_parts", "likely_parts", "writing_verbs", "reading_verbs")
    return ":" not in word and not any_in(parts(word)[:1], *lists)


def _deciding(verbs: Sequence[str], counted: Sequence[str], *, may_work: bool) -> str:
    """The class that the first telling verb gives, if there is one."""
    for at, verb in enumerate(verbs):
        meaning = _meaning(verb)
        if meaning == _READS or (meaning == _WORKS and may_work and at == 0):
            return LOCAL
        # Alone, `run` and `install` are what any program does. After a noun, they manage something.
        if meaning in counted and (meaning != _ACTS or at > 0):
            is_noun = any_in(verbs[at + 1 : at + 2], "listing_verbs")  # As in `release list`.
            return LOCAL if is_noun else WORLD
    return LOCAL if _MAY_READ in map(_meaning, verbs) else ""


def _asks_something(words: Sequence[str], verbs: Sequence[str]) -> bool:
    """To a service's client, every request that is not known to be harmless is a write."""
    flags = [word.lstrip("-") for word in words if word.startswith("--")]
    # A noun in the plural lists them, as in `cf apps`. After a verb such as `start`, it is a name.
    if not words or (list(words) == verbs and words[-1].endswith("s") and not any(map(_meaning, verbs))):
        return False
    return not any_in(verbs, "working_verbs") and not any_in(flags, "listing_verbs")


def _meaning(verb: str) -> str:
    words = parts(verb)
    if any_in(words[:1], "reading_verbs", "fetching_verbs") or (
        ":" in verb and any_in(words[-1:], "reading_verbs")
    ):
        return _READS
    task = verb.rpartition(":")[2] if verb.startswith(":") else verb  # Gradle's `:app:assembleRelease`.
    if sounds_world_changing(task) and verb not in names("world_names"):
        return _SHIPS
    if any_in(words[:1], "writing_verbs"):
        return _WRITES
    if any_in(words[-1:], "reading_verbs"):
        return _MAY_READ
    if any_in(words[-1:], "writing_verbs"):
        return _WRITES
    return _WORKS if verb in names("working_verbs") else _ACTS if verb in names("acting_verbs") else ""
