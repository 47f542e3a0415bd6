"""The lines at the top and the bottom of a screen."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from confmat.fitting import cut
from confmat.report.content import description
from confmat.text import visible
from confmat_tui.explorer.state import Session
from confmat_tui.keys import Key, KeyOwner, active_keys
from confmat_tui.toolkit.lines import Line, Span, bar, fitted, line_width, sentence, spread
from confmat_tui.toolkit.panel import Panel

BRAND: Span = (" confmat ", "badge strong")


class Bar(Panel):
    FRAMED = False
    PADDING = 0


class TitleBar(Bar):
    def __init__(self, text: Callable[[], Line]) -> None:
        super().__init__()
        self._text = text

    def draw(self, width: int, height: int) -> Sequence[Line]:
        return [
            fitted(
                [BRAND, *((text, f"band {style}") for text, style in [(" ", ""), *self._text()])], width, style="band"
            )
        ]


def what_is_open(session: Session, width: int) -> Line:
    """Short of room, the file's name and the spelt-out roles give way, so that the filter and the columns show."""
    results = session.results
    phrases = description(results) + ["watching"] * session.request.options.watch
    name, room = visible(results.name), width - 13
    roles = [phrase for phrase in phrases if phrase.startswith(("actual: ", "predicted: ", "score"))]
    if len(results.rivals) > 1:
        phrases.insert(0, f"1 of {len(results.rivals)} files")
    if len(name[:24]) + len(" · ".join(phrases)) > room and roles:
        columns = {role: visible(column) for role, column in results.dataset.columns.items() if column}
        brief = f"{columns.get('actual', '')} vs {columns.get('predicted') or columns.get('score', '')}"
        phrases = [*(phrase for phrase in phrases if phrase not in roles), brief]
    name = cut(name, max(14, room - len(" · ".join(phrases))))
    line: list[Span] = [(name, "strong")]
    for phrase in phrases:
        notable = phrase.startswith(("where ", "threshold ", "classes merged"))
        line += [
            (" · ", "faint"),
            (f" {phrase} ", "alert strong") if phrase == "EDITED" else (phrase, "warning" if notable else "muted"),
        ]
    return line


class TabBar(Bar):
    def __init__(self, session: Session, names: Sequence[str], state: Callable[[int], str]) -> None:
        """`state` gives each tab's style."""
        super().__init__()
        self._session, self._names, self._state = session, names, state
        self._ends: list[int] = []

    def draw(self, width: int, height: int) -> Sequence[Line]:
        tabs: list[Span] = []
        self._ends = []
        for place, name in enumerate(self._names):
            style = self._state(place)
            tabs += [(f" {place + 1} ", style if "cursor" in style else "faint"), (f"{name} ", style)]
            self._ends.append(line_width(tabs))
        positive = self._session.results.positive
        label = cut("press p" if positive is None else visible(positive), max(8, width - line_width(tabs) - 13))
        words = "Positive class: " if line_width([*tabs, (label, "")]) + 19 <= width else "Positive: "
        return [
            spread(
                tabs, [(words, "muted"), (label, "muted" if positive is None else "accent strong"), (" ", "")], width
            )
        ]

    def clicked(self, x: int, y: int, twice: bool) -> None:
        place = sum(x >= end for end in self._ends)
        self.app.call_later(self.confmat.press, str(place + 1) if place < len(self._ends) else "p")


def key_hints(keys: Sequence[Key]) -> list[Span]:
    return [span for key in keys for span in ((f" {key.short_name}", "accent strong"), (f" {key.footer} ", ""))]


def footer_keys(owners: Sequence[KeyOwner]) -> list[Key]:
    return [key for _, _, key in active_keys(owners) if key.footer]


class Footer(Bar):
    """The keys that work now; or a message; or the progress of something slow."""

    def __init__(self, owners: Callable[[], Sequence[KeyOwner]]) -> None:
        super().__init__()
        self._owners = owners
        self._rows: list[list[Key]] = []

    def draw(self, width: int, height: int) -> Sequence[Line]:
        app = self.confmat
        if job := app.jobs.slow:
            progress = job.task.progress()
            gauge = [*bar(progress, 20, "accent"), (f" {progress:.0%}", "")] if progress else []
            lines: list[Line] = [
                spread([(f" {visible(job.label)}… ", ""), *gauge], [(" Esc", "accent strong"), (" Cancel ", "")], width)
            ]
        elif app.message:
            lines = [[(" ", ""), *sentence(app.message, "warning")]]
        else:
            self._rows = self._arrange(footer_keys(self._owners()), width, height)
            lines = [key_hints(row) for row in self._rows]
        lines += [()] * (height - len(lines))
        return [[(text, f"band {style}") for text, style in fitted(line, width)] for line in lines]

    @staticmethod
    def _arrange(keys: list[Key], width: int, height: int) -> list[list[Key]]:
        """The flip comes first, and help and quit always show."""
        last = [key for key in keys if key.action in ("help", "quit")]
        rest = sorted(
            (key for key in keys if key not in last), key=lambda key: (key.action != "flip", key.action != "fold")
        )
        rows: list[list[Key]] = [[]]
        for key in rest:
            reserved = last if len(rows) == height else []
            if line_width(key_hints([*rows[-1], key, *reserved])) <= width:
                rows[-1].append(key)
            elif len(rows) < height:
                rows.append([key])
        rows[-1] += last
        return rows

    def clicked(self, x: int, y: int, twice: bool) -> None:
        row = self._rows[y] if y < len(self._rows) else []
        for place, key in enumerate(row):
            if x < line_width(key_hints(row[: place + 1])):
                self.app.call_later(self.confmat.press, key.keys.split()[0])
                return
