import pytest

from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix
from confmat.reading.options import ReadOptions
from confmat.structs import Frozen, replace


class OnlyItself(Frozen, eq=False):
    size: int


def matrix(count):
    return ConfusionMatrix.from_dense(["a", "b"], [[1, 2], [3, count]])


@pytest.mark.parametrize(
    ("one", "other", "are_equal"),
    [
        (matrix(4), matrix(4), True),
        (matrix(4), matrix(5), False),
        (Finding("edited", "Text.", cost=1), Finding("edited", "Text.", cost=2), True),
        (Finding("edited", "Text."), Finding("edited", "Other text."), False),
        (ReadOptions(actual="a"), replace(ReadOptions(), actual="a"), True),
        (ReadOptions(actual="a"), ReadOptions(), False),
        (OnlyItself(1), OnlyItself(1), False),
    ],
)
def test_equality_its_opposite_and_the_hash_agree(one, other, are_equal):
    assert (one == other) is are_equal
    assert (one != other) is not are_equal
    assert len({one, other}) == (1 if are_equal else 2)


def test_a_value_cannot_be_changed():
    with pytest.raises(AttributeError):
        ReadOptions().actual = "a"
