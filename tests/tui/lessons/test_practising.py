"""Practice in the app, its score and CSV, and the worksheet and key."""

import csv
import re
from html.parser import HTMLParser

import pytest

from confmat.explain.practice import Practice
from confmat_tui.cli.commands import run
from confmat_tui.lessons.practice import practice_lesson
from confmat_tui.lessons.run import Run
from tests.tui.driving import pairs, written
from tests.tui.lessons.playing import learning

ODD_LABELS = pairs(("=1+1", "=1+1", 7), ("=1+1", "<b>[/]", 3), ("<b>[/]", "=1+1", 2), ("<b>[/]", "<b>[/]", 9))


def printed(capsys, *arguments):
    assert run(["learn", "practice", *map(str, arguments)]) == 0
    return capsys.readouterr().out


def recall_on_screen(learner):
    """The hits and the positives, read from the row of the class that the text names."""
    positive = re.search(r'positive class is "(\w+)"', learner.script)[1]
    row = int(re.findall(r"│ *(\w+) +\d+ +\d+ +\d+", learner.stage)[1] == positive)
    return learner.cells()[row][row], learner.cells()[row][2]


async def test_a_set_ends_with_a_score_and_saves_each_answer(tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("from last week")
    async with learning(Run(practice_lesson(Practice(7, ("recall",)), 6), answers_file=str(path))) as learner:
        assert path.read_text() == "from last week"
        hits, positives = recall_on_screen(learner)
        await learner.play(f"={hits}/{positives} enter enter")
        assert len(path.read_text().splitlines()) == 7  # Quitting now would lose nothing.
        await learner.play("=-1 enter ={}/{} enter enter".format(*recall_on_screen(learner)))
        await learner.play("s enter enter tab =-1 enter tab e enter escape ={}/{}".format(*recall_on_screen(learner)))
        await learner.play("ctrl+u s enter enter")
        assert "1 of 6" in learner.text
        assert "1 right at the first try, 1 right after a mistake, 1 wrong, 2 peeked at, 1 skipped" in learner.prose
        await learner.press("x")
        await learner.answer(str(tmp_path / "copy.csv"))
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [row["result"] for row in rows] == ["right", "corrected", "peeked", "skipped", "wrong", "peeked"]
    assert [row["points"] for row in rows] == list("100000") and [row["tries"] for row in rows] == list("120010")
    assert rows[0]["first_answer"] == f"{hits}/{positives} = {hits / positives:.3f}" and rows[1]["first_answer"] == "-1"
    assert rows[0]["right_answer"] == f"{hits / positives:.3f}" and rows[5]["number"] == "6"
    assert (tmp_path / "copy.csv").read_text() == path.read_text()


async def test_a_typed_formula_stays_text_in_the_csv(tmp_path):
    path = tmp_path / "answers.csv"
    async with learning(Run(practice_lesson(Practice(7, ("recall",)), 1), answers_file=str(path))) as learner:
        await learner.play("==1+1 enter")
    assert next(csv.DictReader(path.read_text().splitlines()))["first_answer"] == "'=1+1"


@pytest.mark.parametrize("size", [(80, 24), (64, 18)])
async def test_the_app_asks_the_worksheets_questions_in_full_view(capsys, size):
    key = " ".join(printed(capsys, "--seed", 7, "--answers").split())
    async with learning(size=size) as learner:
        await learner.press("L", "G", "enter")
        await learner.answer("many")
        assert "Type a whole number" in learner.prose
        await learner.answer("7")
        for number in range(1, 11):
            assert f"question {number} of 10" in learner.lines[0]
            assert not re.search("…|PgDn|PgUp", learner.text), learner.text
            assert learner.script.split("?")[0] in re.sub(r"(Model A )?Predicted.*?\+ (?=[A-Z])", "", key)
            assert ("Model B" in learner.stage) == ("Pick a model" in learner.text)
            await learner.play("s")
            if "Now press Enter" in learner.lines[-1]:
                await learner.play("enter")
            assert learner.script.split("That is the answer. ")[1].removesuffix(" Press p to watch.") in key
            await learner.play("enter")
        assert "0 of 10" in learner.text and "10 peeked at" in learner.text


async def test_saving_the_answers_asks_before_it_replaces_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "practice-7.csv").write_text("last week's")
    async with learning(Run(practice_lesson(Practice(7), 1))) as learner:
        await learner.press("tab", "x", "enter")
        assert "exists already" in learner.prose and (tmp_path / "practice-7.csv").read_text() == "last week's"
        await learner.press("down", "enter")
        assert (tmp_path / "practice-7.csv").read_text().startswith("seed,number")


