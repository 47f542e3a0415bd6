import pickle

import pytest

from confmat import InputError, evaluate
from confmat.errors import Option
from tests.core.report.running import CATS, report


@pytest.mark.parametrize(
    ("option", "typed", "passed"),
    [
        (Option("score_class"), "--score-class", "score_class="),
        (Option("weight", "none"), "--weight none", 'weight="none"'),
        (Option("missing", "no answer"), '--missing "no answer"', 'missing="no answer"'),
        (Option("missing", "\x1b"), "--missing '\\x1b'", 'missing="\\x1b"'),
        (Option("transpose", True), "--transpose", "transpose=True"),
        (Option("transpose", False), "--no-transpose", "transpose=False"),
    ],
)
def test_each_interface_spells_an_option_its_own_way(option, typed, passed):
    assert (str(option), option.as_keyword()) == (typed, passed)


def test_the_same_refusal_in_both_interfaces():
    assert "with --score." in report(CATS, "--threshold", "0.5").err
    for call in (lambda: evaluate(CATS, threshold=0.5), lambda: evaluate(CATS).at_threshold(0.5)):
        with pytest.raises(InputError, match=r"with score=\."):
            call()


def test_a_label_that_looks_like_an_option_is_left_alone():
    with pytest.raises(InputError, match='"use --score x"'):
        evaluate(["use --score x", "b"], ["b", "b"], positive="c")


def test_an_error_keeps_its_parts_between_processes():
    error = InputError("Name it with ", Option("score"), ".")
    error.add_prefix("a.csv: ")
    assert str(pickle.loads(pickle.dumps(error))) == "a.csv: Name it with --score."
