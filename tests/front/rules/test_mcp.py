"""MCP tools, judged by their names. Both tables are model-labelled."""

import json
from pathlib import Path

import pytest

from kronicle_shims.front.rules import mcp


def label(call, world=(), local=()):
    return mcp.judge(f"mcp:{call}", "/", world, local)[0]


def cases(name):
    rows = map(json.loads, Path(__file__).with_name(name).read_text().splitlines())
    return {f"{row['server']}/{row['tool']}": row["class"] for row in rows}


def test_each_common_call_has_its_class():
    expected = cases("mcp-calls.jsonl")
    assert {call: label(call) for call in expected} == expected


def test_of_a_wider_sample_no_write_is_missed_and_few_reads_are_checked():
    expected = cases("mcp-more.jsonl")
    checked = {call for call in expected if label(call) != "local"}
    reads = {call for call in expected if expected[call] == "local"}
    assert expected.keys() - reads <= checked
    assert len(reads & checked) <= len(reads) / 10


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("ci/get_deploy_status", "local"),
        ("ci/release_get", "local"),
        ("ci/deploy_status", "local"),
        ("ci/deploy_docs", "unsure"),
        ("code/merge_changes", "unsure"),
        ("models/listmodels", "local"),
        ("metrics/execute_range_query", "local"),
        ("ci/get_last_update", "local"),
        ("ci/get_users_and_groups", "local"),
        ("ci/get_or_create_label", "world"),
        ("ci/search_index_delete", "world"),
        ("mail/mark_as_read", "world"),
        ("deploy-bot/deploy_bot_status", "local"),
        ("deploy/deploy_app", "world"),
        ("plugin_tools_playwright/browser_click", "local"),
        ("s3-files/write_file", "world"),
        ("mcp-server-time/set_zone", "local"),
        ("time-tracker/start_timer", "world"),
        ("git/git_commit", "local"),
        ("git/git_push", "world"),
        ("unknown/write_file", "unsure"),
        ("postgres/query", "unsure"),
        ("social/post_status", "unsure"),
        ("wiki/frobnicate", "unsure"),
        ("", "unsure"),
    ],
)
def test_a_name_is_read_as_a_phrase(call, expected):
    assert label(call) == expected


@pytest.mark.parametrize(
    ("pattern", "call", "expected"),
    [
        ("wiki", "wiki/put_page", True),
        ("*", "wiki/put_page", True),
        ("*/put_*", "wiki/put_page", True),
        ("Wiki/*_page", "wiki/put_page", True),
        ("my-wiki/put-page", "my_wiki/put_page", True),
        ("my_wiki/put_*", "my/wiki_put_page", True),
        ("wiki/put", "wiki/put_page", False),
        ("db/*", "db-prod/drop", False),
        ("*/put_*", "wiki/get_put_log", False),
        ("wiki/a*a", "wiki/a", False),
    ],
)
def test_a_pattern_names_a_server_and_its_tools(pattern, call, expected):
    assert mcp.matches(f"mcp:{pattern}", f"mcp:{call}") == expected


def test_the_closer_pattern_wins_and_no_wide_one_stops_kronicles_own_server():
    world, local = ["mcp:*", "mcp:db/drop"], ["mcp:db"]
    calls = ["wiki/get_page", "db/execute", "db/drop", "kronicle/read"]
    assert [label(call, world, local) for call in calls] == ["world", "local", "world", "local"]
