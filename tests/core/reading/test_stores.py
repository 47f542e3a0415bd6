"""Delta tables, databases, workbooks, ARFF and Arrow, as their specifications have them."""

import json
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pyarrow.feather
import pyarrow.parquet
import pytest
from odf import opendocument
from odf import table as ods
from odf import text as odt

import confmat
from confmat.reading.files import signature
from confmat.reading.table import source
from tests.core.reading.cases import (
    BITS,
    GUESS,
    PETS,
    TRUTH,
    Refused,
    case,
    cells,
    cells_of,
    each,
    finding_ids,
    open_file,
    write,
)
from tests.core.reading.test_formats import FRAME, HAT, PLAIN, RECORDS, ROWS, Y, binary, parquet

OLD = parquet(actual=["eel"], predicted=["eel"])
PROTOCOL = {"protocol": {"minReaderVersion": 1}}
METADATA = {"metaData": {"schemaString": "{}", "configuration": {}}}
VECTOR = {"pathOrInlineDv": "ab", "offset": 1}


def add(path, **more):
    return {"add": {"path": path, "partitionValues": {}, **more}}


def remove(path, **more):
    return {"remove": {"path": path, **more}}


def delta(*commits, first=0, **files):
    log = {
        f"_delta_log/{version:020}.json": "".join(json.dumps(action) + "\n" for action in actions)
        for version, actions in enumerate(commits, first)
    }
    return {"old.parquet": OLD, "new one.parquet": FRAME.to_parquet} | log | files


def checkpoint(*actions):
    texts = pyarrow.map_(pyarrow.string(), pyarrow.string())
    kinds = {
        "add": [("path", pyarrow.string()), ("partitionValues", texts)],
        "metaData": [("schemaString", pyarrow.string()), ("configuration", texts)],
        "protocol": [("minReaderVersion", pyarrow.int32())],
    }
    schema = pyarrow.schema({name: pyarrow.struct(fields) for name, fields in kinds.items()})
    return lambda path: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(actions), schema), path)


def mapped(**names):
    fields = [
        {"name": name, "type": "string", "metadata": {"delta.columnMapping.physicalName": physical}}
        for name, physical in names.items()
    ]
    configuration = {"delta.columnMapping.mode": "name"}
    return {"metaData": {"schemaString": json.dumps({"fields": fields}), "configuration": configuration}}


NEW = "new%20one.parquet"
CREATED, OVERWRITTEN = [PROTOCOL, METADATA, add("old.parquet")], [remove("old.parquet"), add(NEW)]
CHECKPOINT = "_delta_log/00000000000000000010.checkpoint"
FOLDERS = {
    "overwritten": case(delta(CREATED, OVERWRITTEN), PETS),
    "appended": case(delta(CREATED, [add(NEW)]), PETS + " eel>eel"),
    "from a checkpoint": case(delta(OVERWRITTEN, first=11, **{f"{CHECKPOINT}.parquet": checkpoint(*CREATED)}), PETS),
    "from a checkpoint in parts": case(
        delta(
            **{
                f"{CHECKPOINT}.0000000001.0000000002.parquet": checkpoint(PROTOCOL, METADATA),
                f"{CHECKPOINT}.0000000002.0000000002.parquet": checkpoint(add(NEW)),
            }
        ),
        PETS,
    ),
    "from a V2 checkpoint with a sidecar": case(
        delta(
            **{
                f"{CHECKPOINT}.80a083e8-7026-4e79-81be-64bd76c43a11.json": "\n".join(
                    map(json.dumps, [PROTOCOL, METADATA, {"sidecar": {"path": "files.parquet"}}])
                ),
                "_delta_log/_sidecars/files.parquet": checkpoint(add(NEW)),
            }
        ),
        PETS,
    ),
    "a log that was cut": case(delta(OVERWRITTEN, first=1), Refused("version 0")),
    "partitioned": case(
        delta(
            [PROTOCOL, METADATA, add("x7/a.parquet", partitionValues={"label": "cat"})],
            **{"x7/a.parquet": parquet(prediction=["cat", "dog"])},
        ),
        "cat>cat cat>dog",
    ),
    "columns that were swapped by renaming": case(
        delta([PROTOCOL, mapped(actual="predicted", predicted="actual"), add(NEW)]), "cat>cat:2 dog>cat dog>dog"
    ),
    "deletion vectors": case(delta(CREATED, [add("old.parquet", deletionVector=VECTOR)]), Refused("deletion vectors")),
    "deletion vectors that were purged": case(
        delta(
            CREATED,
            [add("old.parquet", deletionVector=VECTOR), remove("old.parquet")],
            [remove("old.parquet", deletionVector=VECTOR), add(NEW)],
        ),
        PETS,
    ),
    "a feature that is not known": case(
        delta([*CREATED, {"protocol": {"minReaderVersion": 3, "readerFeatures": ["catalogManaged"]}}]),
        Refused("catalogManaged"),
    ),
    "a file elsewhere": case(delta(CREATED, [add("s3://bucket/a.parquet")]), Refused("outside")),
    "hudi": case({".hoodie/x": "", "a.parquet": OLD}, Refused("Hudi")),
    "splits named like parts": case(
        {"train-00000-of-00001.csv": "actual,predicted\ncat,cat\n", "test-00000-of-00001.csv": PLAIN},
        PETS,
        finds="several-runs",
    ),
}


