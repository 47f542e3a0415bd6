from scripts import metric_table


def test_the_table_in_the_docs_is_current():
    assert metric_table.PAGE.read_text(encoding="utf-8") == metric_table.page(), "run scripts/metric_table.py"
