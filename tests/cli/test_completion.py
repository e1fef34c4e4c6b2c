import pytest

from tests.support.programs import need


@pytest.mark.parametrize("words", ["read", "history", "impact x --with", "pulse -- kubectl apply -f"])
def test_file_names_are_still_completed(project, words):
    script = f"kronicle completion fish | source; complete --do-complete 'kronicle {words} runb'"
    assert project.run([need("fish"), "-c", script]).ok().stdout.split()[:1] == ["runbook.md"]
