"""Scores for many classes are one array, whatever held them, and give what scikit-learn gives."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from scipy.special import softmax
from sklearn import metrics

import confmat
from confmat.analysis.label_scores import top_classes
from confmat.analysis.rows import RowSet
from confmat.metrics.arithmetic import as_doubles
from confmat.metrics.curves import score_matrix
from confmat.reading.table import source
from confmat.report.rows import write_rows

ROWS, CLASSES = 400, 24
_random = np.random.default_rng(5)
TRUTH = _random.permutation(np.arange(ROWS) % CLASSES)
# Whole numbers of votes, so that many scores tie, within a row and within a class.
_votes = _random.integers(1, 9, (ROWS, CLASSES)) + 5 * np.eye(CLASSES)[TRUTH] * (_random.random((ROWS, 1)) < 0.7)
CHANCES = (_votes / _votes.sum(axis=1, keepdims=True)).astype(np.float32)
LOGITS = (_random.normal(size=(ROWS, CLASSES)) + 2 * np.eye(CLASSES)[TRUTH]).astype(np.float32)
WEIGHTS = _random.integers(0, 4, ROWS) / 2
SITE = _random.choice(["north", "south"], ROWS)
HOLDERS = ["npz", "parquet", "jsonl", "csv", "array", "frame of lists", "frame of columns", "folder", "two files"]
HOLDERS += ["lists and a truth"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(score_matrix, "_CELLS_IN_A_BLOCK", 70 * CLASSES)


def evaluated(holder, folder, scores=CHANCES, name="probs", **others):
    """The evaluation of the scores with the other columns, after a trip through one kind of file or object."""
    frame = pd.DataFrame({"id": np.arange(ROWS), "label": TRUTH, "site": SITE, **others})
    spread = frame.join(pd.DataFrame(scores).add_prefix(f"{name}_"))
    listed = frame.assign(**{name: list(scores)})
    path = folder / f"results.{holder}"
    arrays = {column: np.asarray(frame[column], str if column == "site" else None) for column in frame}
    if holder == "npz":
        np.savez(path, **arrays, **{name: scores})
    elif holder == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pandas(listed), path)
    elif holder == "jsonl":
        records = frame.assign(**{name: [as_doubles(row).tolist() for row in scores]}).to_dict("records")
        path.write_text("\n".join(map(json.dumps, records)))
    elif holder == "csv":
        spread.to_csv(path, index=False)
    elif holder == "folder":
        path.mkdir()
        for part, rows in enumerate((listed[:150], listed[150:])):
            rows.to_parquet(path / f"part-{part}.parquet", index=False)
    elif holder == "two files":
        shuffled = _random.permutation(ROWS)
        np.savez(folder / "scores.npz", id=shuffled, **{name: scores[shuffled]})
        frame.to_csv(folder / "truth.csv", index=False)
        return confmat.evaluate(folder / "scores.npz", truth=folder / "truth.csv", actual="label")
    elif holder == "lists and a truth":
        listed[["id", name]].sample(frac=1, random_state=0).to_parquet(folder / "scores.parquet", index=False)
        frame.to_csv(folder / "truth.csv", index=False)
        return confmat.evaluate(folder / "scores.parquet", truth=folder / "truth.csv", actual="label")
    elif holder == "array":
        return confmat.evaluate(frame, actual="label", score=scores)
    else:
        return confmat.evaluate(listed if holder == "frame of lists" else spread)
    return confmat.evaluate(path)


def assert_as_scikit_learn(found, chances, kept=slice(None), weights=None):
    truth, chances = TRUTH[kept], chances[kept].astype(np.float64)
    weights = None if weights is None else weights[kept]
    present = np.unique(truth if weights is None else truth[weights > 0])
    marked, every = np.eye(CLASSES)[truth][:, present], {"labels": range(CLASSES), "sample_weight": weights}
    expected = {
        "accuracy": metrics.accuracy_score(truth, chances.argmax(axis=1), sample_weight=weights),
        "roc_auc": metrics.roc_auc_score(marked, chances[:, present], sample_weight=weights),
        "average_precision": metrics.average_precision_score(marked, chances[:, present], sample_weight=weights),
        "log_loss": metrics.log_loss(truth, chances.astype(np.float32), **every),
        "brier": metrics.brier_score_loss(truth, chances.astype(np.float32), **every),
        # Of tied classes scikit-learn takes the last, and confmat the first.
        "top_3_accuracy": metrics.top_k_accuracy_score(CLASSES - 1 - truth, chances[:, ::-1], k=3, **every),
    }
    assert {name: found.value(name) for name in expected} == pytest.approx(expected, rel=2e-6)


@pytest.mark.parametrize("holder", HOLDERS)
def test_probabilities_with_weights_and_filters(holder, tmp_path):
    found = evaluated(holder, tmp_path, sample_weight=WEIGHTS)
    assert found.selection.table.columns == ("id", "label", "site", "sample_weight")
    assert_as_scikit_learn(found, CHANCES, weights=WEIGHTS)
    name = "score" if holder == "array" else "probs"
    kept = (SITE == "north") & (CHANCES[:, 13] > 0.02)
    assert_as_scikit_learn(found.filter(f"site = 'north' AND {name}_13 > 0.02"), CHANCES, kept, WEIGHTS)


@pytest.mark.parametrize("holder", ["npz", "parquet", "csv", "array"])
def test_logits_with_rows_that_lack_a_truth_or_a_score(holder, tmp_path):
    logits = LOGITS.copy()
    logits[[7, 300], [2, 23]] = np.nan, np.inf
    has_truth = np.arange(ROWS) % 50 != 9
    found = evaluated(holder, tmp_path, logits, "logits", label=np.where(has_truth, TRUTH, np.nan))
    assert (found.n, found.matrix.unanswered) == (has_truth.sum(), 2)
    kept = has_truth & np.isfinite(logits).all(axis=1)
    assert_as_scikit_learn(found.filter("id NOT IN (7, 300)"), softmax(LOGITS.astype(float), axis=1), kept)
    assert found.value("roc_auc") == found.filter("id NOT IN (7, 300)").value("roc_auc")


def masked_logits(mask):
    """The first class is masked in every row, the second in most, and any other now and then, even a true one."""
    shares = [1, 0.9, *[0.3] * (CLASSES - 2)]
    return np.where(np.random.default_rng(1).random(LOGITS.shape) < shares, np.float32(mask), LOGITS)


@pytest.mark.parametrize(("holder", "mask"), [*((holder, -np.inf) for holder in HOLDERS), ("npz", -1e4)])
def test_a_masked_class_has_no_chance(holder, mask, tmp_path):
    logits = masked_logits(mask)
    found, chances = evaluated(holder, tmp_path, logits, "logits"), softmax(logits.astype(float), axis=1)
    assert "missing-scores" not in {finding.id for finding in found.findings}
    assert found.value("accuracy") == pytest.approx(metrics.accuracy_score(TRUTH, chances.argmax(axis=1)))
    assert found.value("log_loss") == pytest.approx(metrics.log_loss(TRUTH, chances))
    assert found.value("roc_auc") == pytest.approx(metrics.roc_auc_score(TRUTH, chances, multi_class="ovr"))
    assert found.value("average_precision") == pytest.approx(metrics.average_precision_score(TRUTH, chances))


def test_no_probability_follows_where_every_class_is_masked():
    logs = np.array([[0, -np.inf, -np.inf], [-np.inf, 0, -np.inf], [-np.inf] * 3, [np.inf, -np.inf, -np.inf]])
    found = confmat.evaluate([0, 1, 2, 2], score=logs)
    assert (found.matrix.unanswered, found.value("brier")) == (2, 0)


def test_minus_infinity_among_probabilities_is_a_missing_score():
    found = confmat.evaluate([0, 1, 2], score=np.array([[0.5, 0.3, 0.2], [0.3, 0.5, 0.2], [0.1, -np.inf, 0.4]]))
    assert (found.matrix.unanswered, found.value("log_loss")) == (1, pytest.approx(np.log(2)))


@pytest.mark.parametrize("holder", ["parquet", "jsonl", "csv"])
def test_a_large_file_is_read_in_place(holder, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    found = evaluated(holder, tmp_path)
    assert_as_scikit_learn(found, CHANCES)
    assert not found.selection.rows.loaded.is_materialized
    assert_as_scikit_learn(found.filter("site = 'south'"), CHANCES, SITE == "south")


@pytest.mark.parametrize("holder", ["npz", "parquet", "csv"])
def test_rows_have_their_scores(holder, tmp_path):
    found = evaluated(holder, tmp_path)
    errors = found.errors()
    numbers = errors.index.to_numpy()
    assert sorted(numbers) == np.flatnonzero(CHANCES.argmax(axis=1) != TRUTH).tolist()
    assert errors.p_actual.tolist() == sorted(as_doubles(CHANCES[numbers, TRUTH[numbers]]))
    assert np.array_equal(errors.filter(like="probs_").to_numpy(np.float32), CHANCES[numbers])
    text = io.StringIO()
    write_rows(RowSet.errors(found.tabulation), text, most=1)
    (first,) = csv.DictReader(io.StringIO(text.getvalue()))
    assert list(first)[5:] == ["id", "label", "site", *(f"probs_{place}" for place in range(CLASSES))]
    assert first["probs_5"] == str(CHANCES[numbers[0], 5])
    best = np.argsort(-CHANCES[3], kind="stable")[:4]
    assert top_classes(found.tabulation, 3, 4) == [(str(each), float(str(CHANCES[3, each]))) for each in best]


def test_merged_classes_add_their_probabilities(tmp_path):
    merged = evaluated("npz", tmp_path).merged({str(place): "low" for place in range(10)})
    errors = merged.errors().query("actual_class == 'low'")
    assert errors.p_actual.tolist() == pytest.approx(CHANCES[errors.index, :10].sum(axis=1), rel=1e-6)


def test_a_typed_threshold_meets_a_float32_that_prints_the_same(tmp_path):
    chances = np.full((ROWS, CLASSES), 0.3 / (CLASSES - 1), np.float32)
    chances[np.arange(ROWS), np.roll(TRUTH, 1)] = 0.7
    found = evaluated("npz", tmp_path, chances).with_positive(4).at_threshold(0.7)
    flagged = np.roll(TRUTH, 1) == 4
    assert sorted(found.rows(predicted=4).index) == np.flatnonzero(flagged).tolist()
    assert found.matrix.predicted_totals[found.matrix.index("4")] == flagged.sum()
    recalls = found.slices("site", "recall").recall
    assert recalls["north"] == flagged[(TRUTH == 4) & (SITE == "north")].mean()


def test_slices_by_a_column_and_by_a_score(tmp_path):
    found = evaluated("parquet", tmp_path)
    north = metrics.log_loss(TRUTH[SITE == "north"], CHANCES[SITE == "north"])
    assert found.slices("site", "log_loss").log_loss["north"] == pytest.approx(north, rel=1e-6)
    assert found.slices("probs_2").n.sum() == ROWS


def test_an_array_is_out_of_the_callers_reach_and_follows_the_order_of_the_labels():
    scores = CHANCES[:, ::-1].copy()
    found = confmat.evaluate(TRUTH, score=scores, labels=range(CLASSES - 1, -1, -1))
    scores[:] = 0
    assert found.value("log_loss") == pytest.approx(metrics.log_loss(TRUTH, CHANCES), rel=1e-6)
    with pytest.raises(confmat.InputError, match="Nothing says which class"):
        confmat.evaluate([f"c{label}" for label in TRUTH], score=CHANCES)


@pytest.mark.parametrize("holder", ["npz", "parquet"])
def test_many_scores_for_two_classes_need_a_choice(holder, tmp_path):
    folds = _random.random((ROWS, CLASSES))
    with pytest.raises(confmat.InputError, match=r"24 scores a row for two classes.*probs_0"):
        evaluated(holder, tmp_path, folds, label=TRUTH % 2)
    found = confmat.evaluate(tmp_path / f"results.{holder}", score="probs_6")
    assert found.value("roc_auc") == pytest.approx(metrics.roc_auc_score(TRUTH % 2, folds[:, 6]))


def test_a_list_of_another_length_is_a_missing_score(tmp_path):
    lists = [*CHANCES.tolist()[:-2], [0.5, 0.5], None]
    pyarrow.parquet.write_table(pyarrow.table({"label": TRUTH, "probs": lists}), tmp_path / "a.parquet")
    assert confmat.evaluate(tmp_path / "a.parquet").matrix.unanswered == 2


@pytest.mark.parametrize("density", [0.03, 0.5])
@pytest.mark.parametrize("kind", [int, bool, float])
def test_indicator_arrays(density, kind):
    random = np.random.default_rng(1)
    truth = random.random((ROWS, 30)) < density * np.linspace(0.5, 1.5, 30)
    answers = truth ^ (random.random(truth.shape) < 0.05)
    found = confmat.evaluate(truth.astype(kind), answers.astype(kind), weight=WEIGHTS)
    for average in ("micro", "macro", "weighted"):
        expected = metrics.f1_score(truth, answers, average=average, sample_weight=WEIGHTS, zero_division=0)
        assert found.value(f"{average}_f1") == pytest.approx(expected)
    assert found.value("hamming_loss") == pytest.approx(metrics.hamming_loss(truth, answers, sample_weight=WEIGHTS))
    assert found.value("accuracy") == pytest.approx(metrics.accuracy_score(truth, answers, sample_weight=WEIGHTS))


def test_an_embedding_beside_the_scores_is_neither_scores_nor_labels(tmp_path):
    found = evaluated("frame of lists", tmp_path, bert=list(LOGITS))
    assert_as_scikit_learn(found, CHANCES)


def test_a_dict_of_arrays_and_a_place_in_one():
    columns = {"label": TRUTH, "probs": CHANCES}
    assert_as_scikit_learn(confmat.evaluate(columns), CHANCES)
    one = confmat.evaluate(columns | {"label": TRUTH == 3}, score="probs_3")
    assert one.value("roc_auc") == pytest.approx(metrics.roc_auc_score(TRUTH == 3, CHANCES[:, 3]))
    with pytest.raises(confmat.InputError, match='"probs" holds 24 scores a row'):
        confmat.evaluate(columns | {"pred": TRUTH}, weight="probs")


def test_a_masked_score_is_missing():
    is_masked = np.zeros(CHANCES.shape, bool)
    is_masked[[5, 9], 2] = True
    assert confmat.evaluate(TRUTH, score=np.ma.masked_array(CHANCES, is_masked)).matrix.unanswered == 2


def test_logits_beside_the_probabilities_leave_the_table_too(tmp_path):
    logits = {f"logit_{place}": column for place, column in enumerate(LOGITS.T)}
    found = evaluated("csv", tmp_path, pred=CHANCES.argmax(axis=1), **logits)
    assert found.selection.table.columns == ("id", "label", "site", "pred")
    assert_as_scikit_learn(found.filter("logit_3 > 0"), CHANCES, LOGITS[:, 3] > 0)
    assert set(logits) < set(found.errors().columns)


def test_a_truth_that_no_column_is_numbered_for_is_named(tmp_path):
    with pytest.raises(confmat.InputError, match='No column has the number of "unsure"'):
        evaluated("csv", tmp_path, label=["unsure", *TRUTH[1:]])


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_a_float32_falls_in_the_bin_of_the_number_that_it_prints_as(weights):
    chances = np.zeros((ROWS, CLASSES))
    for shift, chance in enumerate((0.7, 0.2, 0.1)):
        chances[np.arange(ROWS), np.roll(TRUTH, shift)] += np.where(SITE == "north", chance, (0.66, 0.19, 0.15)[shift])
    exact, narrow = (
        confmat.evaluate(TRUTH, score=each, weight=weights).measure("classwise_calibration_error").value
        for each in (chances.round(2), chances.astype(np.float32))
    )
    assert narrow == pytest.approx(exact, rel=1e-6)
    found = confmat.evaluate(TRUTH, score=chances.astype(np.float32), weight=weights).evidence.scores
    expected = confmat.evaluate(TRUTH, score=chances.round(2), weight=weights).evidence.scores
    assert found.calibration("3").rows.tolist() == expected.calibration("3").rows.tolist()


def test_a_truth_with_no_row_in_the_array_has_no_prediction(tmp_path):
    np.savez(tmp_path / "scores.npz", id=np.arange(3, ROWS), probs=CHANCES[3:])
    pd.DataFrame({"id": np.arange(ROWS), "label": TRUTH}).to_csv(tmp_path / "truth.csv", index=False)
    found = confmat.evaluate(tmp_path / "scores.npz", truth=tmp_path / "truth.csv")
    assert found.matrix.unanswered == 3
    assert_as_scikit_learn(found.filter("id >= 3"), CHANCES, slice(3, None))
