import re

from confmat.structs import replace
from tests.core.report.running import report
from tests.tui.driving import pairs, running, sample, written

SCORED = "y_true,score\n1,0.9\n1,0.62\n1,0.4\n0,0.58\n0,0.3\n0,0.1\n"
ANIMALS = pairs(
    ("animal/cat", "animal/cat", 5), ("animal/cat", "animal/dog", 3), ("animal/dog", "animal/dog", 6),
    ("plant/oak", "plant/oak", 1), ("plant/oak", "animal/dog", 2), ("plant/elm", "plant/elm", 3),
)  # fmt: skip


async def test_the_threshold_moves_the_matrix_and_returns_to_the_files_decisions(tmp_path):
    async with running(written(tmp_path, SCORED)) as user:
        await user.press("3")
        assert "Threshold 0.5 · as opened" in user.text
        await user.press("right", "right")
        assert "threshold 0.6" in user.lines[0]
        assert user.words_after("Precision")[:3] == ["1.000", "was", "0.667"]
        await user.press("=")
        await user.answer("0,35")
        assert user.words_after("Recall")[0] == "1.000"
        await user.press("0")
        assert user.words_after("Recall")[0] == "0.667"


async def test_a_tuned_threshold_comes_with_its_cross_validated_value(tmp_path):
    async with running(written(tmp_path, SCORED)) as user:
        await user.press("3", "b", "enter")
        assert user.words_after("F1")[0] == "0.857"
        assert "Cross-validated: F1" in user.text and "(0.857 here)" in user.text and "the best F1" in user.text
        await user.press("p")
        assert "the best F1" not in user.text
        await user.press("p")
        await user.press("b", "down", "down", "enter")
        await user.answer("cheap")
        assert "Type a number" in user.text
        await user.answer("1 10")
        assert user.words_after("Precision")[0] == "1.000"
        await user.press("b", *["down"] * 6, "enter")
        await user.answer("recall given alerts<=1")
        assert user.words_after("Recall")[0] == "0.333" and "the best recall with alerts ≤ 1" in user.text


async def test_every_plot_can_be_drawn_without_braille():
    def has_braille(text):
        return any("\u2800" <= character <= "\u28ff" for character in text)

    async with running(sample("tumours")) as user:
        await user.press("3")
        for title in ("Metrics by threshold", "ROC", "Precision-recall", "Calibration"):
            await user.press("down")
            assert f"{title} · " in user.text and has_braille(user.text)
            await user.press("B")
            assert not has_braille(user.text) and "▄" in user.text
            await user.press("B")


async def test_a_view_that_the_file_cannot_support_says_what_would(tmp_path):
    async with running(written(tmp_path, ANIMALS)) as user:
        for key, way_out in [("3", "--score"), ("4", "Add one such as region"), ("5", "Name several files")]:
            await user.press(key)
            assert way_out in user.prose


async def test_the_worst_confusion_and_its_rows_are_three_keys_away(tmp_path):
    async with running(written(tmp_path, ANIMALS)) as user:
        await user.press("w", "enter", "enter")
        assert '3 rows: actual "animal/cat", predicted "animal/dog"' in user.text
        assert user.words_after("6") == ["animal/cat", "animal/dog"]
        await user.press("escape")
        assert "Confused: 3" in user.text
        await user.press("escape", "s")
        assert '2 of the 3 cases that are "plant/oak"' in user.prose


async def test_rows_can_be_searched_sorted_read_and_exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    long = "a long review " * 20 + "THE END"
    text = f"text,age,actual,predicted,score\nfirst,30,1,0,0.4\n{long},4,1,0,0.1\n"
    text += "=1+1,100,1,0,0.3\nother,1,0,0,0.2\nhit,1,1,1,0.9\n"
    async with running(written(tmp_path, text), (100, 30)) as user:

        def order():
            return [line.strip("│▶ ").split()[0] for line in user.lines[3:6] if line.strip("│ ")]

        await user.press("enter")
        assert order() == ["2", "3", "1"]
        await user.press("enter")
        assert "THE END" in user.prose
        await user.press("escape", "s")
        await user.answer("age highest")
        assert order() == ["3", "1", "2"]
        await user.press("/")
        await user.answer("=1")
        assert order() == ["3"]
        await user.press("x", "enter")
    assert (tmp_path / "results-rows.csv").read_text().splitlines()[1:] == ["3,1,0,0.3,0.7,'=1+1,100,1,0,0.3"]


