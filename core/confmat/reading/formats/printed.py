"""A matrix as NumPy, PyTorch or Python prints it, perhaps among lines of prose."""

import re

from confmat.errors import InputError
from confmat.reading.crosstab.captions import named_by, oriented_by
from confmat.reading.crosstab.counted import CountedMatrix, several_matrices_error
from confmat.reading.formats.grid import read_lists
from confmat.reading.table.source import Source
from confmat.reading.table.table import Table

_OPENING = re.compile(r"\[\s*\[\s*-?[\d.]")  # Not that of a legend such as [[TN, FP], [FN, TP]].
_CLOSING = re.compile(r"\]\s*\]")
_FRACTION = re.compile(r"(?<!\d)\d+\.\d*[1-9]\d*(?![\de])|e-")


def read(source: Source) -> Table | CountedMatrix:
    text = source.read_text()
    arrays = [_array(part) for part in re.split(f"(?={_OPENING.pattern})", text)[1:]]
    counts = [array for array in arrays if not _FRACTION.search(array)] or arrays  # Not its normalised copy.
    if len(counts) != 1 or "[[[" in text:
        raise several_matrices_error()
    if "..." in counts[0]:
        raise InputError('The printed array leaves values out with "...". Save it with numpy.save or numpy.savetxt.')
    found = read_lists(source, [row.replace(",", " ").split() for row in re.findall(r"\[([^\[\]]*)\]", counts[0])])
    return oriented_by(named_by(found, text), text.splitlines()) if isinstance(found, CountedMatrix) else found


def _array(text: str) -> str:
    closing = _CLOSING.search(text)
    if closing is None:
        raise InputError("It starts like a printed array, which is never closed with ]].")
    return text[: closing.end()]
