"""A matrix as NumPy, PyTorch or Python prints it."""

import re

from confmat.errors import InputError
from confmat.reading.counted import Counted, several_matrices_error
from confmat.reading.formats.grid import read_lists
from confmat.reading.source import Source
from confmat.reading.table import Table


def read(source: Source) -> Table | Counted:
    text = source.read_text()
    if len(re.findall(r"\[\s*\[", text)) > 1 or "[[[" in text:
        raise several_matrices_error()
    array = re.search(r"(?s)\[\s*\[.*?\]\s*\]", text)
    if array is None:
        raise InputError("It starts like a printed array, which is never closed with ]].")
    if "..." in array[0]:
        raise InputError('The printed array leaves values out with "...". Save it with numpy.save or numpy.savetxt.')
    rows = [row.replace(",", " ").split() for row in re.findall(r"\[([^\[\]]*)\]", array[0])]
    return read_lists(source, rows)
