"""No line of delimited text is lost uncounted, whatever quotation marks it has."""

import csv
import io
import re
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from confmat.analysis.findings import findings_of
from confmat.errors import InputError
from confmat.reading import formats
from confmat.reading.formats.quotes import may_have_rows_in_quotes
from confmat.reading.options import ReadOptions
from confmat.reading.table import source
from confmat.reading.table.source import Source
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import Workspace
from tests.core.reading.cases import PETS, Refused, case, cells, cells_of, each, open_file, write

LABELS = st.sampled_from(["cat", "dog"])
TEXTS = st.sampled_from(["plain", "two words", '"', '"opens', 'closes"', '5" nail', '"both"', '""', 'a "b" c'])
FEW = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def left_out(results):
    texts = [finding.text for finding in findings_of(results) if finding.id == "malformed-rows"]
    return int(re.search(r"\d+", texts[0])[0]) if texts else 0


@FEW
@given(
    rows=st.lists(st.tuples(TEXTS, LABELS, LABELS, st.integers(0, 12)), min_size=1, max_size=10),
    separator=st.sampled_from(",;\t"),
    text_place=st.integers(0, 2),
    clean_rows=st.sampled_from([4, 400]),
    skip=st.booleans(),
)
def test_every_line_is_counted_or_reported(tmp_path_factory, rows, separator, text_place, clean_rows, skip):
    def line(text, *labels):
        return separator.join([*labels[:text_place], text, *labels[text_place:]]) + "\n"

    lines = [
        line("text", "actual", "predicted"),
        *[line("x", "cat", "dog"), line("y", "dog", "cat")] * (clean_rows // 2),
    ]
    lines += [line(text, truth, guess, *["extra"] * (fault == 0)) for text, truth, guess, fault in rows]
    path = write(tmp_path_factory.mktemp("quotes") / "input", "".join(lines))
    try:
        results = open_file(path, skip_bad_rows=skip)
    except InputError as error:
        assert not skip and "--skip-bad-rows" in str(error)
    else:
        assert results.n + results.dataset.skipped + left_out(results) == len(lines) - 1


@FEW
@given(
    texts=st.lists(st.lists(st.sampled_from(["so", ", ", ",", "\n", '"', "1,000", " cat "]), max_size=6), max_size=6),
    text_place=st.integers(0, 2),
)
def test_text_that_is_quoted_properly_stays_one_row(tmp_path_factory, texts, text_place):
    rows = [
        ["text", "actual", "predicted"],
        ["x", "yes", "no"],
        ["y", "no", "no"],
        *(["".join(text), "no", "no"] for text in texts),
    ]
    file = io.StringIO()
    csv.writer(file).writerows([*labels[:text_place], text, *labels[text_place:]] for text, *labels in rows)
    path = write(tmp_path_factory.mktemp("quotes") / "input", file.getvalue())
    assert open_file(path).n == len(rows) - 1


@FEW
@given(
    rows=st.lists(st.lists(st.text('a,"\n', max_size=6), min_size=3, max_size=3), min_size=1, max_size=6),
    chunk=st.sampled_from([1, 10, 1000]),
)
def test_the_bytes_show_which_quoted_cells_could_hold_rows(tmp_path_factory, rows, chunk):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    path = write(tmp_path_factory.mktemp("quotes") / "input", file.getvalue())
    with mock.patch.object(source, "_CHUNK", chunk):
        found = may_have_rows_in_quotes(Source.open(path, Workspace(), ReadOptions()), ",", 3)
    assert found == any("\n" in cell and cell.count(",") > 1 for row in rows for cell in row)


CASES = {
    "a token that is a quote": case('word,actual,predicted\n",cat,cat\na,cat,cat\n",cat,dog\nb,dog,dog\n', PETS),
    "two that would pair": case(
        'text,actual,predicted\n"so,cat,cat\na,cat,cat\nend",cat,dog\nb,dog,dog\n', Refused("line 2", "quote")
    ),
    "in a list of labels": case('cat\n"cat\ndog\ndog"\n', Refused("line 2"), truth="cat\ncat\ncat\ndog\n"),
    "bare NA as R writes it": case(
        '"obs","pred"\nNA,NA\n"NA","NA"\n"EU",NA\nNA,"EU"\n"EU","EU"\n', "NA>NA EU> EU>EU", skipped=2
    ),
    "bare NA in write.table": case('"obs" "pred"\n"1" "NA" "NA"\n"2" "EU" NA\n"3" NA "EU"\n', "NA>NA EU>", skipped=1),
    "bare NA among other bare text": case('"obs","pred"\nNA,NA\nEU,"EU"\n', "NA>NA EU>EU"),
}


@each(quotes=CASES)
def test_quotes(example, tmp_path):
    example.check(tmp_path)


MANY = "text,actual,predicted\n" + "a,cat,cat\nb,dog,cat\n" * 5_000


def test_quotes_that_pair_far_down_a_large_file(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    path = write(tmp_path / "input", MANY + '",dog,dog\nc,dog,dog\n",dog,dog\n')
    assert cells_of(open_file(path)) == cells("cat>cat:5000 dog>cat:5000 dog>dog:3")


@pytest.mark.parametrize("place", [0, 25, 49])
@pytest.mark.parametrize("cell", ["7", "same"])
def test_quotes_that_pair_in_any_column_of_a_wide_file(place, cell, tmp_path, monkeypatch):
    def line(odd):
        return ",".join([*[cell] * place, odd, *[cell] * (49 - place), "cat", "dog"]) + "\n"

    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    header = ",".join(f"feature_{number}" for number in range(50)) + ",actual,predicted\n"
    rows = (line(cell) + line(cell).replace("cat,dog", "dog,dog")) * 400
    rows += line(f'"{cell}') + line(cell) + line(f'{cell}"')
    with pytest.raises(InputError, match="Line 802 has a quote"):
        open_file(write(tmp_path / "input", header + rows))


@pytest.mark.parametrize("clean", [MANY[:62], MANY], ids=["near the top", "far down"])
def test_quotes_that_pair_beside_a_separator_in_the_text(clean, tmp_path):
    with pytest.raises(InputError, match="has a quote"):
        open_file(write(tmp_path / "input", clean + '"so, he said,dog,dog\nc,dog,dog\nend",dog,dog\n'))


def test_a_quote_within_a_cell_does_not_hide_one_that_opens_the_next(tmp_path):
    rows = "size,text,note,actual,predicted\n" + "1,a,x,cat,cat\n2,b,y,dog,cat\n" * 5_000
    with pytest.raises(InputError, match="has a quote"):
        open_file(write(tmp_path / "input", rows + '5" nail,"so,x,dog,dog\n1,end",6" bolt,dog,dog\n'))


@pytest.mark.parametrize(
    ("footer", "bad_lines"),
    [("(10000 rows)\n\n", 0), ("\nDone in 0.5 s", 1), ("\nAccuracy: 0.5", 0), ("a,b\r\nc,d,e,f\r\n", 2)],
)
def test_a_footer_leaves_the_scan_to_duckdb(footer, bad_lines, tmp_path, monkeypatch):
    monkeypatch.setattr(Table, "of_rows", None)
    monkeypatch.setattr(Source, "is_tiny", False)
    path = write(tmp_path / "input", MANY + footer)
    results = open_file(path, skip_bad_rows=True)
    assert (results.n, left_out(results)) == (10_000, bad_lines)
    if bad_lines:
        with pytest.raises(InputError, match=f"Line {10_002 + footer.startswith(chr(10))} has"):
            formats.read(Source.open(path, Workspace(), ReadOptions()))
