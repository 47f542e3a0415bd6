"""Reading scores, and sets of labels."""

import json
from math import log

from confmat.analysis.request import Request
from tests.core.reading.cases import BITS, GUESS, GUESSED_BITS, IDS, PETS, TRUE_BITS, TRUTH, Refused, case, csv_of, each

# The third row is the miss, and ranks below the one negative row: 2 of 3 pairs are in order.
HIGH, LOW, SURE = "0.9 0.8 0.2 0.3", "0.1 0.2 0.8 0.7", "0.9 0.8 0.8 0.7"
SURE_ROWS = [("1,1", 0.9), ("1,1", 0.7), ("1,0", 0.6), ("0,0", 0.95)]
AUC = {"roc_auc": 2 / 3}
PROBABLE = AUC | {"brier": (0.01 + 0.04 + 0.64 + 0.09) / 4}
THREE, ARGMAX = ("0.7 0.5 0.1", "0.2 0.3 0.1", "0.1 0.2 0.8"), "oak>oak:2 ash>oak:2 elm>elm:2"
LOSS = {"log_loss": -(log(0.7) + log(0.3) + log(0.8)) / 3}


def bits(header, *columns, expected=BITS, metrics=PROBABLE, **options):
    return case(csv_of(header, TRUE_BITS, *columns), expected, metrics=metrics, **options)


def pets(header, *columns, expected=PETS, metrics=PROBABLE, **options):
    return case(csv_of(header, TRUTH, *columns), expected, metrics=metrics, **options)


def trees(header, *columns, expected=ARGMAX, **options):
    return case(
        csv_of(header, "oak ash elm oak ash elm", *(f"{column} {column}" for column in columns)),
        expected,
        metrics=LOSS,
        **options,
    )


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


