"""What must hold for every metric in the catalogue."""

import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from confmat.matrix import ConfusionMatrix
from confmat.metrics import CATALOGUE, Evidence, available, baseline, find_metric, interval, measure
from confmat.structs import replace
from tests.core.metrics.rows import Rows, rows, table, value

pytestmark = pytest.mark.filterwarnings("error")


def ids(words):
    return set(words.split())


def averages(rates, kinds="macro micro weighted"):
    return {f"{kind}_{rate}" for kind in kinds.split() for rate in rates.split()}


ZERO_BY_CHANCE = ids("mcc kappa informedness markedness linear_kappa quadratic_kappa cramers_v")
ONE_WHEN_PERFECT = (
    ZERO_BY_CHANCE
    | ids("precision recall specificity npv f1 f2 f0.5 jaccard g_mean fowlkes_mallows accuracy balanced_accuracy")
    | ids("scott_pi gwet_ac1 roc_auc average_precision top_2_accuracy top_3_accuracy top_5_accuracy")
    | averages("precision recall f1 jaccard", "macro micro weighted samples")
    | averages("specificity npv")
)
ZERO_WHEN_PERFECT = ids(
    "error_rate hamming_loss fpr fnr fdr for lr_negative brier log_loss calibration_error classwise_calibration_error"
)
DEPENDS_ON_N = ids("krippendorff_alpha accuracy_exact_low accuracy_exact_high accuracy_p_value mcnemar_p_value")
NO_FIXED_BEST = ids(
    "lr_positive diagnostic_odds_ratio lift prevalence detection_rate detection_prevalence no_information_rate"
    " selection_rate"
    " mutual_information calibration_slope observed_over_expected"
)
OF_ENTITIES = ids("entity_precision entity_recall entity_f1")
"""They read sequences of tags, and no cells. tests/core/analysis/test_entities.py has their oracle and invariants."""
READS_LABEL_VALUES = ids("linear_kappa quadratic_kappa")
BREAKS_TIES_BY_COLUMN = ids(
    "top_2_accuracy top_3_accuracy top_5_accuracy calibration_error calibration_slope observed_over_expected"
)


def views(data, positive="1"):
    return data.evidence(positive), data.evidence(), data.as_label_sets()


def assert_same(these, those, skipping=()):
    for one, other in zip(these, those, strict=True):
        for metric in CATALOGUE:
            if metric.id not in skipping:
                assert measure(metric, one).value == pytest.approx(measure(metric, other).value, abs=1e-9), metric


def test_every_metric_is_classified_once():
    classified = [*ONE_WHEN_PERFECT, *ZERO_WHEN_PERFECT, *DEPENDS_ON_N, *NO_FIXED_BEST, *OF_ENTITIES]
    assert sorted(classified) == sorted(metric.id for metric in CATALOGUE)


@given(rows(blanks=True))
def test_row_order_does_not_matter(data):
    assert_same(views(data), views(data.taking(np.random.default_rng(0).permutation(len(data.actual)))))


@given(rows(blanks=True))
def test_names_and_order_of_labels_do_not_matter(data):
    last = len(data.labels) - 1
    labels = tuple(f"[{label}]" for label in reversed(data.labels))
    predicted = np.where(data.predicted > last, data.predicted, last - data.predicted)
    renamed = Rows(labels, last - data.actual, predicted, data.weights, data.chances[:, ::-1], owner=0)
    assert_same(views(data)[:2], views(renamed, "[1]")[:2], READS_LABEL_VALUES | BREAKS_TIES_BY_COLUMN)


@settings(max_examples=20)
@given(rows(weights=("whole",), blanks=True))
def test_whole_weights_are_repeats_even_for_intervals(data):
    repeated = data.taking(np.repeat(np.arange(len(data.actual)), data.weights.astype(int)))
    repeated = replace(repeated, weights=np.ones(len(repeated.actual)))
    assert_same(views(data), views(repeated))
    for one, other in zip(views(data), views(repeated), strict=True):
        for metric in available(one):
            assert interval(metric, one) == pytest.approx(interval(metric, other), abs=1e-7), metric


