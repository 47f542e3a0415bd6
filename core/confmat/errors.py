"""Errors whose message is written for the person who gave the input."""

import re
from collections.abc import Iterable

from confmat.quoting import is_plain_in_double_quotes, shell_word
from confmat.structs import Frozen
from confmat.text import quoted, visible


class Option(Frozen):
    """An option that a message names. Each interface spells it in its own way.

    | Part                        | Command line     | Python            |
    |-----------------------------|------------------|-------------------|
    | `Option("score_class")`     | `--score-class`  | `score_class=`    |
    | `Option("weight", "none")`  | `--weight none`  | `weight="none"`   |
    | `Option("transpose", True)` | `--transpose`    | `transpose=True`  |
    | `Option("transpose", False)`| `--no-transpose` | `transpose=False` |
    """

    name: str
    value: str | bool | None = None

    def __str__(self) -> str:
        """The option as it is typed on the command line."""
        flag = self.name.replace("_", "-")
        if self.value is False:
            return f"--no-{flag}"
        if not isinstance(self.value, str):
            return f"--{flag}"
        if re.fullmatch(r"[\w.][\w.-]{0,59}", self.value):
            return f"--{flag} {self.value}"
        # The option may be pasted into a shell.
        shown = visible(self.value)
        is_plain = is_plain_in_double_quotes(shown) and "\\" not in shown
        return f"--{flag} {quoted(self.value, 200) if is_plain else shell_word(shown)}"

    def as_keyword(self) -> str:
        """The option as it is passed in Python."""
        if isinstance(self.value, str):
            needs_escapes = re.search(r'[\\"]', self.value)
            return f"{self.name}={visible(repr(self.value)) if needs_escapes else quoted(self.value, 200)}"
        return f"{self.name}={'' if self.value is None else self.value}"


MessagePart = str | Option


class Message(str):
    """A sentence that names options, such as a finding's. It reads as the command line spells them."""

    parts: tuple[MessagePart, ...]

    def __new__(cls, *parts: MessagePart) -> "Message":
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = parts
        return message


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the way out.

    The arguments are the parts of the message: `InputError("Name the column with ", Option("score"), ".")`.
    """

    args: tuple[MessagePart, ...]

    def __init__(self, *parts: MessagePart) -> None:
        super().__init__(*parts)

    def __str__(self) -> str:
        return "".join(map(str, self.args))

    def add_prefix(self, *parts: MessagePart) -> None:
        """Put something, such as the file's name, in front of the message."""
        self.args = (*parts, *self.args)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with its leading space, that suggests the nearest choice; empty when none is near."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.6)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
