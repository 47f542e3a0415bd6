import json

import numpy as np
import pandas as pd
import pytest

from confmat import InputError, evaluate
from confmat.analysis.findings import findings_of
from confmat.analysis.grouping import merge_classes
from confmat.analysis.switching import with_dataset, with_run

NEW = {3: "a", 10: "b", 11: "c", 40: "a", 77: "c"}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(1)
    truth = random.integers(3, size=120)
    scores = random.dirichlet([1, 1, 1], 120) + np.eye(3)[truth] * 0.3
    names = np.array(list("abc"))
    frame = pd.DataFrame({"id": [f"=case {n}" for n in range(120)], "actual": names[truth]})
    frame = frame.assign(predicted=names[scores.argmax(axis=1)], site=random.choice(["x", "y"], 120))
    return frame.assign(**{f"prob_{name}": scores[:, at] / 1.3 for at, name in enumerate(names)})


def mended(frame, labels=NEW):
    return frame.assign(actual=[labels.get(row, label) for row, label in enumerate(frame.actual)])


@pytest.mark.parametrize(
    "seen",
    [
        lambda results: results,
        lambda results: results.filter("site = 'x'"),
        lambda results: merge_classes(results, {"a": "b"}),
        lambda results: results.with_positive("c").at_threshold(0.4),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_everything_follows_as_if_the_file_had_been_mended(frame, seen, weighted):
    frame = frame.assign(sample_weight=np.linspace(0.5, 2, 120)) if weighted else frame
    expected = seen(evaluate(mended(frame)))
    for results in (seen(evaluate(frame).corrected(NEW)), seen(evaluate(frame)).corrected(NEW)):
        pd.testing.assert_frame_equal(results.matrix_table(), expected.matrix_table())
        pd.testing.assert_frame_equal(results.slices("site"), expected.slices("site"))
        for metric in ("mcc", "roc_auc", "log_loss"):
            assert results.value(metric) == pytest.approx(expected.value(metric))
        assert results.interval("accuracy") == pytest.approx(expected.interval("accuracy"))
        assert list(results.errors().index) == list(expected.errors().index)


def test_entities_follow():
    truth, answers = ["B-PER", "I-PER", "O", "O", "B-LOC"], ["B-PER", "I-PER", "O", "B-LOC", "B-LOC"]
    results = evaluate(truth, answers)
    assert results.value("entity_f1") == pytest.approx(0.8)
    assert results.corrected({3: "B-LOC"}).value("entity_f1") == 1
    assert results.value("entity_f1") == pytest.approx(0.8)


def test_reports_are_marked_only_while_a_label_differs():
    results = evaluate(list("aabb"), list("abbb"))
    changed, confirmed = results.corrected({1: "b"}), results.corrected({1: "a"})
    assert "EDITED" in changed.report()
    assert json.loads(changed.report("json"))["edited"] == "changed by correcting 1 label"
    assert findings_of(changed)[0].id == "edited"
    for plain in (results, confirmed, changed.corrected({1: None}), changed.corrected({1: "a"})):
        assert "EDITED" not in plain.report()
        assert plain.matrix == results.matrix
    assert confirmed.corrections_table().to_dict("records") == [{"row": "2", "old_label": "a", "new_label": "a"}]


def test_a_correction_does_not_flip_the_positive_class():
    results = evaluate(list("aaabb"), list("abbbb"))
    assert results.corrected({1: "b", 2: "b"}).positive == results.positive == "b"


def test_other_models_are_compared_on_the_corrected_labels(frame):
    first = evaluate(frame).corrected(NEW)
    shuffled = evaluate(frame.iloc[::-1].reset_index(drop=True))
    assert with_dataset(first, shuffled.dataset).matrix == evaluate(mended(frame)).matrix


def test_corrections_by_place_stay_out_of_another_set_of_cases():
    other = evaluate(list("aaab"), list("abbb"))
    carried = with_dataset(evaluate(list("aabb"), list("abbb")).corrected({1: "b"}), other.dataset)
    assert carried.matrix == other.matrix
    with pytest.raises(InputError, match="another file's rows"):
        carried.corrected({0: "b"})


def test_a_case_is_corrected_for_every_model_stacked_in_the_file(frame):
    stacked = pd.concat([frame.assign(model=name) for name in ("old", "new")], ignore_index=True)
    results = with_run(evaluate(stacked).corrected(NEW), "new")
    assert results.matrix == evaluate(mended(frame)).matrix
    assert len(results.corrections_table()) == len(NEW)


def test_the_export_is_inert_and_reads_back(frame, tmp_path):
    frame.to_csv(source := tmp_path / "in.csv", index=False)
    results = evaluate(source).corrected(NEW)
    results.save_corrections(saved := tmp_path / "out.csv")
    assert saved.read_text().splitlines()[:2] == ["id,old_label,new_label", f"'=case 3,{frame.actual[3]},a"]
    again = evaluate(source).corrected(saved)
    assert (again.matrix, again.corrections) == (results.matrix, results.corrections)
    assert "EDITED" not in evaluate(mended(frame)).corrected(saved).report()
    for path in (source, saved):
        with pytest.raises(InputError, match="It is an input"):
            again.save_corrections(path)


def test_ids_that_repeat_give_way_to_places():
    results = evaluate({"id": [1, 1, 2, 3], "actual": list("aabb"), "predicted": list("abbb")}).corrected({1: "b"})
    assert results.value("accuracy") == 1
    assert list(results.corrections_table()) == ["row", "old_label", "new_label"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("row,label\n1,a\n", 'needs a column "new_label"'),
        ("id,new_label\n1,a\n", 'needs a column "row"'),
        ("row,new_label\n9,a\n", 'no labelled row with row "9"'),
        ("row,new_label\n1,z\n", 'no class "z"'),
        ("row,old_label,new_label\n1,b,c\n", 'from "b", but that row is "a"'),
        ("row;new_label\n1;b\n1;c\n", "two labels"),
    ],
)
def test_a_file_of_corrections_that_does_not_fit_is_refused(tmp_path, text, message):
    (path := tmp_path / "fixes.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        evaluate(list("abc"), list("abb")).corrected(path)


@pytest.mark.parametrize("labels", [{9: "a"}, {-1: "a"}, {2: "a"}, {0: "z"}])
def test_only_labelled_rows_can_be_given_known_classes(labels):
    with pytest.raises(InputError, match="There is no"):
        evaluate(["a", "b", None], ["a", "b", "b"]).corrected(labels)
