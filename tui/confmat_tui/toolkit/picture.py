"""Pictures from local files, drawn as text."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from confmat.errors import InputError
from confmat_tui.toolkit.colours import pixel_style
from confmat_tui.toolkit.lines import Line

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_BYTES, MOST_PIXELS = 50_000_000, 40_000_000
LONGEST_SIDE = 512
"""A picture is kept at no more than this, which is more than a terminal shows."""

# Pillow reads more, but hands some formats, such as EPS, to other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM")
_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm")
_REMOTE = re.compile(r"[A-Za-z][\w+.-]+://|[/\\]{2}")
_LONGEST_PATH = 4096
_SHADES, _ASCII_SHADES = " ░▒▓█", " .:-=+*#%@"
_GREYS = ("black", "bright_black", "white", "bright_white")


def names_a_picture(text: str) -> bool:
    return len(text) < _LONGEST_PATH and text.strip().lower().endswith(_ENDINGS)


def load_picture(name: str, folders: Sequence[Path]) -> Image:
    """The picture at an absolute path, or at one within the first of the folders that has it.

    Raises InputError with a few words on why there is none.
    """
    name = name.strip()
    if _REMOTE.match(name):
        raise InputError("not fetched: only local pictures are shown")
    path = next((folder / name for folder in folders if os.path.exists(folder / name)), None)  # noqa: PTH110
    if path is None:
        raise InputError("no such file")
    try:
        # Merely opening a device can do something, and a pipe put in the file's place must not make us wait.
        _check_file(path.stat())
        with os.fdopen(
            os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)), "rb"
        ) as file:
            _check_file(os.fstat(file.fileno()))
            return _decoded(file)
    except OSError as error:
        raise InputError(f"not shown: {(error.strerror or 'it cannot be read').lower()}") from None


def _check_file(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise InputError("not shown: it is not a regular file")
    if status.st_size > MOST_BYTES:
        raise InputError(f"not shown: over {MOST_BYTES // 10**6} MB")


def _decoded(file: IO[bytes]) -> Image:
    from PIL import Image, ImageOps

    too_large = InputError(f"not shown: over {MOST_PIXELS // 10**6} million pixels")
    try:
        image: Image.Image = Image.open(file, formats=_FORMATS)
        if image.width * image.height > MOST_PIXELS:
            raise too_large
        image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
        image = _in_eight_bits(image)
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        image = ImageOps.exif_transpose(image).convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except InputError:
        raise
    except Exception:  # Pillow's decoders raise many kinds of error for a damaged file.
        raise InputError("not shown: it is damaged, or no picture") from None
    # Both black and white drawings show on grey.
    return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image).convert("RGB")


def _in_eight_bits(image: Image) -> Image:
    """Scans with 16 bits or with fractions are stretched to their own range. Converted, they would turn white."""
    if not image.mode.startswith(("I", "F")):
        return image
    image = image.convert("F")
    low, high = cast(tuple[float, float], image.getextrema())
    scale = 255 / (high - low or 1)
    return image.point(lambda value: value * scale - low * scale).convert("L")


def picture_size(image: Image, width: int, height: int) -> tuple[int, int]:
    """The columns and lines that the picture takes within that room. A cell is two pixels high."""
    scale = min(width / image.width, 2 * height / image.height)
    return max(1, round(image.width * scale)), max(1, round(image.height * scale / 2))


def picture_lines(image: Image, width: int, height: int, theme: str, ascii_only: bool) -> list[Line]:
    """The picture, as large as fits: in half blocks where there are colours, and otherwise in shades."""
    import numpy as np
    from PIL import Image, ImageOps

    columns, lines = picture_size(image, width, height)
    # A small picture, such as a digit, keeps its pixels sharp.
    resampling = Image.Resampling.NEAREST if columns >= image.width else Image.Resampling.LANCZOS

    def levels(count: int, rows: int) -> list[list[int]]:
        grey = ImageOps.autocontrast(image.resize((columns, rows), resampling).convert("L"))
        found: list[list[int]] = (np.asarray(grey, dtype=int) * count // 256).tolist()
        return found

    if ascii_only or theme == "mono":
        shades = _ASCII_SHADES if ascii_only else _SHADES
        shades = shades[::-1] if theme == "light" else shades
        return [[("".join(shades[level] for level in row), "")] for row in levels(len(shades), lines)]
    if theme == "ansi":  # The nearest of 16 colours would hide the shapes that its four greys keep.
        colours = [[_GREYS[level] for level in row] for row in levels(len(_GREYS), 2 * lines)]
    else:
        pixels = np.asarray(image.resize((columns, 2 * lines), resampling)).tolist()
        colours = [[f"#{bytes(pixel).hex()}" for pixel in row] for row in pixels]
    return [
        [("▀", pixel_style(*pair)) for pair in zip(upper, lower, strict=True)]
        for upper, lower in zip(colours[::2], colours[1::2], strict=True)
    ]
