import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from confmat.metrics import Outcomes, find_metric
from tests.core.metrics.rows import rows, scored

pytestmark = pytest.mark.filterwarnings("error")

binary = rows(classes=(2,), full=True)
EVERY_THRESHOLD = np.arange(18) / 16


def curve_of(values, actual=None, **options):
    return scored(np.arange(len(values)) % 2 if actual is None else actual, values, **options).scores.curve("1")


def recount(data, threshold, flipped=False, label=1):
    actual, said = (data.actual == label) != flipped, (data.chances[:, label] >= threshold) != flipped
    cells = (actual & said, actual & ~said, ~actual & said, ~actual & ~said)
    return Outcomes(*(data.weights[cell].sum() for cell in cells))


def walk(curve, start, direction, fine=False):
    stops = [start]
    while (following := curve.step(stops[-1], direction, fine)) != stops[-1]:
        assert (following - stops[-1]) * direction > 0
        stops.append(following)
        assert len(stops) < 20_000
    return stops


@given(rows(classes=(2, 3)), st.sampled_from(EVERY_THRESHOLD), st.sampled_from((0, 1)))
def test_counts_at_a_threshold_equal_a_recount(data, threshold, label):
    found = data.evidence().scores.curve(str(label)).at(threshold)
    assert vars(found) == pytest.approx(vars(recount(data, threshold, label=label)))


@given(binary)
def test_plots_agree_with_scikit_learn(data):
    curve, both = data.evidence().scores.curve("1"), (data.actual, data.chances[:, 1])
    alarms, recalls, _ = sk.roc_curve(*both, sample_weight=data.weights, drop_intermediate=False)
    assert np.array(curve.roc()) == pytest.approx(np.array([alarms, recalls]))
    precisions, recalls, _ = sk.precision_recall_curve(*both, sample_weight=data.weights)
    assert np.array(curve.precision_recall()) == pytest.approx(np.array([recalls, precisions])[:, -2::-1])
    thresholds, values = curve.against_threshold(find_metric("f1"), flipped=True)
    assert values == pytest.approx([find_metric("f1").of_outcomes(recount(data, each, True)) for each in thresholds])
    edges, positives, _ = curve.histogram(7)
    assert positives == pytest.approx(np.histogram(both[1], edges, weights=data.weights * data.actual)[0])


@pytest.mark.parametrize("weighted", [False, True])
def test_large_plots_are_thinned_without_losing_their_shape(weighted):
    random = np.random.default_rng(0)
    chances = random.beta(0.2, 4, 20_000)
    actual = random.random(20_000) < chances
    curve = curve_of(chances, actual, weights=np.full(20_000, 0.3) if weighted else None)
    plots = (curve.roc(), curve.precision_recall(), curve.against_threshold(find_metric("mcc")))
    assert all(200 < len(x) == len(y) <= 300 for x, y in plots)
    assert np.trapezoid(*curve.roc()[::-1]) == pytest.approx(sk.roc_auc_score(actual, chances), abs=0.002)


def test_steps_are_round_and_reach_both_ends():
    curve = curve_of(np.linspace(0.001, 0.999, 200))
    assert walk(curve, 0.0, 1) == [step / 20 for step in range(21)]
    assert walk(curve, 1.0, -1, fine=True) == [step / 100 for step in range(100, -1, -1)]
    assert (curve.step(0.437, 1, False), curve.step(0.437, -1, True)) == (0.45, 0.43)


def test_steps_suit_a_narrow_range():
    curve = curve_of(np.linspace(0.4989, 0.5004, 200))
    assert (curve.step(0.5, 1, False), curve.step(0.5, -1, True)) == (0.50005, 0.49999)
    assert (curve.step(0.9, -1, False), curve.step(0.1, 1, False)) == (0.5004, 0.49895)


def test_steps_are_not_stretched_by_outliers():
    curve = curve_of([*np.linspace(-5, 5, 200), 1e9, -1e9], probabilities=False)
    assert curve.step(0, 1, False) == 0.5
    assert len(walk(curve, 0, 1)) < 100


@pytest.mark.parametrize(
    "values", [[0.5, 0.5], [0, 0], [1e-300, 3e-300], [-1e300, 1e300], [1, 1 + 1e-15], [-np.inf, 1, 2, np.inf]]
)
def test_awkward_scores(values):
    curve = curve_of(values, probabilities=False)
    top = walk(curve, curve.low, 1)[-1]
    assert top > curve.high
    assert walk(curve, top, -1)[-1] <= curve.low
    assert sum(map(np.sum, curve.histogram(10)[1:])) == len(values)
    assert not curve.probabilities


def test_one_class_has_no_roc():
    assert len(curve_of([0.2, 0.7], [1, 1]).roc()[0]) == 0
