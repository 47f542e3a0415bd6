"""Totals and metrics below the cases. All inputs are synthetic."""

import pandas as pd
import pytest

from confmat import InputError, evaluate
from confmat.reading.table import source
from tests.core.reading.cases import cells_of, finding_ids, write

PETS = "id,actual,amount,predicted\n" + "".join(
    f"r{row},{['cat', 'dog'][row % 2]},{row}.5,{['cat', 'dog'][row % 3 == 0]}\n" for row in range(3000)
)
BITS = "name,label,pred\n" + "".join(f"w{row},{row % 2},{int(row % 3 == 0)}\n" for row in range(3000))
PAIRS = "actual,predicted\n" + "cat,cat\ncat,dog\ndog,dog\n" * 1000
FOOTERS = {
    "a total under a feature": (PETS, "Total,,129950.5,\n"),
    "a name in the truth's column": (PETS, ",Total,129950.5,\n"),
    "sums of the labels": (BITS, "Sum,1500,1000\n"),
    "means of the labels": (BITS, "\nMean,0.5,0.33\nStd,0.5,0.47\n"),
    "an accuracy": (PAIRS, "Accuracy,0.93\n"),
    "a table of metrics": (PAIRS, ",\nMetric,Value\nCorrect,2000\nMacro F1,66.7%\n"),
    "a failed formula": (BITS, "Total,1500,#DIV/0!\n"),
    "a line of its own": (PETS, "\nAccuracy: 93%\n"),
    "narrower rows": (PETS, "Total,3000\nAccuracy,0.93\n"),
}


@pytest.fixture(params=["small file", "large file"])
def opened(request, tmp_path, monkeypatch):
    if request.param == "large file":
        monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    return lambda text: evaluate(write(tmp_path / "a.csv", text))


@pytest.mark.parametrize(("cases", "footer"), FOOTERS.values(), ids=FOOTERS)
def test_summaries_are_no_cases(cases, footer, opened):
    expected = cells_of(opened(cases))
    results = opened(cases + footer)
    assert cells_of(results) == expected
    assert "summary-rows" in finding_ids(results) or results.dataset.skipped == 1


@pytest.mark.parametrize(
    "text",
    [
        BITS + "total,1,0\n",
        PAIRS + "average,average\n",
        "label,prob\n" + "poor,0.1\naverage,0.8\n" * 1500 + "average,0.7\n",
    ],
    ids=["a word", "a rare class", "a class with its score"],
)
def test_a_case_with_a_summarys_name_stays(text, opened):
    assert opened(text.replace("prob", "p_average")).n == 3001


def test_a_rare_class_after_such_a_word_stays(opened):
    assert opened(BITS + "right,2,1\n").n == 3001


@pytest.mark.parametrize(
    "text",
    [BITS + ",1500,1000\n", BITS + "Jumlah,1500,1000\n", PAIRS + "Akurasi,0.93\n", PAIRS + "p,r\n0.9,0.8\n0.7,0.6\n"],
    ids=["bare sums", "sums in another language", "an accuracy in another language", "a table of rates"],
)
def test_a_summary_under_any_name_is_never_a_class(text, opened):
    with pytest.raises(InputError, match="is a summary"):
        opened(text)


def test_a_short_row_among_the_cases_is_still_refused(opened):
    with pytest.raises(InputError, match="Line 3002 has 2 fields"):
        opened(PETS + "Total,3000\nr,cat,1,cat\n")


def test_a_frame_loses_its_summary_too():
    results = evaluate(pd.DataFrame({"label": [0, 1] * 30 + ["Acc"], "pred": [0, 0, 1] * 20 + [0.5]}))
    assert (results.n, results.labels) == (60, ("0", "1"))
