import pytest

from tests.support.ledgers import with_stale_and_fresh_readers


@pytest.fixture
def used(project):
    return with_stale_and_fresh_readers(project)
