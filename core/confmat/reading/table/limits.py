"""The most that confmat reads. Each is refused at once and by name."""

from confmat.errors import InputError, Option

MAX_CLASSES = 50_000
MAX_COLUMNS = 10_000
MAX_LINE_BYTES = 16 * 2**20
MAX_WHOLE_BYTES = 2**30
HELD_CHARACTERS = 2**18
"""No refusal: a table of up to this much text is read in Python, in less time than DuckDB takes to start."""


class OverLimit(InputError):
    pass


def check_classes(count: int, what: str) -> None:
    if count > MAX_CLASSES:
        raise OverLimit(
            f"{what} has more different values than the limit of {MAX_CLASSES:,} classes."
            " If it holds ids or free text, name the label columns with ",
            Option("actual"),
            " and ",
            Option("predicted"),
            ".",
        )


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise OverLimit(f"It has {count:,} columns, and the limit is {MAX_COLUMNS:,} columns. Save fewer of them.")


def check_whole_size(size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise OverLimit(
            "It is over the limit of 1 GB unpacked for a format that must be read whole."
            " Save it as CSV, JSON Lines or Parquet, which have no such limit."
        )


def long_line(number: int) -> InputError:
    return OverLimit(f"Line {number:,} is longer than the limit of 16 MB a line.")
