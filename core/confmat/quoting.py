"""Users' text as one word of a command, for the shell that they are likely to paste it into."""

import os
import re
import shlex
import sys


def shell_word(text: str) -> str:
    """The text with quotes around it, if it needs any."""
    if not _has_windows_shell():
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w./\\:=+-]+", text) else _windows_quoted(text)


def is_plain_in_double_quotes(text: str) -> bool:
    """True if the shell leaves all of the text alone between double quotes, which are easier to read."""
    if _has_windows_shell():
        return _windows_quoted(text) == f'"{text}"'
    return not re.search(r'["$`!]|\\(\\|$)', text)


def _has_windows_shell() -> bool:
    return sys.platform == "win32" and "MSYSTEM" not in os.environ  # Git Bash sets it.


def _windows_quoted(text: str) -> str:
    """Double quotes are the only ones that PowerShell and cmd share. Where the two differ, this suits PowerShell."""
    text = re.sub(r"[$`“”„]", r"`\g<0>", text)
    text = re.sub(r'(\\+)(?="|$)', r"\1\1", text)  # The program would take a backslash to escape the quote after it.
    return '"' + text.replace('"', '""') + '"'
