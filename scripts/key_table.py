"""Writes docs/keys.md from the app's table of keys."""

from pathlib import Path

from confmat_tui.keys import SCOPES

_INTRODUCTION = """# Keys

The footer shows the main keys for where you are, `?` lists them all, and `:` searches them. The mouse works too, and is
never needed. [The app](app.md) explains each view. `python scripts/key_table.py` writes this page.
"""
_DIALOGS = ("menu", "returning", "loading", "picker", "prompt", "reader")


def page() -> str:
    sections: dict[str, list[str]] = {}
    for name, scope in sorted(SCOPES.items(), key=lambda entry: entry[0] not in ("app", "flipping", "moving")):
        rows = [f"| `{key.label}` | {key.help} |\n" for key in scope.keys if key.listed]
        if rows and name not in _DIALOGS:
            sections.setdefault(scope.title, []).extend(rows)
    tables = [f"## {title}\n\n| Key | Does |\n|---|---|\n{''.join(rows)}" for title, rows in sections.items()]
    return "\n".join([_INTRODUCTION, *tables])


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "keys.md").write_text(page(), encoding="utf-8")
