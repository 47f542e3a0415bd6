"""A matrix as NumPy, PyTorch or Python prints it."""

import re

from confmat.errors import InputError
from confmat.reading.counted import Counted, several_matrices_error
from confmat.reading.crosstab import square
from confmat.reading.formats import json_text
from confmat.reading.source import Source
from confmat.reading.table import Table


def read(source: Source) -> Table | Counted:
    text = source.read_text()
    if len(re.findall(r"\[\s*\[", text)) > 1 or "[[[" in text:
        raise several_matrices_error()
    if "..." in text:
        raise InputError('The printed array leaves counts out with "...". Save it with numpy.save or numpy.savetxt.')
    rows = [row.replace(",", " ").split() for row in re.findall(r"\[([^\[\]]*)\]", text)]
    if "," in text and (source.one_side or any(len(row) != len(rows) for row in rows)):
        return json_text.read(source)
    return square(rows)
