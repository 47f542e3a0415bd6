import gzip
import json
import pickle

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet

from tests.core.reading.cases import BITS, GUESS, IDS, PETS, TRUE_BITS, TRUTH, Refused, case, csv_of, each

FRAME = pd.DataFrame({"actual": TRUTH.split(), "predicted": GUESS.split()})
PLAIN = FRAME.to_csv(index=False)
LINES = FRAME.to_json(orient="records", lines=True)
RECORDS = FRAME.to_dict("records")
TWICE = "cat>cat:4 cat>dog:2 dog>dog:2"
Y, HAT = np.array([1, 1, 1, 0]), np.array([1, 1, 0, 0])
PROBABILITIES = np.array([[0.1, 0.9], [0.2, 0.8], [0.8, 0.2], [0.7, 0.3]])


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def binary(save):
    def saved(path):
        with path.open("wb") as file:
            save(file)

    return saved


def npy(array):
    return binary(lambda file: np.save(file, array))


def npz(**arrays):
    return binary(lambda file: np.savez_compressed(file, **arrays))


def parquet(**columns):
    return lambda path: pyarrow.parquet.write_table(pyarrow.table(columns), path)


def book(engine="openpyxl", **sheets):
    def save(file):
        with pd.ExcelWriter(file, engine) as writer:
            for name, rows in sheets.items():
                pd.DataFrame(rows, dtype=object).to_excel(writer, sheet_name=name, header=False, index=False)

    return binary(save)


def stream(file):
    table = pyarrow.table(FRAME)
    with pyarrow.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)


