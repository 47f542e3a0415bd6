"""The Why view, and the search that runs unasked."""

import threading

import pytest

from confmat.analysis.causes import find
from confmat.analysis.request import Request
from confmat.task import Cancelled, Task
from tests.tui.driving import running, sample, written

TICKETS = "text,actual,predicted\n" + "".join(
    f"{word} number {number % 50},{actual},{wrong if word == cause and number % 3 else actual}\n"
    for actual, cause, wrong in (("refund", "fee", "billing"), ("billing", "late", "other"), ("other", "", ""))
    for word in ("fee", "late", "card", "app")
    for number in range(60 if actual == "refund" else 45)
)


async def test_the_first_cause_becomes_a_finding_and_leads_down_to_its_rows():
    async with running(sample("cats")) as user:
        assert 'Errors gather where light is "dim": 37% wrong, against 12% expected.' in user.prose
        await user.press("6")
        assert "+67 errors" in user.text
        assert "37% of 279 cases, against 12% expected" in user.prose
        await user.press("enter")
        assert user.words_after("total")[-1] == "279"
        await user.press("enter")
        assert 'actual "cat", predicted "no cat"' in user.text
        assert "bright" not in user.text
        await user.press("escape", "escape")
        assert "190 errors in 1,000 cases" in user.text


async def test_left_and_right_go_through_the_narrower_questions():
    async with running(sample("cats")) as user:
        await user.press("6", "right")
        assert '63% of 123 "cat" cases' in user.prose
        await user.press("right")
        assert "No cause stands out" in user.prose
        assert "Searched 2 columns (light, place)" in user.prose
        await user.click("All errors")
        assert "37% of 279 cases" in user.prose


async def test_a_cell_is_explained_from_the_cursor_or_from_the_list(tmp_path):
    async with running(written(tmp_path, TICKETS), size=(120, 36)) as user:
        await user.press("]", "6", "left")
        assert 'Where cases of "billing" taken for "other" gather' in user.text
        assert 'text has "late"' in user.text
        await user.press("/")
        await user.type("refund")
        await user.press("enter")
        assert 'text has "fee"' in user.text
        assert '67% of 60 "refund" cases' in user.prose


async def test_broken_rows_open_in_the_model_that_broke_them(tmp_path):
    lines = (f"{site},{label},{label},{'b' if site == 'x' else label}\n" for site in "xyzw" for label in "ab" * 20)
    async with running(written(tmp_path, "site,actual,pred_old,pred_new\n" + "".join(lines))) as user:
        await user.press("6", "left")
        assert 'site is "x"' in user.text
        await user.press("enter")
        assert user.words_after("a")[:2] == ["0", "20"]


async def test_nothing_stands_out_only_once_the_search_is_done(tmp_path, monkeypatch):
    even = "site,actual,predicted\n" + "".join(
        f"{s},{a},{p}\n" for s in "xy" for a, p in ["aa", "bb"] * 40 + ["ab", "ba"] * 4
    )
    may_finish, search = threading.Event(), find.find_causes
    async with running(written(tmp_path, even), size=(120, 36)) as user:
        assert "Nothing stands out." in user.text
        monkeypatch.setattr(find, "find_causes", lambda *asked: may_finish.wait(5) and search(*asked))
        state = user.app.screen.state
        await user.app.attempt(lambda: user.app.screen.change(state.changed_to(state.results.filter("true"))))
        assert "Nothing stands out" not in user.text
        may_finish.set()
        await user.settle()
        assert "Nothing stands out." in user.text


async def test_counts_and_edits_say_why_they_cannot_be_searched():
    async with running(Request(counts="tp=50,fn=10,fp=10,tn=50")) as user:
        await user.press("6", "right", "enter")
        assert "counted matrix, with no rows" in user.prose
    async with running(sample("cats")) as user:
        await user.press("e", "+", "escape", "6")
        assert "Undo the edit first" in user.prose


def test_a_task_that_gives_way_waits_until_it_may_go_on_or_is_cancelled():
    task, answers = Task(), iter([True, True, False])
    task.gives_way = lambda: next(answers)
    task.pause()
    assert next(answers, "all asked") == "all asked"
    task.gives_way = lambda: task.cancel() or True
    with pytest.raises(Cancelled):
        task.pause()
