"""Columns as people really save them: what is left out, and SQL that means the same everywhere."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from confmat import evaluate
from confmat.analysis.request import Request
from tests.core.analysis.causes.planted import Setting, causes_in, plant, selected

ROWS = 1_200
PLACE = np.arange(ROWS)
CAUSE = PLACE % 6 == 0
RANDOM = np.random.default_rng(0).random((3, ROWS))
WRONG = RANDOM[0] < np.where(CAUSE, 0.7, 0.08)
TRUTH = RANDOM[1] < 0.4
SOME = (RANDOM[2] < 0.05) & ~CAUSE


def results(wrong=WRONG, **columns):
    labels = {"actual": np.where(TRUTH, "spam", "ham"), "predicted": np.where(wrong != TRUTH, "spam", "ham")}
    return pd.DataFrame(columns | labels)


def either(inside, outside, some=None):
    """A column that has `inside` in the cause's rows. Each may be a list of values to take turns."""
    inside, outside = (
        np.resize(np.array(values, dtype=object), ROWS * 7)[PLACE // 6 + PLACE % 6] for values in (inside, outside)
    )
    column = np.where(CAUSE, inside, outside)
    return column if some is None else np.where(SOME, some, column)


def sentences(*patterns):
    return [pattern.format(number) for number in range(60) for pattern in patterns]


COLUMNS = {
    "padded text": (either([" west", "west "], ["east", "north "]), 'x is "west"'),
    "quotes": (either(["o'neil"], ["a", "b"]), 'x is "o\'neil"'),
    "blank text": (either(["", " "], ["a", "b"]), "x is blank"),
    "yes and no": (either(["yes"], ["no"]), 'x is "yes"'),
    "flags with NA": (either(["TRUE"], ["FALSE"], "NA"), 'x is "true"'),
    "codes": (either(["007"], ["7", "08"]), 'x is "007"'),
    "numbers with NA": (either(range(100, 140), range(40, 100), "NA"), "x is 100 or more"),
    "numbers with nan": (either(range(100, 140), range(40, 100), "nan"), "x is 100 or more"),
    "numbers with words": (either(range(100, 140), range(40, 100), "unknown"), "x is 100 or more"),
    "NA as the cause": (either(["NA"], range(40, 100)), "x is blank"),
    "infinity": (either([*range(100, 140), "inf"], range(40, 100), "-inf"), "x is 100 or more"),
    "thousands": (either(["1,200", "35,000"], range(700, 999)), "x is 1000 or more"),
    "decimal commas": (either(["0,75", "0,9"], ["0,25", "0,4", "0,31"]), "x is 0.5 or more"),
    "percentages": (either(["75%", "90%"], ["25%", "40%", "31%"]), "x is 0.5 or more"),
    "tiny numbers": (either([3e-12, 4e-12], [1e-12, 2e-12]), "x is 3e-12 or more"),
    "dates with NA": (
        either(["2026-06-03", "2026-06-04"], ["2026-06-01", "2026-06-02"], "NA"),
        "x is 3 June 2026 or later",
    ),
    "American dates": (either(["6/20/2026", "7/1/2026"], ["6/19/2026", "6/2/2026"]), "x is 20 June 2026 or later"),
    "German times": (
        either(["20.06.2026 08:00", "21.06.2026 09:30"], ["19.06.2026 08:00", "18.06.2026 09:30"], "NA"),
        "x is 20 June 2026 or later",
    ),
    "tags": (either(sentences("t{}|sale", "sale|t{}"), sentences("t{}|new", "old|t{}")), 'x has "sale"'),
    "offsets": (
        either(
            ["2026-06-02T23:30:00-02:00", "2026-06-03T05:00:00Z"], ["2026-06-03T00:30:00+02:00", "2026-06-02T09:00:00Z"]
        ),
        "x is 3 June 2026 or later",
    ),
    "a word": (
        either(sentences("no REFUND {}", "{} refund!"), sentences("no refunds {}", "{} réfund é")),
        'x has "refund"',
    ),
    "a word in a word": (either(sentences("el se {}", "la se {}."), sentences("el señor {}", "{} la")), 'x has "se"'),
    "a contraction": (
        either(sentences("I don't go {}", "{} don't"), sentences("I don go {}", "{} I")),
        'x has "don\'t"',
    ),
    "a mark": (either(sentences("is it {}?", "it {} is it?"), sentences("is it {}.", "it {} is it.")), 'x has "?"'),
    "Japanese": (
        either(sentences("今日は返金{}です", "返金{}"), sentences("今日は返品{}です", "現金{}")),
        'x has "返金"',
    ),
    "folders": (
        np.char.add(either(["a/night/"], ["a/noon/", "a/evening/", "b/dusk/"]).astype(str), PLACE.astype(str)),
        'x has "night"',
    ),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_the_sql_selects_the_same_rows_in_plain_duckdb_and_as_a_filter(tmp_path, kind):
    column, description = COLUMNS[kind]
    path = tmp_path / "results.csv"
    results(x=column).to_csv(path, index=False)
    (cause,) = causes_in(path)
    assert cause.description == description
    assert (cause.rows, cause.errors) == (CAUSE.sum(), (CAUSE & WRONG).sum())
    assert (selected(path, cause.where) == CAUSE).all()
    assert Request((str(path),), where=cause.where).open().matrix == cause.matrix


@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical(either(["a"], ["b", "c"])),
        either([0.7, 0.8], [0.6, 0.5], np.nan).astype(np.float32),
        pd.to_datetime(either(["2026-06-03 01:00"], ["2026-06-02 23:00", "2026-06-01 23:00"])).tz_localize(
            "Asia/Tokyo"
        ),
        pd.array(either([True], [False]), dtype="boolean"),
        either([2**60 + 1], [2**60, 2**60 + 2]).astype(np.int64),
        either(["100", "120"], ["9", "80", "95"]),
        either(["2026/10/1", "2026/11/5"], ["2026/9/30", "2026/2/1"]),
    ],
    ids=["category", "float32", "zone", "boolean", "wide integers", "numbers as text", "dates as text"],
)
def test_typed_columns_of_a_frame_and_of_parquet(tmp_path, column):
    frame, path = results(**{"my col": column}, id=PLACE), tmp_path / "results.parquet"
    frame.to_parquet(path)
    for source in (frame, path):
        (cause,) = evaluate(source).causes()
        assert cause.rows == evaluate(source).filter(cause.where).n == CAUSE.sum()
    assert len(duckdb.read_parquet(str(path)).filter(cause.where).fetchall()) == CAUSE.sum()


