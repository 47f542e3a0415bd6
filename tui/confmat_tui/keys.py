"""Every key, declared once. Dispatch, the footer, help, the command palette and docs/keys.md all read this table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol


@dataclass(frozen=True)
class Key:
    keys: str
    """Separated by spaces: characters, or Textual's names for other keys."""
    action: str
    """Calls `do_<action>` on the scope's owner, with the `argument` if there is one."""
    help: str
    footer: str = ""
    """A short label, for the keys that the footer shows."""
    argument: object = None
    listed: bool = True
    """False for a key that help covers under another's line."""
    shown: str = ""

    @property
    def name(self) -> str:
        return self.shown or " ".join(_NAMES.get(key, key) for key in self.keys.split())

    @property
    def short_name(self) -> str:
        return self.name.split()[0]


@dataclass(frozen=True)
class Scope:
    title: str
    keys: tuple[Key, ...]


class KeyOwner(Protocol):
    @property
    def scopes(self) -> Sequence[str]: ...


_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "home": "Home",
    "end": "End",
    "enter": "Enter",
    "escape": "Esc",
    "backspace": "Backspace",
    "space": "Space",
    "tab": "Tab",
    "shift+tab": "Shift-Tab",
    "ctrl+c": "Ctrl-C",
    "ctrl+p": "Ctrl-P",
    "f1": "F1",
}


def _pair(
    first: str, second: str, action: str, text: str, footer: str = "", shown: str = "", size: float = 1
) -> Iterator[Key]:
    """Two keys that do one thing in opposite directions, on one line of help."""
    yield Key(first, action, text, footer, -size, shown=shown or f"{first}{second}")
    yield Key(second, action, text, argument=size, listed=False)


def _scope(title: str, *keys: Key) -> Scope:
    return Scope(title, keys)


