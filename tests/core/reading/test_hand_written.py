"""Layouts that come out of print statements and one-off scripts."""

import json

from confmat.reading.table import source
from tests.core.reading.cases import (
    BITS,
    GUESS,
    IDS,
    PETS,
    TRUE_BITS,
    TRUTH,
    Refused,
    case,
    csv_of,
    each,
    open_file,
    write,
)

PLACES = "0>0:2 0>1 1>1"
ARRAY, TRANSPOSED = "[[2 1]\n [0 1]]\n", "[[2 0]\n [1 1]]\n"
STATED, ASSUMED = "-assumed-orientation", "assumed-orientation"
HIGH, LOW = ".9 .8 .4 .1", ".1 .2 .6 .9"
SECOND = "dog dog cat cat"

CAPTIONS = {
    "as usual": case(f"Matrix (rows=true, cols=pred):\n{ARRAY}", PLACES, finds=STATED),
    "the other way": case(f"Rows: predicted\nColumns: actual\n{TRANSPOSED}", PLACES, finds=STATED),
    "roles first": case("Predicted (rows), actual (columns)\n,cat,dog\ncat,2,0\ndog,1,1\n", PETS, finds=STATED),
    "below": case("    cat dog\ncat 2 0\ndog 1 1\nrows are predictions, columns are truth\n", PETS, finds=STATED),
    "in JSON": case('{"rows": "predicted", "columns": "actual", "matrix": [[2, 0], [1, 1]]}', PLACES, finds=STATED),
    "one axis is not enough": case(f"Note: 4 rows predicted\n{ARRAY}", PLACES, finds=ASSUMED),
    "overruled": case(f"rows=true, cols=pred\n{TRANSPOSED}", PLACES, transpose=True),
    "old line ends": case(f"rows=true, cols=pred\n{ARRAY}".replace("\n", "\r"), PLACES, finds=STATED),
    "class names": case(f"Labels: ['cat', 'dog']\n{ARRAY}", PETS),
    "too many class names": case(f"Classes: cat, dog, eel\n{ARRAY}", PLACES),
    "a header is no caption": case(csv_of("row,actual,predicted (col)", IDS, TRUTH, GUESS), PETS),
}
PRINTED = {
    "a legend": case(f"{ARRAY}\nLayout:\n[[TN, FP],\n [FN, TP]]\n", PLACES),
    "a normalised copy": case(f"{ARRAY}As rates:\n[[0.67 0.33]\n [0.   1.  ]]\n", PLACES),
    "a bar": case("Predicted   cat  dog\n---------\nActual cat |  2    1\nActual dog |  0    1\n", PETS),
    "axis in the first row": case("      Actual\n      cat  dog\nPredicted cat  2  0\n   dog  1  1\n", PETS),
    "axis in the last row": case("      cat  dog\n   cat  2  0\nPredicted  dog  1  1\n", PETS, finds=STATED),
    "wrapped by pandas": case(
        "     cat  big dog  \\\ncat        2   1\nbig dog    0   1\neel        0   0\n\n"
        "     eel\ncat        3\nbig dog    0\neel        4\n",
        "cat>cat:2 cat>big~dog big~dog>big~dog cat>eel:3 eel>eel:4",
    ),
}
CROSSTABS = {
    "an index and a column of names": case(",label,cat,dog\n0,cat,2,1\n1,dog,0,1\n", PETS),
    "sizes and rates beside it": case("class,cat,dog,n_total,hit\ncat,2,1,3,0.67\ndog,0,1,1,1.0\n", PETS),
    "a class only predicted": case("actual,y,n\ny,2,1\n", "y>y:2 y>n"),
    "sides named differently": case(",Pred No,Pred Yes\nActual 0,2,1\nActual 1,0,1\n", Refused("share no label")),
    "square by chance": case("zone,a,b,c\n1,9,8,7\n2,6,5,9\n3,8,8,6\n4,7,5,5\n", Refused("--actual")),
}
COLUMNS = {
    "runners-up": case(
        csv_of("label,top1_label,top1_score,top2_label,top2_score", TRUTH, GUESS, HIGH, SECOND, LOW), PETS
    ),
    "bare ranks": case(csv_of("label,top2,top1", TRUTH, SECOND, GUESS), PETS, finds="-several-models"),
    "parsed before raw": case(csv_of("gold,raw_response,parsed", TRUTH, "a~cat cat dog dog", GUESS), PETS),
    "a model's word on a subject": case(csv_of("ai_diagnosis,diagnosis", GUESS, TRUTH), PETS),
    "Indonesian": case(csv_of("Prediksi,Aktual", GUESS, TRUTH), PETS, finds=STATED),
    "Chinese": case(csv_of("预测标签,真实标签", GUESS, TRUTH), PETS, finds=STATED),
    "names before numbers": case(
        csv_of("label_idx,label,pred_idx,pred", "0 1 2", "a b c", "0 1 1", "a b b"), "a>a b>b c>b"
    ),
    "an appended label": case(csv_of("target,Label,Score", TRUE_BITS, "1 1 0 0", ".9 .6 .7 .8"), BITS),
    "the truth that was predicted": case(csv_of("y_true,pet_true,pet_pred", "cat eel dog dog", TRUTH, GUESS), PETS),
    "a target of one subject": case(csv_of("target_pet,pred_pet,diff", TRUE_BITS, "1 1 0 0", "0 0 1 0"), BITS),
    "a score's subject beside a label": case(
        csv_of("label,anomaly_score,is_anomaly", TRUE_BITS, HIGH, "1 1 0 0"), Refused("label", "is_anomaly")
    ),
    "another tool's score": case(csv_of("pet,pet_score,label,pred", SECOND, HIGH, TRUTH, GUESS), PETS),
    "numbered observations": case(csv_of("Obs,class,pred", IDS, TRUE_BITS, "1 1 0 0"), BITS),
    "whole probabilities": case(csv_of("label,pred_proba,pred", TRUE_BITS, "1.0 1.0 1.0 0.0", "1 1 0 0"), BITS),
    "log probabilities": case(csv_of("label,logprob_cat,logprob_dog", TRUTH, "-.1 -.2 -2 -3", "-2 -3 -.1 -.2"), PETS),
    "two truths of one name": case(csv_of("label,label,pred", TRUTH, SECOND, GUESS), Refused("Two columns")),
    "one truth twice": case(csv_of("label,label,pred", TRUTH, TRUTH, GUESS), PETS),
    "opposite truths": case(csv_of("label,target,pred", TRUTH, "dog dog dog cat", GUESS), Refused("label", "target")),
    "the input is no truth": case(csv_of("input_text,predicted", TRUTH, GUESS), Refused("--actual")),
    "a confidence alone": case(csv_of("label,confidence", TRUE_BITS, ".9 .6 .7 .8"), Refused("--predicted")),
    "a confidence of one class": case(csv_of("label,confidence", TRUE_BITS, HIGH), BITS),
    "one-hot and scores": case(csv_of("true_cat,true_dog,pred_cat,pred_dog", TRUE_BITS, "0 0 0 1", HIGH, LOW), PETS),
    "one-hot on both sides": case(
        csv_of("y_true_0,y_true_1,y_pred_0,y_pred_1", TRUE_BITS, "0 0 0 1", "1 1 0 0", "0 0 1 1"), PLACES
    ),
}
ROWS = {
    "tensors": case(csv_of("label,pred", TRUE_BITS, "tensor(1) tensor([1]) tensor(0.) np.int64(0)"), BITS),
    "a summary among the cases": case(
        csv_of("actual,predicted", f"Accuracy {TRUTH}", f"0.75 {GUESS}"), Refused("summary")
    ),
    "a summary set aside": case(
        csv_of("actual,predicted", f"{TRUTH} Accuracy", f"{GUESS} 0.75"), PETS, missing=("Accuracy",), skipped=1
    ),
    "a log": case("a.jpg pred=cat true=big cat\nb.jpg pred=cat true=cat\n", "big~cat>cat cat>cat"),
    "a log with a stray line": case("True: a | Pred: a\nTrue: b | Pred: a\nDone\n", Refused("line 3")),
    "JSON in a fence": case('```json\n[{"label": 1, "pred": 1}]\n```\n', Refused("not valid JSON", "line 1")),
    "a pointer": case("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", Refused("git lfs pull")),
}


@each(caption=CAPTIONS, printed=PRINTED, crosstab=CROSSTABS, columns=COLUMNS, rows=ROWS)
def test_layout(example, tmp_path):
    example.check(tmp_path)


def test_a_rare_key_of_large_json_lines_is_among_the_kept_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    monkeypatch.setattr(source.Source, "lines_throughout", lambda _: ())
    records = [{"label": "cat", "pred": "cat"} for _ in range(5_000)]
    records[4_000] |= {"review": {"note": "blurred"}}
    reading = open_file(write(tmp_path / "log.jsonl", "\n".join(map(json.dumps, records)))).dataset.rows.loaded
    assert "review.note" not in reading.table.columns
    kept = reading.materialize()
    assert kept.workspace.rows(f'SELECT count(*), max("review.note") FROM {kept.sql}') == [(5_000, "blurred")]
