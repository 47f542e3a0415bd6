"""Writes docs/confmat.svg, the README's picture, from the app itself."""

import asyncio
import re
from pathlib import Path

from confmat.analysis.request import Request
from confmat_tui.app import ConfmatApp
from confmat_tui.samples import sample_path


async def picture() -> str:
    request = Request(files=(str(sample_path("cats")),))
    app = ConfmatApp(lambda app: app.opener.open(request))
    async with app.run_test(size=(112, 33)) as pilot:
        for key in ("", "p", ""):
            await app.press(key, key)
            await app.jobs.settled()
            await pilot.pause()
        svg = app.export_screenshot(title="confmat cats.csv, after pressing p")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # Some viewers would drop the leading spaces.
    # The export links to a web font. Any monospaced one will do.
    return re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL).replace(
        "Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,"
    )


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "confmat.svg").write_text(asyncio.run(picture()), encoding="utf-8")
