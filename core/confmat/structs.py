"""The base of every immutable value.

A dataclass compiles its methods when its module is imported, which takes nearly a millisecond, and a report needs
seventy such classes. msgspec's are ready-made, and its instances are quicker to build and to compare.
"""

from typing import TYPE_CHECKING, Any, dataclass_transform

from msgspec import Struct, field
from msgspec.structs import asdict, astuple, force_setattr

if TYPE_CHECKING:
    from dataclasses import replace  # mypy checks the names and the types of the changes only under this name.
else:
    from msgspec.structs import replace

__all__ = ["Frozen", "Keyed", "Struct", "asdict", "astuple", "field", "force_setattr", "replace"]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen(Struct, frozen=True, dict=True, weakref=True):
    """Declared as a frozen dataclass is. With `eq=False` among its bases, a value equals only itself."""

    __ne__ = object.__ne__  # Struct's own would ignore the __eq__ of a subclass.


class Keyed(Frozen, eq=False):
    """A value that is compared by some of its fields only."""

    def _key(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())
