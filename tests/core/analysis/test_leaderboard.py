import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, log_loss
from statsmodels.stats.contingency_tables import mcnemar

from confmat import InputError, evaluate
from confmat.analysis.contenders import lineup
from confmat.analysis.switching import with_run
from tests.core.report.running import report

TRUTH = np.arange(400) % 10


def answers(wrong, dead=None):
    """The first `wrong` rows are taken for the next class, and so is every row of the class `dead`."""
    return np.where((np.arange(400) < wrong) | (dead == TRUTH), (TRUTH + 1) % 10, TRUTH)


def stacked(runs, column="step", **more):
    cases = pd.DataFrame({"id": range(400), "actual": TRUTH, **more})
    return pd.concat([cases.assign(predicted=each, **{column: name}) for name, each in runs.items()], ignore_index=True)


STEPS = {100: answers(200), 200: answers(82), 900: answers(80), 1000: answers(0, dead=7), 1100: answers(10, dead=7)}


def test_steps_keep_their_order_and_the_best_that_lost_no_class_is_named():
    board = evaluate(stacked(STEPS).sample(frac=1, random_state=0)).leaderboard()
    assert board.index.tolist() == ["100", "200", "900", "1000", "1100"]
    assert board["macro_f1"].tolist() == pytest.approx(
        [f1_score(TRUTH, each, average="macro") for each in STEPS.values()]
    )
    assert board["rank"].tolist() == [5, 4, 3, 1, 2]
    assert board["collapsed"].tolist() == [(), (), (), ("7",), ("7",)]
    assert board.attrs["verdict"].endswith(
        'The class "7" collapsed: its recall is 0.00 from step 1000, against 0.80 in step 900.'
        ' So "step 1000" has lost "7". The best that has lost no class is "step 900", at 0.800.'
    )


def test_a_tie_is_mcnemars_test_corrected_for_every_pair():
    runs = {name: answers(50 + more) for name, more in zip("abcde", (0, 0, 8, 9, 30), strict=True)}
    board = evaluate(stacked(runs, "model")).leaderboard("accuracy")
    assert board["rank"].tolist() == [1, 1, 3, 4, 5]
    expected = [mcnemar([[0, more], [0, 0]]).pvalue * 10 > 0.05 for more in (0, 0, 8, 9, 30)]
    assert board["tied_with_best"].tolist() == expected == [True, True, True, False, False]


@pytest.mark.parametrize("more", [6, 7])
def test_two_models_are_tied_just_when_their_verdict_finds_no_change(more):
    both = evaluate(TRUTH, {"a": answers(50), "b": answers(50 + more)})
    assert both.leaderboard("accuracy")["tied_with_best"].tolist() == [True, more == 6]
    assert both.compare().table().loc["accuracy", "beyond_chance"] == (more == 7)


def test_a_small_drop_on_the_same_rows_is_found_by_pairing():
    truth, rows = np.arange(2000) % 2, np.arange(2000)
    runs = {"a": truth ^ (rows < 400), "b": truth ^ (rows < 400), "c": truth ^ ((rows < 400) | (rows > 1960) & truth)}
    table = evaluate(truth, runs).classes_by_run()
    assert table.loc["1", ["before", "after", "low_from", "beyond_chance"]].tolist() == [0.8, 0.78, "c", True]


def test_a_loss_ranks_the_lowest_first_on_a_large_file_with_empty_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("confmat.reading.table.source.KEEP_BELOW_BYTES", 0)
    random, truth = np.random.default_rng(0), np.arange(300) % 2
    scores = {
        name: 1 / (1 + np.exp(-skill * (2 * truth - 1) - random.normal(size=300)))
        for name, skill in (("old", 0.3), ("new", 2))
    }
    frame = pd.DataFrame({"actual": truth})
    for name, score in scores.items():
        frame[f"{name}_pred"], frame[f"{name}_score"] = (score > 0.5).astype(int), score
    header, *lines = frame.to_csv(index=False).splitlines()
    (tmp_path / "a.csv").write_text("\n".join([header, *lines[:5], ",,,,", *lines[5:]]))
    both = evaluate(tmp_path / "a.csv")
    board = both.leaderboard("log_loss")
    assert board["log_loss"].tolist() == pytest.approx([log_loss(truth, each) for each in scores.values()])
    assert (board["rank"].tolist(), board["tied_with_best"].tolist()) == ([2, 1], [False, True])
    broken = frame.index[(frame.old_pred == truth) & (frame.new_pred != truth)]
    assert sorted(row.number for row in both.compare().pairing.rows(fixed=False).page(0, 1000)) == broken.tolist()