ONE_SCORE = {
    **{
        name: bits(f"label,{name}", HIGH)
        for name in "y_score pred_proba Scored.Probabilities p1 y_hat output risk prob_positive confidence".split()
    },
    "no header": bits("", HIGH),
    "the score first, no header": case(csv_of("", HIGH, TRUE_BITS), BITS),
    "the score of class 0": bits("label,prob_0", LOW),
    "p0": bits("label,p0", LOW),
    "the score of the negative class": bits("label,prob_negative", LOW),
    "named after the truth's column": bits("churn,churn_probability", HIGH),
    "named for a class": pets("label,P(cat)", HIGH),
    "named for the other class": pets("label,dog_score", LOW),
    "told its class": pets("label,score", LOW, score_class="dog"),
    "told a class that is not there": pets("label,score", LOW, score_class="emu", expected=Refused("emu")),
    "implied by the predictions": pets("label,pred,score", GUESS, LOW),
    "implied against convention": bits("label,pred,score", GUESSED_BITS, LOW),
    "a class with not before it": case(
        csv_of("label,prob_not_spam", "spam spam spam not~spam", LOW), "spam>spam:2 spam>not~spam not~spam>not~spam"
    ),
    "minus one and one": case(csv_of("label,score", "1 1 1 -1", "2.1 0.7 -1.5 -0.4"), "1>1:2 1>-1 -1>-1", metrics=AUC),
    "one and two": case(csv_of("label,score", "1 1 1 2", HIGH), Refused("--score-class")),
    "logits by name": bits("label,logit", "0.9 0.3 -0.2 -0.1", metrics=AUC),
    "logits by spread": bits("label,score", "3.2 0.3 -2.5 -1", metrics=AUC),
    "log probabilities": bits("label,log_prob", "-0.1 -0.2 -1.6 -1.2", expected=Refused("--threshold")),
    "percent signs": bits("label,probability", "90% 80% 20% 30%"),
    "whole scores": bits("label,score", "90 80 20 30", expected=Refused("--threshold")),
    "whole scores with a threshold": bits("label,score", "90 80 20 30", threshold=50, metrics=AUC),
    "whole predictions with a threshold": bits("label,prediction", "90 80 20 30", threshold=50, metrics=AUC),
    "a narrow range": bits("label,score", "0.5004 0.5 0.4989 0.4995", metrics=AUC),
    "a missing score": case(
        "label,score\n1,0.9\n0,0.2\n1,\n0,NaN\n0,oops\n1,0.4\n",
        "1>1 0>0 1> 0>:2 1>0",
        finds="missing-scores",
        metrics={"roc_auc": 1},
    ),
    "a score in a list of one": bits("label,prediction", "[0.9] [0.8] [0.2] [0.3]"),
    "a feature called score": bits(
        "label,pred,credit_score", GUESSED_BITS, "700.5 500 650 400", metrics={}, columns={"score": None}
    ),
    "a feature before the probability": bits("label,credit_score,probability", "0.1 0.9 0.5 0.7", HIGH),
    "a feature alone": bits(
        "label,credit_score", "0.1 0.9 0.5 0.7", metrics={}, expected="1>0 1>1:2 0>1", columns={"score": "credit_score"}
    ),
    "a threshold column": bits("label,score_threshold,score", "0.5 0.5 0.5 0.5", HIGH),
    "a score for each fold": bits("label,score_fold_0,score_fold_1", HIGH, SURE),
    "a p value": bits("label,pred,p_value,prob", GUESSED_BITS, "0.01 0.5 0.2 0.9", HIGH),
    "named by --score": bits("label,a,b", LOW, HIGH, score=("b",)),
    "--predicted names a score": bits("label,a,b", LOW, HIGH, predicted=("b",)),
    "--score names words": pets("label,pred,note", GUESS, "a b c d", score=("note",), expected=Refused("numbers")),
    "turned off": bits("label,pred,score", GUESSED_BITS, HIGH, score=("none",), metrics={}, columns={"score": None}),
    "a confidence": pets("label,pred,confidence", GUESS, SURE),
    "a confidence in percent": pets("label,pred,confidence", GUESS, "90 80 80 70"),
    "a confidence called probability": pets(
        "label,pred,probability", GUESS, "0.9 0.7 0.8 0.75", metrics={"brier": (0.01 + 0.09 + 0.64 + 0.0625) / 4}
    ),
    "a confidence that happens to separate": bits(
        "label,pred,score",
        GUESSED_BITS,
        "0.97 0.95 0.99 0.98",
        metrics={"roc_auc": 2 / 3, "brier": (0.03**2 + 0.05**2 + 0.99**2 + 0.02**2) / 4},
    ),
    **{
        f"a confidence called {name}": case(
            f"label,pred,{name}\n" + "".join(f"{row},{sure * unit:g}\n" for row, sure in SURE_ROWS) * 4,
            "1>1:8 1>0:4 0>0:4",
            metrics={"brier": (0.1**2 + 0.3**2 + 0.6**2 + 0.05**2) / 4},
        )
        for name, unit in [("prob_1", 1), ("sentiment_score", 1), ("probability", 100)]
    },
    "a score called confidence": bits("label,pred,confidence", GUESSED_BITS, HIGH),
    "a score for each model": bits("label,a_pred,b_pred,b_prob,a_prob", GUESSED_BITS, TRUE_BITS, LOW, HIGH),
    "one score for three classes": case("label,score\na,0.1\nb,0.5\nc,0.9\n", Refused("--predicted")),
    "one class in the truth": case("label,score\n1,0.9\n1,0.2\n", "1>1 1>0"),
}

