"""Reads a lesson file. All that can be wrong with it is found here, before the first step is shown."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.explain.notes import OUTCOME_NAMES
from confmat.explain.questions import CellQuestion
from confmat.metrics import Metric, find_metric
from confmat.structs import replace
from confmat_tui.lessons.files.models import read_model, with_decisions
from confmat_tui.lessons.files.quantities import PREFIXES, Quantities, metric_id
from confmat_tui.lessons.files.tables import Table
from confmat_tui.lessons.files.tasks import TASKS, read_goal, read_place, read_question, read_text
from confmat_tui.lessons.lesson import CONTROLS, HIDEABLE, PANELS, Lesson, Model, Step, Tally

STEP_KEYS = (
    *("title", "say", "ask", "then", "hint", "words", *TASKS, "explore"),
    *("matrix", "rival", "positive", "threshold", "allow", "cursor"),
    *("show", "metrics", "hide", "tags", "light", "trace", "art", "paint"),
)
MOST_PANELS = 3
_PLOTS = {"scores", "curves", "roc", "pr"}
_PAINT_STYLES = {"orange": "bad", "blue": "good", "yellow": "warning", "purple": "third", "grey": "faint"}


def read_lesson(path: Path) -> Lesson:
    table = Table.read(path)
    table.refuse_other_keys(("title", "summary", "matrix", "step"))
    title, models = table.get("title", str), _read_models(table)
    if not models or not table.get("step", list, []):
        raise table.error("", "A lesson needs at least one [matrix.NAME] and one [[step]].")
    steps: list[Step] = []
    current = next(iter(models))
    glossary: dict[str, str] = {}
    for at, values in enumerate(table.values["step"]):
        step = table.inner(values, f"step {at + 1}", r"\[\[\s*step\s*\]\]", at)
        step.refuse_other_keys(STEP_KEYS)
        step.texts("matrix", models)
        current, glossary = step.get("matrix", str, current), glossary | step.pairs("words")
        steps.append(_read_step(step, models, models[current], glossary))
    return Lesson(title, steps.__getitem__, len(steps), str(path.resolve()), table.checksum)


def _read_models(table: Table) -> dict[str, Model]:
    models = {}
    for name, values in table.get("matrix", dict, {}).items():
        matrix = table.inner(values, f"matrix {name}", rf"\[matrix\.\W?{re.escape(name)}\W?\]")
        if not re.fullmatch(r"[a-z]\w*", name) or name in PREFIXES:
            raise matrix.error("", f"A matrix is named by one lower-case word, other than {', '.join(PREFIXES)}.")
        models[name] = read_model(matrix, name)
    return models


def _read_step(table: Table, models: Mapping[str, Model], model: Model, glossary: Mapping[str, str]) -> Step:
    start = with_decisions(table, model.results)
    quantities = Quantities({name: each.results for name, each in models.items()}, start, start)
    question, goal = read_question(table, quantities), read_goal(table, quantities)
    conclusion = read_text(table, "then", quantities)
    table.texts("rival", models)
    step = Step(
        replace(model, results=start),
        read_text(table, "title", quantities),
        read_text(table, "say", quantities, None),
        read_text(table, "ask", quantities),
        question,
        goal,
        # A question was about the matrix as it was set. Any other conclusion follows the learner's changes.
        lambda now: conclusion if question else read_text(table, "then", quantities.at(now)),
        metrics=_read_metrics(table, "metrics", start),
        rival=models.get(table.get("rival", str, "")),
        allow=table.texts("allow", CONTROLS),
        hide=table.texts("hide", HIDEABLE),
        light=next(iter(_read_metrics(table, "light", start)), None),
        cursor=read_place(table, "cursor", start.counts_evidence) if "cursor" in table.values else None,
        trace=table.get("trace", bool, False),
        explore=read_text(table, "explore", quantities),
        art=textwrap.dedent(table.get("art", str, "").expandtabs()).strip("\n"),
        paint=_read_paint(table),
        words=table.pairs("words"),
        glossary=glossary,
        tags=table.texts("tags", OUTCOME_NAMES) if "tags" in table.values else tuple(OUTCOME_NAMES),
    )
    step = replace(step, show=table.texts("show", PANELS) or ("matrix", _default_second_panel(step)))
    for key, problem in (*_problems_with_panels(step), *_problems_with_scores(step), *_problems_with_task(step)):
        raise table.error(key, problem)
    if goal is not None:
        with table.blaming("goal"):
            goal.check()
    return step


def _default_second_panel(step: Step) -> str:
    available = {
        "cases": isinstance(step.question, Tally),
        "art": step.art,
        "rival": step.rival,
        "metrics": step.metrics,
    }
    return next((name for name, is_available in available.items() if is_available), "words")


def _read_metrics(table: Table, key: str, results: Results) -> tuple[Metric, ...]:
    with table.blaming(key):
        metrics = tuple(find_metric(metric_id(name)) for name in table.texts(key))
        for metric in metrics:
            if metric.needs_positive and results.positive is None:
                raise InputError(f"{metric.name} needs a positive class. Set `positive`.")
            if lack := metric.lacks(results.evidence_for(metric)):
                raise InputError(lack)
    return metrics


def _read_paint(table: Table) -> dict[str, str]:
    """The style of each painted character."""
    paints = table.pairs("paint")
    if not paints.keys() <= _PAINT_STYLES.keys():
        raise table.error("paint", f"The colours are {', '.join(_PAINT_STYLES)}.")
    return {character: _PAINT_STYLES[colour] for colour, characters in paints.items() for character in characters}


def _is_binary(step: Step) -> bool:
    return step.model.results.counts_evidence.negative is not None


def _problems_with_panels(step: Step) -> Iterator[tuple[str, str]]:
    """Each problem comes with the key to blame for it, here and below."""
    shown = set(step.show)
    if len(step.show) > MOST_PANELS:
        yield "show", f"At most {MOST_PANELS} panels fit."
    if "rival" in shown and step.rival is None:
        yield "show", 'To show "rival", name a matrix in `rival`.'
    if shown & {"metrics", "intervals"} and not step.metrics:
        yield "show", "List the metrics in `metrics`."
    if "map" in shown and not _is_binary(step):
        yield "show", "The map needs two classes."
    if "cases" in shown and not step.model.cases:
        yield "show", 'To show "cases", list them in the matrix, under `cases`.'
    if "map" in step.allow and "map" not in shown:
        yield "allow", 'Add "map" to `show` too.'


def _problems_with_scores(step: Step) -> Iterator[tuple[str, str]]:
    results = step.model.results
    if _PLOTS & set(step.show) or "threshold" in step.allow:
        if not _is_binary(step) or not results.has_scores or results.selection.has_only_confidence:
            yield "show", "A threshold or a plot needs two classes and scores, from `cases`, a sample or a file."
        if "edit" in step.allow:
            yield "allow", "Edited counts have no scores to plot."
    if "cases" in step.show and {"edit", "map"} & set(step.allow):
        yield "allow", "Edited counts would no longer match the cases."
    if step.trace and not {"roc", "pr"} & set(step.show):
        yield "trace", 'Add "roc" or "pr" to `show`.'


def _problems_with_task(step: Step) -> Iterator[tuple[str, str]]:
    is_on_the_grid = isinstance(step.question, CellQuestion | Tally) or "edit" in step.allow
    if is_on_the_grid and "matrix" not in step.show:
        yield "show", 'This task needs "matrix" to be shown.'
    if isinstance(step.question, Tally) and (not step.model.cases or step.model.has_scored_cases):
        yield "tally", "A tally needs a matrix whose `cases` each have `predicted`."
    if len(set(step.allow) - {"flip"}) > 1:
        yield "allow", 'Only one of "edit", "threshold" and "map" can have the arrow keys.'
    if set(step.hide) & set(OUTCOME_NAMES) and not _is_binary(step):
        yield "hide", "Only two classes have such a cell."
    if step.hide and step.question is None:
        yield "hide", "It hides things until a question is answered."
