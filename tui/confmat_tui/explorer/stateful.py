"""How the state reaches the widgets and the commands, and how they ask to change it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from textual.message import Message

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat_tui.explorer.messages import ChangeState
from confmat_tui.explorer.state import Session, ViewState
from confmat_tui.loading import start_counting
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.page import Page
from confmat_tui.toolkit.shell import Node
from confmat_tui.widgets.header import header_line

CHANGING = "changing"
"""The name of any job that ends in a change of state, so that a newer one replaces an older."""
CORRECTING = "correcting"
"""The name of the job that counts a corrected label."""


class Stateful(Node):
    """A widget that draws from the state. The screen above it sets `state` at each change."""

    state: ViewState

    @property
    def results(self) -> Results:
        return self.state.results

    def change(self, state: ViewState) -> None:
        self.send(ChangeState(state))

    def recount(
        self,
        count: Callable[[], Results],
        label: str,
        done: Callable[[Results], object],
        failed: Callable[[InputError], object] | None = None,
    ) -> None:
        """Work out other results off the UI thread, and then call `done` with them."""
        self.jobs.run(CHANGING, start_counting(count, label), done, failed)


class Commands:
    """A group of keys that act on the state, on behalf of a widget."""

    SCOPES: Sequence[str] = ()

    def __init__(self, owner: Stateful) -> None:
        self.owner = owner

    @property
    def scopes(self) -> Sequence[str]:
        return self.SCOPES

    @property
    def state(self) -> ViewState:
        return self.owner.state

    @property
    def results(self) -> Results:
        return self.owner.state.results

    def change(self, state: ViewState) -> None:
        self.owner.change(state)

    def send(self, message: Message) -> None:
        self.owner.send(message)


class SessionScreen(Page, Stateful):
    """A screen that shows a session: it takes changes from its widgets, and hands each new state down to them."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.state = session, session.state
        session.listeners.append(self._hand_down)

    def on_unmount(self) -> None:
        self.session.listeners.remove(self._hand_down)

    def on_change_state(self, message: ChangeState) -> None:
        self.session.change(message.state)

    def header(self, width: int) -> Line:
        return header_line(self.results, self.state.request, width)

    def _hand_down(self, state: ViewState) -> None:
        for node in self.walk_children(with_self=True):
            if isinstance(node, Stateful):
                node.state = state
