import pytest

from confmat.reading.table import source, table

pytest.register_assert_rewrite("tests.core.reading.cases")

READ_BOTH_WAYS = {"test_delimited", "test_footers", "test_hand_written", "test_scores", "test_stray_quotes"}


def pytest_generate_tests(metafunc):
    if metafunc.module.__name__.rpartition(".")[2] in READ_BOTH_WAYS:
        metafunc.parametrize("reader", ["python", "duckdb"], indirect=True, scope="module")


@pytest.fixture(autouse=True, scope="module")
def reader(request):
    """A small file is read in Python. Under "duckdb" it is scanned, as a larger one would be."""
    with pytest.MonkeyPatch.context() as patch:
        if getattr(request, "param", None) == "duckdb":
            patch.setattr(source, "HELD_CHARACTERS", 0)
            patch.setattr(table, "HELD_CHARACTERS", 0)
        yield
