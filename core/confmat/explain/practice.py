"""Practice questions without end. The same seed, topics and counts always give the same questions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from random import Random

import numpy as np

from confmat.errors import InputError, did_you_mean
from confmat.explain.mistakes import value_of
from confmat.explain.notes import OUTCOME_NAMES, in_sentence, worked
from confmat.explain.questions import CellQuestion, Choice, ChoiceQuestion, NamedNumberQuestion, Question, place_of
from confmat.matrix import ConfusionMatrix, Outcome
from confmat.metrics import Evidence, Metric, find_metric
from confmat.structs import Frozen
from confmat.text import counted, format_count, format_value, quoted

KINDS = ("cells", "metrics", "flip", "costs")
METRICS = ("precision", "recall", "accuracy", "f1", "specificity")
TOPICS = (*KINDS, *METRICS)
"""A topic is a kind of question, or one metric to work out."""

_STORIES = (
    ("A filter checks email for spam.", "spam", "wanted"),
    ("A bank checks payments for fraud.", "fraud", "honest"),
    ("A camera checks bolts for faults.", "faulty", "sound"),
    ("A clinic tests people for an illness.", "ill", "well"),
    ("An app says whether a mushroom is toxic.", "toxic", "edible"),
    ("A forecast says whether it will rain.", "rain", "dry"),
    ("A farm robot looks for weeds.", "weed", "crop"),
    ("A buoy listens for whales.", "whale", "noise"),
)
_COSTS = ((10, 1), (5, 1), (3, 1), (20, 1), (1, 3), (1, 5), (1, 10))
"""What a miss costs, and what a false alarm costs."""
_CASES_AFTER_SCALING = 1_000


class Exercise(Frozen):
    title: str
    evidence: Evidence
    story: str
    ask: str
    question: Question
    solution: str
    """The worked answer."""
    metric: Metric | None = None
    rival: ConfusionMatrix | None = None
    """Model B, where `evidence` is model A."""
    is_about_the_flip: bool = False


class Practice(Frozen):
    """Everything that decides the questions."""

    seed: int
    topics: tuple[str, ...] = KINDS
    """They take turns."""
    own: Evidence | None = None
    """The user's counts, to ask about in place of made-up ones."""
    positive: str | None = None
    """The class of `own` to ask about. Without one, each question draws a class."""

    def topic(self, index: int) -> str:
        return self.topics[index % len(self.topics)]

    def exercise(self, index: int) -> Exercise:
        """The question at this position, counting from 0."""
        random, topic = Random(f"{self.seed}:{index}"), self.topic(index)
        story, evidence = _made_up(random) if self.own is None else _drawn_from(self.own, self.positive, random)
        story += f" The positive class is {_short(evidence.positive)}."
        if topic in METRICS:
            return _work_it_out(random, evidence, story, (topic,))
        return _MAKERS[topic](random, evidence, story)


def find_topics(names: Iterable[str]) -> tuple[str, ...]:
    """The named topics in their usual order, so that the order of naming changes no question. With none, all kinds."""
    wanted = [name.strip().casefold() for name in names if name.strip()]
    for name in wanted:
        if name not in TOPICS:
            raise InputError(
                f"There is no topic {quoted(name)}.{did_you_mean(name, TOPICS)} The topics are: {', '.join(TOPICS)}."
            )
    return tuple(topic for topic in TOPICS if topic in wanted) or KINDS


def _short(label: str | None) -> str:
    return quoted(label or "", 24)


def _two_by_two(positive: str, negative: str, counts: Sequence[float], positive_first: bool) -> Evidence:
    """`counts` are TP, FN, FP and TN."""
    step = 1 if positive_first else -1
    matrix = ConfusionMatrix.from_dense((positive, negative)[::step], np.reshape(counts[::step], (2, 2)))
    return Evidence(matrix, positive)


