"""A cache that lives and goes with the value that it is about."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Keys = TypeVarTuple("Keys")


def cached_on_owner(compute: Callable[[Owner, *Keys], Result]) -> Callable[[Owner, *Keys], Result]:
    """Cache a function's results on its immutable first argument, so that they are freed together with it."""

    @wraps(compute)
    def cached(owner: Owner, /, *keys: *Keys) -> Result:
        cache: dict[object, Result] = vars(owner).setdefault("_cache", {})
        if (compute, keys) not in cache:
            cache[compute, keys] = compute(owner, *keys)
        return cache[compute, keys]

    return cached
