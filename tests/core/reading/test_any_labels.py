"""Random labels come back with the same counts from each format, and damaged files are refused in words."""

import csv
import gzip
import io
import json
import random
import tempfile
import unicodedata
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from confmat.errors import InputError
from confmat.report.content import Report
from confmat.report.formats import json as as_json
from tests.core.reading.cases import cells_of, finding_ids, open_file, write

NAMES = ["actual", "predicted"]


def delimited(separator, line_end="\r\n"):
    def save(pairs):
        text = io.StringIO()
        quoting = csv.QUOTE_MINIMAL if line_end == "\r\n" else csv.QUOTE_ALL
        csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows([NAMES, *pairs])
        return text.getvalue().encode()

    return save


def frame(method, **options):
    def save(pairs):
        file = io.BytesIO()
        getattr(pd.DataFrame(pairs, columns=NAMES), method)(file, **options)
        return file.getvalue()

    return save


def arff(pairs):
    def quoted(label):
        return "'" + label.translate({ord("\\"): "\\\\", ord("'"): "\\'", 10: "\\n", 13: "\\r"}) + "'"

    rows = "".join(f"{quoted(actual)},{quoted(predicted)}\n" for actual, predicted in pairs)
    return f"@relation r\n@attribute actual string\n@attribute predicted string\n@data\n{rows}".encode()


def npz(pairs):
    file = io.BytesIO()
    np.savez(file, **dict(zip(NAMES, np.array(pairs).T, strict=True)))
    return file.getvalue()


def json_lines(pairs):
    return "".join(
        json.dumps(dict(zip(NAMES, pair, strict=True)), ensure_ascii=False) + "\n" for pair in pairs
    ).encode()


FORMATS = {
    "csv": delimited(","),
    "semicolons": delimited(";", "\n"),
    "tsv": delimited("\t"),
    "bars": delimited("|"),
    "gzip": lambda pairs: gzip.compress(delimited(",")(pairs), mtime=0),
    "zstd": lambda pairs: pyarrow.compress(json_lines(pairs), "zstd", asbytes=True),
    "json lines": json_lines,
    "json records": lambda pairs: json.dumps([dict(zip(NAMES, pair, strict=True)) for pair in pairs]).encode(),
    "json arrays": lambda pairs: json.dumps(dict(zip(NAMES, zip(*pairs, strict=True), strict=True)), indent=1).encode(),
    "parquet": frame("to_parquet"),
    "feather": frame("to_feather"),
    "xlsx": frame("to_excel", index=False, engine="openpyxl"),
    "ods": frame("to_excel", index=False, engine="odf"),
    "arff": arff,
    "npz": npz,
}

CHARACTERS = st.sampled_from(list("\"',;|\t\n\r \\#%{}[]-+.=01aé\u2028")) | st.characters(
    exclude_categories=["Cs"], exclude_characters="\0"
)
LABELS = st.text(CHARACTERS, min_size=1, max_size=8).filter(lambda label: label.strip().strip("\ufeff").strip())
PAIRS = st.lists(LABELS, min_size=1, max_size=4, unique=True).flatmap(
    lambda labels: st.lists(st.tuples(st.sampled_from(labels), st.sampled_from(labels)), max_size=8).map(
        lambda pairs: [(labels[0], labels[0]), *pairs]
    )
)


def fit_for_a_sheet(label):
    """XML holds no control characters, and the writers take a leading = for a formula."""
    kept = (
        character for character in label if unicodedata.category(character) not in ("Cc", "Cn") or character == "\n"
    )
    return f"<{''.join(kept)}>"


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=12)
@given(pairs=PAIRS)
def test_any_labels_are_read_back(name, pairs, tmp_path_factory):
    if name in ("xlsx", "ods"):
        pairs = [tuple(map(fit_for_a_sheet, pair)) for pair in pairs]
    path = write(tmp_path_factory.getbasetemp() / "any labels", FORMATS[name](pairs))
    assert cells_of(open_file(path, exact_labels=True)) == Counter(pairs)


