"""Named lists side by side, as JSON and npz hold them, among lists of other things."""

from collections import Counter
from collections.abc import Mapping

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.stages import of_earlier_stages
from confmat.text import quoted


def per_row_names(sizes: Mapping[str, int], one_side: bool) -> list[str]:
    """The lists that have a value for each case, and not for each class or epoch. Of splits, the held-out one's."""
    earlier = of_earlier_stages(filter(vocabulary.names_role, sizes))
    if vocabulary.name_both_sides(sizes.keys() - earlier):
        sizes = {name: size for name, size in sizes.items() if name not in earlier}
    named = {name: size for name, size in sizes.items() if vocabulary.names_role(name)}
    votes = Counter((named or sizes).values())
    size = max(votes, key=lambda size: (votes[size] > 1, size))
    chosen = [name for name in sizes if sizes[name] == size]
    if votes[size] == 1 and len(named) > 1 and not one_side:
        longest, other = sorted(named, key=named.__getitem__, reverse=True)[:2]
        raise InputError(
            f"{quoted(longest)} has {size:,} values and {quoted(other)} has {named[other]:,}."
            " Each row needs one of each."
        )
    return chosen
