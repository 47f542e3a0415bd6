"""The app through Textual's own key, mouse and paste events."""

import threading

import pytest
from textual import events

from confmat.analysis.results import Results
from confmat_tui.toolkit.choices import Choice, matching
from tests.tui.driving import mouse, pairs, running, sample, written

THREE_CLASSES = pairs(("a", "a", 5), ("a", "b", 5), ("b", "b", 2), ("b", "c", 6), ("c", "c", 9), ("c", "a", 1))
MANY_CLASSES = pairs(*((f"c{at:03}", f"c{at:03}", 1) for at in range(300)))


def keys(*names):
    return [events.Key(name, name if len(name) == 1 else None) for name in names]


def first_cells(user, heading, count):
    """The first cell of each row under a table's heading."""
    _, y = user.find(heading)
    return [line.strip("│▶ ").split()[0] for line in user.lines[y + 1 : y + 1 + count]]


async def test_real_keys_flip_open_help_and_close_it():
    async with running(sample("cats")) as user:
        await user.pilot.press("p", "question_mark")
        assert "Flip the positive class" in user.text
        await user.pilot.press("escape")
        assert "Positive: no cat" in user.lines[1] and "Flip the positive class" not in user.text


async def test_keys_and_a_paste_that_are_typed_ahead_reach_the_dialog_in_order():
    async with running(sample("cats"), (100, 30)) as user:
        await user.send(*keys("f", *"light"), events.Paste(" =\n'dim'\n"), *keys("enter"))
        assert "where light = 'dim'" in user.lines[0]


async def test_an_enter_typed_ahead_of_a_filter_does_not_open_the_unfiltered_rows(monkeypatch):
    may_filter, narrow = threading.Event(), Results.filter
    monkeypatch.setattr(Results, "filter", lambda *arguments: may_filter.wait(20) and narrow(*arguments))
    async with running(sample("cats"), (100, 30)) as user:
        await user.press("f")
        await user.type("light = 'dim'")
        await user.app.press("enter")
        await user.app.press("enter")
        may_filter.set()
        await user.settle()
        assert "Confusion matrix" in user.text and "where light = 'dim'" in user.lines[0]


async def test_pasted_text_stays_text_and_is_no_command_outside_a_dialog():
    async with running(sample("cats")) as user:
        await user.send(events.Paste("pq"))
        assert "Positive: cat" in user.text
        await user.send(*keys("f"), events.Paste("[/]\x1b[31m"))
        assert "› [/]\\x1b[31m" in user.text


async def test_the_footers_keys_the_tabs_and_the_positive_class_can_be_clicked():
    async with running(sample("cats")) as user:
        await user.click("Enter Rows")
        assert "117 rows" in user.text
        await user.press("escape")
        await user.click("Positive:")
        assert "Positive: no cat" in user.text
        await user.click("Classes")
        assert "Worst confusions" in user.text


@pytest.mark.parametrize(
    ("key", "title", "button"),
    [("f", "Filter the", "Esc Cancel"), ("x", "Markdown", "Esc Cancel"), ("?", "─ Keys", "Esc Close")],
)
async def test_a_dialog_closes_at_a_click_on_esc_or_outside_but_not_inside(key, title, button):
    async with running(sample("cats")) as user:
        for where in (button, (0, 0)):
            await user.press(key)
            await user.click((4, user.find(button)[1]))
            assert title in user.text
            await user.click(where)
            assert title not in user.text and not user.app.screen.is_modal


async def test_the_palette_finds_a_command_by_some_of_its_letters_and_runs_it_at_a_click():
    async with running(sample("cats")) as user:
        await user.send(*keys(":", *"flp"))
        assert "▶ Flip the positive class" in user.text
        await user.click("Flip the positive class")
        assert "Positive: no cat" in user.text