def database(connect, **tables):
    def save(path):
        with closing(connect(str(path))) as connection:
            for name, (header, *rows) in tables.items():
                connection.execute(f"CREATE TABLE {name} ({', '.join(f'{column} TEXT' for column in header)})")
                connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(header))})", rows)
            connection.commit()

    return save


SETTINGS = [["name", "setting"], ["seed", "7"]]
DATABASES = {
    f"{engine.__name__}, {name}": example
    for engine in (sqlite3, duckdb)
    for name, example in {
        "beside other tables": case(database(engine.connect, settings=SETTINGS, results=ROWS), PETS),
        "two tables": case(database(engine.connect, one=ROWS, two=ROWS[:2]), PETS, finds="several-sheets"),
        "a table by name": case(database(engine.connect, one=ROWS[:2], two=ROWS), PETS, sheet="Two"),
        "no telling": case(database(engine.connect, one=SETTINGS, two=SETTINGS), Refused("--sheet", "two")),
        "nulls": case(database(engine.connect, t=[*ROWS, ["dog", None], [None, "dog"]]), PETS + " dog>", skipped=1),
    }.items()
} | {"damaged": case(b"SQLite format 3\0" + b"x" * 200, Refused("SQLite"))}


def test_a_change_that_is_only_in_sqlites_log_is_noticed(tmp_path):
    path = write(tmp_path / "a.db", database(sqlite3.connect, results=ROWS))
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        for added in (1, 2):
            before = signature([path])
            writer.execute("INSERT INTO results VALUES ('cat', 'cat')")
            assert signature([path]) != before
            assert open_file(path, watch=True).n == 4 + added


def workbook(change=lambda book: None, **sheets):
    def save(file):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        change(book)
        book.save(file)

    return binary(save)


def merging(*ranges):
    return lambda book: [book["Data"].merge_cells(each) for each in ranges]


def hiding(book):
    book["Old"].sheet_state = "hidden"
    book.active = 1


def stray(book):
    book["Notes"]["ZZ1000000"] = "x"


def ods_file(**sheets):
    """Each cell is its text, or that and its attributes. A number stands for that many empty rows."""

    def save(file):
        document = opendocument.OpenDocumentSpreadsheet()
        for name, rows in sheets.items():
            sheet = ods.Table(name=name)
            for row in rows:
                element = ods.TableRow(numberrowsrepeated=row if isinstance(row, int) else 1)
                for cell in [""] if isinstance(row, int) else row:
                    text, attributes = cell if isinstance(cell, tuple) else (cell, {})
                    added = ods.TableCell(**attributes, **({"valuetype": "string"} if text else {}))
                    if text:
                        added.addElement(odt.P(text=text))
                    element.addElement(added)
                sheet.addElement(element)
            document.spreadsheet.addElement(sheet)
        document.write(file)

    return binary(save)


MERGED = [ROWS[0], ["cat", "cat"], [None, "cat"], [None, "dog"], ["dog", None]]
WORKBOOKS = {
    "merged cells": case(workbook(merging("A2:A4", "A5:B5"), Data=MERGED), PETS),
    "a merged title": case(workbook(merging("A1:B1"), Data=[["Run 7"], *ROWS[1:]]), PETS),
    "merged cells in ods": case(
        ods_file(Data=[ROWS[0], [("cat", {"numberrowsspanned": 3}), "cat"], ["", "cat"], ["", "dog"], ROWS[4]]), PETS
    ),
    "a hidden sheet": case(workbook(hiding, Old=ROWS[:2], Data=ROWS), PETS, finds="-several-sheets"),
    "a hidden sheet by name": case(workbook(hiding, Old=ROWS, Data=ROWS[:2]), PETS, sheet="Old"),
    "a stray cell on another sheet": case(workbook(stray, Notes=[["a"]], Data=ROWS), PETS),
    "a stray cell on the sheet named": case(workbook(stray, Notes=ROWS, Data=ROWS), Refused("stray"), sheet="Notes"),
    "a stray cell on another sheet of ods": case(
        ods_file(Notes=[["a"], 900_000, [("", {"numbercolumnsrepeated": 900}), "x"]], Data=ROWS), PETS
    ),
}

