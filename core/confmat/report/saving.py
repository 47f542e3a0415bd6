"""Writing a file whole or not at all, and never over an input."""

import contextlib
import errno
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from confmat.errors import InputError
from confmat.text import visible

STANDARD_OUTPUT = "standard output"
_OPEN_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/(self|\d+)/fd/\d+")
_WAYS_OUT = {
    errno.ENOSPC: "The disk is full. Free some room, or write elsewhere.",
    errno.EDQUOT: "Your disk quota is used up. Free some room, or write elsewhere.",
    errno.EROFS: "The disk is read-only. Write elsewhere.",
    errno.EACCES: "You may not write there. Choose another place.",
    errno.ENOENT: "Its folder does not exist. Create it first.",
}


def save(path: str | os.PathLike[str], write: Callable[[IO[str]], object], inputs: Iterable[str]) -> None:
    """`write` fills a temporary file, which then takes the place of `path`. A device or a pipe is written directly."""
    check_target(path, inputs)
    with explaining_failure(os.fspath(path)):
        target = _expanded(path)
        if _OPEN_DESCRIPTOR.fullmatch(str(target)) or (target.exists() and not target.is_file()):
            with _opened(target, "a") as file:
                write(file)
        else:
            _replace(Path(os.path.realpath(target)), write)


def check_target(path: str | os.PathLike[str], inputs: Iterable[str]) -> None:
    """Refuse, before any long work, what `save` would refuse."""
    name = os.fspath(path)
    if not name or "\0" in name:
        raise InputError("Name the file to write.")
    with explaining_failure(name):
        target = Path(os.path.realpath(_expanded(name)))
        if target.is_dir() or name.endswith(os.sep):
            raise InputError(f"Cannot write {visible(name)}: It is a folder. Name a file.")
        for source in map(Path, inputs):
            if source.is_dir() and any(_same(source, folder) for folder in target.parents):
                raise InputError(
                    f"Cannot write {visible(name)}: It is inside {visible(str(source))}, a folder of input, and could"
                    " be read as one of its parts. Write elsewhere."
                )
            if target.is_file() and any(_same(target, file) for file in (source, *_files_in(source))):
                raise InputError(
                    f"Cannot write {visible(name)}: It is an input, and confmat never changes one. Choose another name."
                )
        if not target.parent.is_dir() and not target.exists():  # A device of Windows, such as NUL, is in no folder.
            raise OSError(errno.ENOENT, "")
        if target.is_file() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {visible(name)}: It is read-only. Choose another name.")


@contextlib.contextmanager
def explaining_failure(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and name == STANDARD_OUTPUT:
            raise BrokenPipeError from None  # That is how Windows says that the reader has left.
        way_out = _WAYS_OUT.get(error.errno or 0, f"{error.strerror}. Choose another place.")
        raise InputError(f"Cannot write {visible(name)}: {way_out}") from None


def _replace(target: Path, write: Callable[[IO[str]], object]) -> None:
    temporary = target.with_name(f".confmat-{os.urandom(6).hex()}.tmp")
    try:
        with _opened(temporary, "x") as file:
            if target.exists():
                with contextlib.suppress(OSError):  # Some file systems have no permissions to set.
                    temporary.chmod(stat.S_IMODE(target.stat().st_mode))
            write(file)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def _opened(path: Path, mode: str) -> IO[str]:
    return path.open(mode, encoding="utf-8", errors="backslashreplace", newline="")


def _files_in(source: Path) -> Iterable[Path]:
    return source.rglob("*") if source.is_dir() else ()


def _same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False


def _expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path.expanduser raises on a name such as ~draft.md.)