@given(rows(blanks=True))
def test_the_scale_of_the_weights_does_not_matter(data):
    assert_same(views(data), views(replace(data, weights=data.weights * 1e10)), DEPENDS_ON_N)


@given(rows(blanks=True))
def test_values_are_in_range_before_clipping_and_inside_their_intervals(data):
    for evidence in views(data):
        for metric in available(evidence):
            found, bounds = measure(metric, evidence), interval(metric, evidence)
            assert (found.value is None) != (found.undefined is None)
            assert metric.worked(evidence)
            assert baseline(metric, evidence) is None or math.isfinite(baseline(metric, evidence))
            if found.value is not None:
                assert metric.low - 1e-9 <= metric.compute(evidence) <= metric.high + 1e-9, metric
            else:
                assert "too far apart" not in found.undefined, metric
            if bounds is not None and found.value is None:
                assert 0 < bounds[0] < bounds[1] == metric.high == math.inf, metric
            elif bounds is not None:
                assert metric.low <= bounds[0] <= found.value <= bounds[1] <= metric.high, metric


@given(rows(full=True))
def test_perfect_is_exact(data):
    perfect = replace(data, predicted=data.actual, chances=np.eye(len(data.labels))[data.actual])
    for evidence in views(perfect)[:2] + views(perfect)[2:] * (len(data.labels) > 2):
        for metric in available(evidence):
            if metric.id in ONE_WHEN_PERFECT | ZERO_WHEN_PERFECT:
                assert measure(metric, evidence).value == (metric.id in ONE_WHEN_PERFECT), metric
                assert metric.higher_is_better == (metric.id in ONE_WHEN_PERFECT)


@pytest.mark.parametrize("scale", [1, 0.1, 1e10 + 7])
@pytest.mark.parametrize("classes", [2, 3, 6])
def test_chance_is_exactly_zero(classes, scale):
    random = np.random.default_rng(classes)
    for _ in range(20):
        counts = np.outer(random.integers(1, 99, classes), random.integers(1, 99, classes)) * scale
        evidence = Evidence(ConfusionMatrix.from_dense("012345"[:classes], counts), "1")
        assert {name for name in ZERO_BY_CHANCE | {"mutual_information"} if value(name, evidence) != 0} == set()


@pytest.mark.parametrize("blanks", [0, 15])
def test_declared_dependence_on_the_positive_class_is_true(blanks):
    random = np.random.default_rng(1)
    actual, chances = (random.random(200) < 0.3).astype(int), random.dirichlet((1, 1), 200)
    predicted = np.where(random.random(200) < 0.7, actual, 1)
    predicted[:30], predicted[:blanks] = 0, 2
    data = Rows(("0", "1"), actual, predicted, np.ones(200), chances)
    one, other = data.evidence("1"), data.evidence("0")
    for metric in available(one):
        moves = measure(metric, one).value != pytest.approx(measure(metric, other).value)
        assert metric.depends_on_positive(one) == metric.depends_on_positive(other) == moves, metric
        if not moves:
            assert interval(metric, one) == pytest.approx(interval(metric, other)), metric


def test_with_more_classes_whatever_needs_a_positive_class_depends_on_it():
    random = np.random.default_rng(2)
    data = Rows(("0", "1", "2"), *random.integers(0, 3, (2, 300)), np.ones(300), random.dirichlet((1, 1, 1), 300))
    for metric in available(data.evidence("0")):
        moves = len({measure(metric, data.evidence(label)).value for label in data.labels}) > 1
        assert metric.depends_on_positive(data.evidence("0")) == moves, metric