PER_CLASS = {
    **{
        form: trees(",".join(["label", *map(form.format, ["oak", "ash", "elm"])]), *THREE)
        for form in [
            "{}",
            "probability_{}",
            "confidence({})",
            "prob.{}",
            "{}_prob",
            "P({})",
            "prediction_score_{}",
            "label_{}_PREDICTION",
            "Scored Probabilities for Class {}",
        ]
    },
    "h2o": bits("label,predict,p0,p1", GUESSED_BITS, LOW, HIGH),
    "mlr3": pets("truth,response,prob.cat,prob.dog", GUESS, HIGH, LOW),
    "bare numbers": bits("label,0,1", LOW, HIGH),
    "r's bare numbers": bits("obs,X0,X1", LOW, HIGH),
    "negative and positive": bits("label,prob_neg,prob_pos", LOW, HIGH),
    "logits": bits("label,logit_0,logit_1", "-2 -1 3 1", "2 1 -3 -1", metrics={}),
    "a class with no row": case("label,p_a,p_b,p_c\na,0.7,0.2,0.1\nb,0.1,0.2,0.7\n", "a>a b>c"),
    "numbered columns and named classes": trees("label,prob_0,prob_1,prob_2", *THREE, expected=Refused("--labels")),
    "numbered columns with --labels": trees("label,prob_0,prob_1,prob_2", *THREE, labels=("oak", "ash", "elm")),
    "numbered columns with --names": trees("label,prob_0,prob_1,prob_2", *THREE, names="oak\nash\nelm\n"),
    "numbered columns that the predictions explain": trees("label,pred,prob_0,prob_1,prob_2", "oak oak elm", *THREE),
    "classes from 1 and columns from 0": case(
        csv_of("label,prob_0,prob_1,prob_2", "1 2 3", *THREE), Refused("--labels")
    ),
    "no header": case(csv_of("", "0 1 2", *THREE), "0>0 1>0 2>2"),
    "a list": case(lines({"label": 0, "probs": [0.7, 0.3]}, {"label": 1, "probs": [0.6, 0.4]}), "0>0 1>0"),
    "a list as numpy prints it": bits("label,probs", "[0.1~0.9] [0.2~0.8] [0.8~~0.2~] [7.e-01~3.e-01]"),
    "spark's vectors": case(
        'label,rawPrediction,probability,prediction\n1.0,"[-2.0,2.0]","[0.1,0.9]",1.0\n'
        '0.0,"[1.0,-1.0]","[0.7,0.3]",0.0\n',
        "1>1 0>0",
        metrics={"brier": 0.05},
    ),
    "an object": case(
        lines({"label": "a", "scores": {"a": 0.7, "b": 0.3}}, {"label": "b", "scores": {"b": 0.4, "a": 0.6}}), "a>a b>a"
    ),
    "a pipeline's answer": case(
        lines(
            {"gold": "a", "prediction": {"label": "a", "score": 0.9}},
            {"gold": "b", "prediction": {"label": "a", "score": 0.6}},
        ),
        "a>a b>a",
        columns={"score": "prediction.score"},
    ),
    "one-hot truth and a list": case(
        lines({"y_true": [1, 0], "y_pred": [0.7, 0.3]}, {"y_true": [0, 1], "y_pred": [0.6, 0.4]}), "0>0 1>0"
    ),
    "ids beside the classes": case(csv_of("id,label,cat,dog", IDS, TRUTH, HIGH, LOW), PETS),
}


def sets(*pairs):
    found = {}
    for pair in pairs:
        key = tuple(None if side is None else json.dumps(side.split()) for side in pair)
        found[key] = found.get(key, 0) + 1
    return found


