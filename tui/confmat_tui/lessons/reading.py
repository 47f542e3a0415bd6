"""Reads a lesson file. All that can be wrong with it is found here, before the first step is shown."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.explain.notes import OUTCOME_NAMES
from confmat.explain.questions import CellQuestion, ChoiceQuestion, NumberQuestion, Option, Question, place_of
from confmat.metrics import Evidence, Metric, find_metric
from confmat_tui.lessons.exhibits import read_exhibit
from confmat_tui.lessons.quantities import VIEWS, Names, metric_id
from confmat_tui.lessons.steps import CONTROLS, HIDEABLE, PAINTS, PANELS, Exhibit, Lesson, Step
from confmat_tui.lessons.tables import Table

_TASKS = ("cell", "number", "choices", "goal")
STEP_KEYS = (
    *("title", "say", "ask", "then", "hint", "words", *_TASKS),
    *("matrix", "rival", "positive", "show", "metrics", "hide", "tags", "light", "cursor", "allow", "art", "paint"),
)
MOST_PANELS, MOST_CHOICES = 3, 6


def read_lesson(path: Path, prefix: str = "") -> Lesson:
    table = Table.read(path)
    table.only(("title", "summary", "matrix", "step"))
    title, exhibits = table.get("title", str), {}
    for name, values in table.get("matrix", dict, {}).items():
        inner = table.inner(values, f"matrix {name}", rf"\[matrix\.\W?{re.escape(name)}\W?\]")
        if not re.fullmatch(r"[a-z]\w*", name) or name in VIEWS:
            raise inner.error("", f"A matrix is named by one lower-case word, other than {', '.join(VIEWS)}.")
        exhibits[name] = read_exhibit(inner, name)
    if not exhibits or not table.get("step", list, []):
        raise table.error("", "A lesson needs at least one [matrix.NAME] and one [[step]].")
    steps: list[Step] = []
    current = next(iter(exhibits))
    glossary: dict[str, str] = {}
    for at, values in enumerate(table.values["step"]):
        inner = table.inner(values, f"step {at + 1}", r"\[\[\s*step\s*\]\]", at)
        inner.only(STEP_KEYS)
        inner.texts("matrix", exhibits)
        current, glossary = inner.get("matrix", str, current), glossary | inner.pairs("words")
        steps.append(replace(_step(inner, exhibits, exhibits[current]), glossary=glossary))
    return Lesson(prefix + title, steps.__getitem__, len(steps))


def _step(table: Table, exhibits: Mapping[str, Exhibit], exhibit: Exhibit) -> Step:
    with table.at("positive"):
        if "positive" in table.values:
            exhibit = replace(exhibit, results=exhibit.results.with_positive(table.get("positive", str)))
    start = exhibit.results
    names = Names({name: each.results for name, each in exhibits.items()}, start, start)

    def text(key: str, default: str | None = "", now: Results = start) -> str:
        with table.at(key):
            return names.at(now).fill(_paragraphs(table.get(key, str, default)))

    tasks = [key for key in _TASKS if key in table.values]
    if len(tasks) > 1:
        raise table.error(tasks[1], f"A step has one task, and this one already has `{tasks[0]}`.")
    if bool(tasks) != ("ask" in table.values):
        raise table.error("ask", "`ask` and a task go together. The tasks are `cell`, `number`, `choices` and `goal`.")
    question, conclusion = _question(table, names), text("then")
    table.texts("rival", exhibits)
    with table.at("cursor"):
        cursor = _place(table.texts("cursor"), start.counts_evidence) if "cursor" in table.values else None
    step = Step(
        exhibit,
        text("title"),
        text("say", None),
        text("ask"),
        question,
        _goal(table, names, text("hint")) if "goal" in tasks else None,
        (lambda _: conclusion) if question else lambda now: text("then", now=now),
        metrics=_metrics(table, "metrics", start),
        rival=exhibits.get(table.get("rival", str, "")),
        allow=table.texts("allow", CONTROLS),
        hide=table.texts("hide", HIDEABLE),
        light=next(iter(_metrics(table, "light", start)), None),
        cursor=cursor,
        art=textwrap.dedent(table.get("art", str, "").expandtabs()).strip("\n"),
        paint=_paint(table),
        words=table.pairs("words"),
        tags=table.texts("tags", OUTCOME_NAMES) if "tags" in table.values else tuple(OUTCOME_NAMES),
    )
    beside = "art" if step.art else "rival" if step.rival else "metrics" if step.metrics else "words"
    step = replace(step, show=table.texts("show", PANELS) or ("matrix", beside))
    _check_it_can_be_played(table, step)
    return step


def _paragraphs(text: str) -> str:
    """Lines are joined, and a blank line starts a paragraph."""
    return "\n\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip()))


def _metrics(table: Table, key: str, results: Results) -> tuple[Metric, ...]:
    with table.at(key):
        metrics = tuple(find_metric(metric_id(name)) for name in table.texts(key))
        for metric in metrics:
            if metric.needs_positive and results.positive is None:
                raise InputError(f"{metric.name} needs a positive class. Set `positive`.")
            if lack := metric.lacks(results.evidence if metric.needs_scores else results.counts_evidence):
                raise InputError(lack)
    return metrics


def _paint(table: Table) -> dict[str, str]:
    paints = table.pairs("paint")
    if not paints.keys() <= PAINTS.keys():
        raise table.error("paint", f"The colours are {', '.join(PAINTS)}.")
    return {character: PAINTS[colour] for colour, characters in paints.items() for character in characters}


def _place(names: tuple[str, ...], evidence: Evidence) -> tuple[int, int]:
    if len(names) == 2:
        return evidence.matrix.index(names[0]), evidence.matrix.index(names[1])
    for outcome in OUTCOME_NAMES:
        if names == (outcome,) and evidence.negative is not None:
            return place_of(evidence, outcome)
    raise InputError('Name a cell as ["actual", "predicted"] or, with two classes, as "TP", "FN", "FP" or "TN".')


def _question(table: Table, names: Names) -> Question | None:
    if "cell" in table.values:
        with table.at("cell"):
            cell, evidence = table.texts("cell"), names.start.counts_evidence
            return CellQuestion(evidence, _place(cell, evidence), len(cell) == 1, "labels" in table.texts("hide"))
    if "number" in table.values:
        with table.at("number"):
            found = names.find(table.get("number", str))
            if found.value is None or found.end or found.name == "threshold":
                raise InputError("It must be a count, or a metric that is defined for this matrix.")
            return NumberQuestion(found.evidence, found.name)
    if "choices" not in table.values:
        return None
    options = tuple(_option(table, at, names) for at in range(len(table.get("choices", list))))
    right = sum(option.why_not is None for option in options)
    if not 2 <= len(options) <= MOST_CHOICES:
        raise table.error("choices", f"Give from 2 to {MOST_CHOICES} choices.")
    if right != 1:
        raise table.error("choices", f"Exactly one must be right, by `right = true` or by its `when`, and {right} are.")
    return ChoiceQuestion(options)


def _option(step: Table, at: int, names: Names) -> Option:
    header = r"\{\s*\w+\s*=|\[\[\s*step\.choices"
    table = step.inner(step.values["choices"][at], f"{step.name}, choice {at + 1}", header, at)
    table.only(("text", "why", "right", "when"))
    with table.at(""):
        unmet = [names.unmet(condition) for condition in table.texts("when")]
        right = not any(unmet) if unmet else table.get("right", bool, False)
        computed = next((f"No: {each.split(', and should')[0]}." for each in unmet if each), "" if right else None)
        text, why = (
            names.fill(_paragraphs(each)) for each in (table.get("text", str), table.get("why", str, computed))
        )
    return Option(text, None if right else why)


def _goal(table: Table, names: Names, hint: str) -> Callable[[Results], str | None]:
    def shortfall(now: Results) -> str | None:
        with table.at("goal"):
            unmet = [each for condition in table.texts("goal") if (each := names.at(now).unmet(condition))]
        return f"Not yet: {unmet[0]}. {hint}".strip() if unmet else None

    if shortfall(names.start) is None:
        raise table.error("goal", "It is met before the learner does anything.")
    return shortfall


def _check_it_can_be_played(table: Table, step: Step) -> None:
    results, shown = step.exhibit.results, set(step.show)
    binary = results.counts_evidence.negative is not None
    scored = binary and results.has_scores and not results.selection.has_only_confidence
    plotted = bool(shown & {"scores", "curves"}) or "threshold" in step.allow
    on_the_grid = isinstance(step.question, CellQuestion) or "edit" in step.allow
    arrows = set(step.allow) - {"flip"}
    problems = (
        ("show", len(step.show) > MOST_PANELS, f"At most {MOST_PANELS} panels fit."),
        ("show", on_the_grid and "matrix" not in shown, 'This task needs "matrix" to be shown.'),
        ("show", "rival" in shown and step.rival is None, 'To show "rival", name a matrix in `rival`.'),
        ("show", bool(shown & {"metrics", "intervals"}) and not step.metrics, "List the metrics in `metrics`."),
        ("show", "map" in shown and not binary, "The map needs two classes."),
        ("show", plotted and not scored, "A threshold needs a sample or a file with two classes and scores."),
        ("allow", plotted and "edit" in step.allow, "Edited counts have no scores to plot."),
        ("allow", "map" in step.allow and "map" not in shown, 'Add "map" to `show` too.'),
        ("allow", len(arrows) > 1, 'Only one of "edit", "threshold" and "map" can have the arrow keys.'),
        ("goal", step.goal is not None and not step.allow, "Nothing can change. Say what may, in `allow`."),
        ("hide", bool(set(step.hide) & set(OUTCOME_NAMES)) and not binary, "Only two classes have such a cell."),
        ("hide", bool(step.hide) and step.question is None, "It hides things until a question is answered."),
    )
    for key, wrong, problem in problems:
        if wrong:
            raise table.error(key, problem)