async def test_endless_practice_counts_skips():
    async with learning(Run(practice_lesson(Practice(7, ("recall",))))) as learner:
        await learner.play("={}/{} enter enter tab".format(*recall_on_screen(learner)))
        assert "score 1 of 2" in learner.lines[0] and "question 3" in learner.lines[0]


async def test_practice_on_the_open_file_shows_its_labels_as_text(tmp_path):
    async with learning(request=written(tmp_path, ODD_LABELS)) as learner:
        await learner.press("L", "G", "enter")
        assert "the file's counts" in learner.script and "<b>[/]" in learner.stage and " 21 " in learner.stage


def test_the_worksheet_has_no_answers_and_the_key_has_them_all(capsys):
    sheet, key = (printed(capsys, "--seed", 7, "--questions", 8, flag) for flag in ("--print", "--answers"))
    assert "Name:" in sheet and "8 questions, seed 7" in sheet and not re.search(r"=|\b[TF][PN]\b|Answer: [^_]", sheet)
    assert len(re.findall("Answer: [^_]", key)) == 8 and not re.search("Press|Move", sheet + key)
    assert re.findall(r"(?m)^\d+\. .*|\|.*\|", sheet) == re.findall(r"(?m)^\d+\. .*|\|.*\|", key)
    assert max(map(len, (sheet + key).splitlines())) <= 78
    assert printed(capsys, "--seed", 7, "--questions", 8, "--print", "--answers") == f"{sheet}\f\n{key}"


def test_a_worksheet_without_a_seed_names_the_one_for_its_key(capsys):
    sheet = printed(capsys, "--print")
    assert printed(capsys, "--print", "--seed", re.search(r"10 questions, seed (\d+)", sheet)[1]) == sheet


def test_topics_take_turns_whatever_their_order(capsys):
    sheet = printed(capsys, "--seed", 1, "--questions", 4, "--print", "--topic", "F1,costs")
    assert re.findall(r"costs less|model's F1", sheet) == ["costs less", "model's F1"] * 2
    assert printed(capsys, "--seed", 1, "--questions", 4, "--print", "--topic", "costs", "--topic", "f1") == sheet


def test_the_columns_and_the_positive_class_of_a_file_can_be_named(tmp_path, capsys):
    rows = ["x,y,z"] + ["a,a,b"] * 6 + ["b,a,a"] * 2 + ["a,b,b"] * 3 + ["b,b,a"] * 9
    (tmp_path / "own.csv").write_text("\n".join(rows))
    named = ["--actual", "y", "--predicted", "x", "--positive", "a"]
    key = printed(capsys, tmp_path / "own.csv", *named, "--seed", 1, "--topic", "recall", "--answers")
    assert key.count("6 / (6 + 2) = 0.750") == 10


def test_the_page_to_print_keeps_labels_as_text(tmp_path, capsys):
    class Page(HTMLParser):
        def handle_starttag(self, tag, _):
            tags.append(tag)

        def handle_data(self, data):
            texts.append(data)

    tags, texts = [], []
    request = written(tmp_path, ODD_LABELS)
    printed(capsys, *request.files, "--seed", 3, "--print", "--answers", "--output", tmp_path / "sheet.html")
    Page().feed((tmp_path / "sheet.html").read_text(encoding="utf-8"))
    assert "b" not in tags and tags.count("section") == 20 and "<b>[/]" in texts and texts.count("Answer:") > 10


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["--answers"], "needs the --seed"),
        (["--print", "--topic", "recal"], 'Did you mean "recall"?'),
        (["--print", "--questions", "0"], "--questions"),
        (["--print", "--save", "a.csv"], "use --output"),
        (["--output", "a.txt"], "goes with --print"),
        (["--print", "--output", "a.pdf"], ".txt or .html"),
        (["--print", "--actual", "truth"], "FILE"),
        (["results.csv", "--save", "results.csv"], "It is an input"),
        (["--save", "absent/a.csv"], "folder does not exist"),
        (["--seed", "7"], "Add --print"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_bad_arguments(tmp_path, monkeypatch, capsys, arguments, problem):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, ODD_LABELS)
    assert run(["learn", "practice", *arguments]) == 2
    assert problem in capsys.readouterr().err and [path.name for path in tmp_path.iterdir()] == ["results.csv"]
