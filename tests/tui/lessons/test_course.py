"""The lessons that come with confmat."""

import csv
import re
import statistics
import tomllib
from functools import cache

import pytest
from sklearn import metrics as oracle

from confmat.explain.mistakes import COUNTS, value_of
from confmat.explain.questions import CellQuestion, ChoiceQuestion, NumberQuestion
from confmat_tui.lessons.library import course, find_lesson
from confmat_tui.lessons.panels.script import prose
from confmat_tui.samples import sample_path
from confmat_tui.toolkit.wire import TO_ASCII
from tests.tui.lessons.playing import READ, WALKS, learning

each_lesson = pytest.mark.parametrize("entry", course(), ids=lambda entry: entry.name)
TEXT_ROOM_AT_64_BY_18 = (26, 14)

# What a newcomer would not know, by the entry of a step's `words` that explains it.
TERMS = {
    "model": r"models?",
    "class": r"class(es)?",
    "case": r"cases?",
    "confusion matrix": r"matri(x|ces)",
    "actual": r"actual",
    "predicted": r"predict\w*",
    "positive": r"positives?",
    "negative": r"negatives?",
    "false negative": r"false negatives?|FN|miss(es|ed)?",
    "true positive": r"true positives?|TP|hits?",
    "false positive": r"false positives?|FP|false alarms?",
    "true negative": r"true negatives?|TN",
    "diagonal": r"diagonal",
    "metric": r"metrics?",
    "accuracy": r"accura(cy|te)",
    "baseline": r"baselines?",
    "balanced": r"balanced?",
    "imbalanced": r"imbalanced?",
    "recall": r"recalls?",
    "precision": r"precision",
    "undefined": r"undefined",
    "F1": r"F1s?",
    "harmonic mean": r"harmonic",
    "flip": r"flip\w*",
    "specificity": r"specificity",
    "balanced accuracy": r"balanced accuracy",
    "MCC": r"MCC|Matthews",
    "macro": r"macro",
    "micro": r"micro",
    "weighted": r"weighted|wtd",
    "prevalence": r"prevalence",
    "score": r"scor(e[sd]?|ing)",
    "threshold": r"thresholds?",
    "sample": r"samples?",
    "interval": r"intervals?",
    "false positive rate": r"false positive rate|FPR",
    "ROC curve": r"ROC",
    "AUC": r"AUC",
    "PR curve": r"PR curve|precision-recall",
    "average precision": r"average precision",
    "explorer": r"explorer",
    "slice": r"slices?",
    "paired": r"paired",
    "beyond chance": r"beyond chance",
    "McNemar p": r"McNemar",
    "(never explained)": r"classifier|sensitivity|binary|kappa|support|numerator|denominator|normalis\w*|calibrat\w*",
}


@cache
def steps_of(name):
    lesson = find_lesson(name)
    return [lesson.step(at) for at in range(lesson.length)]


def mistakes_of(step):
    """The explanation of every cell, every choice, and every count or ratio of counts."""
    question, evidence, found = step.question, step.model.results.counts_evidence, []
    if isinstance(question, CellQuestion):
        places = [*range(len(evidence.matrix)), None]
        found = [question.mistake(row, column) for row in places for column in places]
    elif isinstance(question, ChoiceQuestion):
        found = [choice.why_wrong for choice in question.choices]
    elif isinstance(question, NumberQuestion):
        counts = [value_of(evidence, name) for name in (COUNTS if evidence.positive else ("n", "correct", "errors"))]
        ratios = [top / bottom for top in counts for bottom in counts if bottom]
        found = [question.mistake(typed) for typed in {*counts, *ratios, *(at / 100 for at in range(0, 200, 3))}]
    elif step.goal:
        found = [step.goal.shortfall(step.model.results)]
    return sorted(set(found) - {None})


