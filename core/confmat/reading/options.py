"""What a user can say about how to read their data. Each field is a command-line option."""

from confmat.structs import Frozen

NONE = "none"
"""The value of `weight`, `score`, `cluster` or `multi_label` that turns their detection off."""
BY_CLASS = "class"
"""The value of `extract` that takes the one class that an answer names. Any other is a regular expression."""


class ReadOptions(Frozen):
    actual: str | None = None
    predicted: tuple[str, ...] = ()
    score: tuple[str, ...] = ()
    score_class: str | None = None
    weight: str | None = None
    count: str | None = None
    """A weight that counts rows, whatever its name."""
    squared_weights: str | None = None
    """Not on the command line. Where each row is a group of weighted rows, the column of their squared weights' sum."""
    cluster: str | None = None
    run: str | None = None
    truth: str | None = None
    on: str | None = None
    names: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    truth_encoding: str | None = None
    """That of the `truth` file, where it differs."""
    transpose: bool | None = None
    """False confirms that the truth and the predictions are the way round that was assumed."""
    exact_labels: bool = False
    extract: str | None = None
    labels: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    multi_label: str | None = None
    skip_bad_rows: bool = False
    threshold: float | None = None
    watch: bool = False
    """The file is still being written, so a last line with no line break is left for later."""

    @property
    def named_columns(self) -> tuple[str, ...]:
        named = (self.actual, *self.predicted, *self.score, self.weight, self.count, self.on)
        return tuple(name for name in named if name and name != NONE)
