"""Lessons that teachers write, and `confmat learn`."""

import re
from pathlib import Path

import pytest

from confmat.errors import InputError
from confmat_tui.cli.commands import run
from confmat_tui.lessons.library import entries
from confmat_tui.lessons.reading import STEP_KEYS, read_lesson
from confmat_tui.lessons.steps import CONTROLS, HIDEABLE, PANELS
from tests.tui.driving import pairs
from tests.tui.lessons.playing import learning

MANUAL = (Path(__file__).parents[3] / "docs" / "lessons.md").read_text(encoding="utf-8")
START = """title = "Mine"

[matrix.m]
labels = ["yes", "no"]
counts = [[8, 2], [4, 6]]

[[step]]
say = "First."

[[step]]
"""


def saved(folder, text):
    (folder / "mine.toml").write_text(text, encoding="utf-8")
    return folder / "mine.toml"


@pytest.mark.parametrize(
    ("placeholder", "shown"),
    [
        ("{tp} {positives} {predicted_negatives} {n} {errors}", "8 10 8 20 6"),
        ("{recall} {sensitivity:1} {precision:%} {precision:%1} {f0.5:2}", "0.800 0.8 67% 66.7% 0.69"),
        ("{recall:formula}; {recall:worked}", "TP / (TP + FN); 8 / (8 + 2) = 0.800"),
        ("{flipped.recall} {recall[no]} {m.flipped.fn} {baseline.accuracy}", "0.600 0.600 4 0.500"),
        ("{recall.low:2} {recall.high:2} {recall.width:2}", "0.49 0.94 0.45"),
        ("{positive} {negative} {{braces}} {baseline.npv}", '"yes" "no" {braces} undefined'),
    ],
)
def test_placeholders(tmp_path, placeholder, shown):
    assert read_lesson(saved(tmp_path, f"{START}say = '{placeholder}'")).step(1).say == shown


