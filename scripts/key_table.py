"""Writes docs/keys.md from the app's table of keys."""

from pathlib import Path

from confmat_tui.keys import SCOPES

_INTRODUCTION = """# Keys

The footer shows the main keys for where you are, `?` lists them all, and `:` searches them. The mouse works too, and is
never needed. [The app](app.md) explains each view. `python scripts/key_table.py` writes this page.
"""
_DIALOGS = ("menu", "returning", "loading", "picker", "prompt", "reader")


def page() -> str:
    parts = [_INTRODUCTION]
    for name, scope in sorted(SCOPES.items(), key=lambda entry: entry[0] not in ("app", "flipping", "moving")):
        rows = [f"| `{key.name}` | {key.help} |\n" for key in scope.keys if key.listed]
        if rows and name not in _DIALOGS:
            parts.append(f"## {scope.title}\n\n| Key | Does |\n|---|---|\n{''.join(rows)}")
    return "\n".join(parts)


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "keys.md").write_text(page(), encoding="utf-8")
