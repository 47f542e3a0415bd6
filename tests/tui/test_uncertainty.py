from tests.tui.driving import running, sample, written

OVERCONFIDENT = "y_true,prob\n" + "1,0.95\n" * 90 + "0,0.95\n" * 30 + "0,0.05\n" * 90 + "1,0.05\n" * 30


async def test_a_classs_intervals_are_in_the_note_and_with_room_in_the_table():
    async with running(sample("cats")) as user:
        await user.press("2")
        assert "Recall 0.708 (0.661 to 0.750)" in user.prose
        await user.resize(120, 30)
        assert "0.661–0.750" in user.text


async def test_the_classes_of_repeated_cases_get_the_interval_of_the_cases(tmp_path):
    cases = "".join(f"{at},{'ab'[at % 2]},{'ab'[at % 2 or at < 8]}\n" for at in range(40))
    async with running(written(tmp_path, "patient_id,actual,predicted\n" + cases * 5)) as user:
        await user.press("2")
        assert "Recall 0.800 (0.584 to 0.919)" in user.prose


async def test_miscalibration_is_found_unasked_and_the_plot_counts_its_bins(tmp_path):
    async with running(written(tmp_path, OVERCONFIDENT), size=(120, 30)) as user:
        await user.press("!")
        assert "The probabilities are off: the 120 cases that get" in user.prose
        await user.press("escape", "3", "up")
        assert user.words_after("n")[:2] == ["120", "120"]
        assert "error 0.200, by chance 0.016" in user.text
