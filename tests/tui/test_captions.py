"""Titles and captions say what the numbers under them are of."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from tests.tui.driving import running, sample, written

ANIMALS = ["cat", "dog", "owl"]
SETS = "site,actual,predicted\n" + 'x,"a;b","a;b"\nx,a,"a;c"\ny,"b;c",b\ny,c,c\nx,"a;c",c\n' * 8


def scored():
    random = np.random.default_rng(1)
    truth = random.integers(3, size=200)
    odds = np.exp(random.normal(size=(200, 3)) + 1.5 * np.eye(3)[truth])
    frame = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=[f"prob_{name}" for name in ANIMALS])
    return frame.assign(label=np.array(ANIMALS)[truth])


async def test_a_flip_to_another_of_many_classes_claims_nothing_unchanged(tmp_path):
    async with running(written(tmp_path, scored().to_csv(index=False)), (120, 40)) as user:
        await user.press("3", "right", "right", "p")
        for view in "31":
            await user.press(view)
            assert '"dog" against the rest' in user.text and "was" in user.words_after("Accuracy")
            assert "nchanged" not in user.text and "The model has not changed" not in user.prose
        assert 'Always answering "not dog"' in user.prose


async def test_plots_of_one_of_many_classes_name_it_and_give_its_own_areas(tmp_path):
    frame = scored()
    async with running(written(tmp_path, frame.to_csv(index=False)), (160, 48)) as user:
        await user.press("3")
        assert 'ROC for "cat"' in user.text and 'Precision-recall for "cat"' in user.text
        assert f"its AUC {roc_auc_score(frame.label == 'cat', frame.prob_cat):.3f}" in user.text
        assert f"its AP {average_precision_score(frame.label == 'cat', frame.prob_cat):.3f}" in user.text


async def test_a_reading_names_all_the_scores_that_decide(tmp_path):
    async with running(written(tmp_path, scored().to_csv(index=False), actual="label")) as user:
        await user.press("c")
        assert "actual: label · scores: prob_cat and 2 more" in user.lines[2]
        assert "you named it" not in user.lines[2]


async def test_tagged_text_is_sliced_by_its_tokens_last(tmp_path):
    tags = "Ida B-PER B-PER\nand O O\nAvel B-LOC O\n\nIda B-PER B-PER\nand O B-LOC\nAvel B-LOC B-LOC\n\n" * 30
    async with running(written(tmp_path, tags, "tags.conll")) as user:
        await user.press("4")
        assert "Slices by sentence" in user.text
        await user.press("right")
        assert user.words_after("and")[1] == "0.000"
        assert "has no true entity, so its entity F1 is not compared" in user.prose


@pytest.mark.parametrize(("name", "lost"), [("a_class_with_a_long_name_", "2 classes"), ("k", "k1 and 1 more")])
async def test_stacked_models_say_what_collapsed_and_whose_the_old_values_are(tmp_path, name, lost):
    labels = ["ok", f"{name}1", f"{name}2"]
    rows = [
        f"{case},{model},{labels[case % 3]},{labels[case % 3] if model == 'new' else 'ok'}\n"
        for model in ("rules", "new")
        for case in range(90)
    ]
    request = written(tmp_path, "id,model,actual,predicted\n" + "".join(rows), run="rules")
    async with running(request, (120, 24)) as user:
        await user.press("5")
        assert lost in user.text
        await user.press("enter")
        assert 'was: "rules"' in user.text


async def test_copying_says_what_the_command_line_restores():
    async with running(sample("cats")) as user:
        await user.press("y")
        assert "restores the counts (filter, threshold, merges), and not the tab" in user.prose


async def test_scores_that_were_not_taken_are_named(tmp_path):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.random((60, 5)), columns=[f"score_{fold}" for fold in range(5)])
    frame = frame.assign(actual=ANIMALS * 20, predicted=ANIMALS * 20)
    async with running(written(tmp_path, frame.to_csv(index=False))) as user:
        await user.press("3")
        assert "no column was taken as the model's" in user.prose
        assert '"score_0", "score_1", "score_2" and 2 more' in user.prose and "--score" in user.prose


async def test_sets_of_labels_have_an_exact_match_and_the_confusions_of_one_label(tmp_path):
    async with running(written(tmp_path, SETS), (100, 30)) as user:
        for keys in (["m"], ["escape", "4"], ["m"], ["enter"]):
            await user.press(*keys)
            assert "Exact match" in user.text and "Accuracy" not in user.text
        await user.press("1")
        assert user.text.count("Exact match") == 1
        await user.press("2")
        assert f'Worst confusions of "{user.lines[1].split()[-1]}" alone' in user.text
