"""Scoring recall on a model-labelled table of facts, some of them with a question in other words."""

from pathlib import Path

from kronicle_shims.front.identity import Caller
from kronicle_shims.memory.facts.remember import remember
from kronicle_shims.memory.recall.query import recall
from kronicle_shims.memory.session import Session

TABLES = Path(__file__).parents[1] / "memory"


def rows(name):
    return [line.split("\t") for line in (TABLES / f"reworded_{name}.tsv").read_text().splitlines()]


def store(workspace, cwd, name):
    for fact, *_ in rows(name):
        remember(Session(workspace, Caller(["writer"]), cwd), fact, "handbook")


def in_top_three(workspace, cwd, name):
    """For each question, whether its fact is among the first three of the hits and the related blocks."""
    found = []
    for fact, question in (row for row in rows(name) if row[1:]):
        result = recall(Session(workspace, Caller(["asker"]), cwd), question).result
        assert result["warnings"] == []
        found.append(fact in [each["content"] for each in (*result["hits"], *result["related"])][:3])
    return found
