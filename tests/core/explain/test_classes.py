"""What stands out among the classes, and the order of the findings."""

import numpy as np
import pytest

from confmat.analysis.findings import findings_of
from confmat.analysis.results import Results
from confmat.matrix import ConfusionMatrix


def findings(counts, labels="abcdefghij"):
    matrix = ConfusionMatrix.from_dense(list(labels[: len(counts)]), counts)
    return {finding.id: finding.text for finding in findings_of(Results.of_matrix(matrix))}


def even(classes=6, right=180, wrong=4):
    return np.full((classes, classes), wrong) + np.eye(classes, dtype=int) * (right - wrong)


def test_a_weak_class_is_named_with_its_recall():
    counts = even()
    counts[2] = [20, 20, 100, 20, 20, 20]
    assert findings(counts) == {"weak-classes": '"c" is far weaker than the rest: its recall is 0.500, against 0.900.'}


def test_a_confused_pair_comes_with_what_merging_it_would_gain():
    counts = even(right=150)
    counts[0, 1] = counts[1, 0] = 34
    assert findings(counts)["confused-pair"] == (
        '"a" and "b" are taken for each other in 17% of their cases.'
        f" Merging them would raise accuracy from {900 / 1080:.1%} to {968 / 1080:.1%}."
    )


def test_a_confusion_in_one_direction_is_worded_so():
    counts = even()
    counts[3, 1] = 104
    assert findings(counts)["confused-pair"].startswith('"d" is taken for "b" in 34.7% of its cases.')


def test_a_small_class_with_a_few_misses_is_chance():
    counts = even()
    counts[2] = [1, 1, 3, 0, 0, 0]
    assert not {"weak-classes", "confused-pair"} & set(findings(counts))


@pytest.mark.parametrize(("classes", "rows"), [(3, 15), (10, 20), (300, 30)])
def test_classes_that_are_all_alike_seldom_raise_either(classes, rows):
    rng, labels = np.random.default_rng(0), [f"c{place}" for place in range(classes)]
    chances = np.full((classes, classes), 0.3 / (classes - 1))
    np.fill_diagonal(chances, 0.7)
    raised = [
        {"weak-classes", "confused-pair"} & set(findings(rng.multinomial(rows, chances), labels)) for _ in range(60)
    ]
    assert sum(map(bool, raised)) <= 3


def test_the_finding_that_accounts_for_more_errors_comes_first():
    def order(weak, swapped):
        counts = even(10, 900, 10)
        counts[9] = [weak] * 9 + [4 * weak]
        counts[0, 1] = counts[1, 0] = swapped
        return [name for name in findings(counts) if name in ("weak-classes", "confused-pair")]

    assert order(weak=100, swapped=70) == ["weak-classes", "confused-pair"]
    assert order(weak=5, swapped=70) == ["confused-pair", "weak-classes"]


def test_for_labels_0_and_1_the_weak_class_comes_before_the_f1_of_0():
    assert list(findings([[940, 10], [30, 20]], "01")) == ["weak-classes", "imbalanced", "depends-on-positive"]
