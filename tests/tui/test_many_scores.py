"""The app on scores for so many classes that they are held beside the table."""

import numpy as np

from confmat.analysis.request import Request
from tests.tui.driving import running


def scored_file(folder, **settings):
    """Thirty classes with four rows each. Only the first row is wrong: a 0 that was taken for a 7."""
    truth = np.arange(120) % 30
    chances = np.full((120, 30), 0.01, np.float32)
    chances[np.arange(120), [7, *truth[1:]]] = 0.71
    np.savez(folder / "a.npz", label=truth, probs=chances, site=np.array(["north", "south"])[np.arange(120) // 60])
    return Request(files=(str(folder / "a.npz"),), **settings)


async def test_a_wrong_row_shows_its_scores(tmp_path):
    async with running(scored_file(tmp_path)) as user:
        await user.press("E")
        assert "1 error" in user.text
        assert user.lines[3].strip("│▶ ").split() == ["1", "0", "7", "0.010", "0.710", "north"]


async def test_a_filter_and_slices_may_name_one_score(tmp_path):
    async with running(scored_file(tmp_path, by=("probs_7",))) as user:
        await user.press("4")
        assert "Slices by probs_7" in user.text
        await user.press("1", "f")
        assert "probs_0" in user.text
        await user.answer("probs_7 > 0.5")
        assert "5 cases" in user.lines[0]


async def test_the_list_is_the_column_of_scores(tmp_path):
    async with running(scored_file(tmp_path)) as user:
        await user.press("c")
        assert user.words_after("probs")[:3] == ["score", "30", "scores"]
