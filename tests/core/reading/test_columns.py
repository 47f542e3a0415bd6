import pytest

from confmat.reading.columns.unclear import ColumnsUnclear
from tests.core.reading.cases import BITS, GUESS, GUESSED_BITS, IDS, PETS, TRUE_BITS, TRUTH, Refused, case, csv_of, each

PAIRS = """
    actual,predicted true_label,predictions TARGET,PRED y_true,y_hat Class,scored.class label,prediction
    gold,gpt4_pred ground_truth,predicted_class Ground-Truth,Predicted-Label truth,pred_thr_0.4 reference,prediction
    obs,pred correct,predicted clf_target,y_pred species,predicted_species species,.pred_class yTrue,yPred
    GROUNDTRUTH,PREDICTEDCLASS y,yhat y_test,y_pred labels,preds truth,response truth,estimate expected,output
    Survived,prediction(Survived) churn,predict gt,pred true,pred observed,fitted answer,model_answer
    correct_answer,predicted_answer gold_label,llm_label human_label,model_label label_true,label_pred target,output
    Label,Scored~Labels diagnosis,Diagnosis_Predicted actual,classification true_class,assigned_class
    ACTUALCLASS,PREDCLASS ytrue,ypreds sentiment,predicted label,model_output Actual~Value,Forecast
""".split()
FLAGS, FEATURE = "True True False True", "dog cat dog cat"


def table(header, *columns, expected=PETS, **options):
    return case(csv_of(header, *columns), expected, **options)


def bits(header, *columns, **options):
    return table(header, *columns, **{"expected": BITS} | options)


NAMES = {
    pair: table(",".join(reversed(pair.replace("~", " ").split(","))), GUESS, TRUTH, finds="-assumed-orientation")
    for pair in PAIRS
}

