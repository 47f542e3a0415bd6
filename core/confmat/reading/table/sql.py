"""Users' text, made safe to stand in SQL."""

import glob
import json
from collections.abc import Iterable
from pathlib import Path

# The columns that confmat adds to a file's own. `unique_names` keeps a file from using them.
ROW, ACTUAL, PREDICTED, WEIGHT, SCORE = (f'"§{name}"' for name in ("row", "actual", "predicted", "weight", "score"))


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def literals(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(literal, texts))}]::VARCHAR[]"


def unnested(texts: Iterable[str]) -> str:
    """A column of these texts, with NULL for an empty one. DuckDB parses JSON far sooner than a list of literals."""
    listing = literal(json.dumps([text or None for text in texts], ensure_ascii=False))
    return f"unnest(from_json({listing}, '[\"VARCHAR\"]'))"


def double(number: float) -> str:
    # A bare 0.1 would be a DECIMAL, and might round to a neighbouring double.
    return f"'{float(number)!r}'::DOUBLE"


def joined_by_row(relation: str, other: str) -> str:
    """A relation of the rows that both have, with the columns of both."""
    return f"(SELECT * FROM {relation} JOIN {other} USING ({ROW}))"


def file_literal(path: Path) -> str:
    """Absolute, so that it is no URL or `~`, and escaped, so that `run[1].csv` is no pattern."""
    return literal(glob.escape(str(path.absolute())))


def unique_names(names: Iterable[str]) -> list[str]:
    """Column names that SQL can tell apart. A nameless column is named by its place."""
    taken: set[str] = set()
    result = []
    for place, name in enumerate(names, 1):
        stem = name.replace("\0", "").replace("\ufeff", "").strip().lstrip("§") or f"column{place}"
        unique, copy = stem, 1
        while unique.lower() in taken:
            copy += 1
            unique = f"{stem}_{copy}"
        taken.add(unique.lower())
        result.append(unique)
    return result
