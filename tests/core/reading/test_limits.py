import gzip
import io
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from confmat.errors import InputError
from confmat.reading.table import limits
from tests.core.reading.cases import PETS, Refused, case, each, open_file, write

PLAIN = "actual,predicted\ncat,cat\ncat,cat\ncat,dog\ndog,dog\n"


def wide(columns):
    features = columns - 2
    header = "".join(f"x{place}," for place in range(features))
    return header + PLAIN.rstrip().replace("\n", "\n" + "0," * features)


def long_line(size, first="note,actual,predicted\n,cat,cat\n", form="{},cat,cat\n,cat,dog\n,dog,dog\n"):
    return lambda path: path.write_text(first + form.replace("{}", "x" * size))


def stray_cell(place):
    def save(path):
        book = openpyxl.Workbook()
        for line in PLAIN.split():
            book.active.append(line.split(","))
        book.active[place] = "x"
        book.active["XFD1048576"].number_format = "0.0"  # A format alone is not a value.
        book.save(path)

    return save


def repeated_rows(path):
    saved = io.BytesIO()
    pd.read_csv(io.StringIO(PLAIN)).to_excel(saved, engine="odf", index=False)
    with zipfile.ZipFile(saved) as plain, zipfile.ZipFile(path, "w") as grown:
        for name in plain.namelist():
            row = b'<table:table-row table:number-rows-repeated="900000000">'
            grown.writestr(name, plain.read(name).replace(b"<table:table-row>", row))


LIMITS = {
    "most columns": case(wide(limits.MAX_COLUMNS), PETS),
    "too many columns": case(wide(limits.MAX_COLUMNS + 1), Refused("10,000 columns")),
    "too many json keys": case(
        "[{" + ",".join(f'"k{at}": 1' for at in range(10_001)) + "}]", Refused("10,000 columns")
    ),
    "the longest line": case(long_line(limits.MAX_LINE_BYTES - 20), PETS),
    "too long a line": case(long_line(limits.MAX_LINE_BYTES), Refused("line 3", "16 MB")),
    "too long a json line": case(
        long_line(limits.MAX_LINE_BYTES, '{"gold": 1, "pred": 1}\n', '{"gold": "{}"}\n'), Refused("line 2", "16 MB")
    ),
    "an endless packed line": case(lambda path: path.write_bytes(gzip.compress(b"x" * 2**20) * 4000), Refused("16 MB")),
    "a cell beside the table": case(stray_cell("H3"), PETS),
    "a cell far below the table": case(stray_cell("ZZ1000000"), Refused("stray")),
    "a cell far beside the table": case(stray_cell("XFD2"), Refused("10,000 columns")),
    "rows repeated without end": case(repeated_rows, Refused("1 GB")),
}


@each(limit=LIMITS)
def test_limits(example, tmp_path):
    example.check(tmp_path)


def test_the_most_classes_open_and_one_more_is_refused(tmp_path):
    text = "actual,predicted\n" + "".join(f"c{label},c{label}\n" for label in range(limits.MAX_CLASSES))
    assert len(open_file(write(tmp_path / "a.csv", text)).matrix) == limits.MAX_CLASSES
    with pytest.raises(InputError, match="50,000 classes"):
        open_file(write(tmp_path / "a.csv", text + "more,c1\n"))


def test_a_format_that_is_read_whole_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 30)
    with pytest.raises(InputError, match="1 GB"):
        open_file(write(tmp_path / "a.json", '{"gold": [1, 0, 1], "pred": [1, 0, 0]}'))
    assert open_file(write(tmp_path / "a.csv", PLAIN)).n == 4


def test_piped_csv_is_read_without_the_heavy_libraries():
    code = (
        "import sys; from confmat.analysis.request import Request;"
        "print(Request(files=('-',)).open().n, {'pandas', 'pyarrow', 'scipy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], input=PLAIN, capture_output=True, text=True, check=True)
    assert done.stdout == "4.0 set()\n"
