"""Saving and restoring corrections, and asking before anything that would lose them or the sandbox's edits."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.structs import replace
from confmat_tui.explorer.state import Session
from confmat_tui.explorer.stateful import CORRECTING
from confmat_tui.loading import start_counting
from confmat_tui.screens.saving import ask_where_to_save, name_after
from confmat_tui.storage import remove_draft
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.messages import AskChoice
from confmat_tui.toolkit.shell import Shell


def save_corrections(shell: Shell, session: Session, then: Callable[[], object] = lambda: None) -> None:
    """Ask for a file name, save the corrections there, and only if that worked call `then`."""
    if CORRECTING in shell.jobs:
        raise InputError("The last correction is still being counted. Try again in a moment.")
    state, corrections = session.state, session.state.results.corrections

    def saved() -> object:
        session.mark_saved(corrections)
        return then()

    assert shell.page is not None
    name = name_after(state.results, "-corrections.csv")
    ask_where_to_save(shell.page, name, state.inputs, corrections.write_csv, saved)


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
            Choice(f"Discard them and {verb}", partial(_discard_draft, session, then=action)),
        ]
    elif keep_edits and results.edit is not None:
        title, question = "Edited counts", f"These counts were {results.edit.how}."
        choices = [Choice("Keep the edits", lambda: None), Choice(f"Discard them and {verb}", action)]
    else:
        return action()
    shell.send(AskChoice(title, matching(choices), question))
    return None


def _discard_draft(session: Session, then: Callable[[], object]) -> object:
    if session.draft:
        session.draft.discard()
    return then()


def offer_to_restore(shell: Shell, session: Session) -> None:
    """Ask what to do with the corrections that an earlier session on this input left unsaved, if it left any."""
    draft = session.draft
    path = draft.left_behind() if draft and session.state.results.dataset.rows else None
    if path is None:
        return
    choices = [
        Choice("Restore them", partial(_restore, shell, session, path)),
        Choice("Ask me next time", lambda: None),
        Choice("Discard them", partial(remove_draft, path)),
    ]
    when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(path.stat().st_mtime))
    question = f"Labels of this file were reviewed on {when}, and not saved."
    shell.send(AskChoice("Unsaved corrections", matching(choices), question))


def _restore(shell: Shell, session: Session, path: Path) -> None:
    def done(results: Results) -> None:
        session.change(session.state.changed_to(results))
        if session.draft and not session.draft.has_failed:  # They are in this session's own draft now.
            remove_draft(path)
        shell.status = f"Restored: {results.corrections.summary}. x saves them."

    request = replace(session.state.request, corrections=str(path))
    shell.jobs.run(CORRECTING, start_counting(partial(request.corrected, session.state.results), "Restoring"), done)