def terms_known(name, index):
    """The terms that have their meaning before this step is solved, and those that have it afterwards."""
    names = [entry.name for entry in course()]
    earlier = [step for each in names[: names.index(name)] for step in steps_of(each)] + steps_of(name)[:index]
    known, step = {term for each in earlier for term in each.words}, steps_of(name)[index]
    # A choice may offer the new term itself, for the learner to work out.
    opening = " ".join([step.say, *(each.text for each in getattr(step.question, "choices", ()))]).lower()
    return known | {term for term in step.words if term.lower() in opening}, known | step.words.keys()


def unexplained(text, known):
    found = (re.search(rf"(?i)\b({TERMS[term]})\b", " ".join(text.split())) for term in TERMS.keys() - known)
    return [each[0] for each in found if each]


@each_lesson
@pytest.mark.parametrize("size", [(80, 24), (64, 18)], ids=["80x24", "64x18"])
async def test_a_lesson_plays_to_its_end_with_a_wrong_answer_at_every_step(entry, size):
    """All of each step is in view, and no term is on screen before its meaning."""
    walk = WALKS[entry.name]
    assert len(walk) == len(steps_of(entry.name))

    def check_screen(known):
        assert not re.search("(?<!malig)…|PgDn|Predicted →", learner.text), learner.text
        assert learner.text.translate(TO_ASCII).count("?") == learner.text.count("?")
        assert unexplained(" ".join([learner.script, learner.stage, learner.lines[-1]]), known) == []

    async with learning(entry.name, size=size, ascii_only=True) as learner:
        for index, moves in enumerate(walk):
            step, (known_before, known_after) = steps_of(entry.name)[index], terms_known(entry.name, index)
            assert f"step {index + 1} of {len(walk)}" in learner.lines[0]
            assert " ".join(f"{step.say} {step.ask}".split()) in learner.script and "PgUp" not in learner.text
            assert step.rival is None or "rival" not in step.show or step.rival.title in learner.stage
            assert step.has_task == (moves is not READ)
            check_screen(known_before)
            if moves is not READ:
                for keys, verdict, known in ((moves[0], moves[1], known_before), (moves[2], "✓", known_after)):
                    assert "✓" not in learner.script
                    await learner.play(keys)
                    assert verdict in learner.script
                    check_screen(known)
            await learner.play("enter")
        assert f"✓{entry.number:>2}  {entry.title}" in learner.text
        assert not re.search("… ?[│█]", learner.text)  # No summary is cut.
        assert re.search(rf"▶ +({entry.number + 1}|Practice) ", learner.text)


@each_lesson
def test_every_explanation_fits_a_projector_and_uses_known_terms(entry):
    width, height = TEXT_ROOM_AT_64_BY_18
    for index, step in enumerate(steps_of(entry.name)):
        known_before, known_after = terms_known(entry.name, index)
        for mistake in mistakes_of(step):
            assert len(prose(step.ask, width)) + 2 + len(prose(f"× {mistake}", width)) <= height, mistake
            assert unexplained(mistake, known_before) == []
        assert unexplained(" ".join(step.words.values()), known_after) == []
        assert step.art.isascii() and all(len(row) <= 30 for row in step.art.split("\n"))


def test_every_listed_term_is_explained_somewhere():
    last = course()[-1].name
    assert TERMS.keys() - terms_known(last, len(steps_of(last)) - 1)[1] == {"(never explained)"}
    assert unexplained("Its recall is low.", {"model"}) == ["recall"]


@each_lesson
def test_no_result_is_typed_into_a_conclusion(entry):
    for step in tomllib.loads(entry.path.read_text(encoding="utf-8"))["step"]:
        assert not re.search(r"\d\.\d|\d%|\d\d", re.sub(r"\{.*?\}", "", step.get("then", ""))), step["then"]


def test_edits_add_cases_only_where_the_text_says_that_cases_are_new():
    adding = [
        step.title
        for entry in course()
        for step in steps_of(entry.name)
        if "edit" in step.allow and step.goal.needs_other_totals
    ]
    assert adding == ["The blind spot", "One case", "More cases"]