ARFF = "@relation r % two columns\n@attribute actual {cat,dog} % the truth\n@attribute predicted {cat,dog}\n@data\n"
ARFFS = {
    "comments, tabs and spaces": case(ARFF + "cat,cat % it's sure\ncat\tcat\n'cat' dog\ndog,\tdog\n", PETS),
    "a percent sign in quotes": case(ARFF + "'5%','5%' % note\nb,b\n", "5%>5% b>b"),
    "weights": case(ARFF + "{}, {5}\ncat,dog\ndog,dog,{2}\n{0 dog} {0.5}\n", "cat>cat:5 cat>dog dog>dog:2 dog>cat:0.5"),
}

HALVES = np.array([0.9, 0.8, 0.2, 0.3], np.float16)
ODD_COLUMNS = {
    "float16": pyarrow.array(HALVES),
    "lists of float16": pyarrow.FixedSizeListArray.from_arrays(pyarrow.array(HALVES), 1),
    "a struct of float16": pyarrow.StructArray.from_arrays([pyarrow.array(HALVES)], ["x"]),
    "an empty struct": pyarrow.array([{}] * 4),
    "keys that differ by case": pyarrow.array([{"a": 1, "A": 2}] * 4),
    "wide decimals": pyarrow.array([1, 2, 3, 4], pyarrow.decimal256(60, 2)),
    "nulls": pyarrow.nulls(4),
    "durations": pyarrow.array([1, 2, 3, 4], pyarrow.duration("ns")),
    "maps": pyarrow.array([[("a", 1)]] * 4, pyarrow.map_(pyarrow.string(), pyarrow.int8())),
    "tensors": pyarrow.FixedShapeTensorArray.from_numpy_ndarray(np.zeros((4, 2, 2), np.float16)),
}


def feather(**columns):
    return lambda path: pyarrow.feather.write_feather(pyarrow.table(columns), path)


ARROW = {name: case(feather(label=Y, prediction=HAT, other=array), BITS) for name, array in ODD_COLUMNS.items()}
ARROW["scores in float16"] = case(feather(label=Y, score=HALVES), BITS, metrics={"roc_auc": 2 / 3})