def _made_up(random: Random) -> tuple[str, Evidence]:
    """A story and its counts. The four counts differ, so that a wrong answer shows which cell it came from."""
    story, positive, negative = random.choice(_STORIES)
    while True:
        positives, negatives = random.choice((20, 25, 40, 50)), random.choice((30, 60, 80, 100, 150, 200))
        fn, fp = random.randint(2, positives * 3 // 5), random.randint(2, negatives * 2 // 5)
        counts = [positives - fn, fn, fp, negatives - fp]
        if len(set(counts)) == 4:
            return story, _two_by_two(positive, negative, counts, random.random() < 0.6)


def _drawn_from(own: Evidence, positive: str | None, random: Random) -> tuple[str, Evidence]:
    """A story, and the user's counts for one class against the rest."""
    classes = own.tally.classes
    usable = np.flatnonzero((classes.positives > 0) & (classes.negatives > 0)).tolist()
    if not usable:
        raise InputError("Practice needs cases of at least two true classes.")
    if positive is not None:
        usable = [place for place in usable if own.members[place] == positive]
        if not usable:
            raise InputError(f"No case really is {quoted(positive)}, so there is little to ask. Choose another class.")
    place = random.choice(usable)
    label, outcomes = own.members[place], classes.of(place)
    is_binary = len(own.members) == 2 and own.label_sets is None and not own.matrix.unanswered
    counts = [float(count) for count in (outcomes.tp, outcomes.fn, outcomes.fp, outcomes.spared)]
    story = "These are the file's counts" if is_binary else "These are the file's counts for one class against the rest"
    if not own.counted.whole:
        counts = [math.ceil(count / outcomes.n * _CASES_AFTER_SCALING) for count in counts]
        story += ", scaled to whole numbers"
    negative = own.members[1 - place] if is_binary else f"not {label}"
    return f"{story}.", _two_by_two(label, negative, counts, place == 0 or not is_binary)


def _singular(outcome: Outcome) -> str:
    return OUTCOME_NAMES[outcome].removesuffix("s")


def _name_the_cell(random: Random, evidence: Evidence, story: str) -> Exercise:
    outcome = random.choice(list(OUTCOME_NAMES))
    place = place_of(evidence, outcome)
    actual, predicted = (_short(evidence.matrix.labels[at]) for at in place)
    first_word, second_word = _singular(outcome).lower().split()
    solution = (
        f"The model said {predicted}, which is the {second_word} class. The truth was {actual}, so that answer was"
        f" {first_word}. The matrix has {counted(evidence.matrix.count(*place), _singular(outcome).lower())}."
    )
    if random.random() < 0.5:
        ask = f"Which cell holds the {OUTCOME_NAMES[outcome].lower()}?"
        return Exercise("Name the cell", evidence, story, ask, CellQuestion(evidence, place), solution)

    def why_wrong(other: Outcome) -> str | None:
        if other == outcome:
            return None
        if other[1] != outcome[1]:
            return f"The second word is what the model said, and {predicted} is the {second_word} class."
        verdict = "right" if first_word == "true" else "wrong"
        return f"The first word says whether the model was right. Here it was {verdict}."

    question = ChoiceQuestion(tuple(Choice(_singular(other), why_wrong(other)) for other in OUTCOME_NAMES))
    ask = f"A case really is {actual}, and the model says {predicted}. What is that called?"
    return Exercise("Name the cell", evidence, story, ask, question, solution)


def _defined(names: Iterable[str], *evidences: Evidence) -> list[Metric]:
    """The metrics that have a value for each of these evidences."""
    return [find_metric(name) for name in names if all(value_of(each, name) is not None for each in evidences)]


def _work_it_out(random: Random, evidence: Evidence, story: str, names: Sequence[str] = METRICS) -> Exercise:
    # A user's model may never predict the class, and then has no precision to ask for.
    metric = random.choice(_defined(names, evidence) or _defined(METRICS, evidence))
    solution = f"{metric.name} = {metric.formula} = {worked(metric, evidence)}."
    ask = f"What is the model's {in_sentence(metric)}?"
    return Exercise("Work it out", evidence, story, ask, NamedNumberQuestion(evidence, metric.id), solution, metric)


def _predict_the_flip(random: Random, evidence: Evidence, story: str) -> Exercise:
    flipped = Evidence(evidence.matrix, evidence.negative)
    metric = random.choice(_defined(("precision", "recall", "accuracy", "f1"), evidence, flipped))
    before, after = (value_of(each, metric.id) or 0 for each in (evidence, flipped))
    right = "It rises" if after > before else "It falls"
    if math.isclose(before, after, rel_tol=1e-12):
        right = "It stays the same"
    name = in_sentence(metric)
    if metric.needs_positive:
        why_wrong = f"The flip swaps TP with TN, and FN with FP. So {name} becomes {metric.worked(flipped)}."
        solution = f"Before the flip, {name} is {format_value(before)}. After it, {name} is {worked(metric, flipped)}."
    else:
        why_wrong = f"A flip renames the cells, but a right answer stays right, and {name} counts only that."
        solution = f"Whichever class is positive, {name} is {worked(metric, flipped)}."
    texts = ("It rises", "It falls", "It stays the same")
    question = ChoiceQuestion(tuple(Choice(text, None if text == right else why_wrong) for text in texts))
    ask = f"Suppose that {_short(flipped.positive)} is made the positive class. What happens to {name}?"
    return Exercise("Predict the flip", evidence, story, ask, question, solution, metric, is_about_the_flip=True)


def _rival(random: Random, evidence: Evidence) -> Evidence:
    """A model that trades one kind of error for the other, where the counts leave room for that."""
    outcomes = evidence.outcomes
    tp, fn, fp, tn = (int(count) for count in (outcomes.tp, outcomes.fn, outcomes.fp, outcomes.tn))

    def some_of(most: int) -> int:
        least = min(1, most)
        return random.randint(least, max(least, most * 2 // 3))

    can_be_bolder, can_be_shyer = min(fn, tn) > 0, min(tp, fp) > 0
    is_bolder = random.random() < 0.5 if can_be_bolder and can_be_shyer else can_be_bolder or tp + fp == 0
    if is_bolder:
        more_hits, more_alarms = some_of(fn), some_of(min(tn, 4 * fn + 2))
    else:
        more_hits, more_alarms = -some_of(min(tp, 2 * fp + 2)), -some_of(fp)
    positive, negative = evidence.positive or "", evidence.negative or ""
    counts = [tp + more_hits, fn - more_hits, fp + more_alarms, tn - more_alarms]
    return _two_by_two(positive, negative, counts, evidence.matrix.labels[0] == positive)


class _Bill(Frozen):
    """What one model's errors cost."""

    evidence: Evidence
    per_miss: int
    per_alarm: int

    @property
    def total(self) -> float:
        return float(self.evidence.outcomes.fn * self.per_miss + self.evidence.outcomes.fp * self.per_alarm)

    @property
    def working(self) -> str:
        fn, fp = self.evidence.outcomes.fn, self.evidence.outcomes.fp
        return f"{format_count(fn)} × {self.per_miss} + {format_count(fp)} × {self.per_alarm}"


def _pick_a_model(random: Random, evidence: Evidence, story: str) -> Exercise:
    rival = _rival(random, evidence)
    deciding = [costs for costs in _COSTS if _Bill(evidence, *costs).total != _Bill(rival, *costs).total]
    per_miss, per_alarm = random.choice(deciding)
    bills = {"A": _Bill(evidence, per_miss, per_alarm), "B": _Bill(rival, per_miss, per_alarm)}
    cheaper, dearer = sorted(bills, key=lambda name: bills[name].total)
    why_wrong = f"Model {dearer} costs {bills[dearer].working}. Work out model {cheaper} in the same way."
    question = ChoiceQuestion(tuple(Choice(f"Model {name}", None if name == cheaper else why_wrong) for name in bills))
    solution = " ".join(
        f"Model {name} costs {bill.working} = {format_count(bill.total)}." for name, bill in bills.items()
    )
    story += f"\n\nEach miss costs {per_miss}, and each false alarm costs {per_alarm}."
    return Exercise("Pick a model", evidence, story, "Which model costs less?", question, solution, rival=rival.matrix)


_MAKERS: dict[str, Callable[[Random, Evidence, str], Exercise]] = {
    "cells": _name_the_cell,
    "metrics": _work_it_out,
    "flip": _predict_the_flip,
    "costs": _pick_a_model,
}