SCOPES: dict[str, Scope] = {
    "moving": _scope(
        "Moving",
        *_pair("up k", "down j", "move", "Move up or down", shown="↑↓ k j"),
        *_pair("left h", "right l", "move_sideways", "Move left or right", shown="←→ h l"),
        *_pair("pageup", "pagedown", "page", "Move by a page", shown="PgUp PgDn"),
        *_pair("g home", "G end", "jump", "Go to the start or the end", shown="g G"),
    ),
    "matrix": _scope(
        "The matrix",
        Key("space", "make_positive", "Make the cursor's class positive, against the rest"),
        Key("n", "normalise", "Show counts, % of row, % of column or % of all", "Percent"),
        Key("e", "edit", "Edit the counts, and ask what if", "Edit"),
    ),
    "cells": _scope(
        "Finding your way",
        Key("enter", "rows", "Show the rows behind the count", "Rows"),
        Key("w", "worst", "List the worst confusions"),
        *_pair("[", "]", "next_error", "Go to the previous or next error"),
        Key("/", "find", "Find a class"),
        Key("s", "order", "Order the classes by name, support, recall or confusion"),
        Key("z", "zoom", "Zoom out to the whole matrix"),
    ),
    "many": _scope(
        "Many classes",
        Key("w", "worst", "", "Worst", listed=False),
        Key("/", "find", "", "Find", listed=False),
        Key("z", "zoom", "", "Zoom", listed=False),
    ),
    "tree": _scope("A hierarchy", *(replace(key, listed=False) for key in _pair("<", ">", "fold", "", "Fold"))),
    "grouping": _scope(
        "Merging classes",
        Key("v", "mark", "Mark the cursor's class, to merge or to focus on"),
        Key("M", "merge", "Merge the marked classes, or the two of the cursor's cell"),
        Key("F", "focus", 'Focus on the marked classes, with the rest as "other"'),
        Key("S", "merge_similar", "Merge the labels that look alike"),
        *_pair("<", ">", "fold", "Fold or unfold a hierarchy of classes"),
        Key("U", "unmerge", "Undo all merges"),
    ),
    "editing": _scope(
        "Editing",
        Key("0 1 2 3 4 5 6 7 8 9", "type_digit", "Type a count", "Type", shown="0-9"),
        Key("backspace", "erase", "Erase a digit"),
        *_pair("-", "+ =", "nudge", "Take a row away, or add one", "Nudge", "-+"),
        *_pair("<", ">", "prevalence", "Make positives rarer or commoner; recall and specificity stay", "Prevalence"),
        Key("Y", "always_positive", "What if the model always answered the positive class?", "Always yes"),
        Key("N", "always_negative", "What if it always answered the negative class?", "Always no"),
        Key("R", "guess", "What if it guessed at random?", "Random"),
        Key("u", "undo", "Undo", "Undo"),
        Key("X", "reset", "Return to the file's own counts", "Reset"),
        Key("escape enter e", "finish", "Stop editing, and keep the edits on screen", "Done"),
    ),
    "metrics": _scope(
        "The metrics",
        Key("enter", "explain", "Read the metric's whole note", "Explain"),
        Key("i", "intervals", "Show 95% intervals in place of the bars, where both do not fit", "Intervals"),
    ),
    "classes": _scope(
        "The classes",
        Key("enter", "rows", "Show the rows that are, or were called, this class", "Rows"),
        Key("s", "sort", "Sort by the next column", "Sort"),
        Key("/", "find", "Find a class", "Find"),
        Key("space", "make_positive", "Make this class positive", "Positive"),
    ),
    "confusions": _scope(
        "The worst confusions",
        Key("enter", "open", "Go to this cell of the matrix", "Go to cell"),
        Key("s", "sort", "Rank by count or by rate", "Count/rate"),
    ),
    "overview": _scope(
        "The whole matrix",
        Key("enter z", "zoom_in", "Zoom in at the cursor", "Zoom in"),
        Key("s", "order", "Order the classes by name, support, recall or confusion", "Order"),
        Key("escape backspace", "close", "Back", "Back"),
    ),
    "threshold": _scope(
        "The threshold",
        *_pair("left h", "right l", "step", "Lower or raise the threshold", "Move", "←→ h l"),
        *_pair("shift+left ,", "shift+right .", "step_finely", "The same in fine steps", "Fine", ",. Shift-←→"),
        Key("=", "type", "Type a threshold", "Type"),
        Key("b", "best", "Jump to the best threshold for a goal", "Best"),
        Key("0", "own", "Return to the file's own decisions", "Reset"),
    ),
    "plots": _scope(
        "The plots",
        *_pair("up k", "down j", "plot", "Show the previous or next plot", "Plot", "↑↓ k j"),
        Key("B", "braille", "Draw plots with or without Braille dots"),
    ),
    "slices": _scope(
        "The slices",
        Key("enter", "open", "Open this slice's matrix", "Open"),
        *_pair("left h", "right l", "column", "Slice by the previous or next column", "Column", "←→ h l"),
        Key("w", "search", "Search all columns for where the model is reliably worst", "Weak spots"),
        Key("/", "choose", "Choose the column to slice by"),
        Key("s", "sort", "Sort by value, or worst first", "Sort"),
    ),
    "models": _scope(
        "The models",
        Key("a", "first", "Make this model A, the one to compare against", "Set A"),
        Key("enter", "open", "Open this model's matrix", "Open"),
    ),
    "changes": _scope("The changes", Key("enter", "rows", "Show the fixed or the broken rows", "Rows")),
    "rows": _scope(
        "The rows",
        Key("enter", "read", "Read this row whole", "Read"),
        Key("s", "sort", "Sort by a column", "Sort"),
        Key("/", "search", "Search all columns", "Search"),
        Key("y", "copy", "Copy these rows", "Copy"),
        Key("x", "export", "Save these rows as CSV", "Export"),
        Key("escape backspace", "close", "Back to the same cell", "Back"),
    ),
    "flipping": _scope(
        "The positive class",
        Key("p", "flip", "Flip the positive class, or take the next", "Flip positive", 1),
        Key("P", "flip", "Take the previous class as positive", argument=-1),
    ),
    "panels": _scope(
        "Panels", *_pair("shift+tab", "tab", "next_panel", "Go to the next or previous panel", "Panel", "Tab Shift-Tab")
    ),
    "explorer": _scope(
        "The explorer",
        Key("1", "view", "View: the matrix", argument=0),
        Key("2", "view", "View: each class, and the worst confusions", argument=1),
        Key("3", "view", "View: the threshold and its curves", argument=2),
        Key("4", "view", "View: slices by a column", argument=3),
        Key("5", "view", "View: compare models", argument=4),
        Key("m", "catalogue", "Search all metrics", "Metrics"),
        Key("a", "advise", "Which metric should I use?"),
        Key("!", "findings", "Read all findings"),
        Key(";", "note", "Read the whole note"),
        Key("f", "filter", "Filter the rows by an SQL condition", "Filter"),
        Key("u", "undo", "Undo an edit, a merge or a filter"),
        Key("escape backspace", "back", "Go back, stop loading, or hide the old values"),
    ),
    "file": _scope(
        "The file",
        Key("c", "columns", "Choose the columns"),
        Key("t", "transpose", "Swap the truth and the predictions"),
        Key("r", "reload", "Reload the file"),
        Key("y", "copy", "Copy the report, or the command line for this view"),
        Key("x", "export", "Export as Markdown, HTML, SVG, CSV, JSON or text", "Export"),
    ),
    "menu": _scope("The menu", Key("enter", "choose", "Open it", "Open")),
    "returning": _scope("Returning", Key("escape backspace", "close", "Back to what was open", "Back")),
    "loading": _scope("Loading", Key("escape", "cancel", "Stop loading", "Cancel")),
    "columns": _scope(
        "Choosing columns",
        Key("a", "role", "This column is the truth", "Actual", "actual"),
        Key("p", "role", "This column is the prediction", "Predicted", "predicted"),
        Key("s", "role", "This column is a score", "Score", "score"),
        Key("w", "role", "This column is the weight", "Weight", "weight"),
        Key("enter", "accept", "Open with these columns", "Open"),
        Key("escape", "close", "Leave things as they were", "Cancel"),
    ),
    "picker": _scope(
        "Picking",
        *_pair("up", "down", "move", "Move up or down", "Move", "↑↓"),
        *_pair("pageup", "pagedown", "page", "Move by a page", shown="PgUp PgDn"),
    ),
    "prompt": _scope("Answering", Key("enter", "accept", "Accept", "OK"), Key("escape", "close", "Cancel", "Cancel")),
    "reader": _scope("Reading", Key("escape enter backspace q ?", "close", "Close", "Close")),
    "app": _scope(
        "Everywhere",
        Key("o", "open", "Open a file"),
        Key("H", "home", "Go to the start screen: samples and lessons"),
        Key("L", "learn", "Take a lesson, or practise"),
        Key("T", "theme", "Switch between the dark, light and terminal's colours"),
        Key(": ctrl+p", "palette", "Search all commands"),
        Key("? f1", "help", "Show the keys for where you are", "Help"),
        Key("q", "quit", "Quit (Ctrl-C quits from anywhere)", "Quit"),
    ),
    "lesson_question": _scope(
        "The question",
        Key("enter", "check", "Check your answer", "Check"),
        Key("s", "give_up", "Show the answer", "Show me"),
    ),
    "lesson_goal": _scope("The task", Key("enter", "check", "Say how far there is to go", "Hint")),
    "lesson_solved": _scope("Going on", Key("enter", "turn", "Go on to the next step", "Go on", 1)),
    "lesson_choice": _scope(
        "Choosing",
        *_pair("up k", "down j", "pick", "Take the previous or next answer", shown="↑↓ k j"),
        Key("1 2 3 4 5 6", "type_digit", "Take an answer by its number", shown="1-6"),
    ),
    "lesson_number": _scope(
        "Typing",
        Key(
            "0 1 2 3 4 5 6 7 8 9 . , / % -",
            "type_digit",
            "Type a number, a percentage or a fraction",
            shown="0-9 . / %",
        ),
        Key("backspace", "erase", "Erase a character"),
    ),
    "lesson": _scope(
        "The lesson",
        Key("b [ shift+tab", "turn", "Go back a step", "Back", -1),
        Key("tab ]", "turn", "Skip to the next step", "Skip", 1),
        Key("e", "explore", "Open this matrix in the explorer; L comes back", "Explore"),
        Key("escape", "close", "List the lessons", "Menu"),
        *_pair("pageup", "pagedown", "scroll_text", "Scroll the text, where it does not fit", shown="PgUp PgDn"),
    ),
    "advice": _scope(
        "Which metric?",
        *_pair("up k shift+tab", "down j tab", "ask", "Go to the previous or next question", "Question", "↑↓ k j"),
        *_pair("left h", "right l space", "answer", "Change the answer", "Answer", "←→ h l"),
        Key("enter", "pin", "Show the first metric in the explorer", "Use"),
        *_pair("pageup", "pagedown", "scroll_text", "Scroll the advice, where it does not fit", shown="PgUp PgDn"),
    ),
}


def active_keys(owners: Sequence[KeyOwner]) -> Iterator[tuple[KeyOwner, str, Key]]:
    """Each key that would work now, with its owner and scope. An earlier owner's key hides a later one's."""
    taken: dict[str, str] = {}
    for owner in owners:
        for scope in owner.scopes:
            for key in SCOPES[scope].keys:
                names = key.keys.split()
                if taken.get(names[0], key.action) == key.action:
                    yield owner, scope, key
                for name in names:
                    taken.setdefault(name, key.action)


def find_key(owners: Sequence[KeyOwner], name: str, character: str | None) -> tuple[KeyOwner, Key] | None:
    for owner in owners:
        for scope in owner.scopes:
            for key in SCOPES[scope].keys:
                if not {name, character}.isdisjoint(key.keys.split()):
                    return owner, key
    return None
