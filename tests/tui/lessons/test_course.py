"""The lessons that come with confmat."""

import re
import tomllib

import pytest

from confmat.explain.mistakes import COUNTS, amount
from confmat.explain.questions import CellQuestion, ChoiceQuestion, NumberQuestion
from confmat_tui.lessons.library import entries
from confmat_tui.lessons.progress import Attempt
from confmat_tui.lessons.script import Script
from confmat_tui.toolkit.wire import TO_ASCII
from tests.tui.lessons.playing import WALKS, learning

each_lesson = pytest.mark.parametrize("entry", entries(), ids=lambda entry: entry.name)
ROOM_AT_80_BY_24 = (36, 20)

# What a newcomer would not know, by the entry of a step's `words` that explains it.
JARGON = {
    "model": r"models?",
    "class": r"class(es)?",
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
    "MCC": r"MCC",
    "macro": r"macro",
    "micro": r"micro",
    "weighted": r"weighted",
    "prevalence": r"prevalence",
    "score": r"scor(es?|ing)",
    "threshold": r"thresholds?",
    "sample": r"samples?",
    "interval": r"intervals?",
    "(never explained)": r"classifier|sensitivity|binary|ROC|AUC|kappa|support|numerator|denominator|normalis\w*",
}


def steps_of(entry):
    lesson = entry.read()
    return [lesson.step(at) for at in range(lesson.length)]


def mistakes_of(step):
    """The explanation of every cell, every choice, and every count or ratio of counts."""
    question = step.question
    if isinstance(question, CellQuestion):
        places = [*range(len(question.evidence.matrix)), None]
        found = [question.mistake(row, column) for row in places for column in places]
    elif isinstance(question, ChoiceQuestion):
        found = [option.why_not for option in question.options]
    elif isinstance(question, NumberQuestion):
        names = COUNTS if question.evidence.positive else ("n", "correct", "errors")
        counts = [amount(question.evidence, name) for name in names]
        ratios = [top / bottom for top in counts for bottom in counts if bottom]
        found = [question.mistake(typed) for typed in {*counts, *ratios, *(at / 100 for at in range(200))}]
    else:
        found = [step.goal(step.exhibit.results)]
    return sorted(set(found) - {None})


@each_lesson
async def test_a_lesson_plays_to_its_end_with_a_wrong_answer_at_every_step(entry):
    lesson, walk = entry.read(), WALKS[entry.name]
    assert len(walk) == lesson.length
    async with learning(lesson, entry, ascii_only=True) as learner:
        for number, (wrong, explanation, right) in enumerate(walk, 1):
            assert f"step {number} of {len(walk)}" in learner.lines[0]
            for keys, verdict in ((wrong, explanation), (right, "✓")):
                assert "✓" not in learner.script
                await learner.play(keys)
                assert verdict in learner.script
                assert not re.search("…|PgDn", learner.text), learner.text
                assert learner.text.translate(TO_ASCII).count("?") == learner.text.count("?")
            await learner.play("enter")
        assert f"✓{entry.number:>2}  {entry.title}" in learner.text
        assert re.search(rf"▶ +({entry.number + 1}|Practice) ", learner.text)


@each_lesson
def test_every_explanation_fits_80_by_24(entry):
    width, height = ROOM_AT_80_BY_24
    for step in steps_of(entry):
        attempt = Attempt(step)
        for mistake in mistakes_of(step):
            attempt.refuse(mistake)
            assert len(Script(attempt).lines(width)) <= height, mistake
        assert step.art.isascii() and all(len(row) <= width for row in step.art.split("\n"))


def test_no_term_is_used_before_it_is_explained():
    explained, early = set(), []
    for entry in entries():
        for number, step in enumerate(steps_of(entry), 1):
            options = [each.text for each in getattr(step.question, "options", ())]
            before = [step.say, step.ask, *options, *mistakes_of(step), *(each.name for each in step.metrics)]
            after = [step.then(step.exhibit.results), *step.words.values()]
            # A choice may offer the new term itself, for the learner to work out.
            in_time = {term for term in step.words if term.lower() in " ".join([step.say, *options]).lower()}
            for texts, known in ((before, explained | in_time), (after, explained | step.words.keys())):
                for term in JARGON.keys() - known:
                    if found := re.search(rf"(?i)\b({JARGON[term]})\b", " ".join(texts)):
                        early.append((entry.name, number, found[0]))
            explained |= step.words.keys()
    assert early == []
    assert JARGON.keys() - explained == {"(never explained)"}


@each_lesson
def test_no_result_is_typed_into_a_conclusion(entry):
    for step in tomllib.loads(entry.path.read_text(encoding="utf-8"))["step"]:
        assert not re.search(r"\d\.\d|\d%|\d\d", re.sub(r"\{.*?\}", "", step["then"])), step["then"]


def test_the_headline_numbers():
    lessons = {entry.name: steps_of(entry) for entry in entries()}
    assert "99.915%" in lessons["accuracy"][2].say
    flip = lessons["flip"][0]
    assert "from 0 to 0.9996" in flip.then(flip.exhibit.results.flipped())
    first = lessons["outcomes"][0]
    assert '"fine"' in first.art and len({step.art for step in lessons["outcomes"]} - {""}) == 4
