from tests.release.surface import HERE, surface


def test_every_released_flag_json_field_and_mcp_field_is_still_there(sandbox):
    released = {line for path in HERE.glob("surface-*.txt") for line in path.read_text().splitlines()}
    assert "json pulse exit 77 .pending[].diff is string" in released
    assert sorted(released - surface(sandbox)) == []
