"""Entities that a sequence of tags marks, and how many of them a model found exactly."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.structs import Frozen

NO_ENTITY = -1
FOUND, ACTUAL, PREDICTED = range(3)
"""The columns of a table of entity counts."""


class Tags(NamedTuple):
    """For each token: its entity's type or NO_ENTITY, and whether it may join the token before it and after it."""

    types: Indexes
    joins_previous: np.ndarray
    joins_next: np.ndarray

    def lengths(self, sentences: Indexes) -> Indexes:
        """At each entity's first token its number of tokens, and 0 elsewhere.

        As in conlleval and seqeval, an I that cannot go on with an entity starts one.
        """
        inside = self.types != NO_ENTITY
        goes_on = np.zeros(len(inside), dtype=bool)
        goes_on[1:] = self.joins_next[:-1] & self.joins_previous[1:]
        goes_on[1:] &= (self.types[:-1] == self.types[1:]) & (sentences[:-1] == sentences[1:])
        starts = inside & ~goes_on
        lengths = np.zeros(len(inside), dtype=np.int64)
        lengths[starts] = np.bincount(np.cumsum(starts)[inside])[1:]
        return lengths


class Entities(Frozen, eq=False):
    """How many entities were FOUND with the right type and both ends right, were ACTUAL, and were PREDICTED."""

    types: tuple[str, ...]
    by_type: Floats
    """The three counts, in a row for each type."""
    by_cluster: Floats | None = None
    """The three counts for each group of tokens that is independent of the others. A saved report has none."""

    @property
    def totals(self) -> Floats:
        return np.asarray(self.by_type.sum(axis=0))

    def of_type(self, name: str) -> Entities:
        place = self.types.index(name)
        return Entities((name,), self.by_type[place : place + 1])


class EntityStarts(Frozen, eq=False):
    """For each token, the entities that start there. An entity belongs to whichever slice holds its first token."""

    types: tuple[str, ...]
    starts: Indexes
    """Three rows, with each token's type of FOUND, ACTUAL and PREDICTED entity, or NO_ENTITY."""
    clusters: Indexes

    @classmethod
    def of(
        cls, types: tuple[str, ...], actual: Tags, predicted: Tags, sentences: Indexes, clusters: Indexes
    ) -> EntityStarts:
        true_lengths, predicted_lengths = actual.lengths(sentences), predicted.lengths(sentences)
        is_exact = (true_lengths > 0) & (true_lengths == predicted_lengths) & (actual.types == predicted.types)
        columns = [(is_exact, actual), (true_lengths > 0, actual), (predicted_lengths > 0, predicted)]
        starts = np.array([np.where(here, tags.types, NO_ENTITY) for here, tags in columns])
        return cls(types, starts, clusters)

    def count(self, tokens: Indexes | slice = slice(None)) -> Entities:
        """The entities that start at these tokens."""
        starts, clusters = self.starts[:, tokens], self.clusters[tokens]
        # A cluster's tokens mostly lie together, so only the first of each stretch is sorted.
        is_first = np.diff(clusters, prepend=clusters[:1] - 1) != 0
        kept, of_stretch = np.unique(clusters[is_first], return_inverse=True)
        clusters = of_stretch[np.cumsum(is_first) - 1]
        places = [np.flatnonzero(types != NO_ENTITY) for types in starts]
        by_type = [np.bincount(types[at], None, len(self.types)) for types, at in zip(starts, places, strict=True)]
        by_cluster = [np.bincount(clusters[at], None, len(kept)) for at in places]
        return Entities(self.types, *(np.column_stack(each).astype(np.float64) for each in (by_type, by_cluster)))