@pytest.mark.parametrize(
    ("step", "place", "problem"),
    [
        ('sya = "x"', "line 11, step 2, `sya`", 'Did you mean "say"?'),
        ('title = "x"', "line 10, step 2", "`say` is missing"),
        ("say = 3", "line 11, step 2, `say`", "must be text"),
        ('say = "x"\nthen = "{recal}"', "line 12, step 2, `then`", 'Did you mean "recall"?'),
        ('say = "{recall"', "line 11, step 2, `say`", "no partner"),
        ('say = "{m.matrix.labels}"', "line 11, step 2, `say`", 'no matrix "matrix"'),
        ('say = "{1 + 1}"', "line 11, step 2, `say`", "not the name of a number"),
        ('say = "{tp.low}"', "line 11, step 2, `say`", "goes with a metric"),
        ('say = "{recall[maybe]}"', "line 11, step 2, `say`", 'no class "maybe"'),
        ('say = "x"\nmatrix = "mm"', "line 12, step 2, `matrix`", 'Did you mean "m"?'),
        ('say = "x"\nnumber = "tp"', "line 10, step 2, `ask`", "go together"),
        ('say = "x"\nask = "?"\ncell = "FX"', "line 13, step 2, `cell`", "Name a cell"),
        ('say = "x"\nask = "?"\ncell = "FN"\nnumber = "tp"', "line 14, step 2, `number`", "one task"),
        ('say = "x"\nask = "?"\nnumber = "baseline.npv"', "line 13, step 2, `number`", "is defined"),
        ('say = "x"\nask = "?"\nnumber = "positive"', "line 13, step 2, `number`", "not a number"),
        ('say = "x"\nask = "?"\ngoal = "recall > 0.9"', "line 13, step 2, `goal`", "Nothing can change"),
        ('say = "x"\nask = "?"\nallow = "edit"\ngoal = "recall > 0.5"', "line 14, step 2, `goal`", "met before"),
        ('say = "x"\nask = "?"\nallow = "edit"\ngoal = "recall"', "line 14, step 2, `goal`", "not a condition"),
        ('say = "x"\nallow = "threshold"', "line 10, step 2, `show`", "scores"),
        ('say = "x"\nmetrics = ["roc_auc"]', "line 12, step 2, `metrics`", "scores"),
        ('say = "x"\nshow = ["metrics"]', "line 12, step 2, `show`", "List the metrics"),
        (
            'say = "x"\nask = "?"\nchoices = [\n{ text = "a", right = true },\n{ text = "b" },\n]',
            "line 15, step 2, choice 2",
            "`why` is missing",
        ),
        (
            'say = "x"\nask = "?"\nchoices = [{ text = "a", when = "tp > 1" }, { text = "b", when = "tp > 2" }]',
            "line 13, step 2, `choices`",
            "and 2 are",
        ),
        ('say = "x"\n[matrix.b]\nlabels = ["a", "b"]\ncounts = [[1, 2]]', "line 14, matrix b, `counts`", "2 rows of 2"),
        ('say = "x"\n[matrix.b]\nlabels = ["a", "b"]\ncounts = [[1, 2], [3, -4]]', "line 14, matrix b", "whole number"),
        ('say = "x"\n[matrix.b]\nfile = "absent.csv"', "line 13, matrix b, `file`", "absent.csv"),
        ('say = "x"\n[matrix.b]\nsample = "cats"\nthreshold = 0.5', "line 14, matrix b, `threshold`", "needs scores"),
        ('say = "x', "", "not valid TOML"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, capsys, step, place, problem):
    path = saved(tmp_path, START + step)
    assert run(["learn", str(path)]) == 2
    message = capsys.readouterr().err
    assert message.startswith(f"confmat: {path}{', ' if place else ''}{place}") and problem in message


@pytest.mark.parametrize("value", ["1", "true", "[]", "[1]", "[[]]", "{ a = 1 }", "''", "'x'", "nan", "1979-05-27"])
def test_a_value_of_the_wrong_kind_is_refused_or_harmless(tmp_path, value):
    asked = {task: {"ask": '"?"'} for task in ("cell", "number", "choices", "goal")}
    fields = [{"say": '"x"', **asked.get(key, {}), key: value} for key in STEP_KEYS]
    steps = [START + "\n".join(f"{key} = {text}" for key, text in each.items()) for each in fields]
    keys = ("title", "labels", "counts", "sample", "file", "positive", "threshold")
    tables = [f'{START}say = "x"\n[matrix.b]\n{key} = {value}' for key in keys]
    refused = 0
    for text in [*steps, *tables, *(f'title = "x"\n{key} = {value}' for key in ("matrix", "step"))]:
        try:
            read_lesson(saved(tmp_path, text))
        except InputError as error:
            refused += "mine.toml, line" in str(error)
    assert refused > len(steps) / 2


async def test_the_manuals_example_plays(tmp_path):
    lesson = read_lesson(saved(tmp_path, re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1]))
    async with learning(lesson) as learner:
        for keys in ("right enter", "=18/24 enter", "2 enter", "=0"):
            await learner.play(keys)
            assert "✓" in learner.script
            await learner.play("enter")
        assert "Lesson done." in learner.lines[-1]


def test_the_manual_names_every_lesson_and_key():
    names = [*(entry.name for entry in entries()), *STEP_KEYS, *PANELS, *CONTROLS, *HIDEABLE]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


async def test_text_stays_text_and_a_file_is_found_beside_the_lesson(tmp_path):
    (tmp_path / "week.csv").write_text(pairs(("[/]", "[/]", 3), ("[/]", "b", 1), ("b", "b", 9)))
    text = 'title = "[bold]T"\n[matrix.w]\nfile = "week.csv"\n[[step]]\nsay = "[red]{positive} \\u001b[2J {tp}"'
    async with learning(read_lesson(saved(tmp_path, text))) as learner:
        assert "[bold]T" in learner.lines[0] and learner.script == r'[red]"[/]" \x1b[2J 3'


def test_without_a_terminal_lessons_are_listed_and_a_file_is_checked(tmp_path, capsys):
    assert run(["learn"]) == 0
    assert re.search(r"4 +recall +For when a miss is costly", capsys.readouterr().out)
    assert run(["learn", str(saved(tmp_path, f'{START}say = "x"'))]) == 0
    assert "2 steps, and no mistakes found" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["recal"], 'Did you mean "recall"?'),
        (["12"], "from 1 to 11"),
        (["absent.toml"], "absent.toml: It cannot be read"),
        (["3", "--seed", "1"], "go with practice"),
        (["practice", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_arguments(capsys, arguments, problem):
    assert run(["learn", *arguments]) == 2
    assert problem in capsys.readouterr().err
