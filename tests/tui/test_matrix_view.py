import pytest
from rich.cells import cell_len

from confmat.analysis.request import Request
from confmat.structs import replace
from tests.tui.driving import pairs, running, sample, written


async def test_first_screen_shows_the_matrix_its_metrics_and_a_finding():
    async with running(sample("cats")) as user:
        assert "cats.csv · 1,000 cases · actual: truth · predicted: guess" in user.lines[0]
        assert "Positive: cat" in user.lines[1]
        assert user.words_after("cat") == ["283", "117", "◀", "400"]
        assert user.words_after("total") == ["356", "644", "1,000"]
        assert user.words_after("Accuracy") == ["0.810", "810", "of", "1,000"]
        assert 'Always answering "no cat" is 60%' in user.text
        assert 'F1 is 0.749 with "cat" as positive, but 0.847 with "no cat".' in user.text
        assert all(word in user.text for word in ("Actual", "Predicted", "p Flip positive", "q Quit"))


async def test_the_note_follows_the_cursor():
    async with running(sample("cats")) as user:
        assert '117 of the 400 cases that are "cat" (29.2%) were predicted "no cat"' in user.prose
        assert "They lower recall, 283 / (283 + 117) = 0.708" in user.prose
        await user.press("down")
        assert "True negatives (correct rejections): 527" in user.text
        assert "Precision, recall and F1 never see them." in user.prose
        await user.press("h")
        assert "False positives (false alarms): 73" in user.text
        await user.press("down")
        assert "Precision is the share of them that really are: 283 / (283 + 73) = 0.795." in user.prose


async def test_a_flip_moves_f1_and_the_tags_but_not_accuracy_or_the_counts():
    async with running(sample("cats")) as user:
        assert user.words_after("TP") == ["FN"]
        await user.press("p")
        assert user.words_after("F1")[:3] == ["0.847", "was", "0.749"]
        assert user.words_after("Accuracy") == ["0.810", "810", "of", "1,000"]
        assert user.words_after("MCC") == ["0.599", "0", "is", "guessing"]
        assert "It left out 527 right" in user.text and "now leaves out 283." in user.text
        assert user.words_after("cat")[:2] == ["283", "117"]
        assert user.words_after("TN") == ["FP"]
        await user.press("p")
        assert user.words_after("F1")[:3] == ["0.749", "was", "0.847"]


async def test_the_four_normalisations():
    async with running(sample("cats")) as user:
        for title, row in [
            ("% of row", ["12.2%", "87.8%", "100%"]),
            ("% of column", ["20.5%", "81.8%", "60%"]),
            ("% of all", ["7.3%", "52.7%", "60%"]),
            ("counts", ["73", "527", "600"]),
        ]:
            await user.press("n")
            assert f"Confusion matrix · {title}" in user.text
            assert user.words_after("no cat") == row


async def test_the_screening_sample_is_called_out_unasked():
    async with running(sample("screening")) as user:
        assert '99.915% accuracy is no better than always answering "healthy".' in user.text
        assert 'No "cancer" was found' in user.text
        assert user.words_after("Precision")[0].startswith("undef")
        await user.press("p")
        assert user.words_after("F1")[:3] == ["0.9996", "was", "0.000"]


async def test_a_metric_shows_its_working_and_lights_its_cells():
    async with running(sample("cats")) as user:
        await user.press("tab", "down")
        assert "TP / (TP + FN) = 283 / (283 + 117) = 0.708" in user.text
        assert "95% interval 0.661 to 0.750" in user.text
        assert user.words_after("TP") == ["▲", "FN", "▼"]
        assert user.words_after("FP") == ["TN"]
        assert all(heading in user.text for heading in ("Blind spot:", "When:", "To game it:"))


async def test_the_catalogue_finds_a_metric_by_synonym_and_pins_it():
    async with running(sample("cats")) as user:
        await user.press("m")
        await user.type("youden")
        await user.press("enter")
        assert user.words_after("Informedness")[0] == "0.586"


async def test_space_takes_the_cursors_class_against_the_rest(tmp_path):
    async with running(written(tmp_path, pairs(("a", "a", 5), ("b", "b", 3), ("b", "c", 1), ("c", "b", 2)))) as user:
        assert "Precision" not in user.text
        await user.press("down", "space")
        assert user.words_after("Precision")[0] == "0.600"
        assert "TP 3 FN 1 FP 2 TN 5" in user.text


@pytest.mark.parametrize("size", [(200, 50), (120, 40), (80, 24)])
async def test_resizing_keeps_the_cursor_and_every_count(size):
    async with running(sample("cats"), (100, 30)) as user:
        await user.press("down")
        await user.resize(*size)
        assert [cell_len(line) for line in user.lines] == [size[0]] * size[1]
        assert all(text in user.text for text in ("283", "117", "73", "▶ 527 ◀", "q Quit"))


async def test_a_large_matrix_scrolls_under_its_headers(tmp_path):
    request = written(tmp_path, pairs(*((f"c{at}", f"c{at}", 1) for at in range(20_000)), ("c19999", "c19998", 2)))
    async with running(replace(request, order="name")) as user:
        await user.press("G")
        assert "c19999" in user.lines[4] and "Actual" in user.lines[4]
        assert user.words_after("c19999")[-4:] == ["2", "1", "◀", "3"]
        await user.press("g", "]")
        assert '2 of the 3 cases that are "c19999"' in user.prose


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("[/]", "[/]"),
        ("[PAD]", "[PAD]"),
        ("<unk>", "<unk>"),
        ("猫と犬", "猫と犬"),
        ("\x1b[31mred", "\\x1b[31mred"),
        ("a\nb", "a\\nb"),
    ],
)
async def test_labels_stay_text_everywhere(tmp_path, label, shown):
    text = pairs((label, label, 2), (label, "plain", 1), ("plain", "plain", 9))
    async with running(written(tmp_path, text, name="[b]odd\x1b.csv"), (120, 30)) as user:
        for keys in ([], ["p"], ["enter"], ["enter"], ["escape", "escape", "2"], ["/"], ["escape", "c"]):
            await user.press(*keys)
            assert shown in user.text
            assert "\x1b" not in user.text
            assert {cell_len(line) for line in user.lines} == {120}


async def test_counts_from_the_command_line_have_no_rows():
    async with running(Request(counts="tp=1,fn=2,fp=3,tn=4")) as user:
        await user.press("enter")
        assert "no rows behind it" in user.prose


async def test_help_follows_the_focus_and_the_palette_runs_commands():
    async with running(sample("cats"), (100, 70)) as user:
        await user.press("?")
        assert "Edit the counts" in user.text and "Read the metric's whole note" not in user.text
        await user.press("escape", "tab", "?")
        assert "Edit the counts" not in user.text and "Read the metric's whole note" in user.text
        await user.press("escape", ":")
        await user.answer("flip the")
        assert 'With "no cat" as positive' in user.text


async def test_the_theme_key_changes_the_colours():
    async with running(sample("cats")) as user:
        backgrounds = []
        for _ in range(3):
            backgrounds.append(user.app.screen.get_style_at(3, 5).bgcolor)
            await user.press("T")
        assert len(set(backgrounds)) == 3


async def test_a_score_metric_of_one_class_is_not_listed_as_over_all_classes():
    async with running(sample("digits"), (160, 60)) as user:
        assert user.text.index("Log loss") > user.text.index("Over all classes")
        await user.press("space")
        assert user.text.index("Log loss") < user.text.index("Over all classes") < user.text.index("Accuracy")
