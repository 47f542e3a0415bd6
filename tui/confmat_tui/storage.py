"""What the app keeps between days: where that is, and the drafts of unsaved corrections."""

from __future__ import annotations

import contextlib
import os
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from confmat.errors import InputError

if TYPE_CHECKING:
    from confmat.analysis.corrections import Corrections
    from confmat.analysis.request import Request
    from confmat.analysis.results import Results


def data_folder() -> Path:
    return Path(os.environ.get("CONFMAT_DATA_DIR") or platformdirs.user_data_dir("confmat", appauthor=False))


class Draft:
    """A file with a session's unsaved corrections, rewritten at each change, so that no sudden end can lose them."""

    def __init__(self, request: Request, results: Results) -> None:
        self._input = f"{zlib.crc32(_identity(request, results).encode()):08x}"
        self._path = data_folder() / "drafts" / f"{self._input}-{os.urandom(4).hex()}.csv"
        self._written: Corrections | None = None
        self.has_failed = False
        """True if the last corrections could not be written."""

    def left_behind(self) -> Path | None:
        """The latest draft that another session wrote for the same input, if there is one."""
        try:
            others = [path for path in self._path.parent.glob(f"{self._input}-*.csv") if path != self._path]
            return max(others, key=lambda path: path.stat().st_mtime_ns, default=None)
        except OSError:
            return None

    def keep(self, corrections: Corrections) -> None:
        from confmat.report.saving import save

        if corrections is self._written:
            return
        self._written = corrections
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            save(self._path, corrections.write_csv, inputs=())
            self.has_failed = False
        except (OSError, InputError):
            self.has_failed = True

    def discard(self) -> None:
        if self._written is not None:
            self._written = None
            remove_draft(self._path)


def remove_draft(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def _identity(request: Request, results: Results) -> str:
    """What tells an input from others: the path of the file with its true labels or, without one, its counts."""
    name = request.options.truth or next(iter(request.files), None)
    if name is not None and request.piped is None:
        return ascii(os.path.realpath(name))
    matrix = results.dataset.matrix
    return ascii((matrix.labels, matrix.actual_totals.tolist(), matrix.column_totals.tolist()))
