"""Long lists of labels as they are drawn, worked out once for each width."""

from functools import lru_cache

from confmat.fitting import shortened, width_of
from confmat.text import visible


class _Labels:
    """Hashed by identity, because hashing fifty thousand labels for each line would cost a frame."""

    def __init__(self, labels: tuple[str, ...]) -> None:
        self.labels = labels

    def __hash__(self) -> int:
        return id(self.labels)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Labels) and other.labels is self.labels


def short_labels(labels: tuple[str, ...], width: int) -> list[str]:
    """The labels, each cut to a width so that it keeps what tells it from the others."""
    return _shortened(_Labels(labels), width)


@lru_cache(16)
def _shortened(labels: _Labels, width: int) -> list[str]:
    return shortened(labels.labels, width)


def without_places(labels: tuple[str, ...], places: frozenset[int]) -> tuple[str, ...]:
    """The labels, with an empty one at each of these places. The same arguments give the very same tuple."""
    return _without(_Labels(labels), places)


@lru_cache(4)
def _without(labels: _Labels, places: frozenset[int]) -> tuple[str, ...]:
    return tuple("" if at in places else label for at, label in enumerate(labels.labels))


def widest_label(labels: tuple[str, ...]) -> int:
    """The width of the longest label, in terminal cells."""
    return _widest(_Labels(labels))


@lru_cache(16)
def _widest(labels: _Labels) -> int:
    return max((width_of(visible(label[:100])) for label in labels.labels), default=1)