def test_the_numbers_and_names_of_the_first_release_find_the_same_lessons():
    names = "outcomes reading accuracy recall precision f1 flip classes choosing threshold small-samples".split()
    assert [(entry.number, entry.name) for entry in course()][:11] == list(enumerate(names, 1))


def test_the_headline_numbers():
    assert "99.915%" in steps_of("accuracy")[2].say and "2PR / (P + R)" in steps_of("f1")[1].say
    flip = steps_of("flip")[0]
    assert "from 0 to 0.9996" in flip.then(flip.model.results.flipped())
    mcc = steps_of("flip")[-1]
    assert "MCC stayed at 0.599" in mcc.then(mcc.model.results.flipped())
    assert len(steps_of("outcomes")[2].model.cases) == 12


def test_the_curves_lessons_agree_with_scikit_learn():
    def by_oracle(metric, step):
        cases = step.model.cases
        truth, scores = [case.actual == "fraud" for case in cases], [case.score for case in cases]
        return f"{metric(truth, scores, sample_weight=[case.copies for case in cases]):.3f}"

    common, rare = steps_of("pr-curve")[0], steps_of("pr-curve")[-1]
    assert by_oracle(oracle.roc_auc_score, common) == by_oracle(oracle.roc_auc_score, rare) == "0.850"
    assert "It is still 0.85." in steps_of("pr-curve")[2].then(rare.model.results)
    assert "from {} to {} ".format(*(by_oracle(oracle.average_precision_score, s) for s in (common, rare))) in rare.say


async def test_the_investigation_can_be_followed_in_the_explorer():
    with sample_path("tumours").open() as file:
        malignant = [row for row in csv.DictReader(file) if row["actual"] == "malignant"]
    assert round(statistics.median(float(row["radius"]) for row in malignant)) == 18
    missed_by_the_forest = sum(row["forest_pred"] == "benign" for row in malignant)

    async with learning("investigation", size=(64, 18)) as learner:
        await learner.press("enter", "e")
        assert "Count the malignant tumours" in learner.lines[0] and re.search("▶ ?(FN )? *21", learner.text)
        await learner.press("escape", "2", "1", "enter", "enter", "enter", "e", "enter")
        assert re.search(r"21 (rows|cases)", learner.text)
        for _ in range(8):
            if "radius" not in learner.text:
                await learner.press("right")
        assert "radius" in learner.text
        await learner.press("escape", "escape", "2", "enter", "enter", "e", "6")
        await learner.settle()
        assert re.search(r"▶ +1 +radius is under 14", learner.text), learner.text
        await learner.press("escape", "2", "enter", "enter", "0", "enter", "enter", "3", "enter", "enter")
        await learner.press("enter", "e", "5")
        await learner.press("enter")
        assert "forest" in learner.text and re.search(rf"▶ ?(FN )? *{missed_by_the_forest}\b", learner.text)
        await learner.press("escape", "escape", str(missed_by_the_forest), "enter", "enter", "enter")
        assert "✓14" in learner.text


@pytest.mark.parametrize(
    ("title", "terms"),
    [
        ("Read the cases", {"p(actual)", "p(pred)", "label"}),
        ("Find the cause", {"expected"}),
        ("Did it work?", {"paired", "beyond chance", "McNemar p"}),
    ],
)
def test_the_explorers_terms_are_explained_before_the_learner_is_sent_to_them(title, terms):
    titles = [step.title for step in steps_of("investigation")]
    assert terms <= terms_known("investigation", titles.index(title))[0]


def test_roc_is_spelt_out_where_it_is_first_used():
    assert "receiver operating characteristic" in next(step.say for step in steps_of("roc") if "ROC" in step.say)


async def test_an_edited_cell_keeps_its_tag_on_a_projector():
    async with learning("small-samples", size=(64, 18)) as learner:
        await learner.play("tab tab =90 right =10")
        assert re.search("TP 90 .*FN 10", learner.stage)
        assert "from 0.83 to 0.94" in learner.script and "0.83 to 0.94" in learner.stage
