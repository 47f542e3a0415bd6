"""Lessons that teachers write, and `confmat learn`."""

import re
from pathlib import Path

import pytest

from confmat.errors import InputError
from confmat.explain.practice import TOPICS
from confmat_tui.cli.commands import run
from confmat_tui.lessons.files.models import CASE_KEYS, MATRIX_KEYS
from confmat_tui.lessons.files.reader import STEP_KEYS, read_lesson
from confmat_tui.lessons.lesson import CONTROLS, HIDEABLE, PANELS
from confmat_tui.lessons.library import course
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
        (
            "{5*fn + fp} {1000*n} {fp / n} {fp / n:%} {tp[no] - m.tp[yes]} {1/(fn-2)}",
            "14 20,000 0.200 20% -2 undefined",
        ),
        ("{5*fn+fp:formula}; {(1 - recall)*2:worked}", "5 × FN + FP; (1 − 0.800) × 2 = 0.400"),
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
        ('say = "{2 ** 3}"', "line 11, step 2, `say`", "A number is missing"),
        ('say = "{open(1)}"', "line 11, step 2, `say`", 'no count or metric "open"'),
        ('say = "{5*fn + pf}"', "line 11, step 2, `say`", 'no count or metric "pf"'),
        ('say = "x"\nask = "?"\nnumber = "tp / (fn - 2)"', "line 13, step 2, `number`", "is defined"),
        ('say = "x"\nask = "?"\ntally = true', "line 10, step 2, `show`", "list them in the matrix"),
        ('say = "x"\nshow = ["roc"]', "line 12, step 2, `show`", "scores"),
        ('say = "x"\ntrace = true', "line 12, step 2, `trace`", 'Add "roc"'),
        (
            'say = "x"\n[matrix.b]\nlabels = ["a", "b"]\n'
            'cases = [\n{ actual = "a", score = 1 },\n{ actual = "c", score = 0 }]',
            "line 16, matrix b, case 2",
            "not among the labels",
        ),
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
    asked = {task: {"ask": '"?"'} for task in ("cell", "number", "choices", "tally", "goal")}
    fields = [{"say": '"x"', **asked.get(key, {}), key: value} for key in STEP_KEYS]
    steps = [START + "\n".join(f"{key} = {text}" for key, text in each.items()) for each in fields]
    tables = [f'{START}say = "x"\n[matrix.b]\n{key} = {value}' for key in MATRIX_KEYS]
    cases = [{"actual": '"a"', "predicted" if key != "score" else key: '"a"', key: value} for key in CASE_KEYS]
    for case in cases:
        inline = ", ".join(f"{key} = {text}" for key, text in case.items())
        tables.append(f'{START}say = "x"\n[matrix.b]\nlabels = ["a", "b"]\ncases = [{{ {inline} }}]')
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
        for keys in ("right enter", "=18/24 enter", "2 enter", "=5*6+9 enter", "=0"):
            await learner.play(keys)
            assert "✓" in learner.script
            await learner.play("enter")
        assert "Lesson done." in learner.lines[-1]


async def test_the_manuals_example_of_a_curve_plays(tmp_path):
    text = 'title = "Curves"\n' + re.findall(r"```toml\n(.*?)```", MANUAL, re.S)[1]
    async with learning(read_lesson(saved(tmp_path, text))) as learner:
        await learner.play("left*3")
        assert "✓" in learner.script and "ROC curve" in learner.stage and "across 0.50, up 1.00" in learner.stage