def damaged(content, chance):
    at = chance.randrange(len(content))
    junk = chance.choice([b'"', b"\n", b"\0", b"\xff", b",", b"[", b"{", chance.randbytes(6)])
    return chance.choice(
        [content[:at], content[:at] + junk + content[at + len(junk) :], content[:at] + content[at + 9 :]]
    )


SAMPLE = [("cat", "cat"), ("cat", "big, dog"), ("big, dog", "big, dog")] * 3
WHOLE = {name: save(SAMPLE) for name, save in FORMATS.items()} | {
    "crosstab": b"actual,a,b,All\na,5,1,6\nb,2,7,9\nAll,7,8,15\n",
    "printed": b"[[50  3]\n [ 7 40]]\n",
    "scores": b'label,probs,sample_weight\n0,"[0.9, 0.1]",2\n1,"[0.3, 0.7]",1.5\n',
    "sets": b'{"gold": ["a", "b"], "pred": ["a"]}\n{"gold": [], "pred": ["b"]}\n',
    "report": (
        b'{"schema": 1, "labels": ["a"], "cells": [{"actual": "a", "predicted": null, "count": 2}], "findings": []}'
    ),
    "weka": b"inst# actual predicted error prediction\n 1 1:a 1:a 0.9\n 2 1:a 2:b + 0.6\n",
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_damaged_file_is_read_or_refused_and_never_changed(name, tmp_path):
    chance = random.Random(name)
    for _ in range(8):
        content = damaged(WHOLE[name], chance)
        path = write(tmp_path / "input", content)
        with suppress(InputError):
            assert open_file(path).n > 0
        assert (tmp_path / "input").read_bytes() == content


def test_nothing_is_left_behind(tmp_path, monkeypatch):
    for folder in ("temporary", "working"):
        (tmp_path / folder).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.chdir(tmp_path / "working")
    results = open_file(write(tmp_path / "working" / "a.gz", WHOLE["gzip"]))
    assert list((tmp_path / "temporary").glob("*/*"))
    del results
    assert [path.name for path in tmp_path.glob("*/*")] == ["a.gz"]


REPORTED = {
    "odd labels": ('actual,predicted\n"a\n[/]",NA\n01,1.0\nNA,NA\n" x",é\n1,1\n', {}),
    "exact labels": ("actual,predicted\n1,1.0\n1.0,1.0\na,A\n a,a\n", {"exact_labels": True}),
    "labels like lists": ("actual,predicted\na|b,b|a\na,a\n", {"multi_label": "none"}),
    "weights": ("actual,predicted,sample_weight\na,a,0.25\nb,a,0.5\nb,b,0.125\n", {}),
    "sets": ("gold,pred\na|b,b\nc,\nb,b|c\n", {}),
    "sets of numbers": ('gold,pred\n"[0, 1]","[0, 1]"\n[],"[1, 0]"\n', {}),
    "no prediction and no truth": ("actual,predicted\na,\n,b\nb,b\nb,unsure\n", {}),
    "scores": ("label,score\n1,0.9\n0,0.6\n1,\n0,0.1\n", {}),
    "an order": ("actual,predicted\nlow,high\nhigh,high\n", {"labels": ("low", "middle", "high")}),
    "an assumed orientation": ("5,1\n2,7\n", {}),
}


@pytest.mark.parametrize(("text", "options"), REPORTED.values(), ids=REPORTED)
def test_a_json_report_opens_as_it_was_saved(text, options, tmp_path):
    first = open_file(write(tmp_path / "a.csv", text), **options)
    saved = as_json.render(Report(first))
    second = open_file(write(tmp_path / "report.json", saved))
    assert (cells_of(second), finding_ids(second)) == (cells_of(first), finding_ids(first))
    assert json.loads(as_json.render(Report(second))) == json.loads(saved)
