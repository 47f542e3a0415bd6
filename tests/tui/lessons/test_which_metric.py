import re

import pytest

from confmat.analysis.request import Request
from tests.tui.driving import running, sample, written


def sections(user):
    return re.split("Use these|These would mislead", user.text)[1:]


def names(section):
    return re.findall(r"[✓!] (\S+(?: \S+)?) {1,}\d", section)


async def test_the_advice_follows_the_answers_and_enter_pins_the_metric():
    async with running(sample("cats")) as user:
        await user.press("a")
        assert list(map(names, sections(user))) == [["F1", "MCC"], ["Precision", "Accuracy"]]
        await user.press("down", "right")
        assert list(map(names, sections(user))) == [["Recall", "F2"], ["Precision", "Accuracy"]]
        assert 'It finds 283 of the 400 that are "cat"' in user.prose
        await user.press("p")
        assert 'It finds 527 of the 600 that are "no cat"' in user.prose
        await user.press("right", "down", "right", "enter")
        assert "Positive: no cat" in user.lines[1] and user.words_after("Specificity")[0] == "0.708"


async def test_leaving_changes_nothing():
    async with running(sample("digits")) as user:
        before = user.text
        await user.press("a", "left", "p", "escape")
        assert user.text == before


@pytest.mark.parametrize("name", ["screening", "digits"])
async def test_all_advice_fits_80_by_24_and_survives_20_by_5(name):
    async with running(sample(name)) as user:
        await user.press("a")
        seen = set()
        # Two answers against three, then the third question, give all twelve combinations.
        for keys in ([["right", "down", "right", "up"]] * 6 + [["up", "right", "down"]]) * 2:
            await user.press(*keys)
            seen.add(tuple(re.findall(r"\[.*?\]", user.text)))
            assert not re.search("…|PgDn", user.text), user.text
        assert len(seen) == 12
        await user.resize(20, 5)
        await user.press("down", "right", "pagedown")
        assert len(user.lines) == 5 and user.app.crash is None


async def test_sets_of_labels_get_advice(tmp_path):
    request = written(tmp_path, "actual,predicted\na|b,a\nb,b|c\nc,c\na,a|b\n", multi_label="|")
    async with running(request) as user:
        await user.press("a")
        assert names(sections(user)[0]) == ["F1"] and re.search("Accuracy +0.250", user.text)
        await user.press("right")
        assert names(sections(user)[0]) == ["Macro F1"] and "only if all 3 labels" in user.prose


async def test_one_true_class_is_refused():
    async with running(Request(counts="tp=5,fn=1,fp=0,tn=0")) as user:
        await user.press("a")
        assert "at least two true classes" in user.lines[-1]
