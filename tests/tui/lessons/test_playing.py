"""Moving between steps, the explorer and the menu; practice; and any size of terminal."""

import random
import re
from functools import partial

import pytest

from confmat_tui.lessons import open_lessons
from confmat_tui.lessons.library import find_lesson
from confmat_tui.lessons.practice import practice
from confmat_tui.lessons.progress import Run
from tests.tui.driving import pairs, sample, written
from tests.tui.lessons.playing import learning


def lesson(name, **settings):
    entry = find_lesson(name)
    return learning(entry.read(), entry, **settings)


async def test_a_step_is_as_it_was_left():
    async with lesson("recall") as learner:
        await learner.play("b")
        assert "This is the first step" in learner.lines[-1]
        await learner.play("=0.75 enter enter right =4 tab b")
        assert "step 2 of 5" in learner.lines[0] and "▶ 4 ◀" in learner.text
        await learner.play("b")
        assert "› 0.75" in learner.script and "✓ Right." in learner.script


async def test_what_is_asked_for_is_hidden_until_it_is_answered_or_shown():
    async with lesson("reading") as learner:
        await learner.play("tab*4")
        assert "?" in learner.lines[8][40:] and " 30 " not in learner.text
        await learner.play("enter")
        assert "Type a count" in learner.lines[-1]
        await learner.play("s")
        assert "Here it is." in learner.script and " 30 " in learner.lines[8][40:]
        await learner.play("enter")
        assert not re.search("cat|TP|FN|70", "".join(line[40:] for line in learner.lines[1:12]))
        await learner.play("s")
        assert "no cat" in learner.lines[3][40:] and "▶ 24 ◀" in learner.text


async def test_a_goal_is_judged_on_the_live_matrix():
    async with lesson("threshold") as learner:
        await learner.play("tab enter left")
        assert f"recall is {learner.words_after('Recall')[0]}," in learner.script
        await learner.play("left*6")
        assert "Misses fell from 21 to 4." in learner.script
        await learner.play("right*7")
        assert "✓" not in learner.script


async def test_a_lesson_can_be_left_for_the_explorer_and_resumed():
    async with learning(request=sample("digits")) as learner:
        await learner.press("L", "down", "down", "down", "enter", "tab", "right", "7", "e")
        assert "EDITED" in learner.lines[0] and learner.words_after("Recall")[0] == "0.811"
        await learner.press("L")
        assert re.search("▶ +Resume +Lesson 4: Recall, step 2 of 5", learner.text)
        await learner.press("enter")
        assert "▶ 7 ◀" in learner.text
        await learner.press("L", "G")
        assert re.search("▶ +Back to your file +digits.csv", learner.text)
        await learner.press("enter")
        assert "digits.csv" in learner.lines[0]


async def test_skipping_to_the_end_earns_no_tick():
    async with lesson("recall") as learner:
        await learner.play("s tab*5")
        assert "4 steps skipped" in learner.lines[-1] and "✓" not in learner.text


async def test_the_mouse_picks_an_answer():
    async with lesson("outcomes") as learner:
        row = next(y for y, line in enumerate(learner.lines) if "Badly" in line)
        await learner.pilot.click(offset=(10, row), times=2)
        await learner.settle()
        assert "✓ Right." in learner.script


async def test_a_small_terminal_scrolls_to_the_verdict():
    async with lesson("outcomes", size=(44, 12)) as learner:
        assert "This smoke alarm" in learner.prose and "PgDn" in learner.text
        await learner.play("enter")
        assert "the cat has noticed" in learner.prose
        await learner.play("pageup pageup")
        assert "This smoke alarm" in learner.prose


@pytest.mark.parametrize(("size", "theme"), [((20, 5), "mono"), ((50, 17), "light"), ((160, 48), "ansi")])
async def test_any_keys_at_any_size(size, theme):
    keys = "up down left right s p Y N R < > u X 0 7 / . backspace pagedown G g + -".split()
    chance = random.Random(size[0])
    async with learning(size=size, theme=theme) as learner:
        for entry in (find_lesson(name) for name in ("f1", "classes", "threshold", "small-samples")):
            run = Run(entry.read(), entry)
            await learner.app.attempt(partial(open_lessons, learner.app, run))
            for _ in range(run.lesson.length):
                await learner.play(" ".join(chance.choices(keys, k=6)))
                while learner.app.screen.is_modal:  # A message too long for the footer.
                    await learner.play("escape")
                assert learner.lines[0].startswith(" confmat ")
                await learner.play("tab")
            assert run.finished
            await learner.play("escape")


async def test_practice_asks_all_four_kinds_and_keeps_count():
    async with learning() as learner:
        await learner.press("L", "G", "enter")
        await learner.answer("many")
        assert "Type a whole number" in learner.prose
        await learner.answer("7")
        assert "Practice, seed 7" in learner.lines[0]
        for title in ("Name the cell", "Work it out", "Predict the flip", "Pick a model"):
            assert title in learner.lines[1]
            await learner.play("s")
            assert "Here it is." in learner.script and not re.search("…|PgDn", learner.text)
            await learner.play("enter")
        await learner.play("tab")
        counts = {name: int(count) for count, name in re.findall(r"(\d+) (TP|FN|FP|TN)", _cells(learner))}
        tp, fn, fp, tn = (counts[name] for name in ("TP", "FN", "FP", "TN"))
        answers = {"precision": (tp, tp + fp), "recall": (tp, tp + fn), "specificity": (tn, tn + fp)}
        answers |= {"F1": (2 * tp, 2 * tp + fp + fn), "accuracy": (tp + tn, sum(counts.values()))}
        await learner.play("={}/{} enter".format(*answers[re.search(r"model's (\w+)", learner.script)[1]]))
        assert "✓ Right." in learner.script and "1 of 5 at the first try" in learner.lines[0]


def _cells(learner):
    """Each count, then the tag under it."""
    lines = learner.lines
    return " ".join(
        f"{lines[y - 1][tag.start() - 3 : tag.end() + 2].strip()} {tag[0]}"
        for y, line in enumerate(lines)
        for tag in re.finditer("TP|FN|FP|TN", line)
    )


async def test_practice_on_the_open_file_shows_its_labels_as_text(tmp_path):
    request = written(tmp_path, pairs(("[/]", "[/]", 7), ("[/]", "{n}", 3), ("{n}", "[/]", 2), ("{n}", "{n}", 9)))
    async with learning(request=request) as learner:
        await learner.press("L", "G", "enter")
        assert "These are your counts." in learner.script
        assert re.search(r"\[/\] +\{n\}|\{n\} +\[/\]", learner.text) and " 21 " in learner.text


def test_a_seed_gives_a_class_the_same_questions():
    def questions(seed):
        steps = map(practice(seed).step, range(12))
        return [(step.say, step.ask, list(step.exhibit.results.matrix.cells())) for step in steps]

    assert questions(3) == questions(3) != questions(4)
