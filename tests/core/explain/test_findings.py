import pandas as pd
import pytest

import confmat
from confmat.analysis.findings import findings_of
from confmat.analysis.slices import slice_by
from confmat.explain.notes import cell_note
from confmat.metrics import find_metric, measure


def frame(*cells, **columns):
    rows = [(actual, predicted) for actual, predicted, count in cells for _ in range(count)]
    return pd.DataFrame(rows, columns=["actual", "predicted"]).assign(**columns)


def ids(results):
    return {finding.id for finding in findings_of(results)}


def test_swapped_labels_need_enough_independent_rows():
    few = frame(("a", "b", 2), ("b", "a", 2), ("a", "a", 1))
    assert "worse-than-chance" not in ids(confmat.evaluate(few))
    assert "worse-than-chance" not in ids(confmat.evaluate(few.assign(sample_weight=100)))
    assert "worse-than-chance" in ids(confmat.evaluate(pd.concat([few] * 6, ignore_index=True)))


def test_labels_that_are_off_by_one_among_many_classes_are_swapped():
    assert "worse-than-chance" in ids(confmat.evaluate(frame(*((at, (at + 1) % 50, 20) for at in range(50)))))


def test_a_filter_to_the_errors_is_no_swap_but_a_swapped_site_is():
    good = frame(("a", "a", 80), ("b", "b", 80), ("a", "b", 20), ("b", "a", 20), site="x")
    swapped = frame(("a", "a", 2), ("b", "b", 2), ("a", "b", 20), ("b", "a", 20), site="y")
    results = confmat.evaluate(pd.concat([good, swapped], ignore_index=True))
    assert "worse-than-chance" not in ids(results.filter("actual <> predicted"))
    assert "worse-than-chance" not in ids(results.filter("actual <> predicted OR site = 'y'"))
    assert "worse-than-chance" in ids(results.filter("site = 'y'"))


def test_heavy_weights_do_not_hide_a_small_sample():
    results = confmat.evaluate(frame(("a", "a", 18), ("b", "b", 18), ("a", "b", 4), sample_weight=250))
    assert "worth only about 40 independent ones" in str(findings_of(results))


def test_the_classes_of_four_counts_are_not_invented():
    assert "unknown-predictions" not in ids(confmat.evaluate(counts={"tp": 0, "fn": 20, "fp": 0, "tn": 0}))


def test_listed_labels_bound_the_averages_also_in_a_saved_report(tmp_path):
    rows = frame(("yes", "yes", 4), ("no", "no", 4), ("yes", "perhaps", 1), ("no", "unsure", 1))
    assert confmat.evaluate(rows).value("macro_f1") == pytest.approx(4 / 9)
    results = confmat.evaluate(rows, labels=["no", "yes"])
    assert results.value("macro_f1") == pytest.approx(8 / 9)
    assert "averages run over the listed classes" in str(findings_of(results))
    results.save(tmp_path / "report.json")
    assert confmat.evaluate(tmp_path / "report.json").value("macro_f1") == pytest.approx(8 / 9)


def test_listed_labels_bound_the_averages_after_a_merge_but_are_no_scale(tmp_path):
    rows = frame(("low", "low", 2), ("mid", "mid", 4), ("high", "high", 2), ("mid", "unsure", 1), ("low", "perhaps", 1))
    merged = confmat.evaluate(rows, labels=["low", "mid", "high"]).merged({"low": "ends", "high": "ends"})
    merged.save(tmp_path / "report.json")
    for results in (merged, confmat.evaluate(tmp_path / "report.json")):
        assert results.value("macro_f1") == pytest.approx(8 / 9)
    clean = confmat.evaluate(rows[:8], labels=["low", "mid", "high"]).merged({"low": "ends", "high": "ends"})
    clean.save(tmp_path / "clean.json")
    assert clean.value("linear_kappa") is confmat.evaluate(tmp_path / "clean.json").value("linear_kappa") is None


def test_a_slice_averages_over_its_own_true_classes():
    rows = [frame(("a", "a", 9), ("a", "c", 1), ("b", "b", 10), site="x"), frame(("c", "c", 10), site="y")]
    part = slice_by(confmat.evaluate(pd.concat(rows, ignore_index=True)), "site").slices[0]
    assert measure(find_metric("macro_recall"), part.evidence).value == pytest.approx(0.95)


def test_an_empty_cell_has_no_rows_that_lower_the_recall():
    evidence = confmat.evaluate(frame(("a", "a", 3), ("b", "b", 3), ("c", "a", 1))).counts_evidence
    assert cell_note(evidence, 0, 1).lines[1][1].startswith("Cases here would lower the recall")
    assert cell_note(evidence, 2, 0).lines[1][1].startswith("They lower the recall")
