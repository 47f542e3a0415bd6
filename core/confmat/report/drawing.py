"""SVG elements and the colours of a printed report. All text is escaped here."""

from html import escape

from confmat.fitting import width_of

INK, MUTED, FAINT, RULE, EMPTY, PAPER = "#1b2430", "#5b6675", "#b4bcc7", "#dde2e8", "#f5f6f8", "#ffffff"
BLUE, ORANGE = "#1662ae", "#f08c2e"
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
LETTER_WIDTH = 0.62
"""Of the font size, on the wide side, because the reader's font is unknown."""

_PALEST = {BLUE: "#e2eefa", ORANGE: "#fef0e0"}


def element(name: str, content: str = "", /, **attributes: object) -> str:
    """`content` is markup. `font_size=12` gives font-size="12", and None leaves an attribute out."""
    written = "".join(
        f' {key.replace("_", "-")}="{escape(f"{value:.5g}" if isinstance(value, float) else str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def text(x: float, y: float, words: str, size: float, fill: str = INK, anchor: str = "start", **more: object) -> str:
    """`y` is the middle of the line."""
    return element("text", escape(words), x=x, y=y + 0.35 * size, font_size=size, fill=fill, text_anchor=anchor, **more)


def turned(x: float, y: float, degrees: int, content: str) -> str:
    return element("g", content, transform=f"translate({x:.1f} {y:.1f}) rotate({degrees})")


def box(x: float, y: float, width: float, height: float, fill: str, hint: str = "", **more: object) -> str:
    title = hint and element("title", escape(hint))
    return element("rect", title, x=x, y=y, width=width, height=height, fill=fill, **more)


def line(x1: float, y1: float, x2: float, y2: float, stroke: str = RULE, **more: object) -> str:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **more)


def picture(size: tuple[float, float], title: str, content: str, **more: object) -> str:
    content = element("title", escape(title)) + content
    return element("svg", content, viewBox=f"0 0 {size[0]:.0f} {size[1]:.0f}", role="img", font_family=FONT, **more)


def length(words: str, size: float) -> float:
    return width_of(words) * size * LETTER_WIDTH


def letters_in(room: float, size: float) -> int:
    return max(1, int(room / size / LETTER_WIDTH))


def shade(hue: str, strength: float) -> str:
    """From the palest tint at 0 to the hue itself at 1."""
    channels = zip(bytes.fromhex(_PALEST[hue][1:]), bytes.fromhex(hue[1:]), strict=True)
    return "#" + bytes(round(pale + (full - pale) * strength) for pale, full in channels).hex()
