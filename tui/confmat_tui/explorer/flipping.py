"""The flip."""

from collections.abc import Sequence

from confmat_tui.explorer.state import Session


class Flipping:
    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def scopes(self) -> Sequence[str]:
        return ("flipping",)

    def do_flip(self, step: int) -> None:
        before = self._session.results
        self._session.show(before.flipped(step), before if before.positive is not None else None)
