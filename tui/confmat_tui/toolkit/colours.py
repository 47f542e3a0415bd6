"""Named styles for each theme. All colours are among the 256 that any terminal has, since SSH seldom admits to more."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from rich.style import Style
from textual.theme import BUILTIN_THEMES, Theme

from confmat_tui.toolkit.lines import style_names

HEAT_LEVELS = 5


def _ink_on_paper(*pairs: tuple[int, int]) -> list[str]:
    """A style for each pair of a foreground and a background, given by their numbers among the 256 colours."""
    return [f"color({ink}) on color({paper})" for ink, paper in pairs]


def _styles(roles: Mapping[str, str], correct: list[str], error: list[str]) -> dict[str, str]:
    """A theme's styles by name. The two ramps are blue and orange, which stay apart for colour-blind readers."""
    ramps = {
        f"{kind}{level}": style
        for kind, ramp in (("correct", correct), ("error", error))
        for level, style in enumerate(ramp)
    }
    return {"strong": "bold", "cursor": "reverse bold", "selected": "reverse", "italic": "italic", **roles, **ramps}


def _indexed(**roles: int | tuple[int, int]) -> dict[str, str]:
    return {
        name: f"color({value})" if isinstance(value, int) else _ink_on_paper(value)[0] for name, value in roles.items()
    }


_PLAIN = dict.fromkeys(("base", "good", "bad", "bar", "third", "chosen", "band", "cross"), "none")
_FAINT = dict.fromkeys(("muted", "faint", "border", "zero", "track"), "dim")

STYLES: dict[str, dict[str, str]] = {
    "dark": _styles(
        _indexed(
            base=(253, 234),
            muted=246,
            faint=241,
            border=239,
            accent=80,
            good=75,
            bad=215,
            warning=221,
            bar=74,
            track=237,
            third=183,
            band=(253, 236),
            badge=(16, 80),
            alert=(16, 221),
            chosen=(231, 238),
            zero=(241, 235),
            cross=(246, 238),
            numerator=(16, 183),
            denominator=(231, 60),
        ),
        _ink_on_paper((117, 236), (231, 24), (231, 25), (231, 32), (16, 75)),
        _ink_on_paper((216, 236), (231, 94), (231, 130), (16, 172), (16, 215)),
    ),
    "light": _styles(
        _indexed(
            base=(235, 231),
            muted=242,
            faint=247,
            border=250,
            accent=30,
            good=25,
            bad=166,
            warning=130,
            bar=68,
            track=254,
            third=97,
            band=(235, 254),
            badge=(231, 30),
            alert=(16, 222),
            chosen=(16, 253),
            zero=(248, 255),
            cross=(242, 252),
            numerator=(231, 97),
            denominator=(16, 189),
        ),
        _ink_on_paper((235, 195), (235, 153), (16, 117), (16, 75), (231, 26)),
        _ink_on_paper((235, 230), (235, 223), (16, 222), (16, 215), (16, 208)),
    ),
    "ansi": _styles(
        _PLAIN
        | _FAINT
        | {"accent": "cyan", "good": "cyan", "bad": "red", "warning": "magenta", "bar": "cyan"}
        | {"third": "magenta", "badge": "black on cyan", "alert": "black on yellow", "chosen": "underline"}
        | {"numerator": "bright_white on magenta", "denominator": "black on white"},
        ["cyan", "cyan", "black on cyan", "bright_white on blue", "bright_white on blue"],
        ["red", "red", "black on yellow", "black on yellow", "bright_white on red"],
    ),
    "mono": _styles(
        _PLAIN
        | _FAINT
        | dict.fromkeys(("accent", "warning"), "bold")
        | dict.fromkeys(("badge", "alert"), "reverse")
        | {"chosen": "underline", "numerator": "bold", "denominator": "none"},
        ["none"] * 3 + ["bold"] * 2,
        ["none"] * 3 + ["bold"] * 2,
    ),
}

THEMES = {
    "dark": Theme("dark", "#5fd7d7", foreground="#dadada", background="#1c1c1c", surface="#1c1c1c"),
    "light": Theme("light", "#008787", foreground="#262626", background="#ffffff", surface="#ffffff", dark=False),
    "ansi": replace(BUILTIN_THEMES["ansi-dark"], name="ansi"),
    "mono": replace(BUILTIN_THEMES["ansi-dark"], name="mono"),
}


@lru_cache(4096)  # A picture has a style for nearly every cell.
def style_of(theme: str, names: str) -> Style:
    """The style of a span, on the theme's own background. Of its names, later ones win."""
    return own_style(theme, f"base {names}")


def own_style(theme: str, names: str) -> Style:
    """The style of a span without the theme's background, for text in one of Textual's widgets."""
    return Style.combine([Style.null(), *(Style.parse(_definition(theme, name)) for name in style_names(names))])


def pixel_style(ink: str, paper: str) -> str:
    """The name of a style with two colours of a picture's own, which no theme changes."""
    return f"{ink}/{paper}"


def _definition(theme: str, name: str) -> str:
    return name.replace("/", " on ") if "/" in name else STYLES[theme][name]


def default_theme(environment: Mapping[str, str], colour_system: str | None) -> str:
    if environment.get("NO_COLOR") or colour_system is None:
        return "mono"
    if colour_system in ("standard", "windows"):
        return "ansi"
    return "light" if environment.get("COLORFGBG", "").endswith((";7", ";15")) else "dark"


def heat_level(share: float) -> int:
    """How strong a colour a cell gets, from 0, if it holds this share of the largest of its kind."""
    return min(HEAT_LEVELS - 1, int(share**0.6 * HEAT_LEVELS))


def heat(correct: bool, share: float) -> str:
    """The style of a cell that holds this share of the largest of its kind."""
    return f"{'correct' if correct else 'error'}{heat_level(share)}" if share > 0 else "zero"
