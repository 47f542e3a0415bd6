"""Merging classes, focusing on a few, and folding a hierarchy."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from confmat.analysis import merging
from confmat.analysis.grouping import fold_classes, hierarchy_of, merge_classes, with_groups
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.structs import replace
from confmat.text import counted
from confmat_tui.explorer.stateful import Commands, Stateful


class Grouping(Commands):
    def __init__(self, owner: Stateful, classes_at_cursor: Callable[[], list[str]]) -> None:
        super().__init__(owner)
        self._classes_at_cursor = classes_at_cursor

    @property
    def scopes(self) -> Sequence[str]:
        if self.results.is_multi_label:
            return ()
        has_paths = any("/" in label for label in self.results.dataset.matrix.labels[:20])
        return ("grouping", "tree") if has_paths else ("grouping",)

    def do_mark(self) -> None:
        classes, marked = self._classes_at_cursor(), self.state.marked
        if not classes:
            return
        label = classes[0]
        marked = tuple(other for other in marked if other != label) if label in marked else (*marked, label)
        self.change(replace(self.state, marked=marked))
        self.owner.tell(f"{counted(len(marked), 'class', 'classes')} marked. M merges them, and F focuses on them.")

    def do_merge(self) -> None:
        chosen = self.state.marked or self._classes_at_cursor()
        if len(chosen) < 2:
            raise InputError("Mark two or more classes with v, or move to the cell that confuses two.")
        self._show(merge_classes(self.results, merging.merging(self.results.matrix, chosen)))

    def do_focus(self) -> None:
        chosen = self.state.marked or self._classes_at_cursor()
        if not chosen:
            raise InputError("Mark the classes to focus on with v.")
        self._show(merge_classes(self.results, merging.focusing(self.results.matrix, set(chosen))))

    def do_merge_similar(self) -> None:
        groups = merging.similar_spellings(self.results.matrix)
        if not groups:
            raise InputError("No labels look alike.")
        self._show(merge_classes(self.results, groups))

    def do_fold(self, step: int) -> None:
        results = self.results
        folded = fold_classes(results, max(1, merging.level_of(hierarchy_of(results), results.groups) + step))
        if folded.groups != results.groups:
            self._show(folded)

    def do_unmerge(self) -> None:
        if self.results.groups:
            self._show(with_groups(self.results, {}))

    def _show(self, results: Results) -> None:
        self.change(replace(self.state, marked=()).changed_to(results))
        self.owner.tell(f"Now {counted(len(results.labels), 'class', 'classes')}. u undoes it.")
