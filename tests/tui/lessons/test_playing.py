"""Typing, editing, and moving between steps, the explorer and the menu, at any size of terminal."""

import random
import re
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from confmat.matrix import ConfusionMatrix
from confmat_tui.lessons import open_lessons
from confmat_tui.lessons.edits import with_cases_moved
from confmat_tui.lessons.library import find_lesson
from confmat_tui.lessons.run import Run
from tests.tui.driving import sample
from tests.tui.lessons.playing import learning


async def test_a_step_is_as_it_was_left():
    async with learning("recall") as learner:
        await learner.play("b")
        assert "This is the first step" in learner.lines[-1]
        await learner.play("=0.75 enter enter right =4 tab b")
        assert "step 2 of 5" in learner.lines[0] and "▶ 4 ◀" in learner.text
        await learner.play("b")
        assert "› 0.75" in learner.script and "✓ Right." in learner.script


async def test_a_calculation_is_kept_as_typed_and_worked_out():
    async with learning("recall") as learner:
        await learner.play("=30/(30+10 enter")
        assert "never closed" in learner.lines[-1]
        await learner.play("=)")
        assert "› 30/(30+10) = 0.750" in learner.script
        await learner.play("=^2 enter")
        assert "30/(30+10)^2" in learner.script and '"^" cannot be used' in learner.lines[-1]
        await learner.play("backspace*12")
        await learner.send(events.Paste("30 ÷ (30 + 10) = 75%\n"))
        await learner.play("enter")
        assert "✓ Right." in learner.script


async def test_an_edit_moves_cases_along_their_row():
    async with learning("recall") as learner:
        await learner.play("tab right =0")
        assert learner.cells() == [[40, 0, 40], [20, 940, 960]]
        await learner.play("=25")
        assert learner.cells()[0] == [15, 25, 40]
        await learner.play("=0")
        assert learner.cells()[0] == [15, 25, 40] and "This row has 40 cases" in learner.lines[-1]
        await learner.play("+ down -")
        assert learner.cells() == [[14, 26, 40], [21, 939, 960]]


@given(st.lists(st.integers(0, 9), min_size=9, max_size=9), st.integers(0, 2), st.integers(0, 2), st.floats(0, 1))
def test_moving_cases_keeps_every_row_total(counts, row, column, share):
    matrix = ConfusionMatrix.from_dense("abc", [counts[:3], counts[3:6], counts[6:]])
    count = round(share * matrix.actual_totals[row])
    moved = with_cases_moved(matrix, (row, column), count)
    assert moved.count(row, column) == count and (moved.counts >= 0).all()
    assert moved.actual_totals.tolist() == matrix.actual_totals.tolist()
    assert all(moved.row(other) == matrix.row(other) for other in {0, 1, 2} - {row})


async def test_the_tally_fills_the_matrix_case_by_case():
    async with learning("outcomes") as learner:
        await learner.play("tab tab")
        assert learner.cells() == [[0, 0, 0], [0, 0, 0]] and "Oil fire" in learner.script
        await learner.play("enter enter")
        assert learner.cells() == [[1, 0, 1], [0, 0, 0]] and "Cable fire" in learner.script
        await learner.play("s")
        assert learner.cells() == [[1, 1, 2], [0, 0, 0]] and "2 of 12 counted" in learner.stage


async def test_cases_cross_the_threshold_one_at_a_time():
    async with learning("threshold") as learner:
        await learner.play("tab tab left")
        assert "0.5 crossed: TN became FP" in learner.stage and learner.cells() == [[3, 1, 4], [2, 3, 5]]
        await learner.play("left")
        assert "0.4 crossed: FN became TP" in learner.stage
        await learner.play("right*7")
        assert "threshold 1" in learner.stage and "Every case is below" in learner.lines[-1]


async def test_the_roc_curve_gains_a_point_with_each_case():
    async with learning("roc") as learner:
        await learner.play("tab")
        for count, (across, up) in enumerate([(0, 0), (0, 0.25), (0, 0.5), (0.2, 0.5), (0.2, 0.75), (0.4, 0.75)], 1):
            assert f"across {across:.2f}, up {up:.2f}" in learner.stage
            assert learner.stage.count("●") == count + 1  # The legend has one too.
            await learner.play("left")


async def test_the_histogram_has_a_scale():
    async with learning("threshold") as learner:
        await learner.play("tab*3")
        assert len(re.findall(r"\d+┤", learner.stage)) >= 4 and "0┼" in learner.stage


async def test_what_is_asked_for_is_hidden_until_it_is_answered_or_shown():
    async with learning("reading") as learner:
        await learner.play("tab*4")
        assert "?" in learner.stage and " 30 " not in learner.text
        await learner.play("enter")
        assert "Type a number" in learner.lines[-1]
        await learner.play("s enter")
        assert "That is the answer." in learner.script and " 30 " in learner.stage
        await learner.play("enter")
        assert not re.search("cat|TP|FN|70", "".join(learner.stage.split("\n")[:11]))
        await learner.play("s")
        assert "no cat" in learner.stage and "▶ 24 ◀" in learner.text


