"""The flip."""

from confmat_tui.explorer.stateful import Commands


class Flipping(Commands):
    SCOPES = ("flipping",)

    def do_flip(self, step: int) -> None:
        self.change(self.state.flipped(step))