async def test_a_filter_reaches_every_view_and_a_bad_one_can_be_mended():
    async with running(sample("cats"), (100, 30)) as user:
        await user.press("f")
        await user.answer("lihgt = 'dim'")
        assert "which is no column" in user.prose
        await user.answer("light = 'dim'")
        assert "where light = 'dim'" in user.lines[0]
        total = user.words_after("total")[-1]
        await user.press("4")
        assert user.words_after("all cases")[0] == total != "1,000"
        await user.press("u", "1")
        assert user.words_after("total")[-1] == "1,000"


async def test_a_slice_opens_its_matrix_and_esc_returns():
    async with running(sample("cats", by=("light",))) as user:
        size = user.words_after("dim")[0]
        await user.press("down", "enter")
        assert user.words_after("total")[-1] == size
        await user.press("escape")
        assert user.words_after("all cases")[0] == "1,000"
        await user.press("w")
        assert f"37% of {size} cases" in user.prose


async def test_two_models_are_compared_down_to_the_rows():
    async with running(sample("tumours")) as user:
        await user.press("5")
        assert user.words_after("Cases fixed") == ["27"]
        assert 'Beyond chance, "forest_pred" is better' in user.prose
        await user.press("tab", "down", "enter")
        assert '11 rows: broken by "forest_pred"' in user.text


async def test_a_class_that_collapsed_leads_the_comparison_and_opens_its_rows(tmp_path):
    rows = ["cat,cat,cat"] * 60 + ["dog,cat,dog"] * 20 + ["dog,dog,cat"] * 3 + ["owl,owl,cat"] * 17
    async with running(written(tmp_path, "\n".join(["actual,old_pred,new_pred", *rows, ""]))) as user:
        await user.press("5")
        assert 'the class "owl" collapsed' in user.prose
        assert user.words_after("Recall owl")[:3] == ["1.000", "0.000", "-1.000*"]
        await user.press("tab", "down", "down", "enter")
        assert '17 rows: actual "owl", broken by "new_pred"' in user.text


async def test_merging_focusing_and_folding_change_the_metrics_and_can_be_undone(tmp_path):
    async with running(written(tmp_path, ANIMALS), (120, 30)) as user:
        assert user.words_after("Accuracy")[0] == "0.750"
        await user.press("M")
        assert user.words_after("Accuracy")[0] == "0.900"
        await user.press("u", "<")
        assert user.words_after("plant")[-1] == "6"
        await user.press(">", "G", "v", "F")
        assert user.words_after("other")[-1] == "17"
        await user.press("U")
        assert user.words_after("Accuracy")[0] == "0.750"


async def test_the_overview_zooms_in_on_a_blocks_worst_error(tmp_path):
    cells = [(str(at), str(at), 2) for at in range(300)]
    async with running(replace(written(tmp_path, pairs(*cells, ("25", "3", 4))), order="name")) as user:
        await user.press("z")
        assert '"25" taken for "3", 4 times' in user.text
        await user.press("enter")
        assert "Confused: 4" in user.text
        await user.press("/")
        await user.answer("250")
        assert '2 of the 2 cases that are "250"' in user.text


async def test_a_multi_label_file_has_a_two_by_two_for_each_label(tmp_path):
    async with running(written(tmp_path, "actual,predicted\na|b,b|a\na,a|b\nb,b\na|c,c\n")) as user:
        assert "Positive: a" in user.text
        assert user.words_after("Recall")[0] == "0.667"
        assert user.words_after("Exact match")[0] == "0.500"
        await user.press("p")
        assert user.words_after("Precision")[0] == "0.667"


async def test_a_large_screen_has_the_four_counts_of_the_class_at_the_cursor(tmp_path):
    cells = pairs(("a", "a", 7), ("b", "b", 11), ("b", "c", 3), ("c", "b", 2), ("c", "c", 20))
    async with running(written(tmp_path, cells), size=(160, 48)) as user:
        await user.press("2", "down")
        assert '"b" against the rest' in user.text
        assert re.search(r" b +11 +3 +14 ", user.text) and re.search(r"not b +2 +27 +29 ", user.text)


async def test_with_only_a_confidence_the_ranking_metrics_are_listed_as_lacking_scores(tmp_path):
    rows = "".join(f"{at % 3},{at % 4 % 3},{0.5 + at / 100}\n" for at in range(40))
    async with running(written(tmp_path, f"actual,predicted,confidence\n{rows}")) as user:
        await user.press("m")
        assert "Calibration error" in user.text and "ROC AUC" not in user.text
        await user.type("roc auc")
        assert "needs a score for each class" in user.prose and "undefined" not in user.text
    assert "ROC AUC" not in report(tmp_path / "results.csv").out
    assert "ROC AUC needs a score" in report(tmp_path / "results.csv", "--metric", "roc_auc").out