CHOICES = {
    "correct as a flag": table("correct,label,pred", FLAGS, TRUTH, GUESS),
    "correct as a flag beside bits": bits("correct,label,pred", "1 1 0 1", TRUE_BITS, GUESSED_BITS),
    "correct as a flag, and no truth": table("pred,correct", GUESS, FLAGS, expected=Refused("--truth")),
    "correct as bits may be either": bits("correct,pred", TRUE_BITS, GUESSED_BITS, expected=Refused("--actual")),
    "correct as yes and no": table("correct,predicted", "yes no no", "yes yes no", expected="yes>yes no>yes no>no"),
    "correct as openml's bits": bits(
        "repeat,fold,row_id,prediction,correct", "0 0 0 0", "0 0 1 1", IDS, GUESSED_BITS, TRUE_BITS
    ),
    "expected against actual": table("expected,actual", TRUTH, GUESS, expected=Refused("--actual")),
    "pycaret": bits("Survived,Label,Score", TRUE_BITS, GUESSED_BITS, "0.9 0.8 0.6 0.7"),
    "a pipeline beside a subject": table(
        "mood,label,score", TRUTH, GUESS, "0.9 0.8 0.6 0.7", finds="assumed-orientation"
    ),
    "label beside a name that says nothing": table("label,ours", TRUTH, GUESS, finds="assumed-orientation"),
    "truth beside a name that says nothing": table("truth,ours", TRUTH, GUESS, finds="-assumed-orientation"),
    "a subject on both sides": bits("male,churn_true,churn_pred", "1 0 1 0", TRUE_BITS, GUESSED_BITS),
    "a subject in the truth's name": bits("male,actual_churn,prediction", "1 0 1 0", TRUE_BITS, GUESSED_BITS),
    "two things predicted": bits(
        "true_a,pred_a,true_b,pred_b",
        "1 0 1 0",
        "0 0 1 1",
        TRUE_BITS,
        GUESSED_BITS,
        expected=Refused("true_a", "true_b"),
    ),
    "two things predicted, one truth named": bits(
        "true_a,pred_a,true_b,pred_b", "1 0 1 0", "0 0 1 1", TRUE_BITS, GUESSED_BITS, actual="true_b"
    ),
    "two things predicted, one prediction named": bits(
        "true_a,pred_a,true_b,pred_b", "1 0 1 0", "0 0 1 1", TRUE_BITS, GUESSED_BITS, predicted=("pred_b",)
    ),
    "tidymodels' resamples": case(
        "id,.pred_class,.pred_Yes,.pred_No,.row,Churn\nFold1,Yes,.8,.2,1,Yes\nFold1,No,.3,.7,2,Yes\n"
        "Fold2,No,.1,.9,3,No\n",
        "Yes>Yes Yes>No No>No",
    ),
    "a chatty response": table(
        "question,gold,response", "q r s", "A B A", "It~is~A B Perhaps~B", expected="A>It~is~A B>B A>Perhaps~B"
    ),
    "matching": bits("is_match,predicted_match", TRUE_BITS, GUESSED_BITS),
    "validation": bits("y_valid,valid_pred", TRUE_BITS, GUESSED_BITS),
    "a subject beside a score": bits("id,is_fraud,score", IDS, TRUE_BITS, "0.9 0.8 0.2 0.3"),
    "scores named for the truth's classes": table(
        "label,real,fake", "real real fake", ".9 .4 .2", ".1 .6 .8", expected="real>real real>fake fake>fake"
    ),
    "words with their tags": case("the O O\ncat B B\n\nthe O B\ndog B B\n", "O>O B>B:2 O>B"),
    "is_correct": bits("is_correct,churn,pred", "1 1 0 1", TRUE_BITS, GUESSED_BITS),
    "prediction_correct": bits("label,prediction_correct,prediction", TRUE_BITS, "1 1 0 1", GUESSED_BITS),
    "true_positive flags": bits(
        "label,pred,true_positive,false_positive", TRUE_BITS, GUESSED_BITS, "1 1 0 0", "0 0 0 0"
    ),
    "numbers and names on both sides": table("label,label_name,pred,pred_name", "0 0 0 1", TRUTH, "0 0 1 1", GUESS),
    "names meet names": table("label,label_text,prediction", "0 0 0 1", TRUTH, GUESS),
    "spark's indexed label": table("label,indexedLabel,prediction,predictedLabel", TRUTH, "0 0 0 1", "0 0 1 1", GUESS),
    "a feature called class": table("class,actual,predicted", "1 2 3 1", TRUTH, GUESS),
    "a feature called class beside the subject": bits(
        "class,survived,predicted_survived", "1 0 1 1", TRUE_BITS, GUESSED_BITS
    ),
    "a feature called y": table("x,y,label,pred", "0.1 0.2 0.3 0.4", "1.5 2.5 0.5 0.7", TRUTH, GUESS),
    "a feature called category": bits("category,label,pred", "0 1 0 1", TRUE_BITS, GUESSED_BITS),
    "a question's answer beside its label": table("answer,label,prediction", "a b c d", TRUTH, GUESS),
    "a reference number": table("ref,species,pred", "r1 r2 r3 r4", TRUTH, GUESS, expected=Refused("ref", "species")),
    "a target that is a topic": table("target,stance,predicted_stance", "tax tax war war", TRUTH, GUESS),
    "two truths that differ": table(
        "label,target,pred", TRUTH, FEATURE, GUESS, expected=Refused("label", "target", "--actual")
    ),
    "two truths equally named": table("gold,truth,pred", TRUTH, FEATURE, GUESS, expected=Refused("gold", "truth")),
    "a noisy label beside the true one": table("noisy_label,true_label,pred", FEATURE, TRUTH, GUESS),
    "raw output beside the parsed": table(
        "gold,raw_prediction,prediction", TRUTH, "cat Cat! dog dog", GUESS, columns={"predicted": "prediction"}
    ),
    "prediction ids and times": bits(
        "prediction_id,prediction_time,label,prediction", IDS, "1 1 1 0", TRUE_BITS, GUESSED_BITS
    ),
    "an index is no prediction": bits(",y_true,y_pred", IDS, TRUE_BITS, GUESSED_BITS),
    "several models": table("label,svm_pred,rf_pred", TRUTH, GUESS, TRUTH, finds="several-models"),
    "several models by kind": table("label,svm,knn", TRUTH, GUESS, TRUTH, finds="several-models"),
    "the second model": table("label,svm_pred,rf_pred", TRUTH, TRUTH, GUESS, predicted=("RF pred",)),
    "unnamed models": table("label,ann,bob", TRUTH, GUESS, TRUTH, expected=Refused("ann", "bob", "--predicted")),
    "a data set with no predictions": bits(
        "smoker,male,label", "1 0 1 0", "0 0 1 1", TRUE_BITS, expected=Refused("--predicted")
    ),
    "label against target": table("label,target", GUESS, TRUTH, expected=Refused("--actual")),
    "label against true_label": table("label,true_label", GUESS, TRUTH),
    "a pipeline's label and score": table("text,gold,label,score", "a b c d", TRUTH, GUESS, "0.9 0.8 0.6 0.7"),
    "the same name twice": table("label,label", TRUTH, GUESS, expected=Refused("--actual")),
    "caret's resamples": table(
        "pred,obs,cat,dog,rowIndex,mtry,Resample",
        GUESS,
        TRUTH,
        ".9 .8 .4 .1",
        ".1 .2 .6 .9",
        IDS,
        "2 2 2 2",
        "Fold1 Fold1 Fold2 Fold2",
        metrics={"roc_auc": 1},
        finds="-several-runs",
    ),
    "top-k predictions": table("label,top1_pred,top2_pred", TRUTH, GUESS, "dog dog cat cat"),
    "a misspelt column": table("actual,predicted", TRUTH, GUESS, actual="actaul", expected=Refused("actaul", "actual")),
    "one column for both": table(
        "actual,predicted", TRUTH, GUESS, actual="actual", predicted=("actual",), expected=Refused("both")
    ),
    "only the truth named": table("a,b", TRUTH, GUESS, actual="a"),
    "only the prediction named": table("a,b", TRUTH, GUESS, predicted=("b",)),
    "the names crossed": table("predicted,actual", TRUTH, GUESS, actual="predicted", predicted=("actual",)),
    "transposed": table("actual,predicted", GUESS, TRUTH, transpose=True),
    "names that SQL would trip on": table(
        'select,"a""b",rowid', TRUTH, GUESS, IDS, actual="select", predicted=('a"b',)
    ),
    "a regression with whole truths": table(
        "y_true,y_pred", "151 75 141 206 135", "206.1 68.07 176.88 166.91 128.46", expected=Refused("continuous")
    ),
    "a regression with two names": table(
        "actual,predicted", "1.5 2.25 3.75 0.1", "1.5 2.25 3.75 0.2", expected=Refused("continuous")
    ),
    "half stars": table(
        "actual,predicted",
        "0.5 1.5 1.5 0.5 2.5 2.5",
        "0.5 1.5 0.5 0.5 2.5 2.5",
        expected="0.5>0.5:2 1.5>1.5 1.5>0.5 2.5>2.5:2",
    ),
    "weka's text output": case(
        "=== Predictions on test data ===\n\n    inst#     actual  predicted error prediction\n"
        "        1      1:cat      1:cat       0.9\n        2      1:cat      2:dog   +   0.6\n"
        "        3      2:dog      2:dog       1\n        4        1:?      2:dog       0.8\n",
        "cat>cat cat>dog dog>dog",
        skipped=1,
    ),
    "weka's distribution": case(
        "inst#,actual,predicted,error,distribution,\n1,1:cat,1:cat,,*0.9,0.1\n2,1:cat,2:dog,+,0.4,*0.6\n"
        "3,2:dog,2:dog,,0,*1\n",
        "cat>cat cat>dog dog>dog",
    ),
    "weka's quoted labels": case(
        "inst#,actual,predicted,error,prediction\n1,'1:big cat','1:big cat',,0.9\n2,'1:big cat',2:dog,+,1\n",
        "big~cat>big~cat big~cat>dog",
    ),
    "weka with whole confidences": case(
        "inst#,actual,predicted,error,prediction\n1,1:0,1:0,,1\n2,2:1,1:0,+,1\n3,2:1,2:1,,1\n", "0>0 1>0 1>1"
    ),
    "prefixes without weka's header": table(
        "actual,predicted", "1:a 2:a", "1:a 1:a", expected={("1:a", "1:a"): 1, ("2:a", "1:a"): 1}
    ),
}