async def test_a_goal_is_judged_on_the_live_matrix():
    async with learning("threshold") as learner:
        await learner.play("tab*3 enter left")
        assert f"recall is {learner.words_after('Recall')[0]}," in learner.script
        await learner.play("left*6")
        assert "The misses fell from 21 to 4," in learner.script
        await learner.play("right*7")
        assert "✓" not in learner.script


async def test_escape_leads_back_from_the_explorer_and_then_to_the_file():
    async with learning(request=sample("digits")) as learner:
        await learner.press("L", "down", "down", "down", "enter", "tab", "right", "7", "e")
        assert "EDITED" in learner.lines[1] and learner.words_after("Recall")[0] == "0.825"
        await learner.press("a")
        assert "Airport scanner" in learner.lines[0]
        await learner.press("escape", "escape")
        assert "step 2 of 5" in learner.lines[0] and "▶ 7 ◀" in learner.text
        await learner.press("e", "L")
        assert re.search("▶ +Resume +Lesson 4: Recall, step 2 of 5", learner.text)
        await learner.press("enter")
        assert "▶ 7 ◀" in learner.text
        await learner.press("escape", "escape")
        assert "digits.csv" in learner.lines[0]


@pytest.mark.parametrize("first_step", ["s enter enter", "tab", "e enter escape =0.75 enter enter"])
async def test_a_shown_or_skipped_answer_earns_no_tick_until_it_is_given(first_step):
    async with learning("recall") as learner:
        await learner.play(f"{first_step} right =0 enter =0 enter enter Y enter 3 enter enter")
        assert "1 answer peeked at or skipped" in learner.lines[-1] and "✓" not in learner.text
        await learner.play("enter =0.75 enter tab*5")
        assert "✓ 4  Recall" in learner.text


async def test_the_mouse_picks_an_answer():
    async with learning("outcomes") as learner:
        await learner.click("Badly", times=2)
        assert "✓ Right." in learner.script


async def test_a_small_terminal_starts_on_the_question_and_scrolls_to_the_verdict():
    async with learning("outcomes", size=(44, 9)) as learner:
        assert "How is it doing here?" in learner.prose and "PgUp" in learner.text
        await learner.play("enter")
        assert "really going on in the room" in learner.prose
        await learner.play("pageup pageup")
        assert "This smoke alarm" in learner.prose


@pytest.mark.parametrize(("size", "theme"), [((20, 5), "mono"), ((50, 17), "light"), ((160, 48), "ansi")])
async def test_any_keys_at_any_size(size, theme):
    keys = "up down left right s p Y N R < > u X 0 7 / ( . backspace pagedown G g + -".split()
    chance = random.Random(size[0])
    async with learning(size=size, theme=theme) as learner:
        for name in ("outcomes", "f1", "classes", "threshold", "small-samples", "pr-curve"):
            run = Run(find_lesson(name))
            await learner.app.attempt(partial(open_lessons, learner.app, start=run))
            for _ in range(run.lesson.length):
                for key in chance.choices(keys, k=5):
                    await learner.play(key)
                    while learner.app.screen.is_modal:  # A message too long for the footer.
                        await learner.play("escape")
                assert learner.lines[0].startswith(" confmat ")
                await learner.play("tab")
            assert run.is_finished


async def test_an_answer_in_words_fires_no_shortcut():
    async with learning("accuracy") as learner:
        await learner.play("tab tab =quite_obsolete enter")
        assert "› quite_obsolete" in learner.script and "Type it in digits" in learner.lines[-1]
        await learner.play("=six enter")
        assert "too many" in learner.script
        await learner.play("s")
        assert "Now press Enter: Show the answer" in learner.lines[-1] and "That is the answer" not in learner.script
        await learner.play("backspace =none enter")
        assert "✓ Right." in learner.script and not learner.app.page._run.attempt.has_peeked


async def test_words_typed_at_a_choice_pick_it_and_fire_no_key():
    async with learning("outcomes") as learner:
        await learner.play("=quite_so enter")
        assert "› quite_so" in learner.text and "No answer says that" in learner.lines[-1]
        await learner.play("=is enter")
        assert "Several answers say that" in learner.lines[-1]
        await learner.play("=badly enter")
        assert "✓ Right." in learner.script and learner.app.page._run.attempt.mark == "right"


async def test_refused_text_is_cleared_or_typed_over():
    async with learning("choosing") as learner:
        await learner.play("tab =12# enter =34")
        assert "› 34" in learner.script
        await learner.play("ctrl+u =$27,525 enter")
        assert "› $27,525 ✓ Right." in learner.script


@pytest.mark.parametrize(
    ("lesson", "keys", "back", "key"),
    [("choosing", "tab*5 =<<<<<<<<", ">", ">"), ("roc", "tab left*3", "Right", "right")],
)
async def test_a_step_past_the_goal_names_the_key_that_leads_back(lesson, keys, back, key):
    async with learning(lesson) as learner:
        await learner.play(keys)
        assert f"Too far: press {back}." in learner.script and "until" not in learner.script
        await learner.play(key)
        assert "✓ Done." in learner.script