@pytest.mark.parametrize(
    "metric", [each for each in CATALOGUE if not each.needs_scores and each.id not in OF_ENTITIES], ids=repr
)
def test_declared_cells_are_the_ones_that_move_it(metric):
    counts, cells = {"tp": 28, "fn": 11, "fp": 7, "tn": 52}, metric.numerator | metric.denominator
    assert cells
    assert cells <= ({"TP", "FN", "FP", "TN"} if metric.needs_positive else {"correct", "error"})
    for name in counts if metric in available(table(**counts)) else ():
        moves = value(metric.id, table(**counts)) != value(metric.id, table(**{**counts, name: counts[name] + 1}))
        assert moves == bool(cells & {name.upper(), "correct" if name[0] == "t" else "error"}), name


@settings(max_examples=15)
@given(rows(weights=("whole",), blanks=True, full=True))
def test_worked_formulas_come_to_the_value(data):
    checked = 0
    for evidence in views(data):
        for metric in available(evidence):
            found, worked = measure(metric, evidence).value, metric.worked(evidence)
            if found is not None and not re.search("[a-z…]", worked):
                python = worked.translate(str.maketrans({"×": "*", "−": "-", "√": "sqrt", ",": ""}))
                assert eval(python, {"sqrt": math.sqrt}) == pytest.approx(found, abs=0.02, rel=0.005), (metric, worked)
                checked += 1
    assert checked > 60


@settings(max_examples=25)
@given(st.booleans().flatmap(lambda blanks: rows(classes=(2, 4), weights=("whole",), blanks=blanks, full=True)))
def test_the_shortcut_for_one_row_more_or_less_equals_recounting(data):
    for view in (lambda each: each.evidence("1"), Rows.as_label_sets):
        evidence = view(data)
        for added in (-1, 2):
            weights = data.weights + added * (np.arange(len(data.weights)) == 0)
            recounted = view(replace(data, weights=weights))
            for metric in available(evidence):
                quick = metric.with_added_rows(evidence, data.actual[:1], data.predicted[:1], added)
                if quick is not None and measure(metric, evidence).value is not None:
                    assert quick[0] == pytest.approx(metric.compute(recounted), nan_ok=True, abs=1e-9), metric


@pytest.mark.parametrize(
    "matrix",
    [
        ConfusionMatrix.from_cells([], []),
        ConfusionMatrix.from_cells(["1", "2"], []),
        ConfusionMatrix.from_cells(["1"], [("1", "1", 1)]),
        ConfusionMatrix.from_cells(["1"], [("1", None, 3)]),
        ConfusionMatrix.from_cells(["1", "2"], [("1", "2", 1)]),
        ConfusionMatrix.from_dense(["1", "2"], [[1e15, 1], [1, 1]]),
        ConfusionMatrix.from_dense(["1", "2"], [[1e15, 1e15], [1e15, 1e15]]),
        ConfusionMatrix.from_dense(["1", "2", "3"], [[1e15, 1e-9, 0], [0, 0.5, 0], [1e-9, 0, 0]]),
    ],
)
def test_degenerate_matrices_give_a_number_or_a_reason(matrix):
    for positive in (None, *matrix.labels):
        evidence = Evidence(matrix, positive)
        for metric in CATALOGUE:
            found = measure(metric, evidence)
            numbers = [
                found.value,
                baseline(metric, evidence),
                *(interval(metric, evidence) or ())[: 1 if found.value is None else 2],
            ]
            assert all(number is None or (type(number) is float and math.isfinite(number)) for number in numbers)
            assert found.value is not None or found.undefined.endswith(".")
            assert metric.worked(evidence)


@pytest.mark.parametrize("metric", CATALOGUE, ids=repr)
def test_declarations_are_complete(metric):
    assert len(metric.short_name) <= 20
    for name in (metric.id, metric.name, metric.short_name, *metric.synonyms):
        assert find_metric(name) is find_metric(name.upper()) is metric
    for sentence in (metric.meaning, metric.ignores, metric.use_when, metric.gamed_by):
        assert re.fullmatch(r"[A-Z][^{}]+\.", sentence)
        assert ". " not in sentence
