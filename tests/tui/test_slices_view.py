import re

from confmat_tui.toolkit.colours import style_of
from tests.core.analysis.test_slice_metrics import log, people
from tests.core.report.running import report
from tests.tui.driving import running, sample, written


def opened(tmp_path, frame):
    return running(written(tmp_path, frame.to_csv(index=False)))


async def test_a_binary_task_shows_its_four_rates_and_m_chooses_the_leading_one(tmp_path):
    async with opened(tmp_path, people()) as user:
        await user.press("4")
        assert {"Recall", "FPR", "Prec.", "Selec."} <= set(user.lines[3].split())
        assert "Largest differences" in user.text and 'Errors differ by "race"' in user.text
        await user.press("y")
        assert "--by race" in user.prose  # So the page that x saves has these slices too.
        await user.press("escape", "m")
        await user.answer("fpr")
        assert user.lines[3].split()[3:5] == ["FPR", "95%"]
        await user.press("s")
        assert "▶ z " in user.text  # For a rate of errors, the worst is the highest.
        await user.press("tab")
        assert "False positive rate runs from" in user.prose


async def test_a_large_screen_has_the_matrix_of_each_slice():
    async with running(sample("cats"), size=(160, 48)) as user:
        await user.press("4", "s")
        assert re.search(r"dim · 279 cases .* bright · 721 cases", user.text)
        assert re.search(r"cat +46 +77 +123 .* cat +237 +40 +277", user.text)
        await user.resize(80, 24)
        assert "Predicted" not in user.text and "all cases" in user.text


async def test_the_matrices_follow_the_cursor_where_not_all_fit(tmp_path):
    rows = "".join(f"{at % 2},{at % 3 % 2},site {at % 7}\n" for at in range(420))
    async with running(written(tmp_path, f"actual,predicted,site\n{rows}"), size=(100, 48)) as user:
        await user.press("4")
        assert "╭─ site 0 " in user.text and "╭─ site 6 " not in user.text
        await user.press("G")
        assert "╭─ site 6 " in user.text and "╭─ site 0 " not in user.text


async def test_the_same_colour_means_the_same_rate_in_every_slice(tmp_path):
    rows = "y,y,a\n" * 97 + "y,n,a\n" * 3 + "n,n,a\n" * 50 + "y,y,b\n" * 23 + "y,n,b\n" * 77 + "n,n,b\n" * 50
    async with running(written(tmp_path, f"actual,predicted,site\n{rows}"), size=(160, 48)) as user:
        await user.press("4")
        paper = {part.text.strip(): part.style.bgcolor for strip in user.strips for part in strip}
        assert [paper["3"], paper["77"]] == [style_of("dark", name).bgcolor for name in ("error0", "error4")]


async def test_without_a_column_the_footer_offers_only_keys_that_work(tmp_path):
    async with running(written(tmp_path, "actual,predicted\na,a\nb,a\n")) as user:
        await user.press("4")
        assert "/ Choose a column" in user.lines[-1] and "Enter" not in user.lines[-1]


async def test_two_columns_are_crossed_and_parted_again(tmp_path):
    async with opened(tmp_path, people()) as user:
        await user.press("4", "+")
        await user.answer("sex")
        assert "Slices by race × sex" in user.text and "x × f" in user.text
        await user.press("y")
        assert "--by race --by sex" in user.prose
        await user.press("escape", "+", "enter")
        assert "×" not in user.text


async def test_a_class_that_dies_in_one_week_leads_to_its_errors(tmp_path):
    async with opened(tmp_path, log()) as user:
        await user.press("4", "d")
        await user.answer("month")
        assert "Slices by when:month" in user.text and "2026-03 " in user.text
        await user.press("d")
        await user.answer("week")
        assert "0.00*" in user.text and "in week of 2026-02-02" in user.text
        await user.press("tab", "enter")
        assert 'that are "7" (100%) were predicted "8"' in user.prose


def test_the_command_line_crosses_columns_and_chooses_a_threshold(tmp_path):
    people().to_csv(path := tmp_path / "people.csv", index=False)
    printed = report(path, "--by", "race", "--by", "sex", "--best", "recall", "--given", "alerts<=100").out
    assert 'Slices by "race × sex"' in printed and "chosen for the best recall with alerts ≤ 100" in printed
    for arguments, message in [
        (["--given", "recall>=0.5"], "Add --best"),
        (["--best=f1", "--threshold=1"], "not both"),
    ]:
        refused = report(path, *arguments)
        assert refused.status == 2 and message in refused.err
