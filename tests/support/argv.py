"""Seeded command lines, made of a tool's own verbs and flags in tricky orders and spellings."""

import random

from kronicle_shims.front.rules.table import load_tool
from kronicle_shims.shims.fastpath import fast_path

FLAG_KEYS = ("valued", "valued_unless_flag", "optional", "switches", "help", "local_if", "world_if")
ODD = ["", " ", "--", "-", "*", "?", "=", "x", "a b", "true", "false", "none", "a/b", "+x", "-x", "--x", "é"]
SCRIPTS = ["build", "test", "deploy", "deploy:eu", "release", "X=1"]


def generate(tool, seed, count):
    """`count` argument lists for `tool`, without its name."""
    chance = random.Random(f"{tool} {seed}")
    routes = list(_routes(load_tool(tool), [], []))
    tricky = [route for route in routes if not route[2]]
    fast = fast_path(tool)
    skipped = [*fast.skip, *fast.skip_with_value, *fast.skip_prefixes] or ["-x"]
    lines = []
    for _ in range(count):
        verbs, flags, _ = chance.choice(chance.choice([routes, tricky]))
        decoys = [*chance.choice(routes)[0], *chance.choice(tricky)[0], *chance.sample(SCRIPTS, 2)]
        words = []
        for index, verb in enumerate([*verbs, None]):
            for _ in range(chance.choice([0, 0, 1, 2] if index == 0 or verb is None else [0, 0, 0, 1])):
                pool = skipped if index == 0 and chance.random() < 0.7 else flags
                words += _noise(chance, pool, decoys)
            if verb is not None:
                words.append(_misspell(chance, verb) if chance.random() < 0.1 else verb)
        lines.append(words + chance.sample(decoys, chance.choice([0, 0, 1, 2])))
    return lines


def passes(fast, words, env=None):
    """What every script does with a FastPath: is this certainly local?"""
    if any((env or {}).get(name) for name in fast.unless_env):
        return False
    words = list(words)
    while words:
        word = words.pop(0)
        if word in fast.skip_with_value:
            del words[:1]
        elif word not in fast.skip and not word.startswith(fast.skip_prefixes):
            return word in fast.verbs or ((word, words[0]) in fast.pairs if words else word in fast.last)
    return fast.bare


def _routes(verb, path, flags):
    flags = flags + [flag for key in FLAG_KEYS for flag in verb.words(key)]
    yield path, flags, verb.is_always_local()
    for spellings, child in verb.children():
        for spelling in spellings:
            yield from _routes(child, [*path, spelling], flags)


def _noise(chance, flags, decoys):
    flag, other = chance.choice(flags), chance.choice(flags)
    value = chance.choice(chance.choice([decoys, decoys, ODD, flags]))
    return chance.choice(
        [
            [flag],
            [flag],
            [flag, value],
            [flag, value],
            [flag, value],
            [f"{flag}={value}"],
            [flag + value],
            [flag + other.lstrip("-")],
            ["--no-" + flag.lstrip("-")],
            [_misspell(chance, flag)],
            [chance.choice(ODD)],
        ]
    )


def _misspell(chance, word):
    return chance.choice([word[:-1], word[1:], word.upper(), word + "x", word + " ", f"{word} {word}"])
