"""What a newcomer sees first: a few metrics, whole sentences, and the errors."""

import shlex

import pytest

from confmat.metrics import CATALOGUE
from confmat.structs import replace
from confmat_tui.cli.commands import run
from tests.tui.driving import pairs, running, sample, written

NAMES = [f"{thing}_{fault}_again" for thing in ("card", "transfer", "refund", "top_up") for fault in "abcdefghij"]


def intents(folder):
    """Forty long names, with the worst confusions late in their order, and three answers that are no class."""
    errors = [("transfer_j_again", "refund_c_again", 9), ("top_up_h_again", "card_e_again", 7)]
    invented = [("transfer_j_again", "no idea", 3), ("transfer_j_again", "fees", 2), ("card_a_again", "hello", 1)]
    return written(folder, pairs(*((name, name, 10) for name in NAMES), *errors, *invented))


def metrics_on(user):
    names = {name for metric in CATALOGUE for name in (metric.name, metric.short_name)}
    starts = [part[1:].replace("━", " ").replace("─", " ") for line in user.lines for part in line.split("│")]
    return [name for start in starts if (name := start.split("  ")[0].split(" 0.")[0]) in names]


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_a_larger_terminal_gets_no_more_metrics(size):
    async with running(sample("cats"), size) as user:
        assert metrics_on(user) == ["Precision", "Recall", "F1", "Accuracy", "MCC"]
        assert ("0.661–0.750" in user.text) == (size[0] > 80)


async def test_m_shows_every_value_and_adds_and_removes_metrics():
    async with running(sample("tumours"), (120, 40)) as user:
        assert metrics_on(user) == ["Precision", "Recall", "F1", "Average precision", "Accuracy", "MCC", "ROC AUC"]
        await user.press("m")
        await user.type("calibration")
        assert float(user.words_after("Calibration slope")[0]) > 0
        for name in ("specificity", "kappa", "mcc"):
            await user.answer(name)
            await user.press("m")
        await user.press("escape")
        assert metrics_on(user)[4:] == ["Specificity", "Accuracy", "ROC AUC", "Cohen's kappa"]


async def test_a_broken_model_is_called_out_whole_before_any_other_finding(tmp_path):
    rows = [f"{split},{truth},dog" for split in ("train", "test") for truth in ["cat"] * 30 + ["dog"] * 70]
    async with running(written(tmp_path, "\n".join(["split,actual,predicted", *rows]))) as user:
        assert '70% accuracy is no better than always answering "dog".' in user.text
        assert 'No "cat" was found: the model never predicts it, so it misses 30 cases.' in user.text
        assert "more findings" in user.text and "…" not in user.text


async def test_an_accuracy_has_the_digits_that_its_finding_cites():
    async with running(sample("screening")) as user:
        assert user.words_after("Accuracy")[0] == "0.99915"


async def test_many_classes_open_on_their_worst_confusions_under_whole_names(tmp_path):
    async with running(intents(tmp_path)) as user:
        assert user.words_after("Actual")[:4] == ["1", "2", "3", "4"]
        assert user.words_after("transfer_j_again")[:3] == ["1", "10", "9"]
        assert user.words_after("top_up_h_again")[:5] == ["3", "·", "·", "10", "7"]
        assert "Predicted refund_c_again" in user.text
        await user.press("y", "enter")
        assert shlex.split(user.app.clipboard)[-2:] == ["--order", "errors"]


async def test_an_order_that_was_asked_for_is_kept(tmp_path):
    async with running(replace(intents(tmp_path), order="name")) as user:
        await user.press("g")
        assert user.words_after("card_a_again")[:2] == ["1", "10"]


async def test_answers_that_are_no_class_share_a_column_that_opens_into_them(tmp_path):
    async with running(intents(tmp_path)) as user:
        assert user.words_after("transfer_j_again")[-2:] == ["5", "24"]
        x, y = user.find("others")
        await user.click((x + 3, y + 1))
        assert '"no idea" (3), "fees" (2)' in user.prose
        await user.press("enter")
        assert user.words_after("no idea") == ["3", "cases"]
        await user.press("down", "enter")
        assert 'actual "transfer_j_again", predicted "fees"' in user.text


async def test_going_to_an_invented_answer_opens_the_shared_column_until_escape(tmp_path):
    cells = [("a", "a", 5), ("b", "b", 5), ("a", "b", 3), ("a", "eh", 2), ("b", "um", 1)]
    async with running(written(tmp_path, pairs(*cells)), (120, 30)) as user:
        assert "others" in user.text or "(other answers)" in user.text
        await user.press("g", "]", "]")
        assert user.words_after("Actual") == ["a", "b", "eh", "um", "total"]
        await user.press("escape")
        assert "Other answers: 2" in user.text


async def test_the_footer_offers_only_what_suits_the_file():
    async with running(sample("cats")) as user:
        assert user.lines[-1].strip() == "p Flip positive  Enter Rows  a Which metric?  L Learn  ? Help  q Quit"
    async with running(sample("digits")) as user:
        assert "w Worst" in user.lines[-1] and "Flip" not in user.lines[-1] and "L Learn" in user.lines[-1]


async def test_the_start_screen_explains_a_matrix_and_begins_with_lesson_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    async with running() as user:
        assert "A confusion matrix counts a model's" in user.text
        await user.press("enter")
        assert "step 1 of" in user.text


async def test_a_blank_matrix_speaks_of_no_file():
    async with running() as user:
        await user.press("G", "up", "enter", "enter")
        assert "Type a count in each cell." in user.text
        await user.press("5", "!")
        assert "Only 5 cases" in user.text
        assert "file" not in user.text and "EDITED" not in user.text


def test_help_begins_with_the_common_options(capsys):
    assert run(["--help"]) == 0
    text = capsys.readouterr().out
    places = [text.index(part) for part in ("Common options:", "--actual", "--positive", "Many classes:", "--merge")]
    assert places == sorted(places)


async def test_the_smallest_first_screen_spells_out_its_terms():
    async with running(sample("cats")) as user:
        for words in ("positive = the class to find", "MCC: Matthews correlation", "TP/TN true positive/negative"):
            assert words in user.text