TAGS = sets(("a b", "a b"), ("a", "a c"), ("c", "b"))
MULTI_LABEL = {
    "json lists": case(
        lines(
            {"labels": ["a", "b"], "preds": ["b", "a"]},
            {"labels": ["a"], "preds": ["a", "c"]},
            {"labels": ["c"], "preds": ["b"]},
        ),
        TAGS,
    ),
    **{
        f"joined by {mark!r}": case(f"gold\tpred\na{mark}b\tb{mark}a\na\ta{mark}c\nc\tb\n", TAGS, finds="multi-label")
        for mark in ["|", ";", ", "]
    },
    "joined by spaces, when told": case("gold,pred\na b,b a\na,a c\nc,b\n", TAGS, multi_label=" "),
    "joined by spaces, untold": case("gold,pred\na b,b a\na,a\n", "a~b>b~a a>a", finds="similar-labels"),
    "python lists": case("gold\tpred\n['a', 'b']\t['b', 'a']\n['a']\t['a', 'c']\n['c']\t['b']\n", TAGS),
    "numpy lists": case("gold,pred\n['a' 'b'],['b' 'a']\n['a'],['a' 'c']\n['c'],['b']\n", TAGS),
    "postgres arrays": case("gold\tpred\n{a,b}\t{b,a}\n{a}\t{a,c}\n{c}\t{b}\n", TAGS),
    "unquoted lists": case("gold\tpred\n[a, b]\t[b, a]\n[a]\t[a, c]\n[c]\t[b]\n", TAGS),
    "tuples and sets": case("gold\tpred\n('a', 'b')\t{'b', 'a'}\n('a',)\tset()\n", sets(("a b", "a b"), ("a", ""))),
    "indicators": case("gold,pred\n[1 1 0],[1 1 0]\n[1 0 0],[1. 0. 1.]\n", sets(("0 1", "0 1"), ("0", "0 2"))),
    "an empty list is an answer": case(
        lines({"gold": ["a", "b"], "pred": []}, {"gold": [], "pred": ["a"]}, {"gold": ["a"], "pred": None}),
        sets(("a b", ""), ("", "a"), ("a", None)),
    ),
    "a blank is no labels": case("gold,pred\na|b,\na,a\nb,b|a\n", sets(("a b", None), ("a", "a"), ("b", "a b"))),
    "repeats and letter case": case("gold,pred\na|b,B|a|a\na,a\n", sets(("a b", "a b"), ("a", "a"))),
    "paths": case("gold,pred\na|b,a|b\nc|d,a|b\n", "a|b>a|b c|d>a|b"),
    "lists of one": case(lines({"gold": ["a"], "pred": ["b"]}, {"gold": ["b"], "pred": ["b"]}), "a>b b>b"),
    "tokens of sentences": case(
        lines(
            {"labels": ["O", "O", "PER"], "preds": ["O", "PER", "PER"]},
            {"labels": ["LOC", "O", "O", "O"], "preds": ["O", "O", "O", "O"]},
        ),
        "O>O:4 O>PER PER>PER LOC>O",
    ),
    "names with commas": case(
        "gold\tpred\nParis, France\tParis, Texas\nRome, Italy\tRome, Italy\n",
        "Paris,~France>Paris,~Texas Rome,~Italy>Rome,~Italy",
    ),
    "a chatty answer": case("gold\tpred\nyes\tyes\nno\tno, yes\nno\tno\n", "yes>yes no>no,~yes no>no"),
    "intervals": case(
        "gold\tpred\n[0, 10]\t[0, 10]\n(10, 20]\t[0, 10]\n", {("[0, 10]", "[0, 10]"): 1, ("(10, 20]", "[0, 10]"): 1}
    ),
    "tokens in brackets": case("gold,pred\n[PAD],[PAD]\n[UNK],[PAD]\n", "[PAD]>[PAD] [UNK]>[PAD]"),
    "kept whole": case("gold,pred\na|b,b|a\na,a\n", "a|b>b|a a>a", multi_label="none", finds="similar-labels"),
}


@each(one=ONE_SCORE, per_class=PER_CLASS, sets=MULTI_LABEL)
def test_scores_and_sets(example, tmp_path):
    example.check(tmp_path)


def test_a_score_too_low_for_the_likeliest_class_is_no_confidence(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("actual,predicted,score\nx,x,0.9\ny,y,0.02\nz,y,0.1\ny,x,0.7\n")
    assert Request(files=(str(path),)).open().dataset.columns["score"] is None
