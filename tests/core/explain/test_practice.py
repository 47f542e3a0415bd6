"""Practice answers, against scikit-learn on the rows that the counts stand for."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from confmat.errors import InputError
from confmat.explain.practice import METRICS, Practice
from confmat.explain.questions import CellQuestion, NamedNumberQuestion, NumberQuestion
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence

CATS = Evidence(ConfusionMatrix.from_dense(("cat", "no cat"), [[283, 117], [73, 527]]), "cat")


def exercise(seed, index, own=None):
    return Practice(seed, own=own).exercise(index)


def rows_of(matrix, positive):
    cells = list(matrix.cells())
    sizes = [cell.size for cell in cells]
    return (np.repeat([cell[side] == positive for cell in cells], sizes) for side in (0, 1))


def by_oracle(name, actual, predicted):
    if name == "specificity":
        return oracle.recall_score(~actual, ~predicted)
    return getattr(oracle, f"{name.lower()}_score")(actual, predicted)


def check(made):
    """The answer is worked out from the words of the question."""
    matrix, question = made.evidence.matrix, made.question
    positive = re.search('positive class is "(.*)"', made.story)[1]
    actual, predicted = rows_of(matrix, positive)
    if isinstance(question, CellQuestion):
        right, said = "true" in made.ask, "positive" in made.ask
        places = [(row, column) for row in (0, 1) for column in (0, 1)]
        wanted = [(row, at) for row, at in places if (row == at) == right and (matrix.labels[at] == positive) == said]
        assert [place for place in places if question.mistake(*place) is None] == wanted
        return
    if isinstance(question, NumberQuestion):
        value = by_oracle(re.search(r"(\w+)\?", made.ask)[1], actual, predicted)
        assert question.mistake(value) is None and question.mistake(value - 0.02) is not None
        assert float(made.solution.rsplit("= ")[-1].rstrip(".")) == pytest.approx(value, abs=0.00051)
        return
    if made.title == "Name the cell":
        truth, answer = re.findall('"(.*?)"', made.ask)
        expected = f"{truth == answer} {'positive' if answer == positive else 'negative'}"
    elif made.title == "Predict the flip":
        name = re.search(r"happens to (\w+)", made.ask)[1]
        change = by_oracle(name, ~actual, ~predicted) - by_oracle(name, actual, predicted)
        expected = "It stays the same" if abs(change) < 1e-12 else "It rises" if change > 0 else "It falls"
    else:
        miss, alarm = map(int, re.findall(r"costs (\d+)", made.story))
        tables = [oracle.confusion_matrix(*rows_of(each, positive), labels=[0, 1]) for each in (matrix, made.rival)]
        first, second = (table[1, 0] * miss + table[0, 1] * alarm for table in tables)
        assert first != second and (tables[0].sum(axis=1) == tables[1].sum(axis=1)).all()
        expected = "Model A" if first < second else "Model B"
    assert [choice.text for choice in question.choices if choice.why_wrong is None] == [expected]


@pytest.mark.parametrize("seed", [0, 7, 2**40])
def test_answers_agree_with_scikit_learn(seed):
    for number in range(40):
        check(exercise(seed, number))


@given(st.lists(st.integers(0, 6), min_size=9, max_size=9), st.sampled_from([2, 3]), st.integers(0, 99))
def test_any_file_can_be_asked_about(counts, size, seed):
    matrix = ConfusionMatrix.from_dense("abc"[:size], np.reshape(counts[: size * size], (size, size)))
    if np.count_nonzero(matrix.actual_totals) < 2:
        with pytest.raises(InputError, match="two true classes"):
            exercise(seed, 0, Evidence(matrix))
        return
    for number in range(4):
        made = exercise(seed, number, Evidence(matrix))
        assert made.evidence.matrix.n == matrix.n
        assert made.evidence.outcomes.tp == matrix.diagonal[matrix.index(made.evidence.positive)]
        check(made)


@pytest.mark.parametrize("metric", METRICS)
def test_a_metric_can_be_the_topic(metric):
    for index in range(4):
        made = Practice(3, (metric,)).exercise(index)
        assert made.metric.id == metric
        check(made)


def test_a_seed_gives_the_counts_that_it_gave_in_the_first_release():
    made = [exercise(7, index) for index in (1, 3, 5)]
    counts = [each.evidence.matrix.counts.tolist() for each in made]
    assert counts == [[130, 20, 29, 21], [26, 4, 12, 13], [34, 16, 5, 25]]
    assert made[1].rival.counts.tolist() == [20, 10, 11, 14] and made[2].metric.id == "specificity"


def test_fractional_weights_are_scaled_to_whole_counts():
    made = exercise(1, 1, Evidence(ConfusionMatrix.from_dense("ab", [[0.25, 0.125], [0.125, 0.5]])))
    assert "scaled" in made.story and sorted(made.evidence.matrix.counts) == [125, 125, 250, 500]


def test_a_question_depends_on_its_seed_and_number_alone():
    def seen(seed, number):
        made = exercise(seed, number)
        return made.story, made.ask, made.solution

    assert [seen(5, number) for number in range(20)] == [seen(5, number) for number in range(19, -1, -1)][::-1]
    assert len({seen(seed, number) for seed in range(5) for number in range(20)}) > 95


@pytest.mark.parametrize("typed", [0.7075, 0.71, 0.70, 0.708, 71, 70.75, 283 / 400])
def test_ways_to_be_right(typed):
    assert NamedNumberQuestion(CATS, "recall").mistake(typed) is None


@pytest.mark.parametrize(
    ("name", "typed", "explanation"),
    [
        ("recall", 0.79, 'That is 283 / 356. You divided by the cases that were called "cat".'),
        ("recall", 0.283, "You divided by all the cases"),
        ("recall", 0.29, "You put the misses on top"),
        ("recall", 400 / 283, "upside down"),
        ("recall", 283, "You have counted the hits. Now divide"),
        ("recall", 0.88, "527 / 600, which is not recall"),
        ("recall", 0.73, "That is close."),
        ("recall", 0.5, "too low. Divide the hits by"),
        ("f1", 283 / 473, "counted the hits once"),
        ("f1", 0.81, "That is accuracy"),
        ("f1", 0.795, "That is precision"),
        ("balanced_accuracy", 0.81, "large classes more say"),
        ("fn", 73, "false alarms. You need the misses. Together with the 283 hits, they make 400."),
        ("fn", 683, "added where you should take away"),
        ("negatives", 599, "too few."),
    ],
)
def test_a_wrong_number_is_explained_by_its_slip(name, typed, explanation):
    assert explanation in NamedNumberQuestion(CATS, name).mistake(typed)


def test_nearly_perfect_is_not_accepted_as_perfect():
    screening = Evidence(ConfusionMatrix.from_dense(("cancer", "healthy"), [[0, 85], [0, 99915]]), "cancer")
    question = NamedNumberQuestion(screening, "accuracy")
    assert question.mistake(1) is not None and question.mistake(0.999) is None


@pytest.mark.parametrize(
    ("name", "method"),
    [("fp", 'Add up the "dog" column, leaving out the 24.'), ("fn", 'Add up the "dog" row, leaving out the 24.')],
)
def test_among_many_classes_a_hint_cites_only_what_the_grid_shows(name, method):
    garden = Evidence(ConfusionMatrix.from_dense(("cat", "dog", "fox"), [[144, 14, 2], [6, 24, 0], [2, 7, 1]]), "dog")
    assert NamedNumberQuestion(garden, name).mistake(1) == f"That is too few. {method}"