JSON = {
    **{
        orient: case(FRAME.to_json(orient=orient), PETS)
        for orient in "records columns index split table values".split()
    },
    "indented records": case(json.dumps(RECORDS, indent=2), PETS),
    "a record on each line of a list": case("[" + ",\n".join(map(json.dumps, RECORDS)) + "]", PETS),
    "indented objects end to end": case("".join(json.dumps(record, indent=2) + "\n" for record in RECORDS), PETS),
    "records under a key": case(json.dumps({"config": {"labels": ["cat", "dog"]}, "results": RECORDS}), PETS),
    "records beside other records": case(json.dumps({"history": [{"loss": 1}], "results": RECORDS}), PETS),
    "records for each model": case(json.dumps({"old": RECORDS, "new": RECORDS}), PETS, finds="several-runs"),
    "arrays beside their matrix": case(
        json.dumps({"y_true": Y.tolist(), "y_pred": HAT.tolist(), "cm": [[1, 0], [1, 2]], "loss": [1] * 9}), BITS
    ),
    "arrays for each split": case(
        json.dumps({split: FRAME.to_dict("list") for split in ("train", "test")}), PETS, finds="several-runs"
    ),
    "a trainer's output": case(json.dumps({"predictions": PROBABILITIES.tolist(), "label_ids": Y.tolist()}), BITS),
    "arrays of unequal length": case('{"y_true": [1, 0, 1], "y_pred": [1, 0]}', Refused("3", "2")),
    "rows under a header": case(json.dumps([list(FRAME), *FRAME.to_numpy().tolist()]), PETS),
    "pairs of numbers": case("[[1, 1], [1, 1], [1, 0], [0, 0]]", BITS),
    "lines": case(LINES, PETS),
    "lines from windows": case("\ufeff" + LINES.replace("\n", "\r\n\r\n"), PETS),
    "lines of pairs": case(lines(FRAME.to_numpy().tolist()), PETS),
    "a log with dashes between its fields": case(
        "Text: so - so - Predicted: A- - True:  A-\nText: fine -> Predicted: - -> True: B\n", "A->A- B>-"
    ),
    "a log below a title": case("Run 7\n\nActual: a, Predicted: b\nActual: b, Predicted: b\n", "a>b b>b"),
    "a log with a line for each field": case(
        "Text: a: b\nTrue label: cat\nPredicted label: dog\n---\n\nText: c\nTrue label: dog\nPredicted label:\n"
        "Text: d\nTrue label: dog\nPredicted label: dog\n",
        "cat>dog dog> dog>dog",
    ),
    "such a log with a field left out": case(
        "True: a\nPredicted: b\nTrue: b\nPredicted: b\nTrue: a\nTrue: b\nPredicted: a\n", Refused("Line 5")
    ),
    "a log that is being written": case(
        "True: cat, Pred: cat\nTrue: dog, Pred: dog\nTrue: dog, Pred: d", "cat>cat dog>dog", watch=True
    ),
    "ARFF that is being written": case(
        "@relation r\n@attribute actual string\n@attribute pred string\n@data\ncat,cat\ndog,dog\ndog,d",
        "cat>cat dog>dog",
        watch=True,
    ),
    "lines of batches": case(
        lines([{"labels": [1, 1, 2], "preds": [1, 1, 0]}, {"labels": [1, 0], "preds": [0, 0]}]), "1>1:2 2>0 1>0 0>0"
    ),
    "packed lines": case(gzip.compress(LINES.encode()), PETS),
    "one line": case('{"gold": "a", "pred": "a", "tokens": ["x", "y"]}\n', "a>a"),
    "nested": case(
        lines(
            {"doc": {"gold": row["actual"], "text": "x"}, "out": {"best": {"pred": row["predicted"]}}}
            for row in RECORDS
        ),
        PETS,
    ),
    "nested under a long path": case(
        lines(
            {"example": {"meta": {"label": row["actual"]}}, "response": {"parsed": {"label": row["predicted"]}}}
            for row in RECORDS
        ),
        PETS,
    ),
    "keys that differ by case": case(lines({"Text": "a", "text": "b", **row} for row in RECORDS), PETS),
    "an absent key": case(LINES + '{"actual": "dog"}\n{}\n', PETS + " dog>"),
    "python's NaN": case('{"gold": "a", "pred": "a"}\n{"gold": "b", "pred": NaN}\n', "a>a b>"),
    "python's NaN in a list": case('[{"gold": "a", "pred": "a"}, {"gold": "b", "pred": NaN}]', "a>a b>"),
    "numbers as written": case(
        '{"gold": 1.0, "pred": 1}\n{"gold": 1, "pred": false}\n{"gold": 0, "pred": "0"}\n', "1>1 1>0 0>0"
    ),
    "a lone surrogate": case(
        '{"text": "\\ud83d", "gold": "a", "pred": "a"}\n{"text": "", "gold": "b", "pred": "a"}\n', "a>a b>a"
    ),
    "a comment": case("// results\n" + LINES, Refused("line 1", "JSON")),
    "a bad line": case(LINES + "{oops\n" + LINES, Refused("line 5", "--skip-bad-rows")),
    "a bad line left out": case(LINES + "{oops\n", PETS, skip_bad_rows=True, finds="malformed-rows"),
    "a bad first line left out": case('{"actual": "cat", "pre\n' + LINES, PETS, skip_bad_rows=True),
    "a line that is no record": case(LINES + "7\n", Refused("line 5")),
    "a half-written line waits": case(LINES + '{"actual": "cat", "pre', PETS, watch=True),
    "a half-written second line waits": case('{"gold": "a", "pred": "a"}\n{"go', "a>a", watch=True),
    "cut short": case(json.dumps(RECORDS, indent=1)[:-20], Refused("JSON", "line")),
    "an empty list": case("[]", Refused("empty")),
    "an empty object": case("{}", Refused("empty")),
    "nested without end": case("[" * 100_000, Refused("JSON")),
    "a number without end": case('[{"gold": ' + "9" * 5000 + ', "pred": "a"}]', Refused("digits")),
}

ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
ARFF = (
    "% made up\n@RELATION r\n@ATTRIBUTE 'row id' NUMERIC\n@attribute correct {cat,dog}\n"
    "@attribute prediction {cat,dog}\n@DATA\n"
)
BINARY = {
    "parquet": case(FRAME.to_parquet, PETS),
    "parquet of categories, with an index": case(FRAME.astype("category").set_axis([9, 4, 2, 7]).to_parquet, PETS),
    "parquet of booleans and floats": case(
        parquet(label=Y.astype(bool), prediction=HAT.astype("float32")), "true>true:2 true>false false>false"
    ),
    "parquet with nulls": case(parquet(label=[1.0, np.nan, 0, None], prediction=[None, 1, 0, 0]), "1> 0>0", skipped=2),
    "parquet of bytes": case(parquet(label=["é".encode(), b"b"], prediction=["é", "é"]), "é>é b>é"),
    "parquet of structs": case(
        parquet(gold=TRUTH.split(), prediction=[{"label": label, "score": 0.9} for label in GUESS.split()]), PETS
    ),
    "parquet with spark's vectors": case(
        parquet(
            label=Y,
            probability=[{"type": 1, "size": None, "indices": None, "values": row} for row in PROBABILITIES.tolist()],
            prediction=HAT,
        ),
        BITS,
        metrics={"roc_auc": 2 / 3},
    ),
    "parquet of counts": case(parquet(actual=["a", "b"], predicted=["a", "a"], count=[5, 2]), "a>a:5 b>a:2"),
    "parquet of a crosstab": case(pd.crosstab(FRAME.actual, FRAME.predicted).to_parquet, PETS),
    "parquet with no rows": case(FRAME[:0].to_parquet, Refused("empty")),
    "feather": case(FRAME.to_feather, PETS),
    "an arrow stream": case(binary(stream), PETS),
    "xlsx": case(book(Sheet=ROWS), PETS),
    "ods": case(book("odf", Sheet=ROWS), PETS),
    "xlsx with a title and a margin": case(
        book(Sheet=[[None, "Run 7", None], [None] * 3, *([None, *row] for row in ROWS)]), PETS
    ),
    "xlsx of numbers, booleans and NA": case(
        book(Sheet=[["label", "pred"], [1, True], [0.0, False], ["1", "NA"]]), "1>1 0>0 1>"
    ),
    "xlsx labels that pandas takes for missing": case(
        book(Sheet=[["label", "pred"], ["NA", "None"], ["None", "None"]]), "NA>None None>None"
    ),
    "xlsx of a crosstab": case(book(Sheet=[["actual", 0, 1], [0, 5, 1], [1, 2, 7]]), "0>0:5 0>1 1>0:2 1>1:7"),
    "xlsx with notes first": case(book(Notes=[["About"], ["words"]], Data=ROWS), PETS),
    "xlsx with a summary first": case(book(Summary=[["metric", "score"], ["f1", 0.7]], Data=ROWS), PETS),
    "xlsx with two results": case(book(One=ROWS, Two=ROWS[:2]), PETS, finds="several-sheets"),
    "xlsx with a sheet named": case(book(One=ROWS[:2], Two=ROWS), PETS, sheet="two"),
    "xlsx without that sheet": case(book(One=ROWS), Refused("Three", "One"), sheet="Three"),
    "arff": case(ARFF + "0,cat,'cat'\n% note\n1, cat, cat\n2,cat,dog\n3,dog,dog\n4,?,dog\n", PETS, skipped=1),
    "sparse arff": case(ARFF + "{}\n{0 1}\n{0 2, 2 dog}\n{0 3, 1 dog, 2 dog}\n", PETS),
    "arff with a short row": case(ARFF + "0,cat\n", Refused("line 7")),
    "arff after long comments": case("% licence\n" * 900 + ARFF + csv_of("", IDS, TRUTH, GUESS), PETS),
    "npz": case(npz(y_true=Y, y_pred=HAT), BITS),
    "npz of text": case(npz(labels=np.array(TRUTH.split()), preds=np.array(GUESS.split(), "S")), PETS),
    "npz of one-hot and scores": case(npz(y_test=np.eye(2)[Y], probs=PROBABILITIES), BITS),
    "npz with features and class names": case(
        npz(x=np.zeros((4, 2, 2)), labels=Y, logits=PROBABILITIES, classes=np.array(["dog", "cat"])), BITS
    ),
    "npz of unequal arrays": case(npz(y_true=Y, y_pred=HAT[:3]), Refused("4", "3")),
    "npy of pairs": case(npy(np.column_stack([Y, HAT])), BITS, finds="assumed-orientation"),
    "npy of two rows": case(npy(np.array([Y, HAT])), BITS, finds="assumed-orientation"),
    "npy of one side": case(npy(HAT), Refused("--truth")),
    "npy of objects": case(npy(np.array(["a", None])), Refused("pickle")),
    "a pickle": case(pickle.dumps(RECORDS), Refused("pickle")),
    "a picture": case(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", Refused("format")),
}

HALVES = FRAME[:2], FRAME[2:]
FOLDERS = {
    "spark": case(
        {
            "_SUCCESS": "",
            ".part-0.csv.crc": "x",
            "part-0.csv": HALVES[0].to_csv(index=False),
            "part-1.csv": "",
            "part-2.csv": HALVES[1].to_csv(index=False),
        },
        PETS,
        finds="-several-runs",
    ),
    "spark with no header": case(
        {"part-0.csv": "cat,cat\ncat,cat\n", "part-1.csv": "cat,dog\n", "part-2.csv": "dog,dog\n"}, PETS
    ),
    "spark with no header and numbers": case({"part-00000": "1,1\n1,1\n", "part-00001": "1,0\n0,0\n"}, BITS),
    "a header in the first part only": case(
        {"0.part": HALVES[0].to_csv(index=False), "1.part": "cat,dog\ndog,dog\n"}, PETS
    ),
    "a part with a header alone": case({"0.part": "actual,predicted\n", "1.part": PLAIN}, PETS),
    "columns in another order": case(
        {"0.part": HALVES[0].to_csv(index=False), "1.part": HALVES[1].iloc[:, ::-1].to_csv(index=False)}, PETS
    ),
    "json parts that leave out nulls": case(
        {"part-0.json": LINES, "part-1.json": '{"actual": "dog"}\n'}, PETS + " dog>"
    ),
    "dask parquet": case(
        {"part.0.parquet": HALVES[0].to_parquet, "part.1.parquet": HALVES[1].to_parquet, "_metadata": "x"}, PETS
    ),
    "partitioned by the truth": case(
        {
            "label=cat/part-0.parquet": parquet(prediction=["cat", "cat", "dog"]),
            "label=dog/part-0.parquet": parquet(prediction=["dog"]),
        },
        PETS,
    ),
    "partitioned csv": case(
        {"label=cat/part-0.csv": "prediction\ncat\ncat\ndog\n", "label=dog/part-0.csv": "prediction\ndog\n"}, PETS
    ),
    "a saved hugging face data set": case(
        {"data-00000-of-00001.arrow": binary(stream), "state.json": "{}", "dataset_info.json": "{}"}, PETS
    ),
    "separate runs": case({"old.csv": PLAIN, "new.csv": PLAIN}, PETS, finds="several-runs"),
    "parts that disagree": case({"part-0.csv": PLAIN, "part-1.csv": "label,score\n1,0.5\n"}, Refused("part-1.csv")),
    "a bad row": case({"part-0.csv": PLAIN, "part-1.csv": PLAIN + "a,b,c\n"}, Refused("part-1.csv", "line 6")),
    "no data": case({"_SUCCESS": ""}, Refused("no CSV")),
}


def column(values, header=""):
    return csv_of(header, values)


KEYED = csv_of("id,label", "a b c d", TRUTH)
TWO_FILES = {
    "one label a line": case(column(GUESS), PETS, truth=column(TRUTH)),
    "labels with spaces": case(
        "big cat\nbig dog\nbig dog\n",
        "big~cat>big~cat big~cat>big~dog big~dog>big~dog",
        truth="big cat\nbig cat\nbig dog\n",
    ),
    "labels with numbers": case(
        "class 1\nclass 2\nclass 2\n",
        "class~1>class~1 class~1>class~2 class~2>class~2",
        truth="class 1\nclass 1\nclass 2\n",
    ),
    "labels with commas": case(
        "a, b\nc\nc\n", {("a, b", "a, b"): 1, ("a, b", "c"): 1, ("c", "c"): 1}, truth="a, b\na, b\nc\n"
    ),
    "a blank line is no prediction": case("cat\n\ndog\n", "cat>cat cat> dog>dog", truth="cat\ncat\ndog\n"),
    "blank lines in both": case("cat\ncat\n\ndog\ndog\n\n", PETS, truth="cat\ncat\n\ncat\ndog\n"),
    "pandas' empty string": case('pred\ncat\n""\ndog\n', "cat>cat cat> dog>dog", truth="label\ncat\ncat\ndog\n"),
    "all on one line": case(GUESS, PETS, truth=TRUTH.replace(" ", ",")),
    "printed lists": case("[1 1\n 0 0]\n", BITS, truth="[1, 1, 1, 0]"),
    "printed lists of words": case(str(GUESS.split()), PETS, truth=json.dumps(TRUTH.split())),
    "one row each": case("cat\n", "cat>cat", truth="cat\n"),
    "headers": case(column(GUESS, "prediction"), PETS, truth=column(TRUTH, "label")),
    "the subject as both headers": case(column(GUESS, "species"), PETS, truth=column(TRUTH, "species")),
    "the subject as one header": case(column(GUESS), PETS, truth=column(TRUTH, "species")),
    "r's x": case(csv_of('"","x"', "1 2 3 4", GUESS), PETS, truth=csv_of('"","x"', "1 2 3 4", TRUTH)),
    "pandas' 0 as both headers": case(column(GUESS, "0"), PETS, truth=column(TRUTH, "0")),
    "pandas' 0 over numbers": case(column("1.0 1.0 0.0 0.0", "0"), BITS, truth=column(TRUE_BITS, "target")),
    "a kaggle submission": case(
        csv_of("PassengerId,Survived", "4 3 2 1", "0 0 1 1"),
        BITS,
        truth=csv_of("PassengerId,Survived,Usage", "1 2 3 4", TRUE_BITS, "Public Public Private Private"),
    ),
    "a kaggle submission of scores": case(
        csv_of("id,target", "4 3 2 1", "0.3 0.2 0.8 0.9"),
        BITS,
        truth=csv_of("id,target", "1 2 3 4", TRUE_BITS),
        metrics={"roc_auc": 2 / 3},
    ),
    "a kaggle submission for each class": case(
        csv_of("id,cat,dog", "a b c d", ".9 .8 .2 .3", ".1 .2 .8 .7"), PETS, truth=KEYED
    ),
    "one-hot columns of truth": case(
        csv_of("id,cat,dog", "a b c d", ".9 .8 .2 .3", ".1 .2 .8 .7"),
        PETS,
        truth=csv_of("id,cat,dog", "a b c d", TRUE_BITS, "0 0 0 1"),
    ),
    "scores in rows": case("0.1 0.9\n0.2 0.8\n0.8 0.2\n0.7 0.3\n", BITS, truth=column(TRUE_BITS)),
    "one score a line": case(column("0.9 0.8 0.2 0.3"), BITS, truth=column(TRUE_BITS)),
    "npy with one-hot truth": case(npy(PROBABILITIES), BITS, truth=npy(np.eye(2)[Y])),
    "npy with names": case(npy(PROBABILITIES), PETS, truth=npy(Y), names="dog\ncat\n"),
    "npy against text": case(npy(HAT[:, None]), BITS, truth=column(TRUE_BITS)),
    "json by id": case('{"d": "dog", "c": "dog", "b": "cat", "a": "cat"}', PETS, truth=KEYED),
    "ids with no header": case(
        csv_of("", "d4 c3 b2 a1", "dog dog cat cat", separator="\t"),
        PETS,
        truth=csv_of("", "a1 b2 c3 d4", TRUTH, separator=" "),
    ),
    "ids under different names": case(csv_of("image_id,pred", "d c b a", "dog dog cat cat"), PETS, truth=KEYED),
    "ids written as floats": case(
        csv_of("id,pred", "3.0 2.0 1.0 0.0", "dog dog cat cat"), PETS, truth=csv_of("id,label", IDS, TRUTH)
    ),
    "joined on text": case(
        csv_of("pred,text", "dog dog cat cat", "z y x w"), PETS, truth=csv_of("label,text", TRUTH, "w x y z")
    ),
    "joined on a named column": case(
        csv_of("k,pred", "z y x w", "dog dog cat cat"), PETS, truth=csv_of("label,k", TRUTH, "w x y z"), on="k"
    ),
    "two ids": case(
        csv_of("doc_id,token_id,pred", "2 2 1 1", "2 1 2 1", "dog dog cat cat"),
        Refused("--on"),
        truth=csv_of("doc_id,token_id,label", "1 1 2 2", "1 2 1 2", TRUTH),
    ),
    "an id in one file only": case(column(GUESS), PETS, truth=KEYED),
    "a shuffled index": case(csv_of(",0", "3 2 1 0", "dog dog cat cat"), PETS, truth=csv_of(",label", IDS, TRUTH)),
    "indexes that differ": case(csv_of(",0", IDS, GUESS), Refused("--on"), truth=csv_of(",label", "17 2 40 1", TRUTH)),
    "indexes that differ, by position": case(
        csv_of(",0", IDS, GUESS), PETS, truth=csv_of(",label", "17 2 40 1", TRUTH), on="position"
    ),
    "a prediction with no truth": case(
        csv_of("id,label", "a b c d e", GUESS + " dog"), PETS, truth=KEYED, skipped=1, finds="unmatched-predictions"
    ),
    "no shared id": case(csv_of("id,label", IDS, GUESS), Refused("share no"), truth=KEYED),
    "a repeated truth": case(KEYED, Refused('"a"', "truth"), truth=KEYED + "a,dog\n"),
    "the truth among features": case(
        column(GUESS, "predicted_species"), PETS, truth=csv_of("age,species,colour", "1 2 1 2", TRUTH, "r g r g")
    ),
    "the truth among features, by its labels": case(
        column(GUESS), PETS, truth=csv_of("age,species,colour", "1 2 1 2", TRUTH, "r g r g")
    ),
    "a feature in both files": case(
        "id,category,label\n" + "".join(f"{row},{'ab'[row % 2]},{int(row > 14)}\n" for row in range(30)),
        "0>0:10 1>0:5 1>1:15",
        truth="id,category,label\n" + "".join(f"{row},{'ab'[row % 2]},{int(row > 9)}\n" for row in range(30)),
    ),
    "two truths alike": case(
        column("1 1 0 0"), Refused("could be", "--actual"), truth=csv_of("pool,garage", TRUE_BITS, "0 1 0 1")
    ),
    "a stale truth in the predictions": case(csv_of("id,label,pred", "a b c d", GUESS, GUESS), PETS, truth=KEYED),
    "weights with the truth": case(
        column(GUESS), "cat>cat:4 cat>dog:2 dog>dog:2", truth=csv_of("label,sample_weight", TRUTH, "2 2 2 2")
    ),
    "empty predictions": case("", Refused("empty"), truth=KEYED),
}


@each(json=JSON, binary=BINARY, folder=FOLDERS, two_files=TWO_FILES)
def test_formats(example, tmp_path):
    example.check(tmp_path)