async def test_a_lesson_written_for_the_first_release_still_plays():
    lesson = read_lesson(Path(__file__).parents[2] / "fixtures" / "lesson-0.1.0" / "lesson.toml")
    assert lesson.step(0).say == (  # As that release filled it in.
        '18 6 9 57 90 75 15; 24 66 27 63; "frost" "mild" 0.5; 0.750 0.75 75% 66.7%;\n\nTP / (TP + FN);'
        " 18 / (18 + 6) = 0.750; 0.551 0.880 0.329; 0.167 0.708 0.864 0.000 0.750 {braces}"
    )
    walk = [
        *[("", "braces"), ("up enter", "✓ Right. 6 nights"), ("=3/4 enter", "✓"), ("2 enter", "✓"), ("2 enter", "✓")],
        *[("=0", "from 0.67 to 1.00"), ("=900", "✓"), ("=500", "500 false alarms"), ("p", "✓"), ("up right", "✓")],
        *[("down down right enter", "✓"), ("=6 enter", "✓"), ("left*12", "✓")],
    ]
    async with learning(lesson) as learner:
        for keys, shown in walk:
            await learner.play(keys)
            assert shown in learner.script
            await learner.play("enter")
        assert "Lesson done." in learner.lines[-1]


def with_goal(folder, allow, goal):
    scored = '[matrix.t]\nsample = "tumours"\npositive = "malignant"\n'
    panels = {"map": 'show = ["map"]', "threshold": 'matrix = "t"'}.get(allow, "")
    step = f'say = "x"\nask = "?"\n{panels}\nallow = "{allow}"\ngoal = {goal.split(", ")}\n'
    return saved(folder, START + step + (scored if allow == "threshold" else ""))


@pytest.mark.parametrize(
    ("allow", "goal", "reason"),
    [
        ("edit", "recall >= 95", "never above 1. For 95%, write 0.95"),
        ("edit", "tp > 8, recall > 1", "runs from 0 to 1"),
        ("edit", "fn < 0", "FN would have to be below 0"),
        ("edit", "fn = 0.5*start.fn, fn > 1", "would have to be"),
        ("edit", "recall > 0.9, recall < 0.85", "above 0.9 and below 0.85"),
        ("edit", "start.recall > 0.9", "cannot be met"),
        ("edit", "positive = no", 'without "flip"'),
        ("edit", "tp > 8, recal > 0.9", 'Did you mean "recall"?'),
        ("flip", "recall > 0.9", 'Every setting of "flip"'),
        ("map", "f1 > 0.95", 'Every setting of "map"'),
        ("threshold", "recall > 0.95, precision > 0.95", 'Every setting of "threshold"'),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(tmp_path, allow, goal, reason):
    with pytest.raises(InputError, match="step 2, `goal`") as refusal:
        read_lesson(with_goal(tmp_path, allow, goal))
    assert reason in str(refusal.value)


@pytest.mark.parametrize(
    ("allow", "goal"),
    [
        *[("edit", "recall >= 95%"), ("edit", "recall >= 1"), ("edit", "mcc < -0.5"), ("edit", "5*fn + fp <= 3")],
        *[("edit", "recall > 0.9, recall < 0.901"), ("edit", "fn <= 0"), ("flip", "recall < 0.7")],
        *[("map", "f1 >= 0.9"), ("threshold", "fp = 0, tp > 20"), ("threshold", "threshold = 0.123")],
    ],
)
def test_a_goal_that_can_be_met_is_accepted(tmp_path, allow, goal):
    step = read_lesson(with_goal(tmp_path, allow, goal)).step(1)
    assert step.goal.shortfall(step.model.results).startswith("Not yet")


def test_a_computed_number_is_marked(tmp_path):
    question = read_lesson(saved(tmp_path, f'{START}say = "x"\nask = "?"\nnumber = "5*fn + fp"')).step(1).question
    assert question.answer == "14" and question.mistake_in("5*2+4") is None
    assert question.mistake_in("22") == "That is too high. Work out 5 × FN + FP."


def test_the_manual_names_every_lesson_and_key():
    names = [
        *(entry.name for entry in course()),
        *STEP_KEYS,
        *MATRIX_KEYS,
        *CASE_KEYS,
        *TOPICS,
        *PANELS,
        *CONTROLS,
        *HIDEABLE,
    ]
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
        (["15"], "from 1 to 14"),
        (["absent.toml"], "absent.toml: It cannot be read"),
        (["3", "--seed", "1"], "go with practice"),
        (["3", "--print"], "go with practice"),
    ],
)
def test_bad_arguments(capsys, arguments, problem):
    assert run(["learn", *arguments]) == 2
    assert problem in capsys.readouterr().err
