"""Typed arithmetic, against Python's own on the same text."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from confmat.errors import InputError
from confmat.explain.expressions import parse
from confmat.explain.questions import calculate

CALCULATIONS = st.recursive(
    st.integers(0, 999).map(str) | st.integers(0, 999).map(lambda number: f"{number / 100}"),
    lambda parts: (
        st.tuples(parts, st.sampled_from(["+", "-", " * ", "/", " - "]), parts).map("".join)
        | parts.map("({})".format)
        | parts.map("(-({}))".format)
    ),
    max_leaves=6,
)


@given(CALCULATIONS)
def test_it_agrees_with_python(text):
    try:
        expected = pytest.approx(eval(text))
    except ZeroDivisionError:
        expected = None
    assert parse(text).value() == expected


@given(st.text("0123456789.,%+-*/()x= ae[]", max_size=12))
def test_any_text_has_a_value_or_a_clear_refusal(text):
    try:
        assert math.isfinite(calculate(text))
    except InputError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    "typed",
    [
        *("30/(30+10)", "30 / ( 30 + 10 )", "0,75", ".75", "75 %", "1-10/40", "3,000/4,000", "1,5/2", "=3/4"),
        *("30/40 = 0.75", "30÷40", "3x0.25", "3 × 25%", "2(0.5)(0.75)", "1 − 0.25", "-3/-4", "3/4="),
    ],
)
def test_ways_to_write_three_quarters(typed):
    assert calculate(typed) == 0.75


@pytest.mark.parametrize(
    ("typed", "value"),
    [("$27,525", 27525), ("55 x £500 + 25 €", 27525), ("None", 0), ("zero.", 0), ("six", 6), ("half", 0.5)],
)
def test_money_and_small_numbers_in_words(typed, value):
    assert calculate(typed) == value


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("", "Type a number"),
        ("30/(30+10", "never closed"),
        ("30)", "never opened"),
        ("30/", "missing at the end"),
        ("2**9**9**9", 'missing before "*"'),
        ("1.2.3", "is missing before"),
        ("3 4", "is missing before"),
        ("1/0", "divides by zero"),
        ("TP/4", "not words"),
        ("__import__('os')", "not words"),
        ("21 dogs", "Type it in digits"),
        ("2^3", "cannot be used"),
        ("(" * 100 + "1" + ")" * 100, "12 deep"),
        ("9" * 1_000_000, "too long"),
        ("-" * 200 + "1", "missing before"),
    ],
    ids=range(15),
)
def test_refusals(typed, problem):
    with pytest.raises(InputError) as refusal:
        calculate(typed)
    assert problem in str(refusal.value)


def test_names_are_looked_up_and_written_out():
    expression = parse("5*fn+ new.fp[a + b] /-2")
    assert expression.names == ("fn", "new.fp[a + b]")
    assert expression.value({"fn": 6, "new.fp[a + b]": 8}.get) == 26 and expression.value({"fn": 6}.get) is None
    assert expression.written(str.upper) == "5 × FN + NEW.FP[A + B] / −2"