def test_outputs_and_ids_are_known_by_their_values():
    frame = plant(None, 1, Setting(rows=3_000, rate=0.15, innocent_leaks=True)).frame
    # With the errors first, the rows' numbers would tell them.
    frame = frame.sort_values("status", ignore_index=True).assign(
        n=np.arange(3_000), second=frame.actual.sample(frac=1).to_numpy()
    )
    causes = evaluate(frame).causes()
    assert not causes
    assert set(causes.left_out) == {"ticket", "n", "status", "v1", "v2", "routed to", "note", "reply", "second"}


def test_a_function_of_the_score_is_left_out():
    score = np.where(TRUTH != WRONG, 0.5, 0) + RANDOM[2] / 2
    causes = evaluate(results(probability=score, a=np.abs(score - 0.5), b=np.log(score / (1 - score)))).causes()
    assert causes.left_out == {"a": "confidence", "b": "confidence"}


@pytest.mark.parametrize(
    "name", ["hair_loss", "profit_margin", "error_code", "prediction_time", "ocr_confidence", "camera_id"]
)
def test_a_feature_is_not_left_out_for_its_name_alone(name):
    (cause,) = evaluate(results(**{name: either([7], [3, 5, 9])}), score="none").causes()
    assert cause.description == f"{name} is 7"


def test_a_cause_of_every_error_is_no_leak():
    (cause,) = evaluate(results(CAUSE, shop=either(["s7"], ["s1", "s2", "s3"]))).causes()
    assert (cause.rate, cause.expected_errors) == (1, 0)


def test_a_step_in_a_feature_between_0_and_1_is_no_confidence():
    (cause,) = evaluate(results(RANDOM[0] < np.where(RANDOM[2] > 0.7, 0.6, 0.03), blur=RANDOM[2])).causes()
    assert cause.description == "blur is 0.7 or more"


def test_words_among_numbers_can_be_the_cause():
    unknown = PLACE % 15 == 0
    frame = results(RANDOM[0] < np.where(unknown, 0.7, 0.08), age=np.where(unknown, "unknown", PLACE % 70))
    (cause,) = evaluate(frame).causes()
    assert (cause.description, cause.rows) == ("age is no number", unknown.sum())


def test_fractions_from_a_half_to_1_that_fall_with_the_errors_are_a_confidence():
    causes = evaluate(results(v=0.5 + RANDOM[2] * np.where(WRONG, 0.3, 0.5))).causes()
    assert causes.left_out == {"v": "confidence"}


def test_an_embedding_is_not_searched_for_words():
    causes = evaluate(results(embedding=[str(row.round(3).tolist()) for row in RANDOM[1:].T * 9])).causes()
    assert causes.left_out == {"embedding": "vector"}
