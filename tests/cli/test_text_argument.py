import pytest


@pytest.fixture(params=["remember", "correct", "supersede"])
def store_text(request, project):
    first = (
        ["put", "db", "-"] if request.param == "supersede" else ["remember", "-", "--source=a", "--key=db"]
    )
    project.kronicle(*first, input="The primary is db-2\n").ok()
    [hit] = project.kronicle("recall", "primary", "--json").ok().json["hits"]
    words = {
        "remember": ["--source=b", "--key=db"],
        "correct": ["--source=b", "db"],
        "supersede": ["--reason=b", hit["block_id"]],
    }
    return lambda text, **options: project.kronicle(request.param, *words[request.param], text, **options)


def stored(project):
    return [hit["content"] for hit in project.kronicle("recall", "primary", "--json").ok().json["hits"]]


def test_a_dash_is_stdin_however_it_was_saved(project, store_text):
    assert store_text("-", input="").exit_code != 0
    store_text("-", input="\ufeffThe primary\r\nis db-3\r\n").ok()
    assert stored(project) == ["The primary\nis db-3"]


def test_the_name_of_a_file_is_refused_and_can_be_piped_in(project, store_text):
    project.write("primary.md", "The primary is db-3\n")
    refused = store_text("primary.md")
    assert refused.exit_code == 2 and "- < primary.md" in refused.stderr
    assert stored(project) == ["The primary is db-2"]
    store_text("-", input="primary.md\n").ok()
    assert stored(project) == ["primary.md"]