def test_each_model_has_its_mean_and_spread_over_folds():
    frame = stacked({"a": answers(50), "b": answers(130)}, "model", fold=np.arange(400) // 80)
    folds = frame.groupby(["model", "fold"]).apply(lambda rows: accuracy_score(rows.actual, rows.predicted))
    models = evaluate(frame)
    board = models.leaderboard("accuracy")
    assert board["accuracy_mean"].tolist() == pytest.approx(folds.groupby("model").mean().tolist())
    assert board["accuracy_sd"].tolist() == pytest.approx(folds.groupby("model").std().tolist())
    assert "0.875 ± 0.280" in models.report(rank="accuracy")


def test_one_pass_counts_each_run_as_it_is_counted_alone():
    frame = stacked(STEPS, region=np.where(np.arange(400) % 3, "eu", "us"), sample_weight=np.arange(400) % 7 / 2)
    frame = frame.astype({"actual": object}).sample(frac=1, random_state=0)
    frame.loc[frame.id == 5, "actual"] = None
    shown = evaluate(frame).filter("region = 'eu'")
    for each in lineup(shown).contenders:
        alone = with_run(shown, each.name)
        assert (each.results.matrix, each.results.selection.skipped) == (alone.matrix, alone.selection.skipped)
        assert each.results.interval("accuracy") == pytest.approx(alone.interval("accuracy"))
        assert each.results.run == each.name


def test_no_run_is_dropped_silently():
    many = evaluate(stacked({step: answers(step) for step in range(60)}))
    assert len(many.leaderboard("accuracy")) == 60
    frame = stacked(STEPS)
    frame["seconds"] = np.where(frame.step == 200, 9, 1)
    assert 'The filter leaves no cases of "200".' in evaluate(frame).filter("seconds < 5").report("markdown")


def test_files_that_are_steps_are_put_in_their_natural_order(tmp_path):
    for step, predicted in STEPS.items():
        pd.DataFrame({"actual": TRUTH, "predicted": predicted}).to_csv(tmp_path / f"step_{step}.csv", index=False)
    for inputs, ending in ((sorted(tmp_path.iterdir()), ".csv"), ([tmp_path], "")):
        found = json.loads(report(*inputs, "--rank", "accuracy", "--format", "json").out)
        assert [each["name"] for each in found["models"]] == [f"step_{step}{ending}" for step in STEPS]
        assert (len(found["comparisons"]), found["ranking"]["kind"]) == (4, "step")
        assert found["by_run"]["classes"][0]["drop"]["start"] == 3


@pytest.mark.parametrize("name", ["text", "markdown", "html", "csv"])
def test_many_runs_get_a_verdict_and_no_pages_of_pairs_also_once_saved(name, tmp_path):
    steps = evaluate(stacked(STEPS))
    steps.save(tmp_path / "saved.json")
    for text in (steps.report(name), evaluate(tmp_path / "saved.json").report(name)):
        assert "has lost no class" in " ".join(text.split())
        assert "from step 1000" in text and "Change in each metric" not in text


def test_splits_keep_their_order_and_none_is_called_the_best():
    splits = evaluate(stacked({"test": answers(80), "train": answers(0), "val": answers(120)}, "split"))
    assert splits.leaderboard("accuracy").attrs["verdict"].startswith('Accuracy is 1.000 on "train", 0.700 on "val",')


def test_a_model_that_is_only_weaker_on_a_class_has_not_lost_it():
    half = np.where(np.arange(400) < 240, answers(0, dead=7), TRUTH)
    board = evaluate(TRUTH, {"dead": answers(0, dead=7), "half": half, "whole": TRUTH}).leaderboard()
    assert board["collapsed"].tolist() == [("7",), (), ()]


def test_a_class_that_is_too_small_to_test_is_still_named_when_it_dies():
    truth = ["common"] * 100 + ["usual"] * 100 + ["rare"] * 3
    steps = {f"step_{step}": truth if step < 3 else [*truth[:200], *["usual"] * 3] for step in range(1, 6)}
    verdict = evaluate(truth, steps).leaderboard().attrs["verdict"]
    assert verdict.endswith('Look at "rare": its recall falls from 1.00 to 0 from step_3, on too few cases to be sure.')


def test_a_slide_has_the_verdict():
    assert "has the best macro F1" in evaluate(stacked(STEPS)).report("svg")


def test_what_cannot_rank_is_refused(tmp_path):
    evaluate(stacked(STEPS)).save(tmp_path / "saved.json")
    assert "no rows to rank again" in report(tmp_path / "saved.json", "--rank", "mcc").err
    with pytest.raises(InputError, match='rank="roc_auc" has no value for any model'):
        evaluate(stacked(STEPS)).leaderboard("roc_auc")
    with pytest.raises(InputError, match="no value of it is the best"):
        evaluate(stacked(STEPS)).report(rank="prevalence")
    assert "only one model" in report("--sample", "cats", "--rank", "f1").err


def test_invented_answers_do_not_decide_the_rank():
    truth = list("ab" * 20) + ["c"] * 20
    chatty, wrong = [f"hm{at}" if at < 4 else each for at, each in enumerate(truth)], ["c"] * 12 + truth[12:]
    assert evaluate(truth, {"chatty": chatty, "wrong": wrong}).leaderboard()["rank"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("wrong", "who"),
    [((81, 300), '"m1" is'), ((81, 82, 83), "all 3 others are"), ((81, 82, 83, 300), "3 others are")],
)
def test_ties_are_put_plainly(wrong, who):
    models = {f"m{at}": answers(count) for at, count in enumerate((80, *wrong))}
    verdict = evaluate(TRUTH, models).leaderboard("accuracy").attrs["verdict"]
    assert f", but {who} so close that chance could explain the gap." in verdict
