"""A file's own right-or-wrong column, such as is_correct."""

from collections.abc import Iterable

from confmat.reading.columns.profile import Column
from confmat.reading.values import match_key
from confmat.reading.vocabulary import Word
from confmat.structs import Frozen

MARK_WORDS = (Word.RIGHT, Word.WRONG, Word.MAYBE_RIGHT, Word.MAYBE_WRONG)
_SAYS_RIGHT = dict.fromkeys(("correct", "right", "✓"), True) | dict.fromkeys(("incorrect", "wrong", "✗"), False)
_IS_SET = dict.fromkeys(("1", "yes", "y", "t"), True) | dict.fromkeys(("0", "no", "n", "f"), False)


class Marks(Frozen):
    column: str
    flags_errors: bool
    """True where 1 means a wrong prediction."""
    certain: bool
    """False for a name such as "error" or "match", which may mean something else."""

    def says_right(self, value: str) -> bool | None:
        """None for a value that says neither."""
        key = match_key(value)
        return _IS_SET[key] != self.flags_errors if key in _IS_SET else _SAYS_RIGHT.get(key)


def find_marks(columns: Iterable[Column]) -> dict[str, Marks]:
    found = {}
    for column in columns:
        name = column.parsed
        if name.has(*MARK_WORDS) and name.rank <= 1 and column.labels and column.labels <= {*_IS_SET, *_SAYS_RIGHT}:
            certain = name.has(Word.RIGHT, Word.WRONG)
            found[column.name] = Marks(column.name, name.has(Word.WRONG, Word.MAYBE_WRONG), certain)
    return found
