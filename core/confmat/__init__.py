"""See what a classifier gets right and wrong. Start with `evaluate`."""

from importlib import import_module
from typing import TYPE_CHECKING

from confmat.errors import InputError

if TYPE_CHECKING:
    from confmat.api.evaluating import evaluate, explore
    from confmat.api.evaluation import Evaluation
    from confmat.api.scoring import scorer

__all__ = ["Evaluation", "InputError", "evaluate", "explore", "scorer"]

# Loaded on first use, so that `import confmat` costs next to nothing.
_HOMES = {
    "evaluate": "api.evaluating",
    "explore": "api.evaluating",
    "scorer": "api.scoring",
    "Evaluation": "api.evaluation",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