def test_whole_words_come_before_scattered_letters_and_a_repetitive_name_is_not_searched():
    choices = [Choice("a b c", print), Choice("x", print, "abc"), Choice("abc", print), Choice("0_" * 200, print)]
    search = matching(choices)
    assert [choice.name for choice in search("abc")] == ["abc", "x"]
    assert [choice.name for choice in search("ac")] == ["a b c", "abc"]
    assert search("0" * 12) == []


async def test_a_long_list_can_be_followed_to_its_end(tmp_path):
    async with running(written(tmp_path, MANY_CLASSES)) as user:
        await user.send(*keys("/", *["pagedown"] * 20))
        assert "▶ c299" in user.text and "300 of 300" in user.text
        await user.press("enter")
        assert "row 300 of 300" in user.text


async def test_a_click_on_a_heading_sorts_and_a_second_reverses(tmp_path):
    async with running(written(tmp_path, THREE_CLASSES), (96, 30)) as user:
        await user.press("2")
        await user.click("recall")
        assert first_cells(user, "recall↑", 3) == ["b", "a", "c"]
        await user.click("recall↑")
        assert first_cells(user, "recall↓", 3) == ["c", "a", "b"]
        assert first_cells(user, "of class", 3) == ["b", "a", "c"]
        await user.click((3, user.find("of class")[1]))
        assert first_cells(user, "actual↑", 3) == ["a", "b", "c"]


async def test_rows_slices_and_models_sort_by_their_headings(tmp_path):
    text = "site,age,truth,old_pred,new_pred\nx,30,a,b,a\nx,4,a,b,a\ny,100,a,b,b\ny,7,b,b,b\ny,8,b,b,b\n"
    async with running(written(tmp_path, text, predicted=("old_pred", "new_pred")), (100, 30)) as user:
        await user.press("G", "down", "right", "enter")
        await user.click("age")
        assert first_cells(user, "age↑", 5) == ["2", "4", "5", "1", "3"]
        await user.press("escape", "4", "/")
        await user.answer("site")
        await user.click((user.lines[3].index("cases"), 3))
        assert first_cells(user, "cases↓", 2) == ["y", "x"]
        await user.press("5")
        await user.click("Accuracy")
        assert "B  new_pred" in user.lines[4] and "A  old_pred" in user.lines[5]


async def test_a_double_click_on_a_cell_opens_its_rows():
    async with running(sample("cats")) as user:
        user.app.CLICK_CHAIN_TIME_THRESHOLD = 60
        await user.click("527", times=2)
        assert '527 rows: actual "no cat", predicted "no cat"' in user.text


async def test_a_scrollbar_shows_where_the_view_is_and_can_be_clicked_and_dragged(tmp_path):
    async with running(written(tmp_path, MANY_CLASSES), (100, 30)) as user:
        await user.press("2")
        await user.send()
        x, top = user.find("█")
        bottom = user.find("1 of 300")[1]
        assert (x, top, user.lines[bottom][x]) == (99, 3, "╯")
        await user.click((x, bottom - 1))
        assert "c000" not in user.text and "c015" in user.text
        await user.drag(user.find("█"), (x, bottom + 3))
        assert "c299" in user.text and user.find("█")[1] == bottom - 1
        await user.press("g")
        await user.send(mouse(events.MouseScrollDown, (10, 6)))
        assert "2 of 300" in user.text


async def test_what_fits_has_no_scrollbar():
    async with running(sample("cats"), (100, 30)) as user:
        await user.press("2")
        assert "█" not in user.text


async def test_dragging_over_text_copies_it_without_the_frame():
    async with running(sample("cats")) as user:
        x, y = user.find("117 of the 400")
        await user.drag((x, y), (x + len("117 of the 400") - 1, y))
        assert user.app.clipboard == "117 of the 400"
        assert user.app.screen.get_style_at(x, y).reverse and "Copied" in user.lines[-1]
        await user.drag((x + 4, y), (x + 3, y + 1))
        assert user.app.clipboard.startswith("of the 400") and "│" not in user.app.clipboard
        assert user.app.clipboard.count("\n") == 1
        await user.press("n")
        await user.send()
        assert not user.app.screen.get_style_at(x + 4, y).reverse
