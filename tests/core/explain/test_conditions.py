"""Each kind of condition in words."""

from datetime import datetime

import pytest

from confmat.explain.conditions import Between, HasWord, OneOf, Subject, describe

X, HOUR = Subject("x"), Subject("x", "hour")


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        ([OneOf(X, ("a", None))], 'x is "a" or blank'),
        ([OneOf(X, (None,), negated=True)], "x is not blank"),
        ([OneOf(X, tuple("abcdefg"))], 'x is "a", "b", "c", "d" or 3 more'),
        ([OneOf(Subject("x", "weekday"), ("Saturday", "Sunday"))], "x is on a Saturday or Sunday"),
        ([Between(X, 30.0, 40.0, whole=True)], "x is 30 to 39"),
        ([Between(X, 0.0, 25_000.0)], "x is 0 to under 25,000"),
        ([Between(X, -2.5, 2.0, negated=True)], "x is under -2.5 or at least 2"),
        ([Between(Subject("x", "length"), None, 20.0, whole=True)], "x is under 20 characters long"),
        ([Between(HOUR, 2.0, 22.0, negated=True)], "x is between 22:00 and 02:00"),
        ([Between(HOUR, 18.0, None)], "x is between 18:00 and 24:00"),
        ([Between(X, datetime(2026, 6, 3), datetime(2026, 6, 10))], "x is from 3 June 2026 to 9 June 2026"),
        ([Between(X, datetime(2026, 6, 3), datetime(2026, 6, 4))], "x is on 3 June 2026"),
        ([Between(X, None, datetime(2026, 6, 3, 14))], "x is before 3 June 2026 14:00"),
        (
            [OneOf(Subject("y"), (7.0,)), HasWord(X, ("no", "not")), HasWord(X, ("!",), negated=True)],
            'y is 7, x has "no" or "not" and lacks "!"',
        ),
    ],
)
def test_conditions_in_words(conditions, words):
    assert describe(conditions) == words