@each(folder=FOLDERS, database=DATABASES, workbook=WORKBOOKS, arff=ARFFS, arrow=ARROW)
def test_stores(example, tmp_path):
    example.check(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("still_open", [False, True])
def test_sqlite_with_a_log_is_read_in_full_and_left_as_it_was(still_open, tmp_path):
    with closing(sqlite3.connect(tmp_path / "what?.db")) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        FRAME.to_sql("results", writer)
        if not still_open:
            writer.close()
        before = contents(tmp_path)
        assert cells_of(open_file(tmp_path / "what?.db")) == cells(PETS)
        assert contents(tmp_path) == before


def test_a_duckdb_file_is_left_as_it_was_and_free_to_write(tmp_path):
    path = write(tmp_path / "it's.duckdb", database(duckdb.connect, results=ROWS))
    before, results = contents(tmp_path), open_file(path)
    assert contents(tmp_path) == before
    with duckdb.connect(path) as writer:
        writer.execute("DROP TABLE results")
    assert results.filter("actual = 'cat'").n == 3


@pytest.mark.parametrize(
    "other",
    [
        HALVES,
        np.array([1j] * 4),
        np.zeros(4, "i4,i4"),
        np.array([object()] * 4),
        pd.period_range("2020", periods=4, freq="M"),
        pd.arrays.SparseArray([0, 1, 0, 0]),
        [{"a": 1}, {"a": "x"}, [], None],
        np.zeros((4, 3, 3)),
    ],
    ids=["float16", "complex", "records", "objects", "periods", "sparse", "mixed", "pictures"],
)
def test_an_unused_column_never_stops_a_frame(other):
    evaluation = confmat.evaluate({"actual": TRUTH.split(), "predicted": GUESS.split(), "other": other})
    assert cells_of(evaluation.filter("actual = 'cat'")) == cells("cat>cat:2 cat>dog")


def test_numpys_strings_and_a_frames_structs():
    labels = [np.array(text.split(), np.dtypes.StringDType()) for text in (TRUTH, GUESS)]
    assert cells_of(confmat.evaluate(*labels)) == cells(PETS)
    assert cells_of(confmat.evaluate({"label": labels[0], "prediction": labels[1]})) == cells(PETS)
    nested = pd.DataFrame(
        {"doc": [{"gold": truth} for truth in TRUTH.split()], "out": [[each] for each in GUESS.split()]}
    )
    assert cells_of(confmat.evaluate(nested, actual="doc.gold", predicted="out[0]")) == cells(PETS)


class Tensor:
    """As PyTorch's: NumPy gets nothing of one that needs a gradient, or that holds bfloat16."""

    def __init__(self, values, dtype="torch.bfloat16", requires_grad=True):
        self.values, self.dtype, self.requires_grad = values, dtype, requires_grad

    def detach(self):
        return Tensor(self.values, self.dtype, False)

    def cpu(self):
        return self

    def float(self):
        return Tensor(self.values, "torch.float32", self.requires_grad)

    def __array__(self, dtype=None, copy=None):
        if self.requires_grad or self.dtype == "torch.bfloat16":
            raise RuntimeError("Can't call numpy()")
        return np.array(self.values, np.float32)


def test_tensors_that_need_a_gradient():
    scores = [0.9, 0.8, 0.2, 0.3]
    for given in (Tensor(scores), Tensor([[1 - score, score] for score in scores]), list(map(Tensor, scores))):
        assert confmat.evaluate(Y, score=given).value("roc_auc") == pytest.approx(2 / 3)
    assert confmat.evaluate(Y, score=scores, threshold=Tensor(0.125)).value("recall") == 1


@pytest.mark.parametrize("late", [{"note": {"by": "me"}}, {"predicted": float("nan")}, {"text": "\ud83d"}])
def test_a_large_list_of_records_gives_what_a_small_one_does(late, tmp_path, monkeypatch):
    path = write(tmp_path / "list.json", json.dumps([*RECORDS * 1_000, None, RECORDS[0] | late], indent=1))
    small = open_file(path)
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    large = open_file(path)
    assert cells_of(large) == cells_of(small)
    assert large.selection.table.columns == small.selection.table.columns


def test_batches_of_one_size_do_not_pass_for_sets_of_labels():
    rng = np.random.default_rng(0)
    batches = list(rng.integers(0, 2, (20, 32)))
    with pytest.raises(confmat.InputError, match="batches"):
        confmat.evaluate(batches, batches)
    assert len(confmat.evaluate(batches, batches, multi_label=",").labels) == 32
    assert len(confmat.evaluate(np.array(batches), np.array(batches)).labels) == 32
    for small in ([batch[:2] for batch in batches], [batch[:4].tolist() for batch in batches]):
        with pytest.raises(confmat.InputError, match="batches"):
            confmat.evaluate(small, small)
        assert "possible-batches" in finding_ids(confmat.evaluate(np.array(small), np.array(small)))
    cases = list(rng.random((200, 4)) < [0.1, 0.2, 0.5, 0.8])
    assert confmat.evaluate(cases, cases).n == 200


def test_a_file_with_a_batch_in_each_row_is_refused(tmp_path):
    batches = np.random.default_rng(0).integers(0, 2, (20, 32)).tolist()
    lines = "".join(json.dumps({"labels": batch, "predictions": batch}) + "\n" for batch in batches)
    case(lines, Refused("batches", "--multi-label")).check(tmp_path)


@pytest.mark.parametrize("size", [1, 4, 25, 32])
@pytest.mark.parametrize("classes", [2, 3, 500])
def test_lists_of_batches_are_joined(size, classes):
    def batches(array):
        return [array[start : start + size] for start in range(0, 100, size)]

    rng = np.random.default_rng(1)
    truth = rng.integers(0, classes, 100)
    logits = rng.normal(size=(100, classes)) + 2 * np.eye(classes)[truth]
    answers = logits.argmax(axis=1)
    forms = [(batches(truth), batches(logits)), (truth, batches(logits)), (batches(truth[:, None]), batches(answers))]
    if classes > 2:
        forms += [(batches(truth), batches(answers))]
    for actual, predicted in forms:
        results = confmat.evaluate(actual, predicted)
        assert (results.n, results.value("accuracy"), results.dataset.cluster) == (100, np.mean(truth == answers), None)


def test_plain_lists_of_many_classes_are_no_sets_if_they_have_one_size():
    truth = np.arange(100).reshape(25, 4)
    results = confmat.evaluate(truth.tolist(), truth[:, ::-1].tolist())
    assert (results.n, results.value("accuracy")) == (100, 0)


def test_each_of_two_files_has_its_own_encoding(tmp_path):
    guesses, truths = "\n".join(GUESS.split()), "\n".join(TRUTH.split())
    case(guesses.encode("utf-16"), PETS, truth=truths, encoding="utf-16", truth_encoding="utf-8").check(tmp_path)
    case(guesses, PETS, truth=truths.encode("utf-16"), truth_encoding="utf-16").check(tmp_path)
    case(guesses.encode("utf-16"), Refused("--truth-encoding"), truth=truths, encoding="utf-16").check(tmp_path)
