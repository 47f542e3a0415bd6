"""Endless practice questions. A seed and a number always give the same one."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np

from confmat.errors import InputError
from confmat.explain.mistakes import amount
from confmat.explain.notes import IN_WORDS, OUTCOME_NAMES, in_sentence, worked
from confmat.explain.questions import CellQuestion, ChoiceQuestion, NumberQuestion, Option, Question, place_of
from confmat.matrix import ConfusionMatrix, Outcome
from confmat.metrics import Evidence, Metric, find_metric
from confmat.text import format_count, format_value, quoted

_STORIES = (
    ("A filter checks email.", "spam", "wanted"),
    ("A bank checks payments.", "fraud", "honest"),
    ("A camera checks bolts.", "faulty", "sound"),
    ("A clinic checks swabs.", "ill", "well"),
    ("An app checks mushrooms.", "toxic", "edible"),
    ("A forecast calls each day.", "rain", "dry"),
    ("A farm robot checks plants.", "weed", "crop"),
    ("A buoy listens to the sea.", "whale", "noise"),
)
_COSTS = ((10, 1), (5, 1), (3, 1), (20, 1), (1, 3), (1, 5), (1, 10))
_SCALED_TO = 1_000


@dataclass(frozen=True)
class Exercise:
    title: str
    evidence: Evidence
    story: str
    ask: str
    question: Question
    worked: str
    metric: Metric | None = None
    rival: ConfusionMatrix | None = None
    """Model B, where `evidence` is model A."""
    about_the_flip: bool = False


def exercise(seed: int, number: int, own: Evidence | None = None) -> Exercise:
    """Question `number`, from 0. With `own`, it is about those counts."""
    random = Random(f"{seed}:{number}")
    story, evidence = _invented(random) if own is None else _drawn_from(own, random)
    return _KINDS[number % len(_KINDS)](random, evidence, f"{story} The positive class is {_positive(evidence)}.")


def _positive(evidence: Evidence) -> str:
    return quoted(evidence.positive or "", 24)


def _table(positive: str, negative: str, counts: list[float], positive_first: bool) -> Evidence:
    step = 1 if positive_first else -1
    return Evidence(
        ConfusionMatrix.from_dense((positive, negative)[::step], np.reshape(counts[::step], (2, 2))), positive
    )


def _invented(random: Random) -> tuple[str, Evidence]:
    """Four different counts, so that a number says which cell it came from."""
    story, positive, negative = random.choice(_STORIES)
    while True:
        positives, negatives = random.choice((20, 25, 40, 50)), random.choice((30, 60, 80, 100, 150, 200))
        fn, fp = random.randint(2, positives * 3 // 5), random.randint(2, negatives * 2 // 5)
        counts: list[float] = [positives - fn, fn, fp, negatives - fp]
        if len(set(counts)) == 4:
            return story, _table(positive, negative, counts, random.random() < 0.6)


def _drawn_from(own: Evidence, random: Random) -> tuple[str, Evidence]:
    classes = own.tally.classes
    usable = np.flatnonzero((classes.positives > 0) & (classes.negatives > 0)).tolist()
    if not usable:
        raise InputError("Practice needs rows of at least two true classes.")
    place = random.choice(usable)
    label, found = own.members[place], classes.of(place)
    plain = len(own.members) == 2 and own.label_sets is None and not own.matrix.unanswered
    counts = [float(count) for count in (found.tp, found.fn, found.fp, found.spared)]
    story = "These are your counts" + ("" if plain else ", for one class against the rest")
    if not own.counted.whole:
        counts = [float(math.ceil(count / found.n * _SCALED_TO)) for count in counts]
        story += ", scaled to whole numbers"
    return f"{story}.", _table(
        label, own.members[1 - place] if plain else f"not {label}", counts, place == 0 or not plain
    )


def _singular(outcome: Outcome) -> str:
    return OUTCOME_NAMES[outcome].removesuffix("s")


def _name_the_cell(random: Random, evidence: Evidence, story: str) -> Exercise:
    outcome = random.choice(list(OUTCOME_NAMES))
    place = place_of(evidence, outcome)
    truth, answer = (quoted(evidence.matrix.labels[at], 24) for at in place)
    first, second = _singular(outcome).lower().split()
    because = f"The model said {answer}, which is {second}, and the truth was {truth}, so that was {first}."
    solution = f"{because} There are {format_count(evidence.matrix.count(*place))} such {IN_WORDS[outcome]}."
    if random.random() < 0.5:
        ask = f"Move to the {OUTCOME_NAMES[outcome].lower()}."
        return Exercise("Name the cell", evidence, story, ask, CellQuestion(evidence, place), solution)

    def why_not(other: Outcome) -> str | None:
        if other[1] != outcome[1]:
            return f"The second word is what the model said, and {answer} is the {second} class."
        was = "right" if first == "true" else "wrong"
        return None if other == outcome else f"The first word says whether the model was right. Here it was {was}."

    question = ChoiceQuestion(tuple(Option(_singular(other), why_not(other)) for other in OUTCOME_NAMES))
    ask = f"A case is {truth}, and the model says {answer}. What is it?"
    return Exercise("Name the cell", evidence, story, ask, question, solution)


def _defined(names: str, *views: Evidence) -> list[Metric]:
    return [find_metric(name) for name in names.split() if all(amount(view, name) is not None for view in views)]


def _work_it_out(random: Random, evidence: Evidence, story: str) -> Exercise:
    metric = random.choice(_defined("precision recall accuracy f1 specificity", evidence))
    solution = f"{metric.name} = {metric.formula} = {worked(metric, evidence)}."
    ask = f"What is the model's {in_sentence(metric)}?"
    return Exercise("Work it out", evidence, story, ask, NumberQuestion(evidence, metric.id), solution, metric)


def _predict_the_flip(random: Random, evidence: Evidence, story: str) -> Exercise:
    flipped = Evidence(evidence.matrix, evidence.negative)
    metric = random.choice(_defined("precision recall accuracy f1", evidence, flipped))
    before, after = (amount(view, metric.id) or 0 for view in (evidence, flipped))
    right = 2 if math.isclose(before, after, rel_tol=1e-12) else int(after < before)
    name, sums = in_sentence(metric), metric.worked(flipped)
    why_not = f"The flip swaps TP with TN, and FN with FP. So {name} becomes {sums}."
    solution = f"It goes from {format_value(before)} to {worked(metric, flipped)}."
    if not metric.needs_positive:
        why_not = f"A flip renames the cells, but a right answer stays right, and {name} counts only that."
        solution = f"Either way it is {worked(metric, flipped)}."
    texts = ("It rises", "It falls", "It stays the same")
    question = ChoiceQuestion(tuple(Option(text, None if at == right else why_not) for at, text in enumerate(texts)))
    ask = f"If {_positive(flipped)} were positive instead, what would {name} do?"
    solution += " Press p to watch."
    return Exercise("Predict the flip", evidence, story, ask, question, solution, metric, about_the_flip=True)


def _rival(random: Random, evidence: Evidence) -> Evidence:
    """A model that trades one kind of error for the other, where the counts leave room for that."""
    counts = evidence.outcomes
    tp, fn, fp, tn = (int(count) for count in (counts.tp, counts.fn, counts.fp, counts.tn))

    def some(most: int) -> int:
        return random.randint(min(1, most), max(min(1, most), most * 2 // 3))

    bolder = random.random() < 0.5 if min(fn, tn) and min(tp, fp) else bool(min(fn, tn)) or not (tp or fp)
    found, alarms = (some(fn), some(min(tn, 4 * fn + 2))) if bolder else (-some(min(tp, 2 * fp + 2)), -some(fp))
    positive, negative = evidence.positive or "", evidence.negative or ""
    moved: list[float] = [tp + found, fn - found, fp + alarms, tn - alarms]
    return _table(positive, negative, moved, evidence.matrix.labels[0] == positive)


def _pick_a_model(random: Random, evidence: Evidence, story: str) -> Exercise:
    rival = _rival(random, evidence)
    errors = [(float(each.outcomes.fn), float(each.outcomes.fp)) for each in (evidence, rival)]

    def bills(prices: tuple[int, int]) -> list[float]:
        return [prices[0] * fn + prices[1] * fp for fn, fp in errors]

    miss, alarm = random.choice([prices for prices in _COSTS if len(set(bills(prices))) == 2])
    costs = bills((miss, alarm))
    cheaper = int(costs[1] < costs[0])
    sums = [f"{format_count(fn)} × {miss} + {format_count(fp)} × {alarm}" for fn, fp in errors]
    dear = "misses" if miss > alarm else "false alarms"
    why_not = f"It has fewer {dear}, but the other errors add up."
    if errors[1 - cheaper][miss < alarm] >= errors[cheaper][miss < alarm]:
        fewer = sum(errors[1 - cheaper]) < sum(errors[cheaper])
        why_not = "It makes fewer errors, but dearer ones." if fewer else f"Look at its {dear}."
    why_not += f" It costs {sums[1 - cheaper]}."
    question = ChoiceQuestion(
        tuple(Option(f"Model {name}", None if at == cheaper else why_not) for at, name in enumerate("AB"))
    )
    solution = "".join(
        f"\n{name} costs {text} = {format_count(cost)}." for name, text, cost in zip("AB", sums, costs, strict=True)
    )
    story += f"\n\nEach miss costs {miss}, and each false alarm costs {alarm}."
    return Exercise("Pick a model", evidence, story, "Which model costs less?", question, solution, rival=rival.matrix)


_KINDS: tuple[Callable[[Random, Evidence, str], Exercise], ...] = (
    _name_the_cell,
    _work_it_out,
    _predict_the_flip,
    _pick_a_model,
)
