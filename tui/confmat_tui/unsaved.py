"""Saving corrections, and asking before anything that would lose them or the sandbox's edits."""

from __future__ import annotations

from collections.abc import Callable

from confmat.errors import InputError
from confmat_tui.explorer.state import Session
from confmat_tui.explorer.stateful import CORRECTING
from confmat_tui.screens.saving import ask_where_to_save
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.messages import AskChoice
from confmat_tui.toolkit.shell import Shell


def save_corrections(shell: Shell, session: Session, then: Callable[[], object] = lambda: None) -> None:
    """Ask for a file name, save the corrections there, and only if that worked call `then`."""
    if CORRECTING in shell.jobs:
        raise InputError("The last correction is still being counted. Try again in a moment.")
    state, corrections = session.state, session.state.results.corrections

    def saved() -> object:
        session.saved_corrections = corrections
        return then()

    assert shell.page is not None
    ask_where_to_save(shell.page, state.results, state.request, "-corrections.csv", corrections.write_csv, saved)


def unless_work_is_lost(
    shell: Shell, session: Session | None, verb: str, action: Callable[[], object], keep_edits: bool = False
) -> object:
    """Do what replaces or ends the session: at once, returning its result, or else after asking.

    The sandbox's edits are only a thought, so they are asked about only with `keep_edits`.
    """
    if session is None:
        return action()
    results = session.state.results
    if session.has_unsaved_corrections or CORRECTING in shell.jobs:
        title = "Unsaved corrections"
        question = f"{results.corrections.summary if results.corrections else 'A label was reviewed'}, and not saved."
        choices = [
            Choice(f"Save them, then {verb}", lambda: save_corrections(shell, session, action), "as CSV"),
            Choice("Go back", lambda: None),
            Choice(f"Discard them and {verb}", action),
        ]
    elif keep_edits and results.edit is not None:
        title, question = "Edited counts", f"These counts were {results.edit.how}."
        choices = [Choice("Keep the edits", lambda: None), Choice(f"Discard them and {verb}", action)]
    else:
        return action()
    shell.send(AskChoice(title, matching(choices), question))
    return None