LABELS = {
    "whole numbers": table("actual,predicted", "1 +1 1.0 -0", "1.00 1.0e+00 0 0.0", expected=BITS),
    "codes": table("actual,predicted", "007 7 1.10 1E5", "7 7 1.1 1E5", expected="007>7 7>7 1.10>1.1 1E5>1E5"),
    "long ids": table(
        "actual,predicted",
        "9007199254740993 9007199254740992",
        "9007199254740992 9007199254740992",
        expected="9007199254740993>9007199254740992 9007199254740992>9007199254740992",
    ),
    "booleans": table(
        "actual,predicted", "True TRUE true False", "1 1.0 0 FALSE", expected="True>True:2 True>False False>False"
    ),
    "booleans beside a third class": table(
        "actual,predicted",
        "True TRUE False unsure",
        "true True FALSE unsure",
        expected="True>True:2 False>False unsure>unsure",
    ),
    "postgres booleans against bits": table(
        "actual,predicted", "t t t f", GUESSED_BITS, expected=Refused("share no label")
    ),
    "a space that does not break": case("actual,predicted\na\u00a0b,a b\na b,c\n", "a~b>a~b a~b>c"),
    "normal forms": table("actual,predicted", "caf\u00e9 x", "cafe\u0301 x", expected="caf\u00e9>caf\u00e9 x>x"),
    "width and a period": table(
        "actual,predicted", "ok ok no", "ＯＫ Ok. no", expected="ok>ok:2 no>no", finds="merged-spellings"
    ),
    "a period after a number": table("actual,predicted", TRUE_BITS, "1. １ 0. 0", expected=BITS),
    "a spelling that fits two": table("actual,predicted", "Ab aB", "ab aB", expected="Ab>ab aB>aB"),
    "exact labels": table("actual,predicted", "1 a a", "1.0 A a", exact_labels=True, expected="1>1.0 a>A a>a"),
    "missing among numbers": table(
        "actual,predicted", "1 0 NaN 1 NULL", "1 0 1 None 0", expected="1>1 0>0 1>", skipped=2
    ),
    "a dash among numbers": table("actual,predicted", "- 1 0 1", "- 1 0 -", expected="1>1 0>0 1>", skipped=1),
    "a dash beside a plus": table(
        "actual,predicted", "- + +", "- + -", expected={("-", "-"): 1, ("+", "+"): 1, ("+", "-"): 1}
    ),
    "options that are answered by letter": table(
        "answer,prediction", "(A)~Yes (B)~Yes (A)~No (B)~No", "(A) B (B) (B)~No", expected="A>A B>B:2 A>B"
    ),
    "options that are answered in full": table(
        "answer,prediction", "A.~Yes B.~No", "A.~Yes A.~Yes", expected="A.~Yes>A.~Yes B.~No>A.~Yes"
    ),
    "missing among booleans": table(
        "actual,predicted", "TRUE FALSE NA", "TRUE NA TRUE", expected="TRUE>TRUE FALSE>", skipped=1
    ),
    "none among words": table(
        "actual,predicted", "mild None", "None None", expected="mild>None None>None", finds="missing-like-label"
    ),
    "named as missing": table(
        "actual,predicted", "a b ? -1.0", "a ? b a", missing=("?", "-1"), expected="a>a b>", skipped=2
    ),
    "all wrong": table("actual,predicted", "a a", "b b", expected=Refused("--labels")),
    "all wrong, and listed": table("actual,predicted", "a a", "b b", labels=("a", "b"), expected="a>b:2"),
    "no truth at all": table("actual,predicted", "_ _", "a b", expected=Refused("true label")),
    "no predictions at all": table("actual,predicted", "a b", "_ _", expected=Refused("no predictions")),
    "neither, in a row with an id": table(
        "id,actual,predicted", "1 2 3", "a b _", "a b _", expected="a>a b>b", skipped=1
    ),
    "names for one side": table("actual,predicted", TRUTH, "0 0 1 1", names="cat\ndog\n"),
    "names in pairs": table("actual,predicted", "3 3 3 7", "3 3 7 7", names="id,name\n3,cat\n7,dog\n"),
    "names before their values": table("actual,predicted", "3 3 3 7", "3 3 7 7", names='{"cat": 3, "dog": 7}'),
    "names with commas": table(
        "actual,predicted",
        "0 1",
        "0 0",
        names="tench, Tinca\ngoldfish, Carassius\n",
        expected="tench,~Tinca>tench,~Tinca goldfish,~Carassius>tench,~Tinca",
    ),
    "names with a gap": table("actual,predicted", "0 0 0 2", "0 0 2 2", names="cat\n\ndog\n"),
    "names as a python dict": table("actual,predicted", "0 0 0 1", "0 0 1 1", names="{0: 'cat',\n 1: 'dog'}"),
    "names on one line": table("actual,predicted", "0 0 0 1", "0 0 1 1", names="cat,dog\n"),
    "names for codes": table("actual,predicted", "n01 n01 n01 n02", "n01 n01 n02 n02", names="n01 cat\nn02 dog\n"),
    "names for booleans": table("actual,predicted", "False False False True", "0 0 1 1", names="cat\ndog\n"),
    "names that start at 1": table(
        "actual,predicted", "1 1 1 2", "1 1 2 2", names="cat\ndog\n", expected=Refused("--names", "2")
    ),
    "names of nothing": table("actual,predicted", "a b", "a b", names="\n", expected=Refused("no names")),
}


@each(names=NAMES, choice=CHOICES, labels=LABELS)
def test_columns_and_labels(example, tmp_path):
    example.check(tmp_path)


def test_a_toss_up_carries_the_table_for_the_app_to_ask_about(tmp_path):
    with pytest.raises(ColumnsUnclear) as unclear:
        CHOICES["unnamed models"].open(tmp_path)
    assert unclear.value.table.sample["bob"] == TRUTH.split()


def test_labels_give_the_order_and_absent_classes(tmp_path):
    results = table("actual,predicted", TRUTH, GUESS, labels=("emu", "dog", "cat")).open(tmp_path)
    assert results.labels == results.matrix.ordered == ("emu", "dog", "cat")
