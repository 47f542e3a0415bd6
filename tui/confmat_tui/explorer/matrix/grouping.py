"""Merging classes, focusing on a few, and folding a hierarchy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from confmat.analysis import merging
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.text import counted

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen


class Grouping:
    def __init__(self, explorer: ExplorerScreen, at_cursor: Callable[[], list[str]]) -> None:
        self._explorer, self._session, self._at_cursor = explorer, explorer.session, at_cursor

    @property
    def scopes(self) -> Sequence[str]:
        results = self._session.results
        if results.is_multi_label:
            return ()
        return (
            ("grouping", "tree") if any("/" in label for label in results.dataset.matrix.labels[:20]) else ("grouping",)
        )

    def do_mark(self) -> None:
        session = self._session
        for label in self._at_cursor()[:1]:
            others = tuple(marked for marked in session.marked if marked != label)
            session.marked = others if label in session.marked else (*others, label)
            self._explorer.confmat.message = (
                f"{counted(len(session.marked), 'class', 'classes')} marked. M merges them, and F focuses on them."
            )

    def do_merge(self) -> None:
        chosen = self._session.marked or self._at_cursor()
        if len(chosen) < 2:
            raise InputError("Mark two or more classes with v, or move to the cell that confuses two.")
        self._merge(merging.merging(self._session.results.matrix, chosen))

    def do_focus(self) -> None:
        chosen = self._session.marked or self._at_cursor()
        if not chosen:
            raise InputError("Mark the classes to focus on with v.")
        self._merge(merging.focusing(self._session.results.matrix, set(chosen)))

    def do_merge_similar(self) -> None:
        groups = merging.similar_spellings(self._session.results.matrix)
        if not groups:
            raise InputError("No labels look alike.")
        self._merge(groups)

    def do_fold(self, step: int) -> None:
        results = self._session.results
        paths = results.hierarchy
        level = merging.level_of(paths, results.view.groups) + step
        folded = results.folded(max(1, level))
        if folded.view.groups != results.view.groups:
            self._show(folded)

    def do_unmerge(self) -> None:
        if self._session.results.view.groups:
            self._show(self._session.results.grouped({}))

    def _merge(self, groups: merging.Groups) -> None:
        self._show(self._session.results.merged(groups))

    def _show(self, results: Results) -> None:
        self._session.marked = ()
        self._session.change(results)
        self._explorer.confmat.message = f"Now {counted(len(results.labels), 'class', 'classes')}. u undoes it."
