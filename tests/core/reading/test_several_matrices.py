"""Files that hold more than one matrix, and matrices among other things. All are synthetic."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import confmat
from confmat.analysis.contenders import contenders
from confmat.analysis.request import Request
from confmat.analysis.switching import with_run
from tests.core.reading.cases import Refused, case, cells, cells_of, each, open_file, write
from tests.core.reading.test_formats import book, npy, npz

TREE, FOREST = [[50, 3], [7, 40]], [[52, 1], [2, 45]]
AB, OTHER_AB = "a>a:50 a>b:3 b>a:7 b>b:40", "a>a:52 a>b b>a:2 b>b:45"
ONE, TWO = ",a,b\na,50,3\nb,7,40\n", ",a,b\na,52,1\nb,2,45\n"
PRINTED, OTHER_PRINTED = "[[50  3]\n [ 7 40]]\n", "[[52  1]\n [ 2 45]]\n"
CARET = "Confusion Matrix and Statistics\n\n Reference\nPrediction a b\n a {} {}\n b {} {}\n\n Accuracy : 0.9\n\n"
REPORT = "   precision  recall  f1-score  support\n\n0  0.88  0.94  0.91  53\n1  0.93  0.85  0.89  47\n\n"
WEKA = "=== {} ===\n\nKappa 0.8\n\n=== Confusion Matrix ===\n\n a b <-- classified as\n {} | a = a\n {} | b = b\n"
UNCLEAR = Refused("several matrices")


def rows_of(text):
    return [line.split(",") for line in text.splitlines()]


def frame(counts):
    return pd.DataFrame(counts, index=["a", "b"], columns=["a", "b"])


NAMED = {
    "captions": f"tree\n{ONE}forest\n{TWO}",
    "captions, a title and empty rows": f"Results,,\n,,\nModel: tree,,\n{ONE},,\nModel: forest,,\n{TWO}",
    "captions in the corners": f"tree{ONE}forest{TWO}",
    "captions under one header": ",a,b\ntree\na,50,3\nb,7,40\nforest\na,52,1\nb,2,45\n",
    "a column of models": "model,actual,a,b\ntree,a,50,3\ntree,b,7,40\nforest,a,52,1\nforest,b,2,45\n",
    "sorted by class": "model,actual,a,b\ntree,a,50,3\nforest,a,52,1\ntree,b,7,40\nforest,b,2,45\n",
    "the models last": "actual,a,b,model\na,50,3,tree\nb,7,40,tree\na,52,1,forest\nb,2,45,forest\n",
    "prefixed columns": "model,actual,pred_a,pred_b\ntree,a,50,3\ntree,b,7,40\nforest,a,52,1\nforest,b,2,45\n",
    "a row each": "model,a_pred_a,a_pred_b,b_pred_a,b_pred_b\ntree,50,3,7,40\nforest,52,1,2,45\n",
    "a row each, with prefixes": (
        "name,true_a_pred_a,true_b_pred_a,true_a_pred_b,true_b_pred_b\ntree,50,7,3,40\nforest,52,2,1,45\n"
    ),
    "merged captions": "Method,Actual,Predicted,\n,,a,b\ntree,a,50,3\n,b,7,40\nforest,a,52,1\n,b,2,45\n",
    "stacked by pandas": pd.concat({"tree": frame(TREE), "forest": frame(FOREST)}).to_csv(),
    "joined by pandas": pd.concat({"tree": frame(TREE), "forest": frame(FOREST)}, axis=1).to_csv(),
    "in parquet": pd.concat({"tree": frame(TREE), "forest": frame(FOREST)}, names=["model", "actual"]).to_parquet,
    "side by side": "tree,,,,forest,,\n,a,b,,,a,b\na,50,3,,a,52,1\nb,7,40,,b,2,45\n",
    "each with totals": (
        "tree\n,a,b,Total\na,50,3,53\nb,7,40,47\nTotal,57,43,100\nforest\n,a,b,Total\na,52,1,53\nb,2,45,47\n"
    ),
    "each with its rates": f"tree\n{ONE}normalised\n,a,b\na,.94,.06\nb,.15,.85\nforest\n{TWO}",
    "aligned": f"== tree ==\nAccuracy: 0.9\nConfusion matrix:\n{frame(TREE)}\n\n== forest ==\n{frame(FOREST)}\n",
    "caret": f"Matrix: tree\n{CARET.format(50, 7, 3, 40)}Matrix: forest\n{CARET.format(52, 2, 1, 45)}",
    "markdown": "".join(
        f"## {name}\n\n| | a | b |\n|---|---|---|\n| a | {a[0]} | {a[1]} |\n| b | {b[0]} | {b[1]} |\n\n"
        for name, (a, b) in (("tree", TREE), ("forest", FOREST))
    ),
    "weka": WEKA.format("tree", "50 3", "7 40") + WEKA.format("forest", "52 1", "2 45"),
    "printed": f"Classes: a, b\ntree\n{REPORT}Matrix:\n{PRINTED}\nforest\n{REPORT}Matrix:\n{OTHER_PRINTED}",
    "printed on a line": f"Labels: a, b\ntree_cm = {TREE}\nforest_cm = {FOREST}\n",
    "bare squares": "Classes: a, b\ntree:\n50 3\n7 40\n\nforest:\n52 1\n2 45\n",
    "json": json.dumps({"classes": ["a", "b"], "tree": TREE, "forest": FOREST}),
    "json among metrics": json.dumps(
        {
            name: {"f1": 0.9, "costs": [[0, 1], [5, 0]], "labels": ["a", "b"], "confusion_matrix": counts}
            for name, counts in (("tree", TREE), ("forest", FOREST))
        }
    ),
    "json records": json.dumps(
        {"labels": ["a", "b"], "results": [{"model": "tree", "cm": TREE}, {"model": "forest", "cm": FOREST}]}
    ),
    "json lines": "".join(
        json.dumps({"model": name, "labels": ["a", "b"], "cm": counts}) + "\n"
        for name, counts in (("tree", TREE), ("forest", FOREST))
    ),
    "json objects": json.dumps({"tree": frame(TREE).T.to_dict(), "forest": frame(FOREST).T.to_dict()}),
    "npz": npz(tree=TREE, forest=FOREST, classes=["a", "b"]),
    "sheets": book(tree=rows_of(ONE), forest=rows_of(TWO)),
    "one sheet": book(Sheet=rows_of(f"tree,,\n{ONE},,\nforest,,\n{TWO}")),
    "a folder": {"tree.csv": ONE, "forest.csv": TWO},
}
OUTCOMES = {
    "a row each": "Model,TP,FN,FP,TN,F1\ntree,50,3,7,40,0.9\nforest,52,1,2,45,0.97\n",
    "a column each": ",tree,forest\nTP,50,52\nFN,3,1\nFP,7,2\nTN,40,45\n",
    "a line each": "tree: TP=50 FN=3 FP=7 TN=40\nforest: TP=52 FN=1 FP=2 TN=45\n",
    "a paragraph each": "tree\nTP: 50\nFN: 3\nFP: 7\nTN: 40\n\nforest\nTP: 52\nFN: 1\nFP: 2\nTN: 45\n",
    "json": '{"tree": {"tp": 50, "fn": 3, "fp": 7, "tn": 40}, "forest": {"tp": 52, "fn": 1, "fp": 2, "tn": 45}}',
}
UNNAMED = {
    "a header each": ONE + TWO,
    "a stack": npy([TREE, FOREST]),
    "a printed stack": str(np.array([TREE, FOREST])),
    "a stack in json": json.dumps([TREE, FOREST], indent=1),
    "squares with a gap": "50 3\n7 40\n\n52 1\n2 45\n",
}


def matrices_of(content, folder, **options):
    results = case(content, None, **options).open(folder)
    return {each.name: cells_of(each.results) for each in contenders(results)}


@pytest.mark.parametrize("content", NAMED.values(), ids=NAMED)
def test_matrices_are_named_by_their_captions(content, tmp_path):
    assert matrices_of(content, tmp_path) == {"tree": cells(AB), "forest": cells(OTHER_AB)}


@pytest.mark.parametrize("content", OUTCOMES.values(), ids=OUTCOMES)
def test_four_counts_for_each_model(content, tmp_path):
    assert matrices_of(content, tmp_path, labels=("a", "b")) == {"tree": cells(AB), "forest": cells(OTHER_AB)}


@pytest.mark.parametrize("content", UNNAMED.values(), ids=UNNAMED)
def test_matrices_without_captions_are_numbered(content, tmp_path):
    assert matrices_of(content, tmp_path, labels=("a", "b")) == {"matrix #1": cells(AB), "matrix #2": cells(OTHER_AB)}


def test_a_heading_holds_for_the_matrices_below_it(tmp_path):
    text = "".join(f"Model: {name}\nTrain\n{TWO}Test\n{ONE}" for name in ("tree", "forest"))
    dataset = open_file(write(tmp_path / "m.csv", text)).dataset
    assert list(dataset.captions) == ["tree / Train", "tree / Test", "forest / Train", "forest / Test"]
    assert dataset.run == "tree / Test"
    assert open_file(tmp_path / "m.csv", run="forest").dataset.run == "forest / Test"


BOTH = "a>a:102 a>b:4 b>a:9 b>b:85"
CHOSEN = {
    "the first model": case(NAMED["captions"], AB, finds="several-models"),
    "by name": case(NAMED["captions"], OTHER_AB, run="Forest"),
    "a name that is not there": case(NAMED["captions"], Refused("forest", "--run"), run="bush"),
    "all of them": case(NAMED["captions"], BOTH, run="all"),
    "the held-out split": case(f"Training set\n{TWO}Test set\n{ONE}", AB),
    "weka's cross-validation": case(
        WEKA.format("Error on training data", "52 1", "2 45")
        + WEKA.format("Stratified cross-validation", "50 3", "7 40"),
        AB,
    ),
    "the last epoch": case(f"Epoch 9\n{TWO}Epoch 10\n{ONE}", AB),
    "their total is not counted twice": case(
        f"north\n{TWO}south\n{ONE}Overall\n,a,b\na,102,4\nb,9,85\n", BOTH, run="all"
    ),
    "their total is shown": case(f"north\n{TWO}south\n{ONE}Overall\n,a,b\na,102,4\nb,9,85\n", BOTH),
    "a row of totals below them": case(NAMED["a column of models"] + "Total,,111,89\n", AB),
    "folds are added up": case(f"Fold 1\n{TWO}Fold 2\n{ONE}", BOTH),
}
NOT_CERTAIN = {
    "classes that come again": case(ONE + "a,52,1\nb,2,45\n", UNCLEAR),
    "counts with no header": case(ONE + "\n52,1,9\n2,45,3\n", UNCLEAR),
    "a fold of one class": case("Fold 1:\n3,7\n0,9\n\nFold 2:\n10\n\nFold 3:\n2,8\n1,6\n", UNCLEAR),
    "a count that is missing": case("model,tp,fn,fp,tn\nx,5,3,7,4\ny,5,,7,4\n", UNCLEAR),
    "pairs of labels with gaps": case("1 1\n0 1\n\n1 0\n0 0\n\n1 1\n1 1\n", "1>1:3 0>1 1>0 0>0"),
    "a word among pairs of labels": case("1,1\n0,1\n2,unsure\n2,2\n0,0\n", "1>1 0>1 2>unsure 2>2 0>0"),
    "a table with an empty cell": case(
        "actual,predicted,age\ncat,cat,\ncat,dog,10\ndog,cat,5\ndog,dog,45\n", "cat>cat cat>dog dog>cat dog>dog"
    ),
    "no header, and empty last cells": case(
        "0;a;b;\n1;b;b;27\n2;a;a;\n3;a;b;\n4;a;a;39\n5;b;a;\n", "a>b:2 b>b a>a:2 b>a", weight="none"
    ),
    "only numbers, and empty last cells": case("1,1,\n0,1,\n1,0,72\n0,0,\n1,1,\n0,0,68\n", "1>1:2 0>1 1>0 0>0:2"),
    "sides named differently": case(",pred_x,pred_y\ngold_a,50,3\ngold_b,7,40\n", Refused("share no", "--labels")),
    "sides paired by the user": case(",pred_x,pred_y\ngold_a,50,3\ngold_b,7,40\n", AB, labels=("a", "b")),
    "an array inside a cell": case('gold,pred,code\na,a,"x = 1\ny = [[1, 2], [3, 4]]\n"\nb,a,z\n', "a>a b>a"),
    "scores in percent": case("label,a,b\na,90,10\nb,20,80\na,40,60\nb,30,70\n", Refused("--predicted")),
}
AMONG_OTHER_THINGS = {
    "rates after totals": "Reference,a,b,Total,PA\na,50,3,53,94\nb,7,40,47,85\nTotal,57,43,100,\nUA,88,93,,90\n",
    "percentages with no total": ",a,b,Correct\na,50,3,94\nb,7,40,85\nPrecision,88%,93%,\n",
    "accuracy on both sides": ",a,b,Accuracy\na,50,3,94\nb,7,40,85\nAccuracy,88,93,90\n",
    "totals in another language": ",a,b,Gesamt\na,50,3,53\nb,7,40,47\nGesamt,57,43,100\n",
    "one total in another language": ",a,b,Suma\na,50,3,53\nb,7,40,47\n",
    "metrics below": f"{ONE}\n,precision,recall,support\na,0.88,0.94,53\nb,0.93,0.85,47\n",
    "metrics above": f"class,precision,recall\na,0.88,0.94\nb,0.93,0.85\n\n{ONE}",
    "metrics beside": ",a,b,,Accuracy,0.9\na,50,3,,Kappa,0.8\nb,7,40,,,\n",
    "remarks right below": f"{ONE}Accuracy,90\nCases,100\n",
    "its four counts again": f"{ONE}\nTP,FN,FP,TN\n50,3,7,40\n",
    "a long report above": "".join(f"setting {name} is on\n" for name in "abcdefghijklmnopqrst") + f"{frame(TREE)}\n",
    "empty rows within": ",a,b\n\na,50,3\n\nb,7,40\n",
    "an empty column within": ",,a,b\na,,50,3\nb,,7,40\n",
    "a header in capitals": ",A,B\na,50,3\nb,7,40\n",
    "two rows of totals": f"{ONE}Total,57,43\nTotal,114,86\n",
    "no corner, saved by a spreadsheet": "a,b,\na,50,3\nb,7,40\n",
    "a corner with no column below it": "true_class,predicted_a,predicted_b\n50,3\n7,40\n",
    "savetxt's header": "# a b\n50 3\n7 40\n",
    "a number in the corner": "0" + ONE,
    "initials": ",P_a,P_b,\nA_a,50,3,\nA_b,7,40,\n",
    "initials the other way": ",T_a,T_b\nP_a,50,7\nP_b,3,40\n",
    "a title that is no axis": f"Gold set\n{ONE}",
}


@each(
    chosen=CHOSEN,
    not_certain=NOT_CERTAIN,
    alone={name: case(text, AB, finds="-several-models") for name, text in AMONG_OTHER_THINGS.items()},
)
def test_counts(example, tmp_path):
    example.check(tmp_path)


@pytest.mark.parametrize("name", ["All", "Sum", "Everything"])
def test_a_frame_and_its_file_lose_the_same_margins(name, tmp_path):
    truth, guess = pd.Series(list("aaabb"), name="actual"), pd.Series(list("aabbb"), name="predicted")
    crosstab = pd.crosstab(guess, truth, margins=True, margins_name=name)
    crosstab.to_csv(tmp_path / "m.csv")
    assert cells_of(confmat.evaluate(counts=crosstab)) == cells_of(open_file(tmp_path / "m.csv"))
    assert cells_of(confmat.evaluate(counts=crosstab)) == cells("a>a:2 a>b b>b:2")


def test_counts_takes_a_matrix_for_each_model():
    evaluation = confmat.evaluate(counts={"tree": frame(TREE), "forest": frame(FOREST)}, run="forest")
    assert cells_of(evaluation) == cells(OTHER_AB)
    assert cells_of(with_run(evaluation, "tree")) == cells(AB)
    assert with_run(evaluation, "all").n == 200


def test_the_command_line_restores_the_matrix_on_show(tmp_path):
    request = Request((write(tmp_path / "m.csv", NAMED["captions"]),))
    assert "m.csv --run forest" in request.showing(with_run(request.open(), "forest")).command_line()


RNG = np.random.default_rng(0)
TRUE_SETS = RNG.random((200, 3)) < [0.2, 0.4, 0.7]
PREDICTED_SETS = TRUE_SETS ^ (RNG.random((200, 3)) < 0.15)
STACK = metrics.multilabel_confusion_matrix(TRUE_SETS, PREDICTED_SETS)
LABEL_STACKS = {
    "npy": case(npy(STACK), None, labels=("x", "y", "z")),
    "printed": case(str(STACK), None, labels=("x", "y", "z")),
    "json": case(json.dumps({"labels": list("xyz"), "confusion_matrix": STACK.tolist()}), None),
    "a row for each": case(
        pd.DataFrame(STACK.reshape(3, 4), list("xyz"), ["tn", "fp", "fn", "tp"]).rename_axis("label").to_csv(), None
    ),
}


@pytest.mark.parametrize("example", LABEL_STACKS.values(), ids=LABEL_STACKS)
def test_a_matrix_for_each_label_opens_as_labels(example, tmp_path):
    results = example.open(tmp_path)
    assert (results.labels, results.n) == (("x", "y", "z"), 200)
    for average in ("micro", "macro", "weighted"):
        expected = metrics.f1_score(TRUE_SETS, PREDICTED_SETS, average=average)
        assert results.value(f"{average}_f1") == pytest.approx(expected)
    assert results.value("hamming_loss") == pytest.approx(metrics.hamming_loss(TRUE_SETS, PREDICTED_SETS))
    assert results.with_positive("y").value("recall") == metrics.recall_score(TRUE_SETS[:, 1], PREDICTED_SETS[:, 1])
    for needs_rows in ("accuracy", "samples_f1"):
        assert "which labels came together" in results.measure(needs_rows).undefined


def test_labels_are_saved_with_no_made_up_cells(tmp_path):
    evaluation = confmat.evaluate(counts=STACK, labels=list("xyz"), positive="y")
    evaluation.save(tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["cells"] == []
    reopened = confmat.evaluate(tmp_path / "report.json")
    assert (reopened.labels, reopened.positive) == (("x", "y", "z"), "y")
    assert reopened.value("macro_f1") == evaluation.value("macro_f1")


def test_labels_are_told_from_models():
    one_against_the_rest = metrics.multilabel_confusion_matrix([0, 0, 1, 1, 2, 2], [0, 1, 1, 1, 2, 0])
    assert confmat.evaluate(counts=one_against_the_rest).is_multi_label
    assert not confmat.evaluate(counts=[TREE, FOREST]).is_multi_label
    assert not confmat.evaluate(counts={"tree": TREE, "forest": [[47, 3], [3, 47]]}).is_multi_label
    assert not confmat.evaluate(counts=STACK, multi_label="none").is_multi_label
    assert not confmat.evaluate(counts={"train": STACK[0], "test": STACK[1]}).is_multi_label


def test_more_matrices_than_the_first_rows_hold(tmp_path):
    text = "model,actual,a,b\n" + "".join(f"m{at},a,{50 + at},3\nm{at},b,7,40\n" for at in range(400))
    assert open_file(write(tmp_path / "m.csv", text), run="m399").n == 499
