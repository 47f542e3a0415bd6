"""Mappings from classes to merged classes. Merging, focusing and folding a hierarchy are all such a mapping."""

from collections.abc import Collection, Mapping, Sequence

from confmat.matrix import ConfusionMatrix
from confmat.reading.labels.spellings import similar_groups

Groups = Mapping[str, str]
Paths = Mapping[str, tuple[str, ...]]

_PATH_SEPARATORS = ("/", " > ", "::", ">", "\\")


def compose(labels: Sequence[str], first: Groups, then: Groups) -> dict[str, str]:
    """The mapping of the file's own labels that results from merging by `first` and after that by `then`."""
    shown = {label: first.get(label, label) for label in labels}
    return {label: group for label, name in shown.items() if (group := then.get(name, name)) != label}


def merging(matrix: ConfusionMatrix, chosen: Sequence[str]) -> Groups:
    """The mapping that merges the chosen classes into one."""
    name = " + ".join(chosen) if len(chosen) <= 3 else f"{chosen[0]} + {len(chosen) - 1} more"
    return dict.fromkeys(chosen, _unused(name, set(matrix.labels) - set(chosen)))


def focusing(matrix: ConfusionMatrix, chosen: Collection[str]) -> Groups:
    """The mapping that merges all but the chosen classes into "other"."""
    return dict.fromkeys((label for label in matrix.labels if label not in chosen), _unused("other", chosen))


def similar_spellings(matrix: ConfusionMatrix) -> Groups:
    """The mapping that merges look-alike labels, under the spelling that the truth uses most."""
    groups = {}
    for group in similar_groups(matrix.labels):
        groups.update(dict.fromkeys(group, max(group, key=lambda label: matrix.actual_totals[matrix.index(label)])))
    return groups


def hierarchy(labels: Sequence[str], parents: Groups | None = None) -> Paths:
    """Each label's ancestors, outermost first: from a mapping file, or from labels that are paths."""
    if parents:
        return {label: _ancestors(label, parents) for label in labels}
    for separator in _PATH_SEPARATORS:
        paths = {label: _prefixes(label, separator) for label in labels}
        tops = [path[-1] for path in paths.values() if path]
        if len(set(tops)) < len(tops) or len({path[0] for path in paths.values() if path}) < len(tops):
            return paths
    return {}


def depth(paths: Paths) -> int:
    """How many levels of groups the hierarchy has; 0 if there is no hierarchy."""
    return max(map(len, paths.values()), default=0)


def folded(paths: Paths, level: int) -> Groups:
    """The mapping of each class to its group at this level, where 1 is the outermost."""
    return {label: path[level - 1] for label, path in paths.items() if len(path) >= level}


def level_of(paths: Paths, groups: Groups) -> int:
    """The level that these groups fold the hierarchy to; one more than `depth` if they are no level of it."""
    return next((level for level in range(1, depth(paths) + 1) if folded(paths, level) == groups), depth(paths) + 1)


def _prefixes(label: str, separator: str) -> tuple[str, ...]:
    parts = label.split(separator)
    return tuple(prefix for end in range(1, len(parts)) if (prefix := separator.join(parts[:end]).rstrip()))


def _ancestors(label: str, parents: Groups) -> tuple[str, ...]:
    line = [label]
    while (parent := parents.get(line[-1])) is not None and parent not in line:
        line.append(parent)
    return (*_prefixes(line[-1], "/"), *line[:0:-1]) if len(line) > 1 else ()


def _unused(name: str, taken: Collection[str]) -> str:
    """The name, in as many parentheses as it takes to differ from those that are taken."""
    return _unused(f"({name})", taken) if name in taken else name
