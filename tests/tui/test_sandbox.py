from tests.tui.driving import running, sample


async def test_typing_a_count_moves_the_metrics_beside_their_old_values():
    async with running(sample("cats")) as user:
        await user.press("e", "1", "7")
        assert user.words_after("cat")[:2] == ["283", "17"]
        assert user.words_after("Recall")[:3] == ["0.943", "was", "0.708"]
        assert "EDITED" in user.lines[0]
        await user.press("+", "+", "-")
        assert user.words_after("cat")[1] == "18"
        await user.press("u", "u", "u")
        assert user.words_after("cat")[1] == "17"
        await user.press("X")
        assert user.words_after("cat")[1] == "117"
        assert "EDITED" not in user.text


async def test_lazy_models_on_the_same_data():
    async with running(sample("cats")) as user:
        await user.press("e")
        for key, recall, accuracy in [("Y", "1.000", "0.400"), ("N", "0.000", "0.600"), ("R", "0.500", "0.500")]:
            await user.press(key)
            assert (user.words_after("Recall")[0], user.words_after("Accuracy")[0]) == (recall, accuracy)


async def test_precision_collapses_as_positives_get_rare():
    async with running(sample("cats")) as user:
        await user.press("e", *"<" * 6)
        assert '1% of cases are "cat"' in user.prose
        assert user.words_after("Precision")[:3] == ["0.055", "was", "0.795"]
        assert user.words_after("Recall")[0] == "0.708" and "was" not in user.words_after("Recall")


async def test_a_blank_matrix_takes_names_and_counts_of_ones_own():
    async with running() as user:
        await user.press("G", "up", "enter")
        await user.answer("spam, ham")
        await user.press("2", "left", "8", "down", "2")
        assert "Positive: spam" in user.text
        assert user.words_after("F1")[0] == "0.800"
