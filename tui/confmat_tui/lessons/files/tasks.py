"""Reads the task of a step: a cell, a number, choices, a tally or a goal."""

from __future__ import annotations

from confmat.errors import InputError
from confmat.explain.notes import OUTCOME_NAMES
from confmat.explain.questions import (
    CellQuestion,
    Choice,
    ChoiceQuestion,
    ComputedNumberQuestion,
    NamedNumberQuestion,
    NumberQuestion,
    Place,
    Question,
    place_of,
)
from confmat.metrics import Evidence
from confmat_tui.lessons.files.goals import Condition, ConditionsGoal
from confmat_tui.lessons.files.quantities import Computed, Quantities
from confmat_tui.lessons.files.tables import Table
from confmat_tui.lessons.lesson import CONTROLS, Tally

TASKS = ("cell", "number", "choices", "tally", "goal")
MOST_CHOICES, MOST_CONDITIONS = 6, 50


def read_text(table: Table, key: str, quantities: Quantities, default: str | None = "") -> str:
    """The text of a key, with its numbers filled in. Lines are joined, and a blank line starts a paragraph."""
    with table.blaming(key):
        return quantities.fill(table.paragraphs(key, default))


def read_place(table: Table, key: str, evidence: Evidence) -> Place:
    """The cell that a key names, by its two labels or by its outcome."""
    with table.blaming(key):
        names = table.texts(key)
        if len(names) == 2:
            return evidence.matrix.index(names[0]), evidence.matrix.index(names[1])
        for outcome in OUTCOME_NAMES:
            if names == (outcome,) and evidence.negative is not None:
                return place_of(evidence, outcome)
        raise InputError('Name a cell as ["actual", "predicted"] or, with two classes, as "TP", "FN", "FP" or "TN".')


def read_question(table: Table, quantities: Quantities) -> Question | Tally | None:
    """The step's question. None if it has a goal, or no task."""
    tasks = [key for key in TASKS if key in table.values]
    if len(tasks) > 1:
        raise table.error(tasks[1], f"A step has one task, and this one already has `{tasks[0]}`.")
    if bool(tasks) != ("ask" in table.values):
        raise table.error("ask", f"`ask` and a task go together. The tasks are {', '.join(f'`{t}`' for t in TASKS)}.")
    if tasks == ["cell"]:
        evidence = quantities.start.counts_evidence
        place = read_place(table, "cell", evidence)
        return CellQuestion(evidence, place, len(table.texts("cell")) == 1, "labels" in table.texts("hide"))
    if tasks == ["tally"]:
        if not table.get("tally", bool):
            raise table.error("tally", "Write `tally = true`, or leave the key out.")
        return Tally()
    if tasks == ["number"]:
        return _read_number(table, quantities)
    return _read_choices(table, quantities) if tasks == ["choices"] else None


def read_goal(table: Table, quantities: Quantities) -> ConditionsGoal | None:
    if "goal" not in table.values:
        return None
    hint = read_text(table, "hint", quantities)
    return ConditionsGoal(_read_conditions(table, "goal"), quantities, table.texts("allow", CONTROLS), hint)


def _read_conditions(table: Table, key: str) -> tuple[Condition, ...]:
    with table.blaming(key):
        if len(table.texts(key)) > MOST_CONDITIONS:
            raise InputError(f"It can list {MOST_CONDITIONS} conditions, and no more.")
        return tuple(map(Condition.parse, table.texts(key)))


def _read_number(table: Table, quantities: Quantities) -> NumberQuestion:
    with table.blaming("number"):
        quantity = quantities.find(table.get("number", str))
        if quantity.value is None:
            raise InputError("It must be a count, a metric or a calculation that is defined for this matrix.")
        if isinstance(quantity, Computed) or quantity.end or quantity.name == "threshold":
            hint = read_text(table, "hint", quantities) or f"Work out {quantity.words}."
            return ComputedNumberQuestion(quantity.value, hint)
        return NamedNumberQuestion(quantity.evidence, quantity.name)


def _read_choices(table: Table, quantities: Quantities) -> ChoiceQuestion:
    entries = table.get("choices", list)
    if not 2 <= len(entries) <= MOST_CHOICES:
        raise table.error("choices", f"Give from 2 to {MOST_CHOICES} choices.")
    header = r"\{\s*\w+\s*=|\[\[\s*step\.choices"
    tables = [table.inner(values, f"{table.name}, choice {at + 1}", header, at) for at, values in enumerate(entries)]
    choices = tuple(_read_choice(each, quantities) for each in tables)
    right = sum(choice.why_wrong is None for choice in choices)
    if right != 1:
        raise table.error("choices", f"Exactly one must be right, by `right = true` or by its `when`, and {right} are.")
    return ChoiceQuestion(choices)


def _read_choice(table: Table, quantities: Quantities) -> Choice:
    table.refuse_other_keys(("text", "why", "right", "when"))
    conditions = _read_conditions(table, "when")
    with table.blaming("when"):
        shortfalls = [found for condition in conditions if (found := condition.shortfall(quantities))]
    text, why = read_text(table, "text", quantities, None), read_text(table, "why", quantities)
    is_right = not shortfalls if conditions else table.get("right", bool, False)
    if is_right:
        return Choice(text)
    if "why" in table.values:
        return Choice(text, why)
    if not shortfalls:
        raise table.error("", "`why` is missing.")
    return Choice(text, f"No: {shortfalls[0].now}.")
