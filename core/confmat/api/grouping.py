"""Frames that live elsewhere, such as on a Dask or Spark cluster, are grouped there. Only the counts come back."""

from collections.abc import Sequence
from typing import Any

from confmat.api.coding import library_of
from confmat.errors import InputError, did_you_mean
from confmat.reading.table.sql import unique_names
from confmat.text import counted, listed, quoted


def is_lazy(data: object) -> bool:
    library = library_of(data)
    lazy = library in ("dask", "pyspark") or type(data).__name__ in ("LazyFrame", "DuckDBPyRelation")
    return lazy and hasattr(type(data), "columns")


def grouped(frame: Any, keys: Sequence[str], weight: str | None) -> tuple[Any, str]:
    """A local frame with a row for each distinct combination of the keys, and the name of its counts."""
    import narwhals

    lazy = narwhals.from_native(frame).lazy()
    schema, keys = lazy.collect_schema(), list(dict.fromkeys(keys))
    for name in (*keys, *filter(None, [weight])):
        if name not in schema:
            raise InputError(
                f"There is no column {quoted(name)}.{did_you_mean(name, schema)} The columns are {listed(schema, 12)}."
            )
    # Plain names, because Spark reads a dot in one as a path.
    places = {f"key{place}": name for place, name in enumerate(keys)}
    selected = [narwhals.col(name).alias(place) for place, name in places.items()]
    count = unique_names([*keys, weight or "count"])[-1]
    if weight is None:
        groups = _collected(lazy.select(selected), places, [narwhals.len().alias("n")])
        return groups.rename(places | {"n": count}).to_native(), count
    if not schema[weight].is_numeric():
        raise InputError(f"The weight column {quoted(weight)} must hold numbers.")
    value = narwhals.col(weight).cast(narwhals.Float64)
    bad = (value.is_null() | ~(value >= 0) | ~value.is_finite()).cast(narwhals.Int64)
    sums = [narwhals.col(name).sum() for name in ("n", "bad")]
    groups = _collected(lazy.select(*selected, value.alias("n"), bad.alias("bad")), places, sums)
    if wrong := groups["bad"].sum():
        raise InputError(
            f"The weight column {quoted(weight)} is blank, negative or infinite in {counted(wrong, 'row')}."
            " Weights must be numbers of 0 or more."
        )
    return groups.drop("bad").rename(places | {"n": count}).to_native(), count


def _collected(lazy: Any, keys: Any, measures: Sequence[Any]) -> Any:
    return lazy.group_by(*keys, drop_null_keys=False).agg(*measures).collect()
